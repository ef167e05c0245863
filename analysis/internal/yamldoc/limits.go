package yamldoc

import (
	"fmt"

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
	// maxRecoveryBytes bounds the text that is read again to recover from syntax errors.
	maxRecoveryBytes = 4 << 20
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

// checkSize rejects a text that is too large to hand to any parser. It counts
// the indicators that can start a value, wherever they stand.
func checkSize(text []byte) *SyntaxError {
	if len(text) > source.MaxFileSize {
		return limitError(source.Range{}, "the file is larger than the limit of %d MiB", source.MaxFileSize>>20)
	}
	if len(text) <= maxNodes {
		return nil
	}
	nodes := 0
	for i, c := range text {
		switch c {
		case ',', '[', '{':
			nodes++
		case ':', '-', '?':
			if i+1 == len(text) || isSpace(text[i+1]) {
				nodes++
			}
		}
	}
	if nodes > maxNodes {
		return limitError(source.Range{}, "the file holds more than the limit of %d values", maxNodes)
	}
	return nil
}
