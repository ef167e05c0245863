package trace

import (
	"context"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Describer describes the Kubernetes field at a path below some value.
type Describer func(below values.Path) (kube.Field, bool)

func nothingKnown(values.Path) (kube.Field, bool) { return kube.Field{}, false }

// Describer returns one for what lies at and below path, where the chart passes that
// into an object. blank is an empty value of the kind that is being typed there.
func (t *Tracer) Describer(ctx context.Context, in *instance.Instance, path values.Path, blank any) Describer {
	block, passedWhole := in.PassedWhole(path)
	switch {
	case passedWhole && slices.IndexFunc(block, values.IsIndex) == len(block)-1:
		block = block.Parent() // any item of a list lands as the list's items do
	case passedWhole:
	case values.TypeOf(blank) == values.Object, len(in.OwnReads(path)) == 0:
		return nothingKnown
	default:
		block = path
	}
	rest := path[len(block):]
	switch {
	case len(rest) == 0:
	case values.IsIndex(rest[0]):
		blank = []any{}
	default:
		blank = values.Map{}
	}
	field, ok := t.fieldOf(ctx, in, block, blank)
	if !ok {
		return nothingKnown
	}
	return func(below values.Path) (kube.Field, bool) {
		return field.Child(slices.Concat(rest, below)...).Describe()
	}
}

// fieldOf finds where a block lands. That is the chart's doing, so it is kept with the chart.
func (t *Tracer) fieldOf(ctx context.Context, in *instance.Instance, block values.Path, blank any) (manifest.Field, bool) {
	type key struct{}
	known := charts.Derive(in.Chart, key{}, func() *sync.Map { return new(sync.Map) })
	if field, ok := known.Load(block.String()); ok {
		return field.(manifest.Field), true
	}
	if ctx.Err() != nil {
		return manifest.Field{}, false
	}
	// What is being typed there must not break the render.
	start := blank
	if def, _ := in.Default(block); values.TypeOf(def) == values.TypeOf(blank) {
		start = def
	}
	diagnosis, err := t.Diagnose(ctx, in, []values.Change{values.SetTo(block, start)}, nil)
	if err != nil {
		return manifest.Field{}, false
	}
	landing, _ := diagnosis.Baseline.Land(ctx, block, start)
	for _, field := range landing.Fields {
		field = field.Detached()
		if _, described := field.Describe(); described {
			known.Store(block.String(), field)
			return field, true
		}
	}
	return manifest.Field{}, false
}
