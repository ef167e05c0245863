package kube

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

func readTestdata(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func mustDecode(t testing.TB, manifest string) values.Map {
	t.Helper()
	obj, err := Decode([]byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	return obj
}

// fixtures returns the valid objects, and a validator that knows their CRD.
func fixtures(t testing.TB) ([]values.Map, *Validator) {
	t.Helper()
	var objects []values.Map
	for doc := range documents(readTestdata(t, "objects.yaml")) {
		objects = append(objects, mustDecode(t, string(doc)))
	}
	return objects, NewValidator(ScanCRDs(readTestdata(t, "crd.yaml"), "crd.yaml")...)
}

func label(obj values.Map) string { return kindOf(obj).Kind + "/" + textAt(obj, "metadata", "name") }

// named returns the first object of a kind, or the one with a label.
func named(t testing.TB, objects []values.Map, name string) values.Map {
	t.Helper()
	i := slices.IndexFunc(objects, func(obj values.Map) bool { return label(obj) == name || strings.HasPrefix(label(obj), name+"/") })
	if i < 0 {
		t.Fatalf("no fixture is named %s", name)
	}
	return objects[i]
}

// absent, given to with, removes a value.
type absent struct{}

// with returns a copy of obj that has v at path, whose parent must exist.
func with(obj values.Map, path values.Path, v any) values.Map {
	obj = values.Clone(obj)
	switch parent, _ := values.Get(obj, path.Parent()); parent := parent.(type) {
	case values.Map:
		parent[path.Key()] = v
		if v == (absent{}) {
			delete(parent, path.Key())
		}
	case []any:
		i := path[len(path)-1].(int)
		parent[i] = v
		if v == (absent{}) {
			return with(obj, path.Parent(), slices.Delete(parent, i, i+1))
		}
	default:
		panic("no parent for " + path.String())
	}
	return obj
}

func summarize(violations ...values.Violation) string {
	var lines []string
	for _, f := range violations {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", f.Path, f.Kind, f.Detail))
	}
	return strings.Join(lines, " | ")
}

func verdictOf(t testing.TB, v *Validator, obj values.Map) Verdict {
	t.Helper()
	verdict, err := v.Validate(t.Context(), obj)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}
