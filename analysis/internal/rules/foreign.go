package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	action = regexp.MustCompile("(?s)\\{\\{(?:`[^`]*`|\"(?:[^\"\\\\]|\\\\.)*\"|.)*?\\}\\}")
	// helmAction matches an action that is meant for Helm, or that is an escape already.
	helmAction = regexp.MustCompile("\\.(Values|Release|Chart|Capabilities|Template|Files|Subcharts)\\b|\\b(include|tpl)\\s|^\\{\\{-?\\s*(printf?\\s+)?[`\"/]")
	control    = regexp.MustCompile(`^\{\{-?\s*(if|else|end|range|with|define)\b`)
	rootField  = regexp.MustCompile(`^\{\{-?\s*\.\w+\s*-?\}\}$`)
)

// escapes proposes to hide from tpl the actions that are meant for another program.
func (e *exam) escapes(s site) []Proposal {
	text, _ := s.Value.(string)
	mixed := slices.ContainsFunc(action.FindAllString(text, -1), func(a string) bool { return control.MatchString(a) && helmAction.MatchString(a) })
	escaped := action.ReplaceAllStringFunc(text, func(a string) string {
		if helmAction.MatchString(a) || mixed && control.MatchString(a) || strings.Contains(a, "`") {
			return a
		}
		return "{{`" + a + "`}}"
	})
	if escaped == text {
		return nil
	}
	return []Proposal{{
		Title: "Escape the braces, so that tpl passes them on", Changes: []values.Change{values.SetTo(s.path, escaped)},
		rule: foreignTemplate, lead: "has {{ }} that are not meant for Helm:",
	}}
}

// foreignTemplates reports an action such as {{ .Status }}, which tpl silently turns into nothing.
func (e *exam) foreignTemplates() {
	for s := range e.effective() {
		text, _ := s.Value.(string)
		if !strings.Contains(text, "{{") {
			continue
		}
		actions := action.FindAllString(text, -1)
		i := slices.IndexFunc(actions, func(a string) bool {
			return !helmAction.MatchString(a) && strings.Contains(a, " .") || rootField.MatchString(a)
		})
		forHelm := slices.ContainsFunc(actions, func(a string) bool { return control.MatchString(a) && helmAction.MatchString(a) })
		templated := slices.IndexFunc(e.Index.Reads(s.path), func(r tmplindex.Read) bool { return r.Use&tmplindex.Templated != 0 })
		proposals := e.escapes(s)
		if i < 0 || forHelm || templated < 0 || len(proposals) == 0 || e.Lab.Prints(actions[i]) || !e.wins(s) {
			continue
		}
		shifts := e.effect(proposals[0].Changes...).Shifts
		landed := slices.IndexFunc(shifts, func(shift probe.Shift) bool { return holdsText(shift.Now, actions[i]) })
		// A chart may give tpl a context of its own, in which the action means something.
		if landed < 0 || !e.effect(values.SetTo(s.path, withoutForeignOutput(text))).None() {
			continue
		}
		shown := oneLine(actions[i], maxShown)
		if e.Sensitive(s.path) || shifts[landed].Secret() {
			shown = "what stands in {{ }}"
		}
		e.report(s, e.valueRange(s), Finding{
			Rule: foreignTemplate, Severity: Warning, Proposals: proposals,
			Message: fmt.Sprintf("the chart runs %s through tpl, which turns %s into nothing in %s", name(s.path), shown, fieldName(shifts[landed].Field)),
			Related: []Related{{e.Place(e.Index.Reads(s.path)[templated].Site), "tpl is applied here"}},
		})
	}
}

// withoutForeignOutput makes the actions that are not meant for Helm print nothing.
func withoutForeignOutput(text string) string {
	return action.ReplaceAllStringFunc(text, func(a string) string {
		if helmAction.MatchString(a) || control.MatchString(a) || strings.Contains(a, "=") {
			return a
		}
		return "{{" + trimMark(strings.HasPrefix(a, "{{-"), "- ") + "$.vlsnothing" + trimMark(strings.HasSuffix(a, "-}}"), " -") + "}}"
	})
}

func trimMark(present bool, mark string) string {
	if present {
		return mark
	}
	return ""
}

var helmObject = regexp.MustCompile(`\{\{-? *\$?\.(Release|Values|Chart)\.[^}]*\}\}`)

// literalTemplates reports an action that is meant for Helm in a value that the chart does not pass to tpl.
func (e *exam) literalTemplates() {
	for s := range e.effective() {
		text, _ := s.Value.(string)
		// A longer text may be a file for another program, such as the values of a further chart.
		if !strings.Contains(text, "{{") || strings.Contains(strings.TrimSpace(text), "\n") {
			continue
		}
		meant := helmObject.FindString(text)
		if meant == "" || !e.Lab.Prints(meant) || !e.wins(s) ||
			slices.ContainsFunc(e.Index.Reads(s.path), func(r tmplindex.Read) bool { return r.Use&tmplindex.Templated != 0 }) {
			continue
		}
		for _, shift := range e.effect(values.SetTo(s.path, probe.Marker)).Shifts {
			if holdsText(shift.Was, text) && !strings.Contains(fmt.Sprint(shift.Was), "\n") && !shift.Object.Custom() {
				e.report(s, e.valueRange(s), Finding{
					Rule: literalTemplate, Severity: Warning, Related: e.readBy(s.path, shift.Object.File),
					Message: fmt.Sprintf("the chart does not run %s through tpl, so its {{ }} reach %s as they are", name(s.path), fieldName(shift.Field)),
				})
				break
			}
		}
	}
}
