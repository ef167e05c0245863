package kube

import (
	"errors"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Decode parses one rendered manifest as Helm's client does: YAML 1.1 by way of
// JSON, with whole numbers as int64. An empty document gives a nil map.
func Decode(manifest []byte) (values.Map, error) {
	data, err := yaml.YAMLToJSON(manifest)
	if err != nil {
		return nil, err
	}
	var doc any
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, err
	}
	obj, isMap := doc.(values.Map)
	if doc != nil && !isMap {
		return nil, errors.New("the document is " + typeNames[values.TypeOf(doc)] + ", not a Kubernetes object")
	}
	return obj, nil
}

// decodeInto fills a Go type from a value as the API server's decoder does.
func decodeInto(v, typed any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, typed)
}
