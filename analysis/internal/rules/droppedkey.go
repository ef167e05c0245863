package rules

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var droppedKey = &check.Rule{
	Code:     "dropped-key",
	Severity: finding.Warning,
	Summary:  "A key had an effect at the revision, and the chart no longer reads it.",
	Doc: "A new place is named only if a render shows that the value does there what it did before. " +
		"Unlike `unread-key`, this is also reported if the defaults still have the key, or if another release reads it.",
	Applies:        check.Overrides,
	CoversChildren: true,
	Upgrade: func(p *check.Pass, u check.Upgrade) {
		if u.Installed.Chart.ID == p.Chart.ID || len(p.Chart.Missing) > 0 || p.HasUnknownTemplate() {
			return
		}
		var last check.Value
		for v := range p.Entries() {
			isWithinLast := v.Layer == last.Layer && v.Path.HasPrefix(last.Path)
			if !isWithinLast && isDropped(v, u.Installed) {
				last = v
				reportDropped(p, u, v)
			}
		}
	},
}

func isDropped(v check.Value, installed *instance.Instance) bool {
	if len(v.Path) == 0 || v.Path.InList() || v.IsUnknown() {
		return false
	}
	// A map's keys are spread over the layers, while only one layer's scalar counts.
	isInForce := v.Type() == values.Object || v.IsEffective()
	return isInForce && installed.Index().IsRead(v.Path) && !v.Instance.Index().IsRead(v.Path)
}

// reportDropped reports a key that had an effect. If it is a map that has not moved as a whole, its keys may have.
func reportDropped(p *check.Pass, u check.Upgrade, v check.Value) {
	effect := p.EffectAtRevision(v.Path)
	if len(effect) == 0 || !p.ChangesNothing(values.MoveTo(v.Path, v.Path.Parent().Child(trace.Marker))) {
		return
	}
	if to := newPlace(p, u, v, effect); to != nil {
		p.Report(v, "the chart no longer reads %s; it now takes that as %s", v.Path, to).AtKey().Suggest(fix.Move(v, to))
		return
	}
	if v.Type() == values.Object && slices.ContainsFunc(v.Children, func(n *values.Node) bool { return len(placesFor(u, v.Entry(n))) > 0 }) {
		for _, child := range v.Children {
			if entry := v.Entry(child); isDropped(entry, u.Installed) {
				reportDropped(p, u, entry)
			}
		}
		return
	}
	if u.Holds(effect.Added()) {
		return // The new chart does by itself what the value asked for.
	}
	p.Report(v, "the chart no longer reads %s, so what it did is lost", v.Path).AtKey()
}

const (
	// maxPlaces bounds the renders that the search for one key's new place takes.
	maxPlaces = 8
	// minShare is how much of its effect a value must have in a new place. The templates around it have changed too.
	minShare = 0.6
)

// newPlace returns the key at which a value has its earlier effect, or nil.
func newPlace(p *check.Pass, u check.Upgrade, v check.Value, effect change.Effect) (best values.Path) {
	wanted, bestShare := effect.Added(), 0.0
	for _, to := range placesFor(u, v) {
		if share := wanted.Share(p.EffectOf(values.MoveTo(v.Path, to))); share >= minShare && share > bestShare {
			best, bestShare = to, share
		}
		if bestShare == 1 {
			break
		}
	}
	return best
}

// placesFor lists the keys that may have taken the place of one, the likeliest first.
func placesFor(u check.Upgrade, v check.Value) (places []values.Path) {
	in, was := v.Instance, u.Installed
	oldDefault, _ := was.Default(v.Path)
	scores := map[string]int{}
	for to := range knownPaths(in) {
		isNew, isNamesake := !was.Index().IsNamed(to), to.Key() == v.Path.Key()
		if (!isNew && !isNamesake) || !fix.Fits(v, to) {
			continue
		}
		score := 2*values.SharedSuffix(to, v.Path) + values.SharedPrefix(to, v.Path) + 3*sharedWords(to, v.Path)
		if def, _ := in.Default(to); values.Truthy(def) && values.Equal(def, oldDefault) {
			score += 3
		}
		if isNew {
			score += 2
		}
		places, scores[to.String()] = append(places, to), score
	}
	slices.SortStableFunc(places, func(a, b values.Path) int {
		return cmp.Or(scores[b.String()]-scores[a.String()], len(a)-len(b))
	})
	return places[:min(len(places), maxPlaces)]
}
