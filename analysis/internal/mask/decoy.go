package mask

import (
	"encoding/base64"
	"hash/fnv"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// swap is a value with the decoy that takes its place. The decoy has the value's type, length and punctuation,
// so that the templates take the same branches and the two outputs line up. Its letters and digits all differ.
type swap struct {
	path         values.Path
	value, decoy any
	spellings    []spelling
	secrecy      instance.Secrecy
}

// spelling is a line of a value as a template may print it, and the same for its decoy, in lower case.
type spelling struct{ text, decoy string }

// swapOf takes a string or a number.
func swapOf(path values.Path, value any) swap {
	// Equal values get different decoys, which tells where each one goes.
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(path.String()))
	text := printed(value)
	decoy, parts := decoyOf(text, rand.New(rand.NewPCG(seed.Sum64(), 0)))
	s := swap{path: path, value: value, decoy: decoy}
	switch value.(type) {
	case float64:
		s.decoy, _ = strconv.ParseFloat(decoy, 64) // only digits have changed
	case int64:
		s.decoy, _ = strconv.ParseInt(decoy, 10, 64) // past the range, the nearest number does as well
	}
	for _, part := range parts {
		for _, escape := range escapes {
			written := spelling{lowerASCII(escape(text[part.Start:part.End])), lowerASCII(escape(decoy[part.Start:part.End]))}
			if written.text != written.decoy && !slices.Contains(s.spellings, written) {
				s.spellings = append(s.spellings, written)
			}
		}
	}
	return s
}

func printed(scalar any) string {
	switch v := scalar.(type) {
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case int64:
		return strconv.FormatInt(v, 10)
	}
	text, _ := scalar.(string)
	return text
}

var escapes = []func(string) string{
	func(text string) string { return text },
	func(text string) string { quoted := strconv.Quote(text); return quoted[1 : len(quoted)-1] },
	func(text string) string { return strings.ReplaceAll(text, "'", "''") },
	url.QueryEscape,
}

// shortestBase64 keeps a short word, which may be base64 by chance, from being taken for it.
const shortestBase64 = 8

// decoyOf returns a text of the same length, and the parts in which it differs.
func decoyOf(text string, r *rand.Rand) (string, []source.Range) {
	if plain, isText := decoded(text); isText && len(text) >= shortestBase64 && !strings.ContainsAny(text, "\r\n") {
		decoy, _ := decoyOf(plain, r) // a template may decode it
		return base64.StdEncoding.EncodeToString([]byte(decoy)), []source.Range{{End: len(text)}}
	}
	decoy, parts := []byte(text), secretParts(text)
	kept := jsonKey
	if isMultiline(text) {
		kept = jsonKeyOrAction
	}
	for _, part := range parts {
		line := text[part.Start:part.End]
		other := []byte(otherLetters(line, r))
		for _, at := range kept.FindAllStringIndex(line, -1) {
			copy(other[at[0]:], line[at[0]:at[1]])
		}
		copy(decoy[part.Start:], other)
	}
	switch {
	case isMultiline(text):
		return string(decoy), parts
	case string(decoy) == text:
		return strings.Repeat("x", len(text)), []source.Range{{End: len(text)}} // it is all punctuation
	}
	// All that a short template prints is secret, so its decoy is no template.
	return strings.ReplaceAll(string(decoy), "{{", "xx"), parts
}

func isMultiline(text string) bool { return strings.Contains(strings.TrimSpace(text), "\n") }

// A template may parse a text or run it, so its keys and actions stay.
var (
	jsonKey         = lazyregexp.New(`"[\w.-]+"\s*:`)
	jsonKeyOrAction = lazyregexp.New(jsonKey.String() + `|\{\{.*?(\}\}|$)`)
	yamlKey         = lazyregexp.New(`^\s*(- +)?([\w./-]+:(\s+|$))?`)
	dataKey         = lazyregexp.New(`^\s*(data|stringData):`)
)

// secretParts returns what is secret on each line of a text. In the YAML of a Secret, that is only its data.
func secretParts(text string) (parts []source.Range) {
	if !isMultiline(text) {
		return []source.Range{{End: len(strings.TrimRight(text, "\r\n"))}}
	}
	const outsideData = -1
	isObject, dataIndent, offset := instance.HoldsSecretObject(text), outsideData, 0
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		indent, isField := len(line)-len(strings.TrimLeft(line, " ")), content != "" && !strings.HasPrefix(content, "{{")
		if isField && (dataIndent == outsideData || indent <= dataIndent) {
			if dataIndent = outsideData; dataKey.MatchString(line) {
				dataIndent = indent
			}
		}
		part := source.Range{Start: offset + len(yamlKey.FindString(line)), End: offset + len(strings.TrimRight(line, " \t\r\n"))}
		if part.Start < part.End && (!isObject || dataIndent != outsideData) {
			parts = append(parts, part)
		}
		offset += len(line)
	}
	return parts
}

// alphabets keep hexadecimal text hexadecimal.
var alphabets = []string{"123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ"}

// otherLetters replaces each letter and digit by another of its kind and size in bytes.
func otherLetters(text string, r *rand.Rand) string {
	other := []byte(text)
	for i, c := range text {
		switch {
		case c == '0':
			other[i] = byte('1' + r.IntN(9)) // no decoy has a zero, which may not lead a number
		case c >= utf8.RuneSelf && c != utf8.RuneError:
			utf8.EncodeRune(other[i:], c^1)
		}
		for _, alphabet := range alphabets {
			if at := strings.IndexRune(alphabet, c); at >= 0 {
				other[i] = alphabet[(at+1+r.IntN(len(alphabet)-1))%len(alphabet)]
			}
		}
	}
	return string(other)
}
