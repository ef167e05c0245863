package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// readWith returns the first read of exactly path that has one of the uses.
func (e *exam) readWith(path values.Path, use tmplindex.Use) (tmplindex.Read, bool) {
	for _, read := range e.OwnReads(path) {
		if read.Use&use != 0 {
			return read, true
		}
	}
	return tmplindex.Read{}, false
}

// truthyStrings reports "false" where a template takes any text for true.
func (e *exam) truthyStrings() {
	for s := range e.effective() {
		text, _ := s.Value.(string)
		meant, isWord := booleanWords[strings.ToLower(text)]
		if !isWord {
			continue
		}
		if read, ok := e.readWith(s.path, tmplindex.Condition); ok {
			e.stringCondition(s, meant, read)
			continue
		}
		def, _ := e.Default(s.path)
		isSwitch := values.TypeOf(def) == values.Boolean
		if meant || !isSwitch && !strings.EqualFold(text, "false") || !isSwitch && e.Uses(s.path)&tmplindex.Tested == 0 || !e.wins(s) {
			continue
		}
		// The text counts as true if false would give more than another spelling of it.
		unquoted := e.effect(values.SetTo(s.path, false))
		i := slices.IndexFunc(unquoted.Shifts, func(shift probe.Shift) bool { return !respelt(shift, text) })
		// Without a boolean default the quotes may be there to get the word printed.
		if i < 0 || !isSwitch && !e.effect(values.SetTo(s.path, true)).None() || isSwitch && e.onlyPrintsItself(unquoted, text) {
			continue
		}
		f := Finding{Rule: truthyString, Severity: Warning, Proposals: []Proposal{e.setting(s, false, true)}}
		f.Message = fmt.Sprintf("%s is a string, and any string counts as true in a template: %s", e.show(s), consequence(unquoted.Shifts[i]))
		if read, ok := e.readWith(s.path, tmplindex.Tested); ok {
			f.Related = []Related{{e.Place(read.Site), "the template tests it here"}}
		}
		e.report(s, s.Range, f)
	}
}

// falseText proposes a boolean for a "false" that turns on the very feature that then fails.
func (e *exam) falseText(s site) []Proposal {
	if text, _ := s.Value.(string); !strings.EqualFold(text, "false") || e.Uses(s.path)&(tmplindex.Tested|tmplindex.Condition) == 0 {
		return nil
	}
	return []Proposal{e.setting(s, false, true).naming(truthyString, "is a string, which counts as true, so")}
}

// respelt reports whether a field says false either way.
func respelt(shift probe.Shift, text string) bool {
	plain := strings.NewReplacer(`"`, "", `'`, "", text, "false")
	return plain.Replace(fmt.Sprint(shift.Was)) == plain.Replace(fmt.Sprint(shift.Now))
}

// onlyPrintsItself reports whether all that the string adds is single fields that say false.
func (e *exam) onlyPrintsItself(unquoted probe.Effect, text string) bool {
	return !slices.ContainsFunc(unquoted.Shifts, func(shift probe.Shift) bool {
		return !respelt(shift, text) && (shift.Was != false && shift.Was != text)
	})
}

func consequence(shift probe.Shift) string {
	if len(shift.Path) == 0 && shift.Was != nil {
		return fmt.Sprintf("the %s %s is deployed all the same", shift.Object.Kind(), shift.Object.Name())
	}
	return fieldName(shift.Field) + " comes out as if it were true"
}

// stringCondition reports a string as a dependency's condition, which Helm passes over.
func (e *exam) stringCondition(s site, meant bool, read tmplindex.Read) {
	if !e.wins(s) || e.effect(values.SetTo(s.path, meant)).None() {
		return
	}
	state := map[bool]string{false: "stays on", true: "stays off"}[meant]
	e.report(s, s.Range, Finding{
		Rule: truthyString, Severity: Warning, Proposals: []Proposal{e.setting(s, meant, true)},
		Message: fmt.Sprintf("%s is a string, and only a boolean counts as a dependency's condition: the subchart %s", e.show(s), state),
		Related: []Related{{e.Place(read.Site), "the condition"}},
	})
}
