package analysis_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/testtools"
)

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
	helm, renamed := testtools.Program(t, "helm"), 0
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
	helm := testtools.Program(t, "helm")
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
