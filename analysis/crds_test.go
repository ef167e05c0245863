package analysis_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

// kilnCRD returns a CRD whose spec has the given properties.
func kilnCRD(version, properties string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.example.com
spec:
  group: example.com
  names: {kind: Kiln, plural: kilns}
  scope: Namespaced
  versions:
    - name: ` + version + `
      served: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {` + properties + "}\n"
}

const operatorChart = "apiVersion: v2\nname: operator\nversion: 1.0.0\n"

// passingOn returns a chart that prints its value "spec" as that of an object.
func passingOn(apiVersion, kind string) map[string]string {
	return miniChart("spec: {}\n", "apiVersion: "+apiVersion+"\nkind: "+kind+"\nmetadata: {name: a}\nspec: {{ toJson .Values.spec }}\n")
}

func TestFindsCRDs(t *testing.T) {
	const refused, unchecked = "1 error needs-string", "1 information missing-crd"
	crd := kilnCRD("v1", "mode: {type: string}")
	labelled := strings.Replace(crd, "metadata:\n", "metadata:\n  labels:\n    {{ .Values.key }}: {{ .Values.label }}\n    {{- include \"labels\" . | nindent 4 }}\n", 1)
	switched := "{{- if .Values.crds.install }}\n" + labelled + "{{- end }}\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"in a template":           {map[string]string{"operator/templates/crd.yaml": crd}, refused},
		"switched off":            {map[string]string{"operator/templates/crd.yaml": switched, "operator/values.yaml": "crds: {install: false}"}, refused},
		"with Windows line ends":  {map[string]string{"operator/templates/crd.yaml": strings.ReplaceAll(switched, "\n", "\r\n")}, refused},
		"in a definition":         {map[string]string{"operator/templates/_crd.tpl": "{{- define \"crd\" -}}\n" + labelled + "{{- end }}"}, refused},
		"in a file for tpl":       {map[string]string{"operator/conf/crd.yaml": switched}, refused},
		"off in the chart itself": {map[string]string{"mini/templates/crd.yaml": "{{- if .Values.crds }}\n" + labelled + "{{- end }}\n"}, refused},
		"with escaped braces":     {map[string]string{"operator/templates/crd.yaml": kilnCRD("v1", "mode: {type: string, description: '{{ `{{ a }}` }}'}")}, refused},
		"with a templated type":   {map[string]string{"operator/templates/crd.yaml": kilnCRD("v1", "mode: {type: string{{ .Values.type }} }")}, unchecked},
		"with a condition in its schema": {map[string]string{
			"operator/templates/crd.yaml": crd + "              {{- if .Values.strict }}\n              required: [heat]\n              {{- end }}\n",
		}, unchecked},
		"with fields from a helper": {map[string]string{"operator/templates/crd.yaml": crd + "{{ include \"more\" . | indent 14 }}\n"}, unchecked},
		"in another version only":   {map[string]string{"operator/templates/crd.yaml": kilnCRD("v2", "mode: {type: string}")}, unchecked},
		"behind one of another version": {map[string]string{
			"mini/crds/crd.yaml": kilnCRD("v1beta1", "mode: {type: boolean}"), "operator/templates/crd.yaml": crd,
		}, refused},
		"beside an old copy that lacks the field": {map[string]string{
			"a/crd.yaml": kilnCRD("v1", "heat: {type: integer}"), "operator/templates/crd.yaml": kilnCRD("v1", "heat: {type: integer}, mode: {type: boolean}"),
		}, ""},
		"beside a copy that takes the value": {map[string]string{"a/crd.yaml": crd, "b/crd.yaml": kilnCRD("v1", "mode: {type: boolean}")}, unchecked},
		"beside a copy that agrees":          {map[string]string{"a/crd.yaml": crd, "b/crd.yaml": kilnCRD("v1", "heat: {type: integer}, mode: {type: string}")}, refused},
	} {
		t.Run(name, func(t *testing.T) {
			files := passingOn("example.com/v1", "Kiln")
			files["mini/values-prod.yaml"], files["operator/Chart.yaml"] = "spec: {mode: true}\n", operatorChart
			maps.Copy(files, c.files)
			if got := newProject(t, files, analysis.Options{}).summary("mini/values-prod.yaml"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNoticesACRDInAnotherChart(t *testing.T) {
	files := passingOn("example.com/v1", "Kiln")
	files["mini/values-prod.yaml"], files["operator/Chart.yaml"] = "spec: {mode: true}\n", operatorChart
	p := newProject(t, files, analysis.Options{})
	if !p.check("mini/values-prod.yaml").Fetchable {
		t.Error("no download is offered")
	}
	p.write("operator/templates/crd.yaml", kilnCRD("v1", "mode: {type: string}"))
	if changed, got := p.Refresh(), p.summary("mini/values-prod.yaml"); !changed || got != "1 error needs-string" {
		t.Errorf("changed: %v, got %q", changed, got)
	}
	if p.Refresh() {
		t.Error("nothing has changed since")
	}
}

func TestLinkedKinds(t *testing.T) {
	const monitor, route = "monitoring.coreos.com/v1 ServiceMonitor", "gateway.networking.k8s.io/v1beta1 HTTPRoute"
	for _, c := range []struct{ kind, spec, want string }{
		{monitor, "{selector: {}, endpoints: [{port: http, targetPort: 80, interval: 30s}]}", ""},
		{monitor, "{selector: {}, endpoints: [{port: 80}]}", "1 error needs-string"},
		{monitor, "{selector: {}, endpoints: [{port: http, intervall: 30s}]}", "1 warning unknown-field"},
		{monitor, "{selector: {}, endpoints: [{port: http, interval: 30sec}]}", "1 warning invalid-value"},
		{route, "{rules: [{matches: [{path: {type: PathPrefix, value: /}}], backendRefs: [{name: a, port: 80}]}]}", ""},
		{route, "{rules: [{matches: [{path: {type: Prefix}}]}]}", "1 warning invalid-choice"},
		{route, "{hostnames: example.com}", "1 error wrong-shape"},
	} {
		apiVersion, kind, _ := strings.Cut(c.kind, " ")
		files := passingOn(apiVersion, kind)
		files["mini/values-prod.yaml"] = "spec: " + c.spec + "\n"
		if got := newProject(t, files, analysis.Options{}).summary("mini/values-prod.yaml"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.spec, got, c.want)
		}
	}
}

func TestCustomResourceInAList(t *testing.T) {
	files := miniChart("job: a\n", "apiVersion: v1\nkind: List\nitems:\n"+
		"- {apiVersion: monitoring.coreos.com/v1, kind: Probe, metadata: {name: a}, spec: {jobName: {{ .Values.job }} }}\n")
	files["mini/values-prod.yaml"] = "job: 1\n"
	if got := newProject(t, files, analysis.Options{}).summary("mini/values-prod.yaml"); !strings.HasPrefix(got, "1 error") {
		t.Error(got)
	}
}

func TestRepositoryBeatsLinkedTypes(t *testing.T) {
	files := passingOn("monitoring.coreos.com/v1", "Probe")
	files["mini/values-prod.yaml"] = "spec: {jobName: 1}\n"
	files["crd.yaml"] = strings.NewReplacer("example.com", "monitoring.coreos.com", "Kiln", "Probe").Replace(kilnCRD("v1", "jobName: {type: integer}"))
	if got := newProject(t, files, analysis.Options{}).summary("mini/values-prod.yaml"); got != "" {
		t.Error(got)
	}
}

func TestCapabilitiesShowInstalledCRDs(t *testing.T) {
	crd := kilnCRD("v1", "")
	switched := "{{- if .Values.install }}\n" + crd + "{{- end }}\n"
	const optional = "dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]\n"
	const subchart = "apiVersion: v2\nname: sub\nversion: 1.0.0\n"
	for name, c := range map[string]struct {
		files map[string]string
		shown bool
	}{
		"none":                 {nil, false},
		"a manifest":           {map[string]string{"cluster/crd.yaml": crd}, true},
		"a test's manifest":    {map[string]string{"tests/crd.yaml": crd}, false},
		"a version not served": {map[string]string{"cluster/crd.yaml": strings.Replace(crd, "served: true", "served: false", 1)}, false},
		"its own crds folder":  {map[string]string{"mini/crds/crd.yaml": crd}, true},
		"its own template":     {map[string]string{"mini/templates/crd.yaml": crd}, false},
		"another chart":        {map[string]string{"operator/templates/crd.yaml": switched, "operator/values.yaml": "install: true"}, true},
		"switched off there":   {map[string]string{"operator/templates/crd.yaml": switched, "operator/values.yaml": "install: false"}, false},
		"a subchart that is off there": {map[string]string{
			"operator/Chart.yaml": operatorChart + optional, "operator/values.yaml": "sub: {enabled: false}",
			"operator/charts/sub/Chart.yaml": subchart, "operator/charts/sub/crds/crd.yaml": crd,
		}, false},
		"its own subchart that is off": {map[string]string{
			"mini/Chart.yaml": "apiVersion: v2\nname: mini\nversion: 1.0.0\n" + optional, "mini/values.yaml": "mode: a\nsub: {enabled: false}",
			"mini/charts/sub/Chart.yaml": subchart, "mini/charts/sub/crds/crd.yaml": crd,
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			asks := `{{ if and (.Capabilities.APIVersions.Has "example.com/v1") (has "example.com/v1/Kiln" .Capabilities.APIVersions) }}`
			files := miniChart("mode: a\n", asks+"\n"+configMap("mode: {{ .Values.mode }}")+"{{ end }}")
			files["mini/values-prod.yaml"], files["operator/Chart.yaml"] = "mode: true\n", operatorChart
			maps.Copy(files, c.files)
			if got := newProject(t, files, analysis.Options{}).summary("mini/values-prod.yaml"); strings.Contains(got, "error") != c.shown {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestCompletesLinkedKinds(t *testing.T) {
	const template = "apiVersion: gateway.networking.k8s.io/v1\nkind: HTTPRoute\nmetadata: {name: a}\nspec:\n  rules: {{- toYaml .Values.rules | nindent 4 }}\n"
	p := newProject(t, miniChart("rules: []\n", template), analysis.Options{})
	for text, want := range map[string]string{
		"rules:\n  - back|\n": "backendRefs",
		"rules:\n  - matches:\n      - path:\n          type: |\n": "PathPrefix",
	} {
		at := p.cursor("mini/values-prod.yaml", text)
		items := p.Snapshot().Complete(t.Context(), at)
		if !slices.ContainsFunc(items, func(c analysis.Completion) bool { return c.Label == want }) {
			t.Errorf("%q: no %s in %v", text, want, items)
		}
	}
}
