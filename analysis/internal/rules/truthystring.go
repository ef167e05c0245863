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
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var truthyString = &check.Rule{
	Code:     "truthy-string",
	Severity: finding.Warning,
	Summary:  "A quoted `\"false\"` counts as true.",
	Doc: "Any text passes a template's `if`, and Helm ignores a dependency's condition that is not a boolean. The fix " +
		"for the warning is never safe, because it may delete something that is running.",
	Needs: check.Manifests,
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.FixedBy(finding.SwitchOff) {
			p.Reject(r, "%s is a string, which counts as true, so %s", r.Value, r.Reason()).Advise()
		}
	},
	Value: func(p *check.Pass, v check.Value) {
		meant, isWord := values.MeansBoolean(v.AsString())
		if !isWord {
			return
		}
		if read, ok := v.ReadAs(tmplindex.Condition); ok {
			checkStringCondition(p, v, meant, read)
		} else if !meant {
			checkFalseString(p, v)
		}
	},
}

// checkStringCondition reports a string as a dependency's condition, which Helm passes over.
func checkStringCondition(p *check.Pass, v check.Value, meant bool, condition tmplindex.Read) {
	if p.Try(values.SetTo(v.Path, meant)).None() {
		return
	}
	state := phrase.Text("on")
	if meant {
		state = "off"
	}
	p.Report(v, "%s is a string, and only a boolean counts as a dependency's condition: the subchart stays %s", v, state).
		See(p.SpanOf(condition.Site), "the condition").Suggest(fix.Respell(v, meant))
}

func checkFalseString(p *check.Pass, v check.Value) {
	text, hasBooleanDefault := v.AsString(), values.TypeOf(v.Default()) == values.Boolean
	test, isTested := v.ReadAs(tmplindex.Tested)
	if isTestedFalse := isTested && strings.EqualFold(text, "false"); !isTestedFalse && !hasBooleanDefault {
		return // "no" and "0" may well be text
	}
	// The text counts as true if false would give more than another spelling of it.
	unquoted := p.Try(values.SetTo(v.Path, false))
	diffs := slices.DeleteFunc(unquoted.Diffs, func(d manifest.FieldDiff) bool { return saysFalseEitherWay(d, text) })
	if len(diffs) == 0 {
		return
	}
	// The quotes may be there to get the word past an "if" and printed.
	if hasBooleanDefault && onlyPrintFalse(diffs, text) {
		return
	}
	if !hasBooleanDefault && !p.Try(values.SetTo(v.Path, true)).None() {
		return
	}
	d := p.Report(v, "%s is a string, and any string counts as true in a template: %s", v, consequence(diffs[0])).Suggest(fix.Respell(v, false))
	if isTested {
		d.See(p.SpanOf(test.Site), "the template tests it here")
	}
}

// onlyPrintFalse reports whether all that the string adds is single fields that say false.
func onlyPrintFalse(diffs []manifest.FieldDiff, text string) bool {
	return !slices.ContainsFunc(diffs, func(d manifest.FieldDiff) bool { return d.Was != false && d.Was != text })
}

func consequence(diff manifest.FieldDiff) check.Message {
	if isWholeObject := len(diff.Path) == 0 && diff.Was != nil; isWholeObject {
		return check.Msg("the %s is deployed all the same", phrase.Text(diff.Object.Title()))
	}
	return check.Msg("%s comes out as if it were true", diff.Field)
}
