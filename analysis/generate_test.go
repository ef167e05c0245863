package analysis_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis"
)

// This file holds what the tests of the promises share: seeds, values for testdata/charts/outlet, and deploy tools.

var moreSeeds = flag.Int("seeds", 1, "run this many times as many seeds in the property tests")

// forSeeds runs a subtest for each seed, so that -run can repeat one.
func forSeeds(t *testing.T, seeds int, test func(*testing.T, *rand.Rand)) {
	t.Helper()
	if testing.Short() {
		seeds = (seeds + 3) / 4
	}
	for seed := range seeds * *moreSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 0))) })
	}
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func newOutlet(t testing.TB) *project {
	t.Helper()
	return newProject(t, outletFiles(t), analysis.Options{})
}

func outletFiles(t testing.TB) map[string]string {
	t.Helper()
	files := readTree(t, "../testdata/charts/outlet", "outlet")
	files["helmfile.yaml"] = "releases:\n  - {name: a, chart: ./outlet, values: [a.yaml.gotmpl]}\n"
	for _, tool := range deployTools {
		files[tool.file] = tool.wrap("replicas: 1\n")
	}
	return files
}

// outletBlocks holds, for each independent group of the outlet chart's keys, ways to write it. The first is right.
var outletBlocks = [][]string{
	{"replicas: 2", "replicas: 2.5", "replicas: -1", "replica: 2", "autoscaling:\n  enabled: true\n  min: 2\n  max: 5",
		"autoscaling:\n  enabled: true\n  min: 5\n  max: 9\nreplicas: many", "autoscaling:\n  enabled: false\n  min: 7"},
	{"image:\n  tag: v1\n  pullPolicy: Never", "image:\n  repository: a\n  pullPolicy: never", "image:\n  tga: v1\n  tag: v2"},
	{"args:\n  - --port\n  - \"80\"", "args:\n  - --port\n  - 80", "args: --port"},
	{"env:\n  - name: A\n    value: b", "env:\n  - name: A\n    value: 1\n  - name: B\n    value: c", "env:\n  A: b",
		"env:\n  - name: A\n    valueFrom:\n      secretKeyRef:\n        name: a\n        key: b", "env:\n  - name: A\n    vaule: b"},
	{"extraEnv:\n  C: d", "extraEnv:\n  C: true\n  D: e"},
	{"annotations:\n  a: b", "annotations:\n  a: 1\n  b: c"},
	{"resources:\n  requests:\n    cpu: 1\n  limits:\n    cpu: 2", "resources:\n  limits:\n    memory: 1GB\n    cpu: 1",
		"resources:\n  requests:\n    cpu: 3\n  limits:\n    cpu: 2", "resources:\n  limit:\n    cpu: 1"},
	{"probe:\n  httpGet:\n    port: 80\n  periodSeconds: 5", "probe:\n  tcpSocket:\n    port: 80\n  periodSeconds: 5s"},
	{"volumes:\n  - name: a\n    configMap:\n      name: b", "volumes:\n  - name: a\n    emptyDir:\n      sizeLimit: 1GB\n  - name: b\n    emptyDir: {}"},
	{"service:\n  type: NodePort\n  nodePort: 30080", "service:\n  port: 80800\n  name: shop", "service:\n  type: nodeport\n  port: 81", "service:\n  name: Shop"},
	{"ingress:\n  enabled: true\n  host: a.example.com\n  paths:\n    - /a", "ingress:\n  enabled: true\n  host: A_b", "ingress:\n  enabled: true",
		"ingress:\n  enabled: false\n  host: \"\"", "ingress:\n  enabled: false\n  host: A_b"},
	{"workers: 2", `workers: "2"`},
	{"debug: true", `debug: "false"`},
	{"banner: '{{ .Values.greeting }}'\ngreeting: hello", "banner: hello\ngreeting: hello", "banner: '{{ .Values.a.b }}'"},
	{"settings:\n  a: b", "settings:\n  a:\n    b: c"},
	{"store:\n  engine: sqlite\n  size: 2", "store:\n  engine: mysql\n  size: 2", "store:\n  size: \"2\"\n  url: a://b", "store:\n  sise: 2"},
	{"licence: L-1", "licence: none"},
	{"rules: '{\"a\": 1}'", "rules: '{a'"},
	{"lookupKey: south\nregions:\n  south: 81", "regions:\n  north: 80800", "lookupKey: south\nregions:\n  south: 80800", "lookupKey: south\nregions:\n  north: 0\n  south: 81"},
	{"adminPort: 9001", "adminPort: 80800", "portText: '{{ .Values.KEY | add 1 }}'\nadminPort: 65535"},
	{"schedule:\n  keep: 2\n  target: s3://a", "schedule:\n  keep: 0\n  target: s3://a", "schedule:\n  hosts:\n    - a\n    - b", "schedule:\n  kep: 1"},
	{"plan: Silver", "plan: silver"},
	{"global:\n  tier: Silver", "global:\n  tier: Bronze"},
	{"extraObjects:\n  - apiVersion: v1\n    kind: ConfigMap\n    metadata:\n      name: extra\n    data:\n      a: b",
		"extraObjects:\n  - apiVersion: v1\n    kind: ConfigMap\n    metadata:\n      name: extra\n    data:\n      a: 1"},
	{"auth:\n  user: a\n  password: b", "auth:\n  password: 1234", "auth:\n  pasword: b"},
	{"queue:\n  port: 81", "queue:\n  port: 80800\n  cookie: a", "queue:\n  prot: 81"},
}

