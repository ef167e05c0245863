package rendered

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Edits turns changes, with paths from base, into edits of the template. Each must lie within the text between two actions.
func (d *Doc) Edits(base *values.Node, changes ...values.Change) (source.Edits, error) {
	if d.pieces == nil {
		return d.Doc.Edits(base, changes...)
	}
	edits, err := d.YAML.Edits(base, changes...)
	if err != nil {
		return nil, err
	}
	if d.strings != nil {
		if _, err := d.Doc.Edits(base, changes...); err != nil {
			return nil, err // It would change an action within a string.
		}
	}
	var mapped []source.Edit
	for _, whole := range edits {
		for _, e := range d.narrowed(whole) {
			inTemplate, ok := d.inTemplate(e)
			if !ok {
				return nil, release.ErrNotEditable
			}
			mapped = append(mapped, inTemplate)
		}
	}
	return d.template.Edits(mapped...)
}

// narrowed turns an edit that only puts quotes around the old text into two insertions, so that the text may be an action.
func (d *Doc) narrowed(e source.Edit) []source.Edit {
	before, after, surrounds := strings.Cut(e.Text, string(d.Text.Bytes[e.Start:e.End]))
	if e.Empty() || !surrounds || before != after {
		return []source.Edit{e}
	}
	return surround(e.Range, before)
}

func surround(r source.Range, quote string) []source.Edit {
	return []source.Edit{embedded.Insert(r.Start, quote), embedded.Insert(r.End, quote)}
}

func (d *Doc) inTemplate(e source.Edit) (source.Edit, bool) {
	for _, p := range d.pieces {
		if p.Copied && holds(p.at, e.Range) && !embedded.HasHole(e.Text) {
			shift := p.Start - p.at.Start
			return source.Edit{Range: source.Range{Start: e.Start + shift, End: e.End + shift}, Text: e.Text}, true
		}
	}
	return e, false
}

func holds(outer, inner source.Range) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

// keepsActions reports whether edits of the file leave the actions of the template alone.
func (d *Doc) keepsActions(edits source.Edits) bool {
	for _, e := range edits[d.Text.File] {
		if !slices.ContainsFunc(d.pieces, func(p piece) bool { return p.Copied && holds(d.template.Range(p.Range), e.Range) }) {
			return false
		}
	}
	return true
}

// guard keeps the editor of a layer that was made from the document's text from changing an action.
func (d *Doc) guard(l *release.Layer) {
	edit := l.Editor
	if edit == nil || d.pieces == nil {
		return
	}
	l.Editor = func(changes ...values.Change) (source.Edits, error) {
		edits, err := edit(changes...)
		if err == nil && !d.keepsActions(edits) {
			return nil, release.ErrNotEditable
		}
		return edits, err
	}
}

// isPlainString reports whether YAML reads text without quotes as that same string.
func isPlainString(text string) bool {
	value, err := yamldoc.ReadPlain(text)
	return err == nil && value == any(text)
}

// editor returns one that changes a printed value where it was written, and leaves the rest to inTemplate.
func (found origins) editor(root *values.Node, isShared func(key string) bool, inTemplate release.Editor) release.Editor {
	return func(changes ...values.Change) (source.Edits, error) {
		all := source.Edits{}
		add := func(edits source.Edits, err error) error {
			for file, list := range edits {
				all[file] = append(all[file], list...)
			}
			return err
		}
		var others []values.Change
		for _, c := range changes {
			n := root.Find(c.Path)
			o, isPrinted := found[n]
			if !isPrinted || !o.isChangedBy(c, n) {
				others = append(others, c)
			} else if err := add(o.edits(c, n, isShared)); err != nil {
				return nil, err
			}
		}
		if len(others) > 0 {
			if err := add(inTemplate(others...)); err != nil {
				return nil, err
			}
		}
		return all, nil
	}
}

// isChangedBy reports whether a change of n is one of the data, and not of a key or a type that the template decides.
func (o origin) isChangedBy(c values.Change, n *values.Node) bool {
	if c.Op != values.Set {
		return o.hasKey
	}
	return n.TypedAt.File == "" || fmt.Sprint(c.Value) != n.Text
}

func (o origin) edits(c values.Change, n *values.Node, isShared func(key string) bool) (source.Edits, error) {
	path := o.Node.Path()
	isRename := c.Op == values.Move && c.To.HasPrefix(c.Path.Parent())
	switch {
	case isShared(path.Key()), c.Op == values.Set && !o.canPrint(c.Value, n):
		return nil, release.ErrNotEditable
	case isRename:
		c.To = path.Parent().Child(c.To[len(c.Path)-1:]...)
	case c.Op != values.Set && c.Op != values.Remove:
		return nil, release.ErrNotEditable
	}
	c.Path = path
	// A string that the template turns into a number stays a string, as the deploy tool may take nothing else.
	if isRetyped := tool.Is(o.Node, values.String) && !tool.Is(n, values.String); isRetyped && values.TypeOf(c.Value).Numeric() {
		return o.Layer.Edits(values.SetTo(path, cmp.Or(c.Spelling, yamldoc.Scalar(c.Value))))
	}
	edits, err := o.Layer.Edits(c)
	// In "tag: {{ .Values.tag }}", quotes around 1.10 in the data are lost again unless the action gets some too.
	text, isString := c.Value.(string)
	if losesQuotes := isString && o.bare.File != "" && needsQuotes(text); err == nil && losesQuotes {
		edits[o.bare.File] = slices.Concat(edits[o.bare.File], surround(o.bare.Range, `"`))
	}
	return edits, err
}

// canPrint reports whether a new value in the data would arrive in the place of n with its own type.
func (o origin) canPrint(value any, n *values.Node) bool {
	t := values.TypeOf(value)
	switch {
	case o.hasKey:
		return true
	case t.Collection(), value == nil:
		return false
	}
	isQuoted := o.bare.File == "" && tool.Is(n, values.String)
	return !isQuoted || t == values.String
}

func needsQuotes(text string) bool {
	return !strings.ContainsAny(text, "\"\\\n") && !isPlainString(text)
}
