// Package setflag reads and edits entries in the syntax of Helm's --set, which
// most deploy tools pass on to Helm.
package setflag

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

var (
	fromFile = &values.Cause{Name: "value that is set from a file"}
	misread  = &values.Cause{Name: "set entry that Helm cannot read", Cure: "correct it"}
)

// Entry is one assignment, as a deploy tool writes it.
type Entry struct {
	Label string         // for people: "set in main.tf"
	At    source.Span    // the value with its quotes
	Name  *embedded.Text // nil if unknown
	Value *embedded.Text // nil if unknown
	// Cause says why Name or Value is nil.
	Cause *values.Cause
	// Items are the places of the items, where the tool has joined a list of its own into Value.
	Items []source.Span
	// TypedAt is where the entry refers to its value, if that is written elsewhere.
	TypedAt source.Span
	// Route is File for Terraform's literal type: the name is a single key, and the value is YAML.
	Route     release.Route
	Sensitive bool

	// Escape is what the tool does to a value before Helm reads it. It may be nil.
	Escape func(string) string
	// EscapeCommas escapes the commas of a value that is an expression. It may be nil.
	EscapeCommas func() (source.Edits, error)
	// Rewrite changes the entry where it stands. It may be nil.
	Rewrite func(Rewrite) (source.Edits, error)

	bare   bool // a flag without "="
	syntax syntax
	// read gives the text of the file that a value of --set-file names, if that is at hand.
	read func(path string) (string, bool)
}

// InYAML returns the entry of a map with a name and a value, either of which may be missing.
func InYAML(d *tool.Doc, item *values.Node, label string, route release.Route) Entry {
	e := Entry{Label: label, At: d.Span(item), Route: route}
	e.Cause = cmp.Or(d.WhyIncomplete(item), d.WhyUnknown(tool.RawText(item.Child("name"))))
	if item.Child("file") != nil || item.Child("path") != nil {
		e.Cause = cmp.Or(e.Cause, fromFile)
	}
	if name := item.Child("name"); d.String(name) != "" && !d.HasTemplatedLines(item) {
		e.Name, e.At = d.Mask(d.Text.Scalar(name)), d.Span(name)
	}
	if value := item.Child("value"); value != nil && value.Value != nil {
		e.At = d.Span(value)
		if !values.TypeOf(value.Value).Collection() {
			e.Value = d.Mask(d.Text.Scalar(value))
		}
	}
	return e
}

// Rewrite is a change to an entry. A nil Name or Value stays as it is.
type Rewrite struct {
	Name, Value *string
	Route       release.Route
}

// Changes returns the changes that rewrite the name and value of the map at item.
func (to Rewrite) Changes(item values.Path) []values.Change {
	var changes []values.Change
	if to.Name != nil {
		changes = append(changes, values.SetTo(item.Child("name"), *to.Name))
	}
	if to.Value != nil {
		changes = append(changes, values.SetTo(item.Child("value"), *to.Value))
	}
	return changes
}

// Below returns changes with their paths moved below prefix.
func Below(prefix values.Path, changes []values.Change) []values.Change {
	moved := make([]values.Change, len(changes))
	for i, c := range changes {
		c.Path = prefix.Child(c.Path...)
		moved[i] = c
	}
	return moved
}

// MoveToValues removes the entries with the given indexes, and makes changes above all the release's YAML values.
type MoveToValues func(remove []int, changes []values.Change) (source.Edits, error)

// list is the entries of one release.
type list struct {
	entries      []Entry
	layers       []*release.Layer // one for each entry
	below        []*release.Layer
	moveToValues MoveToValues
}

// Append adds a layer for each entry to the release, in order, and reports the entries' mistakes. moveToValues may be nil.
func Append(r *tool.Reader, rel *release.Release, entries []Entry, moveToValues MoveToValues) {
	if r.LinksOnly() {
		return
	}
	l := &list{entries: entries, below: rel.Layers[:len(rel.Layers):len(rel.Layers)], moveToValues: moveToValues}
	below := values.WithoutUnknown((&release.Release{Layers: l.below}).Values(rel.Target.Helm))
	for i, e := range entries {
		layer := e.layer()
		if layer.Assigns != nil {
			layer.Editor = func(changes ...values.Change) (source.Edits, error) { return l.edits(i, changes) }
		}
		l.layers = append(l.layers, layer)
		found, ok := e.mistake()
		if !ok {
			found, ok = l.shapeConflict(i, below)
		}
		if ok {
			found.Code, found.Sensitive = finding.SetSyntax, e.Sensitive
			r.Report(found)
		}
	}
	rel.Layers = append(rel.Layers, l.layers...)
}

