package schema

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

func violations(t *testing.T, s *Schema, document string) string {
	t.Helper()
	var parsed values.Map
	if err := yaml.Unmarshal([]byte(document), &parsed); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, v := range s.Validate(parsed) {
		lines = append(lines, strings.TrimSpace(strings.ReplaceAll(fmt.Sprintf("%s %s %v%v%v%s", v.Path, v.Kind, v.Want, v.Choices, v.Fields, v.Detail), "[]", "")))
	}
	return strings.Join(lines, "; ")
}

func TestOneFaultForEachMistake(t *testing.T) {
	const variants = `{oneOf: [{properties: {kind: {const: a}, size: {type: string}}}, {properties: {kind: {const: b}, size: {type: integer}}}]}`
	for _, c := range []struct{ schema, value, want string }{
		{`{anyOf: [{type: string}, {type: integer}]}`, "true", "a type [string integer]"},
		{`{anyOf: [{const: x}, {const: z}, {type: integer}]}`, "w", "a choice [integer][x z]"},
		{`{oneOf: [{type: string}, {type: object, properties: {b: {type: boolean}}}]}`, "{b: 1}", "a.b type [boolean]"},
		{variants, "{kind: b, size: x}", "a.size type [integer]"},
		{variants, "{kind: c}", "a.kind choice [a b]"},
		{`{anyOf: [{required: [b]}, {required: [c]}]}`, "{}", "a.b missing one of b, c"},
		{`{oneOf: [{required: [b]}, {required: [c]}]}`, "{b: 1, c: 1}", "a conflict must match only one of its alternatives"},
		{`{additionalProperties: false, properties: {b: true}}`, "{c: 1, d: 1}", "a.c unknown-field [b]; a.d unknown-field [b]"},
		{`{items: {maximum: 5}}`, "[1, 9]", "a[1] invalid must be at most 5"},
		{`{properties: {"0": {pattern: "^x"}}}`, `{"0": z}`, "a.0 invalid must match ^x"},
		{`{type: integer}`, "2.0", ""},
	} {
		s, err := Compile("", []byte("properties:\n  a: "+c.schema), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := violations(t, s, "a: "+c.value); got != c.want {
			t.Errorf("%s on %s: got %q, want %q", c.schema, c.value, got, c.want)
		}
	}
}

func TestRemoteReferences(t *testing.T) {
	const address = "https://schemas.example.com/k.json"
	text := []byte(`{"properties": {"a": {"$ref": "` + address + `#/defs/n"}, "b": {"type": "string"}}}`)
	offline, err := Compile("", text, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := violations(t, offline, "{a: x, b: 1}"); got != "b type [string]" || !slices.Equal(offline.Unresolved, []string{address}) {
		t.Errorf("offline: %q, lacking %v", got, offline.Unresolved)
	}
	cached, err := Compile("", text, Options{Downloaded: func(url string) ([]byte, bool) { return []byte(`{"defs": {"n": {"type": "number"}}}`), url == address }})
	if err != nil {
		t.Fatal(err)
	}
	if got := violations(t, cached, "a: x"); got != "a type [number]" || cached.Unresolved != nil {
		t.Errorf("cached: %q, lacking %v", got, cached.Unresolved)
	}
}

func TestLocate(t *testing.T) {
	for _, text := range []string{
		`{"title": "x", "allOf": [{}, {"properties": {"z": {}, "a/b": {"type": "string"}}}]}`,
		"allOf:\n  - {}\n  - properties:\n      \"a/b\": {type: string}\n",
	} {
		s, err := Compile("", []byte(text), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if at := s.Locate(s.Describe(values.Keys("a/b")).Address); text[at.Start:at.End] != `"a/b"` {
			t.Errorf("found %q in %s", text[at.Start:at.End], text)
		}
	}
}

func TestBadSchemas(t *testing.T) {
	for _, text := range []string{`{"type": 5}`, `{`, "x-quantity: {suffixes: {K: -1}}", `{"pattern": "(?=a)"}`} {
		if _, err := Compile("", []byte(text), Options{Extra: true}); err == nil {
			t.Errorf("%s compiles", text)
		}
	}
}