// randomBlocks returns ways to write n of the groups.
func randomBlocks(r *rand.Rand, n int) (chosen []string) {
	for _, i := range r.Perm(len(outletBlocks))[:n] {
		chosen = append(chosen, pick(r, outletBlocks[i])+"\n")
	}
	return chosen
}

// deployTool is a way to give values to the outlet chart.
type deployTool struct {
	file string
	wrap func(values string) string
	// unknowns pairs ways to write a value that cannot be worked out with their causes.
	unknowns [][2]string
}

const encrypted = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"

var (
	substituted = [2]string{"${NAME}", "substituted variable"}
	valuesFile  = deployTool{
		"outlet/values-prod.yaml", func(values string) string { return values }, [][2]string{substituted, {"a-${NAME}", "substituted variable"}},
	}
	deployTools = []deployTool{
		valuesFile,
		{"outlet/values-sops.yaml", withSOPS, [][2]string{{encrypted, "SOPS"}}},
		{"a.yaml.gotmpl", inGoTemplate, [][2]string{{`{{ exec "a" list }}`, "output of a program"}, {`"{{ requiredEnv "NAME" }}"`, "environment variable"}}},
		{"inline/helmfile.yaml", inHelmfile, [][2]string{{"ref+vault://a/b", "secret in a vault"}}},
		{"heredoc/main.tf", inHeredoc, [][2]string{{"${var.name}", "Terraform variable"}, {`"${var.name}"`, "Terraform variable"}}},
		{"encoded/main.tf", inYAMLEncode, [][2]string{{"${var.name}", "Terraform variable"}}},
		{"argo.yaml", inApplication("valuesObject:"), [][2]string{{"<path:a#b>", "secret in a vault"}}},
		{"argo-text.yaml", inApplication("values: |"), [][2]string{{"<path:a#b>", "secret in a vault"}}},
		{"flux.yaml", inHelmRelease, [][2]string{substituted}},
	}
)

func indented(text string, spaces int) (out string) {
	for line := range strings.Lines(text) {
		out += strings.Repeat(" ", spaces) + line
	}
	return out
}

func withSOPS(values string) string {
	return values + "sops:\n  mac: " + encrypted + "\n  encrypted_regex: ^none$\n  version: 3.9.0\n"
}

// inGoTemplate leaves the actions that read .Values to Helm.
func inGoTemplate(values string) string {
	return strings.ReplaceAll(values, "{{ .Values", `{{ "{{" }} .Values`)
}

func inHelmfile(values string) string {
	return "releases:\n  - name: a\n    chart: ../outlet\n    values:\n      -\n" + indented(values, 8)
}

func inTerraform(arguments string) string {
	return "variable \"name\" {}\n\nresource \"helm_release\" \"a\" {\n  name = \"a\"\n  chart = \"../outlet\"\n  " + arguments + "\n}\n"
}

