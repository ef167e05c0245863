package kube

import (
	"errors"
	"math"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Decode parses one rendered manifest as Helm's client does: YAML 1.1 by way of
// JSON, with whole numbers as int64. An empty document gives a nil map.
func Decode(manifest []byte) (values.Map, error) {
	doc, ok := yamldoc.ReadDirectly(manifest, asExactNumber)
	if !ok {
		var err error
		if doc, err = decodeThroughJSON(manifest); err != nil {
			return nil, err
		}
	}
	obj, isMap := doc.(values.Map)
	if doc != nil && !isMap {
		return nil, errors.New("the document is " + typeNames[values.TypeOf(doc)] + ", not a Kubernetes object")
	}
	return obj, nil
}

func decodeThroughJSON(manifest []byte) (doc any, err error) {
	data, err := yaml.YAMLToJSON(manifest)
	if err == nil {
		err = json.Unmarshal(data, &doc)
	}
	return doc, err
}

// asExactNumber refuses a number so large that a float64 may have rounded it.
func asExactNumber(n float64) (number any, isExact bool) {
	const maxExact = 1 << 53
	if number = n; n == math.Trunc(n) {
		number = int64(n)
	}
	return number, math.Abs(n) < maxExact
}

// decodeInto fills a Go type from a value as the API server's decoder does.
func decodeInto(v, typed any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, typed)
}
