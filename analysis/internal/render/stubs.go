package render

import (
	"bytes"
	"strings"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// StubText occurs in the output of the calls that are replaced. Nothing is known about a field that holds it.
const StubText = "vlsstub"

// stubs replaces calls that are slow (key generation takes seconds) or random,
// so that two renders differ only where the values do. Each replacement takes
// the arguments of the call, and stays on its line.
var stubs = func() map[string]string {
	const (
		text        = `coalesce "` + StubText + `"`
		certificate = `coalesce (dict "Cert" "` + StubText + `" "Key" "` + StubText + `")`
	)
	letters := `printf "%.[2]*[1]s" "` + strings.Repeat(StubText, 80) + `"`
	return map[string]string{
		"genCA": certificate, "genCAWithKey": certificate, "buildCustomCert": certificate,
		"genSelfSignedCert": certificate, "genSelfSignedCertWithKey": certificate,
		"genSignedCert": certificate, "genSignedCertWithKey": certificate,
		"genPrivateKey": text, "derivePassword": text, "htpasswd": text, "bcrypt": text,
		"randAlphaNum": letters, "randAlpha": letters, "randAscii": letters,
		"randNumeric": `printf "%.[2]*[1]s" "` + strings.Repeat("7", 560) + `"`,
		"randBytes":   `coalesce (b64enc "` + StubText + `")`,
		"randInt":     "coalesce",
		"shuffle":     "print",
		"uuidv4":      `"a0000000-0000-4000-8000-000000000000"`,
		"now":         `(toDate "2006-01-02" "2030-01-01")`,
	}
}()

// stub returns a template without slow and random calls. Line numbers stay.
func stub(text []byte) []byte {
	if !mayNeedStubs(text) {
		return text
	}
	trees, ok := parseTemplate(text)
	if !ok {
		return text // Helm will say what is wrong with it
	}
	var edits []source.Edit
	for _, tree := range trees {
		eachNode(tree.Root, func(node parse.Node) {
			call, isCall := node.(*parse.IdentifierNode)
			if !isCall {
				return
			}
			start := int(call.Pos)
			if replacement, ok := stubs[call.Ident]; ok {
				edits = append(edits, source.Edit{Range: source.Range{Start: start, End: start + len(call.Ident)}, Text: replacement})
			} else if call.Ident == "keys" {
				end := commandEnd(text, start)
				edits = append(edits, source.Edit{Range: source.Range{Start: end, End: end}, Text: " | sortAlpha "})
			}
		})
	}
	stubbed, err := source.Apply(text, edits)
	if err != nil {
		return text
	}
	return stubbed
}

func mayNeedStubs(text []byte) bool {
	if !bytes.Contains(text, []byte("{{")) {
		return false
	}
	for name := range stubs {
		if mentionsCall(text, name) {
			return true
		}
	}
	return mentionsCall(text, "keys")
}

// mentionsCall reports whether name stands as a word within an action.
func mentionsCall(text []byte, name string) bool {
	for from := 0; ; {
		i := bytes.Index(text[from:], []byte(name))
		if i < 0 {
			return false
		}
		before := text[:from+i]
		from += i + len(name)
		if len(before) > 0 && bytes.IndexByte([]byte("{(|=- \t\n"), before[len(before)-1]) >= 0 && !bytes.Contains(before[max(bytes.LastIndex(before, []byte("{{")), 0):], []byte("}}")) {
			return true
		}
	}
}

// commandEnd returns the offset of the "|", ")" or "}}" that ends the command at start.
func commandEnd(text []byte, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '`' || c == '\'':
			for i++; i < len(text) && text[i] != c; i++ {
				if text[i] == '\\' && c != '`' {
					i++
				}
			}
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case depth == 0 && (c == ')' || c == '|' || c == '}' || bytes.HasPrefix(text[i:], []byte("-}}"))):
			return i
		}
	}
	return len(text)
}
