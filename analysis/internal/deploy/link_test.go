package deploy_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func TestLinking(t *testing.T) {
	const settings = "releases:\n- {name: shop, namespace: prod, chart: repo/web, version: 1.10, values: [base.yaml, chart/values-x.yaml], set: [count=1]}\n"
	for _, test := range []struct {
		name, file, want string
		files            tree
		options          deploy.Options
	}{
		{name: "enclosing chart", file: "chart/values-x.yaml", want: "chart {'a':1}"},
		{name: "ci file", file: "chart/ci/any.yml", files: tree{"chart/ci/any.yml": "a: 1"}, want: "chart {'a':1}"},
		{name: "other YAML", file: "chart/notes.yaml", files: tree{"chart/notes.yaml": "a: 1"}},
		{name: "template", file: "chart/templates/values.yaml", files: tree{"chart/templates/values.yaml": "a: 1"}},
		{name: "schema", file: "chart/values.schema.yaml", files: tree{"chart/values.schema.yaml": "a: 1"}},
		{name: "manifest", file: "pod-values.yaml", files: tree{"pod-values.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {}"}},
		{name: "no chart", file: "values.yaml", files: tree{"values.yaml": "a: 1"}, want: "{'a':1}"},
		{name: "matching keys", file: "env/values.yaml", files: tree{"env/values.yaml": "image: {tag: x}\nport: 1"}, want: "chart {'image':{'tag':'x'},'port':1} ..."},
		{name: "one key is no clear match", file: "env/values.yaml", files: tree{"env/values.yaml": "port: 1"}, want: "{'port':1}"},
		{name: "one key and the name", file: "env/chart-values.yaml", files: tree{"env/chart-values.yaml": "port: 1"}, want: "chart {'port':1} ..."},
		{
			name: "only common keys match", file: "env/values.yaml", want: "{'env':1,'image':1,'service':1,'webhook':1}",
			files: tree{"env/values.yaml": "env: 1\nimage: 1\nservice: 1\nwebhook: 1", "chart/values.yaml": "env:\nimage:\nservice:\ningress:"},
		},
		{
			name: "common keys and a typo", file: "env/values.yaml", want: "chart {'env':1,'image':1,'ingres':1,'service':1} ...",
			files: tree{"env/values.yaml": "env: 1\nimage: 1\nservice: 1\ningres: 1", "chart/values.yaml": "env:\nimage:\nservice:\ningress:"},
		},
		{name: "foreign inner keys", file: "env/values.yaml", files: tree{"env/values.yaml": "image: {a: 1, b: 1}\nport: 1"}, want: "{'image':{'a':1,'b':1},'port':1}"},
		{
			name: "two charts match", file: "env/values.yaml", want: "{'image':null,'port':1}",
			files: tree{"env/values.yaml": "image:\nport: 1", "twin/Chart.yaml": chartYAML, "twin/values.yaml": "image: {}\nport: 2"},
		},
		{name: "settings", file: "chart/values-x.yaml", files: tree{".valuesls.yaml": settings}, want: "shop prod repo web 1.10 {'a':1,'b':0,'count':1i}"},
		{name: "comment", file: "x.yaml", files: tree{"x.yaml": "\ufeff---\r\n# valuesls: chart=./chart\r\na: 1"}, want: "chart {'a':1}"},
		{name: "remote comment", file: "x.yaml", files: tree{"x.yaml": "# valuesls: chart=oci://host:5000/a/web@>=1.2 <2"}, want: "oci://host:5000/a web >=1.2 <2 {}"},
		{name: "comment further down", file: "x.yaml", files: tree{"x.yaml": "a: 1\n# valuesls: chart=chart"}},
		{
			name: "comment beats settings, and keeps their layers", file: "base.yaml", want: "shop prod chart {'a':1,'count':1i}",
			files: tree{".valuesls.yaml": settings, "base.yaml": "# valuesls: chart=chart"},
		},
		{
			name: "flag beats comment", file: "x.yaml", files: tree{"x.yaml": "# valuesls: chart=a/b"},
			options: deploy.Options{Chart: "https://example.com/web-1.0.0.tgz"}, want: "https://example.com/web-1.0.0.tgz {}",
		},
		{name: "any name with a flag", file: "x.yaml.dec", files: tree{"x.yaml.dec": "a: 1"}, options: deploy.Options{Chart: "chart"}, want: "chart {'a':1}"},
		{name: "editor's choice", file: "base.yaml", options: deploy.Options{Links: map[string]string{"base.yaml": "chart"}}, want: "chart {'a':0,'b':0}"},
		{
			name: "flags in Helm's order", file: "--set", want: "chart {'a':'3','b':0,'c':['x',2i]}",
			options: deploy.Options{Files: []string{"base.yaml", "chart/values-x.yaml"}, SetString: []string{"a=3"}, Set: []string{"a=2,c={x,2}"}},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := tree{"chart/values.yaml": "image:\n  tag: a\nport: 80\n", "chart/values-x.yaml": "a: 1", "base.yaml": "a: 0\nb: 0"}
			maps.Copy(files, test.files)
			equal(t, open(t, files, test.options).summary(test.file), test.want)
		})
	}
}

