package rules

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// shadowedValues reports a value that has no effect because a global of like name is preferred.
func (e *exam) shadowedValues() {
	globals, _ := e.Effective(values.Keys("global")).(values.Map)
	if len(globals) == 0 || e.OwnDefaults() {
		return
	}
	byEnding := map[string][]values.Path{}
	for path, value := range values.All(globals) {
		if values.Truthy(value) && values.TypeOf(value) != values.Object && !path.InList() {
			byEnding[lastWord(path.Key())] = append(byEnding[lastWord(path.Key())], values.Keys("global").Child(path...))
		}
	}
	for s := range e.effective() {
		if t := values.TypeOf(s.Value); s.path[0] == "global" || t.Collection() || t == values.Boolean || !values.Truthy(s.Value) {
			continue
		}
		for _, global := range byEnding[lastWord(s.path.Key())] {
			if e.shadows(global, s) {
				winner, _ := e.DefaultPlace(global)
				if written, exact := e.siteOf(global); exact {
					winner = source.Span{File: written.layer.Span().File, Range: written.keyRange()}
				}
				e.report(s, e.valueRange(s), Finding{
					Rule: shadowedValue, Severity: Warning,
					Message: fmt.Sprintf("%s has no effect, as the chart prefers %s", dotted(s.path), dotted(global)),
					Related: append([]Related{{winner, "the global that wins"}}, e.readBy(s.path, "")...),
				})
				break
			}
		}
	}
}

func (e *exam) shadows(global values.Path, s site) bool {
	winner := e.Effective(global)
	def, _ := e.Default(s.path)
	if values.Equal(winner, s.Value) || values.Equal(def, s.Value) || !e.wins(s) || e.Lab.Prints(s.typed()) && len(s.typed()) > len(probe.Marker) {
		return false
	}
	other := values.SetTo(s.path, probe.Variation(s.Value))
	return e.effect(other).None() && len(e.effectGiven([]values.Change{values.SetTo(global, nil)}, other).Shifts) > 0
}

func lastWord(key string) string {
	return strings.ToLower(key[max(strings.LastIndexFunc(key, unicode.IsUpper), 0):])
}
