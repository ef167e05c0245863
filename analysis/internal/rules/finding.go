package rules

import (
	"strings"

	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Finding is one mistake, or one reason that something went unchecked.
type Finding struct {
	// Place is zero for a finding about the whole release.
	source.Span
	Rule     string
	Severity Severity
	Message  string
	Related  []Related

	Layer     *model.Layer // that holds the value, if it is about one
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
	source.Span
	Message string
}

// Proposal is a way to mend a finding: changes to its layer, or else edits by file.
type Proposal struct {
	Title   string
	Changes []values.Change
	Edits   map[string][]source.Edit
	// Respelling reports that it writes the same value another way, so that it is no guess.
	Respelling bool
	// LastResort marks a proposal that throws the user's text away, edits the chart or is one guess among equals. It is never the preferred one.
	LastResort bool

	// rule and lead name the mistake, should this proposal turn out to mend it.
	// lead stands between the value and the reason: "must be quoted:", "is a string, but".
	rule, lead string
}

// sentence words the mistake that the proposal mends.
func (p Proposal) sentence(shown, reason string) string {
	if strings.HasPrefix(p.lead, "must ") {
		return shown + " " + p.lead + " " + reason
	}
	return shown + " " + p.lead + " " + reason + p.advice()
}

// advice turns the title into the end of a message.
func (p Proposal) advice() string {
	if p.Title == "" {
		return ""
	}
	return "; " + strings.ToLower(p.Title[:1]) + p.Title[1:]
}

// offered returns the proposals worth showing, given that the first one works. An exact one needs no alternative.
func offered(proposals []Proposal) []Proposal {
	if len(proposals) > 0 && proposals[0].Respelling {
		return proposals[:1:1]
	}
	return proposals
}

func changesOf(proposals []Proposal) [][]values.Change {
	changes := make([][]values.Change, len(proposals))
	for i, p := range proposals {
		changes[i] = p.Changes
	}
	return changes
}
