package deploy_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// installs is like summary, with the instance before each release, and "~" after one that nothing is known to install.
func (w *workspace) installs(name string) string {
	lines := strings.Split(w.summary(name), "\n")
	for i, rel := range w.result(name).Releases {
		if lines[i] = rel.Instance + ": " + lines[i]; rel.Guessed {
			lines[i] += " ~"
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// origin says where the only release of a file has a value from, as the file and the text there.
func (w *workspace) origin(name, key string) string {
	w.t.Helper()
	_, n := w.release(name).Origin(path(key), release.Helm3)
	if n == nil {
		w.t.Fatalf("no layer sets %s", key)
	}
	return w.name(n.File) + ":" + w.at(n.File, n.Range)
}

// change sets a value in the only release of a file, and returns the file and the line that have changed, or "".
func (w *workspace) change(name, key string, value any) string {
	w.t.Helper()
	layer, _ := w.release(name).Origin(path(key), release.Helm3)
	edits, err := layer.Edits(set(key, value))
	if err != nil {
		return ""
	}
	file := slices.Collect(maps.Keys(edits))[0]
	text := []byte(w.apply(file, edits))
	return w.name(file) + ":" + strings.TrimSpace(w.at(file, source.LineAt(text, edits[file][0].Start)))
}

func inlinePatch(target, text string) string {
	return "- target: " + target + "\n  patch: |\n" + indent(text, 4)
}

func operations(text string) string { return "patches:\n" + inlinePatch("{kind: HelmRelease}", text) }

type overlayCase struct {
	name  string
	prod  string // the kustomization of the overlay, after its resources
	files tree
	want  string
	// origins says where each value is written.
	origins map[string]string
	// findings and gaps are those of the overlay's kustomization.
	findings, gaps string
}

func runOverlayCases(t *testing.T, base string, cases []overlayCase) {
	for _, test := range cases {
		t.Run(test.name, func(t *testing.T) {
			files := tree{"base/app.yaml": base, "base/kustomization.yaml": "resources: [app.yaml]", "prod/kustomization.yaml": "resources:\n- ../base\n" + test.prod}
			maps.Copy(files, test.files)
			w := open(t, files, deploy.Options{})
			equal(t, w.installs("base/app.yaml"), test.want)
			equal(t, w.findings("prod/kustomization.yaml"), test.findings)
			var gaps []string
			for _, gap := range w.result("prod/kustomization.yaml").Gaps {
				gaps = append(gaps, gap.Name)
			}
			equal(t, strings.Join(gaps, ", "), test.gaps)
			for key, want := range test.origins {
				equal(t, w.origin("base/app.yaml", key), want)
				file, _, _ := strings.Cut(want, ":")
				equal(t, w.installs(file), test.want)
				if !strings.Contains(w.targets("."), file) {
					t.Errorf("%s is not among the targets %s", file, w.targets("."))
				}
			}
		})
	}
}

func TestOverlays(t *testing.T) {
	const (
		unchanged = "prod: app chart {'a':1,'l':['x'],'m':{'b':1}}"
		refused   = "step that Kustomize refuses"
	)
	replacement := func(from, to string) string {
		return "replacements:\n- source: " + from + "\n  targets: [{select: {kind: HelmRelease}, fieldPaths: [" + to + "], options: {create: true}}]\n"
	}
	runOverlayCases(t, helmRelease(gitChart+"values: {a: 1, m: {b: 1}, l: [x]}"), []overlayCase{
		{name: "names", prod: "namespace: shop\nnamePrefix: eu-", want: "prod: eu-app shop chart {'a':1,'l':['x'],'m':{'b':1}}"},
		{
			name: "patch file", prod: "patches: [{path: p.yaml}]", files: tree{"prod/p.yaml": helmRelease("values: {a: null, m: {c: yes}, l: [z]}")},
			want: "prod: app chart {'l':['z'],'m':{'b':1,'c':'yes'}}", origins: map[string]string{"m.b": "base/app.yaml:1", "m.c": "prod/p.yaml:yes"},
		},
		{
			name: "operations", prod: operations("- {op: add, path: /spec/values/l/0, value: first}\n- {op: remove, path: /spec/values/a}\n- {op: add, path: /spec/values/m/c~1d, value: 7}"),
			want:    "prod: app chart {'l':['first','x'],'m':{'b':1,'c/d':7}}",
			origins: map[string]string{"l[0]": "prod/kustomization.yaml:first", "l[1]": "base/app.yaml:x", "m.c/d": "prod/kustomization.yaml:7"},
		},
		{
			name: "component", prod: "components: [../big]", files: tree{"big/kustomization.yaml": "kind: Component\n" + operations("- {op: replace, path: /spec/values/a, value: 9}")},
			want: "prod: app chart {'a':9,'l':['x'],'m':{'b':1}}", origins: map[string]string{"a": "big/kustomization.yaml:9"},
		},
		{
			name: "two overlays", files: tree{"dev/kustomization.yaml": "resources: [../base]\nnamespace: dev", "eu/kustomization.yaml": "resources: [../prod]"},
			want: "dev: app dev chart {'a':1,'l':['x'],'m':{'b':1}}\neu: app chart {'a':1,'l':['x'],'m':{'b':1}}",
		},
		{name: "deleted", prod: "patches: [{path: p.yaml}]", files: tree{"prod/p.yaml": helmRelease("{}") + "$patch: delete\n"}},
		{
			name: "replacement from a generator", files: tree{"prod/settings.env": "# sizes\nSIZE=large\n"},
			prod: "configMapGenerator: [{name: s, envs: [settings.env]}]\n" + replacement("{kind: ConfigMap, name: s, fieldPath: data.SIZE}", "spec.values.size"),
			want: "prod: app chart {'a':1,'l':['x'],'m':{'b':1},'size':'large'}", origins: map[string]string{"size": "prod/settings.env:large"},
		},
		{
			name: "replacement from another kind", prod: "- service.yaml\n" + replacement("{kind: Service, fieldPath: spec.ports.0.port}", "spec.values.a"),
			files: tree{"prod/service.yaml": manifest("v1", "Service", "s", "spec: {ports: [{port: 80}]}")},
			want:  "prod: app chart {'a':80,'l':['x'],'m':{'b':1}}", origins: map[string]string{"a": "prod/service.yaml:80"},
		},
		{
			name: "built-in transformer", prod: "transformers: [t.yaml]",
			files: tree{"prod/t.yaml": manifest("builtin", "PatchTransformer", "t", "target: {kind: HelmRelease}\npatch: '[{op: replace, path: /spec/values/a, value: 5}]'")},
			want:  "prod: app chart {'a':5,'l':['x'],'m':{'b':1}}", origins: map[string]string{"a": "prod/t.yaml:5"},
		},
		{name: "plugin", prod: "transformers: [t.yaml]", files: tree{"prod/t.yaml": manifest("example.com/v1", "Tool", "t", "")}, want: unchanged + " ..."},
		{name: "remote base", prod: "- https://example.com/x.git\npatches: [{path: p.yaml}]", files: tree{"prod/p.yaml": manifest("v1", "ConfigMap", "theirs", "")}, want: unchanged, gaps: "remote base"},
		{name: "remote component", prod: "components: ['git@example.com:x/y']", want: unchanged + " ...", gaps: "remote base"},
		{name: "missing resource", prod: "- gone.yaml", want: unchanged, findings: "missing-file error gone.yaml", gaps: "path in a kustomization that cannot be read"},
		{name: "cycle", prod: "- .", want: unchanged, findings: "host-syntax error .", gaps: "kustomization that includes itself"},
		{
			name: "refused operation", prod: operations("- {op: add, path: /spec/values/no/such, value: 1}\n- {op: replace, path: /spec/values/a, value: 2}"),
			want: "prod: app chart {'a':2,'l':['x'],'m':{'b':1}} ...", findings: "host-syntax error /spec/values/no/such", gaps: refused,
		},
		{
			name: "operation that a remote component may make possible", prod: "components: ['https://example.com/x']\n" + operations("- {op: add, path: /spec/values/no/such, value: 1}"),
			want: unchanged + " ...", gaps: "remote base, " + refused,
		},
		{
			name: "patch of nothing", prod: "patches: [{path: p.yaml}]", files: tree{"prod/p.yaml": strings.Replace(helmRelease("values: {a: 2}"), "name: app", "name: other", 1)},
			want: unchanged, findings: "host-syntax error p.yaml", gaps: refused,
		},
		{name: "patch as a resource", prod: "- p.yaml", files: tree{"prod/p.yaml": helmRelease("values: {a: 2}")}, want: unchanged, findings: "host-syntax error p.yaml", gaps: refused},
		{name: "list for a map", prod: "patches:\n" + inlinePatch("{kind: HelmRelease}", helmRelease("values: {m: [1]}")), want: unchanged + " ...", findings: "host-syntax error patch", gaps: refused},
		{name: "misplaced values", prod: "patches:\n" + inlinePatch("{kind: HelmRelease}", helmRelease("value: {a: 2}")), want: unchanged, findings: "ignored-values warning value"},
		{name: "misspelt target", prod: "patches:\n" + inlinePatch("{kind: HelmRelease, name: apq}", "- {op: remove, path: /spec/values}"), want: unchanged, findings: "ignored-values warning apq"},
		{name: "half-typed patch", prod: "patches:\n" + inlinePatch("{kind: HelmRelease}", helmRelease("values:\n  a: 2\n  b\nx: 1")), want: "prod: app chart {'a':2,'l':['x'],'m':{'b':1}} ...", findings: "yaml-syntax error b"},
	})
}

func TestReplacementFromASecretIsSensitive(t *testing.T) {
	w := open(t, tree{
		"app.yaml": helmRelease(gitChart + "values: {a: x}"), "s.yaml": manifest("v1", "Secret", "s", "stringData: {k: hidden}"),
		"kustomization.yaml": "resources: [app.yaml, s.yaml]\n" +
			"replacements: [{source: {kind: Secret, fieldPath: stringData.k}, targets: [{select: {kind: HelmRelease}, fieldPaths: [spec.values.a]}]}]",
	}, deploy.Options{})
	layer, n := w.release("app.yaml").Origin(path("a"), release.Helm3)
	equal(t, fmt.Sprint(n.Value, " ", layer.Sensitive), "hidden true")
	equal(t, w.change("app.yaml", "a", "y"), "") // The Secret would change too.
}

func TestGeneratedValues(t *testing.T) {
	const generator = "configMapGenerator: [{name: cm, files: [values.yaml]}]\n"
	reference := tree{
		"prod/values.yaml": "a: prod",
		"prod/names.yaml":  "nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]",
	}
	base := helmRelease(gitChart + "valuesFrom: [{kind: ConfigMap, name: cm}]")
	runOverlayCases(t, base, []overlayCase{
		{name: "name reference", prod: generator + "configurations: [names.yaml]", files: reference, want: "prod: app chart {'a':'prod'}", origins: map[string]string{"a": "prod/values.yaml:prod"}},
		{name: "no hash", prod: generator + "generatorOptions: {disableNameSuffixHash: true}", files: reference, want: "prod: app chart {'a':'prod'}"},
	})
	w := open(t, tree{"app.yaml": base, "values.yaml": "a: 1", "kustomization.yaml": "resources: [app.yaml]\n" + generator}, deploy.Options{})
	equal(t, w.findings("app.yaml"), "missing-file error cm")
}

func TestPatchedApplications(t *testing.T) {
	patch := func(text string) string { return "patches:\n" + inlinePatch("{kind: Application}", text) }
	const helm = "/spec/source/helm"
	runOverlayCases(t, application("valuesObject: {a: 1, m: {b: 1}}\nparameters: [{name: p, value: x}]"), []overlayCase{
		{name: "unchanged", prod: "namespace: argocd", want: ": app ns chart {'a':1,'m':{'b':1},'p':'x'}"},
		{name: "prefix", prod: "namePrefix: eu-", want: "prod: eu-app ns chart {'a':1,'m':{'b':1},'p':'x'}"},
		{
			name: "patch file", prod: "patches: [{path: p.yaml}]",
			files: tree{"prod/p.yaml": manifest("argoproj.io/v1alpha1", "Application", "app", "spec: {source: {helm: {valueFiles: [prod.yaml], valuesObject: {a: null, m: {c: 2}}}}}"), "chart/prod.yaml": "f: 3"},
			want:  "prod: app ns chart {'f':3,'m':{'b':1,'c':2},'p':'x'}", origins: map[string]string{"m.b": "base/app.yaml:1", "m.c": "prod/p.yaml:2", "f": "chart/prod.yaml:3"},
		},
		{
			name: "operations",
			prod: patch("- op: add\n  path: " + helm + "/valuesObject/n\n  value:\n    c: 2\n    d: 3\n- {op: remove, path: " + helm + "/valuesObject/m}\n" +
				"- {op: add, path: " + helm + "/parameters/-, value: {name: q, value: z}}"),
			want: "prod: app ns chart {'a':1,'n':{'c':2,'d':3},'p':'x','q':'z'}", origins: map[string]string{"a": "base/app.yaml:1", "n.d": "prod/kustomization.yaml:3"},
		},
	})
	several := manifest("argoproj.io/v1alpha1", "Application", "app", "spec:\n  sources:\n  - {repoURL: 'https://example.com', chart: web, targetRevision: 1.0.0, helm: {values: 'a: 1'}}")
	runOverlayCases(t, several, []overlayCase{{
		name: "one of several sources", prod: patch("- {op: replace, path: /spec/sources/0/targetRevision, value: 2.0.0}"),
		want: "prod: app https://example.com web 2.0.0 {'a':1}", origins: map[string]string{"a": "base/app.yaml:1"},
	}})
}

func TestPatchedApplicationSet(t *testing.T) {
	set := manifest("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec:\n  generators: [{list: {elements: [{env: dev}]}}]\n  template:\n    metadata: {name: '{{env}}'}\n"+
		indent(applicationSpec("valueFiles: ['{{env}}.yaml']"), 4))
	runOverlayCases(t, set, []overlayCase{{
		name: "elements", files: tree{"chart/eu.yaml": "a: 1"}, origins: map[string]string{"a": "chart/eu.yaml:1"},
		prod: "patches:\n" + inlinePatch("{kind: ApplicationSet}", "- {op: replace, path: /spec/generators/0/list/elements, value: [{env: eu}]}"),
		want: "prod, element 1: eu ns chart {'a':1}",
	}})
}

func TestApplicationWithoutDestinationIsNoPatch(t *testing.T) {
	lacking := strings.Replace(application("valuesObject: {a: 2}"), "  destination: {namespace: ns}\n", "", 1)
	w := open(t, tree{"dev/app.yaml": application("valuesObject: {a: 1, b: 1}"), "prod/app.yaml": lacking}, deploy.Options{})
	equal(t, w.installs("prod/app.yaml"), ": app chart {'a':2}")
	equal(t, w.installs("dev/app.yaml"), ": app ns chart {'a':1,'b':1}")
}

func TestHelmChartsInOverlays(t *testing.T) {
	w := open(t, tree{
		"base/kustomization.yaml": "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: chart, releaseName: r, valuesFile: v.yaml}]", "base/v.yaml": "a: 1",
		"dev/kustomization.yaml": "resources: [../base]\nnamespace: dev", "prod/kustomization.yaml": "resources: [../base]",
	}, deploy.Options{})
	for _, name := range []string{"base/kustomization.yaml", "base/v.yaml"} {
		equal(t, w.installs(name), "dev: r dev chart {'a':1}\nprod: r chart {'a':1}")
	}
}

func TestEditsInOverlays(t *testing.T) {
	for kind, base := range map[string]string{"HelmRelease": helmRelease(gitChart + "values:\n  a: 1\n  l:\n  - 1"), "Application": application("valuesObject:\n  a: 1\n  l:\n  - 1")} {
		at := map[string]string{"HelmRelease": "/spec/values", "Application": "/spec/source/helm/valuesObject"}[kind]
		w := open(t, tree{
			"base/app.yaml": base, "base/kustomization.yaml": "resources: [app.yaml]",
			"prod/kustomization.yaml": "resources: [../base]\npatches:\n" + inlinePatch("{kind: "+kind+"}", "- op: add\n  path: "+at+"/b\n  value: 2 # why\n- op: add\n  path: "+at+"/m\n  value:\n    c: 3"),
		}, deploy.Options{})
		equal(t, w.change("base/app.yaml", "a", "1"), `base/app.yaml:a: "1"`)
		equal(t, w.change("base/app.yaml", "b", "2"), `prod/kustomization.yaml:value: "2" # why`)
		equal(t, w.change("base/app.yaml", "m.c", "3"), `prod/kustomization.yaml:c: "3"`)
		equal(t, show(w.release("prod/kustomization.yaml").Values(release.Helm3)), "{'a':'1','b':'2','l':[1],'m':{'c':'3'}}")
	}
}

func TestOverlaysFollowBuffers(t *testing.T) {
	const operation = "[{op: add, path: /spec/values/a, value: %d}]"
	w := open(t, tree{
		"base/app.yaml": helmRelease(gitChart + "values: {a: 0}"), "base/kustomization.yaml": "resources: [app.yaml]", "prod/p.json": fmt.Sprintf(operation, 1),
		"prod/kustomization.yaml": "resources: [../base]\npatches: [{target: {kind: HelmRelease}, path: p.json}]",
	}, deploy.Options{})
	equal(t, w.installs("base/app.yaml"), "prod: app chart {'a':1}")
	w.write("prod/p.json", fmt.Sprintf(operation, 2))
	equal(t, w.installs("base/app.yaml"), "prod: app chart {'a':2}")
	w.write("dev/kustomization.yaml", "resources: [../base]")
	equal(t, w.installs("base/app.yaml"), "dev: app chart {'a':0}\nprod: app chart {'a':2}")
	w.files = w.files.Saved()
	equal(t, w.installs("base/app.yaml"), "prod: app chart {'a':1}")
}

func TestPatchInheritsChartComment(t *testing.T) {
	w := open(t, tree{
		"base/app.yaml":           "# valuesls: chart=../chart\n" + helmRelease("chart: {spec: {chart: ./elsewhere, sourceRef: {kind: GitRepository, name: x}}}"),
		"base/kustomization.yaml": "resources: [app.yaml]", "prod/kustomization.yaml": "resources: [../base]\npatches: [{path: p.yaml}]", "prod/p.yaml": helmRelease("values: {a: 1}"),
	}, deploy.Options{})
	equal(t, w.installs("prod/p.yaml"), "prod: app chart {'a':1}")
	equal(t, w.findings("base/app.yaml"), "")
}

func TestBaseBehindASymbolicLink(t *testing.T) {
	w := open(t, tree{
		"shared/app.yaml": helmRelease(gitChart), "shared/base/kustomization.yaml": "resources: [../app.yaml]", "prod/kustomization.yaml": "resources: [base]",
	}, deploy.Options{})
	if err := os.Symlink(w.path("shared/base"), w.path("prod/base")); err != nil {
		t.Skip(err)
	}
	equal(t, w.installs("shared/app.yaml"), "prod: app chart {}")
}

func TestOverlayLimits(t *testing.T) {
	deep, wide := tree{"0/kustomization.yaml": "resources: [app.yaml]", "0/app.yaml": helmRelease(gitChart)}, tree{}
	maps.Copy(wide, deep)
	for i := 1; i <= 60; i++ {
		deep[fmt.Sprintf("%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../%d]", i-1)
	}
	for i := 1; i <= 30; i++ { // Each level doubles the one below.
		wide[fmt.Sprintf("%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../%d, ../%d]", i-1, i-1)
	}
	for _, files := range []tree{deep, wide} {
		w := open(t, files, deploy.Options{})
		var causes []*values.Cause
		for name := range files {
			for _, gap := range w.result(name).Gaps {
				causes = append(causes, gap.Cause)
			}
		}
		if len(causes) != 1 || !strings.Contains(causes[0].Name, "more than 50 levels, 1000 bases") || !w.release("0/app.yaml").HasOpaqueLayer() {
			t.Errorf("got %v and %s", causes, w.installs("0/app.yaml"))
		}
	}
}
