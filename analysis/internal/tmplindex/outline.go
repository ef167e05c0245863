package tmplindex

import (
	"bytes"
	"cmp"
	pathpkg "path"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Outline is what loading and rendering need to know of a template. It takes
// a small part of the memory of the parse trees, and does not refer to them.
type Outline struct {
	// Defines reports whether the template has a define or a block.
	Defines bool
	// Definitions lists its definitions in order. It is nil if one cannot be cut out, as a block cannot.
	Definitions []Definition
	// Includes lists the names that it includes. Of a computed name, as in
	// `include (printf "common.%s" $kind) .`, it has the constant parts.
	Includes []string
	// IncludedFiles lists the base names of the files that it includes through .Template.BasePath.
	IncludedFiles []string
	// APIs lists what it asks .Capabilities.APIVersions.Has about.
	APIs []string
	// UsesAPIVersions reports whether it looks at that list in any way.
	UsesAPIVersions bool
	// UsesFiles reports whether it may use .Files, and FileArguments lists the strings that it gives to Get or Glob.
	UsesFiles     bool
	FileArguments []string
	// Strings lists all its string constants.
	Strings []string
	// Functions lists the functions that it calls.
	Functions []string
	// ToYAMLCalls lists the offset of each toYaml among those.
	ToYAMLCalls []int
}

// Definition is one define.
type Definition struct {
	Name  string
	Start int // the offset of its "{{"
	// References lists its strings and the templates that it calls. Any of them may name another definition.
	References []string
}

func outlineOf(t *Template) *Outline {
	o := &Outline{Defines: len(t.trees) > 1, Definitions: definitionsOf(t)}
	for node := range t.nodes() {
		switch n := node.(type) {
		case *parse.TemplateNode:
			o.Includes = append(o.Includes, n.Name)
		case *parse.PipeNode:
			o.addIncludedFiles(n)
		case *parse.CommandNode:
			o.addCommand(n)
		case *parse.IdentifierNode:
			o.addFunction(n)
		case *parse.StringNode:
			o.addString(n.Text)
		default:
			o.UsesFiles = o.UsesFiles || slices.Contains(fieldsOf(n), "Files")
			o.UsesAPIVersions = o.UsesAPIVersions || slices.Contains(fieldsOf(n), "APIVersions")
		}
	}
	for _, list := range o.lists() {
		*list = distinct(*list)
	}
	slices.Sort(o.ToYAMLCalls)
	return o
}

func (o *Outline) lists() []*[]string {
	return []*[]string{&o.Includes, &o.IncludedFiles, &o.APIs, &o.FileArguments, &o.Strings, &o.Functions}
}

// distinct returns sorted copies of the texts. The parser's own strings keep their whole file in memory.
func distinct(texts []string) []string {
	slices.Sort(texts)
	texts = slices.Clone(slices.Compact(texts))
	for i, text := range texts {
		texts[i] = strings.Clone(text)
	}
	return texts
}

// fieldsOf returns the names in a chain such as $.Files.Get.
func fieldsOf(node parse.Node) []string {
	switch n := node.(type) {
	case *parse.FieldNode:
		return n.Ident
	case *parse.VariableNode:
		return n.Ident[1:]
	case *parse.ChainNode:
		return n.Field
	}
	return nil
}

func endsInFields(node parse.Node, last ...string) bool {
	fields := fieldsOf(node)
	return slices.Equal(fields[max(len(fields)-len(last), 0):], last)
}

func (o *Outline) addFunction(name *parse.IdentifierNode) {
	o.Functions = append(o.Functions, name.Ident)
	if name.Ident == "toYaml" {
		o.ToYAMLCalls = append(o.ToYAMLCalls, int(name.Pos))
	}
}

func (o *Outline) addCommand(cmd *parse.CommandNode) {
	if len(cmd.Args) < 2 {
		return
	}
	switch callee, first := cmd.Args[0], cmd.Args[1]; {
	case functionOf(cmd) == "include":
		o.Includes = append(o.Includes, stringsIn(first)...)
	case endsInFields(callee, "Get"), endsInFields(callee, "Glob"):
		o.FileArguments = append(o.FileArguments, stringsIn(first)...)
	case endsInFields(callee, "APIVersions", "Has"):
		if api, ok := first.(*parse.StringNode); ok {
			o.APIs = append(o.APIs, api.Text)
		}
	}
}

// addIncludedFiles finds the file in a pipeline such as `print $.Template.BasePath "/secret.yaml"`.
func (o *Outline) addIncludedFiles(pipe *parse.PipeNode) {
	isBasePath := func(arg parse.Node) bool { return endsInFields(arg, "BasePath") }
	if !slices.ContainsFunc(pipe.Cmds, func(cmd *parse.CommandNode) bool { return slices.ContainsFunc(cmd.Args, isBasePath) }) {
		return
	}
	for _, text := range stringsIn(pipe) {
		if pathpkg.Ext(text) != "" {
			o.IncludedFiles = append(o.IncludedFiles, pathpkg.Base(text))
		}
	}
}

func (o *Outline) addString(text string) {
	o.Strings = append(o.Strings, text)
	if strings.Contains(text, leftDelim) {
		// It may go to tpl, perhaps only once printf has completed it: "{{ .Files.Get %q }}".
		o.UsesFiles = o.UsesFiles || mentionsFiles(text)
		o.Includes = append(o.Includes, IncludesIn(text)...)
	}
}

func definitionsOf(t *Template) (all []Definition) {
	for name, tree := range t.trees {
		if name == mainTree {
			continue
		}
		start := startOfDefine(t.text[:tree.Root.Pos], name)
		if start < 0 {
			return nil
		}
		var references []string
		for node := range nodesOf(tree.Root) {
			switch n := node.(type) {
			case *parse.StringNode:
				references = append(references, n.Text)
			case *parse.TemplateNode:
				references = append(references, n.Name)
			}
		}
		all = append(all, Definition{strings.Clone(name), start, distinct(references)})
	}
	slices.SortFunc(all, func(a, b Definition) int { return cmp.Compare(a.Start, b.Start) })
	return all
}

// startOfDefine returns the offset of the last `{{ define "name"` in text, or -1. The parser keeps no node for it.
func startOfDefine(text []byte, name string) int {
	const space = " \t\r\n"
	for end := len(text); ; {
		start := bytes.LastIndex(text[:end], []byte(leftDelim))
		if start < 0 {
			return -1
		}
		rest, isDefine := bytes.CutPrefix(bytes.TrimLeft(text[start+len(leftDelim):], "-"+space), []byte("define"))
		if isDefine && bytes.HasPrefix(bytes.TrimLeft(rest, space), []byte(strconv.Quote(name))) {
			return start
		}
		end = start
	}
}

// IncludesIn returns the names that the templates within a value's strings include.
func IncludesIn(v any) (names []string) {
	eachTemplateIn(v, func(text string) { names = append(names, Parse([]byte(text)).Outline.Includes...) })
	return names
}

// UsesFilesIn reports whether a template within a value's strings may use .Files. It need not parse on its own.
func UsesFilesIn(v any) (uses bool) {
	eachTemplateIn(v, func(text string) { uses = uses || mentionsFiles(text) })
	return uses
}

func mentionsFiles(text string) bool { return strings.Contains(text, ".Files") }

func eachTemplateIn(v any, visit func(text string)) {
	switch v := v.(type) {
	case string:
		if strings.Contains(v, leftDelim) {
			visit(v)
		}
	case []any:
		for _, item := range v {
			eachTemplateIn(item, visit)
		}
	case values.Map:
		for _, item := range v {
			eachTemplateIn(item, visit)
		}
	}
}
