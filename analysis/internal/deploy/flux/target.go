package flux

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// target says how Flux installs a HelmRelease. It labels every object by way of Kustomize.
func (s scope) target(o cluster.Object) release.Target {
	t := release.Target{Kustomized: true}
	t.Helm, t.WhyHelm = toolversion.HelmOf(s.Reader.Reader, toolversion.Flux, s.Place())
	isBeta := strings.Contains(o.Field("apiVersion"), "beta")
	choosesApply := o.Has("spec", "install", "serverSideApply") || o.Has("spec", "upgrade", "serverSideApply")
	switch {
	case isBeta && (t.Helm == 0 || t.Helm == release.Helm4):
		t.Helm, t.WhyHelm = release.Helm3, "only a Flux before 2.8 serves a beta version of HelmRelease"
	case choosesApply && t.Helm == 0:
		t.Helm, t.WhyHelm = release.Helm4, "only Flux 2.8 and later have serverSideApply"
	}
	if t.WhyApply = s.whyClientSide(o); t.WhyApply != "" {
		t.Apply = release.ClientSide
	}
	return t
}

// upgrade follows helm-controller, which takes another name, namespace or chart for another release.
func upgrade(o cluster.Object) release.Upgrade {
	return release.Upgrade{
		Replaces:               o.Field("spec", "upgrade", "force") == "true",
		UninstallsOnRename:     true,
		UninstallsOnOtherChart: o.Field("spec", "upgrade", "chartNameChangeStrategy") != "InPlaceUpdate",
	}
}

// whyClientSide returns a clause if even Helm 4 may apply a change on the client, and otherwise "".
// Unless it is told otherwise, an upgrade applies as the install did.
func (s scope) whyClientSide(o cluster.Object) string {
	gates := s.EvidenceOn(toolversion.Helm3Defaults)
	install, installKnown := o.Lookup("spec", "install", "serverSideApply")
	upgrade, upgradeKnown := o.Lookup("spec", "upgrade", "serverSideApply")
	switch {
	case upgrade == "enabled":
		return ""
	case upgrade == "disabled":
		return "the HelmRelease disables upgrade.serverSideApply"
	case !installKnown || !upgradeKnown:
		return "the HelmRelease's serverSideApply cannot be worked out"
	case install == "true":
		return ""
	case install != "":
		return "the HelmRelease turns install.serverSideApply off"
	}
	mayHold := func(gate tool.Evidence) bool {
		return source.Under(s.Root, gate.File) && !s.IsOfOtherClusters(gate.File)
	}
	if i := slices.IndexFunc(gates, mayHold); i >= 0 {
		return s.Relative(gates[i].File) + " turns on the feature gate " + toolversion.Helm3Defaults
	}
	return ""
}
