package rendered

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Data is what a template reads, with the place where each part was written. nil is an empty map.
type Data struct {
	// Entries is nil unless it is a map.
	Entries map[string]*Data
	// Node is nil for a map that the deploy tool makes.
	Node *values.Node
	// Layer holds Node. It is nil for what the deploy tool makes.
	Layer *release.Layer

	json string // once it has been asked for
}

// FromLayer returns the values of a layer. They are unknown if it may set keys that cannot be seen.
func FromLayer(l *release.Layer) *Data {
	switch {
	case len(l.Gaps) > 0:
		return Unknown(l.Gaps[0].Cause)
	case l.Syntax != nil:
		return Unknown(release.SyntaxError)
	case l.Root.Value == nil:
		return nil
	}
	return FromNode(l, l.Root)
}

// FromNode returns the value of a node of a layer.
func FromNode(l *release.Layer, n *values.Node) *Data {
	d := &Data{Node: n, Layer: l}
	if _, isMap := n.Value.(values.Map); isMap {
		d.Entries = make(map[string]*Data, len(n.Children))
		for _, child := range n.Children {
			d.Entries[child.Step.(string)] = FromNode(l, child)
		}
	}
	return d
}

// Map returns a map that the deploy tool makes.
func Map(entries map[string]*Data) *Data { return &Data{Entries: entries} }

// String returns a string that the deploy tool makes.
func String(text string) *Data { return &Data{Node: &values.Node{Value: text, Text: text}} }

// Strings returns a list of strings that the deploy tool makes.
func Strings(texts []string) *Data {
	list := &values.Node{Value: []any{}}
	for i, text := range texts {
		list.Children = append(list.Children, &values.Node{Step: i, Value: text, Text: text})
	}
	release.UpdateValues(list)
	return &Data{Node: list}
}

// Unknown returns a value that cannot be worked out.
func Unknown(cause *values.Cause) *Data {
	return &Data{Node: &values.Node{Value: values.Unknown{}, Cause: cause}}
}

// IsMap reports whether d is a map.
func (d *Data) IsMap() bool { return d == nil || d.Node == nil || d.Entries != nil }

// Cause returns why d is unknown, or nil.
func (d *Data) Cause() *values.Cause {
	if d.IsMap() || !d.Node.IsUnknown() {
		return nil
	}
	return cmp.Or(d.Node.Cause, release.SyntaxError)
}

// Value returns d as Helm's reader would.
func (d *Data) Value() any {
	if !d.IsMap() {
		return d.Node.Value
	}
	table := values.Map{}
	for key, entry := range d.All() {
		table[key] = entry.Value()
	}
	return table
}

// All returns the entries of a map, which the caller must not change.
func (d *Data) All() map[string]*Data {
	if d == nil {
		return nil
	}
	return d.Entries
}

// At returns the part at a path, or nil if there is none. Each part of an unknown value is unknown.
func (d *Data) At(path ...any) *Data {
	for _, step := range path {
		key, _ := step.(string)
		switch {
		case d.Cause() != nil:
			return d
		case d.IsMap():
			d = d.All()[key]
		case d.Node.Child(step) == nil:
			return nil
		default:
			d = FromNode(d.Layer, d.Node.Child(step))
		}
	}
	return d
}

// Merge lays upper over lower. Maps are merged, and all else is replaced.
func Merge(lower, upper *Data) *Data {
	switch {
	case upper == nil:
		return lower
	case lower.Cause() != nil && upper.IsMap():
		return lower
	case lower == nil || !lower.IsMap() || !upper.IsMap():
		return upper
	}
	merged := &Data{Entries: map[string]*Data{}, Node: upper.Node, Layer: upper.Layer}
	maps.Copy(merged.Entries, lower.Entries)
	for key, entry := range upper.Entries {
		merged.Entries[key] = Merge(merged.Entries[key], entry)
	}
	return merged
}

// fields returns d for a job. The maps that the deploy tool makes are taken apart,
// so that the values within them are encoded once for all jobs.
func (d *Data) fields(path []string) (fields []gotemplate.Field) {
	if d == nil {
		return []gotemplate.Field{{Path: path, JSON: "{}"}}
	}
	if d.Node == nil && len(d.Entries) > 0 {
		for key, entry := range d.Entries {
			fields = append(fields, entry.fields(append(path[:len(path):len(path)], key))...)
		}
		return fields
	}
	if d.json == "" {
		text, _ := json.Marshal(d.encodable()) // Helm's reader refuses the numbers that JSON lacks.
		d.json = string(text)
	}
	return []gotemplate.Field{{Path: path, JSON: d.json}}
}

func (d *Data) encodable() any {
	if cause := d.Cause(); cause != nil {
		return values.Map{gotemplate.UnknownKey: intern(cause)}
	}
	if d.IsMap() {
		table := values.Map{}
		for key, entry := range d.All() {
			table[key] = entry.encodable()
		}
		return table
	}
	switch value := d.Node.Value.(type) {
	case []any:
		list := make([]any, len(d.Node.Children))
		for i, item := range d.Node.Children {
			list[i] = FromNode(nil, item).encodable()
		}
		return list
	case float64:
		return number(value, d.Node.Text)
	}
	return d.Node.Value
}

var wholeNumber = regexp.MustCompile(`^-?[1-9]\d*$`)

// number keeps apart what Helm's reader does not: 1000000 is a whole number to helmfile, and 1e6 is not.
func number(value float64, written string) json.Number {
	if wholeNumber.MatchString(written) {
		return json.Number(written) // It may have more digits than value holds.
	}
	if whole, err := strconv.ParseInt(strings.ReplaceAll(written, "_", ""), 0, 64); err == nil {
		return json.Number(strconv.FormatInt(whole, 10))
	}
	return json.Number(strconv.FormatFloat(value, 'e', -1, 64))
}
