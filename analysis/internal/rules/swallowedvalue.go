package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var swallowedValue = &check.Rule{
	Code:     "swallowed-value",
	Severity: finding.Warning,
	Summary:  "A template takes `false` or `0` for unset.",
	Doc: "`default` and `merge` replace these values. `if` and `with` leave their field out, which is reported where " +
		"Kubernetes then assumes something else, as it does for `replicas`.",
	Needs:   check.Manifests,
	Applies: check.Overrides,
	Value: func(p *check.Pass, v check.Value) {
		if v.Value != false && !values.Equal(v.Value, 0.0) {
			return
		}
		if !checkReplaced(p, v) {
			checkLeftOut(p, v)
		}
	},
}

// checkReplaced reports a value in whose place a template puts another: {{ .Values.retries | default 3 }}
func checkReplaced(p *check.Pass, v check.Value) (reported bool) {
	read, ok := replacingRead(v)
	if meansUnset := v.Value != false && values.Equal(v.Default(), v.Value); meansUnset || !ok {
		return false
	}
	// As text, the value would get through.
	text := fmt.Sprint(v.Value)
	asText := values.SetTo(v.Path, text)
	diff, replaced := p.Find(asText, func(d manifest.FieldDiff) bool { return holdsAnotherInPlaceOf(d, text) })
	var d *check.Draft
	switch {
	case replaced && isOnlyTested(p, v, diff):
		return false
	case replaced:
		d = p.Report(v, "%s counts as unset to the template: %s", v, check.Deploys(diff))
		if !addsQuotes(diff) { // or the application would get a string
			d.Suggest(fix.Set(v, text))
		}
	case alwaysFallsBackToTrue(p, v) && !p.Try(asText).Changed():
		d = p.Report(v, "%s counts as unset to the template's default, which is true: no value turns this off", v)
	default:
		return false
	}
	d.See(p.SpanOf(read.Site), "the template replaces it here")
	return true
}

// isOnlyTested reports whether a field changes for the text just as it does for any value that counts as true.
// The text was then not printed in the place of a fallback. It only took the other branch of an "if".
func isOnlyTested(p *check.Pass, v check.Value, withText manifest.FieldDiff) bool {
	_, same := p.Find(values.SetTo(v.Path, trace.Variation(v.Value)), func(d manifest.FieldDiff) bool {
		return d.SameAs(withText.Field) && values.Equal(d.Now, withText.Now)
	})
	return same
}

// replacingRead returns a read through default, or of a map around the value through merge.
func replacingRead(v check.Value) (tmplindex.Read, bool) {
	for _, read := range v.Instance.OwnReads(v.Path) {
		if read.Use&tmplindex.Defaulted != 0 && !isOneOfSeveralSwitches(v, read) {
			return read, true
		}
	}
	for _, read := range v.Reads() {
		if read.Merged && len(read.Path) > 0 && len(read.Path) < len(v.Path) {
			return read, true
		}
	}
	return tmplindex.Read{}, false
}

// isOneOfSeveralSwitches reports a false that leaves the decision to another value, as it is meant to:
//
//	suspend: {{ or .Values.suspendAll .Values.backup.suspend | default false }}
func isOneOfSeveralSwitches(v check.Value, read tmplindex.Read) bool {
	isOperandOfOr := read.Use&tmplindex.Tested != 0 && read.Fallback == nil
	return v.Value == false && (isOperandOfOr || read.Fallback == false)
}

// holdsAnotherInPlaceOf reports whether a field held something else in the very place where it now holds text.
func holdsAnotherInPlaceOf(diff manifest.FieldDiff, text string) bool {
	isScalar := func(v any) bool { return !values.TypeOf(v).Collection() }
	if diff.Was == nil || !isScalar(diff.Was) || !isScalar(diff.Now) {
		return false
	}
	was, now := strings.ReplaceAll(fmt.Sprint(diff.Was), `"`, ""), strings.ReplaceAll(fmt.Sprint(diff.Now), `"`, "")
	for at := range len(now) {
		after, isHere := strings.CutPrefix(now[at:], text)
		if !isHere {
			continue
		}
		rest, sameStart := strings.CutPrefix(was, now[:at])
		if other, sameEnd := strings.CutSuffix(rest, after); sameStart && sameEnd && other != "" {
			return !strings.EqualFold(other, text) && !strings.Contains(other, "\n")
		}
	}
	return false
}

func alwaysFallsBackToTrue(p *check.Pass, v check.Value) bool {
	reads := v.Reads()
	if v.Value != false || slices.ContainsFunc(reads, func(r tmplindex.Read) bool { return r.Fallback != true }) {
		return false
	}
	return slices.ContainsFunc(reads[0].Roots, func(file string) bool { return p.Manifests().Text[file] != "" })
}

// checkLeftOut reports a value whose field a template omits, where Kubernetes then assumes something else:
//
//	{{- with .Values.replicas }}
//	replicas: {{ . }}
//	{{- end }}
func checkLeftOut(p *check.Pass, v check.Value) {
	test, isTested := v.ReadAs(tmplindex.Tested)
	if !isTested || !v.IsUsed(tmplindex.Printed) || values.Equal(v.Default(), v.Value) {
		return
	}
	text := fmt.Sprint(v.Value)
	effect := p.Try(values.SetTo(v.Path, text))
	// If the text brings anything but that field, the value is a switch too.
	_, bringsMore := effect.Find(func(d manifest.FieldDiff) bool {
		isThatField := d.Was == nil && values.Equal(d.Now, v.Value)
		return !isThatField || d.Object.IsCustom() || !kube.ZeroMatters(d.Path.Key())
	})
	if effect.Changed() && !bringsMore {
		p.Report(v, "%s counts as unset to the template, which leaves %s out; Kubernetes then takes its own default", v, effect.Diffs[0].Field).
			See(p.SpanOf(test.Site), "the template tests it here").Suggest(fix.Set(v, text))
	}
}
