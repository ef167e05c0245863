package language

import (
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// textIn returns an expression if name is "expr", and otherwise a file.
func textIn(t *testing.T, name, content string) Text {
	t.Helper()
	kind, place := "ConfigMap", "data"
	if name == "expr" {
		kind, place = "PrometheusRule", "spec"
	}
	object := manifest.Object{Value: values.Map{"kind": kind, place: values.Map{name: content}}}
	text, ok := At(manifest.Field{Object: object, Path: values.Keys(place, name)})
	if !ok {
		t.Fatalf("%s has no language", name)
	}
	return text
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		name, content string
		line          int
		reason        string
	}{
		{"a.json", "{\n\"a\": 1\n\"b\": 2}", 2, "comma or closing brace"},
		{"a.json", "{\"a\": [1,\n2]\n\n", 1, "ends too early"},
		{"a.json", `{"url": "http://a/#b", "legend": "{{x}}",}`, 0, "comma stands before"},
		{"a.json", `{"a":{"b":{"c": hunter2}}}`, 0, "lacks its quotes"},
		{"a.json", `{'a': 1}`, 0, "single quotes"},
		{"a.yaml", "a:\n  b: 1\n  c:\n    d: 1\n   e: 2\nf: 1\n", 4, "indented wrongly"},
		{"a.yaml", "a: 1\n---\nb: *hunter2\nc: 1\n", 2, "alias"},
		{"a.yaml", "a:\n\tb: 1\n", 1, "tab"},
		{"a.toml", "a = 1\na = 2\n", 1, "twice"},
		{"a.toml", "a = $A\nb = \"hunter2\nc = 1\n", 1, "left open"},
		{"a.conf", "[[inputs.cpu]]\na = hunter2\n", 1, "lacks its quotes"},
		{"expr", "sum(up", 0, "ends too early"},
		{"expr", "up\n> 1)", 1, "more text"},
		{"expr", `up{job=~"(a|b"}`, 0, "regular expression"},
		{"expr", `up{job=hunter2}`, 0, "lacks its quotes"},
		{"expr", `up{job="a" env="b"}`, 0, "label matcher"},
	} {
		fault := textIn(t, c.name, c.content).Fault()
		if fault == nil || fault.Line != c.line || !strings.Contains(string(fault.Reason), c.reason) {
			t.Errorf("%q: got %+v, want line %d and %q", c.content, fault, c.line, c.reason)
		}
	}
}

func TestTextsThatAProgramMayTake(t *testing.T) {
	for _, c := range [][2]string{
		{"a.json", "{\n// why\n\"a\": 1,\n}"},
		{"a.json", "{\"a\": 1}\n{\"a\": 2}\n"},
		{"a.json", "\ufeff{}"},
		{"a.json", "to be filled in"},
		{"a.json", `{"a": __A__, "b": <path:x#y>, "c": PORT, "d": $(D), "e": @e@}`},
		{"a.json", "{\"a\": 1\n${MORE}\n}"},
		{"a.json", `{"a": 1 ${MORE}}`},
		{"a.json", `{"a": valuesls-unknown}`},
		{"a.json", "[\n{% for a in b %}\n1,\n{% endfor %}\n]"},
		{"appsettings.Production.json", `{"a": 1,}`},
		{"a.yaml", "a: !env A\na: 2\n"},
		{"a.yaml", "a: {{ .A }}-b\nc: %{c}\n"},
		{"a.yaml", "a: 1\n{{- if .B }}\nb: 1\n{{- end }}\n"},
		{"a.yaml", "groups:\n- type: graphite\n  rules:\n  - {alert: A, expr: 'a.*.b('}\n"},
		{"a.toml", "$A = 1\n$B = ${HOST}:${PORT}\n"},
		{"expr", `histogram_count(rate(a[5m])) > 0 # why`},
		{"expr", `sum by ("a.b") ({"c.d", "e.f"="g"})`},
		{"expr", `rate(a[5m] anchored)`},
		{"expr", `rate(a[$__interval])`},
		{"expr", "count_over_time({a=\"b\"} !~ `c` [5m])"},
		{"expr", `_time:5m error | stats count()`},
	} {
		if fault := textIn(t, c[0], c[1]).Fault(); fault != nil {
			t.Errorf("%q: got %+v", c[1], fault)
		}
	}
}
