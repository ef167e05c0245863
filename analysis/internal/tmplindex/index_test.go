package tmplindex_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// describe writes a read on one line, as in `.Values.a Printed+Defaulted default|quote ?:1 if on=true`.
func describe(text string, r tmplindex.Read) string {
	var uses []string
	for i, name := range strings.Fields("Tested Printed Encoded Ranged Templated Defaulted Compared Required Condition") {
		if r.Use&(1<<i) != 0 {
			uses = append(uses, name)
		}
	}
	words := []string{text[r.Site.Start:r.Site.End], strings.Join(uses, "+"), strings.Join(r.Pipeline, "|")}
	if r.Fallback != nil {
		words = append(words, fmt.Sprintf("?:%#v", r.Fallback))
	}
	for _, g := range r.Guards {
		words = append(words, fmt.Sprintf("if %s=%#v", g.Path, g.Want))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestReads(t *testing.T) {
	const read = `{{ .Values.a }}{{ end }}`
	tests := []struct{ template, want string }{
		{`{{ .Values.a }}`, ".Values.a Printed"},
		{`{{ $.Values.a | default 3 | quote }}`, "$.Values.a Printed+Defaulted default|quote ?:3"},
		{`{{ default "x" ( .Values ).a }}`, `( .Values ).a Printed+Defaulted default ?:"x"`},
		{`{{ default .Values.a .Values.b }}`, ".Values.a Printed"},
		{`{{ .Values.a | default .Values.b | default 1 }}`, ".Values.a Printed+Defaulted default|default"},
		{`{{ .Values.a | quote | default 1 }}`, ".Values.a Printed quote|default"},
		{`{{ coalesce .Values.b .Values.a true }}`, ".Values.a Printed+Defaulted coalesce ?:true"},
		{`{{ or .Values.a 1.5 }}`, ".Values.a Tested+Printed+Defaulted or ?:1.5"},
		{`{{ if or .Values.a .Values.b }}{{ end }}`, ".Values.a Tested"},
		{`{{ if not .Values.a }}{{ end }}`, ".Values.a Tested not"},
		{`{{ ternary 1 2 .Values.a }}`, ".Values.a Tested ternary"},
		{`{{ if eq (toString .Values.a) "true" }}{{ end }}`, ".Values.a Printed+Compared toString|eq"},
		{`{{ if int .Values.a }}{{ end }}`, ".Values.a int"},
		{`{{ with .Values.a }}{{ toYaml . | nindent 2 }}{{ end }}`, ".Values.a Tested; . Encoded toYaml|nindent"},
		{`{{ $v := .Values.a }}{{ range $v }}{{ end }}`, "$v Ranged"},
		{`{{ $v := .Values.a }}`, ".Values.a"},
		{`{{ required "no" .Values.a | b64enc }}`, ".Values.a Printed+Required required|b64enc"},
		{`{{ tpl (toYaml .Values.a) . }}`, ".Values.a Encoded+Templated toYaml|tpl"},
		{`{{ index .Values "a" | upper }}`, `index .Values "a" Printed upper`},
		{`{{ toJson .Values }}{{ .Values.a }}`, ".Values.a Printed; .Values Encoded toJson"},
		{`{{ define "h" }}{{ trim .v }}{{ end }}{{ include "h" (dict "v" .Values.a) | quote }}`, ".Values.a Printed trim|quote"},
		{`{{ define "h" }}{{ trim .Values.a }}{{ end }}{{ include "h" . | quote }}`, ".Values.a Printed trim"},

		{`{{ if and .Values.b (not .Values.c) }}` + read, ".Values.a Printed if b=true if c=false"},
		{`{{ if or .Values.b .Values.c }}` + read, ".Values.a Printed if b=true"},
		{`{{ if or .Values.b .Values.c }}{{ else }}` + read, ".Values.a Printed if b=false if c=false"},
		{`{{ if and .Values.b .Values.a }}{{ end }}`, ".Values.a Tested if b=true"},
		{`{{ if eq .Values.b "x" }}` + read, `.Values.a Printed if b="x"`},
		{`{{ if ne "x" .Values.b }}{{ else }}` + read, `.Values.a Printed if b="x"`},
		{`{{ if has .Values.b (list "x" "y") }}` + read, `.Values.a Printed if b="x"`},
		{`{{ if eq (.Values.b | toString) "true" }}` + read, ".Values.a Printed if b=true"},
		{`{{ $on := empty .Values.b }}{{ if $on }}` + read, ".Values.a Printed if b=false"},
		{`{{ with .Values.b }}{{ if .on }}{{ $.Values.a }}{{ end }}{{ end }}`, "$.Values.a Printed if b.on=true"},
		{`{{ define "on" }}{{ if .Values.b }}true{{ end }}{{ end }}{{ if include "on" . }}` + read, ".Values.a Printed if b=true"},
		{`{{ define "h" }}{{ if .Values.c }}` + read + `{{ end }}{{ if .Values.b }}{{ include "h" . }}{{ end }}`, ".Values.a Printed if b=true if c=true"},
		{`{{ define "h" }}` + read + `{{ if .Values.b }}{{ include "h" . }}{{ end }}{{ include "h" . }}`, ".Values.a Printed"},
	}
	for _, tt := range tests {
		var got []string
		for _, r := range oneTemplate(tt.template).index(t).Reads(values.Keys("a")) {
			got = append(got, describe(tt.template, r))
		}
		if got := strings.Join(got, "; "); got != tt.want {
			t.Errorf("%s\n got %s\nwant %s", tt.template, got, tt.want)
		}
	}
}

func TestReadsOfASubchart(t *testing.T) {
	x := files{
		"Chart.yaml":                  manifest("top", "dependencies:\n- name: sub\n  version: 1.0.0\n  alias: db\n  condition: db.enabled\n"),
		"charts/sub/templates/_h.tpl": "{{ define \"h\" }}\n{{ range .Values.global.l }}{{ toYaml . }}{{ end }}{{ end }}",
		"charts/sub/templates/s.yaml": `{{ include "h" . }}`,
	}.index(t)
	roots := []string{"top/charts/db/templates/s.yaml"}
	for path, want := range map[string]tmplindex.Read{
		"global.l[2].x": {
			Path: values.Path{"global", "l", tmplindex.Any}, Site: tmplindex.Site{File: "top/charts/db/templates/_h.tpl", Line: 2, Start: 55, End: 56},
			Roots: roots, Use: tmplindex.Encoded, Escapes: true, Pipeline: []string{"toYaml"},
			Guards: []tmplindex.Guard{{Path: values.Keys("db", "enabled"), Want: true}},
		},
		"db.enabled": {
			Path: values.Keys("db", "enabled"), Site: tmplindex.Site{File: "top/Chart.yaml", Line: 8, Start: 108, End: 118},
			Roots: roots, Use: tmplindex.Condition,
		},
	} {
		if diff := cmp.Diff([]tmplindex.Read{want}, x.Reads(values.ParsePath(path))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

func TestReadsAcrossFiles(t *testing.T) {
	x := files{
		"values.yaml":         `t: "{{ .Values.a }}"`,
		"templates/NOTES.txt": `{{ .Values.a }}`,
		"templates/b.yaml":    "{{- /* trimmed */ -}}\n{{ .Values.a }}",
		"templates/c.yaml":    `{{ include (print .Template.BasePath "/b.yaml") . }}{{ if and .Values.on .Values.t }}{{ tpl .Values.t . }}{{ end }}`,
	}.index(t)
	var got []string
	for _, r := range x.Reads(values.Keys("a")) {
		got = append(got, fmt.Sprint(short([]string{r.Site.File}), " for ", short(r.Roots), r.Guards))
	}
	if diff := cmp.Diff([]string{"b for b c[]", "c for c[{on true}]", "NOTES.txt for NOTES.txt[]"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNamesAndKeys(t *testing.T) {
	x := files{
		"templates/a.yaml":            `{{ toYaml .Values.a }}{{ .Values.a.b }}{{ range .Values.l }}{{ .port }}{{ .name }}{{ end }}`,
		"charts/sub/templates/s.yaml": `{{ .Values.global.g }}`,
	}.index(t)
	for path, want := range map[string]bool{"a": true, "a.b": true, "a.c": false, "l[0].port": true, "l.key": false, "global.g": true, "b": false} {
		if got := x.IsNamed(values.ParsePath(path)); got != want {
			t.Errorf("IsNamed(%s) = %t", path, got)
		}
	}
	for path, want := range map[string]string{"": "a global l sub", "a": "b", "l": "", "l[1]": "name port", "global": "g"} {
		if got := strings.Join(x.Keys(values.ParsePath(path)), " "); got != want {
			t.Errorf("Keys(%s) = %q, want %q", path, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	x := files{
		"Chart.yaml":                  manifest("top", "dependencies:\n- {name: sub, version: 1.0.0, condition: useSub}\n"),
		"values.yaml":                 `t: "{{ .Values.inString }}"`,
		"templates/_h.tpl":            `{{ define "h" }}{{ .Values.shared }}{{ end }}`,
		"templates/a.yaml":            `{{ include "h" . }}{{ .Values.m.a }}{{ tpl .Values.t . }}`,
		"templates/b.yaml":            `{{ include "h" . }}{{ .Values.m.b }}{{ if .Values.tested }}{{ end }}{{ tpl .Values.u . }}`,
		"templates/c.yaml":            `{{ include (print .Template.BasePath "/b.yaml") . | sha256sum }}{{ .Values.sub.port }}`,
		"templates/d.yaml":            `{{ .mode }}{{ hasKey .Subcharts "sub" }}`,
		"templates/e.yaml":            `{{ if .Values.ha }}{{ $_ := set . "mode" "ha" }}{{ end }}`,
		"charts/sub/templates/s.yaml": `{{ .Values.global.g }}`,
		"charts/sub/templates/t.yaml": `text`,
	}.index(t)
	for path, want := range map[string]string{
		"shared": "a b c", "m": "a b c", "m.a": "a", "m.c": "", "tested.child": "b c", "inString": "a",
		"global.g": "sub/s", "useSub": "sub/s sub/t c d", "ha": "d e",
	} {
		if got := short(x.Files(values.ParsePath(path))); got != want {
			t.Errorf("Files(%s) = %q, want %q", path, got, want)
		}
	}
}

func TestFilesHoldTheMergesThatTheySee(t *testing.T) {
	x := files{
		"templates/a.yaml": `{{ .Values.seen }}{{ .Values.a.inner.key }}`,
		"templates/b.yaml": `{{ .Values.unseen }}`,
		"templates/c.yaml": `{{ $_ := merge (dict) .Values.a .Values.b }}`,
	}.index(t)
	for path, want := range map[string]string{"seen": "a c", "unseen": "b"} {
		if got := short(x.Files(values.Keys(path))); got != want {
			t.Errorf("Files(%s) = %q, want %q", path, got, want)
		}
	}
}

func TestWriters(t *testing.T) {
	for call, want := range map[string]bool{
		`set . "k" 1`:                                     true,
		`set .Values.a "k" 1`:                             true,
		`unset .Values "k"`:                               true,
		`merge .Values.a .Values.b`:                       true,
		`.Values.b | mustMergeOverwrite .Values.a`:        true,
		`set (default dict .Values.a) "k" 1`:              true,
		`set (omit .Values.a "x").inner "k" 1`:            true,
		`merge (dict "k" .Values.a) (dict "k" .Values.b)`: true,
		`include "setter" .Values.a`:                      true,
		`include "setter" (dict)`:                         false,
		`merge (dict) .Values.a .Values.b`:                false,
		`merge (dict "k" .Values.a) .`:                    false,
		`merge (deepCopy .Values.a) .Values.b`:            false,
		`set (deepCopy .).Values.a "k" 1`:                 false,
		`set (omit .Values.a "x") "k" 1`:                  false,
		`set (toYaml .Values | fromYaml).a "k" 1`:         false,
	} {
		x := files{
			"templates/writer.yaml":    `{{ define "setter" }}{{ $_ := set . "k" 1 }}{{ end }}{{ $_ := ` + call + ` }}`,
			"templates/reader.yaml":    `{{ .k }} {{ .Values.k }} {{ toYaml .Values.a }}`,
			"templates/unrelated.yaml": `{{ .Values.other }}`,
		}.index(t)
		reader, unrelated := x.Files(values.Keys("k")), x.Files(values.Keys("other"))
		reader = slices.DeleteFunc(reader, func(name string) bool { return short([]string{name}) != "reader" })
		if got := short(x.WithWriters(reader...)); (got == "reader writer") != want {
			t.Errorf("%s: the reader needs %q", call, got)
		}
		if got := short(x.WithWriters(unrelated...)); !slices.Equal(x.WithWriters(unrelated...), unrelated) {
			t.Errorf("%s: an unrelated file needs %q", call, got)
		}
	}
}

func TestAt(t *testing.T) {
	x := files{
		"templates/_h.tpl":            "{{ define \"h\" }}\n{{ trim .v }}{{ end }}",
		"templates/a.yaml":            "{{ $n := .Values.n | default 1 }}\r\n{{ gt $n 1 }} {{ .Values.a.b }}\r\n{{ include \"h\" (dict \"v\" .Values.v) }}",
		"charts/sub/templates/s.yaml": `{{ .Values.global.g }}`,
	}.index(t)
	tests := []struct {
		file string
		line int
		want string
	}{
		{"top/templates/a.yaml", 1, "n"},
		{"top/templates/a.yaml", 2, "n a.b"},
		{"top/templates/a.yaml", 3, "v"},
		{"top/templates/a.yaml", 4, ""},
		{"top/templates/_h.tpl", 2, "v"},
		{"top/charts/sub/templates/s.yaml", 1, "global.g sub.global.g"},
		{"top/templates/none.yaml", 1, ""},
	}
	for _, tt := range tests {
		var got []string
		for _, r := range x.At(tt.file, tt.line) {
			if got = append(got, r.Path.String()); r.Site.File != tt.file || r.Site.Line != tt.line {
				t.Errorf("At(%s, %d) has a read at %+v", tt.file, tt.line, r.Site)
			}
		}
		if got := strings.Join(got, " "); got != tt.want {
			t.Errorf("At(%s, %d) = %q, want %q", tt.file, tt.line, got, tt.want)
		}
	}
}

func TestWith(t *testing.T) {
	const template = `{{ define "h" }}{{ .Values.inHelper }}{{ end }}{{ tpl .Values.t . }}`
	base := oneTemplate(template).index(t)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			key := fmt.Sprint("key", i%4)
			x := base.With(values.Map{"t": "{{ .Values." + key + " }}"}).With(values.Map{"t": `{{ include "h" . }}`})
			checkReads(t, x, key+" inHelper", fmt.Sprint("key", (i+1)%4))
			if r := x.Reads(values.Keys(key)); len(r) != 1 || describe(template, r[0]) != ".Values.t Printed" {
				t.Errorf("Reads(%s) = %+v", key, r)
			}
		})
	}
	wg.Wait()
	checkReads(t, base, "t", "key0 inHelper")
}

func TestNumberUses(t *testing.T) {
	tests := []struct{ template, wants, fixed string }{
		{`{{ gt .Values.n 1.0 }}`, "float64", `{{ gt (.Values.n | int) 1 }}`},
		{`{{ lt 0.5 $.Values.n }}`, "float64", `{{ lt 0.5 ($.Values.n | float64) }}`},
		{`{{ gt .Values.n 0.0 }}`, "float64", `{{ gt (.Values.n | float64) 0.0 }}`},
		{`{{ eq .Values.n 2 3 }}`, "int64", `{{ eq (.Values.n | int) 2 3 }}`},
		{`{{ .Values.n | ne 2 }}`, "int64", `{{ .Values.n | int | ne 2 }}`},
		{`{{ ge (default 1 .Values.n) 2 }}`, "int64", `{{ ge (default 1 .Values.n | int) 2 }}`},
		{`{{ $n := .Values.n }}{{ le $n 2 }}`, "int64", `{{ $n := .Values.n }}{{ le ($n | int) 2 }}`},
		{`{{ with .Values.n }}{{ printf "%s%%:%d" "x" . }}{{ end }}`, "int64", `{{ with .Values.n }}{{ printf "%s%%:%d" "x" (. | int) }}{{ end }}`},
		{`{{ printf "%.1f" .Values.n }}`, "float64", `{{ printf "%.1f" (.Values.n | float64) }}`},
		{template: `{{ eq .Values.n "2" }}{{ eq .Values.n .Values.m }}{{ printf "%v" .Values.n }}{{ gt (len .Values.n) 1 }}`},
		{template: `{{ if kindIs "float64" .Values.n }}{{ gt .Values.n 1.0 }}{{ end }}`},
		{template: `{{ $_ := set .Values "n" (int .Values.n) }}{{ gt .Values.n 1 }}`},
		{template: `{{ gt (toYaml .Values | fromYaml).n 1.0 }}`},
	}
	for _, tt := range tests {
		uses := oneTemplate(tt.template).index(t).NumberUses()
		if tt.wants == "" && len(uses) == 0 {
			continue
		}
		if len(uses) != 1 || uses[0].Wants != tt.wants || uses[0].Path.String() != "n" || !strings.HasPrefix(tt.template[uses[0].Site.Start:], uses[0].Func) {
			t.Errorf("%s: got %+v", tt.template, uses)
			continue
		}
		if fixed, err := source.Apply([]byte(tt.template), uses[0].Fix); err != nil || string(fixed) != tt.fixed {
			t.Errorf("%s: fixed to %s, %v", tt.template, fixed, err)
		}
		fixed := oneTemplate(tt.fixed)
		if again := fixed.index(t).NumberUses(); len(again) > 0 {
			t.Errorf("%s: still has %+v", tt.fixed, again)
		}
		fromFile, err := renderWithHelm(fixed.load(t), values.Map{"n": 2.0})
		fromSet, setErr := renderWithHelm(fixed.load(t), values.Map{"n": int64(2)})
		if err != nil || setErr != nil || !cmp.Equal(fromFile, fromSet) {
			t.Errorf("%s: renders %v, %v and %v, %v", tt.fixed, fromFile, err, fromSet, setErr)
		}
	}
}

func TestFilesReadingRelease(t *testing.T) {
	x := files{
		"values.yaml":      `t: "{{ .Release.Namespace }}"`,
		"templates/_h.tpl": `{{ define "name" }}{{ .Release.Name }}{{ end }}`,
		"templates/a.yaml": `{{ if gt (len (include "name" .)) 9 }}{{ fail "too long" }}{{ end }}`,
		"templates/b.yaml": `{{ tpl .Values.t . }}`,
		"templates/c.yaml": `{{ toYaml .Release }}`,
		"templates/d.yaml": `{{ .Release.Service }}{{/* .Release.Name */}}`,
	}.index(t)
	for field, want := range map[string]string{"Name": "a c", "Namespace": "b c"} {
		if got := short(x.FilesReadingRelease(field)); got != want {
			t.Errorf("%s: got %s, want %s", field, got, want)
		}
	}
}
