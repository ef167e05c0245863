package completion

import (
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// deprecation matches documentation that calls its own key deprecated, and not "Replaces the deprecated x".
var deprecation = lazyregexp.New(`(?i:(^|[.\n(\[]\s*)[\W_]*deprecated(\s*([-:.,;!)\]*\n]|$)|\s+(in|since|as of|use|please)\b))` +
	`|^\W*DEPRECATED\b` +
	`|(?i:\bthis (\w+ )?(is|has been) (now )?deprecated)`)

func (r Request) isDeprecated(c candidate) bool {
	for _, entry := range r.SchemaEntries(c.Path) {
		if entry.Deprecated {
			return true
		}
	}
	wasDropped := c.reads.isOnlyWarnedOf && !r.Declares(c.Path) && len(r.Keys(c.Path)) == 0
	return wasDropped || saysDeprecated(c.Label, c.Doc)
}

func saysDeprecated(key, doc string) bool {
	lower := strings.ToLower(doc)
	if !strings.Contains(lower, "deprecated") {
		return false
	}
	return deprecation.MatchString(doc) || strings.HasPrefix(strings.ReplaceAll(lower, "`", ""), strings.ToLower(key)+" is deprecated")
}
