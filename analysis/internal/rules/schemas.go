package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// breach is a violation of one of the chart's schemas, with its path from the top chart.
type breach struct {
	schema.Violation
	schema subject.Schema
}

func (e *exam) breaches(user values.Map) (all []breach) {
	applies := func(s subject.Schema) bool {
		return s.Schema != nil && !s.DocsOnly && (s.Extra || !e.Release.SkipSchema)
	}
	if !slices.ContainsFunc(e.Schemas, applies) {
		return nil
	}
	merged, enabled, err := e.Merged(user)
	if err != nil {
		return nil // the render runs into it too, and finds the value
	}
	for _, s := range e.Schemas {
		scope, _ := values.Get(merged, s.Part.Prefix)
		if table, ok := scope.(values.Map); ok && applies(s) && enabled[s.Part.Name] {
			found, err := s.Validate(e.ctx, table)
			if err != nil {
				e.schemaNotApplied(s, err)
			}
			for _, v := range found {
				if v.Path = slices.Concat(s.Part.Prefix, v.Path); !strings.Contains(fmt.Sprint(v.Got), "valuesls-unknown") {
					all = append(all, breach{v, s})
				}
			}
		}
	}
	return all
}

func (e *exam) schemaNotApplied(s subject.Schema, err error) {
	message := fmt.Sprintf("a schema of %s is not applied: %v", s.Part.Helm.Name(), err)
	if e.ctx.Err() != nil {
		e.err = err
	} else if !slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Message == message }) {
		e.unchecked(uncheckedSchema, message)
	}
}

// schemas validates the merged values. What is wrong with a value itself comes first,
// since mending a misspelt key may supply a missing one.
func (e *exam) schemas() {
	var (
		own    []*attempt
		others []breach
	)
	for _, b := range e.breaches(e.Values) {
		if s, exact := e.siteOf(b.Path); exact && b.Kind != values.Missing && !e.awaitsUser(b) {
			r := e.schemaRefusal(b, s)
			own = append(own, &attempt{refusal: r, proposals: e.remedies(r)})
		} else {
			others = append(others, b)
		}
	}
	if len(own) > 0 {
		others = slices.DeleteFunc(others, notIn(e.tryRemedies(own)))
	}
	for _, a := range own {
		if e.isUncertain() && (a.Kind == values.Conflict || e.unfinished(a.Path, a.Violation)) {
			continue
		}
		e.reportRefusal(a.refusal, a.proposals)
		if len(a.proposals) > 0 {
			e.setAside = append(e.setAside, a.proposals[0].Changes...)
		} else if !e.OwnDefaults() && a.Kind != values.Conflict {
			e.setAside = append(e.setAside, values.Removal(a.site.path))
		}
	}
	if len(others) > 0 {
		e.indirectBreaches(others)
	}
}

// awaitsUser reports whether a chart's own default is left empty for its users to fill.
func (e *exam) awaitsUser(b breach) bool {
	return e.OwnDefaults() && b.Kind != values.UnknownField && (b.Got == nil || b.Got == "" || b.Kind == values.Conflict)
}

func notIn(all []breach) func(breach) bool {
	paths := map[string]bool{}
	for _, b := range all {
		paths[b.Path.String()] = true
	}
	return func(b breach) bool { return !paths[b.Path.String()] }
}

// attempt is a refusal with the proposals that have not failed yet.
type attempt struct {
	refusal
	proposals []Proposal
}

// tryRemedies drops the leading proposals that the schemas refuse too, trying
// one for every refusal at a time. It returns the breaches that are left.
func (e *exam) tryRemedies(attempts []*attempt) []breach {
	for {
		var changes []values.Change
		for _, a := range attempts {
			if len(a.proposals) > 0 {
				changes = append(changes, a.proposals[0].Changes...)
			}
		}
		left, failed := e.breaches(values.Apply(e.Values, changes...)), false
		refused := map[string]bool{}
		for _, b := range left {
			for n := range b.Path {
				refused[b.Path[:n+1].String()] = refused[b.Path[:n+1].String()] || n+1 == len(b.Path) || b.Kind != values.Missing
			}
		}
		for _, a := range attempts {
			if len(a.proposals) == 0 {
				continue
			}
			target := a.Path
			if last := a.proposals[0].Changes[0]; last.Op == values.Move {
				target = last.To
			}
			if refused[target.String()] {
				a.proposals, failed = a.proposals[1:], true
			}
		}
		if !failed {
			return left
		}
	}
}

func (e *exam) schemaRefusal(b breach, s site) refusal {
	r := refusal{Violation: b.Violation.Violation, site: s, syntax: b.Syntax, judge: "the chart's schema"}
	switch {
	case b.schema.Extra:
		r.judge = cmp.Or(b.schema.Title(), "the extra schema")
	case len(b.schema.Part.Prefix) > 0:
		r.judge = "the schema of " + b.schema.Part.Helm.Name()
	}
	if b.schema.Path != "" {
		r.related = []Related{{source.Span{File: b.schema.Path, Range: b.schema.Locate(b.Address)}, "the schema says so here"}}
	}
	return r
}

// indirectBreaches reports missing values, and defaults that are refused.
func (e *exam) indirectBreaches(all []breach) {
	onlyOurs := notIn(e.breaches(values.Map{}))
	for _, b := range all {
		s, exact := e.siteOf(b.Path)
		r := e.schemaRefusal(b, s)
		f := Finding{Rule: MissingValue, Severity: Error, Related: r.related}
		switch {
		case exact && s.Value == nil && !e.OwnDefaults():
			f.Message = fmt.Sprintf("null deletes %s, but %s requires it", name(b.Path), r.judge)
			f.Proposals = []Proposal{e.removal(s)}
			e.setAside = append(e.setAside, values.Removal(s.path))
			e.report(s, e.valueRange(s), f)
		case e.isUncertain():
		case b.Kind == values.Missing || !values.Truthy(b.Got):
			f.Message = fmt.Sprintf("%s must be set: %s requires it", dotted(b.Path), r.judge)
			if b.Kind == values.Missing && b.Detail != "" {
				f.Message = fmt.Sprintf("%s needs %s: %s requires it", cmp.Or(dotted(b.Path.Parent()), "this file"), b.Detail, r.judge)
			}
			if len(b.Choices) > 0 {
				f.Message += " to be " + choiceList(b.Choices)
				e.setAside = append(e.setAside, values.SetTo(b.Path, b.Choices[0]))
			}
			e.reportAbsence(s, onlyOurs(b), f)
		default:
			f.Rule, f.Message = invalidValue, fmt.Sprintf("the chart's default for %s is refused here: %s %s", cmp.Or(dotted(b.Path), "its values"), r.judge, r.demand())
			if b.Kind == values.Conflict {
				f.Rule, f.Message = Conflict, fmt.Sprintf("%s %s, says %s", cmp.Or(dotted(b.Path), "the values"), b.Detail, r.judge)
			}
			e.reportAbsence(s, onlyOurs(b), f)
		}
	}
}

// reportAbsence reports something that the user did not write, at the map that lacks it or else for the release.
// It is an error if the user's values call for it, or if the release is known to have no other layers.
func (e *exam) reportAbsence(near site, provoked bool, f Finding) {
	if e.OwnDefaults() || !provoked && e.Release.Guessed {
		f.Severity = Information
	}
	if near.Node == nil {
		e.findings = append(e.findings, f)
	} else {
		e.reportKey(near, f)
	}
}
