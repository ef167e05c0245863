package rendered

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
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
