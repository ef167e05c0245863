package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var unreadKey = &check.Rule{
	Code:     "unread-key",
	Severity: finding.Warning,
	Summary:  "Nothing in the chart reads a key.",
	Doc: "The key may be misspelt, indented wrongly, written with dots, put under a subchart's name instead of its alias, or " +
		"left from an older chart. It is not reported if the defaults or the schema have it, if it holds an anchor, or if " +
		"another release that uses the file reads it. An unknown global is reported only if it resembles a known one.",
	Needs:          check.Render,
	Applies:        check.Overrides,
	YieldsTo:       []*check.Rule{retypedScalar},
	CoversChildren: true,
	Release: func(p *check.Pass) {
		unread, inWholeMaps := strayKeys(p)
		if reports := unreadReports(p, unread); len(reports) > 0 && haveNoEffect(p, unread) {
			for _, report := range reports {
				report()
			}
		}
		for _, v := range inWholeMaps {
			checkInWholeMap(p, v)
		}
		for v := range p.Written() {
			if meant := meantForDependency(v); meant != nil && haveNoEffect(p, []check.Value{v}) {
				reportMisplaced(p, v, meant)
			}
		}
	},
}

// strayKeys returns the outermost keys that the chart does not know: those that no
// template reads, and those in a map that a template takes whole.
func strayKeys(p *check.Pass) (unread, inWholeMaps []check.Value) {
	readElsewhere := readThroughAliases(p)
	var last check.Value
	for v := range p.Entries() {
		switch {
		case v.Layer == last.Layer && v.Path.HasPrefix(last.Path):
		case v.Path.Key() == "", v.Merged, p.Knows(v.Path):
		case readElsewhere[v.KeySpan()], servesAnchors(v), isForMissingDependency(v):
		case !p.Index().IsRead(v.Path):
			unread, last = append(unread, v), v
		case len(v.Path) == 1, p.Knows(v.Path.Parent()):
			inWholeMaps = append(inWholeMaps, v)
		}
	}
	return unread, inWholeMaps
}

// readThroughAliases returns the keys that an alias repeats in a place where they are read.
func readThroughAliases(p *check.Pass) map[source.Span]bool {
	keys := map[source.Span]bool{}
	for v := range p.Written() {
		if v.Origin != nil && p.Index().IsRead(v.Path) {
			keys[v.KeySpan()] = true
		}
	}
	return keys
}

// meantForDependency returns the places in a dependency's values for a top-level key of a
// chart's own values.yaml that nothing reads. It lacks the dependency's key above it, or ignores its alias.
func meantForDependency(v check.Value) (meant []values.Path) {
	in := v.Instance
	switch {
	case len(v.Path) != 1, !v.IsChartDefault(), in.Index().IsRead(v.Path), len(in.Chart.Missing) > 0:
		return nil
	case v.Origin != nil, v.Merged, servesAnchors(v), mayServeOthers(v), v.Path.Key() == "exports":
		return nil
	}
	meant = in.Aliases(v.Path)
	// Beside templates of the chart's own, the key is as likely left over from one of them.
	if onlyWraps := len(in.Chart.Helm.Templates) == 0; onlyWraps {
		for _, part := range in.Chart.Parts[1:] {
			if to := part.Prefix.Child(v.Path.Key()); len(part.Prefix) == 1 && in.Knows(to) {
				meant = append(meant, to)
			}
		}
	}
	if meant = slices.DeleteFunc(meant, func(to values.Path) bool { return !fix.Fits(v, to) }); len(meant) == 0 {
		return nil
	}
	return meant
}

func isForMissingDependency(v check.Value) bool {
	return slices.ContainsFunc(v.Instance.Chart.Missing, func(m charts.Missing) bool { return v.Path.HasPrefix(m.Prefix) })
}

// haveNoEffect holds the index to a render of the whole chart: keys that it calls unread must change nothing.
func haveNoEffect(p *check.Pass, unread []check.Value) bool {
	if len(unread) == 0 || !p.Rendered() {
		return true
	}
	// They are renamed and not removed, as a template may test a map for having any key.
	var renames []values.Change
	for _, v := range unread {
		if !v.Path.InList() {
			renames = append(renames, values.MoveTo(v.Path, v.Path.Parent().Child(trace.Marker+v.Path.Key())))
		}
	}
	return p.ChangesNothing(renames...)
}

// unreadReports returns the reports to make if a render confirms that the keys are unread. Most keys that serve others need none.
func unreadReports(p *check.Pass, unread []check.Value) (reports []func()) {
	for _, v := range unread {
		if report := unreadReport(p, v); report != nil {
			reports = append(reports, report)
		}
	}
	return reports
}

func unreadReport(p *check.Pass, v check.Value) func() {
	if v.ReadElsewhere {
		return nil
	}
	if moves := unwrap(v); moves != nil {
		return func() {
			p.Report(v, "nothing reads %s; the chart takes the keys in it one level up", v.Path).
				AtKey().Unanimous().Suggest(fix.Change("Move its keys up a level", moves...))
		}
	}
	worst := fix.SameStem
	if v.Value == nil {
		worst = fix.Misspelt // it may be half typed, and as null would delete what it is renamed to
	}
	if meant := fix.Paths(v, worst); len(meant) > 0 {
		return func() { reportMisplaced(p, v, meant) }
	}
	if mayServeOthers(v) {
		return nil
	}
	return func() {
		p.Report(v, "nothing in the chart reads %s, so it has no effect", v.Path).AtKey().Unanimous().Suggest(fix.RemoveUnread(v))
	}
}

