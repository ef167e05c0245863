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
		leavesRepository := source.Under(r.Root, r.rootDir) && !source.Under(r.Root, s.dir)
		if s.call != nil && (isDownloaded(s.dir+"/") || leavesRepository) {
			call, foreign = spanOf(s.call.DefRange()), append(foreign, s.dir)
		}
	}
	if len(foreign) == 0 {
		return
	}
	isInForeignDir := func(path string) bool {
		return source.UnderAny(foreign, path) && !source.Under(r.Root, path)
	}
	mover{
		moves: func(path string) bool { return isDownloaded(path) || isInForeignDir(path) },
		to:    func(source.Span) source.Span { return call },
	}.release(rel, findings)
}

// moveToAskedName gives a file that symbolic links put in several folders the name that was asked about.
// It is not edited, since it may have other readers in each folder.
func (r resource) moveToAskedName(rel *release.Release, findings []finding.Finding) {
	same := r.SameFile
	if same == nil {
		return
	}
	isTerraforms := func(path string) bool { return r.files[path] != nil && r.files[path].body != nil }
	if slices.ContainsFunc(rel.Inputs, func(path string) bool { return slices.Contains(same.Names, path) }) {
		rel.Inputs = append(slices.Clip(rel.Inputs), same.Path)
	}
	mover{
		moves: func(path string) bool {
			return slices.Contains(same.Names, path) || (path == same.Path && isTerraforms(path))
		},
		to:        func(at source.Span) source.Span { return source.Span{File: same.Path, Range: at.Range} },
		keepsText: true,
	}.release(rel, findings)
}

// mover changes the places of all that stands in some files, and refuses to edit those.
type mover struct {
	moves func(path string) bool
	to    func(source.Span) source.Span
	// keepsText reports that the new places have the same text.
	keepsText bool
}

func (m mover) release(rel *release.Release, findings []finding.Finding) {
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

func (m mover) span(at source.Span) source.Span {
	if at.File != "" && m.moves(at.File) {
		return m.to(at)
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
		if m.moves(path) {
			return true
		}
	}
	return false
}

func (m mover) layer(l *release.Layer) {
	if m.moves(l.Root.File) && !m.keepsText {
		if l.Later = nil; l.Syntax != nil {
			l.Syntax = nil
			l.Hides(l.Span(), release.SyntaxError)
		}
	}
	l.Root = m.node(l.Root, nil)
	m.gaps(l.Gaps)
	refuse(l, m.touches)
}

// node returns a copy, since the nodes of a file are shared.
func (m mover) node(original, parent *values.Node) *values.Node {
	n := new(*original)
	n.Parent, n.Children, n.TypedAt = parent, nil, m.span(n.TypedAt)
	if m.moves(n.File) {
		moveTo(n, m.to(n.Span()))
		if !m.keepsText {
			n.Replaced, n.Origin, n.MergeKey, n.Style = nil, nil, source.Range{}, values.Typed
		}
	}
	if key := original.KeySpan(); key.Empty() {
		n.KeyFile = ""
	} else {
		setKeySpan(n, m.span(key))
	}
	for _, child := range original.Children {
		n.Children = append(n.Children, m.node(child, n))
	}
	return n
}
