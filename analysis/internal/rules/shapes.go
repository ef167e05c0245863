package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// otherShape reports whether there is a default, and it or the value is a map or list that the other is not.
func otherShape(def, value any) bool {
	a, b := values.TypeOf(def), values.TypeOf(value)
	return def != nil && a != b && (a.Collection() || b.Collection())
}

// reshapings proposes the user's value in another shape, with all that it says kept.
func (e *exam) reshapings(s site, want values.Type, fault values.Violation) (proposals []Proposal) {
	add := func(value any, as string) {
		if values.TypeOf(value) == want && values.Truthy(value) && !values.Equal(value, s.Value) {
			proposals = append(proposals, Proposal{
				Title: "Write it as " + as, Changes: []values.Change{values.SetTo(s.path, value)},
				rule: WrongShape, lead: "must be " + as + ":",
			})
		}
	}
	fields := slices.Concat(fault.ItemFields, e.Keys(s.path), e.Keys(s.path.Child(0)))
	named := slices.Contains(fields, "name")
	switch value := s.Value.(type) {
	case nil:
	case values.Map:
		if want == values.String {
			proposals = append(proposals, joinedKey(s)...)
			add(nameOnly(value), "the name alone")
			if def, _ := e.Default(s.path); values.TypeOf(def) == values.String && len(proposals) == 0 && (len(fault.Path) == 0 || e.Uses(s.path)&tmplindex.Templated != 0 || def == "") {
				add(yamldoc.Marshal(value), "a block of text")
			}
			return proposals
		}
		oneItem := slices.ContainsFunc(fields, func(field string) bool { return value[field] != nil }) || value["name"] != nil || value["key"] != nil
		if !oneItem {
			add(pairsOf(s.Node), "a list of name and value pairs")
		}
		add([]any{value}, "a list")
	case []any:
		add(tableOf(value), "a map")
		add(eachItem(value, nameOnly), "a list of names")
		if named {
			add(eachItem(value, withName), "a list of maps with a name")
		}
		if len(value) == 1 {
			add(value[0], typeOf(value[0]))
		} else {
			add(commaSeparated(value), "one string with commas")
		}
	default:
		if text, ok := value.(string); ok {
			parsed := yamldoc.Parse([]byte(text))
			if inner := parsed.Documents[0].Root.Value; parsed.Err == nil && values.TypeOf(inner).Collection() {
				add(inner, typeOf(inner)+", not a string")
				return proposals
			}
			add(tableOf(split(text)), "a map")
			add(split(text), "a list")
		} else {
			add([]any{value}, "a list")
		}
		if _, isSwitch := value.(bool); isSwitch && slices.Contains(fields, "enabled") {
			add(values.Map{"enabled": value}, "a map with the key enabled")
		} else if named {
			add(withName(value), "a map with a name")
			add([]any{withName(value)}, "a list of maps with a name")
		}
	}
	return proposals
}

func split(text string) (items []any) {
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
		if words[i] = fmt.Sprint(item); values.TypeOf(item).Collection() {
			return ""
		}
	}
	return strings.Join(words, ",")
}

// pairsOf turns a map into the list that a container's env takes, in the order written.
func pairsOf(table *values.Node) (pairs []any) {
	for _, entry := range table.Children {
		pair := values.Map{"name": entry.Step}
		switch value := entry.Value.(type) {
		case values.Map:
			maps.Copy(pair, value)
		case []any, nil:
			return nil
		default:
			pair["value"] = site{Node: entry}.typed()
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// tableOf turns name and value pairs, KEY=value strings or one-key maps into a map. It returns nil if anything would be lost.
func tableOf(items []any) values.Map {
	table := values.Map{}
	for _, item := range items {
		var key string
		switch item := item.(type) {
		case string:
			name, value, ok := strings.Cut(item, "=")
			if !ok {
				return nil
			}
			key, table[name] = name, value
		case values.Map:
			if value, ok := item["value"]; ok && len(item) == 2 {
				key, _ = item["name"].(string)
				table[key] = value
			} else if len(item) == 1 {
				maps.Copy(table, item)
				continue
			}
		}
		if key == "" {
			return nil
		}
	}
	if len(table) != len(items) {
		return nil
	}
	return table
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

// joinedKey proposes one key with dots for a chain of maps, as --set makes of an annotation's name.
func joinedKey(s site) []Proposal {
	var changes []values.Change
	for leaf := range s.All() {
		path := leaf.Path()
		if path.InList() {
			return nil
		}
		if len(leaf.Children) > 0 {
			continue
		}
		to := s.path.Parent().Child(strings.Trim(dotted(path[len(s.path)-1:]), `"'`))
		changes = append(changes, values.MoveTo(path, to))
		if t := values.TypeOf(leaf.Value); t.Numeric() || t == values.Boolean {
			changes = append(changes, values.SetTo(to, site{Node: leaf}.typed()))
		}
	}
	// Without a slash, as in example.com/role, a nested map is more likely meant as one.
	if len(changes) == 0 || !strings.Contains(changes[0].To.Key(), "/") && s.layer.Route == model.File {
		return nil
	}
	return []Proposal{{
		Title: "Make " + changes[0].To.Key() + " one key", Changes: changes, Respelling: true,
		rule: WrongShape, lead: "became a map, as each dot in a name opens one:",
	}}
}
