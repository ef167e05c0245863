package instance

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Target is what an instance is rendered and judged for. Its Helm and Apply are always
// set. Its KubeVersion is "" if nothing says which one the cluster runs.
type Target struct {
	Name, Namespace string
	release.Target
}

// defaultName is short, so that it makes no name too long.
const defaultName = "release"

// target lets a flag decide, then a setting, and then what the repository shows.
func (l *Loader) target(r *release.Release, c *config.Config) Target {
	t := Target{cmp.Or(r.Name, defaultName), cmp.Or(r.Namespace, "default"), r.Target}
	switch {
	case l.settings.HelmVersion != 0:
		t.chooseHelm(l.settings.HelmVersion, "--helm-version")
	case c.HelmVersion != 0 && !t.HelmIsSetting:
		t.chooseHelm(c.HelmVersion, "helmVersion in "+config.FileName)
	case t.Helm == 0:
		t.Helm, t.WhyHelm = release.Helm3, cmp.Or(t.WhyHelm, "nothing says which one is used")
	}
	// A release's own version is that of one cluster, and the setting that of all the others.
	if t.KubeVersion == "" {
		t.WhyKubeVersion = "nothing says which one the cluster runs"
		t.StateKubeVersion(c.KubeVersion, "kubeVersion in "+config.FileName)
	}
	t.StateKubeVersion(l.settings.KubeVersion, "--kube-version")
	t.APIVersions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.APIVersions, c.APIVersions, l.settings.APIVersions))))
	switch {
	case t.Apply != 0:
	case t.Helm == release.Helm4:
		t.Apply, t.WhyApply = release.ServerSide, "Helm 4 does so by default"
	default:
		t.Apply, t.WhyApply = release.ClientSide, "Helm 3 always does so"
	}
	return t
}

// chooseHelm sets the major version. Which Helm 3 it is stays as the repository shows it.
func (t *Target) chooseHelm(major int, setting string) {
	if staysEarly := t.Helm == release.EarlyHelm3 && major == t.Helm.Major(); !staysEarly {
		t.Helm, t.WhyHelm = release.HelmMajor(major), setting+" says so"
	}
}