func TestOwnDefaults(t *testing.T) {
	w := open(t, tree{
		"chart/values.yaml": "a: 1", "chart/charts/sub/Chart.yaml": chartYAML, "chart/charts/sub/values.yaml": configMap("x", ""),
		".valuesls.yaml": "releases: [{chart: ./chart, values: [chart/values.yaml]}]",
	}, deploy.Options{})
	for _, chart := range []string{"chart", "chart/charts/sub"} {
		rel := w.release(chart + "/values.yaml")
		if !rel.Layers[0].Defaults || rel.Chart.Path != w.path(chart) || len(rel.Layers) != 1 {
			t.Errorf("%s: got %+v", chart, rel)
		}
	}
	equal(t, w.summary(".valuesls.yaml"), "chart {}")
}

func TestBuffersCountAtOnceAndTheDiskAfterRescan(t *testing.T) {
	const settings = "releases: [{name: shop, chart: ../chart, values: [../prod.yaml]}]"
	w := open(t, tree{"prod.yaml": "a: 1", "deploy/README": ""}, deploy.Options{})
	before := w.Rescan(w.files)
	equal(t, w.Rescan(w.files), before)

	w.write("deploy/.valuesls.yaml", settings)
	equal(t, w.summary("prod.yaml"), "shop chart {'a':1}")
	w.files = w.files.With(w.path("deploy/.valuesls.yaml"), nil)
	equal(t, w.summary("prod.yaml"), "")

	if err := os.WriteFile(w.path("deploy/.valuesls.yaml"), []byte(settings), 0o644); err != nil {
		t.Fatal(err)
	}
	if w.Rescan(w.files) == before {
		t.Error("the fingerprint did not change")
	}
	equal(t, w.summary("prod.yaml"), "shop chart {'a':1}")
	w.write("deploy/.valuesls.yaml", "releases: []")
	equal(t, w.summary("prod.yaml"), "")
}

func TestNothingOutsideTheBoundaryIsRead(t *testing.T) {
	outside := testenv.Tree(t, tree{"private.yaml": "token: x", "Chart.yaml": chartYAML})
	w := open(t, tree{".valuesls.yaml": "releases:\n- chart: " + outside + "\n  values: [values-link.yaml, gone.yaml]\n"}, deploy.Options{})
	if err := os.Symlink(filepath.Join(outside, "private.yaml"), w.path("values-link.yaml")); err != nil {
		t.Skip(err)
	}
	equal(t, w.summary(".valuesls.yaml"), "{} ...")
	equal(t, w.findings(".valuesls.yaml"), "missing-file information "+outside+"\nmissing-file information values-link.yaml\nmissing-file error gone.yaml")
	equal(t, w.targets("."), ".valuesls.yaml")
}

func (w *workspace) targets(paths ...string) string {
	w.t.Helper()
	targets, err := w.Targets(w.files, paths)
	if err != nil {
		w.t.Fatal(err)
	}
	for i, target := range targets {
		targets[i] = w.name(target)
	}
	return strings.Join(targets, " ")
}

