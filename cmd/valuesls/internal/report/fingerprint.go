package report

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// fingerprintName has a version, which must rise with any change to how fingerprints are made.
const fingerprintName = "valuesls/v1"

// listIndex matches an index in a key's path, which changes when an item is inserted above.
var listIndex = lazyregexp.New(`\[\d+\]`)

// fingerprints returns what identifies each diagnostic from one run to the next: its rule, file and key, and its number among
// those that share these. Neither the message nor the line's text counts, as a short secret can be guessed from its hash.
func (r *Report) fingerprints() []string {
	all, counts := make([]string, len(r.Diagnostics)), map[string]int{}
	for i, d := range r.Diagnostics {
		file, ok := r.inRepository(d.file)
		if !ok {
			file = filepath.Base(d.file) // The folder differs between machines.
		}
		identity := fmt.Sprintf("%s\x00%s\x00%s", d.Rule, file, listIndex.ReplaceAllString(d.Key, "[]"))
		counts[identity]++
		sum := sha256.Sum256([]byte(identity))
		all[i] = fmt.Sprintf("%x:%d", sum[:16], counts[identity])
	}
	return all
}
