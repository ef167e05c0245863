package tmplindex_test

import (
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

const rendered, helpers = "top/templates/a.yaml", "top/templates/_h.tpl"

func TestFailSite(t *testing.T) {
	x := files{
		"templates/a.yaml": `{{ include "check" . }}` + "\n" + `{{ fail "the mode is unknown" }}`,
		"templates/_h.tpl": `{{/* the mode is unknown */}}
{{ define "check" }}
{{ fail "the mode is unknown" }}
{{ required "set \"auth.user\" first" .Values.user }}{{ fail "short" }}
{{ end }}{{ define "message" }}
There must be at least one replica, but there are {{ .Values.n }}.
{{ end }}`,
	}.index(t)
	for _, c := range []struct {
		message  string
		line     int
		file     string
		wantLine int
	}{
		{"the mode is unknown", 1, helpers, 3},
		{"the mode is unknown", 2, rendered, 2},
		{`set "auth.user" first`, 1, helpers, 4},
		{"\nThere must be at least one replica, but there are 0.\nMore", 1, helpers, 6},
		{"short", 1, rendered, 1},
		{"no template says this", 1, rendered, 1},
	} {
		if got := x.FailSite(c.message, tmplindex.Site{File: rendered, Line: c.line}); got.File != c.file || got.Line != c.wantLine {
			t.Errorf("%q from line %d: got %+v", c.message, c.line, got)
		}
	}
}

func TestFollowsLookup(t *testing.T) {
	x := oneTemplate(`lookup {{/* lookup "v1" */}}{{ print "lookup " }}
{{ define "asks" }}{{ fail "early" }}
{{ $s := lookup "v1" "Secret" "a" "b" }}
{{ fail "late" }}
{{ end }}
{{ define "other" }}{{ fail "other" }}{{ end }}
{{ fail "outside" }}
{{ (lookup "v1" "Secret" "a" "b").data.x }}`).index(t)
	for line, want := range map[int]bool{1: false, 2: false, 3: true, 4: true, 6: false, 7: false, 8: true} {
		if got := x.FollowsLookup(tmplindex.Site{File: rendered, Line: line}); got != want {
			t.Errorf("line %d: got %t", line, got)
		}
	}
	if x.FollowsLookup(tmplindex.Site{File: "absent", Line: 1}) {
		t.Error("a file that does not exist calls lookup")
	}
}

func TestFilesIncluding(t *testing.T) {
	x := files{
		"templates/a.yaml":            `{{ if true }}{{ include "common.name" . | quote }}{{ end }}`,
		"templates/b.yaml":            `{{ include (printf "common.%s" .Values.x) . }}`,
		"templates/c.yaml":            `"common.name" {{ print "common.name" }}{{/* include "common.name" */}}{{ include "commoner" . }}`,
		"charts/sub/templates/d.yaml": `{{ template "common.labels" }}`,
	}.index(t)
	if got := short(x.FilesIncluding("common.")); got != "a b sub/d" {
		t.Errorf("got %s", got)
	}
}

func TestMayHaveNumberUses(t *testing.T) {
	for template, want := range map[string]bool{
		`{{ if gt .Values.n 1.0 }}{{ end }}`:                        true,
		"{{ define \"h\" }}{{ not (eq\n(-1) .Values.n) }}{{ end }}": true,
		`{{ 1 | lt .Values.n }}`:                                    true,
		"{{ printf `%05d` .Values.n }}":                             true,
		`{{ printf "%s 100%%d" .Values.n }}{{ eq .Values.n "1" }}`:  false,
		`eq 1 {{/* gt .Values.n 1 */}}`:                             false,
		`{{ gt .Values.n 1`:                                         false,
	} {
		if got := tmplindex.MayHaveNumberUses([]byte(template)); got != want {
			t.Errorf("%s: got %t", template, got)
		}
	}
}
