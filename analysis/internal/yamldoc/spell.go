package yamldoc

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Scalar spells a value on one line so that Helm reads it back the same. A string
// is plain where that is safe, else in double quotes, or single ones if it holds double quotes.
func Scalar(v any) string { return speller{}.inline(v) }

// Key spells a map key so that Helm reads it back the same.
func Key(key string) string { return speller{}.key(key) }

// Marshal spells any value as block YAML that Helm reads back the same, with
// its keys in order and a final newline.
func Marshal(v any) string {
	s := speller{step: 2, listIndent: 2}
	if !needsLines(v) {
		return s.inline(v) + "\n"
	}
	return strings.Join(s.lines(v), "\n") + "\n"
}

// verbatim is a value that is already spelt.
type verbatim string

// speller writes values in the manner of one file.
type speller struct {
	single     bool // prefers single quotes
	flow       bool // writes inside brackets or braces
	json       bool
	cautious   bool // avoids what the lines around it can upset, such as a block scalar
	step       int  // the indentation of a map below its key
	listIndent int  // and that of a list
}

// members yields the items of a list, or the entries of a map in order.
func members(v any) iter.Seq2[any, any] {
	return func(yield func(any, any) bool) {
		list, _ := v.([]any)
		for i, item := range list {
			if !yield(i, item) {
				return
			}
		}
		table, _ := v.(values.Map)
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if !yield(key, table[key]) {
				return
			}
		}
	}
}

// needsLines reports whether v is a map or list that is not empty.
func needsLines(v any) bool { return values.TypeOf(v).Collection() && values.Truthy(v) }

func (s speller) inline(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case verbatim:
		return string(v)
	case string:
		if s.json || !s.plain(v) {
			return s.quote(v)
		}
		return v
	case float64:
		return spellFloat(v)
	case []any:
		return "[" + s.flowEntries(v) + "]"
	case values.Map:
		return "{" + s.flowEntries(v) + "}"
	}
	return fmt.Sprint(v)
}

func spellFloat(f float64) string {
	if size := math.Abs(f); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func (s speller) flowEntries(v any) string {
	s.flow = true
	var entries []string
	for step, item := range members(v) {
		entries = append(entries, s.flowEntry(step, item))
	}
	return strings.Join(entries, ", ")
}

func (s speller) flowEntry(step, v any) string {
	if key, ok := step.(string); ok {
		return s.key(key) + ": " + s.inline(v)
	}
	return s.inline(v)
}

func (s speller) key(key string) string {
	if key == "<<" || strings.HasPrefix(key, "---") || strings.HasPrefix(key, "...") {
		return s.quote(key)
	}
	return s.inline(key)
}

// plain reports whether Helm reads text as itself without quotes.
func (s speller) plain(text string) bool {
	if text == "" || !printable(text) || strings.IndexByte("&*!|>[{", text[0]) >= 0 ||
		s.flow && (strings.ContainsAny(text, ",[]{}?") || text[0] == ':') || isMarker(text, "---") || isMarker(text, "...") {
		return false
	}
	if value, ok := evident(text); ok && isWord(text) {
		return value == text
	}
	read, err := helmRead("- " + text)
	return err == nil && values.Equal(read, []any{text})
}

func mustEscape(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }

func printable(text string) bool { return !strings.ContainsFunc(text, mustEscape) }

func (s speller) quote(text string) string {
	single := strings.Contains(text, `"`) || s.single && !strings.Contains(text, "'")
	if single && !s.json && printable(text) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return doubleQuote(text)
}

// doubleQuote uses the escapes that YAML and JSON share.
func doubleQuote(text string) string {
	b := []byte{'"'}
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			b = append(b, '\\', `"\nrt`[i])
		case mustEscape(r) && utf16.RuneLen(r) == 1:
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = append(b, string(r)...)
		}
	}
	return string(append(b, '"'))
}

// lines spells a map or list that is not empty in block style.
func (s speller) lines(v any) []string {
	var out []string
	for step, item := range members(v) {
		out = append(out, s.entry(step, item)...)
	}
	return out
}

// entry spells a key with its value, or a list item, in block style.
func (s speller) entry(step, v any) []string {
	key, isKey := step.(string)
	if !isKey && needsLines(v) {
		out := indented(s.lines(v), len("- "))
		out[0] = "-" + out[0][1:]
		return out
	}
	head, below := s.value(v)
	lead := "-"
	if isKey {
		lead = s.key(key) + ":"
	}
	if head != "" {
		lead += " " + head
	}
	return append([]string{lead}, below...)
}

// value spells what follows a key: head on its line, and the lines below, indented from the key.
func (s speller) value(v any) (head string, below []string) {
	if _, isList := v.([]any); isList && needsLines(v) {
		return "", indented(s.lines(v), s.listIndent)
	}
	if needsLines(v) {
		return "", indented(s.lines(v), s.step)
	}
	if text, ok := v.(string); ok && !s.cautious && strings.Contains(text, "\n") {
		if head, below, ok := literal(text); ok {
			return head, indented(below, s.step)
		}
	}
	return s.inline(v), nil
}

// literal spells text as a | scalar, unless its whitespace makes that delicate.
func literal(text string) (head string, body []string, ok bool) {
	content, newline := strings.CutSuffix(text, "\n")
	body = strings.Split(content, "\n")
	if content == "" || strings.Trim(content, whitespace) != content ||
		slices.ContainsFunc(body, func(line string) bool { return !printable(line) || strings.HasSuffix(line, " ") }) {
		return "", nil, false
	}
	if newline {
		return "|", body, true
	}
	return "|-", body, true
}

// indented moves the lines that are not empty to the right, or to the left if by is negative.
func indented(lines []string, by int) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			indent := len(line) - len(strings.TrimLeft(line, " "))
			out[i] = spaces(indent+by) + line[indent:]
		}
	}
	return out
}
