package mask

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// maskByText masks a secret whose decoy does not line up. It is searched for in the templates
// that read it, on the lines that the decoy's output lacks.
func (m *masker) maskByText(s swap, other render.Result) {
	search := searchFor(s)
	for _, template := range m.Instance().Index().Files(s.path) {
		shared := map[string]bool{}
		for line := range strings.Lines(other.Files[template]) {
			shared[line] = true
		}
		offset := 0
		for line := range strings.Lines(m.Text[template]) {
			if !shared[line] {
				m.found[template] = append(m.found[template], masksAt(secret, offset, search.in(line)...)...)
			}
			offset += len(line)
		}
	}
}

// search holds the texts that give a secret away, in lower case.
type search []string

var (
	// longWord is a part of a secret that a template may have cut out of it.
	longWord   = lazyregexp.New(`[\pL\d]{6,}`)
	base64Word = lazyregexp.New(`[A-Za-z0-9+/]{4,}={0,2}`)
	checksum   = lazyregexp.New(`^[0-9a-f]{32,128}$`)
)

func searchFor(s swap) search {
	texts := longWord.FindAllString(printed(s.value), -1)
	if plain, isText := decoded(printed(s.value)); isText {
		texts = append(texts, plain)
	}
	for _, spelling := range s.spellings {
		texts = append(texts, spelling.text)
	}
	for i, text := range texts {
		texts[i] = lowerASCII(text)
	}
	return texts
}

// lowerASCII keeps every offset, unlike strings.ToLower.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] |= 0x20
		}
	}
	return string(lower)
}

// in returns where a line holds the secret, openly or in base64, or a checksum that may be made from it.
func (s search) in(line string) (ranges []source.Range) {
	lower := lowerASCII(line)
	for _, text := range s {
		for _, at := range occurrences(lower, text) {
			if isWholeWord := widened(line, at, isWordByte) == at; isWholeWord || longWord.MatchString(text) {
				ranges = append(ranges, at)
			}
		}
	}
	for _, at := range base64Word.FindAllStringIndex(line, -1) {
		word := line[at[0]:at[1]]
		if plain, isText := decoded(word); checksum.MatchString(word) || (isText && len(s.in(plain)) > 0) {
			ranges = append(ranges, source.Range{Start: at[0], End: at[1]})
		}
	}
	return ranges
}
