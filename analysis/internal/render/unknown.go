package render

import (
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// UnknownText takes the place of an unknown value for Helm, which knows only real ones.
const UnknownText = "valuesls-unknown"

// WithStandIns returns values that Helm's engine and schemas can take.
func WithStandIns(user values.Map) values.Map { return values.ReplaceUnknown(user, UnknownText) }

// HoldsStandIn reports whether something that Helm gave back was made from a
// stand-in for an unknown or random value. Nothing is known about it.
func HoldsStandIn(v any) bool {
	text := strings.ToLower(fmt.Sprint(v))
	return strings.Contains(text, UnknownText) || strings.Contains(text, StandInText)
}

// RevealUnknown replaces the stand-ins for unknown values in text that Helm gave back.
func RevealUnknown(text, with string) string { return strings.ReplaceAll(text, UnknownText, with) }
