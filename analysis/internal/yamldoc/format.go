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

// Scalar formats a value on one line so that Helm reads it back the same. A string
// is plain where that is safe, else in double quotes, or single ones if it holds double quotes.
func Scalar(v any) string { return formatter{}.inline(v) }

// Key formats a map key so that Helm reads it back the same.
func Key(key string) string { return formatter{}.key(key) }

// Marshal formats any value as block YAML that Helm reads back the same, with
// its keys in order and a final newline.
func Marshal(v any) string {
	f := formatter{step: 2, listIndent: 2}
	if !hasMembers(v) {
		return f.inline(v) + "\n"
	}
	return strings.Join(f.lines(v), "\n") + "\n"
}

// verbatim is a value that is already formatted.
type verbatim string

// formatter writes values in the style of one file.
type formatter struct {
	single       bool // prefers single quotes
	flow         bool // writes inside brackets or braces
	json         bool
	conservative bool // avoids text whose meaning depends on the lines around it, such as a block scalar
	step         int  // the indentation of a map below its key
	listIndent   int  // and that of a list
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

// hasMembers reports whether v is a map or list that is not empty.
func hasMembers(v any) bool { return values.TypeOf(v).Collection() && values.Truthy(v) }

func (f formatter) inline(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case verbatim:
		return string(v)
	case string:
		if f.json || !f.canBePlain(v) {
			return f.quote(v)
		}
		return v
	case float64:
		return formatFloat(v)
	case []any:
		return "[" + f.flowEntries(v) + "]"
	case values.Map:
		return "{" + f.flowEntries(v) + "}"
	}
	return fmt.Sprint(v)
}

func formatFloat(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func (f formatter) flowEntries(v any) string {
	f.flow = true
	var entries []string
	for step, item := range members(v) {
		entries = append(entries, f.flowEntry(step, item))
	}
	return strings.Join(entries, ", ")
}

func (f formatter) flowEntry(step, v any) string {
	if key, ok := f.keyOf(step); ok {
		return key + ": " + f.inline(v)
	}
	return f.inline(v)
}

// keyOf formats a step, unless it is a list index.
func (f formatter) keyOf(step any) (key string, isKey bool) {
	switch step := step.(type) {
	case string:
		return f.key(step), true
	case verbatim:
		return string(step), true
	}
	return "", false
}

func (f formatter) key(key string) string {
	if key == "<<" || strings.HasPrefix(key, "---") || strings.HasPrefix(key, "...") {
		return f.quote(key)
	}
	return f.inline(key)
}

// canBePlain reports whether Helm reads text as itself without quotes.
func (f formatter) canBePlain(text string) bool {
	if text == "" || !printable(text) {
		return false
	}
	if isOneOf(text[0], "&*!|>[{") || isMarker(text, "---") || isMarker(text, "...") {
		return false
	}
	if f.flow && (strings.ContainsAny(text, ",[]{}?") || text[0] == ':') {
		return false
	}
	if value, ok := quickValue(text); ok && isWord(text) {
		return value == text
	}
	read, err := helmRead("- " + text)
	return err == nil && values.Equal(read, []any{text})
}

func mustEscape(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }

func printable(text string) bool { return !strings.ContainsFunc(text, mustEscape) }

func (f formatter) quote(text string) string {
	prefersSingle := f.single && !strings.Contains(text, "'")
	single := prefersSingle || strings.Contains(text, `"`)
	if single && !f.json && printable(text) {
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

// lines formats a map or list that is not empty in block style.
func (f formatter) lines(v any) []string {
	var out []string
	for step, item := range members(v) {
		out = append(out, f.entry(step, item)...)
	}
	return out
}

// entry formats a key with its value, or a list item, in block style.
func (f formatter) entry(step, v any) []string {
	key, isKey := f.keyOf(step)
	if !isKey && hasMembers(v) {
		out := indented(f.lines(v), len("- "))
		out[0] = "-" + out[0][1:]
		return out
	}
	head, below := f.value(v)
	lead := "-"
	if isKey {
		lead = key + ":"
	}
	if head != "" {
		lead += " " + head
	}
	return append([]string{lead}, below...)
}

// value formats what follows a key: head on its line, and the lines below, indented from the key.
func (f formatter) value(v any) (head string, below []string) {
	if _, isList := v.([]any); isList && hasMembers(v) {
		return "", indented(f.lines(v), f.listIndent)
	}
	if hasMembers(v) {
		return "", indented(f.lines(v), f.step)
	}
	if text, ok := v.(string); ok && !f.conservative && strings.Contains(text, "\n") {
		if head, below, ok := literalBlock(text); ok {
			return head, indented(below, f.step)
		}
	}
	return f.inline(v), nil
}

// literalBlock formats text as a | scalar, unless it has whitespace that would not be visible there.
func literalBlock(text string) (head string, body []string, ok bool) {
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
