package render

import (
	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// Prepared is all that a [Renderer] needs of a chart, as plain data that can be sent to a worker.
type Prepared struct {
	Bundle *charts.Bundle
	// Outlines holds the outlines of each chart's templates, in the order of [charts.Bundle.Walk].
	Outlines []map[string]*tmplindex.Outline
}

// Prepare works from the outlines that were made when the chart was loaded, and parses nothing.
func Prepare(c *charts.Chart) *Prepared {
	p := &Prepared{Bundle: c.Bundle.ForRendering()}
	p.Bundle.Walk(func(b *charts.Bundle) {
		outlines := map[string]*tmplindex.Outline{}
		for name, outline := range b.Outlines() {
			outlines[name] = outlineForWorker(name, outline)
		}
		p.Outlines = append(p.Outlines, outlines)
	})
	return p
}

// outlineForWorker returns the part of an outline that a renderer uses.
func outlineForWorker(name string, o *tmplindex.Outline) *tmplindex.Outline {
	kept := &tmplindex.Outline{Defines: o.Defines, IncludedFiles: o.IncludedFiles, APIs: o.APIs, ToYAMLCalls: o.ToYAMLCalls}
	if isPartial(name) && o.Definitions != nil {
		kept.Definitions, kept.Functions = o.Definitions, o.Functions
	} else {
		kept.Includes = o.Includes // the file is never pruned
	}
	return kept
}
