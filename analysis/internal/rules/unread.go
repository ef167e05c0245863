package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// unreadKeys reports keys that the chart neither declares nor reads.
func (e *exam) unreadKeys() {
	if e.OwnDefaults() {
		return
	}
	var unread, escaping []site
	readElsewhere := map[source.Span]bool{}
	for s := range e.written() {
		if s.Origin != nil && e.Index.IsRead(s.path) {
			readElsewhere[source.Span{File: s.layer.Span().File, Range: s.KeyRange}] = true
		}
	}
	for s := range e.effective() {
		switch {
		case s.path.Key() == "" || s.Merged || e.Knows(s.path) || holdsAnchor(s.Node) || e.belowMissing(s.path):
		case readElsewhere[source.Span{File: s.layer.Span().File, Range: s.KeyRange}] || e.inAnchorStore(s):
		case len(unread) > 0 && s.layer == unread[len(unread)-1].layer && s.path.HasPrefix(unread[len(unread)-1].path):
		case !e.Index.IsRead(s.path):
			unread = append(unread, s)
		case e.Knows(s.path.Parent()) || len(s.path) == 1:
			escaping = append(escaping, s)
		}
	}
	for _, s := range e.withoutEffect(unread) {
		if e.reportWrapper(s) {
			continue
		}
		homes := e.homes(s, akin)
		if s.Value == nil { // it may be half typed, and as null would delete what it is renamed to
			homes = e.homes(s, misspelt)
		}
		if len(homes) > 0 || !e.mayServeOthers(s) && (!e.Release.UnseenPeers || s.layer.Span().File == e.Release.ID.Declared.File) {
			e.reportUnread(s, homes)
		}
	}
	for _, s := range escaping {
		e.escapingKey(s)
	}
}

// withoutEffect holds the index to a render of the whole chart: keys that it calls unread must change nothing.
func (e *exam) withoutEffect(unread []site) []site {
	if len(unread) == 0 || !e.Lab.Rendered() {
		return unread
	}
	var removals []values.Change
	for _, s := range unread {
		if !s.path.InList() {
			// Emptying a map that is tested for having any key is an effect, but not this key's.
			removals = append(removals, values.MoveTo(s.path, s.path.Parent().Child(probe.Marker+s.path.Key())))
		}
	}
	inert, err := e.Lab.Inert(e.ctx, removals...)
	if e.err = err; !inert {
		return nil
	}
	return unread
}

// escapingKey reports a key in a map that templates take whole, if it changes nothing while a known key like it would.
func (e *exam) escapingKey(s site) {
	if !e.Lab.Rendered() || e.settled(s.Node) || len(e.Keys(s.path.Parent())) == 0 || e.landsAsField(s) {
		return
	}
	homes := e.homes(s, misspelt)
	if len(homes) == 0 || !e.wins(s) || !e.effect(values.Removal(s.path)).None() {
		return
	}
	// It may be read by a computed name, under a feature that is off. Then so would its twin be.
	homes = slices.DeleteFunc(homes, func(to values.Path) bool { return e.effect(values.MoveTo(s.path, to)).None() })
	if len(homes) > 0 && (homes[0].Key() != s.path.Key() || !e.passedThrough(s.path.Parent())) {
		e.reportUnread(s, homes)
	}
}

// landsAsField spares experiments on a key that plainly is in a manifest, below the same parent.
func (e *exam) landsAsField(s site) bool {
	return len(s.path) > 1 && e.Lab.HasEntry(s.path[len(s.path)-2], s.path.Key(), s.Value)
}

// passedThrough reports whether a template takes exactly this map whole, or loops over it, so that any key may be meant.
func (e *exam) passedThrough(block values.Path) bool {
	return len(block) > 0 && e.Uses(block)&(tmplindex.Encoded|tmplindex.Ranged) != 0 && len(e.Index.Keys(block)) == 0
}

