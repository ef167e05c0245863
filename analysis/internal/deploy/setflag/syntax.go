package setflag

import (
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Helm's own parser decides what a value means. The code here adds the positions that it does not give.

// parseName returns the path that a name assigns, and the range of each step.
// It fails for a name that Helm refuses or that has an empty step.
func parseName(name string) (path values.Path, ranges []source.Range, ok bool) {
	for at := 0; ; at++ {
		end := at + indexUnescaped(name[at:], ".[,=")
		if end == at {
			return nil, nil, false
		}
		path, ranges = append(path, unescape(name[at:end])), append(ranges, source.Range{Start: at, End: end})
		for at = end; at < len(name) && name[at] == '['; {
			digits, _, closed := strings.Cut(name[at+1:], "]")
			index, err := strconv.Atoi(digits)
			if !closed || err != nil {
				return nil, nil, false
			}
			end = at + len(digits) + 2
			path, ranges, at = append(path, index), append(ranges, source.Range{Start: at, End: end}), end
		}
		if at == len(name) {
			return path, ranges, !refuses(name + "=x")
		}
		if name[at] != '.' {
			return nil, nil, false
		}
	}
}

// refuses reports whether Helm fails on a flag, as opposed to reading it in another way than was meant.
func refuses(flag string) bool {
	_, err := strvals.Parse(flag)
	return err != nil
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, ".", `\.`, "[", `\[`, ",", `\,`, "=", `\=`)

// formatName is the inverse of parseName.
func formatName(path values.Path) string {
	var b strings.Builder
	for i, step := range path {
		switch step := step.(type) {
		case int:
			b.WriteString("[" + strconv.Itoa(step) + "]")
		case string:
			if i > 0 {
				b.WriteByte('.')
			}
			b.WriteString(keyEscaper.Replace(step))
		}
	}
	return b.String()
}

// valueEnd returns where the value at the start of text ends: at a comma, or after a list in braces.
func valueEnd(text string) int {
	if strings.HasPrefix(text, "{") {
		return min(indexUnescaped(text, "}")+1, len(text))
	}
	return indexUnescaped(text, ",")
}

// parseValue returns what Helm makes of text. It fails unless all of text is one value.
func parseValue(text string, route release.Route) (any, bool) {
	if rest := text[valueEnd(text):]; rest != "" && rest != "," {
		return nil, false
	}
	parse := strvals.Parse
	if route == release.SetString {
		parse = strvals.ParseString
	}
	parsed, err := parse("key=" + text)
	value, ok := parsed["key"]
	return value, ok && err == nil
}

// indexUnescaped returns the offset of the first of chars that no backslash escapes, or len(text).
func indexUnescaped(text, chars string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(chars, text[i]) >= 0 {
			return i
		}
	}
	return len(text)
}

// allUnescaped returns the offset of each of chars that no backslash escapes.
func allUnescaped(text, chars string) []int {
	var offsets []int
	for at := indexUnescaped(text, chars); at < len(text); at += 1 + indexUnescaped(text[at+1:], chars) {
		offsets = append(offsets, at)
	}
	return offsets
}

func unescape(text string) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		}
		if i < len(text) {
			b.WriteByte(text[i])
		}
	}
	return b.String()
}
