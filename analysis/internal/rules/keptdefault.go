package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var keptDefault = &check.Rule{
	Code:     "kept-default",
	Severity: finding.Warning,
	Summary:  "A default of the chart stays where a value was meant to replace it.",
	Doc: "Maps merge, so `{}` clears nothing. A template may also take `{}` as unset and write something of its own, unless " +
		"a switch beside it says otherwise. And a document for which you choose another API version keeps the defaults " +
		"that the chart wrote for its own.",
	Needs: check.Manifests,
	Value: func(p *check.Pass, v check.Value) {
		table, isMap := v.Value.(values.Map)
		defaults, _ := v.Default().(values.Map)
		switch {
		case !isMap, v.Path.InList():
		case len(table) == 0 && len(defaults) == 0:
			checkTakenAsUnset(p, v)
		case len(table) == 0:
			checkClearsNothing(p, v, defaults)
		case len(defaults) > 0:
			checkOtherVersion(p, v, defaults)
		}
	},
}

func checkClearsNothing(p *check.Pass, v check.Value, defaults values.Map) {
	if !p.PassesThrough(v.Path) {
		return
	}
	if effect := p.Try(values.SetTo(v.Path, nil)); effect.Changed() && !effect.Rejected() {
		kept := phrase.Text(phrase.List(slices.Sorted(maps.Keys(defaults)), "and"))
		p.Report(v, "{} clears nothing, as maps merge: the chart's default %s is still deployed; null deletes it", kept).
			LandsIn(effect.Diffs[0].Field).Suggest(fix.Set(v, nil))
	}
}

// checkTakenAsUnset reports a {} that reaches its field only once a switch beside it is turned off.
func checkTakenAsUnset(p *check.Pass, v check.Value) {
	if v.IsChartDefault() || !v.IsUsed(tmplindex.Tested) || p.HasUnseenValues() {
		return
	}
	for _, fallback := range fallbackSwitches(p, v) {
		diff, found := p.Find(values.SetTo(fallback, false), func(d manifest.FieldDiff) bool {
			losesEntry := d.Now == nil && d.Path.Parent().Key() == v.Path.Key()
			becomesEmpty := d.Path.Key() == v.Path.Key() && values.Equal(d.Now, v.Value)
			return losesEntry || becomesEmpty
		})
		if !found {
			continue
		}
		if diff.Path.Key() != v.Path.Key() {
			diff.Field = diff.Parent()
		}
		p.Report(v, "the chart takes {} as unset, and fills %s itself unless %s is false", diff.Field, fallback).
			LandsIn(diff.Field).Unanimous().Suggest(fix.Switch(false, fallback))
		return
	}
}

// fallbackSwitches returns the keys beside v that are true by default, and that a template asks only where v is empty.
func fallbackSwitches(p *check.Pass, v check.Value) (switches []values.Path) {
	def, _ := p.Default(v.Path.Parent())
	siblings, _ := def.(values.Map)
	for _, key := range slices.Sorted(maps.Keys(siblings)) {
		path := v.Path.Parent().Child(key)
		if siblings[key] == true && !p.IsSet(path) && p.Index().IsReadOnlyWithout(path, v.Path) {
			switches = append(switches, path)
		}
	}
	return switches
}

// checkOtherVersion reports a document that the user writes anew for another API version, and that keeps the default's blocks.
func checkOtherVersion(p *check.Pass, v check.Value, defaults values.Map) {
	version, isChanged := changedAPIVersion(p, v)
	isChangedByUser := isChanged && !v.IsChartDefault()
	if !isChangedByUser || p.HasUnseenValues() || !v.IsUsed(tmplindex.Encoded) {
		return
	}
	var (
		kept      []values.Path
		deletions []values.Change
	)
	for _, key := range slices.Sorted(maps.Keys(defaults)) {
		path := v.Path.Child(key)
		switch {
		case !values.TypeOf(defaults[key]).Collection(), !values.Truthy(defaults[key]):
		case p.IsSet(path):
			return // the user builds on the defaults, or has dealt with them
		default:
			kept, deletions = append(kept, path), append(deletions, values.SetTo(path, nil))
		}
	}
	addsBlock := slices.ContainsFunc(v.Children, func(n *values.Node) bool { return len(n.Children) > 0 })
	if len(kept) == 0 || !addsBlock {
		return
	}
	if effect := p.Try(deletions...); effect.Changed() && !effect.Rejected() {
		p.ReportKey(v, "maps merge, so the chart's default %s is still deployed, though it was written for another API version; null deletes it", phrase.Paths(kept)).
			See(version.KeyPlace(), "the version is chosen here").LandsIn(effect.Diffs[0].Field).Unanimous().
			Suggest(fix.Change("Delete the default", deletions...))
	}
}

// changedAPIVersion returns the API version of the document v if it is not the default one. It is policy.apiVersion or policyAPIVersion.
func changedAPIVersion(p *check.Pass, v check.Value) (check.Value, bool) {
	const key = "apiVersion"
	places := []values.Path{v.Path.Child(key)}
	for _, sibling := range v.Parent.Children {
		if name, _ := sibling.Step.(string); strings.EqualFold(name, v.Path.Key()+key) {
			places = append(places, v.Path.Parent().Child(name))
		}
	}
	for _, path := range places {
		if version, ok := p.Origin(path); ok && values.Truthy(version.Default()) && !values.Equal(version.Default(), version.Value) {
			return version, true
		}
	}
	return check.Value{}, false
}
