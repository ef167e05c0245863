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
	// maxDocuments is how many documents a file may hold.
	maxDocuments = 10_000
	// maxAliasNodes and maxAliasBytes bound what aliases expand to.
	maxAliasNodes = 100_000
	maxAliasBytes = 4 * source.MaxFileSize
	// maxRecoveryBytes bounds the text that is read again to recover from syntax errors.
	maxRecoveryBytes = 4 << 20
	// maxMerges is how many documents or duplicate keys one change joins. Each needs the file to be read again.
	maxMerges = 100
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

// usage is what the documents of a file have used so far of the limits that they share.
type usage struct{ documents, aliasNodes, recoveryBytes int }

// readWithin reads the next document of a file, and adds it to used.
func (r *reader) readWithin(text string, used *usage) (*parsedDoc, *SyntaxError) {
	used.documents++
	switch {
	case used.documents > maxDocuments:
		return r.empty(text), limitError(r.span.marker, "the file holds more than the limit of %d documents", maxDocuments)
	case used.aliasNodes > maxAliasNodes:
		return r.empty(text), tooManyAliases(r.span.marker)
	case used.recoveryBytes > maxRecoveryBytes: // the file already has its error
		if p, _ := r.read(text); p != nil {
			used.aliasNodes += p.aliasNodes()
			return p, nil
		}
		return r.empty(text), nil
	}
	p, err := r.readOrRecover(text)
	if err != nil {
		used.recoveryBytes += r.bytesRead + len(text) // recovery copies the documents above too
	}
	used.aliasNodes += p.aliasNodes()
	return p, err
}

// aliasNodes counts the values that aliases repeat.
func (p *parsedDoc) aliasNodes() (count int) {
	if findIndicator(p.text, '*', p.span.Start) < 0 {
		return 0
	}
	for n := range p.root.All() {
		if n.Origin != nil {
			count++
		}
	}
	return count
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
