package helmfile

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/release"
)

// kustomizePatches make helmfile pass the manifests through Kustomize.
var kustomizePatches = []string{"jsonPatches", "strategicMergePatches", "transformers"}

// target says how helmfile installs the release. It runs whichever helm program it finds.
func (e *entry) target() release.Target {
	t := release.Target{Kustomized: slices.ContainsFunc(kustomizePatches, func(key string) bool { return len(e.items(key)) > 0 })}
	t.StateKubeVersion(e.setting("kubeVersion").or(e.field("kubeVersion")).text(), "helmfile's kubeVersion")
	apis := e.items("apiVersions")
	if len(apis) == 0 {
		apis = e.list("apiVersions")
	}
	for _, n := range apis {
		if api := n.text(); api != "" {
			t.APIVersions = append(t.APIVersions, api)
		}
	}
	if mode := e.setting("serverSide").or(e.field("helmDefaults", "serverSide")); mode.exists() {
		t.Helm, t.WhyHelm = release.Helm4, "helmfile takes serverSide only with Helm 4"
		if mode.text() != "true" && mode.text() != "auto" {
			t.Apply, t.WhyApply = release.ClientSide, "helmfile's serverSide is not on"
		}
	}
	return t
}
