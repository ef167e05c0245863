package yamldoc

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// mask stands for a value of any length.
const mask = "•••"

// MaskLine returns the line of text on which at starts, and where at lies in that line. Keys,
// indentation and punctuation stay, while values and comments are masked. The text need not
// be valid YAML: whatever is not plainly a key counts as a value.
//
//	password: "abc    becomes    password: "•••
//	password:abc      becomes    •••
func MaskLine(text []byte, at source.Range) (line string, within source.Range) {
	start := min(max(at.Start, 0), len(text))
	whole := string(text)
	whole = whole[:lineEnd(whole, start)]
	var body source.Range
	if body.End = len(whole); strings.HasPrefix(whole, bom) {
		body.Start = len(bom)
	}
	m := masker{text: whole}
	rows := outline(whole, documentSpan{body: body})
	for _, r := range rows { // the rows above decide whether a quote is open
		m.hidden = m.hidden[:0]
		m.row(r)
	}
	last := rows[len(rows)-1]
	within = span(max(start, last.Start), max(min(at.End, last.End), start, last.Start))
	return m.apply(last.Range), span(m.position(last.Start, within.Start, 0), m.position(last.Start, within.End, len(mask)))
}

// masker finds the values in one row after another.
type masker struct {
	text   string
	quote  byte           // the quote that is open at the start of the row, or 0
	hidden []source.Range // in the row, in order
}

// hide masks a range, without the blanks around it.
func (m *masker) hide(start, end int) {
	start = min(skipBlanks(m.text, start), end)
	if end = backOverBlanks(m.text, end); start < end {
		m.hidden = append(m.hidden, span(start, end))
	}
}

func (m *masker) row(r row) {
	switch {
	case m.quote != 0:
		m.hide(r.first, r.End)
		if closingQuote(string(m.quote)+slice(m.text, r.Range), 0) >= 0 {
			m.quote = 0
		}
	case r.verbatim:
		m.hide(r.first, r.End)
	case isMarker(slice(m.text, r.Range), "---"):
		m.hide(r.Start+len("---"), r.End)
	default:
		m.entry(r)
	}
}

// entry masks a row that may have a key.
func (m *masker) entry(r row) {
	start, end := r.content, r.End
	keepsKey := r.hasKey() && looksLikeKey(slice(m.text, r.key))
	if keepsKey {
		m.hide(r.content, r.key.Start)
		start = r.colon + 1
	}
	if r.comment >= 0 {
		end = r.comment
	}
	if keepsKey || !r.hasKey() {
		m.hide(start, r.value.Start) // a password such as &x7 or !x7 reads as an anchor or a tag
		start = r.value.Start
	}
	m.value(start, end)
	if r.comment >= 0 {
		m.hide(r.comment+1, r.End)
	}
}

// looksLikeKey rejects what only happens to stand before ": ", as in PASSWORD=a: b.
func looksLikeKey(key string) bool {
	if key != "" && isQuote(key[0]) {
		return true
	}
	return !strings.ContainsAny(key, `"'=,`) && !strings.Contains(key, "://")
}

func (m *masker) value(start, end int) {
	switch value := strings.TrimRight(m.text[start:end], blanks); {
	case isBlockHeader(value) && len(value) <= len("|2-"), strings.Trim(value, "]}, ") == "":
	case isOneOf(value[0], "[{") && !strings.HasPrefix(value, "{{"):
		m.flow(start, end)
	case isQuote(value[0]):
		if after := m.quoted(start, end); strings.Trim(m.text[after:end], "]}, \t") != "" {
			m.hide(after, end)
		}
	default:
		m.hide(start, end)
	}
}

// quoted masks the scalar whose quote is at start, and returns its end.
func (m *masker) quoted(start, end int) int {
	after := closingQuote(m.text[:end], start)
	if after < 0 {
		m.hide(start+1, end)
		m.quote = m.text[start]
		return end
	}
	m.hide(start+1, after-1)
	return after
}

// flow masks the scalars in brackets and braces, other than keys.
func (m *masker) flow(start, end int) {
	const punctuation = "[]{},"
	inValue := false // in {a: b: c}, b is no key
	for i := start; i < end; {
		if c := m.text[i]; isSpace(c) || isOneOf(c, punctuation) {
			inValue = inValue && isSpace(c)
			i++
			continue
		}
		stop := end
		if n := strings.IndexAny(m.text[i:end], punctuation); n >= 0 {
			stop = i + n
		}
		if isQuote(m.text[i]) {
			stop = end
		}
		switch colon := keyColon(m.text[:stop], i); {
		case !inValue && colon >= 0 && looksLikeKey(m.text[i:colon]):
			i, inValue = colon+1, true
		case isQuote(m.text[i]):
			i, inValue = m.quoted(i, end), true
		default:
			m.hide(i, stop)
			i = stop
		}
	}
}

// apply returns the line with its masks.
func (m *masker) apply(line source.Range) string {
	var b strings.Builder
	for _, r := range m.hidden {
		b.WriteString(m.text[line.Start:r.Start] + mask)
		line.Start = r.End
	}
	return b.String() + slice(m.text, line)
}

// position returns where offset lies in the masked line. Inside a value, it is the given number of bytes into its mask.
func (m *masker) position(lineStart, offset, inside int) int {
	shift := -lineStart
	for _, r := range m.hidden {
		if offset <= r.Start {
			break
		}
		if offset < r.End {
			return r.Start + shift + inside
		}
		shift += len(mask) - (r.End - r.Start)
	}
	return offset + shift
}
