package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Value is all that is known of a key. Its strings are plain text, with secrets hidden.
type Value struct {
	Location // of the key, where the file has it
	Key      string
	Doc      string
	Type     string   // such as "string or null"
	Choices  []string // as YAML
	Default  string   // as YAML, cut short; empty if there is none
	Meaning  string   // a quantity spelt out

	Layers      []Setting // lowest first, from the chart's default
	Landings    []Landing
	Reads       []Location // in templates
	Definitions []Location // the default and the schema's entry
}

// Setting is one layer's word on a key.
type Setting struct {
	Location
	Layer, Value string
	Wins         bool
}

// Landing is a field that a value reaches.
type Landing struct {
	Object, Field string   // Field is empty if the value decides whether the object exists
	Doc           string   // of the field
	Template      Location // zero if it is not known
	When          string   // the switches that must be set for it, if any
}

// Explain describes the key at at.Start, or the given key path if there is one, in the first
// release of at.Path that has it. It returns nil if there is none. Only landings need a render.
func (s *Snapshot) Explain(ctx context.Context, at Location, key string, landings bool) (*Value, error) {
	if err := ctx.Err(); err != nil && landings {
		return nil, err
	}
	links := s.linksWithChildren(ctx, at.Path)
	if key == "" { // A key path is one of the file's own.
		links = innermostFirst(links)
	}
	for in := range s.instances(links) {
		path, where := values.ParsePath(key), Location{Path: at.Path}
		if key == "" {
			node := nodeAt(in.Release, at)
			if node == nil {
				continue
			}
			path, where = node.Path(), partAt(node, at)
		}
		v := describe(in, path)
		if len(v.Layers) == 0 && !isOfChart(in, path) {
			continue
		}
		v.Location = where
		if landings && in.Chart != nil {
			return v, s.addLandings(ctx, in, path, v)
		}
		return v, nil
	}
	return nil, nil
}

func isOfChart(in *instance.Instance, path values.Path) bool {
	return in.Chart != nil && (in.Knows(path) || in.PassesThrough(path))
}

// nodeAt returns the innermost entry whose key or scalar is under the cursor.
func nodeAt(r *release.Release, at Location) (found *values.Node) {
	for _, layer := range r.Layers {
		for node := range layer.Root.All() {
			isUnderCursor := at.isIn(node.KeySpan()) || (len(node.Children) == 0 && at.isIn(node.Span()))
			// The text of an anchor belongs first of all to the node that is written there.
			if isUnderCursor && (found == nil || node.Origin == nil) {
				found = node
			}
		}
	}
	return found
}

// partAt returns the key or the scalar of a node, whichever is under the cursor.
func partAt(node *values.Node, at Location) Location {
	if len(node.Children) == 0 && at.isIn(node.Span()) {
		return locationOf(node.Span())
	}
	return locationOf(node.KeySpan())
}

func describe(in *instance.Instance, path values.Path) *Value {
	v := &Value{Key: path.String()}
	if in.Chart != nil {
		v.addFromChart(in, path)
	}
	for _, layer := range in.Release.Layers {
		if node := layer.Root.Find(path); node != nil {
			v.Layers = append(v.Layers, Setting{Location: locationOf(node.KeySpan()), Layer: layer.Name, Value: brief(in, path, node.Value)})
		}
	}
	value := in.Effective(path)
	// Maps merge, so no one layer wins.
	if n := len(v.Layers); n > 0 && values.TypeOf(value) != values.Object {
		v.Layers[n-1].Wins = true
	}
	v.Meaning = meaning(in, path, value)
	return v
}

func (v *Value) addFromChart(in *instance.Instance, path values.Path) {
	about := in.About(path)
	v.Doc, v.Type = cmp.Or(about.Doc, blockDoc(in, path)), typeText(about.Types)
	for _, choice := range about.Choices {
		v.Choices = append(v.Choices, phrase.Brief(choice))
	}
	for _, span := range in.Definitions(path) {
		v.Definitions = append(v.Definitions, locationOf(span))
	}
	if def, ok := in.Default(path); ok && !path.InList() {
		v.Default = brief(in, path, def)
		span, _ := in.DefaultSpan(path)
		v.Layers = []Setting{{Location: locationOf(span), Layer: "the chart's default", Value: v.Default}}
	}
	for _, read := range in.NearestReads(path) {
		if at := locationOf(in.SpanOf(read.Site)); !slices.Contains(v.Reads, at) {
			v.Reads = append(v.Reads, at)
		}
	}
}

// blockDoc returns the documentation of the small block around a key, which authors often describe as a whole.
func blockDoc(in *instance.Instance, path values.Path) string {
	const mostKeys = 4
	if len(path) < 2 || !in.Declares(path) {
		return ""
	}
	if block, _ := in.Effective(path.Parent()).(values.Map); len(block) > mostKeys {
		return ""
	}
	return in.About(path.Parent()).Doc
}

// brief writes the value at path on one line, with its secrets hidden.
func brief(in *instance.Instance, path values.Path, value any) string {
	const mostEntries = 12
	if table, ok := value.(values.Map); ok && len(table) > mostEntries {
		return fmt.Sprintf("a map of %d keys", len(table))
	}
	return phrase.Brief(in.Masked(path, value))
}

func typeText(types []values.Type) string {
	var names []string
	for _, t := range types {
		if t != values.Null {
			names = append(names, string(t))
		}
	}
	if slices.Contains(types, values.Null) {
		names = append(names, string(values.Null))
	}
	return strings.Join(names, " or ")
}
