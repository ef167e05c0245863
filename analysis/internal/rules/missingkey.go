package rules

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var missingKey = &check.Rule{
	Code:     "missing-key",
	Severity: finding.Warning,
	Summary:  "A pod needs a key that a Secret or ConfigMap of the same release lacks.",
	Doc:      "An optional key is left alone, and so is an object without any keys, which something else may fill.",
	Needs:    check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		holders := manifest.OfKind(objects, "Secret", "ConfigMap")
		for _, use := range keyUses(objects) {
			i := slices.IndexFunc(holders, func(o manifest.Object) bool {
				return o.Kind() == use.kind && o.Name() == use.name.Text() && o.MayShareNamespace(use.name.Object)
			})
			if i < 0 || use.name.Parent().Child("optional").Value() == true {
				continue
			}
			keys := keysOf(holders[i])
			if len(keys) == 0 || slices.Contains(keys, use.key.Text()) || render.HoldsStandIn(keys) {
				continue
			}
			flaws = append(flaws, check.Flaw{Field: use.key, Partner: holders[i], Curable: true, Report: func(p *check.Pass, v check.Value) *check.Draft {
				d := p.Report(v, "%s lacks the key that the pod needs from it, so the pod cannot start", titleOf(holders[i]))
				for _, meant := range fix.Resembling(use.key.Text(), keys, fix.Misspelt) {
					d.Suggest(correction(v, use.key.Text(), meant)...)
				}
				return d
			}})
		}
		return flaws
	},
}

// keyUse is a field that names a key, with the one that names its Secret or ConfigMap.
type keyUse struct {
	kind      string
	name, key manifest.Field
}

func keyUses(objects []manifest.Object) (uses []keyUse) {
	for _, pod := range manifest.Pods(objects) {
		for _, by := range []struct{ kind, variable, volume, name string }{{"Secret", "secretKeyRef", "secret", "secretName"}, {"ConfigMap", "configMapKeyRef", "configMap", "name"}} {
			for _, container := range pod.Containers() {
				for _, key := range container.Find("env", each, "valueFrom", by.variable, "key") {
					uses = append(uses, keyUse{by.kind, key.Parent().Child("name"), key})
				}
			}
			for _, volume := range pod.Spec.Find("volumes", each, by.volume) {
				for _, key := range volume.Find("items", each, "key") {
					uses = append(uses, keyUse{by.kind, volume.Child(by.name), key})
				}
			}
		}
	}
	return uses
}

func keysOf(o manifest.Object) (keys []string) {
	for _, field := range []string{"data", "stringData", "binaryData"} {
		entries, _ := o.Value[field].(values.Map)
		keys = slices.AppendSeq(keys, maps.Keys(entries))
	}
	slices.Sort(keys)
	return keys
}
