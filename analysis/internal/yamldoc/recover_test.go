package yamldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func TestSyntaxErrors(t *testing.T) {
	for _, c := range []struct{ name, text, message, kept, repaired string }{
		{"half a key", "a: 1\n«rep»\nb: 2\n", `needs a ":"`, "{a: 1, b: 2}", "a: 1\nrep:\nb: 2\n"},
		{"half a first key", "a:\n  «rep»\n  b: 2\n", `needs a ":"`, "{a: {b: 2}}", "a:\n  rep:\n  b: 2\n"},
		{"half a key at the top", "«rep»\nb: 2\n", `needs a ":"`, "{b: 2}", "rep:\nb: 2\n"},
		{"half a last key", "a:\n  b: 2\n  «rep»", `needs a ":"`, "{a: {b: 2}}", "a:\n  b: 2\n  rep:"},
		{"parent without colon", "a: 1\n«res»\n  c: 1\nb: 2\n", `needs a ":"`, "{a: 1, b: 2}", "a: 1\nres:\n  c: 1\nb: 2\n"},
		{"item without colon", "l:\n- «name»\n  v: 1\nb: 2\n", `needs a ":"`, "{b: 2, l: [unknown]}", "l:\n- name:\n  v: 1\nb: 2\n"},
		{"no space", "a: 1\n«b:»2\nc: 3\n", "space", "{a: 1, c: 3}", "a: 1\nb: 2\nc: 3\n"},
		{"no space after dash", "l:\n- a\n«-b»\n", "space", "{l: [a]}", "l:\n- a\n- b\n"},
		{"equals", "a: 1\n«b =» 2\n", `not "="`, "{a: 1}", "a: 1\nb: 2\n"},
		{"template", "a: 1\nb: «{{ .X }}» # why\nc: {{ .Y }}\n", "{{", "{a: 1, b: unknown, c: unknown}", ""},
		{"template with quotes", "a: «{{ include \"x\" . }}-db»\nb: 1\n", "{{", "{a: unknown, b: 1}", "a: '{{ include \"x\" . }}-db'\nb: 1\n"},
		{"template action", "a: 1\n«{{- if .X }}»\nb: 2\n{{- end }}\n", "template", "{a: 1, b: 2}", ""},
		{"tabs", "a:\n«\t»b:\n\t\tc: 1\nd: 2\n", "tabs", "{a: {b: {c: 1}}, d: 2}", "a:\n  b:\n    c: 1\nd: 2\n"},
		{"one tab", "a:\n  b: 1\n«\t»c: 2\n", "tabs", "{a: {b: 1}}", "a:\n  b: 1\n  c: 2\n"},
		{"open quote", "a: «\"x»\nb: 1\nc: \"z\"\n", "never closed", "{a: unknown, b: 1, c: z}", "a: \"x\"\nb: 1\nc: \"z\"\n"},
		{"open quote to the end", "a: «'x»\nb: 1\n", "never closed", "{a: unknown, b: 1}", "a: 'x'\nb: 1\n"},
		{"open quote in the only entry", "a:\n  b: «\"x»\nc:\n", "never closed", "{a: {b: unknown}, c: null}", ""},
		{"open quote below a null", "a:\nb: &x «\"x»\nc: *x\n", "never closed", "{a: null, b: unknown, c: unknown}", ""},
		{"open quote in an item", "l:\n- a: «\"x»\n  b: 1\n- z\n", "never closed", "{l: [unknown, z]}", ""},
		{"after the quote", "a: «'it's'»\nb: 1\n", "closing quote", "{a: unknown, b: 1}", ""},
		{"open bracket", "a: «[»1, 2\nb: 1\nc: 2\n", "never closed", "{a: unknown, b: 1, c: 2}", "a: [1, 2]\nb: 1\nc: 2\n"},
		{"escape", "z: 1\na: «\"\\d+\"»\n", "escape", "{a: unknown, z: 1}", "z: 1\na: '\\d+'\n"},
		{"star", "hosts:\n- «*.example.com»\n- a\n", `"*"`, "{hosts: [unknown, a]}", "hosts:\n- \"*.example.com\"\n- a\n"},
		{"colon in a value", "a: «b: c»\nd: 1\n", "quoted", "{a: unknown, d: 1}", "a: \"b: c\"\nd: 1\n"},
		{"too deep", "a: 1\n  «b»: 2\nc: 3\n", "indented", "{a: 1, c: 3}", ""},
		{"between levels", "a:\n    b: 1\n  «c»: 2\nd: 3\n", "line up", "{a: {b: 1}, d: 3}", ""},
		{"slipped left", "a:\n  b: 1\n«c»: 2\n  d: 3\n", "line up", "{a: {b: 1, d: 3}}", ""},
		{"first key slipped", "a:\n «b»: 1\n  c: 2\n  d: 3\n", "line up", "{a: {c: 2, d: 3}}", ""},
		{"parent slipped", "a:\n  b: 1\n «c»:\n    x: 1\n  d: 3\n", "line up", "{a: {b: 1, d: 3}}", ""},
		{"after the brace", "a: {}«\"»\nb: 1\n", "closing", "{a: unknown, b: 1}", ""},
		{"key in a list", "a:\n  - x\n  «b: 1»\nc: 2\n", "line up", "{a: [x], c: 2}", ""},
		{"unknown alias", "a: 1\nb: «*nope»\nc: 2\n", "anchor", "{a: 1, c: 2}", ""},
		{"infinity", "a: 1\nb: «.inf»\nc: 2\nd: .nan\n", "infinity", "{a: 1, c: 2}", ""},
		{"null key", "a: 1\n«null»: 2\n", "key", "{a: 1}", ""},
		{"bad tag", "a: !!int «secret»\nb: 1\n", "tag", "{b: 1}", ""},
		{"control character", "a: 1\nb: x«\x01»\nc: 2 # \xff\n", "character", "{a: 1, c: 2}", ""},
		{"two mistakes", "a: 1\n«b»\nc: 2\nd: [\ne: 3\n", `":"`, "{a: 1, c: 2, d: unknown, e: 3}", ""},
		{"in JSON", "{\n  \"a\": 1,\n  \"b\": «2»\n  \"c\": 3\n}\n", `","`, "{a: 1, c: 3}", "{\n  \"a\": 1,\n  \"b\": 2,\n  \"c\": 3\n}\n"},
		{"after a script", "s: |\n  odd \"line\n  x\na: 1\n«b»\n", `":"`, `{a: 1, s: "odd \"line\nx\n"}`, ""},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			t.Run(c.name, func(t *testing.T) {
				text, want := marked(strings.ReplaceAll(c.text, "\n", newline))
				f := Parse([]byte(text))
				if f.Err == nil {
					t.Fatal("no error")
				}
				if f.Err.Range != want || !strings.Contains(f.Err.Message, c.message) || f.Err.Limit || strings.Contains(f.Err.Message, "secret") {
					t.Errorf("got %q on %q %v, want %q on %q", f.Err.Message, slice(text, f.Err.Range), f.Err.Range, c.message, slice(text, want))
				}
				if got := Scalar(values.ReplaceUnknown(f.Documents[0].Root.Value.(table), "unknown")); c.kept != "" && got != c.kept {
					t.Errorf("kept %s, want %s", got, c.kept)
				}
				got, _ := source.Apply(f.Text, f.Err.Repair)
				if c.repaired != "" && (string(got) != strings.ReplaceAll(c.repaired, "\n", newline) || f.Err.Title == "") {
					t.Errorf("%q gives %q, want %q", f.Err.Title, got, c.repaired)
				}
			})
		}
	}
}

