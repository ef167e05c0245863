package yamldoc

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// The limits lie far above real files: the largest public charts have about
// 5,000 values, nested 15 deep.
const (
	// maxDepth is how deeply maps and lists may nest.
	maxDepth = 200
	// maxNodes is how many values a file may hold. The work is linear, so all
	// of them may be keys of one map.
	maxNodes = 250_000
	// maxAliasNodes and maxAliasBytes bound what the aliases of a document expand to.
	maxAliasNodes = 100_000
	maxAliasBytes = 4 * source.MaxFileSize
	// maxSalvageBytes bounds the text that is read again in search of what a broken document can keep.
	maxSalvageBytes = 4 << 20
)

func limitError(at source.Range, format string, limit int) *SyntaxError {
	return &SyntaxError{Range: at, Message: fmt.Sprintf(format, limit), Limit: true}
}

func tooDeep(at source.Range) *SyntaxError {
	return limitError(at, "maps and lists are nested deeper than the limit of %d levels", maxDepth)
}

func tooManyAliases(at source.Range) *SyntaxError {
	return limitError(at, "aliases repeat too much text: the limit is %d values, and Helm allows fewer in a small file", maxAliasNodes)
}

// checkSize refuses a text that is too large to hand to any parser. It counts
// the marks that can start a value, wherever they stand.
func checkSize(text []byte) *SyntaxError {
	if len(text) > source.MaxFileSize {
		return limitError(source.Range{}, "the file is larger than the limit of %d MiB", source.MaxFileSize>>20)
	}
	if len(text) <= maxNodes {
		return nil
	}
	nodes := 0
	for i, c := range text {
		last := i+1 == len(text) || isSpace(text[i+1])
		if c == ',' || c == '[' || c == '{' || last && bytes.IndexByte([]byte(":-?"), c) >= 0 {
			nodes++
		}
	}
	if nodes > maxNodes {
		return limitError(source.Range{}, "the file holds more than the limit of %d values", maxNodes)
	}
	return nil
}

// findIndicator returns the offset of the first mark ('&' or '*') from i on that can start an anchor or alias, or -1.
func findIndicator(text string, mark byte, i int) int {
	for ; ; i++ {
		n := strings.IndexByte(text[i:], mark)
		if n < 0 {
			return -1
		}
		i += n
		if nameEnd(text, i+1) > i+1 && (startsLine(text, i) || strings.IndexByte(" \t[{,:", text[i-1]) >= 0) {
			return i
		}
	}
}

// nameEnd returns the end of the anchor name that starts at i.
func nameEnd(text string, i int) int {
	for i < len(text) && (isLetter(text[i]) || isDigit(text[i]) || text[i] == '-' || text[i] == '_') {
		i++
	}
	return i
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
