package tmplindex

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
)

// Outlines returns the outline of each of a chart's templates, by name.
func Outlines(templates map[string][]byte, disk *diskcache.Cache) map[string]*Outline {
	names := slices.Sorted(maps.Keys(templates))
	texts, outlines := make([][]byte, len(names)), make([]*Outline, len(names))
	for i, name := range names {
		texts[i] = templates[name]
	}
	code := func(c *diskcache.Codec) {
		for i := range outlines {
			codeOutline(c, &outlines[i])
		}
	}
	if entry := disk.Entry("outlines", func(add func(...[]byte)) { add(texts...) }); len(texts) > 0 && !entry.Load(code) {
		parseOutlines(texts, outlines)
		entry.Store(code)
	}
	byName := make(map[string]*Outline, len(names))
	for i, name := range names {
		byName[name] = outlines[i]
	}
	return byName
}

// parseOutlines works on all cores, as the first render waits for it.
func parseOutlines(texts [][]byte, outlines []*Outline) {
	var (
		parsing sync.WaitGroup
		taken   atomic.Int64
	)
	for range min(len(texts), runtime.GOMAXPROCS(0)) {
		parsing.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(texts); i = int(taken.Add(1)) - 1 {
				outlines[i] = Parse(texts[i]).Outline
			}
		})
	}
	parsing.Wait()
}

func codeOutline(c *diskcache.Codec, outline **Outline) {
	diskcache.Owned(c, outline, func(o *Outline) {
		c.Bools(&o.Defines, &o.UsesAPIVersions, &o.UsesFiles)
		for _, list := range o.lists() {
			c.Texts(list)
		}
		diskcache.Slice(c, &o.ToYAMLCalls, func(at *int) { diskcache.Int(c, at) })
		diskcache.Slice(c, &o.Definitions, func(d *Definition) {
			diskcache.Text(c, &d.Name)
			diskcache.Int(c, &d.Start)
			c.Texts(&d.References)
		})
	})
}