func inHeredoc(values string) string {
	return inTerraform("values = [<<-EOT\n" + indented(values, 4) + "  EOT\n  ]")
}

// inYAMLEncode writes the values as JSON, which is HCL too. What is not YAML goes into a heredoc.
func inYAMLEncode(values string) string {
	var data map[string]any
	if yaml.Unmarshal([]byte(values), &data) != nil {
		return inHeredoc(values)
	}
	object, _ := json.MarshalIndent(data, "  ", "  ")
	return inTerraform("values = [yamlencode(" + string(object) + ")]")
}

func inApplication(field string) func(string) string {
	return func(values string) string {
		return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: a}
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  source:
    repoURL: https://git.example.test/shop.git
    path: outlet
    helm:
      ` + field + "\n" + indented(values, 8)
	}
}

func inHelmRelease(values string) string {
	return `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: shop}
spec: {url: "https://git.example.test/shop.git"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: a}
spec:
  chart:
    spec:
      chart: ./outlet
      sourceRef: {kind: GitRepository, name: shop}
  values:
` + indented(values, 4)
}

// alarms returns the messages of the errors and warnings, by their rule and key.
func alarms(report *analysis.Report) map[[2]string]string {
	found := map[[2]string]string{}
	for _, d := range report.Diagnostics {
		if d.Severity <= analysis.Warning {
			found[[2]string{d.Rule, d.Key}] = d.Message
		}
	}
	return found
}

// findingsText returns all that a report on a file may print.
func (p *project) findingsText(name string) string {
	p.t.Helper()
	var out strings.Builder
	snapshot := p.Snapshot()
	report, err := snapshot.Check(p.t.Context(), p.path(name))
	if err != nil {
		p.t.Fatal(err)
	}
	fmt.Fprintln(&out, report.Unchecked, report.Releases)
	for _, d := range append(report.Diagnostics, snapshot.Quick(p.path(name))...) {
		line, _, _ := snapshot.Excerpt(d)
		fmt.Fprintf(&out, "%s %s: %s %v\n  | %s\n", d.Rule, d.Key, d.Message, d.Related, line)
	}
	for _, d := range report.Diagnostics {
		fixes, err := snapshot.Fixes(p.t.Context(), d)
		if err != nil {
			p.t.Fatal(err)
		}
		for _, fix := range fixes {
			fmt.Fprintln(&out, "fix:", fix.Title)
			if !fix.Sensitive && !fix.Ignore {
				fmt.Fprintln(&out, fix.Edits)
			}
		}
	}
	return p.relative(out.String())
}

// valuesText returns what the previews and the list of releases show of a file, and what explain and hover show of some keys.
func (p *project) valuesText(name string, keys ...string) string {
	p.t.Helper()
	var out strings.Builder
	snapshot := p.Snapshot()
	for _, view := range []analysis.View{analysis.Manifests, analysis.FinalValues, analysis.UnsavedDiff} {
		text, err := snapshot.Preview(p.t.Context(), p.path(name), view)
		if err != nil {
			p.t.Fatal(err)
		}
		out.WriteString(text)
	}
	releases, err := snapshot.Deployed(p.t.Context(), p.path(name))
	if err != nil {
		p.t.Fatal(err)
	}
	for _, r := range releases {
		fmt.Fprintln(&out, r.Values, r.Omitted)
	}
	for _, key := range keys {
		for _, landings := range []bool{false, true} {
			value, err := snapshot.Explain(p.t.Context(), analysis.Location{Path: p.path(name)}, key, landings)
			if err != nil {
				p.t.Fatal(err)
			}
			fmt.Fprintf(&out, "%+v\n", value)
		}
	}
	return p.relative(out.String())
}

// linesWith returns the lines of text that hold one of the words, in any letter case.
func linesWith(text string, words ...string) (found string) {
	for line := range strings.Lines(text) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(line), strings.ToLower(word)) }) {
			found += line
		}
	}
	return found
}

// readTree returns the files below a folder, named as if it were called name.
func readTree(t testing.TB, folder, name string) map[string]string {
	t.Helper()
	files, tree := map[string]string{}, os.DirFS(folder)
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(tree, path)
		files[name+"/"+path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
