package schemagen

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// settle takes the markers and switches that break the template out of a scenario, and returns its output.
func (e *experiment) settle(s *scenario) output {
	if len(s.probes) == 0 {
		return output{}
	}
	works := func(switches []values.Change, probes []*probe) bool {
		return !e.isSpoilt(e.render((&scenario{base: s.base, switches: switches, probes: probes}).changes()))
	}
	all, out := s.probes, e.render(s.changes())
	for out.failed {
		isSuspect := e.suspects(out)
		if !slices.ContainsFunc(s.probes, isSuspect) {
			break
		}
		s.probes = slices.DeleteFunc(slices.Clone(s.probes), isSuspect)
		out = e.render(s.changes())
	}
	if e.isSpoilt(out) {
		// A feature may not render without the values that it requires, so these come first.
		s.probes = required(all)
		s.switches = tolerated(nil, s.switches, func(switches []values.Change) bool { return works(switches, s.probes) })
		if !works(s.switches, s.probes) {
			return out
		}
	}
	left := slices.DeleteFunc(slices.Clone(all), func(p *probe) bool { return slices.Contains(s.probes, p) })
	s.probes = tolerated(s.probes, left, func(probes []*probe) bool { return works(s.switches, probes) })
	for _, p := range left {
		s.broke[p] = !slices.Contains(s.probes, p)
	}
	return e.render(s.changes())
}

// isSpoilt reports a render that failed or left nothing of the template, as the name of an existing Secret may.
func (e *experiment) isSpoilt(out output) bool {
	return out.failed || (e.opens && len(out.objects) == 0)
}

// suspects returns a test for the probes that the failing line reads, or whose markers stand near broken YAML.
func (e *experiment) suspects(out output) func(*probe) bool {
	reads := e.readsAt(out.failure)
	return func(p *probe) bool {
		isNear := strings.Contains(out.near, p.spellings(p.nativeStyle())[0])
		return isNear || slices.ContainsFunc(reads, func(r tmplindex.Read) bool { return r.Path.HasPrefix(p.path) })
	}
}

// readsAt returns the reads on the line of a failure, which may be nil.
func (e *experiment) readsAt(f *render.Failure) []tmplindex.Read {
	if f == nil || len(f.Trail) == 0 {
		return nil
	}
	site := e.in.FailSite(f)
	return e.in.Index().At(site.File, site.Line)
}

// tolerated returns those of the candidates with which a render works, found by bisection.
func tolerated[T any](kept, candidates []T, works func([]T) bool) []T {
	all := slices.Concat(kept, candidates)
	switch half := len(candidates) / 2; {
	case len(candidates) == 0, works(all):
		return all
	case half == 0:
		return kept
	default:
		return tolerated(tolerated(kept, candidates[:half], works), candidates[half:], works)
	}
}
