package nested

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// trace finds out which of the parent's values each part of the output is. It renders
// the parent again with a numbered marker in the place of each scalar, and compares.
func (o *output) trace(ctx context.Context, tracer *trace.Tracer) (*origins, error) {
	actual := yamldoc.Skim(o.text)
	// A template may fail on a marker, or print other objects. It cannot tell those that it never names.
	for _, mayMark := range []func(*instance.Instance, values.Path, any) bool{keepsBranches, isOnlyPassedOn} {
		marked, paths := mark(o.values, func(path values.Path, value any) bool { return mayMark(o.parent, path, value) })
		result, err := tracer.Output(ctx, o.parent, marked, o.templateNames())
		if err != nil {
			return nil, err
		}
		text, _ := join(result.Files, o.templateNames())
		if other := yamldoc.Skim(text); result.Failure == nil && len(other.Documents) == len(actual.Documents) {
			return compare(o, actual, other, paths), nil
		}
	}
	return &origins{}, nil
}

// keepsBranches reports whether the templates' conditions come out the same with a marker in the place of a value.
func keepsBranches(in *instance.Instance, path values.Path, value any) bool {
	return !slices.ContainsFunc(in.OwnReads(path), func(r tmplindex.Read) bool {
		looksAtTruth := r.Merged || r.Use&(tmplindex.Tested|tmplindex.Defaulted) != 0
		return r.Use&(tmplindex.Compared|tmplindex.Condition) != 0 || (looksAtTruth && !values.Truthy(value))
	})
}

func isOnlyPassedOn(in *instance.Instance, path values.Path, value any) bool {
	return len(in.OwnReads(path)) == 0 && values.Truthy(value)
}

// mark replaces the selected scalars with markers. It returns the path of each marker, by its number.
func mark(all values.Map, selected func(values.Path, any) bool) (marked values.Map, paths []values.Path) {
	var changes []values.Change
	for path, value := range values.All(all) {
		isScalar := value != nil && !values.TypeOf(value).Collection()
		if isScalar && selected(path, value) {
			changes = append(changes, values.SetTo(path, trace.NumberedMarker(len(paths))))
			paths = append(paths, path)
		}
	}
	return values.Apply(all, changes...), paths
}

// markedPaths returns the paths whose markers are in text.
func markedPaths(text string, paths []values.Path) (found []values.Path) {
	for _, number := range trace.MarkerNumbers(text) {
		if number < len(paths) {
			found = append(found, paths[number])
		}
	}
	return found
}
