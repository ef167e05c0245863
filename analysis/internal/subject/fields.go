package subject

import (
	"context"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Describer describes the Kubernetes field at a path below some value.
type Describer func(below values.Path) (kube.Field, bool)

func nothingKnown(values.Path) (kube.Field, bool) { return kube.Field{}, false }

func takesWhole(r tmplindex.Read) bool {
	return len(r.Path) > 0 && r.Escapes && r.Use&(tmplindex.Encoded|tmplindex.Templated|tmplindex.Ranged) != 0
}

// PassesThrough reports whether a template writes out, whole, the value at path or a block around it.
func (s *Subject) PassesThrough(path values.Path) bool {
	return slices.ContainsFunc(s.Index.Reads(path), takesWhole)
}

// Fields returns a describer for what lies at and below path, where the chart passes that into
// an object. blank is an empty value of the kind that is being typed there.
func (s *Subject) Fields(ctx context.Context, path values.Path, blank any) Describer {
	block := path
	i := slices.IndexFunc(s.Index.Reads(path), takesWhole)
	if i >= 0 {
		block = path[:len(s.Index.Reads(path)[i].Path)]
	} else if values.TypeOf(blank) == values.Object || len(s.OwnReads(path)) == 0 {
		return nothingKnown
	}
	if n := slices.IndexFunc(block, values.IsIndex); n >= 0 && i >= 0 && n == len(block)-1 {
		block = block[:n]
	}
	rest := path[len(block):]
	if len(rest) > 0 {
		if blank = (values.Map{}); values.IsIndex(rest[0]) {
			blank = []any{}
		}
	}
	describe := s.blockFields(ctx, block, blank)
	return func(below values.Path) (kube.Field, bool) { return describe(slices.Concat(rest, below)) }
}

// blockFields finds where a block lands. That is the chart's doing, so it is remembered for the chart.
func (s *Subject) blockFields(ctx context.Context, block values.Path, blank any) Describer {
	type key struct{}
	known := charts.Derive(s.Chart, key{}, func() *sync.Map { return new(sync.Map) })
	if describe, ok := known.Load(block.String()); ok {
		return describe.(Describer)
	}
	// What is being typed there must not break the render.
	start := blank
	if def, _ := s.Default(block); values.TypeOf(def) == values.TypeOf(blank) {
		start = def
	}
	if _, err := s.Lab.Diagnose(ctx, []values.Change{values.SetTo(block, start)}, probe.NoProposals); err != nil {
		return nothingKnown
	}
	landing, _ := s.Lab.Land(ctx, block, start)
	for _, field := range landing.Fields {
		describe := Describer(s.Lab.Describer(field))
		if _, ok := describe(nil); ok {
			known.Store(block.String(), describe)
			return describe
		}
	}
	return nothingKnown
}
