package yamldoc

import (
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// tokenEdit makes a single change that replaces one scalar or key in a block. That needs nothing
// else of the text, so it takes no longer in a large file, and works while another line is half typed.
func (f *File) tokenEdit(base *values.Node, changes []values.Change) (edit source.Edit, ok bool) {
	if len(changes) != 1 || len(f.Documents) != 1 {
		return edit, false
	}
	c, root := changes[0], f.Documents[0].Root
	if base != nil && base != root {
		return edit, false
	}
	n := root.Find(c.Path)
	if n == nil || !isOwnBlockEntry(n) {
		return edit, false
	}
	switch c.Op {
	case values.Move:
		edit, ok = f.renameToken(n, c)
	case values.Set:
		edit, ok = f.setToken(n, c)
	}
	return edit, ok && !edit.Empty() && !multiline(string(f.Text[edit.Start:edit.End]))
}

// isOwnBlockEntry reports whether n is an entry of a block that is written once, and not by way of an alias.
func isOwnBlockEntry(n *values.Node) bool {
	if n.Parent == nil || n.Parent.Style == values.Flow {
		return false
	}
	return n.Origin == nil && !n.Merged && len(n.Replaced) == 0
}

// renameToken replaces the key of n, if c moves it to a free key of the same map.
func (f *File) renameToken(n *values.Node, c values.Change) (source.Edit, bool) {
	key := c.To.Key()
	isRename := key != "" && c.To.Parent().Equal(c.Path.Parent())
	isFree := n.Parent.MergeKey.Empty() && n.Parent.Child(key) == nil
	if !isRename || !isFree || !isPlainOrQuoted(n.KeyStyle) {
		return source.Edit{}, false
	}
	if n.KeyStyle != values.Plain {
		return source.Edit{Range: n.KeyRange, Text: quoteLike(n.KeyStyle, key)}, true
	}
	return source.Edit{Range: n.KeyRange, Text: f.firstStyle().key(key)}, true
}

// setToken replaces the scalar n, if c sets it to another scalar of one line.
func (f *File) setToken(n *values.Node, c values.Change) (source.Edit, bool) {
	text, isText := c.Value.(string)
	oldIsToken := isPlainOrQuoted(n.Style) && !values.TypeOf(n.Value).Collection()
	newIsToken := c.Spelling == "" && !values.TypeOf(c.Value).Collection() && !multiline(text)
	if !oldIsToken || !newIsToken || values.Equal(n.Value, c.Value) {
		return source.Edit{}, false
	}
	if isText && n.Style != values.Plain {
		return source.Edit{Range: n.Range, Text: quoteLike(n.Style, text)}, true
	}
	return source.Edit{Range: n.Range, Text: f.firstStyle().inline(c.Value)}, true
}

func isPlainOrQuoted(style values.Style) bool {
	return style == values.Plain || style == values.SingleQuoted || style == values.DoubleQuoted
}