// unwrap returns the moves for a map whose keys all belong one level up, or nil:
//
//	shop:            # the chart's own name
//	  replicaCount: 2
func unwrap(v check.Value) (moves []values.Change) {
	in := v.Instance
	for _, child := range v.Children {
		entry, to := v.Entry(child), v.Path.Parent().Child(child.Step)
		if entry.Path.Key() == "" || !in.Knows(to) || !fix.Fits(entry, to) {
			return nil
		}
		moves = slices.Insert(moves, 0, values.MoveTo(entry.Path, to)) // each lands right after the map, so the last goes first
	}
	switch {
	case len(in.Aliases(v.Path)) > 0:
		return nil
	case slices.Contains([]string{in.Chart.Helm.Name(), "values", "spec"}, v.Path.Key()):
		return moves
	case len(moves) < 2, len(fix.Paths(v, fix.Misspelt)) > 0:
		return nil // more likely the map itself is misnamed
	}
	return moves
}

// mayServeOthers reports whether a key may be there for another reader than this chart.
func mayServeOthers(v check.Value) bool {
	in, parent := v.Instance, v.Path.Parent()
	switch {
	case slices.Contains(v.Path, any("global")), v.Path[0] == "tags": // charts share these
		return true
	case v.Origin != nil, strings.HasPrefix(v.Path.Key(), "x-"):
		return true
	case in.HasUnknownTemplate():
		return true
	case in.Release.UnseenPeers && v.Layer.Root.File != in.Release.ID.Declared.File:
		return true
	case v.KeySpan().File != v.Layer.Root.File && slices.Contains(in.Release.Inputs, v.KeySpan().File):
		// A template prints a map of its data, which other templates may read too.
		return in.Release.IsOnlyForValues == nil || !in.Release.IsOnlyForValues(v.KeySpan())
	}
	// The chart has a place for such keys, but leaves it to a script or a parent chart.
	return len(parent) > 0 && in.Declares(parent) && !in.Index().IsRead(parent)
}

// checkInWholeMap reports a key in a map that templates take whole, if it changes nothing while a known key like it would.
func checkInWholeMap(p *check.Pass, v check.Value) {
	parent := v.Path.Parent()
	if !p.Rendered() || len(p.Keys(parent)) == 0 {
		return
	}
	if len(parent) > 0 && p.Manifests().HasEntry(parent[len(parent)-1], v.Path.Key(), v.Value) {
		return // it plainly is in a manifest, which spares the experiments
	}
	meant := fix.Paths(v, fix.Misspelt)
	if len(meant) == 0 || !v.IsEffective() || !p.Try(values.Removal(v.Path)).None() {
		return
	}
	// It may be read by a computed name, under a feature that is off. Then so would the known key be.
	meant = slices.DeleteFunc(meant, func(to values.Path) bool { return p.Try(values.MoveTo(v.Path, to)).None() })
	if len(meant) == 0 {
		return
	}
	if isMisspelt := meant[0].Key() != v.Path.Key(); isMisspelt || !takesAnyKey(v.Enclosing()) {
		reportMisplaced(p, v, meant)
	}
}

// takesAnyKey reports whether a template writes out or loops over exactly this map, and names none of its keys.
func takesAnyKey(block check.Value) bool {
	return len(block.Path) > 0 && block.IsUsed(tmplindex.Encoded|tmplindex.Ranged) && len(block.Instance.Index().Keys(block.Path)) == 0
}

// reportMisplaced reports a key with the places where it may belong.
func reportMisplaced(p *check.Pass, v check.Value, meant []values.Path) {
	var (
		names []phrase.Text
		moves []finding.Suggestion
	)
	for _, to := range meant {
		name, move := phrase.Path(to), fix.Move(v, to)
		if len(to) == 1 && len(v.Path) > 1 {
			name += " at the top level"
		}
		// A key such as "enabled" would do something else in each of its places.
		move.LastResort = len(meant) > 1 && meant[0].Key() == v.Path.Key()
		names, moves = append(names, name), append(moves, move)
	}
	message := check.Msg("nothing reads %s; did you mean %s?", v.Path, phrase.List(names, "or"))
	switch {
	case slices.ContainsFunc(p.Aliases(v.Path), meant[0].Equal):
		message = check.Msg("nothing reads %s: that subchart takes its values under its alias, %s", v.Name(), phrase.List(names, "or"))
	case slices.ContainsFunc(fix.Nested(v), meant[0].Equal):
		message = check.Msg("%s is one key with dots in its name, which nothing reads; dots nest only in --set", v.Name())
		moves[0].Title = "Nest it"
	}
	d := p.Report(v, "%s", message).AtKey().Unanimous().Suggest(moves...)
	if read, ok := p.ReadFor(meant[0], ""); ok {
		d.See(p.SpanOf(read.Site), fmt.Sprintf("%s is read here", phrase.Path(meant[0])))
	}
}
