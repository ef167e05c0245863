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
	"github.com/valuesls/valuesls/analysis/internal/source"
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
	// OtherKeys are the further keys that a place in a helper stands for, as its callers pass different values.
	OtherKeys []string

	// Releases holds the one that this is about, after each app of apps that leads to it. It is empty if none is declared.
	Releases []Declaration
	Target   Target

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
	// From lists the places that the value comes by on its way to the key, the first one first:
	// a caller's argument, an environment's value or a variable, and then the template that it is put into.
	From []Location
}

// Declaration is a release, and the place that names its chart.
type Declaration struct {
	Location
	Name, Instance string // either may be empty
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
// In a chart's template, it also describes the name of a helper and Helm's built-in objects.
func (s *Snapshot) Explain(ctx context.Context, at Location, key string, landings bool) (*Value, error) {
	if err := ctx.Err(); err != nil && landings {
		return nil, err
	}
	if cursor, ok := s.cursorInTemplate(at); ok && key == "" {
		if v, err := cursor.explain(ctx, landings); v != nil || err != nil {
			return v, err
		}
	}
	in, path, where := s.keyToExplain(s.linksWithChildren(ctx, at.Path), at, key)
	if in == nil {
		return nil, nil
	}
	v := describe(in, path)
	v.Location = where
	if landings && in.Chart != nil {
		return v, s.addLandings(ctx, in, path, v)
	}
	return v, nil
}

// keyToExplain returns the release that knows most of a key, with the key's path there and its place. The instance may be nil.
func (s *Snapshot) keyToExplain(links *instance.Links, at Location, key string) (*instance.Instance, values.Path, Location) {
	if key == "" {
		for _, r := range innermostFirst(links).Releases {
			if node := nodeAt(r, at); node != nil {
				return s.checked.Load(links, r, instance.AllowStale), node.Path(), partAt(node, at)
			}
		}
		return nil, nil, Location{}
	}
	path := values.ParsePath(key)
	for in := range s.instances(links) {
		v, isSet := in.Origin(path)
		if isSet && len(links.ChildrenOf(in.Release)) > 0 && v.KeySpan().File == at.Path {
			return s.keyToExplain(links, locationOf(v.KeyPlace()), "") // An app of apps may pass it on.
		}
		isWritten := slices.ContainsFunc(in.Release.Layers, func(l *release.Layer) bool { return l.Root.Find(path) != nil })
		if isWritten || isOfChart(in, path) {
			return in, path, Location{Path: at.Path}
		}
	}
	return nil, nil, Location{}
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
	v := &Value{Key: path.String(), Target: targetOf(in)}
	for r := in.Release; r != nil && r.ID.Declared.File != ""; r = r.Parent {
		v.Releases = slices.Insert(v.Releases, 0, Declaration{locationOf(r.ID.Declared), r.Name, r.Instance})
	}
	if in.Chart != nil {
		v.addFromChart(in, path)
	}
	for _, layer := range in.Release.Layers {
		if node := layer.Root.Find(path); node != nil {
			v.Layers = append(v.Layers, Setting{
				Location: locationOf(node.KeySpan()), Layer: layer.Name, Value: brief(in, path, node.Value), From: wayTo(in, node),
			})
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

// wayTo lists the places of a scalar that lie apart from its key.
func wayTo(in *instance.Instance, node *values.Node) (way []Location) {
	if len(node.Children) > 0 {
		return nil
	}
	key := node.KeySpan()
	text, _ := in.Files.Read(key.File) // A flag has no text, and only one line.
	for _, at := range []source.Span{node.Span(), node.TypedAt} {
		isBesideKey := at.File == key.File && (text == nil || source.LineAt(text, key.Start).Contains(at.Start))
		if !at.Empty() && !key.Empty() && !isBesideKey {
			way = append(way, locationOf(at))
		}
	}
	return way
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
