package tmplindex_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestIsRead(t *testing.T) {
	tests := []struct{ name, template, read, unread string }{
		{"field", `{{ .Values.a.b }}`, "a a.b a.b.c", "b a.c"},
		{"test of a map", `{{ if .Values.a }}x{{ end }}`, "a", "a.b"},
		{"both branches", `{{ if .Values.on }}{{ .Values.a }}{{ else if .Values.b }}{{ else }}{{ .Values.c }}{{ end }}`, "on a b c", "d"},
		{"constant branch", `{{ if false }}{{ .Values.a }}{{ else }}{{ .Values.b }}{{ end }}`, "b", "a"},
		{"with", `{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ else }}{{ .Values.d }}{{ end }}`, "a.b c d", "b a.c a.Values"},
		{"chain", `{{ ((.Values.a).b).c }}`, "a.b.c", "a.c"},
		{"reassignment", `{{ $v := .Values.a }}{{ $v = .Values.b }}{{ $v.x }}`, "b.x", "a.x"},
		{"reassignment in a branch", `{{ $v := .Values.a }}{{ if .Values.on }}{{ $v = .Values.b }}{{ end }}{{ $v.x }}`, "a.x b.x", "a.y"},
		{"shadowing", `{{ $v := .Values.a }}{{ if .Values.on }}{{ $v := .Values.b }}{{ end }}{{ $v.x }}`, "a.x", "b.x"},

		{"range", `{{ range .Values.l }}{{ .port }}{{ end }}`, "l[0] l[3].port l.k.port", "l[0].prot"},
		{"range reads keys", `{{ range $k, $v := .Values.m }}{{ $k }}{{ end }}`, "m.k", "m.k.x"},
		{"item escapes", `{{ range .Values.l }}{{ .port }}{{ toYaml . }}{{ end }}`, "l[0].other", "m"},
		{"range else", `{{ range .Values.l }}{{ else }}{{ .Values.a }}{{ end }}`, "a", "l[0].Values"},
		{"next pass", `{{ $v := .Values.a }}{{ range .Values.l }}{{ $v.x }}{{ $v = $.Values.b }}{{ end }}`, "a.x b.x", "b.y"},
		{"endless descent", `{{ $v := .Values.a }}{{ range .Values.l }}{{ $v = $v.n }}{{ end }}{{ $v.x }}`, "a.x a.n.n.n.n.n.n.n.n.n.x", "b"},
		{"endless nesting", `{{ $v := .Values.a }}{{ range .Values.l }}{{ $v = dict "n" $v }}{{ end }}{{ $v.n.n.n.n.n.n.n.n.x }}`, "a.x", "b"},
		{"break", `{{ $v := dict }}{{ range list "a" "b" }}{{ $v = index $.Values . }}{{ if $.Values.on }}{{ break }}{{ end }}{{ end }}{{ $v.x }}`, "a.x b.x", "c"},
		{"list built in a loop", `{{ $l := list }}{{ range .Values.l }}{{ $l = append $l (dict "n" .name) }}{{ end }}{{ toYaml $l }}`, "l[0].name.x", "l[0].other"},

		{"index", `{{ index .Values "a" "b-c" }}{{ get .Values.d "e" }}`, "a.b-c d.e", "a.b d.f"},
		{"unknown key", `{{ (index .Values.m .Values.k).x }}`, "k m.any.x", "m.any.y"},
		{"dig", `{{ dig "a" "b" .Values.d .Values.AsMap }}`, "a.b d", "a.c"},
		{"methods", `{{ (deepCopy .Values).AsMap.a }}`, "a", "b"},
		{"all values as YAML", `{{ .Values.YAML }}`, "a", ""},
		{"hasKey", `{{ hasKey .Values.a "b" }}`, "a.b", "a.c a.b.c"},
		{"pick", `{{ pick .Values.a "b" | toYaml }}`, "a.b.c", "a.c"},
		{"omit", `{{ omit .Values.a "b" | toYaml }}{{ (omit .Values.c "b").d }}`, "a.c c.d", "c.e"},
		{"pluck", `{{ pluck "k" .Values.a .Values.b | first }}`, "a.k b.k", "a.j"},
		{"keys and len", `{{ keys .Values.a }}{{ len .Values.b }}`, "a.k b.k", "a.k.x b.k.x"},
		{"choices", `{{ (default .Values.a .Values.b).x }}{{ (coalesce .Values.c .Values.d).x }}{{ (ternary .Values.e .Values.f .Values.g).x }}`, "a.x b.x c.x d.x e.x f.x g", "a.y b.y c.y e.y g.x"},
		{"or and and", `{{ (or .Values.a .Values.b).x }}{{ and .Values.c .Values.d }}`, "a.x b.x c d.x", "a.y c.x"},
		{"concat", `{{ range concat .Values.a (list .Values.b) }}{{ .x }}{{ end }}`, "a[0].x b.x", "a[0].y b.y"},
		{"uniq compares items", `{{ range uniq .Values.l }}x{{ end }}`, "l[0].x", "m"},
		{"unknown function", `{{ $_ := newFunction .Values.a }}`, "a.b.c", "b"},
		{"all values", `{{ toYaml .Values }}`, "a.b", ""},
		{"whole context", `{{ toJson . }}`, "a.b", ""},
		{"context as a key", `{{ $d := dict "v" .Values.a .Values.b "context" . }}{{ $d.v }}`, "a", "c"},

		{"set", `{{ $d := dict }}{{ $_ := set $d "k" .Values.a }}{{ $d.k.x }}`, "a.x", "a.y"},
		{"merge into a dict", `{{ (merge (dict) .Values.a .Values.b).x }}`, "a.x b.x", "a.y b.y"},
		{"merge into a copy", `{{ $v := deepCopy .Values.a }}{{ $_ := mergeOverwrite $v .Values.b }}{{ $v.x }}`, "a.x b.x", "a.y b.y"},
		{"merge into the values", `{{ .Values.a.x }}{{ $_ := merge .Values.a .Values.b }}`, "b.x", "b.y"},
		{"merge into a map within the values", `{{ $_ := merge (dict) .Values.a (dict "in" .Values.b) }}{{ .Values.a.in.x }}`, "b.x", "b.y"},
		{"set in the context", `{{ $_ := set . "k" .Values.a }}{{ .k.x }}`, "a.x", "a.y"},
		{"key from the context", `{{ $_ := set . "mode" "ha" }}{{ (index .Values.s .mode).x }}`, "s.ha.x", "s.other"},
		{"key from the context or the values", `{{ $_ := set . "mode" "ha" }}{{ $_ := set . "mode" .Values.m }}{{ (index .Values.s .mode).x }}`, "s.other.x", "s.other.y"},
		{"context in an item", `{{ range .Values.l }}{{ $_ := set . "root" $ }}{{ .root.Values.a }}{{ end }}`, "a", "b"},
		{"copy of the context", `{{ with mergeOverwrite (deepCopy .) (dict "Values" .Values.sub) }}{{ .Values.x }}{{ end }}`, "x sub.x", "y sub.y"},
		{"dict in itself", `{{ $d := dict "a" .Values.a }}{{ $_ := set $d "self" $d }}{{ toYaml $d }}`, "a.x", "b"},
		{"round trip", `{{ (.Values.a | toYaml | fromYaml).x }}`, "a.x", "a.y"},
		{"round trip through a helper", `{{ define "v" }} {{ toYaml .Values }} {{ end }}{{ (include "v" . | fromYaml).x }}`, "x", "y"},
		{"encoding among other text", `{{ define "v" }}k: {{ toJson .Values.a }}{{ end }}{{ (include "v" . | fromYaml).k.x }}`, "a.x a.y", "b"},

		{"template and block", `{{ define "h" }}{{ .x }}{{ end }}{{ template "h" .Values.a }}{{ block "b" .Values.b }}{{ .y }}{{ end }}`, "a.x b.y", "a.y b.x"},
		{"unused helper", `{{ define "h" }}{{ .Values.a }}{{ end }}`, "", "a"},
		{"argument shapes", `{{ define "h" }}{{ index .of .key }}{{ end }}{{ include "h" (dict "of" .Values.a "key" "x") }}{{ include "h" (dict "of" .Values.b "key" "y") }}`, "a.x b.y", "a.y b.x"},
		{"list argument", `{{ define "h" }}{{ (index . 1).x }}{{ end }}{{ include "h" (list .Values.a .Values.b) }}`, "b.x", "a.x"},
		{"helper changes its argument", `{{ define "h" }}{{ $_ := set .d "k" .v }}{{ end }}{{ range list 1 2 }}{{ $d := dict }}{{ include "h" (dict "d" $d "v" $.Values.a) }}{{ if eq . 2 }}{{ $d.k.x }}{{ end }}{{ end }}`, "a.x", "a.y"},
		{"computed name", `{{ define "h.a" }}{{ .Values.a }}{{ end }}{{ define "g" }}{{ .Values.b }}{{ end }}{{ include (printf "h.%s" .Values.k) . }}`, "a k", "b"},
		{"recursion", `{{ define "h" }}{{ range .v }}{{ include "h" (dict "v" . "c" $.c) }}{{ end }}{{ .c.Values.b }}{{ end }}{{ include "h" (dict "v" .Values.a "c" .) }}`, "a.k.k.k.k.k.k.k.k b", "c"},
		{"key path", `{{ define "key" }}{{ printf "%s.%s" "a" (lower "B") }}{{ end }}{{ $v := .Values }}{{ range splitList "." (include "key" .) }}{{ $v = index $v . }}{{ end }}{{ $v }}`, "a.b", "b a.a"},
		{"split", `{{ $v := .Values }}{{ range split "." "a.b" }}{{ $v = index $v . }}{{ end }}{{ $v }}`, "a.b", "b a.a"},

		{"tpl of a constant", `{{ tpl "{{ .x }}" .Values.a }}`, "a.x", "a.y x"},
		{"tpl of a built path", `{{ tpl (printf "{{ .Values.a.%s }}" .Values.k) . }}`, "a.any", "b"},
		{"tpl of a built action", `{{ tpl (printf "{{ %s }}" .Values.k) . }}`, "any", ""},
		{"tpl with other delimiters", `{{ tpl (.Values.k | replace "[[" "{{") . }}`, "any", ""},
		{"tpl of a helper's output", `{{ define "h" }}{{ .Release.Name }}{{ "{{ .Values.a }}" }}{{ end }}{{ tpl (include "h" .) . }}`, "a", "b"},
		{"tpl of decoded text", `{{ tpl (b64dec .Values.k) . }}`, "any", ""},
		{"tpl of a rewritten constant", `{{ tpl (replace "KEY" .Values.k "{{ .Values.KEY }}") . }}`, "any", ""},
		{"tpl of an action that a helper prints", `{{ define "h" }}{{ "{{" }} .Values.{{ .Values.k }} }}{{ end }}{{ tpl (include "h" .) . }}`, "any", ""},
		{"delimiter beside tpl", `{{ define "h" }}{{ .Release.Name }}{{ end }}{{ "{{" }}{{ b64dec .Values.k }}{{ tpl (include "h" .) . }}`, "k", "a"},
		{"template that is only printed", `{{ "{{ .Values.a }}" }}`, "", "a"},
		{"no parse", `{{ if }}`, "any", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { checkReads(t, oneTemplate(tt.template).index(t), tt.read, tt.unread) })
	}
}

