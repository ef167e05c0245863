package yamldoc

import (
	"fmt"
	"strings"
	"testing"
)

func describeCursor(text string, c Cursor) string {
	s := fmt.Sprintf("%s %q %v", c.Parent, slice(text, c.Word), c.Siblings)
	if c.InValue {
		s += " value:" + c.Key
	}
	if c.HasColon {
		s += " colon"
	}
	if c.InFlow {
		s += " flow"
	}
	if c.Document > 0 {
		s += fmt.Sprint(" document:", c.Document)
	}
	return s
}

func TestCursorAt(t *testing.T) {
	for marked, want := range map[string]string{
		"§":                                    ` "" []`,
		"a: 1\nre§\nb: 2\n":                    ` "re" [a b]`,
		"a:\n  b: 1\n  §\n  c: 2\nd: 3":        `a "" [b c]`,
		"a:\n  b: 1\n§":                        ` "" [a]`,
		"a:\n  b:\n    §":                      `a.b "" []`,
		"a:\n  b:\n  §  ":                      `a "" [b]`,
		"a:\n  re§pl: 1\n":                     `a "repl" [] colon`,
		"a:\n  §b: 1\n":                        `a "b" [] colon`,
		"on:\n  'k.x': §":                      `true "" [] value:k.x`,
		"a: If§Not # c":                        ` "IfNot" [] value:a`,
		"a: \"x§":                              ` "\"x" [] value:a`,
		"a:§":                                  ` "" [] value:a`,
		"l:\n- a: 1\n- b: 1\n  c§\nz: 1":       `l[1] "c" [b]`,
		"l:\n  - a\n  - §\n":                   `l[1] "" []`,
		"l:\n  - na§\n    v: 1\n  - w: 1":      `l[0] "na" [v]`,
		"l:\n- - a\n  - k: §":                  `l[0][1] "" [] value:k`,
		"l:\n- a\n§":                           ` "" [l]`,
		"a: &x\n  # c\n  b§":                   `a "b" []`,
		"s: |\n  k: v\nb§":                     ` "b" [s]`,
		"a:\n  s: |\n    k: v\n  §\n":          `a "" [s]`,
		"a: {b: 1, c§, d: 2}":                  `a "c" [b d] flow`,
		"a: {§}":                               `a "" [] flow`,
		"a: {b: [x, {c: §":                     `a.b[1] "" [c] value:c flow`,
		"a: [x, y§]":                           `a[1] "y" [] value: flow`,
		"a: [\n  x,\n]\nb§":                    ` "b" [a]`,
		"a: [x\nb:\n  c§":                      `b "c" []`,
		"{\n  \"a\": {\n    \"b§\": 1\n  }\n}": `a "\"b\"" [] colon flow`,
		"a: 1\n---\nb:\n  §":                   `b "" [] document:1`,
		"a: 1 # c§":                            "",
		"# §":                                  "",
		"a: [ # c§\n]":                         "",
		"s: |\n  k§":                           "",
		"s: |\n  §":                            "",
		"s: |\n  k\n§\n  j":                    "",
		"a: 1\n-§--\n":                         "",
	} {
		for _, form := range [][2]string{{"", "\n"}, {bom, "\r\n"}} {
			before, after, _ := strings.Cut(form[0]+strings.ReplaceAll(marked, "\n", form[1]), "§")
			got := ""
			if c, ok := CursorAt([]byte(before+after), len(before)); ok {
				got = describeCursor(before+after, c)
			}
			if got != want {
				t.Errorf("%q: got %s, want %s", before+"§"+after, got, want)
			}
		}
	}
}