func TestTargets(t *testing.T) {
	files := tree{
		".git/HEAD": "", ".gitignore": "/build/\n*.local.yaml\nsub/**\n!sub/values.yaml\n", "env/.gitignore": "!values.local.yaml",
		".valuesls.yaml": "exclude: [vendor]\nreleases: [{chart: ./chart, values: [listed.yaml]}]",
		"commented.yaml": "# valuesls: chart=chart", "crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition",
	}
	for name := range strings.FieldsSeq(`listed.yaml other.yaml chart/values.yaml chart/ci/a.yaml chart/templates/values.yaml build/values.yaml
		env/build/values.yaml values.local.yaml env/values.local.yaml sub/values.yaml sub/values-x.yaml vendor/a/values.yaml node_modules/values.yaml`) {
		files[name] = "a: 1"
	}
	w := open(t, files, deploy.Options{})
	_ = os.Symlink(w.root, w.path("env/loop"))
	equal(t, w.targets("."), ".valuesls.yaml chart/ci/a.yaml chart/values.yaml commented.yaml env/build/values.yaml env/values.local.yaml listed.yaml sub/values.yaml")
	equal(t, w.targets("sub", "other.yaml"), "other.yaml sub/values.yaml")
	equal(t, w.Charts(w.files), []string{w.path("chart")})
	equal(t, w.CRDFiles(w.files), []string{w.path("crd.yaml")})
	if _, err := w.Targets(w.files, []string{"absent"}); err == nil {
		t.Error("a missing path gave no error")
	}
	equal(t, open(t, files, deploy.Options{Chart: "chart"}).targets(), "chart/values.yaml")
	equal(t, open(t, files, deploy.Options{Chart: "chart", Files: []string{"other.yaml"}, Set: []string{"a=1"}}).targets(), "--set other.yaml")
}

func TestFlagsThatNameNothing(t *testing.T) {
	if _, err := deploy.NewFinder(source.Files{}, deploy.Options{Chart: "./absent"}); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v", err)
	}
	w := open(t, tree{}, deploy.Options{Chart: "chart", Files: []string{"piped"}})
	equal(t, w.summary("piped"), "chart {} ...")
	w.write("piped", "a: 1")
	equal(t, w.summary("piped"), "chart {'a':1}")
}

func TestSetFlags(t *testing.T) {
	for _, test := range []struct{ flag, want, findings, fixed string }{
		{flag: `a.b=1,c\.d=0.5,e=null,f=`, want: `{'a':{'b':1i},'c.d':'0.5','e':null,'f':''}`},
		{flag: `list[1].b=2,list[2]=x`, want: `{'list':[{'a':0},{'a':1,'b':2i},'x']}`},
		{flag: `a=x,y,b=1`, want: `{'b':1i} a?`, findings: "set-syntax error x,y", fixed: `a=x\,y,b=1`},
		{flag: `a={"k":1,"l":2}`, want: `{} a?`, findings: `set-syntax warning {"k":1,"l":2}`, fixed: `a=\{"k":1\,"l":2}`},
		{flag: `a={{ .Release.Name }}`, want: `{} a?`, findings: `set-syntax error {{ .Release.Name }}`, fixed: `a=\{{ .Release.Name }}`},
		{flag: `a=^\d+\.$`, want: `{'a':'^d+.$'}`, findings: `set-syntax warning ^\d+\.$`, fixed: `a=^\\d+\\.$`},
		{flag: `a=example\.com`, want: `{'a':'example.com'}`},
		{flag: `lonely`, want: `{} ...`, findings: "set-syntax error lonely"},
		{flag: `a[x]=1`, want: `{} ...`, findings: "set-syntax error a[x]"},
		{flag: `list.b=1`, want: `{'list':{'b':1i}}`, findings: "set-syntax error list.b"},
	} {
		t.Run(test.flag, func(t *testing.T) {
			o := deploy.Options{Set: []string{test.flag}}
			if strings.HasPrefix(test.flag, "list") {
				o.Files = []string{"base.yaml"}
			}
			w := open(t, tree{"base.yaml": "list: [{a: 0}, {a: 1}]"}, o)
			equal(t, w.summary("--set"), test.want)
			equal(t, w.findings("--set"), test.findings)
			if test.fixed != "" {
				equal(t, w.applyFix("--set"), test.fixed+"\n")
				equal(t, w.findings("--set"), "")
			}
		})
	}
}

