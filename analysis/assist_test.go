package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

// cursor sets a buffer to text without its "|", and returns where that stood.
func (p *project) cursor(name, text string) analysis.Location {
	p.edit(name, strings.Replace(text, "|", "", 1))
	return analysis.Location{Path: p.path(name), Start: strings.Index(text, "|")}
}

func TestExplain(t *testing.T) {
	p := newProject(t, nil, analysis.Options{})
	for text, want := range map[string][]string{
		"replica|Count: 3\n":           {"How many pods run.", "Type:integer", "Default:1", "Value:3 Wins:true", "Object:Deployment release Field:spec.replicas Doc:Number of desired pods"},
		memory("51|2Mi"):               {"512Mi = 536,870,912 bytes", "Field:spec.template.spec.containers[0].resources.limits.memory"},
		"ingress:\n  ho|st: a.b\n":     {"Object:Ingress release Field:spec.rules[0].host", "When:if ingress.enabled is true"},
		"notebook:\n  c|pu: 1\n":       {"CPU cores for each notebook.", "Type:number", "values.schema.json"},
		"cache:\n  max|Keys: 1\n":      {"The most keys that are kept.", "key-store/values.yaml"},
		"backup:\n  li|mits: {a: b}\n": {"Object:Backup release Field:spec.limits"},
		"workers: x\nreg|ion: a\n":     {"Field:spec.template.spec.containers[0].env[0].value"},
	} {
		at := p.cursor(override, text)
		value, err := p.Snapshot().Explain(t.Context(), at, "", true)
		if err != nil || value == nil {
			t.Fatalf("%s: %v", text, err)
		}
		for _, part := range want {
			if got := strings.ReplaceAll(fmt.Sprintf("%+v", *value), `\`, "/"); !strings.Contains(got, part) {
				t.Errorf("%s: no %q in %s", text, part, got)
			}
		}
	}
}

func TestComplete(t *testing.T) {
	p := newProject(t, nil, analysis.Options{})
	for _, c := range []struct{ text, want, never string }{
		{"workers: 2\nrepl|\nregion: a\n", "replicaCount,debug,cache", "workers,repl"},
		{"replicas: 2\n|\n", "replicaCount", "replicas"},
		{"notebook:\n  |\n", "cpu,gpu,size", ""},
		{"cache:\n  max|\n", "maxKeys,enabled", ""},
		{"resources:\n  |\n", "limits,requests,claims", ""},
		{"resources:\n  limits:\n    |\n", "cpu,memory", ""},
		{"env:\n  - name: A\n    val|\n", "value,valueFrom", "name"},
		{"podSecurityContext:\n  seccompProfile:\n    type: |\n", "RuntimeDefault,Localhost", ""},
		{"service:\n  type: |\n", "ClusterIP,NodePort", ""},
		{"notebook:\n  size: |\n", "small,large", ""},
		{"sendUsage: |\n", "true,false", ""},
	} {
		at := p.cursor(override, c.text)
		var labels []string
		for _, item := range p.Snapshot().Complete(t.Context(), at) {
			labels = append(labels, item.Label)
		}
		for label := range strings.SplitSeq(c.want, ",") {
			if !slices.Contains(labels, label) {
				t.Errorf("%q: no %s in %v", c.text, label, labels)
			}
		}
		for label := range strings.SplitSeq(c.never, ",") {
			if slices.Contains(labels, label) {
				t.Errorf("%q: offers %s", c.text, label)
			}
		}
	}
}

func TestRedundantKeys(t *testing.T) {
	p := newProject(t, map[string]string{
		".valuesls.yaml": "releases:\n  - {name: a, chart: ./shop, values: [low.yaml, high.yaml]}\n",
		"low.yaml":       "workers: 2\nservice:\n  port: 80\nregion: south\n",
		"high.yaml":      "workers: 1\n",
	}, analysis.Options{})
	symbols := p.Snapshot().Outline(p.path("low.yaml"))
	if got := []string{symbols[0].Note, symbols[1].Children[0].Note, symbols[2].Note}; !slices.Equal(got, []string{"overridden by high.yaml", "same as the default", ""}) {
		t.Errorf("the notes are %q", got)
	}
	// The upper file's value equals the default, but undoes the lower one's.
	for file, want := range map[string]string{"low.yaml": "workers: 2\nregion: south\n", "high.yaml": "workers: 1\n"} {
		edits, err := p.Snapshot().Tidy(t.Context(), p.path(file))
		if got := p.applied(file, edits); err != nil || got != want {
			t.Errorf("%s became %q: %v", file, got, err)
		}
	}
}

func TestPreviews(t *testing.T) {
	p := newProject(t, nil, analysis.Options{})
	p.write(override, "replicaCount: 2\n")
	p.edit(override, "replicaCount: 3\n")
	for view, want := range map[analysis.View][]string{
		analysis.Manifests:   {"# Source: shop/templates/deployment.yaml\n", "  replicas: 3\n"},
		analysis.FinalValues: {"\nreplicaCount: 3 # values-prod.yaml\n", "\nworkers: 1\n"},
		analysis.UnsavedDiff: {"--- shop/templates/deployment.yaml (saved)\n", "-  replicas: 2\n+  replicas: 3\n"},
	} {
		text, err := p.Snapshot().Preview(t.Context(), p.path(override), view)
		for _, part := range want {
			if err != nil || !strings.Contains(text, part) {
				t.Errorf("%s: %v: no %q in\n%s", view, err, part, text)
			}
		}
	}
}
