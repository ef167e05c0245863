package analysis_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

func applicationOf(name, helm string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: " + name +
		"\nspec:\n  source:\n    repoURL: https://example.com/repo.git\n    path: shop\n    helm: " + helm + "\n"
}

// manyTools links files in each way that a change can travel. An edit replaces 71 with 72.
func manyTools() map[string]string {
	const replicas = "replicaCount: 71\n"
	return map[string]string{
		"README.md":             "71\n",
		"other/Chart.yaml":      "apiVersion: v2\nname: other\nversion: 1.0.71\n",
		"other/values.yaml":     replicas,
		"other/values-dev.yaml": replicas,
		"other/templates/a.txt": "# 71\n",
		"shop/values-prod.yaml": replicas,
		"shop/templates/x.yaml": "# 71\n",

		".valuesls.yaml": "version: 1\nfleets:\n  - each: hubs/<hub>.yaml\n    name: <hub>\n    namespace: n71\n    chart: ./shop\n" +
			"    values: [fleet-base.yaml, hubs/<hub>.yaml, {optional: extra/<hub>.yaml}]\n",
		"fleet-base.yaml": replicas, "hubs/a.yaml": replicas, "hubs/b.yaml": replicas, "extra/a.yaml": replicas,

		"argo/app.yaml":     applicationOf("app71", "{valueFiles: [/argo/base.yaml, /argo/linked.yaml]}"),
		"argo/pattern.yaml": applicationOf("pattern", "{valueFiles: [/argo/base.yaml, '/argo/envs/for-${ENV}.yaml']}"),
		"argo/base.yaml":    replicas, "argo/target.yaml": replicas, "argo/envs/for-dev.yaml": replicas,

		"apps/Chart.yaml":          "apiVersion: v2\nname: apps\nversion: 1.0.71\n",
		"apps/values.yaml":         "name: child71\n",
		"apps/values-eu.yaml":      "name: eu71\n",
		"apps/templates/apps.yaml": applicationOf("{{ .Values.name }}", "{valueFiles: [/children/one.yaml, /children/two.yaml], valuesObject: {workers: 71}}"),
		"children/one.yaml":        replicas, "children/two.yaml": replicas,

		"helmfile/helmfile.yaml": "environments:\n  dev: {values: [env.yaml]}\n---\nreleases:\n" +
			"  - {name: h71, chart: ../shop, values: [plain.yaml, parts/shop.yaml.gotmpl]}\n",
		"helmfile/env.yaml": "count: 71\n", "helmfile/plain.yaml": replicas,
		"helmfile/parts/shop.yaml.gotmpl": "workers: {{ .Values.count }}\n{{ include \"more\" . }}\n",
		"helmfile/parts/_more.tpl":        "{{ define \"more\" }}{{ readFile \"values-more.yaml\" }} # 71{{ end }}",
		"helmfile/parts/values-more.yaml": replicas,

		"flux/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: flux71}\nspec:\n" +
			"  chartRef: {kind: HelmChart, name: shop}\n  valuesFrom: [{kind: ConfigMap, name: shared}]\n",
		"flux/chart.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmChart\nmetadata: {name: shop}\nspec:\n" +
			"  chart: shop\n  sourceRef: {kind: GitRepository, name: flux-system}\n  valuesFiles: [shop/values.yaml, flux/values-packed.yaml]\n",
		"flux/values-packed.yaml": replicas,
		"flux/shared.yaml":        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shared}\ndata:\n  values.yaml: 'workers: 71'\n",

		"base/kustomization.yaml":    "resources: [app.yaml]\n",
		"base/app.yaml":              applicationOf("built", "{valueFiles: [/base/in.yaml]}"),
		"base/in.yaml":               replicas,
		"overlay/kustomization.yaml": "resources: [../base]\nnamePrefix: p71-\n",

		"tf/main.tf":       "resource \"helm_release\" \"tf\" {\n  name = var.name\n  chart = \"../shop\"\n  values = [file(\"in.yaml\")]\n}\n",
		"tf/variables.tf":  "variable \"name\" {\n  default = \"tf71\"\n}\n",
		"tf/in.yaml":       replicas,
		"loose/values.yml": "mode: standalone\nworkers: 71\n",
	}
}

