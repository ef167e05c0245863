package mask

import (
	"cmp"
	"encoding/base64"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// reason says why text is masked. Where two overlap, the greater one is given.
type reason uint8

const (
	random reason = iota
	unknown
	secret
)

// Random stands for text that is different in every render.
const Random = "(random)"

func (r reason) String() string {
	return [...]string{random: Random, unknown: phrase.NotKnown, secret: instance.Hidden}[r]
}

// mask is a range of a template's output that is not shown.
type mask struct {
	source.Range
	reason reason
}

func masksAt(why reason, offset int, ranges ...source.Range) (masks []mask) {
	for _, r := range ranges {
		masks = append(masks, mask{source.Range{Start: offset + r.Start, End: offset + r.End}, why})
	}
	return masks
}

// separator matches what lies between the parts of one value, such as a UUID or a date. Lines stay apart, so that they can be compared.
var separator = lazyregexp.New(`^[-:./+_% ]?$`)

// joined sorts masks, and makes one of those that overlap or cover parts of one value.
func joined(text string, masks []mask) (all []mask) {
	slices.SortFunc(masks, func(a, b mask) int { return cmp.Compare(a.Start, b.Start) })
	for _, k := range masks {
		if n := len(all) - 1; n >= 0 && (k.Start < all[n].End || separator.MatchString(text[all[n].End:k.Start])) {
			all[n].End, all[n].reason = max(all[n].End, k.End), max(all[n].reason, k.reason)
		} else {
			all = append(all, k)
		}
	}
	return all
}

// place identifies a mask across two renders: by the text that leads up to it on its line, and a count of the like ones before it.
type place struct {
	lead string
	nth  int
}

func places(text string, masks []mask) iter.Seq2[place, mask] {
	return func(yield func(place, mask) bool) {
		counts, end := map[string]int{}, 0
		for _, k := range masks {
			lead := text[end:k.Start]
			lead, end = lead[strings.LastIndexByte(lead, '\n')+1:], k.End
			if counts[lead]++; !yield(place{lead, counts[lead]}, k) {
				return
			}
		}
	}
}

// differences masks what differs in two texts with the same number of lines.
func differences(why reason, text, other string, swaps []swap) (masks []mask) {
	offset, others := 0, strings.Split(other, "\n")
	for i, line := range strings.Split(text, "\n") {
		if line != others[i] {
			masks = append(masks, masksAt(why, offset, lineDifferences(line, others[i], swaps)...)...)
		}
		offset += len(line) + 1
	}
	return masks
}

func lineDifferences(line, other string, swaps []swap) []source.Range {
	if len(line) != len(other) {
		return betweenSharedEnds(line, other)
	}
	ranges := swappedRanges(line, other, swaps)
	for i := 0; i < len(line); i++ {
		isMasked := func(r source.Range) bool { return r.Start <= i && i < r.End }
		if line[i] != other[i] && !slices.ContainsFunc(ranges, isMasked) {
			word := wordAround(line, source.Range{Start: i, End: i + 1})
			ranges, i = append(ranges, word), word.End-1
		}
	}
	return ranges
}

// swappedRanges returns where one line spells a value out and the other its decoy. They cover the value's punctuation too.
func swappedRanges(line, other string, swaps []swap) (ranges []source.Range) {
	line, other = lowerASCII(line), lowerASCII(other)
	for _, s := range swaps {
		for _, spelling := range s.spellings {
			for _, at := range occurrences(line, spelling.text) {
				if other[at.Start:at.End] == spelling.decoy {
					ranges = append(ranges, at)
				}
			}
		}
	}
	return ranges
}

func occurrences(text, part string) (ranges []source.Range) {
	for from := 0; ; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return ranges
		}
		ranges, from = append(ranges, source.Range{Start: from + i, End: from + i + len(part)}), from+i+1
	}
}

// betweenSharedEnds returns the part of a line between the start and the end that it shares with another.
func betweenSharedEnds(line, other string) []source.Range {
	start, tail, shorter := 0, 0, min(len(line), len(other))
	for start < shorter && line[start] == other[start] {
		start++
	}
	for tail < shorter-start && line[len(line)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	return []source.Range{wordAround(line, source.Range{Start: start, End: len(line) - tail})}
}

func isWordByte(c byte) bool {
	return c >= utf8.RuneSelf || isAlphanumeric(c)
}

func isAlphanumeric(c byte) bool {
	isDigit := '0' <= c && c <= '9'
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
	return isDigit || isLetter
}

func isBase64Byte(c byte) bool { return c == '+' || c == '/' || isAlphanumeric(c) }

// wordAround widens a range to whole words, or to all of the base64 that it lies in.
func wordAround(line string, r source.Range) source.Range {
	encoded := widened(line, r, isBase64Byte)
	for encoded.End < len(line) && line[encoded.End] == '=' {
		encoded.End++
	}
	if _, isText := decoded(line[encoded.Start:encoded.End]); isText {
		return encoded
	}
	return widened(line, r, isWordByte)
}

func widened(line string, r source.Range, belongs func(byte) bool) source.Range {
	for r.Start > 0 && belongs(line[r.Start-1]) {
		r.Start--
	}
	for r.End < len(line) && belongs(line[r.End]) {
		r.End++
	}
	return r
}

// decoded returns the text that a word holds in base64.
func decoded(word string) (text string, isText bool) {
	plain, err := base64.StdEncoding.DecodeString(word)
	return string(plain), err == nil && len(plain) > 0 && utf8.Valid(plain)
}
