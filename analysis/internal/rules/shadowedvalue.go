package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var shadowedValue = &check.Rule{
	Code:     "shadowed-value",
	Severity: finding.Warning,
	Summary:  "A global takes the place of a value.",
	Needs:    check.Manifests,
	Applies:  check.Overrides,
	YieldsTo: []*check.Rule{unreadKey},
	Release: func(p *check.Pass) {
		globals := globalsByLastWord(p)
		if len(globals) == 0 {
			return
		}
		var suspects []check.Value
		for v := range p.Entries() {
			if len(globals[lastWord(v.Path.Key())]) > 0 && mayBeShadowed(p, v) {
				suspects = append(suspects, v)
			}
		}
		for _, v := range withoutDeployed(p, suspects) {
			candidates := globals[lastWord(v.Path.Key())]
			if i := slices.IndexFunc(candidates, func(global values.Path) bool { return shadows(p, global, v) }); i >= 0 {
				p.Report(v, "%s has no effect, as the chart prefers %s", v.Path, candidates[i]).
					See(whereSet(p, candidates[i]), "the global that wins").SeeRead("")
			}
		}
	},
}

// globalsByLastWord groups the globals that are set by the end of their key: global.imageRegistry may shadow image.registry.
func globalsByLastWord(p *check.Pass) map[string][]values.Path {
	root, grouped := values.Keys("global"), map[string][]values.Path{}
	for path, value := range values.All(p.Effective(root)) {
		if values.Truthy(value) && values.TypeOf(value) != values.Object && !path.InList() {
			word := lastWord(path.Key())
			grouped[word] = append(grouped[word], root.Child(path...))
		}
	}
	return grouped
}

func lastWord(key string) string {
	return strings.ToLower(key[max(strings.LastIndexFunc(key, unicode.IsUpper), 0):])
}

func mayBeShadowed(p *check.Pass, v check.Value) bool {
	isTextOrNumber := v.Type() == values.String || v.Type().Numeric()
	if !isTextOrNumber || !values.Truthy(v.Value) || v.Path[0] == "global" {
		return false
	}
	if values.Equal(v.Default(), v.Value) || !v.IsEffective() {
		return false
	}
	const distinctive = 10 // a text this long is not in the manifests by chance
	text := v.AsTyped()
	return len(text) < distinctive || !p.Manifests().Prints(text)
}

// withoutDeployed leaves out the strings that reach the manifests. One render with a marker
// of its own in the place of each shows that, where a file may have dozens of names and tags.
func withoutDeployed(p *check.Pass, suspects []check.Value) (left []check.Value) {
	var changes []values.Change
	for i, v := range suspects {
		if v.Type() == values.String {
			changes = append(changes, values.SetTo(v.Path, trace.NumberedMarker(i)))
		}
	}
	if len(changes) < 2 {
		return suspects
	}
	var printed strings.Builder
	for _, diff := range p.Try(changes...).Diffs {
		fmt.Fprintln(&printed, diff.Path.Key(), diff.Now)
	}
	for i, v := range suspects {
		if !strings.Contains(printed.String(), trace.NumberedMarker(i)) {
			left = append(left, v)
		}
	}
	return left
}

// shadows reports whether changing the value does nothing, but would without the global.
func shadows(p *check.Pass, global values.Path, v check.Value) bool {
	if values.Equal(p.Effective(global), v.Value) {
		return false
	}
	other := values.SetTo(v.Path, trace.Variation(v.Value))
	return p.Try(other).None() && p.TryGiven([]values.Change{values.SetTo(global, nil)}, other).Changed()
}

func whereSet(p *check.Pass, path values.Path) source.Span {
	if v, written := p.Origin(path); written {
		return v.KeyPlace()
	}
	span, _ := p.DefaultSpan(path)
	return span
}
