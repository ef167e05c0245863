package render

import (
	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// Prepared is all that a [Renderer] needs of a chart, as plain data that can be sent to a worker.
type Prepared struct {
	// Bundle has stand-ins in the place of slow and random calls.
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
			edits := standInEdits(outline.Calls)
			if len(edits) > 0 {
				b.Files[name], _ = source.Apply(b.Files[name], edits) // the edits of distinct calls never overlap
			}
			outlines[name] = outlineForWorker(name, outline, edits)
		}
		p.Outlines = append(p.Outlines, outlines)
	})
	return p
}

// outlineForWorker returns the part of an outline that a renderer uses, with the offsets that it has after the edits.
func outlineForWorker(name string, o *tmplindex.Outline, edits []source.Edit) *tmplindex.Outline {
	kept := &tmplindex.Outline{Defines: o.Defines, IncludedFiles: o.IncludedFiles, APIs: o.APIs}
	if !isPartial(name) || o.Definitions == nil {
		kept.Includes = o.Includes // the file is never pruned
		return kept
	}
	for _, d := range o.Definitions {
		d.Start = source.Shift(d.Start, edits)
		kept.Definitions = append(kept.Definitions, d)
	}
	return kept
}
