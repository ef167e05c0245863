package analysis_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// rename renames the key at a path of a values file, and returns the new text of each file that changes.
func (p *project) rename(file string, path values.Path, name string) (map[string]string, error) {
	p.t.Helper()
	start := yamldoc.Parse([]byte(p.text(file))).Documents[0].Root.Find(path).KeyRange.Start
	edits, err := p.Snapshot().Rename(p.t.Context(), analysis.Location{Path: p.path(file), Start: start}, name)
	texts := map[string]string{}
	for _, e := range edits {
		texts[p.relative(e.Path)] = p.applied(p.relative(e.Path), edits)
	}
	return texts, err
}

func TestRenameInEachDeployTool(t *testing.T) {
	t.Parallel()
	for _, tool := range deployTools {
		t.Run(tool.file, func(t *testing.T) {
			const before = "image:\n  tag: v1\nbanner: '{{ .Values.image.tag }}'\n"
			p := newProject(t, map[string]string{
				"outlet/Chart.yaml":          "apiVersion: v2\nname: outlet\nversion: 1.0.0\n",
				"outlet/values.yaml":         "image: {tag: v0}\nbanner: a\n",
				"outlet/templates/main.yaml": configMap("a: {{ .Values.image.tag }}", "b: {{ tpl .Values.banner . }}"),
				"helmfile.yaml":              "releases:\n  - {name: a, chart: ./outlet, values: [a.yaml.gotmpl]}\n",
				"a.yaml.gotmpl":              "{}\n",
			}, analysis.Options{})
			p.write(tool.file, tool.wrap(before))
			texts, err := p.rename("outlet/values.yaml", values.Keys("image", "tag"), "release")
			// A helmfile may run the template itself, so its text is not known.
			refusals := map[string]string{"outlet/values-sops.yaml": "is encrypted", "inline/helmfile.yaml": "may be a template"}
			unquoted := strings.NewReplacer(`"release"`, "release").Replace
			if refusal, isRefused := refusals[tool.file]; isRefused {
				if err == nil || !strings.Contains(err.Error(), refusal) {
					t.Errorf("got %v and %q, want %q", err, texts[tool.file], refusal)
				}
			} else if want := tool.wrap(strings.ReplaceAll(before, "tag", "release")); unquoted(texts[tool.file]) != unquoted(want) {
				t.Errorf("got %v\n%s\nwant\n%s", err, texts[tool.file], want)
			}
		})
	}
}