func TestIsReadAcrossFiles(t *testing.T) {
	dependency := func(rest string) string {
		return manifest("top", "dependencies:\n- {name: sub, version: 1.0.0"+rest+"}\n")
	}
	const sub = "charts/sub/templates/s.yaml"
	tests := []struct {
		name         string
		chart        files
		read, unread string
	}{
		{"notes", files{"templates/NOTES.txt": `{{ .Values.a }}`}, "a", "b"},
		{"partial", files{"templates/_p.tpl": `{{ .Values.a }}`}, "", "a"},
		{"file by name", files{"templates/_p.tpl": `{{ .x }}`, "templates/a.yaml": `{{ include (print $.Template.BasePath "/_p.tpl") .Values.a }}`}, "a.x", "a.y"},
		{"string in the values", files{"values.yaml": `{t: "{{ .Values.a }}", plain: "{{ .Values.b }}"}`, "templates/a.yaml": `{{ tpl .Values.t . }}{{ .Values.plain }}`}, "a", "b"},
		{"string with another context", files{"values.yaml": `t: ["{{ .x }}"]`, "templates/a.yaml": `{{ tpl (toYaml .Values.t) .Values.a }}`}, "a.x", "x"},
		{"string that calls tpl", files{"values.yaml": `{t: "{{ tpl .Values.u . }}", u: "{{ .Values.a }}"}`, "templates/a.yaml": `{{ tpl .Values.t . }}`}, "a", "b"},
		{"string through a helper", files{"values.yaml": `t: "{{ .Values.a }}"`, "templates/a.yaml": `{{ define "h" }}k: {{ .Values.t }}{{ end }}{{ tpl (include "h" .) . }}`}, "a", "b"},
		{"string in a key", files{"values.yaml": `m: {"{{ .Values.a }}": 1}`, "templates/a.yaml": `{{ range $k, $v := .Values.m }}{{ tpl $k $ }}{{ end }}`}, "a", "b"},
		{"string in a wrapper", files{"values.yaml": `t: "{{ .x }}{{ $.Values.b }}"`, "templates/a.yaml": `{{ tpl (cat "{{ with .Scope }}" .Values.t "{{ end }}") (merge (dict "Scope" .Values.a) .) }}`}, "a.x b", "a.y c"},
		{"string that is stored first", files{"values.yaml": `t: "{{ .Values.a }}"`, "templates/a.yaml": `{{ $_ := set .Values "u" (trim .Values.t) }}{{ tpl .Values.u . }}`}, "a", "b"},
		{"template in pieces", files{"values.yaml": `t: ["{{ if .Values.a }}", "{{ end }}"]`, "templates/a.yaml": `{{ tpl (toYaml .Values.t) . }}`}, "a", "b"},
		{"rewritten string", files{"values.yaml": `t: "{{ .KEY }}"`, "templates/a.yaml": `{{ tpl (replace "KEY" "x" .Values.t) .Values.a }}`}, "a.x", "b"},
		{"string that a helper rewrites", files{"values.yaml": `t: "{{ .KEY }}"`, "templates/a.yaml": `{{ define "h" }}k: {{ lower .Values.t }}{{ end }}{{ tpl (include "h" .) .Values.a }}`}, "a.key", "b"},
		{"rewritten string in a condition", files{"values.yaml": `t: "{{ .KEY }}"`, "templates/a.yaml": `{{ if tpl (lower .Values.t) .Values.a }}{{ end }}`}, "a.key", "b"},
		{"string as a format", files{"values.yaml": `t: '{{ index . "%s" }}'`, "templates/a.yaml": `{{ tpl (printf .Values.t "x") .Values.a }}`}, "a.x", "b"},
		{"action in pieces", files{"values.yaml": `{t: "{{ ", u: ".x }}"}`, "templates/a.yaml": `{{ tpl (print .Values.t .Values.u) .Values.a }}`}, "a.x", "b"},
		{"string that is rewritten after tpl", files{"values.yaml": `t: "{{ .Values.a }}"`, "templates/a.yaml": `{{ define "h" }}{{ tpl (toYaml .Values.t) . }}{{ end }}{{ include "h" . | lower }}{{ $x := tpl .Values.t . }}{{ upper $x }}`}, "a", "b"},
		{"plain text that is rewritten", files{"values.yaml": `t: plain`, "templates/a.yaml": `{{ tpl (lower .Values.t) . }}`}, "t", "b"},
		{"escaped delimiter in a string", files{"values.yaml": `t: '{{ "{{" }} x }}'`, "templates/a.yaml": `{{ define "h" }}k: {{ .Values.t }}{{ end }}{{ tpl (include "h" .) . }}`}, "t", "b"},
		{"rewritten chart file", files{"f/a.conf": `{{ .KEY }}`, "templates/a.yaml": `{{ tpl (.Files.Get "f/a.conf" | replace "KEY" .Values.k) .Values.a }}`}, "a.x", "b"},
		{"foreign template", files{"values.yaml": `t: '{{ template "slack" . }}'`, "templates/a.yaml": `{{ tpl .Values.t . }}`}, "t", "a"},
		{"chart file", files{"f/a.conf": `{{ .Values.a }}`, "f/b.conf": `{{ .Values.b }}`, "templates/a.yaml": `{{ tpl (.Files.Get "f/a.conf") . }}{{ .Files.Get "f/b.conf" }}`}, "a", "b"},
		{"chart files by glob", files{"f/a.conf": `{{ .Values.a }}`, "f/b.txt": `{{ .Values.b }}`, "templates/a.yaml": `{{ range $p, $_ := .Files.Glob "f/*.conf" }}{{ tpl ($.Files.Get $p) $ }}{{ end }}`}, "a", "b"},
		{"chart files as config", files{"f/a.conf": `{{ .Values.a }}`, "templates/a.yaml": `{{ tpl (.Files.Glob "f/*").AsConfig . }}`}, "a", "b"},

		{"subchart", files{sub: `{{ .Values.a }}`}, "sub.a", "a sub.b"},
		{"subchart's strings", files{sub: `{{ tpl .Values.t . }}`, "charts/sub/values.yaml": `t: "{{ .Values.a }}"`}, "sub.a", "a"},
		{"two aliases", files{sub: `{{ .Values.a }}`, "Chart.yaml": dependency(", alias: one}\n- {name: sub, version: 1.0.0, alias: two")}, "one.a two.a", "sub sub.a"},
		{"condition and tags", files{sub: ``, "Chart.yaml": dependency(`, condition: "sub.on,other", tags: [db]`)}, "sub.on other tags.db", "tags.web"},
		{"globals", files{"charts/sub/charts/leaf/templates/l.yaml": `{{ .Values.global.a }}`}, "global global.a sub.global.a sub.leaf.global.a", "global.b sub.global.b"},
		{"globals go down only", files{sub: ``, "templates/a.yaml": `{{ .Values.global.a }}`}, "global.a", "sub.global.a"},
		{"import", files{sub: ``, "templates/a.yaml": `{{ .Values.to.a }}{{ .Values.b }}`, "Chart.yaml": dependency(", import-values: [data, {child: from, parent: to}]")}, "sub.from.a sub.exports.data.b", "sub.from.b"},
		{"Subcharts", files{"charts/sub/templates/_h.tpl": `{{ define "h" }}{{ .Values.a }}{{ end }}`, "templates/a.yaml": `{{ include "h" .Subcharts.sub }}`}, "sub.a", "a"},
		{"Subcharts that are off", files{sub: ``, "Chart.yaml": dependency(", condition: sub.on"), "templates/a.yaml": `{{ if .Subcharts.sub }}{{ else }}{{ .Values.a }}{{ end }}`}, "a", "b"},
		{"library", files{
			"charts/sub/Chart.yaml": manifest("sub", "type: library"), "charts/sub/templates/_h.tpl": `{{ define "h" }}{{ .Values.a }}{{ end }}`,
			sub: `{{ .Values.b }}`, "templates/a.yaml": `{{ include "h" . }}`,
		}, "a", "sub.a sub.b"},
		{"library on its own", files{"Chart.yaml": manifest("top", "type: library")}, "any", ""},
		{"parent's define wins", files{sub: `{{ define "h" }}{{ .Values.a }}{{ end }}{{ include "h" . }}`, "templates/_h.tpl": `{{ define "h" }}{{ .Values.b }}{{ end }}`}, "sub.b", "sub.a"},
		{"first file's define wins", files{
			"templates/_0.tpl": `{{ define "h" }} {{ end }}`, "templates/_1.tpl": `{{ define "h" }}{{ .Values.a }}{{ end }}`,
			"templates/_2.tpl": `{{ define "h" }}{{ .Values.b }}{{ end }}`, "templates/a.yaml": `{{ include "h" . }}`,
		}, "a", "b"},
		{"define of a subchart that may be off", files{
			"Chart.yaml": dependency(", condition: sub.on"), "charts/sub/templates/_h.tpl": `{{ define "h" }}{{ .Values.a }}{{ end }}`,
			"charts/z/templates/z.yaml": `{{ define "h" }}{{ .Values.b }}{{ end }}{{ include "h" . }}`,
		}, "z.a z.b", "z.c"},
		{"missing subchart", files{"Chart.yaml": dependency("")}, "sub.any global.any", "a"},
		{"missing helper", files{"Chart.yaml": dependency(""), "templates/a.yaml": `{{ include "h" .Values.a }}`}, "a.any", "b"},
		{"subchart that does not parse", files{sub: `{{ end }}`}, "sub.any", "a"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { checkReads(t, tt.chart.index(t), tt.read, tt.unread) })
	}
}

