package setflag

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// parseJSON returns the nodes of a JSON value, or nil if Helm refuses it. No text at all is null.
func parseJSON(text *embedded.Text) *values.Node {
	if len(text.Bytes) > 0 && json.Unmarshal(text.Bytes, new(any)) != nil {
		return nil
	}
	root := &values.Node{File: text.File, Style: values.Typed}
	jsonReaderOf(text).fill(root)
	return root
}

// jsonReader finds the ranges in a text that is known to be valid.
type jsonReader struct {
	text    *embedded.Text
	decoder *json.Decoder
}

func jsonReaderOf(text *embedded.Text) jsonReader {
	return jsonReader{text, json.NewDecoder(bytes.NewReader(text.Bytes))}
}

func (r jsonReader) next() (json.Token, source.Range) {
	rest := r.text.Bytes[r.decoder.InputOffset():]
	start := len(r.text.Bytes) - len(bytes.TrimLeft(rest, " \t\r\n,:"))
	token, _ := r.decoder.Token() // It fails only on an empty text, which is null.
	return token, source.Range{Start: start, End: int(r.decoder.InputOffset())}
}

func (r jsonReader) fill(n *values.Node) {
	token, at := r.next()
	switch token {
	case json.Delim('{'):
		table := values.Map{}
		for r.decoder.More() {
			name, keyAt := r.next()
			key := name.(string)
			if _, isRepeated := table[key]; isRepeated { // The last one wins.
				n.Children = slices.DeleteFunc(n.Children, func(child *values.Node) bool { return child.Step == key })
			}
			child := r.child(n, key)
			child.KeyText, child.KeyStyle, child.KeyRange, table[key] = key, values.Typed, r.text.Range(keyAt), child.Value
		}
		n.Value = table
	case json.Delim('['):
		list := []any{}
		for r.decoder.More() {
			list = append(list, r.child(n, len(list)).Value)
		}
		n.Value = list
	default:
		n.Value, n.Text = token, string(r.text.Bytes[at.Start:at.End])
		if text, isString := token.(string); isString {
			n.Text = text
		}
	}
	if _, opens := token.(json.Delim); opens {
		_, closing := r.next()
		at.End = closing.End
	}
	n.Range = r.text.Range(at)
}

func (r jsonReader) child(parent *values.Node, step any) *values.Node {
	child := &values.Node{Parent: parent, Step: step, File: r.text.File, Style: values.Typed}
	parent.Children = append(parent.Children, child)
	r.fill(child)
	return child
}

// jsonEdits gives a node a value, and leaves the text of the parts that stay.
func jsonEdits(n *values.Node, value any) source.Edits {
	edits := source.Edits{}
	var visit func(n *values.Node, value any)
	visit = func(n *values.Node, value any) {
		switch {
		case values.Equal(n.Value, value):
		case hasSameSteps(n, value):
			for _, child := range n.Children {
				item, _ := values.Get(value, values.Path{child.Step})
				visit(child, item)
			}
		default:
			edits[n.File] = append(edits[n.File], source.Edit{Range: n.Range, Text: formatJSON(value)})
		}
	}
	visit(n, value)
	return edits
}

// hasSameSteps reports whether value is a map with the keys of n, or a list of its length.
func hasSameSteps(n *values.Node, value any) bool {
	lacks := func(child *values.Node) bool {
		_, has := values.Get(value, values.Path{child.Step})
		return !has
	}
	size := -1
	switch value := value.(type) {
	case values.Map:
		size = len(value)
	case []any:
		size = len(value)
	}
	return size > 0 && size == len(n.Children) && !slices.ContainsFunc(n.Children, lacks)
}

func formatJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Values have JSON's types.
	return strings.TrimSuffix(text.String(), "\n")
}
