package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var missingCRD = &check.Rule{
	Code:     "missing-crd",
	Severity: finding.Information,
	Summary:  "A value lands in an object that nothing can judge, such as a custom resource without its CRD.",
	Doc: "valuesls looks for CRDs in the charts and manifests of the workspace and of its cache. `valuesls fetch` gets the schemas " +
		"of other kinds from a catalogue. Name further files with `--crds`, or under `crds` in `.valuesls.yaml`. " +
		"The object's metadata is checked all the same.",
	Needs:     check.Manifests,
	Unchecked: true,
	Release: func(p *check.Pass) {
		unjudged := map[string][]gap{} // by template
		for _, object := range p.Manifests().Objects {
			for _, kind := range object.Verdict().NotJudged {
				unjudged[object.File] = slices.Compact(append(unjudged[object.File], gapOf(p, object, kind)))
			}
		}
		for _, layer := range p.Release.Layers {
			reportUnjudged(p, layer, maps.Clone(unjudged))
		}
	},
}

const nameTheCRD = "name the CRD's file with --crds, or under crds in .valuesls.yaml"

// notFetched stands for [kube.NoCRD] until the catalogue is known to lack the kind.
var notFetched = &values.Cause{Name: "custom resource without a CRD or a downloaded schema", Cure: "run valuesls fetch, or " + nameTheCRD}

var whyNotJudged = map[kube.Cause]*values.Cause{
	kube.NoCRD:           {Name: "custom resource without a CRD", Cure: nameTheCRD},
	kube.BeyondSchema:    {Name: "field or choice that the schema at hand lacks, and your CRD may have", Cure: nameTheCRD},
	kube.CRDsDisagree:    {Name: "custom resource that only some copies of its CRD refuse", Cure: nameTheCRD},
	kube.UnusableCRD:     {Name: "custom resource whose CRD has no usable schema"},
	kube.UnknownKind:     {Name: "built-in kind whose rules valuesls does not have"},
	kube.LimitPassed:     pastLimit,
	kube.ValidatorFailed: {Name: "object on which Kubernetes' validation fails"},
}

// A gap is a kind or a field that was not judged.
type gap struct {
	subject phrase.Text
	cause   *values.Cause
}

func gapOf(p *check.Pass, object manifest.Object, unjudged kube.NotJudged) gap {
	kind := unjudged.ParseKind()
	g := gap{phrase.Text(kind.Kind), whyNotJudged[unjudged.Cause]}
	if unjudged.Cause == kube.NoCRD && p.CRDs().CatalogMayHave(kind) {
		g.cause = notFetched
	}
	if unjudged.Cause == kube.BeyondSchema {
		if field, ok := object.BeyondSchema(); ok {
			g.subject = phrase.Text(field.String())
		}
	}
	return g
}

// reportUnjudged reports, for each template, the first value of a layer that it reads. It tells the file that declares the release too.
func reportUnjudged(p *check.Pass, layer *release.Layer, unjudged map[string][]gap) {
	for node := range layer.Root.All() {
		if len(unjudged) == 0 {
			return
		}
		if len(node.Children) > 0 {
			continue
		}
		v := check.Value{Node: node, Path: node.Path()}
		for _, template := range p.Index().Files(v.Path) {
			for _, g := range unjudged[template] {
				for _, at := range []source.Span{v.KeyPlace(), cmp.Or(p.Release.ID.Declared, v.KeyPlace())} {
					d := p.ReportRelease("what lands in %s is not checked: %s", check.AllSubjects, withCure(g.cause)).
						At(at).Unchecked(g.cause).Subject(g.subject)
					if g.cause == notFetched {
						d.Fetchable()
					}
				}
			}
			delete(unjudged, template)
		}
	}
}
