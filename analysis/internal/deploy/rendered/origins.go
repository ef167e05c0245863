package rendered

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// origins holds the nodes of a layer that were printed from the data.
type origins map[*values.Node]origin

type origin struct {
	*Data
	hasKey bool // the key was printed too, as by toYaml
	// bare is the action that prints the value without quotes, or zero.
	bare source.Span
}

func (d *Data) isWritten() bool { return d != nil && d.Layer != nil && d.Cause() == nil }

// Trace moves the nodes of a layer, which is made from base, to where their values were written.
func (d *Doc) Trace(l *release.Layer, base *values.Node) *release.Layer {
	if d.pieces == nil && d.strings == nil {
		return l
	}
	l.Root.Range = forwards(l.Root.Range)
	for n := range l.Root.All() {
		n.Range = forwards(n.Range)
	}
	d.notePrintedKeys(l.Root, base)
	found := origins{}
	d.trace(l.Root, base, found)
	if l.Editor != nil {
		l.Editor = found.editor(l.Root, d.isShared, func(changes ...values.Change) (source.Edits, error) { return d.Edits(base, changes...) })
	}
	return l
}

// trace looks for the origins below a node of a layer. parsed is that node in the document.
func (d *Doc) trace(n, parsed *values.Node, found origins) {
	itemsSoFar := map[source.Range]int{} // of each piece
	for _, child := range parsed.Children {
		copied := n.Child(child.Step)
		if copied == nil {
			continue
		}
		// An entry or item of a collection that one action prints, as in {{ toYaml .Values.resources }}.
		step, whole := child.Step, d.pieceAt(child.KeyRange.Start)
		if values.IsIndex(step) {
			whole = d.pieceAt(child.Range.Start)
			step = itemsSoFar[whole.at]
			itemsSoFar[whole.at]++
		}
		if from := d.printedBy(whole).At(step); from.standsFor(copied) {
			found.moveTree(copied, from)
		} else if o := d.originOf(child); o.isPrintedAs(copied) {
			found.moveScalar(copied, o)
		} else {
			d.trace(copied, child, found)
		}
	}
}

// notePrintedKeys tells each scalar below a node of a layer which keys of the data it holds. parsed is that node in the document.
func (d *Doc) notePrintedKeys(n, parsed *values.Node) {
	for _, child := range parsed.Children {
		if copied := n.Child(child.Step); copied != nil && isScalar(copied) {
			copied.PrintedKeys = d.printedKeys(child)
		} else if copied != nil {
			d.notePrintedKeys(copied, child)
		}
	}
}

