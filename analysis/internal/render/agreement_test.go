package render

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/internal/testtools"
)

var moreCharts = flag.String("charts", "", "a folder of charts to hold against the helm programs too, each with its ci/*.yaml")

var helmPrograms = map[release.Helm]string{release.Helm3: "helm", release.Helm4: "helm4"}

// dump prints all that a chart gets from Helm.
const dump = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  values: {{ toJson .Values | quote }}
  chart: {{ list .Chart.Version .Chart.AppVersion .Chart.IsRoot .Chart.Annotations (kindOf .Chart) | toJson | quote }}
  people: {{ range .Chart.Maintainers }}{{ .Name }}{{ end }}.
  dependencies: {{ range .Chart.Dependencies }}{{ .Name }}-{{ .Enabled }}{{ end }}.
  subcharts: {{ keys .Subcharts | sortAlpha | join "," }}.
  file: {{ .Files.Get "note.txt" | quote }}
  template: {{ .Template.Name }}
  cluster: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}
  helm: {{ (semver .Capabilities.HelmVersion.Version).Major }}.
  text: {{ tpl (.Values.text | default "") . | quote }}
`

var umbrella = map[string]string{
	"Chart.yaml": `{apiVersion: v2, name: top, version: 1.0.0, appVersion: "2", annotations: {a: b}, maintainers: [{name: team}], dependencies: [
  {name: web, version: 1.0.0, condition: web.enabled, import-values: [{child: probe, parent: imported}]},
  {name: web, version: 1.0.0, alias: admin, tags: [extra]}]}`,
	"values.yaml":                    "none: null\nglobal: {zone: a}\nweb: {probe: {httpGet: null, exec: {}}}\n---\nlater: 1\n",
	"note.txt":                       "top",
	"templates/dump.yaml":            dump,
	"charts/web/Chart.yaml":          "{apiVersion: v2, name: web, version: 1.0.0}",
	"charts/web/values.yaml":         "grace: 30\nprobe: {httpGet: {port: 80}}\n---\nlater: 2\n",
	"charts/web/note.txt":            "web",
	"charts/web/templates/dump.yaml": dump,
}

// overrides has the choices for each key of the user's.
var overrides = [][]string{
	{"", "web: {grace: 10}", "web: {enabled: false}", "web: {enabled: 'false', grace: null}", "web: 1"},
	{"", "admin: {probe: {httpGet: null}}", "admin: {probe: 1}"},
	{"", "tags: {extra: false}", "tags: {extra: true}"},
	{"", "global: {zone: b, more: [1]}", "unset: null"},
	{"", "text: '{{ .Release.Namespace }}'", "text: '{{ mustToYaml .Values.global }}'", "text: '{{ .Chart.Absent }}'", "text: '{{ .Values.a.b }}'"},
}

func TestAgreesWithHelm(t *testing.T) {
	if testing.Short() {
		t.Skip("runs helm")
	}
	chart, random := testenv.Tree(t, umbrella), rand.New(rand.NewPCG(1, 2))
	for range 25 {
		var lines []string
		for _, choices := range overrides {
			lines = append(lines, choices[random.IntN(len(choices))])
		}
		wantSameAsHelm(t, chart, []byte(strings.Join(lines, "\n")))
	}
	if *moreCharts == "" {
		return
	}
	found, _ := filepath.Glob(filepath.Join(*moreCharts, "*", "Chart.yaml"))
	for _, path := range found {
		chart := filepath.Dir(path)
		wantSameAsHelm(t, chart, nil)
		files, _ := filepath.Glob(filepath.Join(chart, "ci", "*.yaml"))
		for _, file := range files {
			text, _ := os.ReadFile(file)
			wantSameAsHelm(t, chart, text)
		}
	}
}

func wantSameAsHelm(t *testing.T, path string, userText []byte) {
	t.Helper()
	c, err := charts.NewStore().Load(charts.Request{Path: path, Boundary: source.Boundary{path}})
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(Prepare(c))
	if err != nil {
		t.Fatal(err)
	}
	defaults, _ := os.ReadFile(filepath.Join(path, "values.yaml"))
	for helm, program := range helmPrograms {
		target := Target{Name: "r", Namespace: "n", KubeVersion: "1.33.2", Helm: helm, APIVersions: []string{"example.com/v1"}}
		want, helmErr := helmTemplate(t, program, path, target, userText)
		user, _ := charts.ReadDefaults(userText, helm)
		got := r.Render(Job{Target: target, Defaults: defaults}, user, nil)
		name := fmt.Sprintf("%s on %s with\n%.300s", program, filepath.Base(path), userText)
		if (got.Failure != nil) != (helmErr != nil) {
			t.Errorf("%s\nends with %v, and we with %+v", name, helmErr, got.Failure)
		}
		ours := map[string][]string{}
		for file, text := range got.Files {
			if lines := contentLines(text); lines != nil {
				ours[file] = lines
			}
		}
		if cmp.Equal(want, ours) {
			continue
		}
		again, _ := helmTemplate(t, program, path, target, userText)
		isRandom := func(file string, _ []string) bool { return !slices.Equal(want[file], again[file]) }
		if diff := cmp.Diff(want, ours, cmpopts.IgnoreMapEntries(isRandom)); diff != "" {
			t.Errorf("%s\n(-helm +ours):\n%s", name, diff)
		}
	}
}

// helmTemplate returns the lines that each template gives.
func helmTemplate(t *testing.T, program, chart string, target Target, userText []byte) (map[string][]string, error) {
	cmd := exec.CommandContext(t.Context(), testtools.Program(t, program), "template", target.Name, chart, "-n", target.Namespace, "-f", "-",
		"--skip-schema-validation", "--kube-version", target.KubeVersion, "--api-versions", strings.Join(servedAPIs(target, nil), ","))
	cmd.Stdin, cmd.Env = bytes.NewReader(userText), []string{"HOME=" + t.TempDir()}
	output, err := cmd.Output()
	texts, files := map[string]string{}, map[string][]string{}
	for _, document := range strings.Split(string(output), "# Source: ")[1:] {
		file, text, _ := strings.Cut(document, "\n")
		texts[file] += text
		files[file] = contentLines(texts[file])
	}
	return files, err
}

// contentLines leaves out what Helm changes as it splits the output and sorts it by kind.
func contentLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line != "---" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}
