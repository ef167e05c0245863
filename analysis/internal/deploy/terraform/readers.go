package terraform

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// protectReaders keeps the layers and the findings of a release from editing what something other than values reads:
//
//	locals { values = { scrape = false } }
//	output "monitoring" { value = local.values }
//
// The values of other releases may change, since those are checked with the edited file.
func (r resource) protectReaders(rel *release.Release, findings []finding.Finding) {
	rel.IsOnlyForValues = r.isOnlyForValues
	for _, l := range rel.Layers {
		refuse(l, r.changesOtherReader)
	}
	for i, f := range findings {
		findings[i].Suggestions = slices.DeleteFunc(f.Suggestions, func(s finding.Suggestion) bool { return r.changesOtherReader(s.Edits) })
	}
}

// refuse keeps a layer from making the edits that isHarmful picks.
func refuse(l *release.Layer, isHarmful func(source.Edits) bool) {
	if edit := l.Editor; edit != nil {
		l.Editor = func(changes ...values.Change) (source.Edits, error) {
			edits, err := edit(changes...)
			if isHarmful(edits) {
				return nil, release.ErrNotEditable
			}
			return edits, err
		}
	}
}

func (c *configuration) isOnlyForValues(key source.Span) bool {
	found := c.readersOf(key, nil)
	return found.inValues > 0 && found.others == 0
}

func (c *configuration) changesOtherReader(edits source.Edits) bool {
	for path, inFile := range edits {
		for _, e := range inFile {
			isLayout := strings.TrimSpace(e.Text+string(c.textAt(source.Span{File: path, Range: e.Range}))) == ""
			if !isLayout && c.readersOf(source.Span{File: path, Range: e.Range}, nil).others > 0 {
				return true
			}
		}
	}
	return false
}

func (c *configuration) textAt(at source.Span) []byte {
	if f := c.files[at.File]; f != nil && at.End <= len(f.Bytes) {
		return f.Bytes[at.Start:at.End]
	}
	return nil
}

// readers counts the places that a change reaches, by following the references in the text.
type readers struct {
	*configuration
	seen map[flow]bool
	// inValues counts those in the values of releases, and others all the rest.
	inValues, others int
}

// flow is a step of the search: a changed path within what an attribute is given.
type flow struct {
	attribute *hclsyntax.Attribute
	path      string
}

// readersOf returns the readers of the text at a place, or of the part at path of the value that it gives.
func (c *configuration) readersOf(at source.Span, path []string) *readers {
	r := &readers{configuration: c, seen: map[flow]bool{}}
	f := c.files[at.File]
	if f == nil || f.body == nil {
		return r
	}
	touches := func(a *hclsyntax.Attribute) bool {
		return a.Range().Start.Byte <= at.End && at.Start <= a.Range().End.Byte
	}
	if !isConfiguration(at.File) {
		for _, a := range f.body.Attributes {
			if touches(a) {
				r.follow(c.modules[c.rootDir], nil, slices.Concat([]string{"var", a.Name}, pathTo(a.Expr, at.Range, path)))
			}
		}
		return r
	}
	m := c.modules[filepath.Dir(at.File)]
	for _, block := range f.body.Blocks {
		for _, a := range block.Body.Attributes {
			// A fix may add or change any attribute of the release itself.
			if touches(a) && (!isRelease(block) || a.Name == "for_each") {
				r.reach(m, block, a, pathTo(a.Expr, at.Range, path))
			}
		}
	}
	return r
}

// pathTo returns the keys that lead, in the value of e, to the text at a place. It adds rest if that is a whole value.
func pathTo(e expression, at source.Range, rest []string) []string {
	holds := func(e expression) bool { return e.Range().Start.Byte <= at.Start && at.End <= e.Range().End.Byte }
	if rangeOf(e.Range()) == at {
		return rest
	}
	var passedOn []expression
	switch e := e.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, entry := range e.Items {
			if key, known := constant(entry.KeyExpr); known && holds(entry.ValueExpr) {
				return append([]string{key}, pathTo(entry.ValueExpr, at, rest)...)
			}
		}
	case *hclsyntax.ParenthesesExpr:
		passedOn = []expression{e.Expression}
	case *hclsyntax.ConditionalExpr:
		passedOn = []expression{e.TrueResult, e.FalseResult}
	case *hclsyntax.FunctionCallExpr:
		if isCall(e, "merge", "try") {
			passedOn = e.Args
		}
	}
	if i := slices.IndexFunc(passedOn, holds); i >= 0 {
		return pathTo(passedOn[i], at, rest)
	}
	return nil
}

