package trace

import (
	"context"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Effect is what a change did to the manifests.
type Effect struct {
	Diffs []manifest.FieldDiff
	// Failed reports that the render broke, so that nothing is known of the fields.
	Failed bool

	gainsViolation func() bool // nil if nothing was rendered
}

// Rejected reports whether the render broke, or an object gained a violation.
func (e Effect) Rejected() bool { return e.Failed || (e.gainsViolation != nil && e.gainsViolation()) }

// FailedEffect is the effect of a change that could not be tried.
var FailedEffect = Effect{Failed: true}

// None reports whether the manifests are known to be the same.
func (e Effect) None() bool { return !e.Failed && len(e.Diffs) == 0 }

// Changed reports whether a field is known to differ.
func (e Effect) Changed() bool { return len(e.Diffs) > 0 }

// Find returns the first difference that matches.
func (e Effect) Find(matches func(manifest.FieldDiff) bool) (manifest.FieldDiff, bool) {
	if i := slices.IndexFunc(e.Diffs, matches); i >= 0 {
		return e.Diffs[i], true
	}
	return manifest.FieldDiff{}, false
}

// Try renders the baseline with the changes made, and compares. The given changes are made on both sides.
func (b *Baseline) Try(ctx context.Context, given []values.Change, changes ...values.Change) (Effect, error) {
	return b.effectOf(ctx, given, changes, Effect.Changed)
}

// Find returns the first matching difference that a change makes. It takes one render less than [Baseline.Try] if there is none.
func (b *Baseline) Find(ctx context.Context, change values.Change, matches func(manifest.FieldDiff) bool) (manifest.FieldDiff, bool, error) {
	effect, err := b.effectOf(ctx, nil, []values.Change{change}, func(e Effect) bool { return slices.ContainsFunc(e.Diffs, matches) })
	diff, found := effect.Find(matches)
	return diff, found, err
}

// effectOf is [Baseline.Try], but rules out chance only for an effect that matters.
func (b *Baseline) effectOf(ctx context.Context, given, changes []values.Change, matters func(Effect) bool) (Effect, error) {
	if !b.Rendered() {
		return FailedEffect, nil
	}
	files := filesFor(b.instance, changes)
	if len(files) == 0 {
		return Effect{}, nil
	}
	after, err := b.experiment(ctx, files, slices.Concat(given, changes)...)
	if err != nil || after.result.Failure != nil {
		return FailedEffect, err
	}
	if given != nil {
		before, err := b.experiment(ctx, files, given...)
		if err != nil || before.result.Failure != nil {
			return FailedEffect, err
		}
		return after.since(before.objects, before.outcome, files), nil
	}
	effect := after.since(b.Objects, b.outcome, files)
	if !matters(effect) {
		return effect, nil
	}
	// A field that differs without any change, through the order of a map's keys or a template left out, proves nothing.
	again, err := b.experiment(ctx, files)
	if err != nil || again.result.Failure != nil {
		return FailedEffect, err
	}
	for _, noise := range manifest.Diff(b.Objects, again.objects, files) {
		effect.Diffs = slices.DeleteFunc(effect.Diffs, func(d manifest.FieldDiff) bool { return d.SameAs(noise.Field) })
	}
	return effect, nil
}

// ChangesNothing reports whether the changes leave every manifest alone. Unlike
// [Baseline.Try], it renders the whole chart, and so does not rely on the index.
func (b *Baseline) ChangesNothing(ctx context.Context, changes ...values.Change) (bool, error) {
	after, err := b.experiment(ctx, nil, changes...)
	if err != nil || after.result.Failure != nil {
		return false, err
	}
	diffs := manifest.Diff(b.Objects, after.objects, nil)
	return !slices.ContainsFunc(diffs, func(d manifest.FieldDiff) bool { return !looksRandom(d) }), nil
}

// looksRandom reports whether a difference may come from chance that has no stand-in, such as the order in which "keys" lists a map.
func looksRandom(d manifest.FieldDiff) bool {
	was, _ := d.Was.(string)
	now, _ := d.Now.(string)
	return was != "" && len(was) == len(now) && !strings.Contains(now, Marker)
}

// SameAs reports whether two outcomes hold the same objects. A changed checksum counts, as it restarts pods.
func (o *Outcome) SameAs(other *Outcome) bool {
	if o.Failure != nil || other.Failure != nil || len(o.Problems) != len(other.Problems) {
		return false
	}
	return slices.EqualFunc(o.Objects, other.Objects, func(a, b manifest.Object) bool { return values.Equal(a.Value, b.Value) })
}
