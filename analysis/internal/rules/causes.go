package rules

import (
	"fmt"
	"path"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// refusals renders the chart, and reports what Helm or Kubernetes would refuse or drop.
func (e *exam) refusals() {
	if slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Rule == LimitReached }) {
		return
	}
	diagnosis, err := e.Lab.Diagnose(e.ctx, e.setAside, func(p probe.Problem, path values.Path) [][]values.Change {
		return changesOf(e.proposalsFor(p, path))
	})
	if e.err = err; err != nil {
		return
	}
	for _, cause := range diagnosis.Causes {
		e.reportCause(cause)
	}
	if diagnosis.Incomplete {
		e.unchecked(LimitReached, "there are too many mistakes to trace each one; mend these to see the rest")
	}
}

func (e *exam) proposalsFor(p probe.Problem, path values.Path) []Proposal {
	s, exact := e.siteOf(path)
	switch {
	case !exact:
		return nil
	case p.IsFault():
		return e.remedies(e.objectRefusal(p, s))
	}
	return e.templateRemedies(p, s)
}

func (e *exam) reportCause(c probe.Cause) {
	s, _ := e.siteOf(c.Path)
	var proposals []Proposal
	if c.Remedy >= 0 {
		proposals = e.proposalsFor(c.Problem, c.Path)[c.Remedy:]
	}
	switch {
	case c.NeedsCluster:
		at := e.Lab.Origin(c.Failure)
		e.unchecked(ChartError, templateName(at.File, at.Line)+" needs an answer from the cluster (lookup), so that file is not checked")
	case s.Node == nil:
		e.reportUnexplained(c)
	case e.isUncertain() && e.mayBeSupplied(c):
	case !c.IsFault():
		e.reportFailure(c, s, proposals)
	case c.Direct || !c.Fault.Harmless: // a dropped field in what the user merely turns on is the chart's affair
		r := e.objectRefusal(c.Problem, s)
		for _, other := range c.Others {
			if with, exact := e.siteOf(other); exact {
				r.related = append(r.related, Related{source.Span{File: with.layer.Span().File, Range: with.keyRange()}, "this value has a part in it"})
			}
		}
		e.reportRefusal(r, proposals)
	}
}

// mayBeSupplied reports whether a value that cannot be seen might avert the problem.
func (e *exam) mayBeSupplied(c probe.Cause) bool {
	if c.Failure != nil {
		return c.Remedy < 0 && (c.Failure.Kind == render.Refused || !c.Direct || c.Failure.OnNothing())
	}
	return !c.Direct || c.Fault.Kind == values.Missing || e.unfinished(c.Path, c.Fault) || c.Fault.Kind == values.Conflict && (e.Lab.Opaque || e.unknownNear(c.Path))
}

// unfinished reports whether a map is refused for its content while part of that is unknown.
func (e *exam) unfinished(path values.Path, fault values.Violation) bool {
	unknown := e.Release.UnknownPaths()
	return fault.Kind != values.WrongType && fault.Kind != values.UnknownField &&
		slices.ContainsFunc(unknown, func(p values.Path) bool { return p.HasPrefix(path) || fault.Got == nil && p.HasPrefix(path.Parent()) })
}

// unknownNear reports whether an unknown value stands in the block around path.
func (e *exam) unknownNear(path values.Path) bool {
	unknown := e.Release.UnknownPaths()
	return slices.ContainsFunc(unknown, func(p values.Path) bool { return p.Overlaps(path[:max(len(path)-2, 1)]) })
}

// reportUnexplained reports a problem that could not be traced to any of the user's values.
func (e *exam) reportUnexplained(c probe.Cause) {
	p, f, with := c.Problem, Finding{Rule: ChartError, Severity: Error}, "with these values"
	if c.InDefaults {
		with = "with the chart's defaults"
	}
	switch {
	case p.Failure != nil && (p.Failure.Kind == render.Runaway || p.Failure.Kind == render.TimedOut):
		e.unchecked(LimitReached, p.Failure.Message+", so the manifests are not checked").Severity = Warning
		return
	case p.Failure != nil && p.Failure.Kind == render.Broken:
		f.Severity, f.Partial = Warning, true
		f.Message, f.Related = "the chart cannot be rendered: "+e.failureText(p.Failure), e.trail(p.Failure)
		e.findings = append(e.findings, f)
		return
	case p.Failure != nil && len(e.Chart.Missing) > 0, p.Fault.Harmless:
		return
	case e.isUncertain():
		if p.Failure != nil && !e.Lab.Rendered() && !slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Partial || f.Rule == YAMLSyntax }) {
			e.unchecked(ChartError, "the chart cannot be rendered without the values that are unknown here, so its manifests are not checked")
		}
		return
	case p.Failure != nil:
		f.Message, f.Related = with+", the chart does not render: "+e.failureText(p.Failure), e.trail(p.Failure)
		if p.Failure.Kind == render.Refused {
			f.Rule = MissingValue
		}
		if c.Requires != nil {
			near, _ := e.siteOf(c.Requires)
			f.Message = fmt.Sprintf("%s must be set: %s", dotted(c.Requires), e.failureText(p.Failure))
			e.reportAbsence(near, false, f)
			return
		}
		f.Partial = e.Release.Guessed || e.OwnDefaults()
	case p.Garbled != nil:
		f.Message = fmt.Sprintf("%s, %s does not give valid YAML: %s", with, path.Base(p.File), p.Garbled.Reason)
		f.Related = []Related{{e.Place(tmplindex.Site{File: p.File, Line: 1}), "the template"}}
	default:
		r := e.objectRefusal(p, site{})
		f.Message = fmt.Sprintf("%s, %s is refused: %s %s", with, fieldName(*r.field), r.judge, r.demand())
		f.Related = []Related{{e.Place(tmplindex.Site{File: p.File, Line: 1}), "the template"}}
	}
	e.reportAbsence(site{}, !c.InDefaults, f)
}
