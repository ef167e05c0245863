package nested

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// edit makes changes in the parent's values if that is where they belong, and otherwise in the text that the output copies.
func (l mappedLayer) edit(changes ...values.Change) (source.Edits, error) {
	if layer, inParent := l.inParent(changes); layer != nil {
		return layer.Edits(inParent...)
	}
	edits, err := l.read.Edits(changes...)
	if err != nil {
		return nil, err
	}
	return l.edits(edits)
}

// inParent returns the changes with the parent's paths, and the one layer that they are all for, or nil.
func (l mappedLayer) inParent(changes []values.Change) (layer *release.Layer, translated []values.Change) {
	for _, c := range changes {
		n, depth := l.read.Root, 0
		for ; depth < len(c.Path) && n.Child(c.Path[depth]) != nil; depth++ {
			n = n.Child(c.Path[depth])
		}
		from := l.origin(n)
		if c.Op != values.Set && !n.KeyRange.Empty() {
			from = l.keyOrigin(n)
		}
		owner, _ := l.written(from)
		if owner == nil || (layer != nil && owner != layer) {
			return nil, nil
		}
		path := from.Child(c.Path[depth:]...)
		if c.Op == values.Move {
			// The maps that the key leaves must have come along with it.
			shared := min(values.SharedPrefix(c.Path, c.To), len(c.Path)-1)
			left := len(c.Path) - shared
			if values.SharedSuffix(c.Path, path) < left {
				return nil, nil
			}
			c.To = path[:len(path)-left].Child(c.To[shared:]...)
		}
		c.Path = path
		layer, translated = owner, append(translated, c)
	}
	return layer, translated
}

// edits moves edits of the output to the text that it copies. Each must stay within a line.
func (m *mapper) edits(read source.Edits) (source.Edits, error) {
	moved := source.Edits{}
	for file, edits := range read {
		for _, e := range edits {
			at, isCopy := source.Span{File: file, Range: e.Range}, true
			if file == m.path {
				at, isCopy = m.span(e.Range)
				isCopy = isCopy && e.End <= source.LineAt(m.text, e.Start).End
			}
			if !isCopy {
				return nil, release.ErrNotEditable
			}
			moved[at.File] = append(moved[at.File], source.Edit{Range: at.Range, Text: e.Text})
		}
	}
	return moved, nil
}

// cursor says what is being typed in a map of the parent's that the child gets.
func (l mappedLayer) cursor(file string, offset int) (yamldoc.Cursor, bool) {
	for _, layer := range l.layers {
		if layer.Cursor == nil {
			continue
		}
		c, ok := layer.Cursor(file, offset)
		if !ok {
			continue
		}
		// Parents come first, so this finds the outermost map. What lies below it has the same keys on both sides.
		for _, n := range slices.AppendSeq([]*values.Node{l.read.Root}, l.read.Root.All()) {
			if from := l.origin(n); len(from) > 0 && c.Parent.HasPrefix(from) {
				c.Parent = n.Path().Child(c.Parent[len(from):]...)
				return c, true
			}
		}
	}
	return yamldoc.Cursor{}, false
}
