package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/language"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var literalTemplate = &check.Rule{
	Code:     "literal-template",
	Severity: finding.Warning,
	Summary:  "Braces that are meant for Helm are deployed as they are.",
	Doc: "Helm does not render values. Only a chart's `tpl` does, for the values that its author chose. " +
		"In a file, the rule reports only `.Release`, and only if a pod of the release mounts the file.",
	Needs:    check.Manifests,
	YieldsTo: []*check.Rule{lostQuotes},
	Value: func(p *check.Pass, v check.Value) {
		text := v.AsString()
		action, ok := helmAction(text)
		if !ok {
			return
		}
		// The quotes in an action may be escaped in the output.
		start, _, _ := strings.Cut(action, `"`)
		if _, isTemplated := templatingRead(v); isTemplated || !p.Manifests().Prints(start) {
			return
		}
		diff, found := p.Find(values.SetTo(v.Path, trace.Marker), func(d manifest.FieldDiff) bool {
			return d.WasText(action) && !mayBeRenderedLater(p, d, text, action)
		})
		if !found {
			return
		}
		d := p.Report(v, "the chart does not run %s through tpl, so its {{ }} reach %s as they are", v.Name(), diff.Field).LandsIn(diff.Field)
		before, _, _ := strings.Cut(text, action)
		if at, ok := p.LineIn(v, strings.Count(before, "\n")); ok {
			d.At(at)
		}
	},
}

// usesHelmObject leaves out {{ template }}, which Alertmanager has too.
var usesHelmObject = lazyregexp.New(`[\s({]\$?\.(Release|Values|Chart)\.|^\{\{-? *include +"[^"]+" +[.$]`)

// helmAction returns the first action that only Helm can evaluate.
func helmAction(text string) (string, bool) {
	for _, action := range tmplindex.Actions(text) {
		if usesHelmObject.MatchString(string(action)) {
			return string(action), true
		}
	}
	return "", false
}

// mayBeRenderedLater reports whether an operator, or the program that reads a file, may still evaluate the action.
func mayBeRenderedLater(p *check.Pass, d manifest.FieldDiff, value, action string) bool {
	text, hasLanguage := language.At(d.Field)
	switch {
	case !hasLanguage:
		return !d.WasText(value) || d.WasText("\n") || d.Object.IsCustom()
	case !text.IsData():
		return false // an expression, or an annotation that is read as JSON
	}
	// A file may hold the values of a further chart, and some programs have .Values of their own, as Istio does.
	isMounted := slices.ContainsFunc(manifest.Pods(p.Manifests().Objects), func(pod manifest.Pod) bool { return len(text.MountsIn(pod)) > 0 })
	return !isMounted || !strings.Contains(action, ".Release.") || strings.Contains(strings.ToLower(d.Path.Key()), "values")
}
