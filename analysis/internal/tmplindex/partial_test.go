package tmplindex_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// edit returns a random change to a scalar, as a keystroke makes.
func (g generator) edit(v values.Map) values.Change {
	var at values.Path
	if g.IntN(4) == 0 {
		at = values.Keys("sub")
	}
	if g.IntN(8) == 0 {
		key := []string{"template", "pattern", "format", "encoded", "key"}[g.IntN(5)]
		return values.SetTo(at.Child(key), g.values()[key])
	}
	for range g.IntN(3) {
		at = at.Child(g.expand("<m>", 1))
	}
	if g.IntN(3) == 0 {
		at = at.Child(g.expand("<f>", 1))
		was, _ := values.Get(v, at)
		return values.SetTo(at, was != true)
	}
	return values.SetTo(at.Child(g.expand("<s>", 1)), fmt.Sprint(g.Uint32()))
}

func (fs files) renderer(t *testing.T) (*charts.Chart, *render.Renderer) {
	t.Helper()
	fs["charts/sub/Chart.yaml"] = manifest("sub", "")
	c, err := charts.NewStore().Load(charts.Request{Path: testenv.Tree(t, fs)})
	if err != nil {
		t.Fatal(err)
	}
	r, err := render.New(render.Prepare(c))
	if err != nil {
		t.Fatal(err)
	}
	return c, r
}

// After an edit only the files that the index names are rendered again. That must give the same as rendering them all.
func TestPartialRenderEqualsFullRender(t *testing.T) {
	const editsPerChart = 10
	var changed, spared int
	for seed := range *seeds {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 2))}
		fs, v := g.chart(), g.values()
		v["sub"] = g.values()
		c, r := fs.renderer(t)
		before := r.Render(render.Job{}, values.Clone(v), nil)
		for i := 0; i < editsPerChart && before.Failure == nil; i++ {
			edit := g.edit(v)
			v = values.Apply(v, edit)
			x := c.Index().With(v)
			job := render.Job{Subset: true, Only: x.WithWriters(x.Files(edit.Path)...)}
			partial := r.Render(job, values.Clone(v), tmplindex.IncludesIn(v))
			full := r.Render(render.Job{}, values.Clone(v), nil)
			if (partial.Failure == nil) != (full.Failure == nil) {
				t.Fatalf("seed %d, %s: a part gives %+v, and the whole %+v\n%s", seed, edit.Path, partial.Failure, full.Failure, fs)
			}
			spliced := maps.Clone(before.Files)
			maps.DeleteFunc(spliced, func(name, _ string) bool { return slices.Contains(job.Only, name) })
			spared += len(spliced)
			maps.Copy(spliced, partial.Files)
			if full.Failure == nil && !maps.Equal(spliced, full.Files) {
				t.Fatalf("seed %d, %s, rendering %s:\nspliced: %q\nwhole:   %q\n%s", seed, edit.Path, short(job.Only), spliced, full.Files, fs)
			}
			if !maps.Equal(before.Files, full.Files) {
				changed++
			}
			before = full
		}
	}
	if uint64(changed) < *seeds || uint64(spared) < *seeds*editsPerChart/2 {
		t.Errorf("the test is too weak: %d edits change the output, and %d files are not rendered again", changed, spared)
	}
}
