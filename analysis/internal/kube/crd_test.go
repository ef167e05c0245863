package kube

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// modelCRD returns a CRD whose spec field has the given schema.
func modelCRD(schema string) string {
	return `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Model}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: ` + schema + "\n"
}

// legacyCRD returns a v1beta1 CRD with one more line in its spec. Its root has no type, so it is not structural.
func legacyCRD(line string) string {
	return `
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Model}
  version: v1
  ` + line + `
  validation:
    openAPIV3Schema:
      properties:
        spec:
          properties:
            limits: {type: object, additionalProperties: {type: string}}
            port: {anyOf: [{type: string}, {type: integer}]}
            closed: {type: object, additionalProperties: false}
`
}

func model(t *testing.T, spec string) values.Map {
	return mustDecode(t, "{apiVersion: example.com/v1, kind: Model, metadata: {name: m}, spec: "+spec+"}")
}

func TestScanCRDs(t *testing.T) {
	crd := modelCRD("{type: integer}")
	asJSON, _ := json.MarshalIndent(mustDecode(t, crd), "", "\t")
	for name, text := range map[string]string{
		"in a stream": "kind: ConfigMap\ndata: {a: CustomResourceDefinition}\n--- # next" + crd + "---\n---\nbroken: [CustomResourceDefinition\n",
		"CRLF":        strings.ReplaceAll("a: 1\n---"+crd, "\n", "\r\n"),
		"BOM":         "\ufeff" + strings.TrimSpace(crd),
		"JSON":        string(asJSON),
		"in a List":   "apiVersion: v1\nkind: List\nitems:\n- {kind: Secret}\n-" + strings.ReplaceAll(crd, "\n", "\n  "),
		"anchors":     modelCRD("&count {type: integer}") + "other: *count\n",
	} {
		crds := ScanCRDs([]byte(text), "here")
		if len(crds) != 1 || crds[0].Group != "example.com" || crds[0].Kind != "Model" || crds[0].Source != "here" {
			t.Errorf("%s: found %v", name, crds)
		} else if got := summarize(verdictOf(t, NewValidator(crds...), model(t, "text")).Violations...); got != "spec: type: must be a whole number" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestFirstCRDJudges(t *testing.T) {
	crds := ScanCRDs([]byte(modelCRD("{type: integer}")+"---"+modelCRD("{type: string}")), "")
	validator, obj := NewValidator(crds...), model(t, "1")
	if validator.CRDFor(obj) != crds[0] || verdictOf(t, validator, obj).Violations != nil {
		t.Error("the first CRD is not in force")
	}
	if obj["apiVersion"] = "example.com/v2"; validator.CRDFor(obj) != nil {
		t.Error("a CRD judges a version that it does not have")
	}
}

func TestSchemas(t *testing.T) {
	const costly = `{type: array, items: {type: integer}, x-kubernetes-validations: [{rule: "self.all(a, self.all(b, self.all(c, a + b + c >= 0)))"}]}`
	tests := []struct{ name, crd, spec, want string }{
		{"v1beta1 keeps unknown fields", legacyCRD(""), "{other: 1, limits: null}", ""},
		{"v1beta1 checks types", legacyCRD(""), "{port: 0.5}", "spec.port: type: must be a string or a whole number"},
		{"v1beta1 may forbid fields", legacyCRD(""), "{closed: {a: 1}}", "spec.closed.a: unknown-field: is not a known field"},
		{"any string is accepted", legacyCRD(""), "{limits: {memory: 1GB}}", ""},
		{"pruning needs a structural schema", legacyCRD("preserveUnknownFields: false"), "{port: 0.5}", ""},
		{
			"v1beta1 may prune", strings.Replace(modelCRD("{type: object}"), "/v1\n", "/v1beta1\n", 1) + "  preserveUnknownFields: false\n",
			"{a: 1}", "spec.a: unknown-field: is not a known field",
		},
		{"no type", modelCRD("{minimum: 5}"), "1", ""},
		{"reference", modelCRD("{$ref: other}"), "1", ""},
		{"malformed", modelCRD("{type: [string]}"), "1", ""},
		{"bad pattern", modelCRD("{type: string, pattern: '(?!a)'}"), "a", ""},
		{"bad rule", modelCRD("{type: string, x-kubernetes-validations: [{rule: 'self +'}]}"), "a", ""},
		{"rule for updates", modelCRD("{type: string, x-kubernetes-validations: [{rule: 'self != oldSelf'}]}"), "a", ""},
		{
			"computed message", modelCRD(`{type: string, x-kubernetes-validations: [{rule: 'false', messageExpression: '"not " + self'}]}`),
			"pw", "spec: invalid: breaks a rule of its CRD",
		},
		{"cost limit", modelCRD(costly), "[" + strings.Repeat("1,", 200) + "]", "spec: conflict: is too large for the rules of its CRD to be evaluated"},
		{"numbers as choices", modelCRD("{type: integer, enum: [301, 302]}"), "300", "spec: choice: must be 301 or 302"},
	}
	for _, test := range tests {
		validator := NewValidator(ScanCRDs([]byte(test.crd), "")...)
		if got := summarize(verdictOf(t, validator, model(t, test.spec)).Violations...); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestQuantityDeclaredAsString(t *testing.T) {
	want := []values.Violation{{
		Kind: values.WrongType, Path: values.ParsePath("spec.limits.cpu"), Got: int64(4),
		Want: []values.Type{values.String}, Quantity: true, Detail: "must be a string",
	}}
	got := verdictOf(t, NewValidator(ScanCRDs([]byte(legacyCRD("")), "")...), model(t, "{limits: {cpu: 4}}")).Violations
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// largeCRD is about as large and as wordy as the largest that charts carry.
func largeCRD() []byte {
	var schema strings.Builder
	const indent = "\n              "
	schema.WriteString(indent + "type: object" + indent + "properties:")
	for i := range 2000 {
		fmt.Fprintf(&schema, "%[1]s  field%[2]d:%[1]s    type: string%[1]s    description: |-", indent, i)
		schema.WriteString(strings.Repeat(indent+"      A line of the words that explain what this field is for.", 4))
	}
	return []byte(modelCRD(schema.String()))
}