// A template that would take too long counts as reading everything that it can reach, and spoils nothing else.
func TestBudgets(t *testing.T) {
	var calls strings.Builder
	for i := range 40 {
		fmt.Fprintf(&calls, `{{ define "h%d" }}{{ include "h%[2]d" (list 1 .) }}{{ include "h%[2]d" (list 2 .) }}{{ end }}`, i, i+1)
	}
	var aliases strings.Builder
	for i := range 600 {
		fmt.Fprintf(&aliases, `{{ $_ := set .Values "k%d" (dict "a" .Values.k%d "b" .Values.k%[2]d) }}`, i, i+1)
	}
	const read = `{{ .Values.x }}`
	for name, template := range map[string]string{
		"calls":   calls.String() + `{{ include "h0" . }}` + read,
		"aliases": aliases.String() + read,
		"loops":   strings.Repeat(`{{ range list 1 2 3 4 5 6 7 8 }}`, 20) + strings.Repeat(`{{ end }}`, 20) + read,
		"nesting": strings.Repeat(`{{ if $.Values.a }}`, 5000) + read + strings.Repeat(`{{ end }}`, 5000),
		"dicts":   `{{ $d := .Values }}` + strings.Repeat(`{{ $d = dict "a" $d "b" $d }}`, 100) + `{{ toYaml $d }}`,
		"lists":   `{{ $l := .Values }}` + strings.Repeat(`{{ $l = list $l $l }}`, 100) + `{{ deepCopy $l }}`,
		"text":    `{{ $s := "{{" }}` + strings.Repeat(`{{ $s = print $s $s }}`, 100) + read,
		"tpl":     `{{ $t := "{{ tpl .t . }}" }}{{ tpl $t (dict "t" $t) }}` + read,
	} {
		t.Run(name, func(t *testing.T) {
			x := files{"charts/sub/templates/s.yaml": template, "templates/a.yaml": `{{ .Values.a }}`}.index(t)
			checkReads(t, x, "a sub.x", "b")
		})
	}
}
