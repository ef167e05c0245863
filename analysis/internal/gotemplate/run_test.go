package gotemplate_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
)

const data = `{"s": "text", "n": 2.5, "no": false, "list": ["a", "b", "c"], "map": {"b": 1.5, "a": {"deep": "x"}}, "empty": []}`

func run(text string, taken ...int) gotemplate.Result {
	return gotemplate.Run(gotemplate.Job{Tool: gotemplate.ArgoCD, Text: text, Data: []gotemplate.Field{{JSON: data}}, Taken: taken})
}

// show returns the output, with a "?" for each unknown piece.
func show(text string, result gotemplate.Result) string {
	var out strings.Builder
	for _, p := range result.Pieces {
		switch {
		case p.Copied:
			out.WriteString(text[p.Start:p.End])
		case p.Cause != nil:
			out.WriteString("?")
		}
		out.WriteString(p.Text)
	}
	return out.String()
}

func randomTemplate(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	expression := func() string {
		return pick("$.s", "$.n", "$.no", "$.map.a.deep", "$v", ".", "1.50", "(len $.list)", `(index $.map "a" "deep")`, `(or $.no $.empty "z")`, "(and $.s $.no)",
			`($.no | default 3)`, `(printf "%v-%d" $.n 4)`, `(dig "a" "none" "d" $.map)`, "(toJson $.map)", `(eq $.s "x" "text")`, `(get $.map "b")`, "(gt $.n 1.0)")
	}
	body := func() string { return randomTemplate(r, depth-1) }
	var text strings.Builder
	for range r.IntN(4) {
		kinds := 4
		if depth > 0 {
			kinds = 8
		}
		switch r.IntN(kinds) {
		case 0:
			text.WriteString(pick(" a ", "\n", "{{/* }} */}}", `{{ "}}" }}`))
		case 1:
			text.WriteString(pick("{{ ", "{{- ") + expression() + pick(" }}", " | quote -}}"))
		case 2:
			text.WriteString("{{ $v " + pick("=", ":=") + " " + expression() + " }}")
		case 3:
			text.WriteString(`{{ template "t" ` + expression() + " }}")
		case 4, 5:
			text.WriteString("{{ " + pick("if ", "with ") + expression() + " }}" + body() + pick("", "{{ else }}"+body()) + "{{ end }}")
		default:
			jump := "{{ if " + expression() + " }}{{ " + pick("break", "continue") + " }}{{ end }}"
			text.WriteString("{{ range " + pick("", "$v := ", "$v, $w := ") + pick("$.list", "$.map", "$.empty", "(until 2)") + " }}" +
				body() + pick("", jump) + body() + pick("", "{{ else }}"+body()) + "{{ end }}")
		}
	}
	return text.String()
}

func TestAgreesWithTextTemplate(t *testing.T) {
	var decoded any
	if err := json.Unmarshal([]byte(data), &decoded); err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		text := `{{ define "t" }}<{{ . }}>{{ end }}{{ $v := 0 }}` + randomTemplate(r, 3)
		var want strings.Builder
		if err := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Parse(text)).Execute(&want, decoded); err != nil {
			t.Fatal(err)
		}
		if got := show(text, run(text)); got != want.String() {
			t.Fatalf("%s\ngives %q, want %q", text, got, want.String())
		}
	}
}

func TestOnlyWhatDependsOnTheUnknownIsUnknown(t *testing.T) {
	for text, want := range map[string]string{
		`a {{ env "A" | upper }} {{ .s }}`:                                      "a ? text",
		`{{ now }} {{ randAlpha 3 }} {{ getHostByName "a" }} {{ .gone }}`:       "? ? ? ?",
		`{{ $m := dict "a" (env "A") "b" 1 }}{{ $m.b }} {{ toJson $m }}`:        "1 ?",
		`{{ $v := 1 }}{{ if env "A" }}{{ $v = 2 }}{{ end }} {{ $v }} {{ .s }}`:  "? ? text",
		`{{ if env "A" }}{{ $_ := set .map "b" 2 }}{{ end }} {{ .map.b }}`:      "? ?",
		`{{ range .list }}{{ . }}{{ if env "A" }}{{ break }}{{ end }}{{ end }}`: "?",
		`{{ or .s (env "A") }} {{ or (env "A") .s }}`:                           "text ?",
		`{{ div 1 0 }} {{ noSuchFunction 1 }} {{ fail "no" }} {{ .s }}`:         "? ? ? text",
	} {
		if got := show(text, run(text)); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestBranchesOfUnknownConditions(t *testing.T) {
	const text = `{{ if env "A" }}a{{ else if env "B" }}b{{ else }}c{{ end }}`
	var got []string
	var visit func(taken ...int)
	visit = func(taken ...int) {
		result := run(text, taken...)
		got = append(got, show(text, result))
		for _, offset := range result.Branches {
			visit(append(slices.Clip(taken), offset)...)
		}
	}
	if visit(); !slices.Equal(got, []string{"?", "a", "?", "b", "c"}) {
		t.Errorf("got %q", got)
	}
}

func TestFailures(t *testing.T) {
	if got := run("a\n{{ end }}"); got.Failure != gotemplate.SyntaxError || got.Line != 2 {
		t.Errorf("a syntax error gives %+v", got)
	}
	for _, text := range []string{
		`{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}`,
		"{{ range 1000 }}{{ range 1000 }}a\n{{ end }}{{ end }}",
	} {
		if got := run(text); got.Failure != gotemplate.PastLimit {
			t.Errorf("%s fails with %v", text, got.Failure)
		}
	}
}
