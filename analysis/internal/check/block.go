package check

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// LineIn returns where a line of a block scalar is written, without its indentation. Lines count from 0.
// It fails where the lines of the value are not those of the file, as after folding.
func (p *Pass) LineIn(v Value, n int) (source.Span, bool) {
	text, lines := p.Text(v.File), strings.Split(v.AsString(), "\n")
	if v.Style != values.Block || text == nil || n < 0 || n >= len(lines) {
		return source.Span{}, false
	}
	header := source.LineNumber(text, v.Range.Start)
	line := source.Line(text, header+1+n)
	written, wanted := string(text[line.Start:line.End]), strings.TrimSpace(lines[n])
	if wanted == "" || strings.TrimSpace(written) != wanted {
		return source.Span{}, false
	}
	start := line.Start + strings.Index(written, wanted)
	return source.Span{File: v.File, Range: source.Range{Start: start, End: start + len(wanted)}}, true
}
