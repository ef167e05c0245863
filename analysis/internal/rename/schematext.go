package rename

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// A schemaText is a schema as written.
type schemaText struct{ root *values.Node }

// A subschema applies to the same value as its parent if it has no step. If open, it also applies to keys other than its step.
type subschema struct {
	node *values.Node
	step values.Path
	open bool
}

// subschemas lists the schemas within n. An open one has the step [tmplindex.Any].
func (s schemaText) subschemas(n *values.Node) (found []subschema) {
	for _, keyword := range n.Children {
		isList := values.TypeOf(keyword.Value) == values.Array
		each := func(step values.Path, open bool) {
			for _, child := range keyword.Children {
				found = append(found, subschema{child, step, open})
			}
		}
		switch keyword.Step {
		case "properties":
			for _, child := range keyword.Children {
				found = append(found, subschema{node: child, step: values.Path{child.Step}})
			}
		case "allOf", "anyOf", "oneOf", "dependencies", "dependentSchemas":
			each(nil, false)
		case "if", "then", "else", "not":
			found = append(found, subschema{node: keyword})
		case "patternProperties":
			each(values.Path{tmplindex.Any}, true)
		case "items", "prefixItems", "additionalItems", "contains", "additionalProperties", "unevaluatedProperties", "unevaluatedItems":
			if isList {
				each(values.Path{tmplindex.Any}, true)
			} else {
				found = append(found, subschema{keyword, values.Path{tmplindex.Any}, true})
			}
		case "$ref":
			if way := s.follow(keyword.Text); way != nil {
				found = append(found, subschema{node: way[len(way)-1]})
			}
		}
	}
	return found
}

// follow returns the nodes that a reference within the schema leads through, from the root, or nil.
func (s schemaText) follow(reference string) []*values.Node {
	steps := strings.Split(reference, "/")
	if steps[0] != "#" {
		return nil
	}
	way := []*values.Node{s.root}
	for _, step := range steps[1:] {
		step, _ = url.PathUnescape(step)
		last := way[len(way)-1]
		next := last.Child(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		if index, err := strconv.Atoi(step); next == nil && err == nil {
			next = last.Child(index)
		}
		if next == nil {
			return nil
		}
		way = append(way, next)
	}
	return way
}

// A schemaName is a key of the values, as a schema spells it.
type schemaName struct {
	key  string
	at   source.Range
	node *values.Node
}

func namesIn(n *values.Node) (names []schemaName) {
	listed := func(list *values.Node) {
		for _, item := range itemsOf(list) {
			if key, ok := item.Value.(string); ok && values.IsIndex(item.Step) {
				names = append(names, schemaName{key, item.Range, item})
			}
		}
	}
	listed(n.Child("required"))
	for _, keyword := range []string{"properties", "dependencies", "dependentRequired", "dependentSchemas"} {
		for _, entry := range itemsOf(n.Child(keyword)) {
			names = append(names, schemaName{entry.KeyText, entry.KeyRange, entry})
			listed(entry)
		}
	}
	return names
}

// PathInSchema returns the first path of the key that a schema names at an offset, and where it does so.
func PathInSchema(text []byte, offset int) (path values.Path, at source.Range) {
	s, seen := schemaText{yamldoc.Parse(text).Documents[0].Root}, map[*values.Node]bool{}
	for queue := []subschema{{node: s.root}}; len(queue) > 0; queue = queue[1:] {
		current := queue[0]
		if seen[current.node] {
			continue
		}
		seen[current.node] = true
		for _, name := range namesIn(current.node) {
			if name.at.Contains(offset) {
				return current.step.Child(name.key), name.at
			}
		}
		for _, sub := range s.subschemas(current.node) {
			queue = append(queue, subschema{node: sub.node, step: current.step.Child(sub.step...)})
		}
	}
	return nil, source.Range{}
}
