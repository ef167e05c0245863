package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

var lostQuotes = &check.Rule{
	Code:     "lost-quotes",
	Severity: finding.Warning,
	Summary:  "A template prints a string bare, so the manifest reads it as something else.",
	Doc:      "The finding is an error where the result is refused.",
	Needs:    check.Manifests,
	YieldsTo: []*check.Rule{truthyString},
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.FixedBy(finding.QuoteInside) {
			p.Reject(r, "%s needs quotes of its own, as the template prints it bare: %s", r.Value, r.Reason()).Advise()
		}
	},
	Value: func(p *check.Pass, v check.Value) {
		reread, differs := readAgain(v.AsString())
		if !differs || !v.IsPrintedBare() {
			return
		}
		diff, found := p.Find(values.SetTo(v.Path, trace.Marker), func(d manifest.FieldDiff) bool {
			if d.Now != trace.Marker || !values.Equal(d.Was, reread) {
				return false
			}
			// A field for numbers turns "0644" into the number that was meant.
			about, _ := d.Describe()
			return !slices.ContainsFunc(about.Types, values.Type.Numeric)
		})
		if found {
			diff.Now = v.Value
			p.Report(v, "the template prints %s without its quotes, and the manifest is read again: %s", v.Name(), check.Deploys(diff)).
				LandsIn(diff.Field).Suggest(fix.QuoteInside(v)...)
		}
	},
}

// readAgain returns what YAML makes of text without quotes, if that is another scalar: "1.10" gives 1.1, and "a #b" gives a.
func readAgain(text string) (reread any, differs bool) {
	mayDiffer := startsWithDigit(text) || strings.Contains(text, " #")
	if !mayDiffer || strings.Contains(text, "\n") || paddedNumber.MatchString(text) {
		return nil, false
	}
	reread, err := yamldoc.ReadPlain(text)
	if err != nil || reread == nil || values.TypeOf(reread).Collection() {
		return nil, false
	}
	return reread, reread != text && yamldoc.Scalar(reread) != text
}
