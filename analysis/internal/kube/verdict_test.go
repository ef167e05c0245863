package kube

import (
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
)

func TestNotJudged(t *testing.T) {
	const (
		modelV1 = `{apiVersion: example.com/v1, kind: Model, metadata: {name: m}}`
		widget  = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}`
		retired = `{apiVersion: extensions/v1beta1, kind: Ingress}`
	)
	usable := modelCRD("{type: integer}")
	tests := []struct{ name, crd, manifest, want string }{
		{"with its CRD", usable, modelV1, ""},
		{"without a CRD", usable, widget, "Widget (example.com/v1)"},
		{"a version that the CRD lacks", usable, strings.Replace(modelV1, "/v1", "/v2", 1), "Model (example.com/v2)"},
		{"a CRD that does not compile", modelCRD("{$ref: other}"), modelV1, "Model (example.com/v1)"},
		{"a retired version", "", retired, "Ingress (extensions/v1beta1)"},
		{"an unknown kind of a built-in group", "", `{apiVersion: apps/v1, kind: Other, metadata: {name: a}}`, "Other (apps/v1)"},
		{"a valid built-in kind", "", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`, ""},
		{"an invalid built-in kind", "", `{apiVersion: v1, kind: ConfigMap, data: 1}`, ""},
		{"a built-in kind that is only decoded", "", `{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: a}}`, ""},
		{"a CRD itself", "", usable, ""},
		{
			"a List", usable, "{apiVersion: v1, kind: List, items: [null, " + strings.Join([]string{widget, modelV1, retired, widget}, ", ") + "]}",
			"Ingress (extensions/v1beta1), Widget (example.com/v1)",
		},
		{"items that inherit their kind", "", `{apiVersion: v1, kind: ConfigMapList, items: [{data: 1}]}`, "ConfigMapList (v1)"},
	}
	for _, test := range tests {
		verdict := NewValidator(ScanCRDs([]byte(test.crd), "")...).Validate(mustDecode(t, test.manifest))
		if got := strings.Join(verdict.NotJudged, ", "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestPanicKeepsDecodingViolations(t *testing.T) {
	crd := ScanCRDs([]byte(modelCRD("{type: integer}")), "")[0]
	crd.rules("v1").openAPI = struct{ validation.SchemaValidator }{} // its methods panic
	verdict := NewValidator(crd).Validate(model(t, "text"))
	if got := strings.Join(verdict.NotJudged, ", "); got != "Model (example.com/v1)" {
		t.Errorf("not judged: %q", got)
	}
	if got := summarize(verdict.Violations...); got != "spec: type: must be a whole number" {
		t.Errorf("violations: %q", got)
	}
}

func TestIsCustom(t *testing.T) {
	for manifest, want := range map[string]bool{
		`{apiVersion: example.com/v1, kind: Widget}`:                            true,
		`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute}`:           true,
		`{apiVersion: v1, kind: Pod}`:                                           false,
		`{apiVersion: apps/v1, kind: Other}`:                                    false,
		`{apiVersion: networking.k8s.io/v1, kind: Ingress}`:                     false,
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}`: false,
		`{apiVersion: 1.5, kind: [a]}`:                                          false,
	} {
		if got := IsCustom(mustDecode(t, manifest)); got != want {
			t.Errorf("%s: got %v", manifest, got)
		}
	}
}
