package tmplindex

import (
	"bytes"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// A message is recognised by its start, as its end is often computed. Less than minOpening could be anywhere.
const (
	minOpening = 8
	maxOpening = 40
)

// FailSite returns where a template spells out the message of a fail or required, or else at.
// Helm names only the outermost include, while the message is usually in a helper.
func (x *Index) FailSite(message string, at Site) Site {
	opening, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	opening = opening[:min(len(opening), maxOpening)]
	if len(opening) < minOpening {
		return at
	}
	if f := x.templateNamed(at.File); f != nil {
		if slices.ContainsFunc(sitesSpelling(f, opening), func(s Site) bool { return s.Line == at.Line }) {
			return at
		}
	}
	for _, f := range x.templates {
		if !isPartial(f.name) {
			continue
		}
		if sites := sitesSpelling(f, opening); len(sites) > 0 {
			return slices.MinFunc(sites, func(a, b Site) int { return a.Start - b.Start })
		}
	}
	return at
}

func (p *program) templateNamed(name string) *file {
	if i := slices.IndexFunc(p.templates, func(f *file) bool { return f.name == name }); i >= 0 {
		return p.templates[i]
	}
	return nil
}

// sitesSpelling returns the strings and plain texts of a file that hold text.
func sitesSpelling(f *file, text string) (sites []Site) {
	add := func(start, length int) {
		sites = append(sites, site{file: f, start: int32(start), end: int32(start + length)}.public())
	}
	for node := range Parse(f.text).nodes() {
		switch n := node.(type) {
		case *parse.TextNode:
			if i := bytes.Index(n.Text, []byte(text)); i >= 0 {
				add(int(n.Pos)+i, len(text))
			}
		case *parse.StringNode:
			if i := strings.Index(n.Quoted, text); i >= 0 {
				add(int(n.Pos)+i, len(text)) // a raw string may have many lines
			} else if strings.Contains(n.Text, text) {
				add(int(n.Pos), len(n.Quoted))
			}
		}
	}
	return sites
}

// FollowsLookup reports whether lookup is called on the line of at, or before it in the same definition or file.
func (x *Index) FollowsLookup(at Site) bool {
	f := x.templateNamed(at.File)
	if f == nil {
		return false
	}
	line := source.Line(f.text, at.Line)
	return slices.ContainsFunc(Parse(f.text).treesOn(line), func(tree *parse.Tree) bool {
		for node := range nodesOf(tree.Root) {
			if fn, ok := node.(*parse.IdentifierNode); ok && fn.Ident == "lookup" {
				return int(fn.Pos) < line.End
			}
		}
		return false
	})
}

// treesOn returns the trees that have an action, or text other than white space, within r.
func (t *Template) treesOn(r source.Range) (trees []*parse.Tree) {
	for _, tree := range t.trees {
		for node := range nodesOf(tree.Root) {
			if t.isWrittenIn(node, r) {
				trees = append(trees, tree)
				break
			}
		}
	}
	return trees
}

func (t *Template) isWrittenIn(node parse.Node, r source.Range) bool {
	start, length := int(node.Position()), 1
	switch n := node.(type) {
	case *parse.ListNode:
		return false
	case *parse.TextNode:
		length = len(n.Text)
	case *parse.StringNode:
		length = len(n.Quoted)
	}
	common := source.Range{Start: max(start, r.Start), End: min(start+length, r.End)}
	return !common.Empty() && len(bytes.TrimSpace(t.text[common.Start:common.End])) > 0
}

// FilesIncluding lists the template files that include a definition whose name starts with prefix.
func (x *Index) FilesIncluding(prefix string) (names []string) {
	for _, f := range x.templates {
		if slices.ContainsFunc(f.outline.Includes, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
			names = append(names, f.name)
		}
	}
	return names
}

// ComparedTexts returns the strings that a file compares with something other than a value, up to a line, the nearest first.
func (x *Index) ComparedTexts(upTo Site) (texts []string) {
	f := x.templateNamed(upTo.File)
	if f == nil {
		return nil
	}
	line := source.Line(f.text, upTo.Line)
	for _, tree := range Parse(f.text).treesOn(line) {
		for node := range nodesOf(tree.Root) {
			cmd, ok := node.(*parse.CommandNode)
			if !ok || int(cmd.Pos) >= line.End || !comparesTexts(cmd) {
				continue
			}
			for operand := range nodesOf(cmd) {
				if text, ok := operand.(*parse.StringNode); ok {
					texts = append(texts, text.Text)
				}
			}
		}
	}
	slices.Reverse(texts)
	return texts
}

func comparesTexts(cmd *parse.CommandNode) bool {
	isComparison := slices.Contains([]string{"eq", "ne", "has", "contains", "hasPrefix", "hasSuffix"}, functionOf(cmd))
	return isComparison && (strings.Contains(cmd.String(), ".Release.") || !strings.Contains(cmd.String(), ".Values."))
}