// reportWrapper reports a map that nothing reads around keys that belong one level up,
// as when a chart's values are put under its own name.
func (e *exam) reportWrapper(s site) bool {
	var moves []values.Change
	for _, child := range s.Children {
		inner := site{child, s.layer, s.path.Child(child.Step)}
		to := s.path.Parent().Child(child.Step)
		if inner.path.Key() == "" || !e.Knows(to) || !e.fits(inner, to) {
			return false
		}
		moves = slices.Insert(moves, 0, values.MoveTo(inner.path, to)) // each lands right after the map, so the last goes first
	}
	named := slices.Contains([]string{e.Chart.Helm.Name(), "values", "spec"}, s.path.Key())
	if len(moves) == 0 || !named && (len(moves) < 2 || len(e.homes(s, misspelt)) > 0) || len(e.aliasesOf(s.path)) > 0 {
		return false
	}
	e.report(s, s.keyRange(), Finding{
		Rule: unreadKey, Severity: Warning, Unanimous: true,
		Message:   fmt.Sprintf("nothing reads %s; the chart takes the keys in it one level up", dotted(s.path)),
		Proposals: []Proposal{{Title: "Move its keys up a level", Changes: moves}},
	})
	return true
}

func (e *exam) reportUnread(s site, homes []values.Path) {
	f := Finding{Rule: unreadKey, Severity: Warning, Unanimous: true}
	f.Message = fmt.Sprintf("nothing in the chart reads %s, so it has no effect", dotted(s.path))
	var names []string
	for _, to := range homes {
		f.Proposals, names = append(f.Proposals, move(s, to)), append(names, dotted(to))
		if to.Parent().Equal(s.path.Parent()) {
			names[len(names)-1] = to.Key()
		}
	}
	if len(homes) > 1 && homes[0].Key() == s.path.Key() {
		// A key such as "enabled" would do something else in each of its places.
		for i := range f.Proposals {
			f.Proposals[i].LastResort = true
		}
	}
	switch {
	case len(homes) == 0:
		f.Proposals = []Proposal{e.removal(s)}
		f.Proposals[0].LastResort = true
	case slices.ContainsFunc(e.aliasesOf(s.path), homes[0].Equal):
		f.Message = fmt.Sprintf("nothing reads %s: that subchart takes its values under its alias, %s", s.path.Key(), list(names, "or"))
	case strings.Contains(s.path.Key(), ".") && len(homes[0]) > len(s.path):
		f.Message = fmt.Sprintf("%s is one key with dots in its name, which nothing reads; dots nest only in --set", s.path.Key())
		f.Proposals[0].Title = "Nest it"
	default:
		f.Message = fmt.Sprintf("nothing reads %s here; did you mean %s?", s.path.Key(), list(names, "or"))
	}
	if len(homes) > 0 {
		if read, ok := e.ReadFor(homes[0], ""); ok {
			f.Related = []Related{{e.Place(read.Site), dotted(homes[0]) + " is read here"}}
		}
	}
	e.report(s, s.keyRange(), f)
}

// mayServeOthers reports whether a key is commonly set for other readers than this chart:
// globals are shared between charts, and a subchart's parent may read "enabled".
func (e *exam) mayServeOthers(s site) bool {
	return slices.Contains(s.path, any("global")) || s.Origin != nil || s.path[0] == "tags" || strings.HasPrefix(s.path.Key(), "x-") ||
		e.Declares(s.path.Parent()) && len(s.path) > 1 && !e.Index.IsRead(s.path.Parent())
}

// inAnchorStore reports whether a key lies in a block that exists only to define anchors.
func (e *exam) inAnchorStore(s site) bool {
	for n, path := s.Parent, s.path.Parent(); len(path) > 0 && !e.Index.IsRead(path); n, path = n.Parent, path.Parent() {
		if holdsAnchor(n) {
			return true
		}
	}
	return false
}

func holdsAnchor(n *values.Node) bool {
	if n.Anchor != "" {
		return true
	}
	for below := range n.All() {
		if below.Anchor != "" && below.Origin == nil {
			return true
		}
	}
	return false
}

func (e *exam) belowMissing(path values.Path) bool {
	return slices.ContainsFunc(e.Chart.Missing, func(m charts.Missing) bool { return path.HasPrefix(m.Prefix) })
}

// unusedDefaults points a chart's author to defaults that nothing reads.
func (e *exam) unusedDefaults() {
	if !e.OwnDefaults() || e.Chart.Helm.Metadata.Type == "library" {
		return
	}
	for s := range e.effective() {
		if s.path.Key() == "" || s.path[0] == "exports" || s.path[0] == "global" || s.Origin != nil || e.Index.IsRead(s.path) || holdsAnchor(s.Node) || e.inAnchorStore(s) {
			continue
		}
		removal := e.removal(s)
		removal.LastResort = true
		e.report(s, s.keyRange(), Finding{
			Rule: unusedDefault, Severity: Hint, Proposals: []Proposal{removal},
			Message: "nothing in the chart reads " + dotted(s.path),
		})
	}
}
