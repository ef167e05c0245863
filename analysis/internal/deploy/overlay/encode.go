package overlay

import (
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// encode writes an object with a mark. It starts from our own parse, so that a half-typed file can be built too.
func (t *tree) encode(o resource.Object, mark string) []byte {
	root := yaml.NewRNode(toYAML(o.Node))
	err := root.PipeE(yaml.SetField(mark, yaml.NewStringRNode("")))
	if err == nil && (o.Kind == "ConfigMap" || o.Kind == "Secret") {
		// A generator that merges with the object keeps only its data and metadata.
		err = root.PipeE(yaml.SetAnnotation(mark, "true"))
	}
	text, textErr := root.String()
	if err != nil || textErr != nil {
		t.fail(o.Span(o.Node), failedBuild)
	}
	return []byte(text)
}

// toYAML keeps the spelling and quotes of scalars, as Kustomize decides their types itself.
func toYAML(n *values.Node) *yaml.Node {
	switch value := n.Value.(type) {
	case values.Map:
		table := &yaml.Node{Kind: yaml.MappingNode}
		for _, child := range n.Children {
			table.Content = append(table.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: keyOf(child)}, toYAML(child))
		}
		return table
	case []any:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, child := range n.Children {
			list.Content = append(list.Content, toYAML(child))
		}
		return list
	case string:
		if n.Style == values.Plain {
			return &yaml.Node{Kind: yaml.ScalarNode, Value: value}
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}
	case values.Unknown:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "unknown"}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: n.Text}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	}
}

// keyOf returns a key as YAML 1.2 reads it, to which "on" is no boolean.
func keyOf(n *values.Node) string {
	key, _ := n.Step.(string)
	_, notBool := strconv.ParseBool(n.KeyText)
	if isBool := key == "true" || key == "false"; isBool && notBool != nil {
		return n.KeyText
	}
	return key
}
