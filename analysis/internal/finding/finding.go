// Package finding holds what valuesls has to say about the user's text: a
// [Finding], and the [Suggestion] of a fix for it.
package finding

import (
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Finding is one mistake, or one reason that something went unchecked.
type Finding struct {
	// Span is zero for a finding about a whole release.
	source.Span
	Code     string
	Severity Severity // zero stands for the usual one of its rule
	Message  string
	Related  []Related
	// Suggestions are not verified yet. The likeliest comes first.
	Suggestions []Suggestion

	// Layer and Path name the value that it is about, if there is one.
	Layer *release.Layer
	Path  values.Path
	// MaskedPath is shown instead of Path, if the last key of that may hold a secret.
	MaskedPath values.Path

	// Harmless is the part of its line that is known to hold no secret, and so may be shown.
	Harmless source.Span
	// BeforeCluster reports an error that Helm or a schema finds, and so one without a refused field in the manifests.
	BeforeCluster bool

	Absent    bool // it is about something that the value lacks
	Sensitive bool // its lines hold a secret
	Partial   bool // it says that something went unchecked
	Fetchable bool // a download would settle it
	// Cause says why something went unchecked, and Subjects name what did, such as charts or kinds.
	Cause    *values.Cause
	Subjects []phrase.Text
	// Unanimous marks a finding that holds only if every release that reads the line has it.
	Unanimous bool
	// Novelty is set only in a comparison with a Git revision.
	Novelty Novelty
}

// Novelty says whether a release had a finding at a revision. For several releases, the greatest counts.
type Novelty int8

// The novelties.
const (
	Old       Novelty = iota - 1
	Undecided         // the release is new, or the finding is about a file
	New
)

// DuplicateKey is the code of a key that a map has twice.
const DuplicateKey = "duplicate-key"

// UncheckedUpgrade is the code of a comparison that cannot be made.
const UncheckedUpgrade = "unchecked-upgrade"

// The codes of the findings that arise while a deploy tool's file or the
// settings are read. The rule of each code says what it means and how severe it is.
const (
	YAMLSyntax             = "yaml-syntax"
	SetSyntax              = "set-syntax"
	HostSyntax             = "host-syntax"
	IgnoredValues          = "ignored-values"
	UnreadEnvironmentValue = "unread-environment-value"
	UnrenderedTemplate     = "unrendered-template"
	MissingFile            = "missing-file"
	InvalidConfig          = "invalid-config"
)

// The codes that the verification of a fix treats specially.
const (
	WrongShape        = "wrong-shape"
	UnknownField      = "unknown-field"
	ConflictingValues = "conflicting-values"
)

// Related is a place that proves a finding.
type Related struct {
	source.Span
	Message string
}
