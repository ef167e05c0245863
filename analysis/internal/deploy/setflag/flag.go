package setflag

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Flag splits the text of one --set flag into its entries.
func Flag(label string, text *embedded.Text, route release.Route) []Entry {
	var entries []Entry
	line := text.String()
	for at := 0; at < len(line); {
		name := source.Range{Start: at, End: at + indexUnescaped(line[at:], "=")}
		value := source.Range{Start: min(name.End+1, len(line))}
		value.End = value.Start + flagValueEnd(line[value.Start:])
		e := Entry{Label: label, Route: route, At: source.Span{File: text.File, Range: text.Range(value)}}
		if name.End == len(line) {
			e.Name, e.At.Range, e.bare = text.Slice(name), text.Range(name), true
			return append(entries, e)
		}
		e.Name, e.Value = text.Slice(name), text.Slice(value)
		e.Rewrite = func(to Rewrite) (source.Edits, error) {
			if to.Route != route {
				return nil, release.ErrNotEditable
			}
			var edits []source.Edit
			if to.Name != nil {
				edits = append(edits, source.Edit{Range: name, Text: *to.Name})
			}
			if to.Value != nil {
				edits = append(edits, source.Edit{Range: value, Text: *to.Value})
			}
			return text.Edits(edits...)
		}
		entries = append(entries, e)
		at = len(line) - len(strings.TrimPrefix(line[value.End:], ","))
	}
	return entries
}

// flagValueEnd is like valueEnd, but takes in the following pieces that assign nothing: they were meant as part of the value.
func flagValueEnd(text string) int {
	end := valueEnd(text)
	for end < len(text) {
		start := len(text) - len(strings.TrimPrefix(text[end:], ","))
		next := start + indexUnescaped(text[start:], ",=")
		if next < len(text) && text[next] == '=' {
			break
		}
		end = next
	}
	return end
}
