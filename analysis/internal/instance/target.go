package instance

import (
	"cmp"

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

func (l *Loader) target(r *release.Release, c *config.Config) Target {
	t := Target{cmp.Or(r.Name, defaultName), cmp.Or(r.Namespace, "default"), r.Target}
	t.KubeVersion = cmp.Or(l.settings.KubeVersion, t.KubeVersion, c.KubeVersion)
	t.Helm = cmp.Or(release.HelmMajor(l.settings.HelmVersion), t.Helm, release.HelmMajor(c.HelmVersion), release.Helm3)
	t.Apply = cmp.Or(t.Apply, defaultApply(t.Helm))
	return t
}

func defaultApply(helm release.Helm) release.Apply {
	if helm == release.Helm4 {
		return release.ServerSide
	}
	return release.ClientSide
}
