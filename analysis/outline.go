package analysis

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Symbol is a key or list item of a file.
type Symbol struct {
	Name, Type string   // Type as JSON Schema names it
	Key, Whole Location // Whole contains Key
	// Note says why the value changes nothing, if that is so in every release: "same as the default".
	Note     string
	Children []Symbol
}

// Outline returns the values that a file sets. It needs no render.
func (s *Snapshot) Outline(path string) (symbols []Symbol) {
	for _, layer := range s.layersIn(path) {
		symbols = append(symbols, layer.symbols(layer.Root)...)
	}
	return symbols
}

// sharedLayer is a layer with the releases that have it.
type sharedLayer struct {
	*release.Layer
	readers []*instance.Instance
}

func (s *Snapshot) layersIn(path string) (layers []*sharedLayer) {
	for in := range s.instances(s.links(path)) {
		for _, layer := range in.Release.Layers {
			if layer.Span().File != path {
				continue
			}
			i := slices.IndexFunc(layers, func(other *sharedLayer) bool { return other.Root.Range == layer.Root.Range })
			if i < 0 {
				i, layers = len(layers), append(layers, &sharedLayer{Layer: layer})
			}
			layers[i].readers = append(layers[i].readers, in)
		}
	}
	return layers
}

func (l *sharedLayer) symbols(parent *values.Node) (symbols []Symbol) {
	for _, node := range parent.Children {
		key := node.KeySpan()
		if key.Empty() {
			key = node.Span()
		}
		if isElsewhere := key.File != l.Span().File; node.Merged || key.Empty() || isElsewhere {
			continue
		}
		symbol := Symbol{Name: fmt.Sprint(node.Step), Type: string(values.TypeOf(node.Value)), Key: locationOf(key), Note: l.note(node)}
		if symbol.Whole = symbol.Key; node.Origin == nil && node.File == key.File {
			symbol.Whole.End = max(key.End, node.Range.End)
			symbol.Children = l.symbols(node)
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

const sameAsDefault = "same as the default"

// note says why a value changes nothing. A map's entries speak for themselves.
func (l *sharedLayer) note(node *values.Node) (note string) {
	path := node.Path()
	hasEntries := len(node.Children) > 0 && values.TypeOf(node.Value) == values.Object
	if hasEntries || node.IsUnknown() || path.InList() {
		return ""
	}
	for _, in := range l.readers {
		switch own := noteIn(in, path, node); {
		case own == "":
			return ""
		case note == "", note == own:
			note = own
		case note == sameAsDefault, own == sameAsDefault:
			return "" // the releases have different reasons
		default:
			note = "overridden in every release"
		}
	}
	return note
}

func noteIn(in *instance.Instance, path values.Path, node *values.Node) string {
	winner, there := in.Release.Origin(path, in.Target.Helm)
	if there != nil && there.KeySpan() != node.KeySpan() {
		if values.TypeOf(node.Value) == values.Object {
			return ""
		}
		return "overridden by " + winner.Name
	}
	node = cmp.Or(there, node) // A template may give each release another value.
	def, ok := in.Default(path)
	if !ok || in.IsChartDefault(path) || node.Value == nil {
		return ""
	}
	// Over another layer, repeating the default restores it.
	setters := 0
	for _, layer := range in.Release.Layers {
		if layer.Root.Find(path) != nil || layer.Opaque {
			setters++
		}
	}
	if setters == 1 && reflect.DeepEqual(def, node.Value) {
		return sameAsDefault
	}
	return ""
}
