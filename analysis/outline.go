package analysis

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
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
	*model.Layer
	readers []*subject.Subject
}

func (s *Snapshot) layersIn(path string) (layers []*sharedLayer) {
	found := s.find(path)
	for _, release := range found.Releases {
		sub := s.load(path, found, release)
		for _, layer := range release.Layers {
			if layer.Span().File != path {
				continue
			}
			i := slices.IndexFunc(layers, func(other *sharedLayer) bool { return other.Root.Range == layer.Root.Range })
			if i < 0 {
				i, layers = len(layers), append(layers, &sharedLayer{Layer: layer})
			}
			layers[i].readers = append(layers[i].readers, sub)
		}
	}
	return layers
}

func (l *sharedLayer) symbols(parent *values.Node) (symbols []Symbol) {
	for _, node := range parent.Children {
		key := node.KeyRange
		if key.Empty() {
			key = node.Range
		}
		if node.Merged || key.Empty() {
			continue
		}
		symbol := Symbol{Name: fmt.Sprint(node.Step), Type: string(values.TypeOf(node.Value)), Key: locate(l.Span().File, key), Note: l.note(node)}
		if symbol.Whole = symbol.Key; node.Origin == nil {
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
	if node.IsUnknown() || path.InList() || len(node.Children) > 0 && values.TypeOf(node.Value) == values.Object {
		return ""
	}
	for _, sub := range l.readers {
		own := l.noteIn(sub, path, node)
		if own == "" || note != "" && (own == sameAsDefault) != (note == sameAsDefault) {
			return ""
		}
		if note != "" && own != note {
			own = "overridden in every release"
		}
		note = own
	}
	return note
}

func (l *sharedLayer) noteIn(sub *subject.Subject, path values.Path, node *values.Node) string {
	if winner, there := sub.Release.Origin(path, sub.Target.Helm); there != nil && (winner.Span().File != l.Span().File || there.KeyRange != node.KeyRange) {
		if values.TypeOf(node.Value) == values.Object {
			return ""
		}
		return "overridden by " + winner.Name
	}
	def, ok := sub.Default(path)
	setters := 0
	for _, layer := range sub.Release.Layers {
		if layer.Root.Find(path) != nil || layer.Opaque {
			setters++
		}
	}
	if ok && setters == 1 && !sub.OwnDefaults() && node.Value != nil && reflect.DeepEqual(def, node.Value) {
		return sameAsDefault
	}
	return ""
}

// Tidy returns the edits that remove the keys which only repeat the chart's default,
// after checking that the manifests of every release stay the same.
func (s *Snapshot) Tidy(ctx context.Context, path string) ([]Edit, error) {
	edits := map[string][]source.Edit{}
	for _, layer := range s.layersIn(path) {
		var removals []values.Change
		for node := range layer.Root.All() {
			if layer.Syntax == nil && !anchored(node) && layer.note(node) == sameAsDefault {
				removals = append(removals, values.Removal(node.Path()))
			}
		}
		if len(removals) > 0 {
			if all, err := layer.Edits(removals...); err == nil {
				own := all[path]
				edits[path] = append(edits[path], own...)
			}
		}
	}
	edited, err := s.with(edits)
	if err != nil || len(edits) == 0 {
		return nil, err
	}
	before, after := s.find(path), edited.find(path)
	if len(before.Releases) != len(after.Releases) {
		return nil, nil
	}
	for i, release := range before.Releases {
		if same, err := sameValues(ctx, s.load(path, before, release), edited.load(path, after, after.Releases[i])); !same {
			return nil, err
		}
	}
	return publicEdits(edits), nil
}

// sameValues reports whether the templates of two releases receive the same, or else write the same.
func sameValues(ctx context.Context, before, after *subject.Subject) (bool, error) {
	if before.Chart == nil || after.Chart == nil {
		return reflect.DeepEqual(before.Values, after.Values), nil
	}
	was, _, err := before.Merged(before.Values)
	if now, _, failure := after.Merged(after.Values); err == nil && failure == nil && reflect.DeepEqual(was, now) {
		return true, nil
	}
	return sameManifests(ctx, before, after)
}

// anchored reports whether other places may depend on a node's text.
func anchored(node *values.Node) bool {
	for ; node != nil; node = node.Parent {
		if node.Anchor != "" || node.Origin != nil || len(node.Replaced) > 0 {
			return true
		}
	}
	return false
}
