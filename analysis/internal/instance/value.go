package instance

import (
	"fmt"
	"iter"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Value is a value of an instance, where the user wrote it.
type Value struct {
	*values.Node
	Path     values.Path
	Layer    *release.Layer
	Instance *Instance
}

// Written yields every value of every layer, parents first.
func (in *Instance) Written() iter.Seq[Value] { return slices.Values(in.AllWritten()) }

// AllWritten lists what [Instance.Written] yields. The caller must not change it.
func (in *Instance) AllWritten() []Value {
	in.written.Do(func() { in.written.values = in.listWritten() })
	return in.written.values
}

// listWritten cuts all paths from one array, as a keystroke in a large file needs thousands.
func (in *Instance) listWritten() []Value {
	nodes, steps := 0, 0
	for _, layer := range in.Release.Layers {
		for node := range layer.Root.All() {
			nodes++
			for ; node.Parent != nil; node = node.Parent {
				steps++
			}
		}
	}
	written, paths := make([]Value, 0, nodes), make(values.Path, 0, steps)
	for _, layer := range in.Release.Layers {
		for node := range layer.Root.All() {
			start := len(paths)
			for above := node; above.Parent != nil; above = above.Parent {
				paths = append(paths, above.Step)
			}
			slices.Reverse(paths[start:])
			written = append(written, Value{node, slices.Clip(paths[start:]), layer, in})
		}
	}
	return written
}

// Origin returns the value that supplies the merged one at path.
func (in *Instance) Origin(path values.Path) (Value, bool) {
	if i := slices.Index(path, any("global")); i > 0 {
		// A subchart's globals come from above, where they are set there.
		if v, ok := in.Origin(path[i:]); ok {
			return v, true
		}
	}
	layer, node := in.Release.Origin(path, in.Target.Helm)
	if node == nil || len(path) == 0 {
		return Value{}, false
	}
	return Value{node, path, layer, in}, true
}

// Nearest returns the origin of path, or else of the nearest map around it.
// The value's Node is nil if the user wrote none of them.
func (in *Instance) Nearest(path values.Path) Value {
	for n := len(path); n > 0; n-- {
		if v, ok := in.Origin(path[:n:n]); ok {
			return v
		}
	}
	return Value{}
}

// Enclosing returns the map or list that holds v.
func (v Value) Enclosing() Value { return Value{v.Parent, v.Path.Parent(), v.Layer, v.Instance} }

// Entry returns one of v's children.
func (v Value) Entry(child *values.Node) Value {
	return Value{child, v.Path.Child(child.Step), v.Layer, v.Instance}
}

// Name calls the value by its key.
func (v Value) Name() phrase.Text { return phrase.Key(v.Path) }

// Type returns the type that Helm receives.
func (v Value) Type() values.Type { return values.TypeOf(v.Value) }

// AsString returns the value if it is a string, and "" otherwise.
func (v Value) AsString() string {
	text, _ := v.Value.(string)
	return text
}

// AsTyped returns a scalar's text as the user typed it: "1.10" for the number 1.1.
func (v Value) AsTyped() string {
	if v.Type() == values.String || v.Text == "" {
		return fmt.Sprint(v.Value)
	}
	return v.Text
}

// Default returns the chart's default for the value, or nil.
func (v Value) Default() any {
	def, _ := v.Instance.Default(v.Path)
	return def
}

// HasDefault reports whether the chart's defaults have the key, if only with null.
func (v Value) HasDefault() bool {
	_, ok := v.Instance.Default(v.Path)
	return ok
}

// HasOtherShape reports whether there is a default, and it or the value is a map or list that the other is not.
func (v Value) HasOtherShape() bool { return OtherShape(v.Default(), v.Value) }

// OtherShape is [Value.HasOtherShape] for any default and value.
func OtherShape(def, value any) bool {
	a, b := values.TypeOf(def), values.TypeOf(value)
	if def == nil || a == b || values.IsUnknown(value) {
		return false
	}
	return a.Collection() || b.Collection()
}

// IsChartDefault reports whether the chart's author wrote the value, as a default.
func (v Value) IsChartDefault() bool { return v.Instance.IsChartDefault(v.Path) }

// IsEffective reports whether no higher layer replaces the value.
func (v Value) IsEffective() bool {
	r := v.Instance.Release
	if v.Layer == r.Layers[len(r.Layers)-1] && len(v.Layer.Later) == 0 {
		return true
	}
	_, node := r.Origin(v.Path, v.Instance.Target.Helm)
	return node == v.Node
}

// IsUsed reports whether a template uses exactly this value in one of the given ways.
func (v Value) IsUsed(ways tmplindex.Use) bool { return v.Instance.Uses(v.Path)&ways != 0 }

// ReadAs returns the first read of exactly this value in one of the given ways.
func (v Value) ReadAs(ways tmplindex.Use) (tmplindex.Read, bool) {
	for _, read := range v.Instance.OwnReads(v.Path) {
		if read.Use&ways != 0 {
			return read, true
		}
	}
	return tmplindex.Read{}, false
}

// Reads returns the reads of the value and of the maps around it.
func (v Value) Reads() []tmplindex.Read { return v.Instance.Index().Reads(v.Path) }

var quotingFunctions = []string{"quote", "squote", "toYaml", "toJson", "toRawJson", "b64enc"}

// IsPrintedBare reports whether some template prints the value without quoting or encoding it.
func (v Value) IsPrintedBare() bool {
	return slices.ContainsFunc(v.Reads(), func(r tmplindex.Read) bool {
		quoted := slices.ContainsFunc(r.Pipeline, func(f string) bool { return slices.Contains(quotingFunctions, f) })
		return r.Use&(tmplindex.Printed|tmplindex.Templated) != 0 && !quoted
	})
}

// KeyPlace returns the span that stands for the value's key. A list item has
// none, and takes its first key or else its own text.
func (v Value) KeyPlace() source.Span {
	n := v.Node
	for n.KeyRange.Empty() && len(n.Children) > 0 {
		n = n.Children[0]
	}
	if n.KeyRange.Empty() {
		return n.Span()
	}
	return n.KeySpan()
}
