package deploy_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/testtools"
)

// overlayGenerator writes random overlays for one kind of object.
type overlayGenerator struct {
	*rand.Rand
	kind string
	// keys lead to the values, and object returns the text of an object that has the given ones.
	keys   []string
	object func(values string) string
	files  tree
}

func (g overlayGenerator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g overlayGenerator) value(depth int) string {
	switch n := g.IntN(10); {
	case n < 3 && depth > 0:
		return g.table(depth - 1)
	case n < 5 && depth > 0:
		return "[" + g.value(0) + ", " + g.value(depth-1) + "]"
	}
	return g.pick("1", "2", "0.5", "1.10", "'2'", `"true"`, "true", "yes", "off", "0755", "0x1F", "1e3", "x", "a b", "''", "null")
}

func (g overlayGenerator) table(depth int) string {
	var entries []string
	for _, key := range []string{"a", "b", "c"} {
		if g.IntN(3) > 0 {
			entries = append(entries, key+": "+g.value(depth))
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// values always has a map m and a list l, so that most operations find their path.
func (g overlayGenerator) values() string {
	return fmt.Sprintf("{m: %s, l: [%s, %s], %s: %s}", g.table(0), g.value(0), g.table(0), g.pick("p", "q", "r", "t", "u", "v", "w"), g.pick("{}", "[]", g.value(2), g.value(2)))
}

func (g overlayGenerator) operation() string {
	at := "/" + strings.Join(g.keys, "/")
	switch g.IntN(8) {
	case 0:
		return "- {op: remove, path: " + at + g.pick("/l/0", "/l/0", "/l/1", "/m/a") + "}"
	case 1:
		return "- {op: " + g.pick("copy", "move") + ", from: " + at + "/l/0, path: " + at + "/moved}"
	case 2:
		return "- {op: replace, path: " + at + "/l/0, value: " + g.value(1) + "}"
	}
	return "- op: add\n  path: " + at + g.pick("/l/-", "/l/0", "/m/d", "/s", "/s2") + "\n  value: " + g.value(2)
}

// kustomization returns random fields for the one in dir.
func (g overlayGenerator) kustomization(dir string) string {
	target := "{kind: " + g.kind + "}"
	text := g.pick("", "", "namespace: "+dir+"\n", "nameSuffix: -"+dir+"\n") + "patches:\n"
	for i := range 1 + g.IntN(2) {
		switch name := fmt.Sprintf("p%d.yaml", i); g.IntN(4) {
		case 0:
			g.files[dir+"/"+name], text = g.object(g.values()), text+"- path: "+name+"\n"
		case 1:
			text += inlinePatch(target, g.object(g.pick(g.values(), "{m: {$patch: replace, z: 1}}", "{m: {b: null}}")))
		default:
			text += inlinePatch(target, g.operation()+"\n"+g.operation())
		}
	}
	if g.IntN(4) == 0 {
		g.files[dir+"/late.yaml"] = g.operation()
		text += "patchesJson6902: [{target: {kind: " + g.kind + ", name: app}, path: late.yaml}]\n"
	}
	if g.IntN(3) == 0 {
		text += fmt.Sprintf("configMapGenerator: [{name: %s, literals: [K=%s]}]\n", dir, g.pick("7", "word"))
		text += fmt.Sprintf("replacements: [{source: {kind: ConfigMap, name: %s, fieldPath: data.K}, targets: [{select: %s, fieldPaths: [%s.%s], options: {create: true}}]}]\n",
			dir, target, strings.Join(g.keys, "."), g.pick("m.a", "m.e"))
	}
	return text
}

func (g overlayGenerator) write() {
	g.files["base/app.yaml"], g.files["base/kustomization.yaml"] = g.object(g.values()), "resources: [app.yaml]\n"
	g.files["extra/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + g.kustomization("extra")
	g.files["region/kustomization.yaml"] = "resources: [../base]\n" + g.kustomization("region")
	g.files["prod/kustomization.yaml"] = "resources: [../region]\ncomponents: [../extra]\n" + g.kustomization("prod")
}

// builtObject returns the object of a kind among those that the real program prints.
func builtObject(t *testing.T, output []byte, kind string) values.Map {
	t.Helper()
	for text := range strings.SplitSeq(string(output), "\n---\n") {
		var o values.Map
		if err := yaml.Unmarshal([]byte(text), &o); err != nil {
			t.Fatal(err)
		}
		if o["kind"] == kind {
			return o
		}
	}
	t.Fatalf("no %s in:\n%s", kind, output)
	return nil
}

// withoutNulls leaves out the entries of maps that are null or empty maps.
func withoutNulls(value any) any {
	table, isMap := value.(values.Map)
	if !isMap {
		return value
	}
	kept := values.Map{}
	for key, item := range table {
		item = withoutNulls(item)
		if inner, isMap := item.(values.Map); item != nil && (!isMap || len(inner) > 0) {
			kept[key] = item
		}
	}
	return kept
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestOverlaysAgreeWithKustomize(t *testing.T) {
	const seeds = 40
	program := testtools.Program(t, "kustomize")
	built := 0
	for seed := range uint64(seeds) {
		g := overlayGenerator{
			Rand: rand.New(rand.NewPCG(seed, 0)), files: tree{}, kind: "HelmRelease", keys: []string{"spec", "values"},
			object: func(values string) string { return helmRelease(gitChart + "values: " + values) },
		}
		comparable := func(value any) any { return value }
		if seed%3 == 0 {
			g.kind, g.keys, comparable = "Application", []string{"spec", "source", "helm", "valuesObject"}, withoutNulls // Argo CD drops them later.
			g.object = func(values string) string { return application("valuesObject: " + values) }
		}
		g.write()
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			defer func() {
				for _, name := range slices.Sorted(maps.Keys(g.files)) {
					if t.Failed() {
						t.Logf("-- %s --\n%s", name, g.files[name])
					}
				}
			}()
			w := open(t, g.files, deploy.Options{})
			rel := w.release("base/app.yaml")
			output, err := exec.CommandContext(t.Context(), program, "build", "prod").Output()
			if rel.HasOpaqueLayer() != (err != nil) {
				t.Fatalf("kustomize gives %v, and we give %s", err, w.summary("base/app.yaml"))
			}
			if err != nil {
				return
			}
			built++
			o := builtObject(t, output, g.kind)
			want, _ := values.Get(o, values.Keys(g.keys...))
			equal(t, asJSON(t, comparable(rel.Values(release.Helm3))), asJSON(t, comparable(want)))
			equal[any](t, rel.Name, o["metadata"].(values.Map)["name"])
		})
	}
	if built < seeds/2 {
		t.Errorf("kustomize builds only %d of the inputs", built)
	}
}

func TestHelmChartsAgreeWithKustomize(t *testing.T) {
	program, helm := testtools.Program(t, "kustomize"), testtools.Program(t, "helm")
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := overlayGenerator{Rand: rand.New(rand.NewPCG(seed, 1))}
			// Kustomize refuses to merge a map with anything else, so each key keeps its shape.
			layer := func() string {
				return fmt.Sprintf("{m: {z: 1, a: %s, b: %s}, l: [%s], s: %s}", g.value(0), g.pick("null", "1"), g.value(0), g.pick("yes", "1.10", "null"))
			}
			files := tree{
				"chart/values.yaml": "{m: {a: 0, b: 0}, s: 0}", "chart/templates/v.yaml": manifest("v1", "Values", "v", "values: {{ toJson .Values }}"),
				"v.yaml": layer(), "more.yaml": layer(),
				"kustomization.yaml": "helmGlobals: {chartHome: .}\nhelmCharts:\n- name: chart\n  releaseName: r\n  valuesFile: v.yaml\n" +
					g.pick("", "  additionalValuesFiles: [more.yaml]\n") + "  valuesMerge: " + g.pick("override", "merge", "replace") + "\n" +
					"  valuesInline: " + g.pick("{}", layer(), layer()),
			}
			w := open(t, files, deploy.Options{})
			output, err := exec.CommandContext(t.Context(), program, "build", "--enable-helm", "--helm-command", helm).CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			defaults := values.Map{"m": values.Map{"a": 0.0, "b": 0.0}, "s": 0.0}
			equal(t, asJSON(t, withoutNulls(values.Merge(defaults, w.release("kustomization.yaml").Values(release.Helm3)))), asJSON(t, builtObject(t, output, "Values")["values"]))
		})
	}
}
