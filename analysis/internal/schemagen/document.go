package schemagen

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// draft is the newest that every Helm since 3.0 reads.
const draft = "http://json-schema.org/draft-07/schema#"

// A clause is a rule for a key, with the conditions under which it holds.
type clause struct {
	path       values.Path
	rule       node
	conditions []condition
}

// write puts the documentation of the keys and the rules of their landings into one schema.
func write(in *instance.Instance, keys []*key, landings []*landing) ([]byte, error) {
	d := newDefinitions()
	root := node{"$schema": draft, "$comment": "Written by valuesls schema.", "title": "Values of " + in.Chart.Helm.Name(), "type": "object"}
	describe(root, in, keys)

	sections := map[string]node{}
	for _, c := range d.clauses(landings) {
		if len(c.conditions) == 0 {
			add(at(root, c.path), "allOf", c.rule)
			continue
		}
		// An editor sees one file without the defaults, so the conditions seldom hold there. This lets it complete all the same.
		if own := at(root, c.path); own["anyOf"] == nil {
			own["anyOf"] = []any{c.rule, true}
		}
		title := titleOf(c.conditions)
		if sections[title] == nil {
			sections[title] = node{"$comment": title, "if": d.allHold(c.conditions), "then": node{}}
		}
		add(at(sections[title]["then"].(node), c.path), "allOf", c.rule)
	}
	var conditional []any
	for _, title := range slices.Sorted(maps.Keys(sections)) {
		conditional = append(conditional, sections[title])
	}
	return format(root, conditional, d.usedBy([]any{root, conditional}))
}

// format indents the keys, which people read. Each conditional rule and each definition takes one line, which saves a third of the size.
func format(root node, conditional []any, definitions node) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	text.Truncate(text.Len() - len("\n}\n"))
	var rules, named []string
	for _, rule := range conditional {
		rules = append(rules, jsonOf(rule))
	}
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		named = append(named, jsonOf(name)+": "+jsonOf(definitions[name]))
	}
	if len(rules) > 0 { // an empty allOf is not valid
		fmt.Fprintf(&text, ",\n \"allOf\": [\n  %s\n ]", strings.Join(rules, ",\n  "))
	}
	if len(named) > 0 {
		fmt.Fprintf(&text, ",\n \"definitions\": {\n  %s\n }", strings.Join(named, ",\n  "))
	}
	text.WriteString("\n}\n")
	return text.Bytes(), nil
}

// maxClauses bounds the sets of conditions that are kept for one rule of one key.
const maxClauses = 3

// clauses returns the rules of the landings, without those that another implies.
func (d *definitions) clauses(landings []*landing) (all []clause) {
	slices.SortStableFunc(landings, func(a, b *landing) int { return cmp.Or(a.id-b.id, len(a.conditions)-len(b.conditions)) })
	kept := map[string][]clause{}
	for _, l := range landings {
		c := clause{l.path, d.rule(l), l.conditions}
		id := l.path.String() + jsonOf(c.rule)
		if c.rule != nil && len(kept[id]) < maxClauses && !slices.ContainsFunc(kept[id], c.needsAllOf) {
			kept[id], all = append(kept[id], c), append(all, c)
		}
	}
	return all
}

func (c clause) needsAllOf(other clause) bool {
	return len(appendNew(slices.Clip(c.conditions), other.conditions...)) == len(c.conditions)
}

func titleOf(conditions []condition) string {
	var names []string
	for _, c := range conditions {
		names = append(names, c.String())
	}
	slices.Sort(names)
	return "If " + strings.Join(names, " and ")
}

// allHold returns a schema that the merged values match if they meet the conditions.
func (d *definitions) allHold(conditions []condition) node {
	var tests []any
	for _, c := range slices.SortedFunc(slices.Values(conditions), func(a, b condition) int { return cmp.Compare(a.String(), b.String()) }) {
		test := node{"const": c.value}
		switch c.test {
		case isTrue:
			test = node{"not": d.empty()}
		case isFalse:
			test = d.empty()
		case differs:
			test = node{"not": test}
		}
		for _, step := range slices.Backward(c.path) {
			test = node{"properties": node{step.(string): test}}
			if !c.holds(nil) {
				test["type"], test["required"] = "object", []any{step}
			}
		}
		tests = append(tests, d.shared(c.String(), test))
	}
	return node{"allOf": tests}
}

// at returns the schema of a key, and adds it if need be.
func at(schema node, path values.Path) node {
	for _, step := range path {
		schema = child(child(schema, "properties"), step.(string))
	}
	return schema
}

func child(parent node, name string) node {
	if parent[name] == nil {
		parent[name] = node{}
	}
	return parent[name].(node)
}

func add(schema node, keyword string, item node) {
	list, _ := schema[keyword].([]any)
	schema[keyword] = append(list, item)
}
