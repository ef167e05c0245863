package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var unreadOverride = &check.Rule{
	Code:     "unread-override",
	Severity: finding.Warning,
	Summary:  "A value overrides a default that no template reads.",
	Doc: "The chart's values.yaml has the key, but its templates have dropped it or spell it differently. It is not reported " +
		"if it repeats the default, if another release that uses the file reads it, or if another tool's file in the chart's " +
		"folder names it.",
	Needs:          check.Manifests,
	Applies:        check.Overrides,
	YieldsTo:       []*check.Rule{unreadKey},
	CoversChildren: true,
	Release: func(p *check.Pass) {
		unread := unreadOverrides(p)
		if !haveNoEffect(p, unread) {
			return
		}
		for _, v := range unread {
			d := p.Report(v, "the chart has a default for %s, but no template reads it, so it has no effect", v.Path).
				AtKey().Unanimous().Suggest(fix.RemoveUnread(v))
			if span, ok := p.DefaultSpan(v.Path); ok {
				d.See(span, "the default")
			}
		}
	},
}

// unreadOverrides returns the outermost entries that change a default which nothing reads.
func unreadOverrides(p *check.Pass) (unread []check.Value) {
	readElsewhere := readThroughAliases(p)
	for v := range p.Entries() {
		parent := v.Path.Parent()
		switch {
		case v.Path.InList(), v.Merged, !v.HasDefault(), p.Index().IsRead(v.Path):
		case len(parent) > 0 && !p.Index().IsRead(parent): // the block around it stands for it
		case readElsewhere[v.KeySpan()], servesAnchors(v), isForMissingDependency(v), mayServeOthers(v):
		case changesDefault(v) && !p.IsNamedBesideChart(v.Path):
			unread = append(unread, v)
		}
	}
	return unread
}

// changesDefault reports whether v, merged with its default, is known to give something else.
func changesDefault(v check.Value) bool {
	if v.Type() != values.Object {
		bothEmpty := !values.Truthy(v.Value) && !values.Truthy(v.Default())
		return !v.IsUnknown() && !bothEmpty && !values.Equal(v.Value, v.Default())
	}
	for _, child := range v.Children {
		if changesDefault(v.Entry(child)) {
			return true
		}
	}
	return false
}
