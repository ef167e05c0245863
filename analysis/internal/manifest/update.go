package manifest

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// RefusedAfter returns why the API server would not let the object take the place of an installed one, by a
// patch or else by a replacement. Nothing is said of a field that holds a stand-in on either side.
func (o Object) RefusedAfter(ctx context.Context, installed Object, replace bool) []values.Violation {
	server := o.validator.Server
	server.Replace = replace
	v := o.validator.For(server)
	was, now := installed.Value, o.Value
	var blanks []values.Change
	for _, side := range []values.Map{was, now} {
		if render.HoldsStandIn(side) {
			verdict, _ := v.Validate(ctx, side)
			blanks = append(blanks, blanksFor(verdict)...)
		}
	}
	for _, blank := range blanks {
		was, now = values.Apply(was, values.Removal(blank.Path)), values.Apply(now, values.Removal(blank.Path))
	}
	return slices.DeleteFunc(v.ValidateUpdate(ctx, was, now), func(violation values.Violation) bool {
		return Field{installed, violation.Path}.holdsStandIn() || Field{o, violation.Path}.holdsStandIn()
	})
}

func (f Field) holdsStandIn() bool {
	return render.HoldsStandIn(f.Path) || render.HoldsStandIn(f.decode(f.Value()))
}

// Annotation returns one of the object's annotations, or "".
func (o Object) Annotation(key string) string { return o.At("metadata", "annotations", key).Text() }
