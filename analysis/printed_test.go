package analysis_test

import (
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

func printedValues() map[string]string {
	return map[string]string{
		"helmfile.yaml": "environments:\n  dev: {values: [dev.yaml]}\n  prod: {values: [prod.yaml]}\n---\n" +
			"releases:\n  - {name: shop, chart: ./shop, values: [v.gotmpl]}\n",
		"dev.yaml":  "count: 1\nsize: {limits: {memory: 1Gi}}\n",
		"prod.yaml": "# A comment that is longer than all of the template, so that an offset here lies past its end.\ncount: 3\nsize:\n  limits:\n    memory: 2Gi\n",
		"v.gotmpl":  "replicaCount: {{ .Values.count }}\nworkers: 1\nresources: {{ toJson .Values.size }}\n",
	}
}

func TestAPrintedValueIsNotTheDefaultInEveryEnvironment(t *testing.T) {
	p := newProject(t, printedValues(), analysis.Options{})
	notes := map[string]string{}
	for _, symbol := range p.Snapshot().Outline(p.path("v.gotmpl")) {
		notes[symbol.Name] = symbol.Note
	}
	if notes["replicaCount"] != "" || notes["workers"] != "same as the default" {
		t.Errorf("the notes are %q", notes)
	}
	edits, err := p.Snapshot().Tidy(t.Context(), p.path("v.gotmpl"))
	if err != nil || len(edits) != 1 || p.text("v.gotmpl")[edits[0].Start:edits[0].End] != "workers: 1\n" {
		t.Errorf("tidying gives %+v, %v", edits, err)
	}
}

func TestHoverAndCompletionStayInTheFileOfAPrintedValue(t *testing.T) {
	p := newProject(t, printedValues(), analysis.Options{})
	s := p.Snapshot()
	for name, text := range printedValues() {
		for offset := range len(text) {
			at := analysis.Location{Path: p.path(name), Start: offset, End: offset}
			var places []analysis.Location
			if v, _ := s.Explain(t.Context(), at, "", false); v != nil {
				places = append(places, v.Location)
			}
			for _, c := range s.Complete(t.Context(), at) {
				places = append(places, c.Edit.Location)
			}
			for _, place := range places {
				if place.Path != at.Path || place.End > len(text) || place.Start > place.End {
					t.Fatalf("%s at %d gives %+v", name, offset, place)
				}
			}
		}
	}
	memory := strings.Index(p.text("prod.yaml"), "memory")
	if v, _ := s.Explain(t.Context(), analysis.Location{Path: p.path("prod.yaml"), Start: memory, End: memory}, "", false); v == nil || v.Key != "resources.limits.memory" {
		t.Errorf("a key of the environment is explained as %+v", v)
	}
}
