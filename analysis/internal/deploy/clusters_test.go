package deploy_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
)

func fluxKustomization(name, dir, spec string) string {
	return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name,
		"spec:\n  sourceRef: {kind: GitRepository, name: flux-system}\n  path: "+dir+"\n"+indent(spec, 2))
}

func documents(texts ...string) string { return strings.Join(texts, "\n---\n") }

func TestClusters(t *testing.T) {
	const app, root = "apps/app.yaml", "clusters/prod/apps.yaml"
	apps := func(spec string) string { return fluxKustomization("apps", "./apps", spec) }
	variables := func(text string) string { return apps("postBuild:\n" + indent(text, 2)) }
	for _, test := range []struct {
		name, values, root, want, findings string
		files                              tree
		origins                            map[string]string
	}{
		{name: "target namespace", root: apps("targetNamespace: shop"), want: "clusters/prod: app shop chart {}"},
		{
			name: "two clusters", root: variables("substitute: {N: '1'}"), files: tree{"clusters/dev/apps.yaml": variables("substitute: {N: x}")}, values: "a: '${N}'",
			want: "clusters/dev: app chart {'a':'x'}\nclusters/prod: app chart {'a':1}",
		},
		{
			name: "tenants", root: documents(fluxKustomization("a", "./apps", "targetNamespace: a"), fluxKustomization("b", "./apps", "targetNamespace: b")),
			want: "clusters/prod, a: app a chart {}\nclusters/prod, b: app b chart {}",
		},
		{
			name: "patches and components", root: apps("components: [../big]\n" + operations("- {op: add, path: /spec/values/b, value: 2}")), values: "a: 0",
			files: tree{"big/kustomization.yaml": "kind: Component\n" + operations("- {op: add, path: /spec/values/a, value: 1}")},
			want:  "clusters/prod: app chart {'a':1,'b':2}", origins: map[string]string{"a": "big/kustomization.yaml:1", "b": root + ":2"},
		},
		{
			name: "variables", values: "a: ${A}\nb: ${B:=default}\nc: x-${A}-$${A}\nd: ${LIST}\ne: ${UNSET}", root: variables("substitute: {A: one, LIST: '[1, 2]'}"),
			want: "clusters/prod: app chart {'a':'one','b':'default','c':'x-one-${A}','d':[1,2],'e':null}", origins: map[string]string{"a": root + ":one", "b": app + ":${B:=default}"},
		},
		{name: "ignored file", root: apps(""), files: tree{".sourceignore": "/apps/app.yaml"}, want: ": app chart {}"},
		{name: "no variables", values: "a: ${A}", root: apps(""), want: "clusters/prod: app chart {} a?"},
		{name: "misspelt variable", values: "a: ${DOMIAN}", root: variables("substitute: {DOMAIN: x}"), want: "clusters/prod: app chart {} a?", findings: "host-syntax warning ${DOMIAN}"},
		{
			name: "variables from objects", values: "a: ${A}\nb: ${B}\nc: ${C}", root: variables("substitute: {A: inline}\nsubstituteFrom: [{kind: ConfigMap, name: v}, {kind: Secret, name: s}]"),
			files: tree{
				"clusters/prod/v.yaml": manifest("v1", "ConfigMap", "v", "data: {A: map, B: map}"), "clusters/dev/v.yaml": manifest("v1", "ConfigMap", "v", "data: {B: dev}"),
				"clusters/prod/s.yaml": manifest("v1", "Secret", "s", "stringData: {C: 'ENC[AES256_GCM,data:x]'}"),
			},
			want: "clusters/prod: app chart {'a':'inline','b':'map'} c?", origins: map[string]string{"b": "clusters/prod/v.yaml:map"},
		},
		{
			name: "variables from elsewhere", values: "a: ${A}\nb: ${B:=1}", root: variables("substitute: {A: inline}\nsubstituteFrom: [{kind: Secret, name: s}]"),
			want: "clusters/prod: app chart {'a':'inline'} b?",
		},
		{
			name: "nested", values: "a: ${A}", root: fluxKustomization("all", "./all", "postBuild: {substitute: {DIR: apps, OUTER: deep}}"),
			files: tree{"all/apps.yaml": fluxKustomization("apps", "./${DIR}", "postBuild:\n  substitute:\n    A: ${OUTER}")},
			want:  "clusters/prod: app chart {'a':'deep'}", origins: map[string]string{"a": root + ":deep"},
		},
		{
			name: "bootstrapped", values: "a: ${A}", root: apps("postBuild:\n  substitute:\n    A: ${NAME}"),
			files: tree{"clusters/prod/flux-system/sync.yaml": fluxKustomization("flux-system", "./clusters/prod", "postBuild: {substitute: {NAME: prod}}")},
			want:  "clusters/prod: app chart {'a':'prod'}",
		},
		{
			name: "artifact", want: "clusters/prod: app shop chart {}",
			root: documents(
				strings.Replace(fluxKustomization("apps", "./", "targetNamespace: shop"), "GitRepository, name: flux-system", "ExternalArtifact, name: apps", 1),
				manifest("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "g", "spec:\n  sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n"+
					"  artifacts: [{name: apps, copy: [{from: '@repo/apps/**', to: '@artifact/'}]}]")),
		},
		{
			name: "patches from another source", want: ": app chart {} ...",
			root: strings.Replace(apps(operations("- {op: add, path: /spec/values/b, value: 2}")), "GitRepository, name: flux-system", "OCIRepository, name: x", 1),
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := tree{app: helmRelease(gitChart + "values:\n" + indent(test.values, 2)), root: test.root}
			maps.Copy(files, test.files)
			w := open(t, files, deploy.Options{})
			equal(t, w.installs(app), test.want)
			equal(t, w.findings(app), test.findings)
			for key, want := range test.origins {
				equal(t, w.origin(app, key), want)
				file, _, _ := strings.Cut(want, ":")
				equal(t, w.installs(file), test.want)
			}
		})
	}
}

