package finding

import (
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Suggestion is a possible fix: changes to the layer of its finding, or else edits of text.
type Suggestion struct {
	// Title holds none of the user's values. TitleWithValue, if it is set,
	// takes its place where the value may be shown.
	Title, TitleWithValue string

	Changes []values.Change
	Edits   source.Edits

	Kind Kind
	// Shape is what a [Reshape] makes of the value, such as "a list of names".
	Shape phrase.Text
	// SameValue reports that it writes the same value another way, so that it is no guess.
	SameValue bool
	// LastResort marks a suggestion that throws the user's text away, edits the
	// chart, or is one guess among equals. It is never the preferred one.
	LastResort bool
}

// Kind says what a suggestion does. One that clears a rejection thereby shows what the mistake was.
type Kind uint8

// The kinds of suggestion, each with an example.
const (
	Other           Kind = iota // says nothing about the mistake
	Quote                       // 4 becomes "4"
	QuoteInside                 // "a #b" becomes '"a #b"'
	AddSuffix                   // 0.5 becomes 500m
	AddUnit                     // 30 becomes 30s
	ToNumber                    // "0.5" becomes 0.5
	ToInteger                   // 45s becomes 45
	ToOctal                     // 755 becomes 0755
	OtherNumberKind             // the entry moves between --set and a values file
	ToBoolean                   // "true" becomes true
	SwitchOff                   // "false" becomes false, where a template tests it
	ToNull                      // nil becomes null
	KeepDefault                 // a null is removed
	Reshape                     // a map becomes a list of names and values
	JoinKey                     // example: {com/role: a} becomes example.com/role: a
	Escape                      // {{ .Status }} is hidden from tpl
)
