package schemagen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// describe adds what editors show of each key. None of it refuses a value.
func describe(root node, in *instance.Instance, keys []*key) {
	secrets := secretDefaults(in, keys)
	for _, k := range keys {
		schema, doc, choices := at(root, k.path), in.Comment(k.path), []any(nil)
		for s, entry := range in.SchemaEntries(k.path) {
			// The chart's own schema is what this one replaces. To read it would carry stale text from run to run.
			if isReplaced := len(s.Part.Prefix) == 0 && !s.Extra; !isReplaced {
				doc, choices = cmp.Or(doc, entry.Doc), append(choices, entry.Choices...)
			}
		}
		if doc != "" {
			schema["description"] = doc
		}
		if isPlain(k.def) && !slices.ContainsFunc(scalarsOf(k.def), func(v any) bool { return secrets[v] }) {
			schema["default"] = k.def
		}
		for _, word := range k.words {
			if !secrets[word] && !slices.Contains(choices, any(word)) {
				choices = append(choices, word)
			}
		}
		if len(choices) > 0 {
			schema["examples"] = choices
		}
	}
}

// secretDefaults returns the scalars that are a secret under some key, since a YAML alias may repeat one under another.
func secretDefaults(in *instance.Instance, keys []*key) map[any]bool {
	secrets := map[any]bool{}
	for _, k := range keys {
		name, _ := in.Default(k.path.Parent().Child("name"))
		variable, _ := name.(string)
		isSecretVariable := k.path.Key() == "value" && instance.LineNamesSecret([]byte(variable+"="), 0)
		kind, _ := in.Default(k.path.Parent().Parent().Child("kind"))
		for _, v := range scalarsOf(k.def) {
			text, _ := v.(string)
			landsInSecret := text != "" && (isSecretVariable || kind == "Secret")
			if in.Hides(k.path, v) || holdsCredentials(text) || landsInSecret {
				secrets[v] = true
			}
		}
	}
	return secrets
}

var userInURL = lazyregexp.New(`:[^/\s:]+@`)

// holdsCredentials reports a text such as "--password=x" or "postgres://user:x@host".
func holdsCredentials(text string) bool {
	return userInURL.MatchString(text) || instance.LineNamesSecret([]byte(text), 0)
}

// scalarsOf returns a scalar, or the scalars directly in a list.
func scalarsOf(v any) []any {
	list, isList := v.([]any)
	if !isList {
		list = []any{v}
	}
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool { return values.TypeOf(item).Collection() })
}

// isPlain reports a default that is worth showing, and has no room to hide a secret: one line, or a list of such.
func isPlain(def any) bool {
	switch v := def.(type) {
	case string:
		return !strings.Contains(v, "\n")
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return values.TypeOf(item).Collection() || !isPlain(item) })
	case values.Map:
		return len(v) == 0
	}
	return def != nil
}
