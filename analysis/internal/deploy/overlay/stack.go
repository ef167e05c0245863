package overlay

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Stack returns the map at a path as texts that merge into what Kustomize gives: those of the
// resource and its patches without what was deleted, and one more for each other change. It is empty if there is no map.
func (o *Object) Stack(at values.Path) (stack resource.Stack) {
	found, _ := values.Get(o.Value, at)
	built, isMap := found.(values.Map)
	if !isMap {
		return nil
	}
	merged := values.Map{}
	for _, p := range o.Written() {
		nodes := p.nodesAt(at)
		if len(nodes) == 0 || !tool.Is(nodes[0], values.Object) {
			continue
		}
		if at.InList() { // Lists are replaced as a whole.
			stack, merged = nil, values.Map{}
		}
		p.Node, p.Kind = pruned(nodes[0], built), o.Base().Kind
		stack, merged = append(stack, p.Object), values.Merge(merged, valueIn(p.Object))
	}
	for _, path := range o.changedPaths(at, nil, built, merged) {
		stack = append(stack, o.excerpt(at, path))
	}
	return stack
}

// valueIn returns the map of an object as its dialect reads it.
func valueIn(o resource.Object) values.Map {
	table, _ := o.Inline(o.Node, "").Root.Value.(values.Map)
	return table
}

// pruned returns n without the keys that the built map lacks. It is n itself if there are none.
func pruned(n *values.Node, built values.Map) *values.Node {
	var children []*values.Node
	for _, child := range n.Children {
		value, kept := built[keyOf(child)]
		if inner, isMap := value.(values.Map); isMap && tool.Is(child, values.Object) {
			child = pruned(child, inner)
		}
		if kept {
			children = append(children, child)
		}
	}
	if slices.Equal(children, n.Children) {
		return n
	}
	other := *n
	other.Children = children
	return &other
}

// changedPaths lists the values of built, below path, that merged lacks or has otherwise.
func (o *Object) changedPaths(at, path values.Path, built, merged values.Map) (paths []values.Path) {
	for _, key := range slices.Sorted(maps.Keys(built)) {
		have, found := merged[key]
		inner, isMap := built[key].(values.Map)
		below, wasMap := have.(values.Map)
		switch child := path.Child(key); {
		case embedded.HasHole(key) || strings.Contains(key, "${") || strings.HasPrefix(key, markPrefix):
		case isMap && len(inner) > 0 && (wasMap || !values.Equal(o.Origin(at.Child(child...)).Node.Value, inner)):
			paths = append(paths, o.changedPaths(at, child, inner, below)...)
		case !found || !agrees(have, built[key]):
			paths = append(paths, child)
		}
	}
	return paths
}

// excerpt returns a map with nothing but the built value at a path below at. Its text maps to where that value is written.
func (o *Object) excerpt(at, path values.Path) resource.Object {
	built, _ := values.Get(o.Value, at.Child(path...))
	origin := o.Origin(at.Child(path...))
	n := origin.Node
	keys := source.Range{Start: n.Range.Start, End: n.Range.Start}
	if pointer := n.Parent.Child("path"); n.Step == "value" && pointer != nil && pointer.Range.End < n.Range.Start {
		keys = pointer.Range
	}
	parse := func(quoting embedded.Quoting, addValue func(text *embedded.Text, indent string)) resource.Object {
		text, indent := origin.Text.Inner(keys.Start, quoting), ""
		for _, key := range path {
			text.Computed(indent+toJSONText(key)+":\n", keys)
			indent += " "
		}
		addValue(text, indent)
		doc := tool.ParseDoc(text, origin.Dialect)
		return resource.Object{Doc: doc, Node: doc.Root(), Kind: o.Base().Kind, Name: o.Base().Name}
	}
	// The source of a replacement has other readers.
	isSource := !slices.ContainsFunc(o.Written(), func(p Part) bool { return slices.Contains(p.nodesAt(at.Child(path...)), n) })
	copied := parse(embedded.Quoting{ReadOnly: isSource}, func(text *embedded.Text, indent string) { copyIndented(text, origin.Text.Bytes, n.Range, indent) })
	if value, found := values.Get(valueIn(copied), path); found && copied.YAML.Err == nil && agrees(value, built) {
		return copied
	}
	return parse(embedded.Quoting{ReadOnly: true}, func(text *embedded.Text, indent string) { text.Computed(indent+toJSONText(built), n.Range) })
}

// copyIndented appends a range of the outer text, with each line further indented.
func copyIndented(text *embedded.Text, outer []byte, r source.Range, indent string) {
	start := r.Start
	pad := indent + strings.Repeat(" ", start-source.LineAt(outer, start).Start)
	for line := range bytes.Lines(outer[r.Start:r.End]) {
		text.Computed(pad, source.Range{Start: start, End: start})
		text.Copy(source.Range{Start: start, End: start + len(line)})
		start, pad = start+len(line), indent
	}
	text.Computed("\n", source.Range{Start: r.End, End: r.End})
}

func toJSONText(value any) string {
	text, _ := json.Marshal(value) // It was read from JSON.
	return string(text)
}

// toText returns a scalar as YAML would write it without quotes.
func toText(value any) string {
	if text, isString := value.(string); isString {
		return text
	}
	return toJSONText(value)
}
