package argocd

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// target says how Argo CD installs a source. It runs "helm template" and applies the objects itself, whichever Helm it embeds.
func (a application) target(from resource.Stack) release.Target {
	t := release.Target{APIVersions: from.Strings("helm", "apiVersions")}
	t.StateKubeVersion(from.Field("helm", "kubeVersion"), "the Application's helm.kubeVersion")
	place := a.place
	if place.File == "" {
		place.File = a.Path
	}
	t.Helm, t.WhyHelm = toolversion.HelmOf(a.Reader.Reader, toolversion.ArgoCD, place)
	t.Apply, t.WhyApply = release.ClientSide, "Argo CD does so by default"
	// Validate=false makes no difference: the server cannot merge an unknown field or a repeated key.
	switch options := a.spec.Strings("syncPolicy", "syncOptions"); {
	case slices.Contains(options, "Replace=true"):
		t.WhyApply = "the Application has the sync option Replace=true"
	case slices.Contains(options, "ServerSideApply=true"):
		t.Apply, t.WhyApply = release.ServerSide, "the Application has the sync option ServerSideApply=true"
	}
	return t
}
