package deploy_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var toolFiles = []struct{ name, text string }{
	{"main.tf", resource("values = [yamlencode({\n  a = { b = 1, c = \"x\" } # why\n  d = {\n    e = [1, { f = 2 }]\n  }\n})]")},
	{"main.tf", resource("values = [<<-EOT\n  a:\n    b: 1\n\n    c: x\n  d:\n    e: [1, {f: 2}]\n  EOT\n]")},
	{"main.tf", resource(`values = ["a:\n  b: 1\n  c: \"x\"\nd: {e: [1]}"]`)},
	{"main.tf", resource(block("a.b", "1") + "\n\n" + block("d.e[0].f", `"x"`) + "\n\n" + block("d.e[0].g", `"{x,y}"`))},
	{"main.tf", resource("values = [\n  \"z: 1\", # why\n]\nset = [\n  { name = \"a.b\", value = 1 }, { name = \"c\", value = 2, type = \"string\" }\n]")},
	{"app.yaml", application("values: |-\n  a:\n    b: 1\n  d:\n  - x\nparameters:\n- name: c\n  value: x")},
	{"app.yaml", application("parameters: [{name: a.b, value: '1'}, {name: 'd[0]', value: x, forceString: true}]")},
	{"app.yaml", helmRelease(gitChart+"valuesFrom: [{kind: ConfigMap, name: cm}]\nvalues: {c: 1}") + "---\n" + configMap("cm", "a:\n  b: 1\nd: [x]")},
	{"helmfile.yaml", helmfile("values:\n- z: 1\nset:\n- name: a.b\n  value: 1\n- {name: c, values: [x, 2]}\nsetString:\n- {name: d, value: 1}")},
	{"helmfile.yaml.gotmpl", helmfile("values:\n- a:\n    b: 1\n  c: x\nnamespace: {{ .Values.x }}")},
	{"helmfile.yaml.gotmpl", "values: [{m: {b: 1, e: [x]}, s: x}]\n---\n" + helmfile("values:\n- a:\n    {{- toYaml .Values.m | nindent 8 }}\n  c: {{ quote .Values.s }}\n  d: 1")},
	{"app.yaml", generatingSet(goTemplates+"generators: [{list: {elements: [{m: {b: 1}, s: x}]}}]", "values: |\n  a: {{ toJson .m }}\n  c: {{ toJson .s }}\n  d: 1")},
	{"kustomization.yaml", "helmCharts:\n- name: chart\n  valuesInline:\n    a: {b: 1}\n    c: x\n"},
	{"values.yaml", "a:\n  b: 1 # why\n  c: &c [x, 2]\nd: |\n  text\n"},
	{".valuesls.yaml", "releases:\n- chart: ./chart\n  set: ['a.b=1,c=x']\n"},
}

