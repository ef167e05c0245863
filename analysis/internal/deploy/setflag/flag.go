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
		if name.End == len(line) {
			return append(entries, bareEntry(label, text, name))
		}
		entries = append(entries, flagEntry(label, text, name, value, route))
		at = len(line) - len(strings.TrimPrefix(line[value.End:], ","))
	}
	return entries
}

func bareEntry(label string, text *embedded.Text, name source.Range) Entry {
	return Entry{Label: label, Route: release.Set, At: text.Span(name), Name: text.Slice(name), bare: true}
}

func flagEntry(label string, text *embedded.Text, name, value source.Range, route release.Route) Entry {
	e := Entry{Label: label, Route: route, At: text.Span(value), Name: text.Slice(name), Value: text.Slice(value)}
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
	return e
}

// FileFlag splits the text of one --set-file flag. read gives the text of a file, and reports false if that is not at hand.
func FileFlag(label string, text *embedded.Text, read func(path string) (string, bool)) []Entry {
	entries := Flag(label, text, release.SetString)
	for i := range entries {
		entries[i].syntax, entries[i].read = fileSyntax, read
	}
	return entries
}

// FilesOf lists the paths that one --set-file flag names.
func FilesOf(flag string) (paths []string) {
	note := func(path string) (string, bool) {
		paths = append(paths, path)
		return "", true
	}
	for _, e := range FileFlag("", embedded.Whole("", []byte(flag)), note) {
		e.value()
	}
	return paths
}

// LiteralFlag returns the entry, if any, of one --set-literal flag. A comma or a backslash means nothing in it, not even in the name.
func LiteralFlag(label string, text *embedded.Text) []Entry {
	line := text.String()
	before, _, assigns := strings.Cut(line, "=")
	name := source.Range{End: len(before)}
	switch {
	case line == "":
		return nil
	case !assigns:
		return []Entry{bareEntry(label, text, name)}
	}
	e := flagEntry(label, text, name, source.Range{Start: name.End + 1, End: len(line)}, release.SetString)
	e.syntax, e.Escape, e.Name = literalSyntax, Escape, text.Inner(0, embedded.Quoting{})
	for i := range len(before) {
		if at := (source.Range{Start: i, End: i + 1}); before[i] == ',' || before[i] == '\\' {
			e.Name.Escaped(`\`+before[i:i+1], at)
		} else {
			e.Name.Copy(at)
		}
	}
	rewrite := e.Rewrite
	e.Rewrite = func(to Rewrite) (source.Edits, error) {
		if needsEscape := to.Name != nil && strings.Contains(*to.Name, `\`); needsEscape {
			return nil, release.ErrNotEditable
		}
		return rewrite(to)
	}
	return []Entry{e}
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
