package setflag

import (
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// syntax is the way in which Helm reads the value of an entry.
type syntax uint8

const (
	setSyntax     syntax = iota // --set and --set-string
	jsonSyntax                  // --set-json
	fileSyntax                  // --set-file: paths, written as for --set-string
	literalSyntax               // --set-literal: all the text, as it is
)

// value returns what Helm receives, if that is known and the entry has no mistake.
func (e Entry) value() (any, bool) {
	if e.Value == nil || e.Value.HasHole() {
		return nil, false
	}
	switch {
	case e.Route == release.File:
		value, err := yamldoc.ReadPlain(e.Value.String())
		return value, err == nil
	case e.syntax == jsonSyntax:
		if root := parseJSON(e.Value); root != nil {
			return root.Value, true
		}
		return nil, false
	case e.syntax == fileSyntax:
		return e.contents()
	}
	if looksLikeJSON.Match(e.Value.Bytes) && e.escaped(e.Value.String())[0] == '{' {
		return nil, false
	}
	return parseValue(e.escaped(e.Value.String()), e.Route)
}

func (e Entry) escaped(text string) string {
	if e.Escape == nil {
		return text
	}
	return e.Escape(text)
}

// fill gives n a value, and nodes for what that holds.
func (e Entry) fill(n *values.Node, value any) {
	if e.syntax == jsonSyntax {
		jsonReaderOf(e.Value).fill(n)
		return
	}
	n.Value = value
	if !values.TypeOf(value).Collection() {
		n.Text = scalarText(value)
		return
	}
	for p, item := range values.All(value) {
		parent := n.Find(p.Parent())
		child := &values.Node{Parent: parent, Step: p[len(p)-1], KeyText: p.Key(), Value: item, File: n.File, Range: n.Range, Style: values.Typed}
		if i, isItem := child.Step.(int); !isItem {
			child.KeyRange, child.KeyStyle = n.Range, values.Typed
		} else if len(p) == 1 && len(e.Items) == len(value.([]any)) {
			child.File, child.Range = e.Items[i].File, e.Items[i].Range
		}
		if !values.TypeOf(item).Collection() {
			child.Text = scalarText(item)
		}
		parent.Children = append(parent.Children, child)
	}
}

func scalarText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return yamldoc.Scalar(value)
}

// contents returns the text of the file, or of each file in the list, that the value names.
func (e Entry) contents() (any, bool) {
	named, ok := parseValue(e.Value.String(), release.SetString)
	if !ok || named == "" {
		return named, ok
	}
	list, isList := named.([]any)
	if !isList {
		return e.read(named.(string))
	}
	for i, path := range list {
		if list[i], ok = e.read(path.(string)); !ok {
			return nil, false
		}
	}
	return list, true
}
