package analysis_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/trace"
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

// In these ways to read a value, § is a map and ¤ one of its keys.
var (
	plainReads = []string{
		`{{ .Values.§.¤ }}`, `{{ with .Values.§ }}{{ .¤ }}{{ end }}`, `{{ $v := .Values.§ }}{{ $v.¤ }}`, `{{ (.Values.§).¤ }}`,
		`{{ index .Values "§" "¤" }}`, `{{ get .Values.§ "¤" }}`, `{{ dig "§" "¤" "none" .Values.AsMap }}`, `{{ hasKey .Values.§ "¤" }}`,
		`{{ range list 1 }}{{ $.Values.§.¤ }}{{ end }}`, `{{ (deepCopy .Values.§).¤ }}`, `{{ include "¤" (dict "of" .Values.§) }}`,
		`{{ pluck "¤" .Values.§ }}`, `{{ range .Values.list }}{{ .¤ }}{{ end }}`, `{{ tpl .Values.text . }}`, `{{ .Values.§.¤ | default "none" }}`,
		`{{ $_ := set .Values.§ "¤" "set" }}`, `{{ $_ := set $ "kept" .Values.§ }}{{ $.kept.¤ }}`,
	}
	hazardousReads = []string{
		`{{ toJson .Values.§ }}`, `{{ range $k, $v := .Values.§ }}{{ $k }}{{ end }}`, `{{ keys .Values.§ | sortAlpha }}`,
		`{{ range list "¤" }}{{ . }}{{ index $.Values.§ . }}{{ end }}`, `{{ index .Values.§ .Values.which }}`, `{{ pick .Values.§ "¤" }}`,
		`{{ omit .Values.§ "¤" }}`, `{{ (omit .Values.§ "x").¤ }}`, `{{ (merge (dict) .Values.a .Values.b).¤ }}`, `{{ (merge .Values.a .Values.b).¤ }}`,
		`{{ (merge (dict "¤" "own") .Values.§).¤ }}`, `{{ include "¤" (dict "of" (dict "¤" "own")) }}`, `{{ (toYaml .Values.§ | fromYaml).¤ }}`,
		`{{ range list .Values.a .Values.b }}{{ .¤ }}{{ end }}`, `{{ $_ := unset .Values.§ "¤" }}`, `{{ .Values.§.z }}`, `{{ .Values.text | b64enc }}`,
	}
)

func helmTemplate(t *testing.T, helm string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), helm, append([]string{"template"}, args...)...).Output()
	return fmt.Sprint(string(out), err)
}

// The reads lie behind a switch that no file of the workspace turns on, and behind one that valuesls cannot turn on.
func TestARenameChangesNoManifest(t *testing.T) {
	t.Parallel()
	helm, renamed := testenv.Program(t, "helm"), 0
	forSeeds(t, 40, func(t *testing.T, r *rand.Rand) {
		var data []string
		for i := range 6 {
			action := pick(r, plainReads)
			if r.IntN(6) == 0 {
				action = pick(r, hazardousReads)
			}
			action = strings.NewReplacer("§", pick(r, []string{"a", "b"}), "¤", pick(r, []string{"x", "w"})).Replace(action)
			guard := pick(r, []string{"true", ".Values.open", `eq .Release.Name "rare"`})
			data = append(data, fmt.Sprintf("k%d: |\n    -{{ if %s }}%s{{ end }}", i, guard, action))
		}
		files := miniChart("a: {x: 1, w: 2}\nb: {w: 3}\nlist: [{x: 4}]\nwhich: x\nopen: false\ntext: '{{ .Values.a.x }}'\n", configMap(data...))
		files["mini/templates/_helpers.tpl"] = `{{ define "x" }}{{ .of.x }}{{ end }}{{ define "w" }}{{ .of.w }}{{ end }}`
		files["mini/ci/a-values.yaml"] = "b:\n  x: 5\nlist:\n  - w: 6\n  - x: 7\n"
		p := newProject(t, files, analysis.Options{})
		file := pick(r, []string{"mini/values.yaml", "mini/ci/a-values.yaml"})
		path := pick(r, slices.DeleteFunc(keysOf(files[file]), func(path values.Path) bool { return path.Key() == "open" }))
		texts, err := p.rename(file, path, "z")
		if err != nil {
			return
		}
		renamed++
		render := func() string {
			return helmTemplate(t, helm, "rare", p.path("mini"), "--set", "open=true", "--values", p.path("mini/ci/a-values.yaml"))
		}
		before := render()
		for name, text := range texts {
			p.write(name, text)
		}
		if after := render(); before != after || !strings.Contains(before, "kind: ConfigMap") {
			t.Errorf("renaming %s turns\n%s\ninto\n%s\nin %q", path, before, after, texts)
		}
	})
	if renamed < 15 && !testing.Short() {
		t.Errorf("only %d keys were renamed", renamed)
	}
}

