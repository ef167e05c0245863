package terraform

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// endDirective matches %{ endif } and %{ endfor }, which only a template has.
var endDirective = lazyregexp.New(`%\{~?\s*end(if|for)`)

func detectTemplate(text []byte) tool.Mask {
	if endDirective.Match(text) {
		return maskTemplate
	}
	return nil
}

// maskTemplate returns the text of a template file whose arguments are not known, with a hole for each ${ } and %{ }.
func maskTemplate(whole *embedded.Text) *embedded.Text {
	tokens, _ := hclsyntax.LexTemplate(whole.Bytes, whole.File, hcl.InitialPos) // What it cannot read becomes a hole.
	inner := whole.Inner(0, embedded.Quoting{Escape: escapeSequences})
	for _, run := range tokenRuns(tokens) {
		switch own := whole.Bytes[run.Start:run.End]; {
		case run.kind != hclsyntax.TokenStringLit:
			inner.Branches = inner.Branches || run.kind != hclsyntax.TokenTemplateInterp
			inner.Hole(run.Range, templateFile)
		case bytes.Contains(own, []byte("$${")) || bytes.Contains(own, []byte("%%{")):
			appendCharacters(inner, charactersOf(whole.Bytes, run.Range, false))
		default:
			inner.Copy(run.Range)
		}
	}
	return inner
}

// tokenRun is literal text, an interpolation, or a directive with all that it encloses.
type tokenRun struct {
	source.Range
	kind hclsyntax.TokenType
}

// tokenRuns groups the tokens of a template file.
func tokenRuns(tokens hclsyntax.Tokens) []tokenRun {
	var found []tokenRun
	braces, blocks := 0, 0
	for i, t := range tokens {
		switch outside := braces+blocks == 0; {
		case t.Type == hclsyntax.TokenEOF:
			return found
		case outside:
			found = append(found, tokenRun{rangeOf(t.Range), t.Type})
		default:
			found[len(found)-1].End = t.Range.End.Byte
		}
		switch t.Type {
		case hclsyntax.TokenTemplateInterp:
			braces++
		case hclsyntax.TokenTemplateSeqEnd:
			braces--
		case hclsyntax.TokenTemplateControl:
			braces++
			switch string(tokens[i+1].Bytes) {
			case "if", "for":
				blocks++
			case "endif", "endfor":
				blocks = max(blocks-1, 0)
			}
		}
	}
	return found
}
