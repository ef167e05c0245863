package nested

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// mappedLayer is a layer that was read from the output, as it is moved to the user's files.
type mappedLayer struct {
	*mapper
	read *release.Layer
}

// layer returns a layer of a child with each key and value where it is written.
func (m *mapper) layer(read *release.Layer) *release.Layer {
	if read.Span().File != m.path {
		return read
	}
	mapped, l := mappedLayer{m, read}, new(*read)
	l.Name = strings.ReplaceAll(read.Name, outputName, filepath.Base(m.templateAt(read.Root.Range.Start).name))
	l.Root, l.Gaps, l.Later = mapped.node(read.Root, nil), m.gaps(read.Gaps), nil
	if m.isIncomplete {
		release.UpdateValues(l.Root) // Some of its scalars may have become unknown.
	}
	l.Editor, l.Cursor, l.WithText = mapped.edit, mapped.cursor, nil
	l.Sensitive = read.Sensitive || slices.ContainsFunc(m.layers, func(l *release.Layer) bool { return l.Sensitive })
	if read.Syntax != nil {
		at, _ := m.span(read.Syntax.Range)
		l.Syntax = new(*read.Syntax)
		l.Root.File, l.Root.Range, l.Syntax.Range, l.Syntax.Repair = at.File, at.Range, at.Range, nil
	}
	return l
}

func (l mappedLayer) node(read, parent *values.Node) *values.Node {
	// A template that prints one map after another repeats keys on purpose, so the copy has none that were replaced.
	n := &values.Node{
		Parent: parent, Step: read.Step, Value: read.Value, Cause: read.Cause,
		Text: read.Text, Style: read.Style, KeyText: read.KeyText, KeyStyle: read.KeyStyle,
	}
	l.placeValue(n, read)
	if !read.KeyRange.Empty() {
		l.placeKey(n, read)
	}
	for _, entry := range read.Children {
		n.Children = append(n.Children, l.node(entry, n))
	}
	return n
}

// mayLackInputs reports whether the template builds a scalar, and may have done so without values that cannot be seen:
//
//	host: web.{{ .Values.domain }}    # "web." if domain is in a file that cannot be read
func (l mappedLayer) mayLackInputs(read *values.Node) bool {
	isPrintedScalar := read.File == l.path && len(read.Children) == 0
	if !l.isIncomplete || !isPrintedScalar {
		return false
	}
	_, isPassedOn := l.origins.values[read.Range]
	_, isCopy := l.span(read.Range)
	return !isPassedOn && !isCopy
}

// origin returns the path of the parent's value that a node of the layer is, or nil.
func (l mappedLayer) origin(read *values.Node) values.Path {
	if read.File != l.path || l.read.Assigns != nil { // A set entry is made from a string, and is not that string.
		return nil
	}
	return l.origins.values[read.Range]
}

func (l mappedLayer) placeValue(n, read *values.Node) {
	_, from := l.written(l.origin(read))
	switch {
	case read.File != l.path:
		n.File, n.Range = read.File, read.Range
	case from != nil:
		n.File, n.Range, n.Text, n.Style, n.TypedAt = from.File, from.Range, from.Text, from.Style, from.TypedAt
		n.Anchor, n.Origin, n.Aliased, n.Comment, n.LineComment = from.Anchor, from.Origin, from.Aliased, from.Comment, from.LineComment
	case l.read.Assigns != nil || read.IsUnknown():
		at := l.cause(read.Span())
		if same, isCopy := l.span(read.Range); isCopy {
			at = same
		}
		n.File, n.Range = at.File, at.Range
	default:
		at, isCopy := l.span(read.Range)
		n.File, n.Range = at.File, at.Range
		if !isCopy && len(read.Children) == 0 {
			n.Style = values.Typed // Nobody wrote this text, so it says nothing of what was meant.
		}
	}
	if around, ok := l.origins.scalarAround(read.Range); ok {
		_, from := l.written(around.from)
		n.Sensitive = from != nil && from.Sensitive
	}
	switch {
	case n.IsUnknown():
		n.Text, n.Cause = "", l.whyUnknown(read)
	case n.Parent != nil && l.mayLackInputs(read):
		n.SetUnknown(unseenInParent)
	}
}

func (l mappedLayer) whyUnknown(read *values.Node) *values.Cause {
	around, _ := l.origins.scalarAround(read.Range)
	_, from := l.written(around.from)
	switch value, _ := values.Get(l.values, around.from); {
	case from == nil || !values.IsUnknown(value):
		return read.Cause
	case from.IsUnknown():
		return cmp.Or(from.Cause, read.Cause)
	}
	return emptyDefault
}

func (l mappedLayer) placeKey(n, read *values.Node) {
	if read.KeySpan().File != l.path {
		n.KeyFile, n.KeyRange = read.KeySpan().File, read.KeyRange
		return
	}
	at, isCopy := l.span(read.KeyRange)
	path := l.keyOrigin(read)
	if _, from := l.written(path); from != nil {
		at, n.KeyText, n.KeyStyle, n.Merged = from.KeySpan(), from.KeyText, from.KeyStyle, from.Merged
		n.ReadElsewhere = from.ReadElsewhere || l.mayServeOthers(path)
	} else {
		// Many keys may share the place of the action that prints them, so nothing can be said there of one.
		n.ReadElsewhere = !isCopy
	}
	n.KeyFile, n.KeyRange = at.File, at.Range
}

// mayServeOthers reports whether a key of the parent's may have a use apart from the children that get it.
func (m *mapper) mayServeOthers(path values.Path) bool {
	mayHaveMoreChildren := m.isIncomplete
	return mayHaveMoreChildren || m.parent.Index().IsNamed(path) || m.origins.elsewhere[path.String()]
}

// keyOrigin returns the path of the parent's key that a node's key is, or nil. Here, the template only happens to use the same key:
//
//	replicas: {{ .Values.replicas }}
func (l mappedLayer) keyOrigin(read *values.Node) values.Path {
	path := l.origins.keys[read.KeyRange]
	if _, isCopy := l.span(read.KeyRange); path == nil || (isCopy && l.parent.Index().IsNamed(path)) {
		return nil
	}
	return path
}
