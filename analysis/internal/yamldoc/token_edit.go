package yamldoc

import (
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// tokenEdit makes a lone change that replaces one scalar or key in a block. That needs nothing
// else of the text, so it takes no longer in a large file, and works while another line is half typed.
func (f *File) tokenEdit(base *values.Node, changes []values.Change) (edit source.Edit, ok bool) {
	if len(changes) != 1 || len(f.Documents) != 1 || base != nil && base != f.Documents[0].Root {
		return edit, false
	}
	c, n := changes[0], f.Documents[0].Root.Find(changes[0].Path)
	if n == nil || n.Parent == nil || n.Parent.Style == values.Flow || n.Origin != nil || n.Merged || len(n.Replaced) > 0 {
		return edit, false
	}
	s := f.manner()
	switch text, isText := c.Value.(string); {
	case c.Op == values.Move && c.To.Key() != "" && c.To.Parent().Equal(c.Path.Parent()):
		edit = source.Edit{Range: n.KeyRange, Text: s.key(c.To.Key())}
		if n.KeyStyle != values.Plain {
			edit.Text = quoteLike(n.KeyStyle, c.To.Key())
		}
		ok = n.KeyStyle < values.Block && n.Parent.MergeKey.Empty() && n.Parent.Child(c.To.Key()) == nil
	case c.Op == values.Set && c.Spelling == "" && !values.TypeOf(c.Value).Collection() && !multiline(text) && !values.Equal(n.Value, c.Value):
		edit = source.Edit{Range: n.Range, Text: s.inline(c.Value)}
		if isText && n.Style != values.Plain {
			edit.Text = quoteLike(n.Style, text)
		}
		ok = n.Style < values.Block && !values.TypeOf(n.Value).Collection()
	}
	return edit, ok && !edit.Empty() && !multiline(string(f.Text[edit.Start:edit.End]))
}

// manner returns the style of the first document.
func (f *File) manner() speller {
	f.styled.Do(func() {
		if f.Err == nil && f.parts[0].exact {
			f.style = f.parts[0].manner()
		}
	})
	return f.style
}