func isCall(e *hclsyntax.FunctionCallExpr, names ...string) bool {
	return slices.Contains(names, e.Name) && len(e.Args) > 0 && !e.ExpandFinal
}

// reach records that the part at path of an attribute changes.
func (r *readers) reach(m *module, block *hclsyntax.Block, a *hclsyntax.Attribute, path []string) {
	const maxPath = 32 // Locals that refer to each other would make it ever longer.
	path = path[:min(len(path), maxPath)]
	step := flow{a, strings.Join(path, "\x00")}
	if r.seen[step] || r.others > 0 {
		return
	}
	r.seen[step] = true
	callee := r.callees[block]
	switch {
	case block.Type == "locals":
		r.follow(m, nil, slices.Concat([]string{"local", a.Name}, path))
	case block.Type == "variable" && a.Name == "default":
		r.follow(m, nil, slices.Concat([]string{"var"}, block.Labels, path))
	case block.Type == "variable" && a.Name == "type":
		r.follow(m, nil, slices.Concat([]string{"var"}, block.Labels))
	case a.Name == "for_each" && len(path) > 0: // The instances keep their keys.
		r.follow(m, block, slices.Concat([]string{"each", "value"}, path[1:]))
	case callee != nil && callee.variables[a.Name] != nil:
		r.follow(callee, nil, slices.Concat([]string{"var", a.Name}, path))
	case isRelease(block) && isForValues(a.Name):
		r.inValues++
	default:
		r.others++
	}
}

func isForValues(name string) bool { return name == "values" || slices.Contains(setKinds, name) }

// follow goes on to all that refers to a changed name, in a module or in one of its blocks.
func (r *readers) follow(m *module, only *hclsyntax.Block, changed []string) {
	if m == nil || m.isBroken() {
		r.others++
		return
	}
	for _, block := range m.blocks {
		if only != nil && block.Range() != only.Range() {
			continue
		}
		for _, a := range block.Body.Attributes {
			for _, use := range referencesTo(a.Expr, changed) {
				r.reach(m, block, a, pathTo(a.Expr, use.Range, changed[min(len(use.names), len(changed)):]))
			}
		}
		for _, nested := range block.Body.Blocks {
			if count := len(referencesTo(nested, changed)); isRelease(block) && isForValues(kindOf(nested)) {
				r.inValues += count
			} else {
				r.others += count
			}
		}
	}
}

// reference is the names in an expression such as var.web["image"].
type reference struct {
	source.Range
	names []string
}

// referencesTo returns the references within n to the value with the given names, to a part of it, or to one that holds it.
func referencesTo(n hclsyntax.Node, changed []string) []reference {
	var found []reference
	lookedUp := map[hclsyntax.Node]*hclsyntax.FunctionCallExpr{}
	_ = hclsyntax.VisitAll(n, func(n hclsyntax.Node) hcl.Diagnostics {
		switch n := n.(type) {
		case *hclsyntax.FunctionCallExpr:
			if isCall(n, "lookup") && len(n.Args) > 1 {
				lookedUp[n.Args[0]] = n
			}
		case *hclsyntax.ScopeTraversalExpr:
			use := reference{rangeOf(n.Range()), []string{n.Traversal.RootName()}}
			for i := 1; i < len(n.Traversal); i++ {
				name, _ := stepName(n.Traversal, i)
				use.names = append(use.names, name)
			}
			if call := lookedUp[n]; call != nil {
				if key, known := constant(call.Args[1]); known {
					use = reference{rangeOf(call.Range()), append(use.names, key)}
				}
			}
			if common := min(len(use.names), len(changed)); slices.Equal(use.names[:common], changed[:common]) {
				found = append(found, use)
			}
		}
		return nil
	})
	return found
}
