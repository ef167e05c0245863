package phrase

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

const (
	// MaxValue is the length from which a message names a value instead of repeating it.
	MaxValue = 60
	// MaxError is the length at which a message cuts an error of Helm's or a chart's.
	MaxError = 300
)

// Error words an error that is about a chart or a file, and not about a value.
func Error(err error) Text { return Text(OneLine(err.Error(), MaxError)) }

// Quote puts text in the quotes that need the fewest escapes.
func Quote(text string) string {
	if strings.Contains(text, `"`) && !strings.ContainsAny(text, "'\n") {
		return "'" + text + "'"
	}
	return fmt.Sprintf("%q", text)
}

// Choices lists the scalars among the values that a field allows.
func Choices(choices []any) Text {
	var words []string
	for _, choice := range choices {
		if choice == nil || values.TypeOf(choice).Collection() {
			continue
		}
		if word := yamldoc.Scalar(choice); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return Text(List(words, "or"))
}

// Inline writes a value as YAML on one line.
func Inline(v any) string {
	var items []string
	switch v := v.(type) {
	case values.Map:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, yamldoc.Key(key)+": "+Inline(v[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	case []any:
		for _, item := range v {
			items = append(items, Inline(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case values.Unknown:
		return NotKnown
	}
	return yamldoc.Scalar(v)
}

// NotKnown is shown in the place of an unknown value.
const NotKnown = "(not known here)"

// Brief is like [Inline], but cuts a long value short.
func Brief(v any) string {
	const most = 80
	text := Inline(v)
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "..."
	}
	return text
}
