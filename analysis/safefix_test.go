package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/testtools"
)

// use is a template in which the value § decides one field. Kubernetes refuses any other type there than wants.
type use struct {
	template string
	wants    values.Type
}

const (
	inConfigMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\n"
	inPod       = "apiVersion: v1\nkind: Pod\nmetadata: {name: NAME}\nspec:\n  containers: [{name: a, image: a}]\n  "
)

var (
	strictUses = []use{
		{inConfigMap + "data:\n  a: {{ § }}", values.String},
		{inConfigMap + "data:\n  a: {{ toJson § }}", values.String},
		{inConfigMap + "immutable: {{ toJson § }}", values.Boolean},
		{inPod + "terminationGracePeriodSeconds: {{ toJson § }}", values.Number},
		{inPod + "nodeSelector: {a: {{ toYaml § }}}", values.String},
	}
	looseUses = []use{
		{template: inConfigMap + "data:\n  a: {{ quote § }}"},
		{template: inConfigMap + "data:\n  a: {{ toJson § | quote }}"},
		{template: inConfigMap + "data:\n  a: {{ if § }}set{{ else }}unset{{ end }}"},
		{template: inConfigMap + "data:\n  a: {{ § | default 7 | quote }}"},
		{template: inConfigMap + "data:\n  a: {{ kindOf § }}"},
		{template: inConfigMap + "data:\n  a: {{ int § | quote }}"},
		{template: inConfigMap + "data:\n  a: |\n    setting: {{ toYaml § }}"},
		{template: "{{ if § }}\n" + inConfigMap + "{{ end }}"},
		{template: "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: NAME}\nspec: {a: {{ toJson § }}}"},
	}
	scalars = []string{"false", "true", "0", "3", "1.10", "010", "no", "1e3", "12345678", `"false"`, `"true"`, `"0"`, `"3"`, `"010"`, `'no'`, "45s"}
	layouts = []string{
		"# above\nfirst: § # beside\nsecond: § # below\n",
		"first: &a § # beside\n# between\nsecond: *a # below\n",
		"x-shared: &a # above\n  first: § # beside\n  second: §\n<<: *a # below\n",
		"{first: &a §, # beside\n  second: *a} # below\n",
	}
	commentText = regexp.MustCompile(`# \w+`)
)

// randomChart returns the files of a chart, and the type that Kubernetes wants in each of its objects.
func randomChart(r *rand.Rand, name string, files map[string]string) (wants map[string]values.Type) {
	files[name+"/Chart.yaml"] = "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n"
	files[name+"/values.yaml"] = "first: null\nsecond: null\n"
	wants = map[string]values.Type{}
	for i := range 1 + r.IntN(3) {
		u, object := pick(r, looseUses), fmt.Sprint("object", i)
		if (i == 0 && name == "one") || r.IntN(4) == 0 {
			u = pick(r, strictUses)
		}
		wants[object] = u.wants
		fill := strings.NewReplacer("NAME", object, "§", pick(r, []string{".Values.first", ".Values.second"}))
		files[name+"/templates/"+object+".yaml"] = fill.Replace(u.template) + "\n"
	}
	return wants
}

// helmObjects returns the objects that the helm program gives, by name.
func helmObjects(t *testing.T, helm string, p *project, chart string) values.Map {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), helm, "template", p.path(chart), "--values", p.path("prod.yaml")).Output()
	if err != nil {
		t.Fatalf("helm template: %v", err)
	}
	objects := values.Map{}
	for document := range strings.SplitSeq(string(out), "---\n") {
		object := readValues(t, document)
		if name, ok := values.Get(object, values.Keys("metadata", "name")); ok {
			objects[name.(string)] = object
		}
	}
	return objects
}

func kindOf(v any) values.Type {
	if values.TypeOf(v).Numeric() {
		return values.Number
	}
	return values.TypeOf(v)
}

func TestASafeFixChangesOnlyWhatWasRefused(t *testing.T) {
	t.Parallel()
	helm, fixed := testtools.Program(t, "helm"), 0
	forSeeds(t, 30, func(t *testing.T, r *rand.Rand) {
		text := strings.ReplaceAll(pick(r, layouts), "§", pick(r, scalars))
		files, wants := map[string]string{"prod.yaml": text, "helmfile.yaml": "releases:\n"}, map[string]map[string]values.Type{}
		for _, chart := range []string{"one", "two"}[:1+r.IntN(2)] {
			wants[chart] = randomChart(r, chart, files)
			files["helmfile.yaml"] += fmt.Sprintf("  - {name: %s, chart: ./%[1]s, values: [prod.yaml]}\n", chart)
		}
		p := newProject(t, files, analysis.Options{})
		result := p.fixAll("prod.yaml", false)
		if result == text {
			return
		}
		fixed++
		for chart := range wants {
			p.write("prod.yaml", text)
			before := helmObjects(t, helm, p, chart)
			p.write("prod.yaml", result)
			after := helmObjects(t, helm, p, chart)
			for path, either := range values.All(values.Merge(before, after)) {
				was, _ := values.Get(before, path)
				now, _ := values.Get(after, path)
				want := wants[chart][path[0].(string)]
				wasRefused := want != "" && kindOf(was) != want
				if !values.TypeOf(either).Collection() && was != now && !wasRefused {
					t.Errorf("%s of chart %s went from %#v to %#v, as\n%s\nbecame\n%s\nin %q", path, chart, was, now, text, result, files)
				}
			}
		}
		if was, now := commentText.FindAllString(text, -1), commentText.FindAllString(result, -1); !slices.Equal(was, now) {
			t.Errorf("the comments %q became %q", was, now)
		}
		wantSettled(p, "prod.yaml", result, false)
	})
	if fixed < 5 && !testing.Short() {
		t.Errorf("only %d files were fixed", fixed)
	}
}
