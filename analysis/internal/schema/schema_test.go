package schema

import (
	"context"
	"errors"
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
	found, err := s.Validate(t.Context(), parsed)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, v := range found {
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

func compiled(t *testing.T, text string, o Options) *Schema {
	t.Helper()
	s, err := Compile("", []byte(text), o)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

func TestRelativeReferencesWithFragments(t *testing.T) {
	const parts = "https://example.com/s/parts.json"
	for _, text := range []string{
		`{$id: "https://example.com/s/v.json", properties: {a: {$ref: "parts.json#/defs/n"}}}`,
		`{$id: "https://example.com/s/v.json", properties: {a: {$ref: "parts.json#number"}}}`,
		`{$id: "https://example.com/v.json", properties: {a: {$id: "s/a.json", $ref: "parts.json#/defs/n"}}}`,
		`{$schema: "http://json-schema.org/draft-04/schema#", id: "https://example.com/s/v.json", properties: {a: {$ref: "parts.json#/defs/n"}}}`,
		`{$id: "https://example.com/s/v.json", properties: {a: {$ref: "v.json#/$defs/a"}}, $defs: {a: {$ref: "/s/parts.json#/defs/n"}}}`,
	} {
		text = "---\n" + text
		offline := compiled(t, text, Options{})
		if got := violations(t, offline, "a: x"); got != "" || !slices.Equal(offline.Unresolved, []string{parts}) {
			t.Errorf("%s offline: %q, lacking %v", text, got, offline.Unresolved)
		}
		cached := compiled(t, text, Options{Downloaded: func(url string) ([]byte, bool) {
			return []byte(`{"defs": {"n": {"type": "number"}}, "$defs": {"n": {"$anchor": "number", "type": "number"}}}`), url == parts
		}})
		if got := violations(t, cached, "a: x"); got != "a type [number]" || cached.Unresolved != nil {
			t.Errorf("%s cached: %q, lacking %v", text, got, cached.Unresolved)
		}
	}
}

func TestMissingDocumentRejectsNothing(t *testing.T) {
	for _, text := range []string{
		`oneOf: [REF, {properties: {a: REF}}]`,
		`not: REF`,
		`{if: REF, then: {required: [b]}}`,
		`{allOf: [REF], unevaluatedProperties: false}`,
	} {
		s := compiled(t, "---\n"+strings.ReplaceAll(text, "REF", `{$ref: "https://example.com/a.json#/b"}`), Options{})
		if got := violations(t, s, "a: x"); got != "" {
			t.Errorf("%s: %s", text, got)
		}
	}
}

// doubling returns a schema in which each of 40 definitions uses the next twice, in the given form.
func doubling(form, last string) string {
	text := "$ref: '#/$defs/d0'\n$defs:\n  d40: " + last + "\n"
	for i := range 40 {
		text += fmt.Sprintf("  d%d: %s\n", i, strings.ReplaceAll(form, "NEXT", fmt.Sprintf("{$ref: '#/$defs/d%d'}", i+1)))
	}
	return text
}

func TestExponentialSchemasPassTheLimit(t *testing.T) {
	for _, text := range []string{
		doubling("{allOf: [NEXT, NEXT]}", "{}"),
		doubling("{anyOf: [NEXT, NEXT]}", "{type: string}"),
		doubling("{if: NEXT, then: NEXT}", "true"),
	} {
		s := compiled(t, text, Options{})
		if found, err := s.Validate(t.Context(), values.Map{"a": 1.0}); found != nil || !errors.Is(err, ErrLimit) {
			t.Errorf("got %v, %v", found, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		if _, err := s.Validate(ctx, values.Map{}); !errors.Is(err, context.Canceled) && !errors.Is(err, ErrLimit) {
			t.Errorf("a cancelled validation gives %v", err)
		}
	}
}

func TestEachValidationHasItsOwnBudget(t *testing.T) {
	s := compiled(t, "properties: {a: {items: {minimum: 0}}}", Options{})
	if _, err := s.Validate(t.Context(), values.Map{"a": make([]any, maxSteps)}); !errors.Is(err, ErrLimit) {
		t.Errorf("a huge list gives %v", err)
	}
	if got := violations(t, s, "a: [-1]"); got != "a[0] invalid must be at least 0" {
		t.Errorf("got %q", got)
	}
}

func TestDetailsHoldNoValue(t *testing.T) {
	for _, keyword := range []string{"pattern: ^x", "format: email", "enum: [x]", "const: x", "maxLength: 1", "not: {}", "type: integer", "oneOf: [{}, {}]"} {
		s := compiled(t, "$schema: 'http://json-schema.org/draft-07/schema#'\nproperties: {a: {"+keyword+"}}", Options{})
		if got := violations(t, s, "a: hunter2"); got == "" || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q", keyword, got)
		}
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
