package trace

import (
	"cmp"
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxSources bounds the values that are suspected of filling one field.
const maxSources = 3

// LikelySources returns the user's values that seem to fill a field or a part of it, the likeliest first. It takes no render.
func (b *Baseline) LikelySources(field manifest.Field) []values.Path {
	var found []candidate
	got := field.Value()
	for path, value := range values.All(b.instance.Values) {
		c := candidate{path: path, score: sharedStep * min(values.SharedSuffix(path, field.Path), 3)}
		isDistinctive := values.TypeOf(value) != values.Boolean && values.Truthy(value)
		switch {
		case sameText(value, got) && (isDistinctive || c.score > 0):
			c.score += exactMatch
		case values.TypeOf(value) == values.String && mentions(field.Text(), value):
			c.score += min(len(value.(string)), partMatch)
		default:
			continue
		}
		if !b.isFixed(path) && b.BearsOn(path, field.Object.File) {
			found = append(found, c)
		}
	}
	return likeliest(found)
}

// LikelySwitches returns the user's switches that may bring an object in.
func (b *Baseline) LikelySwitches(o manifest.Object) []values.Path {
	var found []candidate
	for path, value := range values.All(b.instance.Values) {
		if value == true && b.BearsOn(path, o.File) {
			// A switch for the object alone is read by fewer templates than one for its component.
			found = append(found, candidate{path: path, score: -len(b.instance.Index().Files(path))})
		}
	}
	return likeliest(found)
}

func likeliest(found []candidate) (paths []values.Path) {
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range found[:min(len(found), maxSources)] {
		paths = append(paths, c.path)
	}
	return paths
}

// ObjectsWithout returns all objects as they are with the user's value at path undone. It reports false if the chart then does not render.
func (b *Baseline) ObjectsWithout(ctx context.Context, path values.Path) ([]manifest.Object, bool, error) {
	return b.ObjectsWith(ctx, b.revert(path))
}
