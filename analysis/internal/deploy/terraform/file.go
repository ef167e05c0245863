package terraform

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

type expression = hclsyntax.Expression

// file is a file that Terraform reads. It is immutable.
type file struct {
	*embedded.Text
	body        *hclsyntax.Body // nil unless it holds configuration or variables
	syntaxError *hcl.Diagnostic // the first one
	whyUnread   *values.Cause   // why a variable file may set more than its body says
}

func isJSON(path string) bool { return filepath.Ext(path) == ".json" }

func isConfiguration(path string) bool {
	extension := filepath.Ext(strings.TrimSuffix(path, ".json"))
	return (extension == ".tf" || extension == ".tofu") && !strings.HasPrefix(filepath.Base(path), ".")
}

// parseFile parses configuration or variables, in HCL or JSON.
func parseFile(parses *tool.Parses, path string, text []byte) *file {
	return tool.Parsed(parses, path, text, func(*file) *file {
		f := &file{Text: embedded.Whole(path, text), body: &hclsyntax.Body{}}
		if body, diagnostics := parseBody(path, text); diagnostics.HasErrors() {
			f.syntaxError, _ = errors.AsType[*hcl.Diagnostic](diagnostics.Errs()[0])
		} else {
			f.body = body
		}
		if !isConfiguration(path) {
			f.whyUnread = whyNoInputs(f)
		}
		return f
	})
}

var nestedTooDeeply = hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "it is nested too deeply", Subject: &hcl.Range{}}}

func parseBody(path string, text []byte) (*hclsyntax.Body, hcl.Diagnostics) {
	switch {
	case tooDeep(text, hclsyntax.LexConfig):
		return nil, nestedTooDeeply
	case isJSON(path):
		return parseJSON(path, text)
	}
	parsed, diagnostics := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	return parsed.Body.(*hclsyntax.Body), diagnostics
}

// parsedTemplate is the parse of a template file.
type parsedTemplate struct {
	expression // nil if it has a syntax error
}

func parseTemplate(parses *tool.Parses, f *file) expression {
	return tool.Parsed(parses, f.File, f.Bytes, func(*parsedTemplate) *parsedTemplate {
		if tooDeep(f.Bytes, hclsyntax.LexTemplate) {
			return &parsedTemplate{}
		}
		e, diagnostics := hclsyntax.ParseTemplate(f.Bytes, f.File, hcl.InitialPos)
		if diagnostics.HasErrors() {
			return &parsedTemplate{}
		}
		return &parsedTemplate{e}
	}).expression
}

// tooDeep reports whether text could exhaust the stack of HCL's parser, which has no limit of its own.
func tooDeep(text []byte, lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)) bool {
	const maxDepth, maxOperators = 500, 20_000
	if len(text) < maxOperators {
		return false
	}
	tokens, _ := lex(text, "", hcl.InitialPos) // The parser reports what is wrong with them.
	depth, operators := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenPlus:
			operators++
		}
		if depth > maxDepth || operators > maxOperators {
			return true
		}
	}
	return false
}

func rangeOf(r hcl.Range) source.Range { return source.Range{Start: r.Start.Byte, End: r.End.Byte} }

func spanOf(r hcl.Range) source.Span { return source.Span{File: r.Filename, Range: rangeOf(r)} }

// attribute returns the expression of an attribute, or nil.
func attribute(body *hclsyntax.Body, name string) expression {
	if a := body.Attributes[name]; a != nil {
		return a.Expr
	}
	return nil
}

// itemNamed returns the index of the last item with the given key, or -1.
func itemNamed(object *hclsyntax.ObjectConsExpr, name string) int {
	for i, item := range slices.Backward(object.Items) {
		if key, ok := constant(item.KeyExpr); ok && key == name {
			return i
		}
	}
	return -1
}

// field returns the expression of an object's item, or nil.
func field(e expression, name string) expression {
	if object, ok := e.(*hclsyntax.ObjectConsExpr); ok {
		if i := itemNamed(object, name); i >= 0 {
			return object.Items[i].ValueExpr
		}
	}
	return nil
}
