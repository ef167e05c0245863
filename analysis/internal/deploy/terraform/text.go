package terraform

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// textOf returns the string that v is, with holes where it is unknown, or nil if nothing is known. v may be nil.
func (c *configuration) textOf(v *value) *embedded.Text {
	if v == nil {
		return nil
	}
	if v.template != nil {
		return v.template.write().Text
	}
	if own, known := text(v.Value); known {
		return c.files[v.at.File].Value(own, v.at.Range)
	}
	return nil
}

// writtenTemplate is the text of a template, and where its interpolations have got to in that.
type writtenTemplate struct {
	*embedded.Text
	interpolations []interpolation // in order
}

type interpolation struct {
	source.Range
	*value
}

func (t *template) write() writtenTemplate {
	raw := t.file.Bytes
	start, quoting, isQuoted := t.Start, embedded.Quoting{Escape: escapeSequences}, false
	switch {
	case t.isWholeFile:
		start = 0
	case raw[t.Start] == '"':
		start, quoting.Escape, isQuoted = t.Start+1, escapeQuoted, true
		// JSON's own escape sequences shift the ranges of the template within.
		quoting.ReadOnly = isJSON(t.file.File) && len(t.pieces) > 1 && bytes.ContainsRune(raw[t.Start:t.End], '\\')
	case bytes.HasPrefix(raw[t.Start:], []byte("<<-")):
		start = nextLine(raw, t.Start)
		quoting.Indent = commonIndent(raw[start:max(start, source.LineAt(raw, t.End-1).Start)])
	case bytes.HasPrefix(raw[t.Start:], []byte("<<")):
		start = nextLine(raw, t.Start)
	}
	w := writtenTemplate{Text: t.file.Inner(start, quoting)}
	for _, p := range t.pieces {
		switch from := len(w.Bytes); {
		case p.isDirective:
			w.addDirective(raw, p)
		case p.value != nil:
			w.addValue(p.value, p.Range)
			w.interpolations = append(w.interpolations, interpolation{source.Range{Start: from, End: len(w.Bytes)}, p.value})
		default:
			if kept, ok := keptOf(charactersOf(raw, p.Range, isQuoted), p.literal); ok {
				appendCharacters(w.Text, kept)
			} else {
				w.Computed(p.literal, p.Range)
			}
		}
	}
	return w
}

// addDirective adds the hole of an unknown directive. One that has lines of its own keeps them, whatever a ~ strips.
func (w writtenTemplate) addDirective(raw []byte, p piece) {
	w.Branches = true
	hasOwnLines := beginsLine(raw, p.Start) && len(bytes.TrimSpace(raw[p.End:nextLine(raw, p.End)])) == 0
	if line := source.LineAt(w.Bytes, len(w.Bytes)); hasOwnLines && len(bytes.TrimSpace(w.Bytes[line.Start:])) > 0 {
		w.Computed("\n", source.Range{Start: p.Start, End: p.Start})
	}
	w.Hole(p.Range, p.value.cause)
	if hasOwnLines && bytes.HasSuffix(raw[:p.End], []byte("~}")) {
		w.Computed("\n", source.Range{Start: p.End, End: p.End})
	}
}

// addValue adds the text of an interpolation, which may itself be a template with unknown parts.
func (w writtenTemplate) addValue(v *value, at source.Range) {
	if own, known := text(v.Value); known {
		w.Computed(own, at)
		return
	}
	if v.template == nil || v.template.hasDirectives {
		w.Hole(at, v.cause)
		return
	}
	for _, p := range v.template.pieces {
		if p.value == nil {
			w.Computed(p.literal, at)
		} else {
			w.addValue(p.value, at)
		}
	}
}

// character is a byte of literal text, or an escape sequence.
type character struct {
	source.Range
	meaning string
}

func charactersOf(raw []byte, r source.Range, isQuoted bool) []character {
	var found []character
	all := string(raw[r.Start:max(r.Start, r.End)])
	for at := 0; at < len(all); {
		rest := all[at:]
		length, meaning := 1, rest[:1]
		switch {
		case strings.HasPrefix(rest, "$${"), strings.HasPrefix(rest, "%%{"):
			length, meaning = len("$${"), rest[1:3]
		case isQuoted && rest[0] == '\\' && len(rest) > 1:
			length = min(2+embedded.HexDigitsAfter(rest[1]), len(rest))
			meaning, _ = strconv.Unquote(`"` + rest[:length] + `"`) // HCL has accepted it, and Go's are a superset.
		}
		found = append(found, character{source.Range{Start: r.Start + at, End: r.Start + at + length}, meaning})
		at += length
	}
	return found
}

// keptOf returns the characters that make up a literal, from which HCL has
// dropped the indentation of a heredoc and the white space beside a ~.
func keptOf(all []character, literal string) ([]character, bool) {
	first := len(all)
	for _, c := range slices.Backward(all) {
		if rest, isKept := strings.CutSuffix(literal, c.meaning); isKept {
			first--
			literal, all[first] = rest, c
		}
	}
	return all[first:], literal == ""
}

func appendCharacters(t *embedded.Text, characters []character) {
	for _, c := range characters {
		if c.End-c.Start == 1 {
			t.Copy(c.Range)
		} else {
			t.Escaped(c.meaning, c.Range)
		}
	}
}

// commonIndent returns the shortest indentation of the lines that are not blank.
func commonIndent(lines []byte) string {
	var indents []string
	for line := range bytes.Lines(lines) {
		if len(bytes.TrimSpace(line)) > 0 {
			indents = append(indents, indentAt(line, 0))
		}
	}
	if len(indents) == 0 {
		return ""
	}
	return slices.MinFunc(indents, func(a, b string) int { return len(a) - len(b) })
}

var (
	escapeSequences = strings.NewReplacer("${", "$${", "%{", "%%{").Replace
	escapeQuoted    = strings.NewReplacer("${", "$${", "%{", "%%{", `\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace
)

func quote(s string) string { return `"` + escapeQuoted(s) + `"` }
