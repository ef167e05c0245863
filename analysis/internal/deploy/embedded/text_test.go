package embedded_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

func scalar(file []byte) *embedded.Text {
	return embedded.Whole("", file).Scalar(yamldoc.Parse(file).Documents[0].Root.Child("a"))
}

// An edit of the inner text, once mapped, makes the scalar read as if the edit had been made to its value.
func TestEditsOfAScalar(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, file := range []string{
		"a: |\n    first\n    one\n\n      two\n    last\nb: 1\n",
		"a: |\r\n  first\r\n  one\r\n\r\n  last\r\nb: 1\r\n",
		`a: "first\n\"one\"\t\\ \x41\nlast\n"`,
	} {
		text := scalar([]byte(file))
		for range 300 {
			start := len("first") + random.IntN(len(text.Bytes)-len("firstlast"))
			end := start + random.IntN(len(text.Bytes)-len("last")-start)
			edit := source.Edit{Range: source.Range{Start: start, End: end}, Text: []string{"", "x", "\n", "x\n  \"é\"\n", "\n\nx"}[random.IntN(5)]}
			want, _ := source.Apply(text.Bytes, []source.Edit{edit})
			edits, err := text.Edits(edit)
			if err != nil {
				t.Fatalf("%q: %+v: %v", file, edit, err)
			}
			edited, err := source.Apply([]byte(file), edits[text.File])
			if got := scalar(edited).String(); err != nil || got != string(want) {
				t.Fatalf("%q: %+v gives %q, which reads as %q", file, edit, edited, got)
			}
		}
	}
}

func TestGoTemplate(t *testing.T) {
	for template, want := range map[string]string{
		`a: {{ printf "}}" }} b`:                             "a: ? b",
		"a: {{`{{ x }}`}}-{{- /* }} \" */ -}}":               "a: ?-?",
		"{{ if a }}x{{ range b }}y{{ end }}{{ end }}\nc: 1":  "?\nc: 1",
		"c: 1\n{{- with a }}\nthe end is missing: {{ . }}\n": "c: 1\n?",
	} {
		text := embedded.GoTemplate.Mask(embedded.Whole("", []byte(template)))
		if got := embedded.ReplaceHoles(text.String(), "?"); got != want || text.Branches != strings.Contains(template, "end") {
			t.Errorf("%q: got %q, branches %v", template, got, text.Branches)
		}
	}
}
