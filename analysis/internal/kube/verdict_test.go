package kube

import (
	"context"
	"errors"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
)

func causes(verdict Verdict) string {
	var all []string
	for _, n := range verdict.NotJudged {
		all = append(all, n.Kind+" "+string(n.Cause))
	}
	return strings.Join(all, ", ")
}

func TestNotJudged(t *testing.T) {
	const (
		modelV1 = `{apiVersion: example.com/v1, kind: Model, metadata: {name: m}}`
		widget  = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}`
		beta    = `{apiVersion: networking.k8s.io/v1beta1, kind: IPAddress}`
	)
	usable := modelCRD("{type: integer}")
	withSpec := func(spec string) string { return strings.Replace(modelV1, "metadata", "spec: "+spec+", metadata", 1) }
	tests := []struct{ name, crd, manifest, want string }{
		{"with its CRD", usable, modelV1, ""},
		{"without a CRD", usable, widget, "Widget (example.com/v1) no-crd"},
		{"a version that the CRD lacks", usable, strings.Replace(modelV1, "/v1", "/v2", 1), "Model (example.com/v2) unusable-crd"},
		{"a CRD that does not compile", modelCRD("{$ref: other}"), modelV1, "Model (example.com/v1) unusable-crd"},
		{"a rule that does not compile", modelCRD("{type: string, x-kubernetes-validations: [{rule: 'self.'}]}"), withSpec("a"), "Model (example.com/v1) unusable-crd"},
		{"a huge quantity", modelCRD("{type: string, x-kubernetes-validations: [{rule: 'isQuantity(self)'}]}"), withSpec("'1e999999999'"), "Model (example.com/v1) limit"},
		{"a beta version", "", beta, "IPAddress (networking.k8s.io/v1beta1) unknown-kind"},
		{"a kind that is not served", "", `{apiVersion: apps/v1, kind: Other, metadata: {name: a}}`, ""},
		{"a valid built-in kind", "", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`, ""},
		{"an invalid built-in kind", "", `{apiVersion: v1, kind: ConfigMap, data: 1}`, ""},
		{"a built-in kind that is only decoded", "", `{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: a}}`, ""},
		{"a CRD itself", "", usable, ""},
		{
			"a List", usable, "{apiVersion: v1, kind: List, items: [null, " + strings.Join([]string{widget, modelV1, beta, widget}, ", ") + "]}",
			"IPAddress (networking.k8s.io/v1beta1) unknown-kind, Widget (example.com/v1) no-crd",
		},
		{"items that inherit their kind", "", `{apiVersion: v1, kind: ConfigMapList, items: [{data: 1}]}`, "ConfigMapList (v1) unknown-kind"},
	}
	for _, test := range tests {
		verdict := verdictOf(t, NewValidator(ScanCRDs([]byte(test.crd), "")...), mustDecode(t, test.manifest))
		if got := causes(verdict); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestPanicKeepsDecodingViolations(t *testing.T) {
	crd := ScanCRDs([]byte(modelCRD("{type: integer}")), "")[0]
	rules, _ := crd.rules("v1")
	rules.openAPI = struct{ validation.SchemaValidator }{} // its methods panic
	verdict := verdictOf(t, NewValidator(crd), model(t, "text"))
	if got := causes(verdict); got != "Model (example.com/v1) validator-failed" {
		t.Errorf("not judged: %q", got)
	}
	if got := summarize(verdict.Violations...); got != "spec: type: must be a whole number" {
		t.Errorf("violations: %q", got)
	}
}

func TestCancelledValidationGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	validator := NewValidator(ScanCRDs([]byte(modelCRD("{type: string}")), "")...)
	if _, err := validator.Validate(ctx, model(t, "text")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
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
