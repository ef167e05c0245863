package toolversion

import (
	"cmp"
	"path"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

const (
	argoCDImage      = "argoproj/argocd"
	argoCDRepository = "argoproj/argo-cd"
	argoCDChartName  = "argo-cd"
)

var (
	argoCDManifests = lazyregexp.New(`^\S*` + argoCDRepository + `(?:/(?:refs/tags/)?([^/]+)/manifests/(?:ha/)?[\w-]*install[\w-]*\.yaml|(?:\.git)?/+manifests/(?:ha/)?(?:base|[\w-]*install[\w-]*)/?\?ref=([^&\s]+))$`)
	argoCDImageLine = lazyregexp.New(`(?m)^[ -]*image: *["']?\S*` + argoCDImage + `:([^\s"']+)`)
	workloadKind    = lazyregexp.New(`(?m)^kind: *["']?(Deployment|StatefulSet)\b`)
)

func mayShowArgoCD(text []byte) bool {
	if mayBeChartValues := has(text, "repoServer:") || has(text, argoCDChartName); mayBeChartValues && has(text, "global:") && has(text, "tag:") {
		return true
	}
	namesManifests := has(text, argoCDRepository) && has(text, "manifests/")
	namesChart := has(text, "argo-helm") && has(text, argoCDChartName)
	return namesManifests || namesChart || has(text, argoCDImage) || has(text, "kind: ArgoCD")
}

func readArgoCD(r *tool.Reader, text []byte) {
	// Argo CD's install.yaml is too large to parse for one line. A Job with the image only runs its command line.
	if !resource.IsKustomization(r.Path) && workloadKind.Match(text) {
		for _, m := range argoCDImageLine.FindAllSubmatch(text, -1) {
			r.OfferEvidence(argoCD.evidence(string(m[1])))
		}
		return
	}
	isOwnChart := has(text, "argo-helm") // Others publish an argo-cd chart too, with versions of their own.
	for _, d := range resource.NewReader(r, nil).ParseManifest(r.Path, text).YAML.Documents {
		readArgoCDMap(r, d.Root, isOwnChart)
		for n := range d.Root.All() {
			if m := argoCDManifests.FindStringSubmatch(n.Text); m != nil {
				r.OfferEvidence(argoCD.evidence(cmp.Or(m[1:]...)))
			} else if tool.Is(n, values.Object) {
				readArgoCDMap(r, n, isOwnChart)
			}
		}
	}
}

// readArgoCDMap reads a map that may say which Argo CD is installed.
func readArgoCDMap(r *tool.Reader, n *values.Node, isOwnChart bool) {
	field := func(keys ...string) string { return tool.RawText(tool.At(n, keys...)) }
	offerTag := func(tag string) {
		if tag != "" {
			e := argoCD.evidence(tag)
			e.Overrides = true
			r.OfferEvidence(e)
		}
	}
	isChartValues := n.Step == argoCDChartName || n.Child("repoServer") != nil || strings.HasSuffix(field("global", "image", "repository"), argoCDImage)
	isDependency := field("name") == argoCDChartName && cmp.Or(field("repository"), field("repo")) != ""
	isSource := strings.HasSuffix(strings.TrimSuffix(field("repoURL"), ".git"), argoCDRepository)
	switch {
	case isChartValues:
		offerTag(field("global", "image", "tag"))
	case strings.HasSuffix(field("name"), argoCDImage): // an item of a kustomization's images
		offerTag(field("newTag"))
	case field("kind") == "ArgoCD" && field("spec", "image") == "": // of the Argo CD operator
		offerTag(field("spec", "version"))
	case isSource && strings.HasPrefix(field("path"), "manifests/") && !strings.Contains(field("path"), "crds"):
		r.OfferEvidence(argoCD.evidence(field("targetRevision")))
	case isOwnChart && (isDependency || path.Base(field("chart")) == argoCDChartName):
		r.OfferEvidence(argoCDChart.evidence(cmp.Or(field("version"), field("targetRevision"))))
	}
}

// OfferChart records that the reader's file installs a chart, in case that is Argo CD's own.
func OfferChart(r *tool.Reader, repository, name, version string) {
	if strings.Contains(repository+name, "argo-helm") && path.Base(name) == argoCDChartName {
		r.OfferEvidence(argoCDChart.evidence(version))
	}
}
