package terraform

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// endDirective matches %{ endif } and %{ endfor }, which only a template has.
var endDirective = regexp.MustCompile(`%\{~?\s*end(if|for)`)

func detectTemplate(text []byte) tool.Mask {
	if endDirective.Match(text) {
		return maskTemplate
	}
	return nil
}

// maskTemplate returns the text of a template file, with a hole for each ${ } and %{ }.
func maskTemplate(whole *embedded.Text) *embedded.Text {
	tokens, _ := hclsyntax.LexTemplate(whole.Bytes, whole.File, hcl.InitialPos) // What it cannot read becomes a hole.
	t := template{outer: whole, inner: whole.Inner(0, embedded.Quoting{Escape: escapeSequences})}
	return t.build(pieces(tokens))
}

// textOf returns the string that e gives, with holes where it is unknown, or nil if nothing is known. e may be nil.
func (m *module) textOf(e expression) *embedded.Text {
	if e == nil {
		return nil
	}
	f := m.fileOf(e)
	if _, ok := e.(*hclsyntax.TemplateExpr); !ok {
		if value, ok := text(m.eval(e)); ok {
			return f.Value(value, rangeOf(e.Range()))
		}
		return nil
	}
	// A heredoc ends only with the line break after it.
	tokens, _ := hclsyntax.LexExpression([]byte(m.source(e)+"\n"), f.File, e.Range().Start) // It has been parsed before.
	t := template{outer: f.Text, module: m, quoted: tokens[0].Type == hclsyntax.TokenOQuote}
	body, quoting := pieces(tokens[1:]), embedded.Quoting{Escape: escapeSequences}
	if t.quoted {
		quoting.Escape = escapeQuoted
	} else if bytes.HasPrefix(tokens[0].Bytes, []byte("<<-")) {
		t.indent = t.commonIndent(body)
		quoting.Indent = t.indent
	}
	t.inner = f.Inner(tokens[0].Range.End.Byte, quoting)
	return t.build(body)
}

// piece is literal text, an interpolation, or a directive with all that it encloses.
type piece struct {
	source.Range
	kind hclsyntax.TokenType
}

// pieces groups the tokens of a template, up to its closing quote or word.
func pieces(tokens hclsyntax.Tokens) []piece {
	var found []piece
	braces, blocks := 0, 0
	for i, t := range tokens {
		switch outside := braces+blocks == 0; {
		case t.Type == hclsyntax.TokenEOF, outside && (t.Type == hclsyntax.TokenCQuote || t.Type == hclsyntax.TokenCHeredoc):
			return found
		case outside:
			found = append(found, piece{rangeOf(t.Range), t.Type})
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

func (p piece) isLiteral() bool {
	return p.kind == hclsyntax.TokenStringLit || p.kind == hclsyntax.TokenQuotedLit
}

type template struct {
	outer, inner *embedded.Text
	module       *module // nil leaves all interpolations unknown
	quoted       bool
	indent       string // that <<- strips
}

func (t template) build(pieces []piece) *embedded.Text {
	for i := 0; i < len(pieces); i++ {
		p := pieces[i]
		if p.isLiteral() {
			// The lexer splits text at each $ and %.
			for ; i+1 < len(pieces) && pieces[i+1].isLiteral(); i++ {
				p.End = pieces[i+1].End
			}
			t.literal(p.Range)
		} else if value, cause := t.value(p); cause == nil {
			t.inner.Computed(value, p.Range)
		} else {
			t.inner.Branches = t.inner.Branches || p.kind != hclsyntax.TokenTemplateInterp
			t.inner.Hole(p.Range, cause)
		}
	}
	return t.inner
}

// value returns the text that an interpolation or directive gives, or else why that is unknown.
func (t template) value(p piece) (string, *values.Cause) {
	if t.module == nil {
		return "", templateFile
	}
	if p.kind != hclsyntax.TokenTemplateInterp {
		return "", otherBranch
	}
	// A ~ marker, which strips the text beside it, does not parse and so stays unknown.
	e, diagnostics := hclsyntax.ParseExpression(t.outer.Bytes[p.Start+len("${"):p.End-len("}")], "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return "", unknownExpression
	}
	if value, known := text(t.module.eval(e)); known {
		return value, nil
	}
	return "", t.module.causeOf(e)
}

func (t template) literal(r source.Range) {
	for at := r.Start; at < r.End; {
		rest := t.outer.Bytes[at:r.End]
		next := source.Range{Start: at, End: at + 1}
		switch {
		case t.stripsIndentAt(at) && len(rest) >= len(t.indent):
			next.End = at + len(t.indent)
		case bytes.HasPrefix(rest, []byte("$${")), bytes.HasPrefix(rest, []byte("%%{")):
			next.End = at + len("$${")
			t.inner.Escaped(string(rest[1:3]), next)
		case t.quoted && rest[0] == '\\' && len(rest) > 1:
			next.End = min(at+2+embedded.HexDigitsAfter(rest[1]), r.End)
			meaning, _ := strconv.Unquote(`"` + string(rest[:next.End-at]) + `"`) // HCL has accepted it, and Go's are a superset.
			t.inner.Escaped(meaning, next)
		default:
			t.inner.Copy(next)
		}
		at = next.End
	}
}

// stripsIndentAt reports whether a line of a <<- heredoc begins at offset. Blank lines keep their spaces.
func (t template) stripsIndentAt(offset int) bool {
	return t.indent != "" && t.outer.Bytes[offset-1] == '\n' && !t.isBlankLine(offset)
}

func (t template) isBlankLine(start int) bool {
	return len(bytes.TrimSpace(t.outer.Bytes[start:source.LineAt(t.outer.Bytes, start).End])) == 0
}

// commonIndent returns the shortest indentation of a heredoc's lines.
func (t template) commonIndent(pieces []piece) string {
	indent, least := "", math.MaxInt
	for _, p := range pieces {
		if t.outer.Bytes[p.Start-1] != '\n' || t.isBlankLine(p.Start) {
			continue
		}
		if own := indentAt(t.outer.Bytes, p.Start); len(own) < least {
			indent, least = own, len(own)
		}
	}
	return indent
}

var (
	escapeSequences = strings.NewReplacer("${", "$${", "%{", "%%{").Replace
	escapeQuoted    = strings.NewReplacer("${", "$${", "%{", "%%{", `\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace
)

func quote(s string) string { return `"` + escapeQuoted(s) + `"` }
