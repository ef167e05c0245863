package values

import (
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// MeansBoolean returns the boolean that people mean by a word such as "yes" or "0", in any case.
func MeansBoolean(text string) (meant, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

var decimal = lazyregexp.New(`^[+-]?(\d+\.?\d*|\.\d+)$`)

// IsDecimal reports whether text is a number in digits, with at most a sign and a point.
func IsDecimal(text string) bool { return decimal.MatchString(text) }
