package rendered

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Data is what a template reads, with the place where each part was written. nil is an empty map.
type Data struct {
	// Entries is nil unless it is a map.
	Entries map[string]*Data
	// Node is nil for a map that the deploy tool makes.
	Node *values.Node
	// Layer holds Node. It is nil for what the deploy tool makes.
	Layer *release.Layer

	items []*Data // of a list that the deploy tool makes
	// rest is why a map may have further entries, or nil.
	rest       *values.Cause
	json       string
	encodeOnce sync.Once
}

var notAtHand = &values.Cause{Name: "optional file that Git ignores", Cure: "create it before the check"}

// FromLayer returns the values of a layer. Its maps are open if it may set keys that cannot be seen.
func FromLayer(l *release.Layer) *Data {
	switch {
	case len(l.Gaps) > 0:
		return Merge(Unknown(l.Gaps[0].Cause), FromNode(l, l.Root))
	case l.Syntax != nil:
		return Merge(Unknown(release.SyntaxError), FromNode(l, l.Root))
	case l.Opaque:
		return Unknown(notAtHand)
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

// List returns a list that the deploy tool makes.
func List(items []*Data) *Data {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item.Value()
	}
	return &Data{Node: &values.Node{Value: list}, items: items}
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

// WhyOpen returns why d is unknown or may have further entries, or nil.
func (d *Data) WhyOpen() *values.Cause {
	if d == nil {
		return nil
	}
	return cmp.Or(d.Cause(), d.rest)
}

// Items returns the items of a list.
func (d *Data) Items() []*Data {
	if d.IsMap() {
		return nil
	}
	if d.items != nil {
		return d.items
	}
	items := make([]*Data, len(d.Node.Children))
	for i, item := range d.Node.Children {
		items[i] = FromNode(d.Layer, item)
	}
	return items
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
		case d.IsMap() && d.All()[key] == nil && d.WhyOpen() != nil:
			return Unknown(d.rest)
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
// A map on an unknown value is open: it may have further entries.
func Merge(lower, upper *Data) *Data { return merge(lower, upper, false) }

// Join is like [Merge] for maps of different sources. What is unknown of upper is taken not to replace an entry of lower.
func Join(lower, upper *Data) *Data {
	if lower == nil || upper == nil {
		return cmp.Or(lower, upper)
	}
	joined := &Data{Entries: map[string]*Data{}, rest: cmp.Or(upper.WhyOpen(), lower.WhyOpen())}
	maps.Copy(joined.Entries, lower.Entries)
	for key, entry := range upper.Entries {
		joined.Entries[key] = Merge(lower.Entries[key], entry)
	}
	return joined
}

// MergeUnlessNull is like [Merge], but a null replaces nothing.
func MergeUnlessNull(lower, upper *Data) *Data { return merge(lower, upper, true) }

func merge(lower, upper *Data, skipsNull bool) *Data {
	switch {
	case upper == nil:
		return lower
	case lower == nil:
		return upper
	case !upper.IsMap() && skipsNull && upper.Node.Value == nil:
		return lower
	case !upper.IsMap(), !lower.IsMap() && lower.Cause() == nil:
		return upper
	}
	merged := &Data{Entries: map[string]*Data{}, Node: upper.Node, Layer: upper.Layer, rest: cmp.Or(upper.rest, lower.WhyOpen())}
	if upper.rest == nil {
		maps.Copy(merged.Entries, lower.Entries)
	}
	for key, entry := range upper.Entries {
		merged.Entries[key] = merge(lower.At(key), entry, skipsNull)
	}
	return merged
}

// fields returns d for a job. The maps that the deploy tool makes are taken apart,
// so that the values within them are encoded once for all jobs.
func (d *Data) fields(path []string) (fields []gotemplate.Field) {
	if d == nil {
		return []gotemplate.Field{{Path: path, JSON: "{}"}}
	}
	if d.Node == nil && d.rest == nil && len(d.Entries) > 0 {
		for key, entry := range d.Entries {
			fields = append(fields, entry.fields(append(path[:len(path):len(path)], key))...)
		}
		return fields
	}
	d.encodeOnce.Do(func() {
		text, _ := json.Marshal(d.encodable()) // Helm's reader refuses the numbers that JSON lacks.
		d.json = string(text)
	})
	return []gotemplate.Field{{Path: path, JSON: d.json}}
}

func (d *Data) encodable() any {
	if cause := d.Cause(); cause != nil {
		return values.Map{gotemplate.UnknownKey: cause}
	}
	if d.IsMap() {
		table := values.Map{}
		for key, entry := range d.All() {
			table[key] = entry.encodable()
		}
		if cause := d.WhyOpen(); cause != nil {
			table[gotemplate.UnknownKey] = cause
		}
		return table
	}
	switch value := d.Node.Value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, item := range d.Items() {
			list[i] = item.encodable()
		}
		return list
	case float64:
		return number(value, d.Node.Text)
	}
	return d.Node.Value
}

var wholeNumber = lazyregexp.New(`^-?[1-9]\d*$`)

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
