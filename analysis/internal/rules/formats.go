package rules

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// misformatted reports a value that printf has the wrong verb for, which deploys text such as %!d(float64=80).
func (e *exam) misformatted() {
	if !e.Lab.Prints("%!") {
		return
	}
	for s := range e.effective() {
		if t := values.TypeOf(s.Value); t.Collection() || t == values.Null {
			continue
		}
		garbage := fmt.Sprintf("(%T=%[1]v)", s.Value)
		if !e.Lab.Prints(garbage) || !e.wins(s) {
			continue
		}
		shifts := e.effect(values.SetTo(s.path, probe.Variation(s.Value))).Shifts
		i := slices.IndexFunc(shifts, func(shift probe.Shift) bool { return holdsText(shift.Was, garbage) && holdsText(shift.Was, "%!") })
		if i < 0 {
			continue
		}
		f := Finding{Rule: numberKind, Severity: Warning, Related: e.readBy(s.path, shifts[i].Object.File), Sensitive: shifts[i].Secret()}
		if holdsText(shifts[i].Was, "%!s"+garbage) || holdsText(shifts[i].Was, "%!q"+garbage) {
			f.Rule, f.Proposals = needsString, offered(e.toString(s))
		} else if values.TypeOf(s.Value).Numeric() {
			f.Proposals = append(e.otherNumberKind(s), e.templateCures(s.path)...)
		}
		f.Message = fmt.Sprintf("%s is %s that the template's printf cannot format: %s", name(s.path), numberKindOf(s.Value), e.deploys(s, shifts[i]))
		e.report(s, e.valueRange(s), f)
	}
}

func numberKindOf(v any) string {
	switch v.(type) {
	case float64:
		return "a decimal"
	case int64:
		return "an integer"
	}
	return typeOf(v)
}

// truncated reports a value that a template's int turns into another number without complaint: 30s into 0, 1.5 into 1.
func (e *exam) truncated() {
	for s := range e.effective() {
		result, lossy := asInt(s.Value)
		def, _ := e.Default(s.path)
		if !lossy || values.Equal(def, s.Value) || e.OwnDefaults() || !e.convertedToInt(s.path) || !e.wins(s) {
			continue
		}
		// It is cut if that number would give the same manifests, and another would not.
		if !e.effect(values.SetTo(s.path, strconv.Itoa(result))).None() {
			continue
		}
		if shifts := e.effect(values.SetTo(s.path, float64(result+1))).Shifts; len(shifts) > 0 {
			e.report(s, e.valueRange(s), Finding{
				Rule: needsInteger, Severity: Warning, Related: e.readBy(s.path, shifts[0].Object.File), Proposals: e.toNumber(s, true, values.Violation{}),
				Message: fmt.Sprintf("%s is not a whole number, and the template's int cuts it: %s", name(s.path), e.deploys(s, shifts[0])),
			})
		}
	}
}

func asInt(v any) (result int, lossy bool) {
	switch v := v.(type) {
	case float64:
		return int(v), v != math.Trunc(v)
	case string:
		return 0, startsLikeNumber(v) && !looseWhole.MatchString(v) && !wholeNumber.MatchString(v)
	}
	return 0, false
}

func (e *exam) convertedToInt(path values.Path) bool {
	return slices.ContainsFunc(e.OwnReads(path), func(r tmplindex.Read) bool {
		return r.Use&tmplindex.Printed != 0 && slices.ContainsFunc(r.Pipeline, func(f string) bool { return f == "int" || f == "int64" || f == "atoi" })
	})
}
