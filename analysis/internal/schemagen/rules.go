package schemagen

import (
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// The patterns keep to what both Go and JavaScript read. Each takes a little more than Kubernetes does.
const (
	templatePattern = `\{\{`
	// yamlPattern finds what YAML does not read as plain text: quotes, comments, collections, outer spaces and null.
	yamlPattern    = `["'#\n]|^[\s!&*|>{\[]|\s$|^(~|null|Null|NULL)$`
	numberPattern  = `^[-+]?(0[xXoObB][0-9a-fA-F_]+|[0-9_]*\.?[0-9_]*([eE][-+]?[0-9]+)?)$`
	booleanPattern = `^([yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$`
)

var syntaxPatterns = map[kube.Syntax]string{
	kube.QuantitySyntax: `^\s*[-+]?[0-9]*\.?[0-9]*([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9.]+)?\s*$`,
	kube.DNSLabel:       `^[-a-z0-9]{0,63}$`,
	kube.DNSSubdomain:   `^[-.a-z0-9]{0,253}$`,
	kube.LabelValue:     `^[-._a-zA-Z0-9]{0,63}$`,
}

var emptyValues = []any{nil, false, 0, "", []any{}, node{}}

// rule returns what a landing demands of its key, or nil.
func (d *definitions) rule(l *landing) node {
	if l.form() == asScalar {
		isBlock := l.field != nil && !takesScalar(l.field) && len(l.field.Types) > 0
		if isPassedOn := l.printed == verbatim && l.use&^steeringUses == 0; isBlock && isPassedOn {
			return d.unless(d.unset(), d.exact(l.field, l.path.Key())) // as with `limits: null` in a block of resources
		}
		return d.scalarRule(l.key, l.field, l.printed, true)
	}
	if l.block == nil && l.list == nil {
		return wrapped(l.form(), d.scalarRule(l.key, l.field, l.printed, l.use&tmplindex.Ranged != 0), l.children)
	}
	// The marker's form may not be that of the field, but toYaml prints any form alike.
	whole := l.block
	if l.form() == asItemEntry {
		whole = l.list
	}
	isMap := l.form() == asEntry || l.takesMap
	isPassedOnWhole := l.isOnlyEncoded() && l.printed == verbatim && len(l.children)+len(l.itemKeys) == 0
	if isMap && isPassedOnWhole && whole != nil {
		return d.unless(d.unset(), d.exact(whole, l.path.Key()))
	}
	if l.form() == asItemEntry {
		return wrapped(asItem, d.blockRule(l, l.itemKeys), nil)
	}
	return d.blockRule(l, l.children)
}

// isOnlyEncoded reports whether the templates do nothing with a value but test it and write it out whole.
func (k *key) isOnlyEncoded() bool {
	return k.use&^(tmplindex.Tested|tmplindex.Defaulted) == tmplindex.Encoded && !k.hasTypeTest() && !k.goesThrough("merge", "omit", "pick", "concat")
}

// wrapped applies a rule to the items of a list, or to the entries of a map apart from the named ones.
func wrapped(f form, rule node, named []string) node {
	switch {
	case rule == nil, f == asItemEntry:
		return nil
	case f == asItem:
		return node{"items": rule}
	case len(named) == 0:
		return node{"additionalProperties": rule}
	}
	properties := node{}
	for _, name := range named {
		properties[name] = true
	}
	return node{"properties": properties, "additionalProperties": rule}
}

// blockRule is for a map whose entries land side by side. The named ones may get special treatment, so it leaves them out.
func (d *definitions) blockRule(l *landing, named []string) node {
	switch {
	case l.block == nil:
		return nil
	case l.block.Entries != nil && l.block.Accepts(values.Object) && len(l.block.Fields) == 0:
		if l.printed == verbatim && l.use&tmplindex.Ranged == 0 {
			return wrapped(asEntry, d.exact(l.block.Entries, l.path.Key()), named)
		}
		return wrapped(asEntry, d.scalarRule(l.key, l.block.Entries, l.printed, true), named)
	case l.printed != verbatim || len(l.block.Fields) == 0:
		return nil
	}
	return d.shared(l.path.Key(), node{"properties": d.properties(l.block, named)})
}

// scalarRule is for a scalar that a template prints by itself. mayBeUnset says that the template may skip an empty one.
func (d *definitions) scalarRule(k *key, c *kube.Constraint, p printing, mayBeUnset bool) node {
	if c == nil || !takesScalar(c) {
		return nil
	}
	if k.hasTypeTest() && k.isOwnScalar() {
		return nil
	}
	rule, types := node{}, []values.Type{}
	if !p.keepsNumber || c.Accepts(values.Boolean) || slices.Contains(k.words, "true") {
		types = append(types, values.Boolean)
	}
	switch {
	case !p.keepsNumber, c.Accepts(values.Number):
		types = append(types, values.Number)
	case c.Accepts(values.Integer):
		types = append(types, values.Integer)
	}
	if c.Max > 0 && (p.keepsNumber || p.truncates) {
		least, most := "minimum", "maximum"
		low, high := c.Min, c.Max
		if p.truncates {
			least, most, low, high = "exclusiveMinimum", "exclusiveMaximum", low-1, high+1
		}
		rule[most] = high
		if k.use&tmplindex.Compared == 0 { // a template may take -1 for "none"
			rule[least] = low
		}
	}
	switch {
	case !p.keepsText || k.isRewritten():
		types = append(types, values.String)
	case c.Accepts(values.String):
		types = append(types, values.String)
		maps.Copy(rule, stringRule(c))
	case p.keepsDigits:
	case c.Accepts(values.Boolean):
		types, rule["pattern"] = append(types, values.String), booleanPattern
	default:
		types, rule["pattern"] = append(types, values.String), numberPattern
	}
	const scalarTypes = 3
	if len(types) < scalarTypes || slices.Contains(types, values.Integer) {
		slices.Sort(types)
		rule["type"] = types
	}
	if len(rule) == 0 {
		return nil
	}
	// Only scalars were tried. To exempt the rest here keeps it out of the types that Helm's message asks for.
	exempt := []any{d.template(), d.named("no-scalar", node{"type": []values.Type{values.Array, values.Null, values.Object}})}
	if mayBeUnset {
		exempt[0] = d.unset()
	}
	if !p.keepsDigits {
		exempt = append(exempt, d.named("yaml-text", node{"type": "string", "pattern": yamlPattern}))
	}
	if len(k.words) > 0 {
		exempt = append(exempt, node{"enum": k.words})
	}
	return d.shared(scalarName(c), d.unless(node{"anyOf": exempt}, rule))
}

func takesScalar(c *kube.Constraint) bool {
	return slices.ContainsFunc(c.Types, func(t values.Type) bool { return !t.Collection() })
}

// isOwnScalar reports whether the key holds a scalar that templates take by its name, and not as part of a block.
func (k *key) isOwnScalar() bool {
	return k.use&shownUses != 0 && k.use&(tmplindex.Encoded|tmplindex.Ranged) == 0
}

// stringRule restricts strings, and no other type. An empty one is the same as unset.
func stringRule(c *kube.Constraint) node {
	if len(c.Choices) > 0 {
		return node{"if": node{"type": "string", "minLength": 1}, "then": node{"enum": c.Choices}}
	}
	if pattern := syntaxPatterns[c.Syntax]; pattern != "" {
		return node{"pattern": pattern}
	}
	return nil
}

// exact is the rule for a value that arrives as it is. Fields that Kubernetes lacks are accepted, as it drops them.
func (d *definitions) exact(c *kube.Constraint, name string) node {
	rule := node{}
	maps.Copy(rule, stringRule(c))
	if len(c.Types) > 0 {
		rule["type"] = slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(c.Types), values.Null))))
	}
	if c.Max > 0 {
		rule["minimum"], rule["maximum"] = c.Min, c.Max
	}
	if len(c.Fields) > 0 {
		rule["properties"] = d.properties(c, nil)
	}
	switch {
	case c.Entries != nil && c.Accepts(values.Array):
		rule["items"] = d.exact(c.Entries, name)
	case c.Entries != nil:
		rule["additionalProperties"] = d.exact(c.Entries, name)
	case len(c.Fields) == 0:
		name = scalarName(c)
	}
	if c.Name != "" {
		name = c.Name
	}
	return d.shared(name, d.unless(d.template(), rule))
}

