package rules

import (
	"bytes"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var repeatedAnchor = &check.Rule{
	Code:     "repeated-anchor",
	Severity: finding.Warning,
	Summary:  "An anchor is defined again, where an alias or another name was meant.",
	Doc: "`&name` without a value, after an earlier `&name`, is a slip for `*name` and gives null. An anchor is also reported if " +
		"another value takes its name before any alias has used it, so that the aliases all get that other value.",
	Release: func(p *check.Pass) {
		latest := map[anchorName]check.Value{}
		for v := range p.Written() {
			if v.Anchor == "" || v.Origin != nil {
				continue
			}
			name := anchorName{v.Layer.Span(), v.Anchor}
			if earlier, isRepeated := latest[name]; isRepeated {
				checkAnchors(p, earlier, v)
			}
			latest[name] = v
		}
	},
}

type anchorName struct {
	layer source.Span
	name  string
}

func checkAnchors(p *check.Pass, earlier, later check.Value) {
	first, hasFirst := anchorSpan(p, earlier)
	second, hasSecond := anchorSpan(p, later)
	name := phrase.Text(later.Anchor)
	switch {
	case !hasFirst, !hasSecond, first.Start >= second.Start, values.Equal(earlier.Value, later.Value):
	case isLeftEmpty(later.Node):
		toAlias := source.Edit{Range: source.Range{Start: second.Start, End: second.Start + 1}, Text: "*"}
		p.ReportKey(later, "&%s defines the anchor again, and leaves %s null; *%s repeats its value", name, later.Name(), name).
			At(second).See(first, "the earlier anchor").Suggest(fix.Edit("Write an alias", second.File, toAlias))
	case later.Aliased && !earlier.Aliased:
		p.ReportKey(earlier, "no alias gets this value: &%s is defined again before the first *%s", name, name).
			At(first).See(second, "the aliases get this one")
	}
}

// anchorSpan finds the anchor of v, which stands between its key and its value.
func anchorSpan(p *check.Pass, v check.Value) (source.Span, bool) {
	key, mark := v.KeySpan(), "&"+v.Anchor
	text := p.Text(key.File)
	if key.End > len(text) {
		return source.Span{}, false
	}
	i := bytes.Index(text[key.End:], []byte(mark))
	start := key.End + i
	return source.Span{File: key.File, Range: source.Range{Start: start, End: start + len(mark)}}, i >= 0
}