// An edit reuses the other Kustomizations of its cluster, and must still give what a fresh start does.
func TestClustersFollowBuffers(t *testing.T) {
	files := tree{
		"prod/all.yaml": documents(
			fluxKustomization("settings", "./settings", ""),
			fluxKustomization("apps", "./apps", "postBuild: {substituteFrom: [{kind: ConfigMap, name: v}]}\n"+operations("- op: add\n  path: /spec/values/p\n  value: ${A}"))),
		"settings/kustomization.yaml": "resources: [v.yaml, cm.yaml]", "settings/v.yaml": manifest("v1", "ConfigMap", "v", "data: {A: one}"),
		"settings/cm.yaml": configMap("cm", "c: 1"), "settings/p.json": `[{"op": "replace", "path": "/data/values.yaml", "value": "c: 3"}]`,
		"apps/app.yaml": helmRelease(gitChart + "valuesFrom: [{kind: ConfigMap, name: cm}]\nvalues:\n  a: ${A}"),
	}
	w := open(t, files, deploy.Options{})
	for _, step := range []struct{ file, from, to, want string }{
		{"apps/app.yaml", "", "", "{'a':'one','c':1,'p':'one'}"},
		{"settings/v.yaml", "one", "two", "{'a':'two','c':1,'p':'two'}"},
		{"settings/cm.yaml", "c: 1", "c: 2", "{'a':'two','c':2,'p':'two'}"},
		{"apps/app.yaml", "a: ${A}", "b: ${A}", "{'b':'two','c':2,'p':'two'}"},
		{"prod/all.yaml", "values/p", "values/q", "{'b':'two','c':2,'q':'two'}"},
		{"settings/kustomization.yaml", "]", "]\npatches: [{path: p.json, target: {name: cm}}]", "{'b':'two','c':3,'q':'two'}"},
	} {
		w.write(step.file, strings.Replace(string(w.text(w.path(step.file))), step.from, step.to, 1))
		equal(t, w.installs("apps/app.yaml"), "prod: app chart "+step.want)
	}
	equal(t, w.installs("settings/p.json"), w.installs("apps/app.yaml"))
}

func TestLongReleaseName(t *testing.T) {
	w := open(t, tree{"app.yaml": helmRelease(gitChart + "targetNamespace: " + strings.Repeat("n", 50))}, deploy.Options{})
	sum := sha256.Sum256([]byte(strings.Repeat("n", 50) + "-app"))
	equal(t, w.release("app.yaml").Name, strings.Repeat("n", 40)+"-"+hex.EncodeToString(sum[:])[:12])
}