// In every deploy tool, an edit gives the values that the change stands for, or is refused.
func TestEditsDoWhatTheChangeSays(t *testing.T) {
	w := open(t, tree{}, deploy.Options{})
	random := rand.New(rand.NewPCG(1, 2))
	news := []any{"12", "a,b", `q"${x}\`, "é: #", "two\nlines", true, 0.5, 2.0, []any{"x", "y"}, values.Map{"k": 1.0, "l": "on"}}
	made := 0
	for range 1500 {
		file := toolFiles[random.IntN(len(toolFiles))]
		w.write(file.name, file.text)
		before := w.release(file.name).Values(release.Helm3)
		var leaves []values.Path
		for p, v := range values.All(before) {
			if !values.TypeOf(v).Collection() {
				leaves = append(leaves, p)
			}
		}
		leaf := leaves[random.IntN(len(leaves))]
		change := values.SetTo(leaf, news[random.IntN(len(news))])
		if leaf.Key() != "" && random.IntN(2) == 0 {
			change = values.MoveTo(leaf, []values.Path{leaf.Parent().Child("n.ew"), path("new.key"), leaf.Child("in")}[random.IntN(3)])
		}
		text, err := w.edit(file.name, leaf.String(), change)
		if err != nil {
			continue
		}
		made++
		after := w.release(file.name)
		if unknowns, _ := after.UnknownPaths(), after.HasOpaqueLayer(); len(unknowns) > 0 && strings.Contains(text, "${x}") {
			continue // To this tool, the new value is a placeholder.
		}
		if !values.Equal(after.Values(release.Helm3), values.Apply(before, change)) {
			t.Fatalf("%+v gives %s:\n%s", change, show(after.Values(release.Helm3)), text)
		}
		if file.name == "main.tf" && string(hclwrite.Format([]byte(text))) != text {
			t.Fatalf("%+v leaves the file unformatted:\n%s", change, text)
		}
	}
	if made < 1200 {
		t.Errorf("only %d edits were made", made)
	}
}

// FuzzToolFiles checks that whatever a deploy tool's file holds, all ranges and edits lie within it.
func FuzzToolFiles(f *testing.F) {
	for i, file := range toolFiles {
		f.Add(uint8(i), file.text)
	}
	for _, test := range terraformEdits {
		f.Add(uint8(0), resource(test.before)+provider(test.provider)+inputs)
	}
	finder, err := deploy.NewFinder(source.Files{}, deploy.Options{})
	if err != nil {
		f.Fatal(err)
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		w := &workspace{Finder: finder, t: t, root: root}
		name := toolFiles[int(kind)%len(toolFiles)].name
		w.write(name, text)
		w.exercise(name)
	})
}

func TestHalfTypedToolFiles(t *testing.T) {
	w := open(t, tree{}, deploy.Options{})
	random := rand.New(rand.NewPCG(5, 6))
	for range 600 {
		file := toolFiles[random.IntN(len(toolFiles))]
		w.write(file.name, mistyped(random, file.text))
		w.exercise(file.name)
	}
}

func TestHalfTypedOverlays(t *testing.T) {
	files := tree{
		"prod.yaml": fluxKustomization("apps", "./prod", "components: [../big]\npostBuild:\n  substitute: {A: '1'}\n  substituteFrom: [{kind: ConfigMap, name: v}]\n"+
			"patches:\n"+inlinePatch("{kind: HelmRelease}", helmRelease("values: {p: ${A}}"))) + "---\n" + manifest("v1", "ConfigMap", "v", "data: {B: b}"),
		"base/app.yaml":           helmRelease(gitChart + "valuesFrom: [{kind: ConfigMap, name: cm}]\nvalues:\n  a: ${A}\n  ${B}: 1\n  l: [x]\n  m: {b: 1}"),
		"base/argo.yaml":          application("valuesObject:\n  a: 1\nparameters: [{name: p, value: x}]"),
		"base/kustomization.yaml": "resources: [app.yaml, argo.yaml]\nconfigMapGenerator:\n- {name: cm, literals: ['values.yaml=g: 1'], options: {disableNameSuffixHash: true}}",
		"big/kustomization.yaml": "kind: Component\n" + operations("- {op: add, path: /spec/values/l/-, value: {k: 1}}\n- {op: add, path: /spec/values/m/c, value: 2}") +
			inlinePatch("{kind: Application, name: app}", "- op: add\n  path: /spec/source/helm/valuesObject/m\n  value:\n    b: 1"),
		"prod/p.yaml": helmRelease("values: {m: {b: null, d: 3}}"),
		"prod/kustomization.yaml": "resources: [../base]\npatches: [{path: p.yaml}]\nreplacements:\n- source: {kind: ConfigMap, name: cm}\n" +
			"  targets: [{select: {kind: HelmRelease}, fieldPaths: [spec.values.r], options: {create: true}}]",
	}
	names := slices.Sorted(maps.Keys(files))
	w := open(t, files, deploy.Options{})
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		name := names[random.IntN(len(names))]
		w.files = w.files.Saved()
		w.write(name, mistyped(random, files[name]))
		for _, read := range []string{name, "base/app.yaml", "base/argo.yaml"} {
			w.exercise(read)
		}
	}
}

func mistyped(random *rand.Rand, text string) string {
	typed := []string{"", "", "\n", " ", "null", "[]", "{}", "${x}", "{{ x }}", "%{ if x }", "{% if x %}", "#@ x", `\`, `"`, ",", "- ", "&a ", "|", "é"}
	start := random.IntN(len(text))
	end := min(start+random.IntN(12), len(text))
	if random.IntN(3) == 0 {
		end = source.LineAt([]byte(text), end).End
	}
	return text[:start] + typed[random.IntN(len(typed))] + text[max(start, end):]
}

// exercise checks the ranges of all that a file gives and of all edits to it, that each gap has a cause, and that no marker shows.
func (w *workspace) exercise(name string) {
	result := w.result(name)
	check := func(file string, edits ...source.Edit) {
		if _, err := source.Apply(w.text(file), edits); err != nil {
			w.t.Fatalf("%+v: %v\n%s", edits, err, w.text(file))
		}
	}
	checkAll := func(edits source.Edits) {
		for file, inFile := range edits {
			check(file, inFile...)
		}
	}
	checkGaps := func(gaps []release.Gap) {
		for _, gap := range gaps {
			if gap.Cause == nil {
				w.t.Fatalf("a gap has no cause:\n%s", w.text(w.path(name)))
			}
			check(gap.File, source.Edit{Range: gap.Range})
		}
	}
	checkShown := func(texts ...string) {
		if slices.ContainsFunc(texts, embedded.HasHole) && !embedded.HasHole(string(w.text(w.path(name)))) {
			w.t.Fatalf("%q shows a marker:\n%s", texts, w.text(w.path(name)))
		}
	}
	checkGaps(result.Gaps)
	for _, found := range result.Findings {
		checkShown(found.Message)
		check(found.File, source.Edit{Range: found.Range})
		for _, fix := range found.Suggestions {
			checkAll(fix.Edits)
		}
	}
	for _, rel := range result.Releases {
		checkGaps(rel.Gaps(4))
		checkShown(rel.Name, rel.Namespace, fmt.Sprint(rel.Chart, rel.Values(release.Helm4)))
		for _, layer := range rel.Layers {
			checkShown(layer.Name, fmt.Sprint(layer.Syntax))
			for n := range layer.Root.All() {
				checkShown(n.Text, n.KeyText, n.Anchor)
				check(n.Span().File, source.Edit{Range: n.Range})
				check(n.KeySpan().File, source.Edit{Range: n.KeyRange})
				if layer.Cursor != nil {
					if cursor, ok := layer.Cursor(layer.Span().File, n.KeyRange.End); ok {
						check(layer.Span().File, source.Edit{Range: cursor.Word})
					}
				}
				for _, c := range (changes{values.SetTo(n.Path(), 0.5), values.SetTo(n.Path(), "1"), values.MoveTo(n.Path(), path("x.y")), values.Removal(n.Path())}) {
					if edits, err := layer.Edits(c); err == nil {
						checkAll(edits)
					}
				}
			}
		}
	}
}

// BenchmarkFor edits one values file in workspaces of growing size.
func BenchmarkFor(b *testing.B) {
	layouts := map[string]func(files tree, dir string){
		"flux": func(files tree, dir string) {
			files[dir+"/app.yaml"] = helmRelease(gitChart + "valuesFrom: [{kind: ConfigMap, name: values}]")
			files[dir+"/kustomization.yaml"] = "configMapGenerator: [{name: values, files: [values.yaml]}]"
		},
		"terraform": func(files tree, dir string) { files[dir+"/main.tf"] = resource(`values = [file("values.yaml")]`) },
		"one helmfile": func(files tree, dir string) {
			files["helmfile.yaml"] = "releases:\n- {chart: ./chart, values: [" + dir + "/values.yaml]}\n" + strings.TrimPrefix(files["helmfile.yaml"], "releases:\n")
		},
	}
	for name, layout := range layouts {
		for _, count := range []int{10, 1000} {
			b.Run(fmt.Sprintf("%s/%d", name, count), func(b *testing.B) {
				files := tree{}
				for i := range count {
					files[fmt.Sprintf("apps/%d/values.yaml", i)] = "a: 1"
					layout(files, fmt.Sprintf("apps/%d", i))
				}
				w := open(b, files, deploy.Options{})
				w.Rescan(w.files)
				for i := 0; b.Loop(); i++ {
					w.write("apps/5/values.yaml", fmt.Sprintf("a: %d", i))
					w.release("apps/5/values.yaml")
				}
			})
		}
	}
}
