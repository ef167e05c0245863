package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/releases"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Finding is one mistake, or one reason that something went unchecked.
type Finding struct {
	// Place is zero for a finding about the whole release.
	releases.Place
	Rule     string
	Severity Severity
	Message  string
	Related  []Related

	Layer     *releases.Layer // that holds the value, if it is about one
	Path      values.Path
	Proposals []Proposal // not yet verified; the likeliest first

	Sensitive bool // its lines hold a secret
	Partial   bool // it says that something went unchecked
	Fetchable bool // a download would settle it
	// Unanimous marks a finding that holds only if every release that reads the file has it.
	Unanimous bool
}

// Related is a place that proves a finding.
type Related struct {
	releases.Place
	Message string
}

// Proposal is a way to mend a finding: changes to its layer, or else edits by file.
type Proposal struct {
	Title   string
	Changes []values.Change
	Edits   map[string][]source.Edit
	// Respelling reports that it writes the same value another way, so that it is no guess.
	Respelling bool
	// LastResort marks a proposal that throws the user's text away or edits the chart. It is never the preferred one.
	LastResort bool

	// rule and must name the mistake, should this proposal turn out to mend it: "must be quoted".
	rule, must string
}

func changesOf(proposals []Proposal) [][]values.Change {
	changes := make([][]values.Change, len(proposals))
	for i, p := range proposals {
		changes[i] = p.Changes
	}
	return changes
}
