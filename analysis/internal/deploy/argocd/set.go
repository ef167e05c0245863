package argocd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// maxRows is how many Applications of one set are read.
const maxRows = 5000

var tooManyRows = &values.Cause{Name: fmt.Sprintf("ApplicationSet with more than %d Applications", maxRows), Cure: "split it"}

// set is an ApplicationSet.
type set struct {
	resource.Reader
	spec resource.Stack
	// hidden is why it may have further parts, or nil.
	hidden *values.Cause
	// place is zero unless Kustomize has made it.
	place toolversion.Place
	// inputs are the other files that it is written in.
	inputs []string
	// instance tells it from the same set with other values, or is "".
	instance string

	isShared func(key string) bool
	// wantedFiles spares a Git generator the files of the rows that are not wanted.
	wantedFiles func() (paths []string, isNarrowed bool)
}

func (s set) usesGoTemplates() bool { return s.spec.Field("goTemplate") == "true" }

func (s set) declare() {
	if len(s.spec) == 0 {
		return
	}
	s.isShared, s.wantedFiles = s.namedByOwnFields(), sync.OnceValues(s.WantedInputs)
	owner := s.spec.Topmost("generators")
	generators, count := tool.Items(owner.Node, "generators"), 0
	for i, n := range generators {
		g := generator{set: s, doc: rendered.Plain(owner.Doc), node: n}
		rows := g.rows()
		if count+len(rows) > maxRows {
			rows = rows[:maxRows-count]
			s.NotFollowed(owner.KeySpan(n.Parent), tooManyRows)
		}
		count += len(rows)
		// Rows that are not wanted may be left out, so a row is identified by its label and not by its index.
		sameLabel := map[string]int{}
		for _, r := range rows {
			sameLabel[r.label]++
			id := fmt.Sprint(i, sameLabel[r.label])
			if len(generators) > 1 {
				r.label = joinLabels(fmt.Sprint("generator ", i+1), r.label)
			}
			s.declareRow(id, r, resource.Object{Doc: owner.Doc, Node: g.settings().Child("template")})
		}
	}
	// The template is still checked if the generators are hidden, or are yet to be written.
	if count == 0 && (s.hidden != nil || len(generators) == 0) {
		s.declareRow("", unknownRow(owner.KeySpan(owner.Node), cmp.Or(s.hidden, unknownGenerator)), resource.Object{})
	}
}

// declareRow declares the Application of a row. override is the generator's own template, and may have no node.
func (s set) declareRow(id string, r row, override resource.Object) {
	r.inputs, r.mayNotExist = slices.Concat(s.inputs, r.inputs), r.mayNotExist || s.hidden != nil
	if r.isCluster {
		// The index knows no clusters, and so not which files this row needs.
		defer func(wanted []tool.Key) { s.Wanted = wanted }(s.Wanted)
		s.Wanted = nil
	}
	own, instance := top(s.spec), joinLabels(s.instance, r.label)
	s.Expand(fmt.Sprint(own.Span(own.Node).Start, " ", id, " ", r.label), instance, func() {
		rendered.EachBranch(func(b *rendered.Branch) {
			declare := func() { s.application(r, override, b).declare() }
			if b.IsAlternative() {
				r.mayNotExist = true
				b.Expand(s.Reader.Reader, "", instance, declare)
			} else {
				declare()
			}
		})
	})
}

// application renders the template for a row.
func (s set) application(r row, override resource.Object, branch *rendered.Branch) application {
	a := application{Reader: s.Reader, hidden: s.hidden, place: s.place, row: r, templates: map[*tool.Doc]*rendered.Doc{}}
	scope, parts := s.scope(r.params), below(s.spec, "template")
	scope.Branch = branch
	if override.Node != nil {
		parts, a.generatorSpec = append(parts, override), override.At("spec")
	}
	for i, part := range parts {
		doc := scope.Strings(rendered.Plain(part.Doc))
		parts[i].Doc, a.templates[doc.Doc] = doc.Doc, doc
	}
	if owner := s.spec.Topmost("templatePatch"); tool.Is(owner.At("templatePatch"), values.String) {
		text := owner.At("templatePatch")
		patch := scope.Strings(rendered.Plain(asPatch(owner.Doc))).Embedded(text)
		patch.ReportBroken(s.Reader.Reader)
		s.ReportSyntax(patch.Doc)
		parts, a.templates[patch.Doc] = append(parts, resource.Object{Doc: patch.Doc, Node: patch.Root()}), patch
		if mayPatchSource(text.Text) {
			a.hidden = cmp.Or(a.hidden, patch.WhyIncomplete(patch.Root()))
		}
	}
	for _, part := range parts {
		if name, known := part.Lookup(part.Node, "metadata", "name"); name != "" || !known {
			a.name = name
		}
	}
	a.spec = below(parts, "spec")
	return a
}

