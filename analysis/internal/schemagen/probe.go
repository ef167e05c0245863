package schemagen

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A form is where in a key's value its marker stands.
type form uint8

const (
	asScalar    form = iota // marker
	asEntry                 // {name: marker}, beside the default's entries
	asItem                  // [marker]
	asItemEntry             // [{name: marker}]
)

// A style is the type of a marker. Together the styles show what a template does to a value's type.
type style uint8

const (
	text style = iota
	number
	digits // a string that looks like a number
)

// A probe looks for one key in the output of one template.
type probe struct {
	shownKey
	// forms are those that are left to try, the current one first.
	forms []form
	// isRepeated says that it has landed, but only together with another value, and is now tried without.
	isRepeated bool
}

func newProbe(k shownKey) *probe { return &probe{shownKey: k, forms: k.likelyForms()} }

func (k *key) likelyForms() []form {
	list, _ := k.def.([]any)
	switch t := values.TypeOf(k.def); {
	case t == values.Array && len(list) > 0 && values.TypeOf(list[0]) != values.Object:
		return []form{asItem}
	case t == values.Array:
		return []form{asItemEntry, asItem}
	case len(k.entryKeys) > 0 && t == values.Object:
		return nil // its entries are blocks, and those of the defaults are keys of their own
	case len(k.children) > 0:
		return []form{asEntry}
	case t == values.Object:
		return []form{asEntry, asItemEntry} // authors write {} for an empty list too
	case k.liesInWholeBlock():
	case !values.Truthy(k.def) && t != values.Boolean && k.use&(tmplindex.Encoded|tmplindex.Ranged) != 0:
		return []form{asEntry, asItemEntry, asScalar}
	}
	return []form{asScalar}
}

func (p *probe) form() form { return p.forms[0] }

// nativeStyle is the one that is least likely to break the template.
func (p *probe) nativeStyle() style {
	if values.TypeOf(p.def).Numeric() || p.looksLikePort() {
		return number
	}
	return text
}

func (k *key) looksLikePort() bool {
	return strings.HasSuffix(strings.ToLower(k.path.Key()), "port") && values.TypeOf(k.def) != values.Boolean
}

const textMarkerPrefix = "vLs"

// entryName is the key that the marker has in a map.
func (k *key) entryName() string { return fmt.Sprintf("vlskey%d", k.id) }

// marker returns a scalar that stands for this key alone. Any change of case shows in the text.
func (k *key) marker(s style) any {
	switch s {
	case text:
		return fmt.Sprintf("%s%d_x", textMarkerPrefix, k.id)
	case digits:
		return numberText(k.numberMarker())
	}
	return k.numberMarker()
}

// numberMarker is small, since templates loop up to counts. That of a port is still its own after `int`.
func (k *key) numberMarker() float64 {
	if k.looksLikePort() {
		return float64(100_000+k.id) + 0.5
	}
	n, _ := strconv.ParseFloat(fmt.Sprintf("2.%06d7", k.id), 64)
	return n
}

// spellings returns the texts by which a marker is known in the output.
func (k *key) spellings(s style) []string {
	switch {
	case s == text:
		return []string{k.marker(text).(string)}
	case k.looksLikePort():
		return []string{numberText(k.numberMarker()), numberText(math.Trunc(k.numberMarker()))}
	}
	return []string{numberText(k.numberMarker())}
}

func numberText(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// markedPath is the place that [probe.change] sets.
func (p *probe) markedPath() values.Path {
	if p.form() == asEntry {
		return p.path.Child(p.entryName())
	}
	return p.path
}

func (p *probe) change(s style) values.Change {
	value := p.marker(s)
	list, _ := p.def.([]any)
	switch p.form() {
	case asItem:
		value = append(slices.Clip(list), value)
	case asItemEntry:
		value = append(slices.Clip(list), values.Map{p.entryName(): value})
	}
	return values.SetTo(p.markedPath(), value)
}

// someValue returns a value that counts as true, and is of the kind that the templates expect.
func (k *key) someValue() any {
	switch forms := k.likelyForms(); {
	case values.TypeOf(k.def) == values.Boolean, k.def == nil && k.use == tmplindex.Tested && len(k.children) == 0:
		return true
	case values.TypeOf(k.def).Numeric():
		return 2.0
	case len(forms) == 0:
		return values.Map{anyKey: values.Map{}}
	case forms[0] == asEntry:
		return values.Map{anyKey: anyKey}
	case forms[0] != asScalar:
		return []any{values.Map{"name": anyKey}}
	}
	return anyKey
}

// emptyValue returns a value that counts as false.
func (k *key) emptyValue() any {
	switch t := values.TypeOf(k.def); {
	case t == values.Boolean:
		return false
	case t == values.String:
		return ""
	case t.Numeric():
		return 0.0
	case t == values.Array:
		return []any{}
	}
	return nil // an empty map would merge with the default
}