func (d *Doc) printedKeys(n *values.Node) (keys []string) {
	var pieces []gotemplate.Piece
	if text, isString := n.Value.(string); isString && d.strings != nil && strings.Contains(text, "{{") {
		pieces = slices.Clone(d.strings.run(text).Pieces)
	}
	for p := d.pieceAt(n.Range.Start); !p.at.Empty() && p.at.Start < n.Range.End; p = d.pieceAt(p.at.End) {
		pieces = append(pieces, p.Piece)
	}
	for _, p := range pieces {
		if key := p.From.Key(); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// originOf returns the part of the data that is all of a scalar. Its Data is nil if there is none.
func (d *Doc) originOf(n *values.Node) origin {
	if text, isString := n.Value.(string); isString && d.strings != nil && strings.Contains(text, "{{") {
		return origin{Data: d.strings.originOf(text)}
	}
	only, isOnly := d.onlyPieceOf(n)
	if !isOnly {
		return origin{}
	}
	o := origin{Data: d.printedBy(only)}
	if n.Style == values.Plain {
		o.bare = d.template.Span(only.Range)
	}
	return o
}

func (d *Doc) isShared(key string) bool {
	sharedIn := func(s *Scope) bool { return s != nil && s.IsShared != nil && s.IsShared(key) }
	return sharedIn(&d.scope) || sharedIn(d.strings)
}

func (d *Doc) printedBy(p piece) *Data {
	if len(p.From) == 0 {
		return nil
	}
	return d.scope.Data.At(p.From...)
}

// standsFor reports whether n has the value of d.
func (d *Data) standsFor(n *values.Node) bool {
	return d.isWritten() && values.Equal(d.Value(), n.Value)
}

// isPrintedAs reports whether a scalar has the text of d, in whichever type.
func (d *Data) isPrintedAs(n *values.Node) bool {
	if isWrittenScalar := d.isWritten() && !d.IsMap() && isScalar(d.Node); !isWrittenScalar || !isScalar(n) {
		return d.standsFor(n)
	}
	return d.standsFor(n) || slices.Contains([]string{fmt.Sprint(d.Value()), d.Node.Text, asHelmfilePrints(d.Node)}, n.Text)
}

func isScalar(n *values.Node) bool {
	return n.Value != nil && !n.IsUnknown() && !values.TypeOf(n.Value).Collection()
}

// asHelmfilePrints returns a number as helmfile prints it, and otherwise "".
func asHelmfilePrints(n *values.Node) string {
	if value, isNumber := n.Value.(float64); isNumber {
		return number(value, n.Text).String()
	}
	return ""
}

// onlyPieceOf returns the piece that has written all of a scalar, apart from its quotes.
func (d *Doc) onlyPieceOf(n *values.Node) (piece, bool) {
	content := n.Range
	if n.Style == values.SingleQuoted || n.Style == values.DoubleQuoted {
		content = source.Range{Start: content.Start + 1, End: content.End - 1}
	}
	p := d.pieceAt(content.Start)
	isCollection := values.TypeOf(n.Value).Collection()
	return p, !isCollection && content.Start < content.End && content.End <= p.at.End
}

func (found origins) move(n *values.Node, to origin) {
	n.KeyFile = cmp.Or(n.KeyFile, n.File)
	n.File, n.Range, n.Text = to.Node.File, to.Node.Range, to.Node.Text
	if n.Style != values.Typed {
		n.Style = to.Node.Style
	}
	if to.hasKey {
		n.KeyFile, n.KeyRange, n.KeyText, n.KeyStyle = to.Node.KeyFile, to.Node.KeyRange, to.Node.KeyText, to.Node.KeyStyle
	}
	if n.KeyFile == n.File || n.KeyRange.Empty() {
		n.KeyFile = ""
	}
	found[n] = to
}

// moveScalar moves a value that an action prints. The template decides its type, unless YAML has changed its text before that:
//
//	tag: 1.10                    # in the data
//	tag: "{{ .Values.tag }}"     # gives "1.1"
func (found origins) moveScalar(n *values.Node, to origin) {
	at, style, keepsText := n.Span(), n.Style, to.IsMap() || n.Text == to.Node.Text
	if found.move(n, to); keepsText {
		n.TypedAt, n.Style = at, style
	}
}

func (found origins) moveTree(n *values.Node, to *Data) {
	found.move(n, origin{Data: to, hasKey: true})
	for _, child := range n.Children {
		if from := to.At(child.Step); from.isWritten() {
			found.moveTree(child, from)
		}
	}
}

// TraceSet is like [Doc.Trace] for the layer of a set entry. value is the scalar that the entry assigns, or nil.
func (d *Doc) TraceSet(l *release.Layer, value *values.Node) {
	if value == nil || l.Assigns == nil {
		return
	}
	n, o := l.Root.Find(l.Assigns), d.originOf(value)
	if n == nil {
		return
	}
	if n.PrintedKeys = d.printedKeys(value); !isScalar(n) || !o.isPrintedAs(n) {
		return
	}
	found := origins{}
	o.bare = source.Span{} // --set reads the text, with or without quotes around it.
	found.moveScalar(n, o)
	if l.Editor != nil {
		l.Editor = found.editor(l.Root, d.isShared, l.Editor)
	}
}