// AppendMerged is like [Append] for entries that are parsed apart and then merged with the values,
// so that one for an item replaces the whole list.
func AppendMerged(r *tool.Reader, rel *release.Release, entries []Entry) {
	apart := &release.Release{}
	Append(r, apart, entries, nil)
	var replaced []values.Path
	for _, layer := range apart.Layers {
		if i := slices.IndexFunc(layer.Assigns, values.IsIndex); i >= 0 && !slices.ContainsFunc(replaced, layer.Assigns[:i].Equal) {
			layer.ReplacesList, replaced = true, append(replaced, layer.Assigns[:i])
		}
	}
	rel.Layers = append(rel.Layers, apart.Layers...)
}

func (e Entry) layer() *release.Layer {
	layer := release.OpaqueLayer(cmp.Or(e.TypedAt, e.At), e.Label)
	layer.Route, layer.Sensitive = e.Route, e.Sensitive
	if e.syntax == jsonSyntax {
		layer.Route = release.File // Its types are those of a file.
	}
	if e.Name != nil && e.Route != release.File {
		layer.Cursor = e.cursor
	}
	path, ranges, ok := e.path()
	if !ok {
		layer.Hides(e.At, e.whyUnknown(e.Name))
		return layer
	}
	layer.Opaque, layer.Assigns = false, path
	n := layer.Root
	for i, step := range path {
		child := &values.Node{Parent: n, Step: step, File: e.At.File, Range: e.At.Range, Style: values.Typed}
		if key, isKey := step.(string); isKey {
			child.KeyText, child.KeyStyle, child.KeyRange = key, values.Typed, e.Name.Range(ranges[i])
			if e.Name.File != e.At.File {
				child.KeyFile = e.Name.File
			}
			n.Value = values.Map{}
		} else {
			n.Value = []any{}
		}
		n.Children, n = []*values.Node{child}, child
	}
	if value, known := e.value(); !known || e.isEmptyInList(path) {
		n.SetUnknown(e.whyUnknown(e.Value))
	} else {
		e.fill(n, value)
		n.TypedAt = e.TypedAt
	}
	release.UpdateValues(layer.Root)
	return layer
}

// whyUnknown returns why the entry's name or value cannot be worked out.
func (e Entry) whyUnknown(part *embedded.Text) *values.Cause {
	if part == nil {
		return cmp.Or(e.Cause, misread)
	}
	if e.syntax == fileSyntax && part == e.Value {
		return fromFile
	}
	return cmp.Or(part.CauseIn(part.String()), misread)
}

// isEmptyInList reports whether the entry is like "a[0].b=". Helm keeps or loses that value, depending on what the list holds.
func (e Entry) isEmptyInList(path values.Path) bool {
	return path.InList() && path.Key() != "" && len(e.Value.Bytes) == 0
}

// cursor says which key of the name is being typed.
func (e Entry) cursor(file string, inFile int) (yamldoc.Cursor, bool) {
	name := e.Name.String()
	offset, inName := e.Name.Offset(inFile)
	if !inName || file != e.Name.File || e.Name.HasHole() {
		return yamldoc.Cursor{}, false
	}
	var parent values.Path
	word := source.Range{}
	if dots := allUnescaped(name[:offset], "."); len(dots) > 0 {
		word.Start = dots[len(dots)-1] + 1
		if parent, _, inName = parseName(name[:word.Start-1]); !inName {
			return yamldoc.Cursor{}, false
		}
	}
	word.End = word.Start + indexUnescaped(name[word.Start:], ".[")
	return yamldoc.Cursor{Parent: parent, Word: e.Name.Range(word), HasColon: true}, word.Contains(offset)
}

func (e Entry) path() (values.Path, []source.Range, bool) {
	switch {
	case e.Name == nil || e.bare || e.Name.HasHole():
		return nil, nil, false
	case e.Route == release.File:
		return values.Keys(e.Name.String()), []source.Range{{End: len(e.Name.Bytes)}}, true
	}
	return parseName(e.Name.String())
}
