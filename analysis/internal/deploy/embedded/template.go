package embedded

import (
	"regexp"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// action matches a Go template action, with the braces that its comments and strings may hold,
// and captures its first word.
var action = regexp.MustCompile("(?s)\\{\\{-?\\s*(?:/\\*.*?\\*/\\s*-?|(\\w*)(?:\"(?:[^\"\\\\\\n]|\\\\.)*\"|`[^`]*`|.)*?)\\}\\}")

// Mask returns t with a hole for each match of a pattern.
func (t *Text) Mask(pattern *regexp.Regexp) *Text {
	matches := pattern.FindAllIndex(t.Bytes, -1)
	if len(matches) == 0 {
		return t
	}
	inner, done := t.Inner(0, Quoting{}), 0
	for _, m := range matches {
		inner.Copy(source.Range{Start: done, End: m[0]})
		inner.Hole(source.Range{Start: m[0], End: m[1]})
		done = m[1]
	}
	inner.Copy(source.Range{Start: done, End: len(t.Bytes)})
	return inner
}

// GoTemplate returns t with a hole for each {{ }} action. A condition or loop is one hole, with all that it encloses.
func (t *Text) GoTemplate() *Text {
	actions := action.FindAllSubmatchIndex(t.Bytes, -1)
	if len(actions) == 0 {
		return t
	}
	inner := t.Inner(0, Quoting{})
	done, depth := 0, 0
	for _, m := range actions {
		if depth == 0 {
			inner.Copy(source.Range{Start: done, End: m[0]})
			done = m[0]
		}
		switch string(t.Bytes[max(m[2], 0):max(m[3], 0)]) {
		case "if", "range", "with", "define", "block":
			depth++
			inner.Branches = true
		case "end":
			depth = max(depth-1, 0)
		}
		if depth == 0 {
			inner.Hole(source.Range{Start: done, End: m[1]})
			done = m[1]
		}
	}
	if rest := (source.Range{Start: done, End: len(t.Bytes)}); depth > 0 {
		inner.Hole(rest)
	} else {
		inner.Copy(rest)
	}
	return inner
}
