package rules

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// swallowedValues reports false and 0 where a template's default takes them for unset.
func (e *exam) swallowedValues() {
	for s := range e.effective() {
		t := values.TypeOf(s.Value)
		if t != values.Boolean && t != values.Integer || values.Truthy(s.Value) || e.OwnDefaults() {
			continue
		}
		read, ok := e.readWith(s.path, tmplindex.Defaulted)
		if !ok {
			read, ok = e.mergedAt(s.path)
		}
		if def, has := e.Default(s.path); !ok || has && values.Equal(def, s.Value) && t == values.Integer || !e.wins(s) {
			continue
		}
		text := fmt.Sprint(s.Value)
		shifts := e.effect(values.SetTo(s.path, text)).Shifts
		i := slices.IndexFunc(shifts, func(shift probe.Shift) bool { return replacedBy(shift, text) })
		f := Finding{Rule: swallowedValue, Severity: Warning, Related: []Related{{e.Place(read.Site), "the template replaces it here"}}}
		switch {
		case i >= 0:
			f.Message = fmt.Sprintf("%s counts as unset to the template: %s", e.show(s), e.deploys(s, shifts[i]))
			// Quotes that show in the output would give the application a string.
			if strings.Count(fmt.Sprint(shifts[i].Now), `"`) == strings.Count(fmt.Sprint(shifts[i].Was), `"`) {
				f.Proposals = []Proposal{e.setting(s, text, false)}
			}
		case len(shifts) == 0 && e.alwaysDefaultsToTrue(s):
			f.Message = fmt.Sprintf("%s counts as unset to the template's default, which is true: no value turns this off", e.show(s))
		default:
			continue
		}
		e.report(s, s.Range, f)
	}
}

// mergedAt returns a read of the block around path in a template that calls merge, which overwrites empty values.
func (e *exam) mergedAt(path values.Path) (tmplindex.Read, bool) {
	for _, read := range e.Index.Reads(path) {
		if _, text, _ := e.Chart.File(read.Site.File); len(read.Path) > 0 && len(read.Path) < len(path) && bytes.Contains(text, []byte("merge ")) {
			return read, true
		}
	}
	return tmplindex.Read{}, false
}

// omittedZeros reports false and 0 where an "if" or "with" leaves their field out, and Kubernetes then assumes something else.
func (e *exam) omittedZeros() {
	for s := range e.effective() {
		if t := values.TypeOf(s.Value); t != values.Boolean && t != values.Integer || values.Truthy(s.Value) || e.OwnDefaults() {
			continue
		}
		const testedAndShown = tmplindex.Tested | tmplindex.Printed
		if def, has := e.Default(s.path); has && values.Equal(def, s.Value) || e.Uses(s.path)&testedAndShown != testedAndShown || !e.wins(s) {
			continue
		}
		text := fmt.Sprint(s.Value)
		shifts := e.effect(values.SetTo(s.path, text)).Shifts
		// If the text brings anything but that field, the value is a switch too.
		if len(shifts) == 0 || slices.ContainsFunc(shifts, func(shift probe.Shift) bool {
			return shift.Was != nil || !values.Equal(shift.Now, s.Value) || shift.Object.Custom() || !kube.ZeroMatters(shift.Path.Key())
		}) {
			continue
		}
		read, _ := e.readWith(s.path, tmplindex.Tested)
		e.report(s, s.Range, Finding{
			Rule: swallowedValue, Severity: Warning, Proposals: []Proposal{e.setting(s, text, false)},
			Message: fmt.Sprintf("%s counts as unset to the template, which leaves %s out; Kubernetes then takes its own default", e.show(s), fieldName(shifts[0].Field)),
			Related: []Related{{e.Place(read.Site), "the template tests it here"}},
		})
	}
}

// replacedBy reports whether a field holds something else in the very place where text would stand.
func replacedBy(shift probe.Shift, text string) bool {
	if shift.Was == nil || values.TypeOf(shift.Was).Collection() || values.TypeOf(shift.Now).Collection() || respelt(shift, "false") {
		return false
	}
	was, now := strings.ReplaceAll(fmt.Sprint(shift.Was), `"`, ""), strings.ReplaceAll(fmt.Sprint(shift.Now), `"`, "")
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
	return s.Value == false && !slices.ContainsFunc(all, func(r tmplindex.Read) bool { return r.Fallback != true }) &&
		slices.ContainsFunc(all[0].Roots, func(file string) bool { return rendered.Files[file] != "" })
}
