// Package phrase turns paths, types and values into the words that messages use for them.
package phrase

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Text is a part of a message that holds none of the user's values, and so no secret.
// Keys, types and what the chart's author wrote are such text.
type Text string

// Key calls a value by its key: "port", or "this item of ports".
func Key(p values.Path) Text {
	if key := p.Key(); key != "" {
		return Text(key)
	}
	if len(p) > 1 {
		return "this item of " + Key(p.Parent())
	}
	return "this value"
}

// Path writes a path with dots, and without the escapes of --set.
func Path(p values.Path) Text { return Text(strings.ReplaceAll(p.String(), `\.`, ".")) }

// Paths lists paths as "a.b, c and d".
func Paths(paths []values.Path) Text {
	names := make([]Text, len(paths))
	for i, p := range paths {
		names[i] = Path(p)
	}
	return List(names, "and")
}

// TemplateLine names a template's line without the folders that every template has.
func TemplateLine(file string, line int) Text {
	if _, rest, ok := strings.Cut(file, "/templates/"); ok && path.Dir(rest) != "." {
		return Text(fmt.Sprintf("%s:%d", rest, line))
	}
	return Text(fmt.Sprintf("%s:%d", path.Base(file), line))
}

var typeNames = map[values.Type]Text{
	values.Null: "null", values.Boolean: "true or false", values.Integer: "a whole number", values.Number: "a number",
	values.String: "a string", values.Array: "a list", values.Object: "a map", values.Undetermined: "not known here",
}

// Types names the types that a field takes: "a number or a string".
func Types(types ...values.Type) Text {
	var names []Text
	for _, t := range types {
		goesWithoutSaying := t == values.Null || (t == values.Integer && slices.Contains(types, values.Number))
		if !goesWithoutSaying || len(types) == 1 {
			names = append(names, typeNames[t])
		}
	}
	return List(names, "or")
}

// TypeOf names what a value is.
func TypeOf(v any) Text {
	switch t := values.TypeOf(v); t {
	case values.Boolean:
		return "a boolean"
	case values.Integer:
		return "a number"
	default:
		return typeNames[t]
	}
}

// List joins words as "a, b or c", and cuts a long list short.
func List[Word ~string](words []Word, conjunction Word) (list Word) {
	const most = 8
	if n := len(words); n > most {
		words = append(words[:most-1:most-1], Word(fmt.Sprintf("%d more", n-most+1)))
	}
	for i, word := range words {
		switch i {
		case 0:
			list = word
		case len(words) - 1:
			list += " " + conjunction + " " + word
		default:
			list += ", " + word
		}
	}
	return list
}

// OneLine folds text into one line of at most so many bytes.
func OneLine(text string, most int) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) <= most {
		return text
	}
	for !utf8.RuneStart(text[most]) {
		most--
	}
	return text[:most] + "..."
}