func (d *definitions) properties(c *kube.Constraint, except []string) node {
	properties := node{}
	for name, field := range c.Fields {
		if slices.Contains(except, name) {
			continue
		}
		properties[name] = d.exact(field, name)
		if doc := firstSentence(c.Docs[name]); doc != "" {
			properties[name] = node{"description": doc, "allOf": []any{properties[name]}}
		}
	}
	return properties
}

func firstSentence(doc string) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(doc), "\n\n")
	paragraph = strings.Join(strings.Fields(paragraph), " ")
	if sentence, _, hasMore := strings.Cut(paragraph, ". "); hasMore {
		return sentence + "."
	}
	return paragraph
}

func scalarName(c *kube.Constraint) string {
	switch {
	case len(c.Choices) > 0:
		return "choice"
	case c.Syntax == kube.QuantitySyntax:
		return "quantity"
	case c.Syntax != kube.AnyText:
		return "name"
	case len(c.Types) == 0:
		return "any"
	}
	return string(c.Types[0])
}

func (d *definitions) unless(exempt, rule node) node { return node{"if": exempt, "else": rule} }

// template matches a string that tpl may turn into anything.
func (d *definitions) template() node {
	return d.named("template", node{"type": "string", "pattern": templatePattern})
}

func (d *definitions) empty() node { return d.named("empty", node{"enum": emptyValues}) }

func (d *definitions) unset() node {
	return d.named("empty-or-template", node{"anyOf": []any{d.empty(), d.template()}})
}
