package terminal

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"naïve 日本\tcafé: a::b": "naïve 日本\tcafé: a::b",
		"\x1b[2Ja\r\nb\x7f":    `\x1b[2Ja\x0d\x0ab\x7f`,
		"\u009b\u202e\u2028":   `\u009b\u202e\u2028`,
		"\xff":                 `\xff`,
		"  ::error::x":         `  \::error::x`,
		"a ##[error] ##vso[x]": `a ##\[error] ##vso\[x]`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzEscape(f *testing.F) {
	f.Add("\x1b]0;title\a ###[group]\u0085::x\u202e")
	f.Fuzz(func(t *testing.T, text string) {
		data, _ := json.Marshal(text)
		escaped := EscapeJSON(data)
		for _, out := range []string{Escape(text), escaped} {
			if strings.ContainsFunc(out, func(r rune) bool { return r != '\t' && isControl(r) }) ||
				logCommand.MatchString(out) || strings.HasPrefix(strings.TrimSpace(out), "::") {
				t.Errorf("%q is not escaped", out)
			}
		}
		var back string
		if err := json.Unmarshal([]byte(escaped), &back); err != nil || utf8.ValidString(text) && back != text {
			t.Errorf("%q came back from JSON as %q, %v", text, back, err)
		}
	})
}

func TestBarFitsTheTerminal(t *testing.T) {
	for columns, want := range map[int]string{28: "Checking [===       ]  3/10", 12: " 3/10", 0: " 3/10"} {
		if got := bar("Checking", 3, 10, columns); got != want {
			t.Errorf("%d columns: got %q, want %q", columns, got, want)
		}
	}
}
