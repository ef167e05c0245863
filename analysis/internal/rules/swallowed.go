package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/reads"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// swallowedValues reports false and 0 where a template's default takes them for unset.
func (e *exam) swallowedValues() {
	for s := range e.effective() {
		t := values.TypeOf(s.Value)
		if t != values.Boolean && t != values.Integer || values.Truthy(s.Value) || e.Release.OwnDefaults {
			continue
		}
		read, ok := e.readWith(s.path, reads.Defaulted)
		if def, has := e.Default(s.path); !ok || has && values.Equal(def, s.Value) && t == values.Integer || !e.wins(s) {
			continue
		}
		text := fmt.Sprint(s.Value)
		shifts := e.effect(values.SetTo(s.path, text)).Shifts
		i := slices.IndexFunc(shifts, func(shift probe.Shift) bool { return replacedBy(shift, text) })
		f := Finding{Rule: swallowedValue, Severity: Warning, Related: []Related{{e.Place(read.Site), "the template's default"}}}
		switch {
		case i >= 0:
			f.Message = fmt.Sprintf("%s counts as unset to the template's default: %s", e.show(s), e.deploys(s, shifts[i]))
			f.Proposals = []Proposal{e.setting(s, text, false)}
		case len(shifts) == 0 && e.alwaysDefaultsToTrue(s):
			f.Message = fmt.Sprintf("%s counts as unset to the template's default, which is true: no value turns this off", e.show(s))
		default:
			continue
		}
		e.report(s, s.Range, f)
	}
}

// replacedBy reports whether a field holds something else in the very place where text would stand.
func replacedBy(shift probe.Shift, text string) bool {
	if shift.Was == nil || values.TypeOf(shift.Was).Collection() || values.TypeOf(shift.Now).Collection() || respelt(shift, "false") {
		return false
	}
	was, now := fmt.Sprint(shift.Was), fmt.Sprint(shift.Now)
	for at := range len(now) {
		before, after := now[:at], now[min(at+len(text), len(now)):]
		if strings.HasPrefix(now[at:], text) && len(was) > len(before)+len(after) && strings.HasPrefix(was, before) && strings.HasSuffix(was, after) {
			return !strings.Contains(was[len(before):len(was)-len(after)], "\n")
		}
	}
	return false
}

func (e *exam) alwaysDefaultsToTrue(s site) bool {
	rendered, _ := e.Lab.Baseline(e.ctx)
	all := e.Index.Reads(s.path)
	return s.Value == false && !slices.ContainsFunc(all, func(r reads.Read) bool { return r.Fallback != true }) &&
		slices.ContainsFunc(all[0].Roots, func(file string) bool { return rendered.Files[file] != "" })
}
