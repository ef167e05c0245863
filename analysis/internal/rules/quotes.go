package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

var quoting = []string{"quote", "squote", "toYaml", "toJson", "toRawJson", "b64enc"}

// quotedByTemplate reports whether every template that shows the value protects it.
func (e *exam) quotedByTemplate(path values.Path) bool {
	return !slices.ContainsFunc(e.Index.Reads(path), func(r tmplindex.Read) bool {
		return r.Use&(tmplindex.Printed|tmplindex.Templated) != 0 && !slices.ContainsFunc(r.Pipeline, func(f string) bool { return slices.Contains(quoting, f) })
	})
}

// lostQuotes reports a string that a template prints bare, so that the manifest is read as something else.
func (e *exam) lostQuotes() {
	for s := range e.effective() {
		text, _ := s.Value.(string)
		if !strings.Contains(text, " #") && !startsLikeNumber(text) || strings.Contains(text, "\n") {
			continue
		}
		reread, err := yamldoc.ReadPlain(text)
		if err != nil || reread == nil || values.TypeOf(reread).Collection() || yamldoc.Scalar(reread) == text || reread == text || e.quotedByTemplate(s.path) || !e.wins(s) {
			continue
		}
		for _, shift := range e.effect(values.SetTo(s.path, probe.Marker)).Shifts {
			// A typed field turns "0644" into the number that was meant.
			about, _ := e.Lab.Describe(shift.Field)
			if shift.Now != probe.Marker || !values.Equal(shift.Was, reread) || slices.ContainsFunc(about.Types, values.Type.Numeric) || paddedNumber.MatchString(text) {
				continue
			}
			shift.Now = text
			e.report(s, s.Range, Finding{
				Rule: lostQuotes, Severity: Warning, Related: e.readBy(s.path, shift.Object.File), Proposals: e.innerQuotes(s), Sensitive: shift.Secret(),
				Message: fmt.Sprintf("the template prints %s without its quotes, and the manifest is read again: %s", name(s.path), e.deploys(s, shift)),
			})
			break
		}
	}
}

func startsLikeNumber(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }
