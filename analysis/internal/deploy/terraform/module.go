package terraform

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

type expression = hclsyntax.Expression

// file is a parsed HCL file. It is immutable.
type file struct {
	*embedded.Text
	body        *hclsyntax.Body // never nil
	syntaxError *hcl.Diagnostic // the first syntax error
}

func parseFile(parses *tool.Parses, path string, text []byte) *file {
	return tool.Parsed(parses, path, text, func(*file) *file {
		f := &file{Text: embedded.Whole(path, text), body: &hclsyntax.Body{}}
		if tooDeep(text, hclsyntax.LexConfig) {
			f.syntaxError = &hcl.Diagnostic{Summary: "it is nested too deeply", Subject: &hcl.Range{}}
			return f
		}
		parsed, diagnostics := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
		if diagnostics.HasErrors() {
			f.syntaxError, _ = errors.AsType[*hcl.Diagnostic](diagnostics.Errs()[0])
			return f
		}
		f.body = parsed.Body.(*hclsyntax.Body)
		return f
	})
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

// module is the folder of the file that is read: the scope of its locals and variables.
type module struct {
	*tool.Reader
	files     map[string]*file
	locals    map[string]expression
	variables map[string]*hclsyntax.Body
	// assigned holds the variables that a .tfvars file sets, so that their defaults mean little.
	assigned map[string]bool
	// hiddenInputs reports a .tfvars file that is encrypted or broken, and so may set any variable.
	hiddenInputs bool
	// overridden reports an override file, which may change any resource.
	overridden bool
	provider   majorRange

	evaluated map[string]cty.Value // by "local.name" or "var.name"
}

func loadModule(r *tool.Reader, own *file) *module {
	m := &module{
		Reader: r, files: map[string]*file{r.Path: own}, provider: anyMajor,
		locals: map[string]expression{}, variables: map[string]*hclsyntax.Body{},
		assigned: map[string]bool{}, evaluated: map[string]cty.Value{},
	}
	m.declare(own)
	var lock *file
	for _, path := range m.siblings() {
		name := filepath.Base(path)
		switch stem := strings.TrimSuffix(name, filepath.Ext(name)); {
		case name == ".terraform.lock.hcl":
			lock = m.read(path)
		case filepath.Ext(name) == ".tfvars":
			inputs := m.read(path)
			m.hiddenInputs = m.hiddenInputs || inputs.syntaxError != nil
			for variable := range inputs.body.Attributes {
				m.assigned[variable] = true
			}
		case !isConfiguration(name):
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			m.overridden = true
		case path != r.Path:
			m.files[path] = m.read(path, "locals", "variable", "required_providers")
			m.declare(m.files[path])
			if slices.ContainsFunc(m.files[path].body.Blocks, isLocals) {
				m.Need(tool.IncludeKey(path))
			}
		}
	}
	if lock != nil && m.provider.undecided() {
		m.provider = lockedMajor(lock)
	}
	return m
}

func isConfiguration(path string) bool {
	return filepath.Ext(path) == ".tf" || filepath.Ext(path) == ".tofu"
}

func (m *module) siblings() []string {
	m.DependOn(m.Dir())
	entries, _ := m.Files.ReadDir(m.Dir()) // What cannot be listed counts as absent.
	var paths []string
	for _, e := range entries {
		paths = append(paths, filepath.Join(m.Dir(), e.Name))
	}
	return paths
}

// read parses another file of the module. It counts as empty if it cannot be read, or has none of the given words.
func (m *module) read(path string, words ...string) *file {
	m.DependOn(path)
	text, _ := m.Read(path)
	if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
		return &file{body: &hclsyntax.Body{}}
	}
	return parseFile(m.Parses, path, text)
}

func isLocals(block *hclsyntax.Block) bool { return block.Type == "locals" }

func (m *module) declare(f *file) {
	for _, block := range f.body.Blocks {
		switch {
		case isLocals(block):
			for name, attribute := range block.Body.Attributes {
				m.locals[name] = attribute.Expr
			}
		case block.Type == "variable" && len(block.Labels) == 1:
			m.variables[block.Labels[0]] = block.Body
		case block.Type == "terraform":
			m.provider = m.provider.and(requiredMajors(block))
		}
	}
}

func (m *module) fileOf(n hclsyntax.Node) *file { return m.files[n.Range().Filename] }

func (m *module) source(n hclsyntax.Node) string {
	return string(n.Range().SliceBytes(m.fileOf(n).Bytes))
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