// mayPatchSource reports whether the text of a templatePatch names a source, or prints parts that may be one.
func mayPatchSource(text string) bool {
	return slices.ContainsFunc([]string{"source", "toYaml", "Json"}, func(word string) bool { return strings.Contains(text, word) })
}

func (s set) scope(params *rendered.Data) rendered.Scope {
	scope := rendered.Scope{Reader: s.Reader.Reader, Tool: gotemplate.ArgoCD, Data: params, IsShared: s.isShared}
	if !s.usesGoTemplates() {
		scope.Evaluate = func(text string) []gotemplate.Piece { return substitute(text, params, s.hidden) }
	}
	options := tool.Items(s.spec.Topmost("goTemplateOptions").Node, "goTemplateOptions")
	failsOnMissingKey := slices.ContainsFunc(options, func(n *values.Node) bool { return n.Text == "missingkey=error" })
	scope.AllowsMissingKeys = !failsOnMissingKey && s.hidden == nil
	return scope
}

var parameterTag = lazyregexp.New(`\{\{\s*(.*?)\s*\}\}`)

// substitute works out a template in the older syntax, in which {{name}} stands for a parameter. Any other tag
// stays as it is, unless something hidden may supply it or change the syntax.
func substitute(text string, params *rendered.Data, hidden *values.Cause) (pieces []gotemplate.Piece) {
	done := 0
	copyUpTo := func(end int) {
		if done < end {
			pieces = append(pieces, gotemplate.Piece{Range: source.Range{Start: done, End: end}, Copied: true})
		}
	}
	for _, m := range parameterTag.FindAllStringSubmatchIndex(text, -1) {
		name, at := text[m[2]:m[3]], source.Range{Start: m[0], End: m[1]}
		param := params.At(name)
		if isForHelm := strings.HasPrefix(name, ".") || strings.Contains(name, " "); param == nil || isForHelm {
			if hidden == nil {
				continue
			}
			param = rendered.Unknown(hidden)
		}
		copyUpTo(at.Start)
		if done = at.End; param.Cause() != nil {
			pieces = append(pieces, gotemplate.Piece{Range: at, Cause: param.Cause()})
		} else {
			pieces = append(pieces, gotemplate.Piece{Range: at, Text: fmt.Sprint(param.Value()), From: values.Keys(name)})
		}
	}
	copyUpTo(len(text))
	return pieces
}

// namedByOwnFields returns a test of whether a parameter may also decide something other than values, such as a name or a path.
func (s set) namedByOwnFields() func(key string) bool {
	var tests []func(string) bool
	for _, part := range s.spec {
		text, _ := s.Read(part.Text.File) // Without the text nothing can be edited.
		at := part.Span(part.Node).Range
		at = source.Range{Start: min(at.Start, len(text)), End: min(max(at.Start, at.End), len(text))}
		tests = append(tests, rendered.NamedOutside(text, at, func() []source.Range { return valuesIn(part.Doc, part.Node) }))
	}
	return func(key string) bool {
		return slices.ContainsFunc(tests, func(names func(string) bool) bool { return names(key) })
	}
}

// valuesIn returns where the sources below a node are given values.
func valuesIn(doc *tool.Doc, root *values.Node) (ranges []source.Range) {
	for n := range root.All() {
		switch {
		case n.Parent.Step == "helm" && slices.Contains([]any{"values", "valuesObject", "parameters"}, n.Step):
			ranges = append(ranges, doc.Span(n).Range)
		case n.Step == "templatePatch" && tool.Is(n, values.String):
			patch := doc.With(tool.Dialect{Templated: true}).Embedded(n)
			ranges = append(ranges, valuesIn(patch, patch.Root())...)
		}
	}
	return ranges
}
