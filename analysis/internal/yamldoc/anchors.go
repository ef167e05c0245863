package yamldoc

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// findIndicator returns the offset of the first mark ('&' or '*') from i on that can start an anchor or alias, or -1.
func findIndicator(text string, mark byte, i int) int {
	for ; ; i++ {
		n := strings.IndexByte(text[i:], mark)
		if n < 0 {
			return -1
		}
		i += n
		hasName := nameEnd(text, i+1) > i+1
		if hasName && (startsLine(text, i) || isOneOf(text[i-1], " \t[{,:")) {
			return i
		}
	}
}

// nameEnd returns the end of the anchor name that starts at i.
func nameEnd(text string, i int) int {
	for i < len(text) && isNameChar(text[i]) {
		i++
	}
	return i
}

func isNameChar(c byte) bool { return isLetter(c) || isDigit(c) || isOneOf(c, "-_") }

// mayHaveAnchorOrAlias reports whether text can hold either from i on.
func mayHaveAnchorOrAlias(text string, i int) bool {
	return findIndicator(text, '&', i) >= 0 || findIndicator(text, '*', i) >= 0
}

// holdsUsedAnchor reports whether r holds an anchor that an alias after it uses.
func (p *parsedDoc) holdsUsedAnchor(r source.Range) bool {
	definedInRange := map[string]bool{} // by name, as a later anchor replaces an earlier one
	for e := range p.syntax.all() {
		if !e.anchor.Empty() {
			definedInRange[slice(p.text, e.anchor)[1:]] = r.Start <= e.anchor.Start && e.anchor.End <= r.End
		}
		if e.kind == aliasElement && e.Start >= r.End && definedInRange[slice(p.text, e.Range)[1:]] {
			return true
		}
	}
	return false
}