func TestOriginAndDocuments(t *testing.T) {
	w := open(t, tree{"1.yaml": "a: {b: 1, c: 1}\nd: {e: 1}\nl: [1, 1]\n---\nz: 1", "2.yaml": "a: {b: 2}\nd: 2"},
		deploy.Options{Files: []string{"1.yaml", "2.yaml"}, Set: []string{"l[1]=3"}})
	rel := w.release("1.yaml")
	for key, want := range map[string]string{"a.b": "2.yaml 2", "a.c": "1.yaml 1", "d.e": "", "l[0]": "1.yaml 1", "l[1]": "--set 3", "z": ""} {
		got := ""
		if layer, n := rel.Origin(path(key), release.Helm3); layer != nil {
			got = layer.Name + " " + w.at(layer.Span().File, n.Range)
		}
		equal(t, got, want)
	}
	z, _ := values.Get(rel.Values(release.Helm4), path("z"))
	equal(t, z, any(1.0))
}

func TestBrokenAndEncryptedLayers(t *testing.T) {
	w := open(t, tree{
		"values-list.yaml": "- a\n- b\n",
		"values-sops.yaml": "user: me\npassword: ENC[AES256_GCM,data:x,type:str]\nsops:\n  mac: ENC[AES256_GCM,data:y]\n",
	}, deploy.Options{})
	layer := w.release("values-list.yaml").Layers[0]
	if layer.Syntax == nil || !strings.Contains(layer.Syntax.Message, "a list") || len(layer.Root.Children) > 0 {
		t.Errorf("got %+v", layer)
	}
	equal(t, w.summary("values-sops.yaml"), "{'user':'me'} password?")
	if _, err := w.edit("values-sops.yaml", "user", remove("user")); err == nil {
		t.Error("an encrypted file was edited")
	}
}

func TestSettingsFindings(t *testing.T) {
	w := open(t, tree{".valuesls.yaml": "kubeVerison: 1.30\n"}, deploy.Options{})
	equal(t, w.findings(".valuesls.yaml"), "invalid-config warning kubeVerison")
	w.applyFix(".valuesls.yaml")
	equal(t, w.result("chart/values.yaml").Config.KubeVersion, "1.30")
}

func TestPartlyUnknownPaths(t *testing.T) {
	const appSet = "spec:\n  template:\n"
	for name, text := range map[string]string{
		"helmfile.yaml": "releases:\n- {chart: ./chart, values: [base.yaml, 'env/{{ env `A` }}.yaml', '{{ .Values.any }}.yaml']}",
		"main.tf":       resource(`values = [file("base.yaml"), file("${path.module}/env/${terraform.workspace}.yaml")]`),
		"set.yaml": manifest("argoproj.io/v1alpha1", "ApplicationSet", "set",
			appSet+indent(strings.Replace(applicationSpec("valueFiles: [/base.yaml, '/env/{{env}}.yaml']"), "namespace: ns", "", 1), 4)),
	} {
		t.Run(name, func(t *testing.T) {
			w := open(t, tree{name: text, "base.yaml": "a: 1", "env/prod.yaml": "b: 1", "env/deeper/x.yaml": "c: 1", "other.yaml": "d: 1"}, deploy.Options{})
			equal(t, w.summary(name), "chart {'a':1} ...")
			equal(t, strings.TrimSuffix(w.summary("env/prod.yaml"), " ..."), "chart {'a':1,'b':1}")
			equal(t, w.targets("."), "base.yaml env/prod.yaml "+name)

			w.write("two.tf", strings.Replace(resource(`values = [file("env/${x.y}.yaml")]`), "./chart", "repo/other", 1))
			equal(t, w.summary("env/prod.yaml"), "")
		})
	}
}
