package render

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func chartOf(templates map[string]string) *chart.Chart {
	c := &chart.Chart{Metadata: &chart.Metadata{Name: "c", Version: "1.0.0"}}
	for name, text := range templates {
		c.Templates = append(c.Templates, &chart.File{Name: "templates/" + name, Data: []byte(text)})
	}
	return c
}

func rendererOf(t *testing.T, templates map[string]string) *Renderer {
	t.Helper()
	files := map[string]string{"Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0"}
	for name, text := range templates {
		files["templates/"+name] = text
	}
	c, err := charts.NewStore().Load(charts.Request{Path: testenv.Tree(t, files)})
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(Prepare(c))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var whole = Job{Target: Target{Name: "r", KubeVersion: "1.34", Helm: release.Helm3}}

// renderWithRealFunctions runs Helm's engine as it is without the stand-ins.
func renderWithRealFunctions(templates map[string]string, user values.Map) Result {
	maps.Copy(sprigFunctions, realFunctions)
	defer maps.Copy(sprigFunctions, standIns)
	files, err := engine.Render(chartOf(templates), chartutil.Values{"Values": chartutil.Values(user)})
	if err != nil {
		return Result{Failure: parseFailure(err.Error())}
	}
	return Result{Files: files}
}

// Each template checks its own output, or fails, once with Helm's functions and once with the stand-ins.
func TestStandInsChangeNoVerdict(t *testing.T) {
	user := values.Map{"n": 32.0, "hosts": []any{"web.example.test"}, "numbers": []any{1.0}, "ips": []any{"192.0.2.1"}}
	for template, fails := range map[string]bool{
		`{{ $ca := genCA "a" 1 }}{{ $c := genSignedCert "b" .Values.ips .Values.hosts 1 $ca }}{{ and $ca.Cert $c.Key | empty }}`:                                                false,
		`{{ $ca := genCAWithKey "a" 1 (genPrivateKey "ecdsa") }}{{ (buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key)).Cert | empty }}`:                                        false,
		`{{ randAlphaNum 10 | len }} {{ 3 | randAlpha | len }} {{ len (randAscii 900) }} {{ randNumeric 5 | regexMatch "^[0-9]{5}$" }}`:                                         false,
		`{{ randBytes 4 | b64dec | len }} {{ lt (randInt 1 5) 5 }} {{ shuffle "aaa" }} {{ len uuidv4 }} {{ randAlpha -1 }}`:                                                     false,
		`{{ now | date "2006" | len }} {{ gt now.Year 2000 }} {{ htpasswd "a" "b" | hasPrefix "a:" }}`:                                                                          false,
		`{{ keys (dict "b" 1) (dict "a" 2) }} {{ values (dict "a" 1) }} {{ keys dict | toJson }} {{ encryptAES "k" "a" | decryptAES "k" | empty }}`:                             false,
		`{{ $c := deepCopy . }}{{ $_ := set $c.Values "n" nil }}{{ .Values.n }} {{ printf "%T %T %T" $c.Values $c.Files $c.Chart }} {{ toJson $c.Values }} {{ $c.Chart.Name }}`: false,
		`{{ $d := dict "a" (list nil (dict "b" 1)) "c" (splitList "," "x,y") }}{{ $c := mustDeepCopy $d }}` +
			`{{ $_ := set (last $c.a) "b" 2 }}{{ printf "%#v %#v" $c $d }}`: false,

		`{{ deepCopy .Values.absent }}`:                     true,
		`{{ htpasswd "admin" .Values.n }}`:                  true,
		`{{ .Values.absent | bcrypt }}`:                     true,
		`{{ randAlphaNum .Values.n }}`:                      true,
		`{{ randAlpha }}`:                                   true,
		`{{ randBytes -1 }}`:                                true,
		`{{ genCA "a" .Values.n }}`:                         true,
		`{{ genCAWithKey "a" 1 "no key" }}`:                 true,
		`{{ genSelfSignedCert "a" .Values.hosts nil 1 }}`:   true,
		`{{ genSelfSignedCert "a" nil .Values.numbers 1 }}`: true,
		`{{ buildCustomCert "?" "?" }}`:                     true,
		`{{ derivePassword .Values.n "long" "a" "b" "c" }}`: true,
		`{{ decryptAES "k" "?" }}`:                          true,
		`{{ tpl "{{ randNumeric .Values.n }}" . }}`:         true,
	} {
		files := map[string]string{"a.yaml": template}
		want := renderWithRealFunctions(files, user)
		if (want.Failure != nil) != fails {
			t.Errorf("%s: Helm gives %+v", template, want.Failure)
		}
		if diff := cmp.Diff(want, rendererOf(t, files).Render(whole, user, nil)); diff != "" {
			t.Errorf("%s (-helm +stand-ins):\n%s", template, diff)
		}
	}
	if got := rendererOf(t, map[string]string{"a.yaml": `{{ randInt 5 5 }}`}).Render(whole, nil, nil); got.Failure == nil {
		t.Error("randInt takes an empty range")
	}
}

func TestStandInsHaveTheRealParameters(t *testing.T) {
	parameters := func(function any) (list []string) {
		for in := range reflect.TypeOf(function).Ins() {
			list = append(list, strings.Replace(in.String(), "render.", "sprig.", 1))
		}
		return list
	}
	for name, standIn := range standIns {
		if got, want := parameters(standIn), parameters(realFunctions[name]); !slices.Equal(got, want) {
			t.Errorf("%s takes %v, want %v", name, got, want)
		}
	}
}

func TestRendersRepeat(t *testing.T) {
	r := rendererOf(t, map[string]string{"a.yaml": `{{ randAlphaNum 9 }} {{ uuidv4 }} {{ now }} {{ $d := dict "a" 1 "b" 2 "c" 3 "d" 4 }}` +
		`{{ keys $d }} {{ values $d }} {{ encryptAES "k" "a" }} {{ tpl "{{ randAlpha 9 }}" . }}`})
	first := r.Render(whole, nil, nil)
	for range 10 {
		if again := r.Render(whole, nil, nil); !maps.Equal(first.Files, again.Files) || len(again.Files) != 1 {
			t.Fatalf("%v, then %v", first, again)
		}
	}
}

func TestSubsetKeepsWhatItNeeds(t *testing.T) {
	r := rendererOf(t, map[string]string{
		"_h.tpl": "{{/* {{ define \"fake\" }} */}}\n{{ define \"unused\" }}{{ end }}\n{{- define \"by.define\" -}}\n{{ include \"inner\" . }}{{ end }}\n" +
			`{{ define "inner" }}1{{ end }}{{ define "computed" }}2{{ end }}{{ define "in.value" }}3{{ end }}`,
		"a.yaml": `{{ include "by.define" . }}{{ include (print "comp" "uted") . }}{{ tpl .Values.t . }}{{ include "in.manifest" . }}` +
			`{{ include (print .Template.BasePath "/b.yaml") . }}{{ include (printf "%s/%s" .Template.BasePath .Values.file) . }}`,
		"b.yaml": "5", "c.yaml": "6",
		"d.yaml": `{{ define "in.manifest" }}4{{ end }}{{ fail "not asked for" }}`,
	})
	job := whole
	job.Subset, job.Only = true, []string{"c/templates/a.yaml"}
	got := r.Render(job, values.Map{"t": `{{ include "in.value" . }}`, "file": "c.yaml"}, nil)
	if got.Files["c/templates/a.yaml"] != "123456" {
		t.Errorf("got %v, %+v", got.Files, got.Failure)
	}
}

func TestOnlyNeededDefinitionsReachHelm(t *testing.T) {
	r := rendererOf(t, map[string]string{
		"_h.tpl": `{{ define "a" }}{{ randAlpha 2 }}{{ template "b" }}{{ end }}{{ define "unused" }}unused{{ end }}` +
			`{{ define "b" }}{{/* {{ define "c" }} */}}b{{ end }}{{ define "c" }}c{{ end }}{{ define "d" }}d{{ end }}`,
		"_block.tpl": `{{ block "e" . }}e{{ end }}`,
		"a.yaml":     `{{ include "a" . }}{{ tpl .Values.t . }}{{ tpl "{{ include \"d\" . }}" . }}{{ include "e" . }}{{/* include "unused" */}}`,
	})
	user := values.Map{"t": `{{ include "c" . }}`}
	got := r.Render(whole, user, tmplindex.IncludesIn(user))
	if got.Files["c/templates/a.yaml"] != "vlbcde" || len(r.missed) > 0 {
		t.Errorf("got %v, %+v, and missed %v", got.Files, got.Failure, r.missed)
	}
	eachTemplate(r.selectTemplates(r.chart, whole, nil), func(_ *chart.Chart, file *chart.File) {
		if strings.Contains(string(file.Data), `define "unused"`) {
			t.Errorf("%s is not pruned", file.Name)
		}
	})
}

func TestFailures(t *testing.T) {
	const helpers = "{{ define \"unused\" }}\n{{ end }}\n{{ define \"h\" }}\n{{ gt .Values.n 1.0 }}{{ end }}\n{{ define \"nil\" }}{{ .Values.a.b }}{{ end }}"
	for template, want := range map[string]Failure{
		`{{ include "h" . }}`: {
			Trail:      []Position{{"c/templates/a.yaml", 1, 3}, {"c/templates/_h.tpl", 4, 3}},
			Expression: "gt .Values.n 1.0", Function: "gt", Message: "incompatible types for comparison: string and float64",
		},
		`{{ include "nil" . }}`: {
			Trail:      []Position{{"c/templates/a.yaml", 1, 3}, {"c/templates/_h.tpl", 5, 28}},
			Expression: ".Values.a.b", Message: "nil pointer evaluating interface {}.b",
		},
		`{{ include "none" . }}`: {
			Trail: []Position{{"c/templates/a.yaml", 1, 3}}, Expression: `include "none" .`, Function: "include",
			Message: `template: no template "none" associated with template "gotpl"`,
		},
		`{{ required "set: it" .Values.none }}`: {Kind: Refused, Trail: []Position{{"c/templates/a.yaml", 1, 3}}, Message: "set: it"},
		`{{ tpl "a {{ $x }}" . }}`: {
			Trail: []Position{{"c/templates/a.yaml", 1, 3}}, Expression: `tpl "a {{ $x }}" .`, Function: "tpl",
			Message: `undefined variable "$x"`, Template: "a {{ $x }}",
		},
		"\n{{ if }}": {Kind: Broken, Trail: []Position{{"c/templates/a.yaml", 2, 0}}, Message: "missing value for if"},
	} {
		r, job := rendererOf(t, map[string]string{"a.yaml": template, "_h.tpl": helpers}), whole
		for _, job.Helm = range []release.Helm{release.Helm3, release.Helm4} {
			if diff := cmp.Diff(&want, r.Render(job, values.Map{"n": "2"}, nil).Failure); diff != "" {
				t.Errorf("%s under Helm %d (-want +got):\n%s", template, job.Helm.Major(), diff)
			}
		}
	}
}

func TestMergerFollowsEverySwitch(t *testing.T) {
	top, sub := chartOf(nil), chartOf(nil)
	sub.Metadata.Name = "sub"
	top.Metadata.Dependencies = []*chart.Dependency{{Name: "sub", Version: "*", Alias: "db", Condition: "db.enabled,global.db", Tags: []string{"data"}}}
	top.AddDependency(sub)
	m := NewMerger(top, values.Map{}, release.Helm3)
	for range 2 { // the second time from the cache
		for text, want := range map[string]string{
			"": "on", "db: {enabled: false}": "off", "db: {enabled: 'false'}": "on", "db: false": "an error", "db: {enabled: true}\ntags: {data: false}": "on",
			"tags: {data: false}": "off", "global: {db: false}": "off",
		} {
			user, _ := chartutil.ReadValues([]byte(text))
			got := "an error"
			if resolved, _, err := m.Merge(user); err == nil {
				got = []string{"off", "on"}[len(resolved.Dependencies())]
			}
			if got != want {
				t.Errorf("%q: the subchart is %s, want %s", text, got, want)
			}
		}
	}
}

func TestCapabilitiesAreThoseOfACluster(t *testing.T) {
	apis := servedAPIs(whole.Target, nil)
	if !slices.Contains(apis, "policy/v1/PodDisruptionBudget") || slices.ContainsFunc(apis, func(api string) bool { return strings.Contains(api, "beta") }) {
		t.Errorf("got %v", apis)
	}
}

func TestHelmRefusesWhatNothingUses(t *testing.T) {
	for _, definition := range []string{`{{ noSuchFunction }}`, `{{ env "HOME" }}`, `{{ if }}`, `{{ $undefined }}`, `{{ .a }`} {
		files := map[string]string{"a.yaml": "a", "_h.tpl": "{{ define \"unused\" }}\n" + definition + "{{ end }}"}
		got := rendererOf(t, files).Render(whole, nil, nil)
		if got.Failure == nil || got.Failure.Kind != Broken || got.Failure.Trail[0] != (Position{File: "c/templates/_h.tpl", Line: 2}) {
			t.Errorf("%s: got %+v", definition, got.Failure)
		}
	}
}

func TestIsNeverApplied(t *testing.T) {
	for events, want := range map[any]bool{"test": true, "Test-Success, test": true, "test,post-install": false, "pre-install": false, "crd-install": true, "": false, nil: false} {
		if IsNeverApplied(values.Map{"metadata": values.Map{"annotations": values.Map{"helm.sh/hook": events}}}) != want {
			t.Errorf("%v: want %t", events, want)
		}
	}
}
