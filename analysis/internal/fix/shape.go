package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Reshape suggests the user's value as another type, with all that it says kept.
func Reshape(v instance.Value, want values.Type) []finding.Suggestion {
	return reshape(v, want, values.Violation{})
}

func reshape(v instance.Value, want values.Type, violation values.Violation) []finding.Suggestion {
	r := reshaper{Value: v, want: want}
	r.fields = slices.Concat(violation.ItemFields, v.Instance.Keys(v.Path), v.Instance.Keys(v.Path.Child(0)))
	switch value := v.Value.(type) {
	case nil:
	case values.Map:
		if want == values.String {
			r.mapToString(value, len(violation.Path) > 0)
		} else {
			r.mapToList(value)
		}
	case []any:
		r.fromList(value)
	default:
		r.fromScalar(value)
	}
	return r.suggestions
}

type reshaper struct {
	instance.Value
	want        values.Type
	fields      []string // that the wanted map, or an item of the wanted list, may have
	suggestions []finding.Suggestion
}

// add suggests a value if it has the wanted type.
func (r *reshaper) add(value any, shape phrase.Text) {
	if values.TypeOf(value) != r.want || !values.Truthy(value) || values.Equal(value, r.Node.Value) {
		return
	}
	s := Change(fmt.Sprintf("Write it as %s", shape), values.SetTo(r.Path, value))
	s.Kind, s.Shape = finding.Reshape, shape
	r.suggestions = append(r.suggestions, s)
}

func (r *reshaper) mapToString(table values.Map, inTypedField bool) {
	r.suggestions = joinKey(r.Value)
	r.add(nameOnly(table), "the name alone")
	if len(r.suggestions) > 0 || values.TypeOf(r.Default()) != values.String {
		return
	}
	// A field such as an image takes a word, and no YAML. Text for tpl, or with an empty default, may be a file.
	if !inTypedField || r.IsUsed(tmplindex.Templated) || r.Default() == "" {
		r.add(yamldoc.Marshal(table), "a block of text")
	}
}

func (r *reshaper) mapToList(table values.Map) {
	isOneItem := slices.ContainsFunc(append([]string{"name", "key"}, r.fields...), func(field string) bool { return table[field] != nil })
	if !isOneItem {
		r.add(pairsOf(r.Value), "a list of name and value pairs")
	}
	r.add([]any{table}, "a list")
}

func (r *reshaper) fromList(items []any) {
	r.add(tableOf(items), "a map")
	r.add(eachItem(items, nameOnly), "a list of names")
	if slices.Contains(r.fields, "name") {
		r.add(eachItem(items, withName), "a list of maps with a name")
	}
	if len(items) == 1 {
		r.add(items[0], phrase.TypeOf(items[0]))
	} else {
		r.add(commaSeparated(items), "one string with commas")
	}
}

func (r *reshaper) fromScalar(value any) {
	if text, isText := value.(string); isText {
		parsed := yamldoc.Parse([]byte(text))
		if inner := parsed.Documents[0].Root.Value; parsed.Err == nil && values.TypeOf(inner).Collection() {
			r.add(inner, phrase.TypeOf(inner)+", not a string")
			return
		}
		r.add(tableOf(splitAtCommas(text)), "a map")
		r.add(splitAtCommas(text), "a list")
	} else {
		r.add([]any{value}, "a list")
	}
	switch {
	case r.Type() == values.Boolean && slices.Contains(r.fields, "enabled"):
		r.add(values.Map{"enabled": value}, "a map with the key enabled")
	case slices.Contains(r.fields, "name"):
		r.add(withName(value), "a map with a name")
		r.add([]any{withName(value)}, "a list of maps with a name")
	}
}

func splitAtCommas(text string) (items []any) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func commaSeparated(items []any) string {
	words := make([]string, len(items))
	for i, item := range items {
		if values.TypeOf(item).Collection() {
			return ""
		}
		words[i] = fmt.Sprint(item)
	}
	return strings.Join(words, ",")
}

// pairsOf turns a map into the list that a container's env takes, in the order written.
func pairsOf(table instance.Value) (pairs []any) {
	for _, entry := range table.Children {
		pair := values.Map{"name": entry.Step}
		switch value := entry.Value.(type) {
		case values.Map:
			maps.Copy(pair, value)
		case []any, nil:
			return nil
		default:
			pair["value"] = table.Entry(entry).AsTyped()
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// tableOf turns a list of entries into a map. It returns nil if anything would be lost.
func tableOf(items []any) values.Map {
	table := values.Map{}
	for _, item := range items {
		key, value := entryOf(item)
		if _, repeated := table[key]; repeated || key == "" {
			return nil
		}
		table[key] = value
	}
	return table
}

// entryOf reads an item in any of these forms, or returns no key:
//
//   - MODE=fast
//   - {name: MODE, value: fast}
//   - {MODE: fast}
func entryOf(item any) (key string, value any) {
	switch item := item.(type) {
	case string:
		if key, value, ok := strings.Cut(item, "="); ok {
			return key, value
		}
	case values.Map:
		if value, ok := item["value"]; ok && len(item) == 2 {
			key, _ = item["name"].(string)
			return key, value
		}
		for key, value := range item {
			if len(item) == 1 {
				return key, value
			}
		}
	}
	return "", nil
}

func eachItem(items []any, convert func(any) any) []any {
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func withName(item any) any {
	if values.TypeOf(item) == values.String {
		return values.Map{"name": item}
	}
	return item
}

func nameOnly(item any) any {
	if table, ok := item.(values.Map); ok && len(table) == 1 && table["name"] != nil {
		return table["name"]
	}
	return item
}

// joinKey suggests one key with dots for the chain of maps that `--set annotations.example.com/role=web` makes.
func joinKey(v instance.Value) []finding.Suggestion {
	var changes []values.Change
	for node := range v.All() {
		leaf := instance.Value{Node: node, Path: node.Path()}
		if leaf.Path.InList() {
			return nil
		}
		if len(leaf.Children) > 0 {
			continue
		}
		to := v.Path.Parent().Child(strings.Trim(string(phrase.Path(leaf.Path[len(v.Path)-1:])), `"'`))
		changes = append(changes, values.MoveTo(leaf.Path, to))
		if t := leaf.Type(); t.Numeric() || t == values.Boolean {
			changes = append(changes, values.SetTo(to, leaf.AsTyped()))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	key := changes[0].To.Key()
	if v.Layer.Route == release.File && !strings.Contains(key, "/") {
		return nil // in a file, a nested map is more likely meant as one
	}
	s := Change("Make "+key+" one key", changes...)
	s.Kind, s.SameValue = finding.JoinKey, true
	return []finding.Suggestion{s}
}
