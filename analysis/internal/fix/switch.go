package fix

import (
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Switch suggests turning switches on or off.
func Switch(on bool, switches ...values.Path) finding.Suggestion {
	s := finding.Suggestion{Title: fmt.Sprintf("Set %s to %t", phrase.Paths(switches), on)}
	for _, path := range switches {
		s.Changes = append(s.Changes, values.SetTo(path, on))
	}
	return s
}
