package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var foreignTemplate = &check.Rule{
	Code:     "foreign-template",
	Severity: finding.Warning,
	Summary:  "`tpl` evaluates braces that are meant for another program.",
	Doc:      "The finding is an error where `tpl` fails on them.",
	Needs:    check.Manifests,
	YieldsTo: []*check.Rule{lostQuotes},
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.FixedBy(finding.Escape) {
			p.Reject(r, "%s has {{ }} that are not meant for Helm: %s", r.Value, r.Reason()).Advise()
		}
	},
	// tpl turns Alertmanager's {{ .Status }} into nothing, without complaint.
	Value: func(p *check.Pass, v check.Value) {
		action, ok := foreignAction(v.AsString())
		if !ok {
			return
		}
		tpl, isTemplated := templatingRead(v)
		escapes := fix.Escape(v)
		if !isTemplated || len(escapes) == 0 || p.Manifests().Prints(action) {
			return
		}
		diff, found := p.Try(escapes[0].Changes...).Find(func(d manifest.FieldDiff) bool { return d.NowText(action) })
		// A chart may give tpl a context of its own, in which the action means something.
		if !found || !p.Try(values.SetTo(v.Path, withoutForeignOutput(v.AsString()))).None() {
			return
		}
		shown := check.Either(phrase.OneLine(action, phrase.MaxValue), "what stands in {{ }}")
		p.Report(v, "the chart runs %s through tpl, which turns %s into nothing in %s", v.Name(), shown, diff.Field).
			See(p.SpanOf(tpl.Site), "tpl is applied here").LandsIn(diff.Field).Suggest(escapes...)
	},
}

func templatingRead(v check.Value) (tmplindex.Read, bool) {
	for _, read := range v.Reads() {
		if read.Use&tmplindex.Templated != 0 {
			return read, true
		}
	}
	return tmplindex.Read{}, false
}

// readsField matches {{ if .Alerts }}, {{.Status | upper}} and {{ upper (.Status) }}.
var readsField = lazyregexp.New(`[ ({]\.`)

// loneField matches {{ .Status }}, and also {{ .Release }}, which is of no use to Helm as it stands.
var loneField = lazyregexp.New(`^\{\{-?\s*\.\w+\s*-?\}\}$`)

// foreignAction returns the first action that reads a field which Helm does not have.
func foreignAction(text string) (string, bool) {
	actions := tmplindex.Actions(text)
	if slices.ContainsFunc(actions, tmplindex.Action.ControlsForHelm) {
		return "", false // within {{ range .Values.hosts }}, any field may be Helm's
	}
	for _, a := range actions {
		readsOtherField := !a.IsForHelm() && readsField.MatchString(string(a))
		if readsOtherField || loneField.MatchString(string(a)) {
			return string(a), true
		}
	}
	return "", false
}

// withoutForeignOutput makes the actions that are not meant for Helm print nothing.
func withoutForeignOutput(text string) string {
	return tmplindex.ReplaceActions(text, func(a tmplindex.Action) string {
		if isAssignment := strings.Contains(string(a), "="); isAssignment || a.IsForHelm() || a.IsControl() {
			return string(a)
		}
		open, end := "{{", "}}"
		if strings.HasPrefix(string(a), "{{-") {
			open = "{{- "
		}
		if strings.HasSuffix(string(a), "-}}") {
			end = " -}}"
		}
		return open + "$." + trace.Marker + end
	})
}
