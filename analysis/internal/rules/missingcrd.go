package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var missingCRD = &check.Rule{
	Code:     "missing-crd",
	Severity: finding.Information,
	Summary:  "A value lands in an object that nothing can judge, such as a custom resource without its CRD.",
	Doc: "valuesls looks for CRDs in the chart, in what it renders and in the workspace. Name further files with `--crds`, or " +
		"under `crds` in `.valuesls.yaml`. The object's metadata is checked all the same.",
	Needs:     check.Manifests,
	Unchecked: true,
	Release: func(p *check.Pass) {
		unjudged := map[string][]kube.NotJudged{} // by template
		for _, object := range p.Manifests().Objects {
			if kinds := object.Verdict().NotJudged; len(kinds) > 0 {
				unjudged[object.File] = slices.Compact(append(unjudged[object.File], kinds...))
			}
		}
		for _, layer := range p.Release.Layers {
			reportUnjudged(p, layer, maps.Clone(unjudged))
		}
	},
}

var whyNotJudged = map[kube.Cause]*values.Cause{
	kube.NoCRD:           {Name: "custom resource without a CRD", Cure: "name the CRD's file with --crds, or under crds in .valuesls.yaml"},
	kube.UnusableCRD:     {Name: "custom resource whose CRD has no usable schema"},
	kube.UnknownKind:     {Name: "built-in kind whose rules valuesls does not have"},
	kube.LimitPassed:     pastLimit,
	kube.ValidatorFailed: {Name: "object on which Kubernetes' validation fails"},
}

// reportUnjudged reports, for each template, the first value of a layer that it reads. It tells the file that declares the release too.
func reportUnjudged(p *check.Pass, layer *release.Layer, unjudged map[string][]kube.NotJudged) {
	for node := range layer.Root.All() {
		if len(unjudged) == 0 {
			return
		}
		if len(node.Children) > 0 {
			continue
		}
		v := check.Value{Node: node, Path: node.Path()}
		for _, template := range p.Index().Files(v.Path) {
			for _, object := range unjudged[template] {
				kind, _, _ := strings.Cut(object.Kind, " ")
				cause := whyNotJudged[object.Cause]
				for _, at := range []source.Span{v.KeyPlace(), cmp.Or(p.Release.ID.Declared, v.KeyPlace())} {
					p.ReportRelease("what lands in %s is not checked: %s", check.AllSubjects, withCure(cause)).
						At(at).Unchecked(cause).Subject(phrase.Text(kind))
				}
			}
			delete(unjudged, template)
		}
	}
}
