package terraform

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// isDownloaded reports a file of a module that terraform init has fetched. No check lists such a file, and no fix belongs in it.
func isDownloaded(path string) bool {
	return strings.Contains(filepath.ToSlash(path), "/.terraform/modules/")
}

// moveOutOfDownloads puts all that stands in a module which is not part of the repository on the user's own call of it.
func (r resource) moveOutOfDownloads(rel *release.Release, findings []finding.Finding) {
	var (
		call    source.Span
		foreign []string // folders
	)
	for _, s := range r.scope.chain() {
		if s.call != nil && (isDownloaded(s.dir+"/") || (source.Under(r.Root, r.rootDir) && !source.Under(r.Root, s.dir))) {
			call, foreign = spanOf(s.call.DefRange()), append(foreign, s.dir)
		}
	}
	if len(foreign) == 0 {
		return
	}
	m := mover{call: call, isForeign: func(path string) bool {
		return isDownloaded(path) || slices.ContainsFunc(foreign, func(dir string) bool { return source.Under(dir, path) && !source.Under(r.Root, path) })
	}}
	rel.ID.Declared = m.span(rel.ID.Declared)
	m.gaps(rel.Unfollowed)
	for _, l := range rel.Layers {
		m.layer(l)
	}
	for i, f := range findings {
		findings[i].Span = m.span(f.Span)
		findings[i].Suggestions = slices.DeleteFunc(f.Suggestions, func(s finding.Suggestion) bool { return m.touches(s.Edits) })
	}
}

type mover struct {
	call      source.Span
	isForeign func(path string) bool
}

func (m mover) span(at source.Span) source.Span {
	if at.File != "" && m.isForeign(at.File) {
		return m.call
	}
	return at
}

func (m mover) gaps(gaps []release.Gap) {
	for i, gap := range gaps {
		gaps[i].Span = m.span(gap.Span)
	}
}

func (m mover) touches(edits source.Edits) bool {
	for path := range edits {
		if m.isForeign(path) {
			return true
		}
	}
	return false
}

func (m mover) layer(l *release.Layer) {
	if m.isForeign(l.Root.File) {
		if l.Later = nil; l.Syntax != nil {
			l.Syntax = nil
			l.Hides(m.call, release.SyntaxError)
		}
	}
	l.Root = m.node(l.Root, nil)
	m.gaps(l.Gaps)
	refuse(l, m.touches)
}

// node returns a copy, since the nodes of a file are shared.
func (m mover) node(original, parent *values.Node) *values.Node {
	n := new(*original)
	n.Parent, n.Children = parent, nil
	if m.isForeign(n.File) {
		moveTo(n, m.call)
		n.Replaced, n.Origin, n.MergeKey, n.Style = nil, nil, source.Range{}, values.Typed
	}
	if !n.KeyRange.Empty() {
		setKeySpan(n, m.span(n.KeySpan()))
	}
	if m.span(n.TypedAt) != n.TypedAt {
		n.TypedAt = source.Span{}
	}
	for _, child := range original.Children {
		n.Children = append(n.Children, m.node(child, n))
	}
	return n
}