func keysOf(text string) (paths []values.Path) {
	for n := range yamldoc.Parse([]byte(text)).Documents[0].Root.All() {
		if n.Path().Key() != "" {
			paths = append(paths, n.Path())
		}
	}
	return paths
}

var (
	chartsToRename = flag.String("rename-in", "", "rename random keys in copies of these charts, a comma-separated list of folders")
	keysToRename   = flag.Int("rename-keys", 20, "how many keys of each chart to rename")
)

// TestRenameInRealCharts compares `helm template` with the defaults, with every `enabled` on, and with the key set to a marker.
func TestRenameInRealCharts(t *testing.T) {
	if *chartsToRename == "" {
		t.Skip("give -rename-in")
	}
	helm := testenv.Program(t, "helm")
	for folder := range strings.SplitSeq(*chartsToRename, ",") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			p := newProject(t, nil, analysis.Options{})
			p.copy("chart", folder)
			keys, r, renamed := keysOf(p.text("chart/values.yaml")), rand.New(rand.NewPCG(1, 0)), 0
			for _, i := range r.Perm(len(keys))[:min(*keysToRename, len(keys))] {
				texts, err := p.rename("chart/values.yaml", keys[i], "renamedKey")
				if err != nil {
					t.Logf("refused %s: %v", keys[i], err)
					continue
				}
				renamed++
				compareRenamed(t, helm, p, keys[i], texts)
			}
			t.Logf("renamed %d of %d", renamed, min(*keysToRename, len(keys)))
		})
	}
}

func compareRenamed(t *testing.T, helm string, p *project, key values.Path, texts map[string]string) {
	after := filepath.Join(t.TempDir(), "chart")
	if err := os.CopyFS(after, os.DirFS(p.path("chart"))); err != nil {
		t.Fatal(err)
	}
	for name, text := range texts {
		if err := os.WriteFile(filepath.Join(filepath.Dir(after), name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	defaults, newKey := readValues(t, p.text("chart/values.yaml")), key.Parent().Child("renamedKey")
	var around, all []values.Change
	for _, path := range keysOf(p.text("chart/values.yaml")) {
		if on, _ := values.Get(defaults, path); on == false && path.Key() == "enabled" && !path.InList() {
			if all = append(all, values.SetTo(path, true)); key.HasPrefix(path.Parent()) {
				around = append(around, values.SetTo(path, true))
			}
		}
	}
	if value, _ := values.Get(defaults, key); !key.InList() && values.TypeOf(value) != values.Object {
		around = append(around, values.SetTo(key, trace.Variation(value)))
	}
	compared := 0
	for _, changes := range [][]values.Change{nil, all, around} {
		render := func(chart string, user values.Map) []string {
			file := filepath.Join(filepath.Dir(after), "user.yaml")
			if err := os.WriteFile(file, []byte(yamldoc.Marshal(user)), 0o644); err != nil {
				t.Fatal(err)
			}
			return strings.Split(helmTemplate(t, helm, chart, "--values", file), "\n")
		}
		user := values.Apply(nil, changes...)
		was, now := render(p.path("chart"), user), render(after, values.Apply(user, values.MoveTo(key, newKey)))
		if len(was) > 1 {
			compared++
		}
		if slices.Equal(was, now) {
			continue
		}
		again := render(p.path("chart"), user) // tells the lines that are random
		for i := range was {
			if len(was) != len(now) || len(was) != len(again) || (was[i] != now[i] && was[i] == again[i]) {
				t.Errorf("WRONG %s: line %d of %d and %d: %s", key, i, len(was), len(now), was[i])
				break
			}
		}
	}
	t.Logf("renamed %s in %d files; %d of 3 renders succeeded", key, len(texts), compared)
}
