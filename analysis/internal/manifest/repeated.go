package manifest

import (
	"go.yaml.in/yaml/v3"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// RepeatedKeys returns a violation for each key that the template printed twice. Helm takes
// the last, but Kustomize refuses the object. Hooks are left out, as Flux does not show it those.
func (o Object) RepeatedKeys() (violations []values.Violation) {
	if render.IsHook(o.Value) {
		return nil
	}
	for _, path := range o.document.repeatedKeys() {
		// A key inside a map that is itself repeated may be gone.
		if got, isThere := values.Get(o.Value, path); isThere && !render.HoldsStandIn(path.Key()) {
			violations = append(violations, values.Violation{Kind: values.RepeatedKey, Path: path, Got: got, Detail: "is printed twice"})
		}
	}
	return violations
}

// repeatedKeysIn reads a document with the parser that Kustomize uses.
func repeatedKeysIn(document string) (paths []values.Path) {
	var visit func(n *yaml.Node, path values.Path)
	visit = func(n *yaml.Node, path values.Path) {
		times := map[string]int{}
		for i, child := range n.Content {
			switch isValue := i%2 == 1; {
			case n.Kind == yaml.SequenceNode:
				visit(child, path.Child(i))
			case isValue:
				key := n.Content[i-1].Value
				if times[key]++; times[key] == 2 {
					paths = append(paths, path.Child(key))
				}
				visit(child, path.Child(key))
			}
		}
	}
	var root yaml.Node
	if yaml.Unmarshal([]byte(document), &root) == nil && len(root.Content) == 1 {
		visit(root.Content[0], nil)
	}
	return paths
}
