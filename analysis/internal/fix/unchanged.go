package fix

import (
	"context"
	"reflect"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
)

// ChangesNothing reports whether, with the edits made, every release of a file deploys the same.
func (x *Fixer) ChangesNothing(ctx context.Context, path string, edits source.Edits) (bool, error) {
	edited, err := x.snapshot.With(edits)
	if err != nil {
		return false, err
	}
	before, after := x.snapshot.Links(path), edited.Links(path)
	if len(before.Releases) != len(after.Releases) {
		return false, nil
	}
	for i, r := range before.Releases {
		was, now := x.snapshot.Load(before, r, instance.AllowStale), edited.Load(after, after.Releases[i], instance.AllowStale)
		if sameValues(was, now) {
			continue
		}
		if same, err := sameManifests(ctx, x.snapshot.Tracer(), was, now); !same {
			return false, err
		}
	}
	return true, nil
}

func sameManifests(ctx context.Context, tracer *trace.Tracer, before, after *instance.Instance) (bool, error) {
	if before.Chart == nil || after.Chart == nil {
		return false, nil
	}
	was, err := tracer.Render(ctx, before, trace.Workarounds{})
	if err != nil {
		return false, err
	}
	now, err := tracer.Render(ctx, after, trace.Workarounds{})
	return err == nil && was.SameAs(now.Outcome), err
}

// sameValues reports whether the templates of two instances receive the same.
func sameValues(before, after *instance.Instance) bool {
	if before.Chart == nil || after.Chart == nil {
		return reflect.DeepEqual(before.Values, after.Values)
	}
	was, _, errBefore := before.Merged(before.Values)
	now, _, errAfter := after.Merged(after.Values)
	return errBefore == nil && errAfter == nil && reflect.DeepEqual(was, now)
}