func TestRenameAroundHazards(t *testing.T) {
	t.Parallel()
	const (
		defaults  = "a: {old: 1}\nb: {old: 2}\nopen: false\n"
		otherName = "apiVersion: v2\nname: other\nversion: 1.0.0\n"
		read      = "{{ .Values.a.old }}"
	)
	release := func(chart, values string) string {
		return fmt.Sprintf("  - {name: %s, chart: ./%[1]s, values: [%s]}\n", chart, values)
	}
	for name, c := range map[string]struct {
		action  string // behind a switch that is off
		files   map[string]string
		refusal string
		want    map[string]string
	}{
		"computed":     {action: `{{ index .Values.a (print "o" "ld") }}`, refusal: "computed name"},
		"any key":      {action: `{{ index .Values.a .Release.Name }}`, refusal: "computes a key"},
		"merged":       {action: `{{ $_ := merge .Values.a .Values.b }}` + read, refusal: "also reads b.old"},
		"merged dict":  {action: `{{ $_ := merge .Values.a (dict "old" 3) }}` + read, refusal: "computed name"},
		"fallback":     {action: `{{ (.Values.a | default (dict "old" 3)).old }}`, refusal: "not part of the values"},
		"new fallback": {action: `{{ (.Values.a | default (dict "new" 3)).old }}`, refusal: "could not be renamed back"},
		"picked":       {action: `{{ pick .Values.a "old" | toJson }}`, refusal: "not part of the values"},
		"checksum":     {action: `{{ toJson .Values | sha256sum }}`, refusal: "takes all of .Values"},
		"literal":      {action: "{{ tpl `{{ .Values.a.old }}` . }}", refusal: "within a string"},
		"broken":       {action: "{{ if }}", refusal: "does not parse"},
		"stored": {action: `{{ $_ := set . "kept" .Values.a }}{{ .kept.old }}`,
			want: map[string]string{"mini/templates/main.yaml": ".kept.new"}},
		"chart file": {action: `{{ tpl (.Files.Get "a.txt") . }}`, files: map[string]string{"mini/a.txt": "\ufeffé\r\n" + read},
			want: map[string]string{"mini/a.txt": "\ufeffé\r\n{{ .Values.a.new }}"}},
		"shared definition": {action: read, refusal: "also describes other keys", files: map[string]string{"mini/values.schema.json": `{
			"properties": {"a": {"$ref": "#/$defs/x"}, "b": {"$ref": "#/$defs/x"}}, "$defs": {"x": {"required": ["old"]}}}`}},
		"shared layer": {action: read, refusal: "whose chart is another", files: map[string]string{
			"other/Chart.yaml": otherName, "other/templates/a.yaml": configMap("a: " + read), "common.yaml": "a: {old: 4}\n",
			"helmfile.yaml": "releases:\n" + release("mini", "common.yaml") + release("other", "common.yaml")}},
		"shared anchor": {action: read, files: map[string]string{"mini/ci/a-values.yaml": "a: &x {old: 4}\nb: *x\n"}, refusal: "would change other values"},
		"missing layer": {action: read, refusal: "may set the key", files: map[string]string{
			"helmfile.yaml": "releases:\n" + release("mini", "https://example.test/a.yaml")}},
		"unknown map": {action: read, files: map[string]string{"mini/values-prod.yaml": "a: ${BLOCK}\n"}, refusal: "may hold the key"},
		"excluded": {action: read, want: map[string]string{"mini/ci/a-values.yaml": "\ufeffa:\r\n  \"new\": null\r\n"},
			files: map[string]string{".valuesls.yaml": "exclude: [mini/ci/*]\n", "mini/ci/a-values.yaml": "\ufeffa:\r\n  \"old\": null\r\n"}},
		"parent": {action: read, want: map[string]string{"other/values.yaml": "one: {a: {new: 5}}", "other/templates/a.yaml": ".Values.two.a.new"},
			files: map[string]string{
				"other/Chart.yaml": otherName + "dependencies:\n- {name: mini, alias: one, version: 1.0.0, repository: 'file://../mini'}\n" +
					"- {name: mini, alias: two, version: 1.0.0, repository: 'file://../mini'}\n",
				"other/values.yaml": "one: {a: {old: 5}}\n", "other/templates/a.yaml": configMap("a: {{ .Values.two.a.old }}")}},
		"shared library": {action: `{{ include "lib.a" . }}`, refusal: "also reads a.old of the chart other", files: map[string]string{
			"lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n", "lib/templates/_a.tpl": `{{ define "lib.a" }}` + read + "{{ end }}",
			"mini/Chart.yaml":        "apiVersion: v2\nname: mini\nversion: 1.0.0\ndependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]\n",
			"other/Chart.yaml":       otherName + "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]\n",
			"other/templates/a.yaml": `{{ if .Values.open }}{{ include "lib.a" . }}{{ end }}`}},
		"app of apps": {action: read, want: map[string]string{"other/values.yaml": "passed: {a: {new: 6}}"}, files: map[string]string{
			"other/Chart.yaml": otherName, "other/values.yaml": "passed: {a: {old: 6}}\n",
			"other/templates/a.yaml": strings.Replace(inApplication("valuesObject:")("{{- toYaml .Values.passed | nindent 8 }}\n"), "outlet", "mini", 1)}},
		"encrypted template": {action: `{{ tpl .Values.text . }}`, refusal: "is encrypted",
			files: map[string]string{"mini/values-prod.yaml": withSOPS("text: '" + read + "'\n")}},
		"schema for any key": {action: read, refusal: "also describes other keys",
			files: map[string]string{"mini/values.schema.json": `{"additionalProperties": {"properties": {"old": {}}}}`}},
		"conditional schema": {action: read, want: map[string]string{"mini/values.schema.json": `{"a": {"required": ["new"]}, "b": {"required": ["old"]}}`},
			files: map[string]string{"mini/values.schema.json": "{\n\t\"if\": {}, \"then\": {\"properties\": " +
				`{"a": {"required": ["old"]}, "b": {"required": ["old"]}}}}`}},
		"printed template": {action: `{{ tpl .Values.text . }} {{ .Values.text | b64enc }}`, refusal: "would render main.yaml differently, once",
			files: map[string]string{"mini/values-prod.yaml": "text: '" + read + "'\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := miniChart(defaults, configMap("a: '{{ if .Values.open }}"+c.action+"{{ end }}'"))
			maps.Copy(files, c.files)
			texts, err := newProject(t, files, analysis.Options{}).rename("mini/values.yaml", values.Keys("a", "old"), "new")
			if (err == nil) != (c.want != nil) || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
				t.Fatalf("got %v and %q, want %q", err, texts, c.refusal)
			}
			for file, want := range c.want {
				if !strings.Contains(texts[file], want) {
					t.Errorf("%s lacks %q: %q", file, want, texts)
				}
			}
		})
	}
}

func TestRenameInItemsThatShareAnAnchor(t *testing.T) {
	t.Parallel()
	const defaults = "list:\n  - &x {old: 1, n: 1}\n  - *x\n  - {<<: *x, n: 2}\n"
	p := newProject(t, miniChart(defaults, configMap("a: '{{ range .Values.list }}{{ .old }}{{ end }}'")), analysis.Options{})
	texts, err := p.rename("mini/values.yaml", values.Path{"list", 0, "old"}, "new")
	if want := strings.ReplaceAll(defaults, "old", "new"); texts["mini/values.yaml"] != want {
		t.Errorf("got %v and %q, want %q", err, texts, want)
	}
}

func TestRenameEditsALinkedFileOnce(t *testing.T) {
	t.Parallel()
	files := miniChart("old: 1\n", configMap("a: '{{ .Values.old }}'"))
	files["parent/Chart.yaml"], files["parent/charts/.keep"] = "apiVersion: v2\nname: parent\nversion: 1.0.0\n", ""
	files["parent/values.yaml"] = "mini: {old: 2}\n"
	p := newProject(t, files, analysis.Options{})
	if err := os.Symlink("../../mini", p.path("parent/charts/mini")); err != nil {
		t.Fatal(err)
	}
	texts, err := p.rename("mini/values.yaml", values.Keys("old"), "new")
	if got, want := slices.Sorted(maps.Keys(texts)), []string{"mini/templates/main.yaml", "mini/values.yaml", "parent/values.yaml"}; !slices.Equal(got, want) {
		t.Errorf("got %v and %q, want %q", err, got, want)
	}
}