func TestSourceThatIsDeclaredElsewhere(t *testing.T) {
	files := tree{"app.yaml": helmRelease("chart: {spec: {chart: web, version: 1.0.0, sourceRef: {kind: HelmRepository, name: team}}}")}
	if rel := open(t, files, deploy.Options{}).release("app.yaml"); !rel.Chart.IsZero() || rel.ChartName != "web" {
		t.Errorf("got %+v", rel)
	}
	files[".valuesls.yaml"] = "sources: [{remote: team, path: .}]"
	equal(t, open(t, files, deploy.Options{}).summary("app.yaml"), "app team web 1.0.0 {}")
}

func TestMissingFolderOfAKustomization(t *testing.T) {
	w := open(t, tree{"apps/app.yaml": helmRelease(gitChart), "prod/apps.yaml": fluxKustomization("apps", "./aps", "")}, deploy.Options{})
	equal(t, w.findings("prod/apps.yaml"), "missing-file error ./aps")
}

func TestFilesOfAnIncludedRepository(t *testing.T) {
	for spec, want := range map[string]string{"{include: [{repository: {name: x}}]}": "", "{}": "missing-file error ../theirs"} {
		w := open(t, tree{
			"apps/app.yaml": helmRelease(gitChart), "apps/kustomization.yaml": "resources: [app.yaml, ../theirs]",
			"prod/apps.yaml": documents(fluxKustomization("apps", "./apps", ""), manifest("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "spec: "+spec)),
		}, deploy.Options{})
		equal(t, w.findings("apps/kustomization.yaml"), want)
	}
}

func TestWhatNoClusterInstalls(t *testing.T) {
	w := open(t, tree{
		"prod/sync.yaml":               documents(fluxKustomization("flux-system", "./prod", ""), fluxKustomization("apps", "./apps/prod", "")),
		"apps/base/kustomization.yaml": "resources: [app.yaml]", "apps/base/app.yaml": helmRelease(gitChart), "apps/retired.yaml": helmRelease(gitChart),
		"apps/prod/kustomization.yaml": "resources: [../base]", "apps/old/kustomization.yaml": "resources: [../base]", "by-hand/app.yaml": helmRelease(gitChart),
	}, deploy.Options{})
	equal(t, w.installs("apps/base/app.yaml"), "apps/old: app chart {} ~\nprod: app chart {}")
	equal(t, w.installs("apps/retired.yaml"), ": app chart {} ~")
	equal(t, w.installs("by-hand/app.yaml"), ": app chart {}")
	equal(t, w.name(strings.Join(w.Dependents(w.files, []string{w.path("prod")}), " ")), "apps/base/app.yaml")
}

func TestValuesFilesOfABuiltRelease(t *testing.T) {
	w := open(t, tree{
		"app.yaml": helmRelease(gitChart), "env/a.yaml": "a: 1",
		"kustomization.yaml": "resources: [app.yaml]\n" + operations("- {op: add, path: /spec/chart/spec/valuesFiles, value: [env/a.yaml]}"),
	}, deploy.Options{})
	equal(t, w.installs("env/a.yaml"), ".: app chart {'a':1}")
	if !w.release("app.yaml").ReplacesDefaults {
		t.Error("the file is laid over the chart's defaults")
	}
}

func TestValuesInTheTargetNamespace(t *testing.T) {
	inNamespace := func(text, namespace string) string {
		return strings.Replace(text, "metadata:\n", "metadata:\n  namespace: "+namespace+"\n", 1)
	}
	release := inNamespace(helmRelease(gitChart+"targetNamespace: shop\nvaluesFrom: [{kind: ConfigMap, name: cm}]"), "flux")
	for namespace, want := range map[string]string{"shop": "missing-file warning cm", "flux": "", "unrelated": ""} {
		w := open(t, tree{"app.yaml": release, "cm.yaml": inNamespace(configMap("cm", "a: 1"), namespace)}, deploy.Options{})
		equal(t, w.findings("app.yaml"), want)
	}
}

func TestEditsOfVariables(t *testing.T) {
	w := open(t, tree{
		"apps/app.yaml":   helmRelease(gitChart + "values:\n  port: ${PORT}\n  size: ${SIZE:=1GB}\n  zone: ${ZONE}\n  host: x.${DOMAIN}"),
		"apps/other.yaml": manifest("v1", "Service", "${ZONE}", ""),
		"prod/apps.yaml":  fluxKustomization("apps", "./apps", "postBuild:\n  substitute:\n    PORT: '80'\n    ZONE: a\n    DOMAIN: d"),
	}, deploy.Options{})
	equal(t, w.change("apps/app.yaml", "port", "80"), `prod/apps.yaml:PORT: '"80"'`)
	equal(t, w.change("apps/app.yaml", "size", "1Gi"), "apps/app.yaml:size: ${SIZE:=1Gi}")
	equal(t, w.change("apps/app.yaml", "zone", "b"), "") // The Service would change too.
	equal(t, w.change("apps/app.yaml", "host", "y"), "")
	equal(t, w.summary("apps/app.yaml"), "app chart {'host':'x.d','port':'80','size':'1Gi','zone':'a'}")
}

// fleet returns clusters that each patch the same ten releases.
func fleet(clusters int) tree {
	files := tree{}
	var bases []string
	for app := range 10 {
		name := fmt.Sprintf("app%d", app)
		named := strings.NewReplacer("name: app", "name: "+name)
		files["base/"+name+".yaml"], bases = named.Replace(helmRelease(gitChart+"values:\n  zone: ${ZONE}")), append(bases, name+".yaml")
		for c := range clusters {
			dir := fmt.Sprintf("overlays/c%d/", c)
			files[dir+name+".yaml"] = named.Replace(helmRelease(fmt.Sprintf("values: {replicas: %d}", c)))
			if app == 0 {
				files[dir+"kustomization.yaml"] = "resources: [../../base]\npatches:\n"
				files[fmt.Sprintf("clusters/c%d/apps.yaml", c)] = fluxKustomization("apps", dir, fmt.Sprintf("postBuild: {substitute: {ZONE: z%d}}", c))
			}
			files[dir+"kustomization.yaml"] += "- path: " + name + ".yaml\n"
		}
	}
	files["base/kustomization.yaml"] = "resources: [" + strings.Join(bases, ", ") + "]"
	return files
}

// BenchmarkClusters links every file of a fleet. Ten times the clusters should take about ten times as long.
func BenchmarkClusters(b *testing.B) {
	for _, clusters := range []int{10, 100} {
		b.Run(fmt.Sprint(clusters), func(b *testing.B) {
			w := open(b, fleet(clusters), deploy.Options{})
			b.ReportAllocs()
			for b.Loop() {
				finder, err := deploy.NewFinder(w.files, deploy.Options{Roots: []string{w.root}})
				if err != nil {
					b.Fatal(err)
				}
				w.Finder = finder
				for name := range strings.FieldsSeq(w.targets(".")) {
					w.result(name)
				}
			}
		})
	}
}

// BenchmarkKeystrokeInAnOverlay should build one overlay, however many clusters there are.
func BenchmarkKeystrokeInAnOverlay(b *testing.B) {
	const file = "overlays/c0/app0.yaml"
	for _, clusters := range []int{10, 100} {
		b.Run(fmt.Sprint(clusters), func(b *testing.B) {
			files := fleet(clusters)
			w := open(b, files, deploy.Options{})
			w.release(file)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				w.write(file, strings.Replace(files[file], "replicas: 0", fmt.Sprint("replicas: ", i), 1))
				w.release(file)
			}
		})
	}
}

// BenchmarkKeystrokeInAListedApplication types in one of the many Applications that one kustomization lists.
func BenchmarkKeystrokeInAListedApplication(b *testing.B) {
	files := tree{"kustomization.yaml": "namespace: argocd\nresources:\n"}
	for i := range 300 {
		name := fmt.Sprintf("app%d", i)
		files[name+".yaml"] = strings.Replace(application("valuesObject: {a: 0}"), "name: app", "name: "+name, 1)
		files["kustomization.yaml"] += "- " + name + ".yaml\n"
	}
	w := open(b, files, deploy.Options{})
	w.release("app0.yaml")
	for i := 0; b.Loop(); i++ {
		w.write("app0.yaml", strings.Replace(files["app0.yaml"], "a: 0", fmt.Sprint("a: ", i), 1))
		w.release("app0.yaml")
	}
}