// reached returns the names of the targets since HEAD, found from the changed files and from all files, and the candidates.
func (p *project) reached(t *testing.T) (fromChanges, fromAll, candidates []string) {
	t.Helper()
	names := func(paths []string, err error) (names []string) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			names = append(names, p.relative(path))
		}
		slices.Sort(names)
		return names
	}
	frozen, err := analysis.Open([]string{p.root}, analysis.Options{Frozen: true})
	if err != nil {
		t.Fatal(err)
	}
	defer frozen.Close()
	quick, err := frozen.Snapshot().Since(p.root, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	few, err := quick.Candidates(t.Context(), []string{p.root})
	candidates = names(few, err)

	p.Refresh()
	all, err := p.Snapshot().Targets([]string{p.root})
	if err != nil {
		t.Fatal(err)
	}
	return names(quick.Targets(t.Context(), few)), names(p.comparison().Targets(t.Context(), all)), candidates
}

func newProjectOfManyTools(t *testing.T) *project {
	t.Helper()
	p := newProject(t, manyTools(), analysis.Options{})
	if err := os.Symlink("target.yaml", p.path("argo/linked.yaml")); err != nil {
		t.Fatal(err)
	}
	p.commitWith(nil)
	return p
}

func TestCandidatesHoldAllThatAChangeReaches(t *testing.T) {
	t.Parallel()
	p, files := newProjectOfManyTools(t), manyTools()
	try := func(name, text string) {
		p.replace(map[string]string{name: text})
		defer p.replace(map[string]string{name: files[name]})
		if got, want, _ := p.reached(t); !slices.Equal(got, want) {
			t.Errorf("with %s as %q:\n got %v\nwant %v", name, text, got, want)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if edited := strings.ReplaceAll(files[name], "71", "72"); edited != files[name] {
			try(name, edited)
		}
		try(name, "")
	}
	for _, name := range []string{"hubs/c.yaml", "extra/b.yaml", "apps/values-us.yaml", "other/templates/b.yaml", "argo/envs/for-prod.yaml"} {
		try(name, "workers: 2\n")
	}
	try("argo/app.yaml", applicationOf("app71", "{valueFiles: [/other/values-dev.yaml]}"))
}

func TestCandidatesLeaveOutOtherReleases(t *testing.T) {
	t.Parallel()
	p := newProjectOfManyTools(t)
	if _, _, candidates := p.reached(t); len(candidates) > 0 {
		t.Errorf("without a change, got %v", candidates)
	}
	p.write("hubs/b.yaml", "replicaCount: 2\n")
	got, _, candidates := p.reached(t)
	if want := []string{".valuesls.yaml", "fleet-base.yaml", "hubs/b.yaml"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, name := range []string{"hubs/a.yaml", "argo/app.yaml", "helmfile/helmfile.yaml", "tf/main.tf", "other/values-dev.yaml", "children/one.yaml"} {
		if slices.Contains(candidates, name) {
			t.Errorf("%s is a candidate", name)
		}
	}
}

func TestChangedCRDReachesTheReleasesThatNameIt(t *testing.T) {
	t.Parallel()
	const crd = "kind: CustomResourceDefinition\nspec:\n  group: GROUP\n  names: {kind: Widget}\n  versions: [{name: v1, schema: {openAPIV3Schema: {}}}]\n"
	files := map[string]string{"crds/widget.yaml": strings.Replace(crd, "GROUP", "widgets.test", 1)}
	for name, texts := range map[string][2]string{
		"group":   {"apiVersion: widgets.test/v1\nkind: {{ .Values.kind }}\n", "kind: Gadget\n"},
		"kind":    {"apiVersion: {{ .Values.api }}.test/v1\nkind: Widget\n", "api: widgets\n"},
		"values":  {"{{ toYaml .Values.extra }}\n", "extra: {apiVersion: widgets.test/v1}\n"},
		"neither": {"apiVersion: v1\nkind: ConfigMap\n", "a: 1\n"},
	} {
		files[name+"/Chart.yaml"] = "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n"
		files[name+"/templates/object.yaml"], files[name+"/values.yaml"] = texts[0], texts[1]
	}
	p := newProject(t, files, analysis.Options{})
	p.commitWith(nil)
	for text, want := range map[string]string{
		files["crds/widget.yaml"] + "  scope: Cluster\n": "group kind values",
		strings.Replace(crd, "GROUP", "{{ $g }}", 1):     "group kind neither shop values",
	} {
		p.write("crds/widget.yaml", text)
		got, _, _ := p.reached(t)
		got = slices.DeleteFunc(got, func(name string) bool {
			return !strings.HasSuffix(name, "/values.yaml") || strings.Contains(name, "charts/")
		})
		if got := strings.ReplaceAll(strings.Join(got, " "), "/values.yaml", ""); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
