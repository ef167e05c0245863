package release

import (
	"errors"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Editor turns changes into edits, in the syntax of a deploy tool.
type Editor func(changes ...values.Change) (source.Edits, error)

// ErrNotEditable is returned for a change that the deploy tool's syntax leaves no clean way to make.
var ErrNotEditable = errors.New("this change cannot be written here")

// Edits turns changes, with paths from the root of the values, into edits of files.
// A value that the route cannot express moves its entry to where it can be, precedence kept.
// It refuses to replace or remove text whose value is unknown. Such text may move.
func (l *Layer) Edits(changes ...values.Change) (source.Edits, error) {
	if l.Editor == nil || slices.ContainsFunc(changes, l.losesUnknown) {
		return nil, ErrNotEditable
	}
	return l.Editor(changes...)
}

func (l *Layer) losesUnknown(c values.Change) bool {
	switch c.Op {
	case values.Set:
		return values.HoldsUnknown(c.Value) || l.overwritesUnknown(c.Path)
	case values.Remove:
		return l.holdsUnknown(l.Root.Find(c.Path))
	case values.Move:
		return !c.To.Overlaps(c.Path) && l.movesOntoUnknown(l.Root.Find(c.Path), c.To)
	case values.MergeDuplicates:
		n := l.Root.Find(c.Path)
		return n != nil && slices.ContainsFunc(n.Replaced, l.holdsUnknown)
	default:
		return slices.ContainsFunc(l.roots(4), l.holdsUnknown)
	}
}

// overwritesUnknown reports whether a new value at path takes the place of an unknown one, at, above or below it.
func (l *Layer) overwritesUnknown(path values.Path) bool {
	n := l.Root
	for _, step := range path {
		if n = n.Child(step); n == nil || n.IsUnknown() {
			return n != nil
		}
	}
	return l.holdsUnknown(n)
}

// movesOntoUnknown allows for a map, which is merged with the one that it moves onto.
func (l *Layer) movesOntoUnknown(moved *values.Node, to values.Path) bool {
	isMap := func(n *values.Node) bool { return n != nil && values.TypeOf(n.Value) == values.Object }
	if !isMap(moved) || !isMap(l.Root.Find(to)) {
		return l.overwritesUnknown(to)
	}
	return slices.ContainsFunc(moved.Children, func(child *values.Node) bool { return l.movesOntoUnknown(child, to.Child(child.Step)) })
}

// holdsUnknown reports whether a value or a key in n, which may be nil, is unknown.
func (l *Layer) holdsUnknown(n *values.Node) bool {
	if n == nil {
		return false
	}
	hasGap := slices.ContainsFunc(l.Gaps, func(g Gap) bool { return g.File == n.File && n.Range.Start <= g.Start && g.Start < n.Range.End })
	return hasGap || values.HoldsUnknown(n.Value)
}
