package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func (e *exam) nulls() {
	for s := range e.effective() {
		if text, _ := s.Value.(string); strings.EqualFold(text, "nil") {
			e.nilForNull(s)
		} else if s.Value == nil && s.Text != "" && !e.OwnDefaults() {
			e.keptNull(s)
		} else if table, ok := s.Value.(values.Map); ok && len(table) == 0 {
			e.keptDefault(s)
		}
	}
}

func (e *exam) nilForNull(s site) {
	proposals := e.nullForNil(s)
	if len(proposals) == 0 || !e.wins(s) {
		return
	}
	if shifts := e.effect(proposals[0].Changes...).Shifts; len(shifts) > 0 {
		e.report(s, s.Range, Finding{
			Rule: notNull, Severity: Warning, Proposals: proposals, Related: e.readBy(s.path, shifts[0].Object.File),
			Message: fmt.Sprintf("%s is a string in YAML, not null, and deletes nothing: %s", s.Text, e.deploys(s, shifts[0])),
		})
	}
}

// keptNull reports a null with no default to delete, which reaches a field that reads it as zero or empty text.
func (e *exam) keptNull(s site) {
	if _, hasDefault := e.Default(s.path); hasDefault && !s.path.InList() || !e.wins(s) {
		return
	}
	for _, shift := range e.effect(values.Removal(s.path)).Shifts {
		if result := e.nullBecomes(s, shift); result != "" {
			e.report(s, s.Range, Finding{
				Rule: keptNull, Severity: Warning, Proposals: []Proposal{e.removal(s)}, Related: e.readBy(s.path, shift.Object.File),
				Message: fmt.Sprintf("the chart has no default for %s, so this null deletes nothing: it reaches %s %s", name(s.path), fieldName(shift.Field), result),
			})
			return
		}
	}
}

// keptDefault reports an empty map over a default block that is passed through, which it does not clear.
func (e *exam) keptDefault(s site) {
	def, _ := e.Default(s.path)
	defaults, _ := def.(values.Map)
	if len(defaults) == 0 || s.path.InList() || !e.PassesThrough(s.path) || !e.wins(s) {
		return
	}
	if effect := e.effect(values.SetTo(s.path, nil)); len(effect.Shifts) > 0 && !effect.Refused {
		e.report(s, s.Range, Finding{
			Rule: keptDefault, Severity: Warning, Proposals: []Proposal{e.setting(s, nil, false)}, Related: e.readBy(s.path, effect.Shifts[0].Object.File),
			Message: fmt.Sprintf("{} clears nothing, as maps merge: the chart's default %s is still deployed; null deletes it", list(slices.Sorted(maps.Keys(defaults)), "and")),
		})
	}
}

func (e *exam) nullBecomes(s site, shift probe.Shift) string {
	if holdsText(shift.Was, "<nil>") {
		return "as the text <nil>"
	}
	// Removing the null may have taken the maps around it along.
	field := shift.Field
	for path, value := range values.All(shift.Was) {
		if value == nil && path.Key() == s.path.Key() {
			field.Path = slices.Concat(shift.Path, path)
		}
	}
	if value, present := values.Get(field.Object.Value, field.Path); !present || value != nil || field.Path.Key() != s.path.Key() {
		return ""
	}
	about, _ := e.Lab.Describe(field)
	parent, _ := e.Lab.Describe(probe.Field{Object: field.Object, Path: field.Path.Parent()})
	switch {
	case len(parent.Fields) > 0 || field.Object.Custom():
		return "" // a null field is an absent one, and a CRD drops nulls
	case about.Quantity:
		return "as zero"
	case slices.Equal(about.Types, []values.Type{values.String}):
		return "as an empty string"
	}
	return ""
}
