package check

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Names cannot tell every secret. So a finding shows a value only where it is known to be harmless.

// isHarmless reports whether the finding may repeat its value.
func (d *Draft) isHarmless() bool {
	v := d.value
	if v.Node == nil || v.Type().Collection() || v.IsUnknown() {
		return false
	}
	if d.landsInSecret() || v.Instance.IsSecret(v.Path) || urlWithLogin.MatchString(v.AsString()) {
		return false
	}
	if v.Type() != values.String || isHarmlessWord(v.AsString()) {
		return true
	}
	return wantsFormat(d.violation) || (d.field != nil && isHarmlessField(*d.field))
}

// urlWithLogin matches what is a secret even in the field of a name or an image.
var urlWithLogin = lazyregexp.New(`://[^/\s]*@`)

func (d *Draft) landsInSecret() bool { return d.field != nil && d.field.IsSecret() }

var numberWord = lazyregexp.New(`^[+-]?\d[\d._]{0,19}([eE][+-]?\d{1,3}|ms|[smhd%]|[kKMGT]i?B?)?$`)

// isHarmlessWord reports whether text is empty, or spells a boolean, null, or a number with at most a unit.
func isHarmlessWord(text string) bool {
	_, isBoolean := values.MeansBoolean(text)
	return isBoolean || numberWord.MatchString(text) || slices.Contains([]string{"", "null", "nil", "<nil>", "none"}, strings.ToLower(text))
}

// wantsFormat reports whether a validator asks for a number, a boolean, a quantity or a choice.
func wantsFormat(v values.Violation) bool {
	switch v.Kind {
	case values.BadQuantity, values.OddQuantity, values.NotAChoice:
		return true
	case values.WrongType:
		return areNumbersOrBooleans(v.Want)
	}
	return false
}

func areNumbersOrBooleans(types []values.Type) bool {
	return len(types) > 0 && !slices.ContainsFunc(types, func(t values.Type) bool { return t == values.String || t.Collection() })
}

// isHarmlessField reports whether a field holds a number, a boolean, a quantity, a port, a choice, an image or a name.
func isHarmlessField(f manifest.Field) bool {
	if f.IsData() || f.Path.Parent().Key() == "annotations" {
		return false
	}
	about, described := f.Describe()
	switch key := f.Path.Key(); {
	case key == "image", f.Path.Equal(values.Keys("metadata", "name")), f.Path.Equal(values.Keys("metadata", "namespace")):
		return true
	case !described:
		return false
	case about.Quantity, len(about.Choices) > 0, areNumbersOrBooleans(about.Types):
		return true
	case slices.Contains(about.Types, values.Integer):
		return true // a port by number or name, or a percentage
	default:
		return !f.Object.IsCustom() && (key == "name" || strings.HasSuffix(key, "Name"))
	}
}

// isNearSecret reports whether a value that is known to be a secret stands on the finding's line, or in its value.
func (p *Pass) isNearSecret(d *Draft) bool {
	if d.value.Node == nil {
		return false
	}
	isSecret := func(n *values.Node) bool { return len(n.Children) == 0 && p.IsSecret(n.Path()) }
	if d.landsInSecret() || isSecret(d.value.Node) || slices.ContainsFunc(slices.Collect(d.value.All()), isSecret) {
		return true
	}
	// Other values share the line in a flow map: {user: 7, password: ...}
	top, line := d.value.Node, source.LineAt(p.Text(d.finding.File), d.finding.Start)
	for top.Parent != nil && top.Parent.Style == values.Flow {
		top = top.Parent
	}
	for node := range top.All() {
		if line.Contains(node.Range.Start) && isSecret(node) {
			return true
		}
	}
	return false
}

var runTogether = lazyregexp.New(`^([\w.-]+[=: ])(.+)$`)

// maskedKey returns the key of v, and what to show instead if a value has run into it for want of ": ".
//
//	{name: LOGIN, value=hunter2}
func maskedKey(v Value) (key, masked string) {
	if v.Node == nil || v.Value != nil {
		return "", ""
	}
	key = v.Path.Key()
	if parts := runTogether.FindStringSubmatch(key); parts != nil && !isHarmlessWord(parts[2]) {
		return key, parts[1] + instance.Hidden
	}
	return "", ""
}
