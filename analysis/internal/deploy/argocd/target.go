package argocd

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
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

// upgrade says what a sync does. Argo CD reads Force=true only from an object's annotation, and not from the sync options.
func (a application) upgrade() release.Upgrade {
	options := a.spec.Strings("syncPolicy", "syncOptions")
	isAutomated := a.spec.Field("syncPolicy", "automated", "enabled") != "false"
	prunes := isAutomated && a.spec.Field("syncPolicy", "automated", "prune") == "true"
	u := release.Upgrade{
		Applier:      release.ByArgoCD,
		Replaces:     slices.Contains(options, "Replace=true"),
		KeepsRemoved: !prunes || slices.Contains(options, "Prune=false") || slices.Contains(options, "Prune=confirm"),
	}
	if slices.Contains(options, "RespectIgnoreDifferences=true") {
		list := a.spec.Topmost("ignoreDifferences")
		for _, item := range tool.Items(list.Node, "ignoreDifferences") {
			u.PartlyAppliedKinds = append(u.PartlyAppliedKinds, cmp.Or(list.String(item, "kind"), "*"))
		}
		if u.PartlyAppliedKinds == nil { // The list then is in Argo CD's own settings.
			u.PartlyAppliedKinds = []string{"*"}
		}
	}
	return u
}
