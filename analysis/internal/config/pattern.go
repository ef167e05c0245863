package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// A Pattern is a text with placeholders, such as clusters/<cluster>/values.yaml.
type Pattern string

// Bindings gives placeholders their texts, by their names.
type Bindings map[string]string

var placeholder = lazyregexp.New(`<([A-Za-z][\w-]*)>`)

// Names lists the placeholders in their order, each once.
func (p Pattern) Names() (names []string) {
	for _, m := range placeholder.FindAllStringSubmatch(string(p), -1) {
		if !slices.Contains(names, m[1]) {
			names = append(names, m[1])
		}
	}
	return names
}

// Fill puts the texts in the place of their placeholders. Other placeholders stay.
func (p Pattern) Fill(bound Bindings) string {
	return placeholder.ReplaceAllStringFunc(string(p), func(written string) string {
		if text, ok := bound[strings.Trim(written, "<>")]; ok {
			return text
		}
		return written
	})
}

// Matcher returns a function that adds, to a copy of bound, the texts with which the pattern gives a path.
// A placeholder stands for a part of one name that does not begin with a dot.
func (p Pattern) Matcher(bound Bindings) func(path string) (Bindings, bool) {
	var names []string
	// QuoteMeta leaves placeholders as they are.
	expression := regexp.MustCompile("^" + placeholder.ReplaceAllStringFunc(regexp.QuoteMeta(string(p)), func(written string) string {
		name := strings.Trim(written, "<>")
		if text, ok := bound[name]; ok {
			return regexp.QuoteMeta(strings.ToValidUTF8(text, "\ufffd"))
		}
		names = append(names, name)
		return `([^/.][^/]*?)`
	}) + "$")
	return func(path string) (Bindings, bool) {
		texts := expression.FindStringSubmatch(path)
		if texts == nil {
			return nil, false
		}
		all := Bindings{}
		maps.Copy(all, bound)
		for i, name := range names {
			all[name] = texts[i+1]
		}
		return all, p.Fill(all) == path // A placeholder that is repeated has one text.
	}
}
