package tmplindex_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var seeds = flag.Uint64("seeds", 150, "how many random charts to check against Helm's engine")

// renderWithHelm runs Helm's engine, which changes c.
func renderWithHelm(c *chart.Chart, v values.Map) (map[string]string, error) {
	v = values.Clone(v)
	if err := chartutil.ProcessDependenciesWithMerge(c, v); err != nil {
		return nil, err
	}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(c, v, chartutil.ReleaseOptions{Name: "r"}, nil, true)
	if err != nil {
		return nil, err
	}
	return engine.Render(c, top)
}

// altered returns v with each scalar changed that may be, and with a new key in each map in which that may be.
func altered(v any, at values.Path, may func(values.Path) bool) any {
	switch v := v.(type) {
	case values.Map:
		changed := values.Map{}
		for key, item := range v {
			changed[key] = altered(item, at.Child(key), may)
		}
		if may(at.Child("typo")) {
			changed["typo"] = "new"
		}
		return changed
	case []any:
		changed := make([]any, len(v))
		for i, item := range v {
			changed[i] = altered(item, at.Child(i), may)
		}
		return changed
	case bool:
		return v != may(at)
	}
	if may(at) {
		return fmt.Sprint(v, "!")
	}
	return v
}

func TestAgreesWithHelm(t *testing.T) {
	var rendered, unread, all int
	for seed := range *seeds {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		fs, v := g.chart(), g.values()
		v["sub"] = g.values()
		before, err := renderWithHelm(fs.load(t), v)
		if err != nil {
			continue
		}
		rendered++
		x := tmplindex.Build(fs.load(t), tmplindex.Storage{}).With(v)

		after, err := renderWithHelm(fs.load(t), altered(v, nil, func(p values.Path) bool {
			if all++; x.IsRead(p) {
				return false
			}
			unread++
			return true
		}).(values.Map))
		if err != nil || !maps.Equal(before, after) {
			t.Fatalf("seed %d: unread keys change the render (%v)\nbefore: %q\nafter:  %q\n%s", seed, err, before, after, fs)
		}

		for name := range before {
			after, err := renderWithHelm(fs.load(t), altered(v, nil, func(p values.Path) bool { return !slices.Contains(x.Files(p), name) }).(values.Map))
			// Another file may fail.
			if err == nil && after[name] != before[name] {
				t.Fatalf("seed %d: %s changes with values whose files omit it\nbefore: %q\nafter:  %q\n%s", seed, name, before[name], after[name], fs)
			}
		}
	}
	if uint64(rendered) < *seeds/2 || unread < all/2 {
		t.Errorf("the test is too weak: %d of %d charts render, and %d of %d keys are unread", rendered, *seeds, unread, all)
	}
}

// FuzzBuild checks that no template makes the index panic or hang.
func FuzzBuild(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(generator{Rand: rand.New(rand.NewPCG(seed, 1))}.template())
	}
	f.Add(`{{ printf "%d %" (.Values.a.b | default) ($x := 'a').y 0x1p2 | (eq) | .Files.Get | dig | set }}{{ nil | and }}`)
	f.Fuzz(func(t *testing.T, template string) {
		x := files{"templates/a.yaml": template, "templates/b.yaml": `{{ tpl .Values.t . }}`}.index(t).With(values.Map{"t": template})
		if !x.IsRead(values.Keys("t")) {
			t.Error("the other file's read is lost")
		}
		for _, r := range x.At("top/templates/a.yaml", 1) {
			if r.Site.Start > r.Site.End || r.Site.End > len(template) {
				t.Errorf("site outside the text: %+v", r.Site)
			}
			x.Reads(r.Path)
			x.Files(r.Path)
		}
		x.NumberUses()
	})
}

func BenchmarkBuild(b *testing.B) {
	g := generator{Rand: rand.New(rand.NewPCG(1, 2))}
	fs := g.chart()
	for i := range 50 {
		fs[fmt.Sprintf("templates/%d.yaml", i)] = g.template()
	}
	c := fs.load(b)
	for b.Loop() {
		tmplindex.Build(c, tmplindex.Storage{})
	}
}

func BenchmarkWith(b *testing.B) {
	g := generator{Rand: rand.New(rand.NewPCG(1, 2))}
	x, v := g.chart().index(b), g.values()
	for i := range 50 {
		v[fmt.Sprint("component", i)] = g.values()
	}
	for b.Loop() {
		x.With(v)
	}
}