// marked takes « and » out of text, and returns the range between them.
func marked(text string) (string, source.Range) {
	before, rest, _ := strings.Cut(text, "«")
	inside, after, _ := strings.Cut(rest, "»")
	return before + inside + after, span(len(before), len(before)+len(inside))
}

func TestErrorInLaterDocument(t *testing.T) {
	text, want := marked("a: 1\n---\nb: 2\n«c»\n---\nd: 3\n")
	f := Parse([]byte(text))
	if f.Err == nil || f.Err.Document != 1 || f.Err.Range != want || len(f.Documents) != 3 || f.Documents[2].Root.Child("d") == nil {
		t.Errorf("got %+v in %d documents", f.Err, len(f.Documents))
	}
}

func TestManyDocuments(t *testing.T) {
	text := strings.Repeat("---\na: \"x\n", maxDocuments-1) + "---\nb: 1\n"
	f := Parse([]byte(text))
	for _, f := range []*File{f, Reparse(f, []byte(text))} {
		if f.Err == nil || f.Err.Limit || f.Err.Document != 0 || f.Documents[maxDocuments-1].Root.Child("b") == nil {
			t.Errorf("got %+v in %d documents", f.Err, len(f.Documents))
		}
	}
}

func aliasBomb(seed string, levels int) string {
	text := "l0: &l0 " + seed + "\n"
	for i := range levels {
		text += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 9))
	}
	return text
}

var pastLimits = map[string]string{
	"brackets":                  "a: " + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000),
	"open brackets":             "a: " + strings.Repeat("[", 100_000),
	"a few brackets":            "a: " + strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth),
	"dashes":                    strings.Repeat("- ", 100_000),
	"alias bomb":                aliasBomb("x", 12),
	"few but large":             aliasBomb(strings.Repeat("x", 1<<20), 2),
	"too many values":           "a: [" + strings.Repeat("1,", maxNodes) + "]",
	"many documents":            strings.Repeat("---\na: 1\n", maxDocuments+1),
	"aliases in many documents": strings.Repeat("---\n"+aliasBomb("x", 3), 200),
	"too large":                 strings.Repeat("#", source.MaxFileSize+1),
}

func TestLimits(t *testing.T) {
	for name, text := range pastLimits {
		t.Run(name, func(t *testing.T) {
			f := Parse([]byte(text))
			if f.Err == nil || !f.Err.Limit || !strings.Contains(f.Err.Message, "limit") || f.Documents[0].Root == nil {
				t.Errorf("got %+v", f.Err)
			}
		})
	}
}
