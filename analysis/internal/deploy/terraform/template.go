package terraform

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// template is a quoted string, a heredoc or a template file, with its directives carried out.
type template struct {
	file *file
	source.Range
	isWholeFile bool
	pieces      []piece
	// hasDirectives reports that pieces may be skipped or repeated.
	hasDirectives bool
	secret        bool // all of it
	size          int
}

// piece is literal text, an interpolation, or a directive that cannot be worked out.
type piece struct {
	source.Range
	literal     string
	value       *value // nil for literal text
	isDirective bool
}

func (t *template) asSecret() *template {
	secret := *t
	secret.secret = true
	return &secret
}

func (ev *evaluator) template(e *hclsyntax.TemplateExpr, in env) *value {
	t := &template{file: ev.fileOf(e), Range: rangeOf(e.Range())}
	t.isWholeFile = in.templateFile == e
	ev.addPieces(t, e, in)
	at := spanOf(e.Range())
	if t.size > maxSize {
		return unknown(at, tooLarge)
	}
	var (
		joined strings.Builder
		inputs []*value
	)
	isKnown := true
	for _, p := range t.pieces {
		joined.WriteString(p.literal)
		if p.value != nil {
			own, known := text(p.value.Value)
			joined.WriteString(own)
			inputs, isKnown = append(inputs, p.value), isKnown && known
		}
	}
	ev.fileSteps += t.size / (itemSize * itemSize)
	result := asString(cty.DynamicVal)
	if isKnown {
		result = cty.StringVal(joined.String())
	}
	v := computed(result, at, inputs...)
	v.template, v.size = t, t.size
	return v
}

func (ev *evaluator) addPieces(t *template, e expression, in env) {
	whole, isTemplate := e.(*hclsyntax.TemplateExpr)
	if !isTemplate {
		return
	}
	for _, part := range whole.Parts {
		if ev.fileSteps++; t.size > maxSize {
			return
		}
		at := rangeOf(part.Range())
		literal, isLiteral := part.(*hclsyntax.LiteralValueExpr)
		condition, isCondition := part.(*hclsyntax.ConditionalExpr)
		loop, isLoop := part.(*hclsyntax.TemplateJoinExpr)
		switch {
		case isLiteral && literal.Val.Type() == cty.String:
			t.add(piece{Range: at, literal: literal.Val.AsString()})
		case isCondition && bytes.HasPrefix(t.file.Bytes[at.Start:], []byte("%{")):
			ev.addBranch(t, condition, in)
		case isLoop:
			ev.addRounds(t, loop.Tuple.(*hclsyntax.ForExpr), in)
		default:
			t.add(piece{Range: withBraces(t.file.Bytes, at), value: interpolated(ev.eval(part, in))})
		}
	}
}

func (t *template) add(p piece) {
	t.pieces, t.size = append(t.pieces, p), t.size+itemSize+len(p.literal)
	if p.value != nil {
		t.size += p.value.size
	}
}

// interpolated returns v, or a failure if a string cannot hold it.
func interpolated(v *value) *value {
	if _, isText := text(v.Value); v.IsKnown() && !isText {
		return failure(v.at)
	}
	return v
}

// withBraces widens the range of an expression to the ${ } around it.
func withBraces(text []byte, e source.Range) source.Range {
	start, end := bytes.LastIndex(text[:e.Start], []byte("${")), bytes.IndexByte(text[e.End:], '}')
	if start < 0 || end < 0 {
		return e
	}
	return source.Range{Start: start, End: e.End + end + 1}
}

func (ev *evaluator) addBranch(t *template, e *hclsyntax.ConditionalExpr, in env) {
	t.hasDirectives = true
	switch holds := ev.decide(e.Condition, in); {
	case !holds.IsKnown():
		t.add(piece{Range: rangeOf(e.Range()), value: holds, isDirective: true})
	case holds.True():
		ev.addPieces(t, e.TrueResult, in)
	default:
		ev.addPieces(t, e.FalseResult, in)
	}
}

func (ev *evaluator) addRounds(t *template, e *hclsyntax.ForExpr, in env) {
	t.hasDirectives = true
	i := 0
	for it := range ev.iterations(ev.eval(e.CollExpr, in)) {
		if i++; it.spread {
			t.add(piece{Range: rangeOf(e.Range()), value: it.value, isDirective: true})
		} else {
			ev.addPieces(t, e.ValExpr, in.round(i).bind(e.KeyVar, it.key).bind(e.ValVar, it.value))
		}
	}
}
