package fix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// deleteDefault suggests null for a default that clashes with the user's value, such as httpGet here:
//
//	readinessProbe:
//	  tcpSocket: {port: 5000}
func deleteDefault(p trace.Problem, v instance.Value) (suggestions []finding.Suggestion) {
	const levels = 3
	for block := v.Path; len(block) > max(len(v.Path)-levels, 0); block = block.Parent() {
		for _, key := range clashingDefaults(p, v.Instance, block) {
			title := fmt.Sprintf("Add %s: null, which deletes the chart's default", key)
			suggestions = append(suggestions, Change(title, values.SetTo(block.Child(key), nil)))
		}
	}
	if meansUnset := v.Text == "0" || v.Value == ""; meansUnset && v.HasDefault() {
		suggestions = append(suggestions, Set(v, nil))
	}
	return suggestions
}

// clashingDefaults lists the defaults of a block that stand in or beside the rejected field, the likeliest first.
func clashingDefaults(p trace.Problem, in *instance.Instance, block values.Path) []string {
	// Deleting a request or its limit would hide that one is above the other.
	if comparesAmounts := p.Violation.Path.Parent().Key() == "requests"; comparesAmounts || block.InList() {
		return nil
	}
	def, _ := in.Default(block)
	defaults, _ := def.(values.Map)
	around, _ := p.Field().Parent().Get()
	beside, _ := around.(values.Map)
	inside, _ := p.Violation.Got.(values.Map)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(defaults)), func(key string) bool {
		_, overridden := values.Get(in.Values, block.Child(key))
		isNear := beside[key] != nil || inside[key] != nil
		return overridden || defaults[key] == nil || !isNear
	})
	rank := func(key string) int {
		switch {
		case key == p.Violation.Path.Key():
			return 0
		case values.TypeOf(defaults[key]) == values.Object:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return keys
}
