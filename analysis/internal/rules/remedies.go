package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// remedies proposes what might clear a refusal, the likeliest first.
func (e *exam) remedies(r refusal) []Proposal {
	s := r.site
	if def, _ := e.Default(s.path); r.field != nil && !r.asWritten() && otherShape(def, s.Value) {
		return e.conversions(s, []values.Type{values.TypeOf(def)}, values.Violation{})
	}
	if proposals := e.falseText(s); proposals != nil && !r.asWritten() {
		return proposals
	}
	proposals := e.nullForNil(s)
	if s.Value == nil && r.Kind != values.UnknownField {
		proposals = append(proposals, e.removal(s))
	}
	switch r.Kind {
	case values.WrongType:
		if r.field != nil && len(r.ItemFields) == 0 {
			described, _ := e.Lab.Describe(*r.field)
			r.ItemFields = described.Fields
		}
		proposals = append(proposals, e.conversions(s, r.Want, r.Violation)...)
		if r.field != nil && slices.Contains(r.Want, values.String) {
			proposals = append(proposals, e.innerQuotes(s)...)
		}
		return append(proposals, e.withUnit(s, r.Want)...)
	case values.BadQuantity, values.OddQuantity:
		return append(proposals, e.quantities(s, r)...)
	case values.NotAChoice:
		return append(proposals, e.choices(s, r.Choices, true)...)
	case values.UnknownField:
		return e.fieldRemedies(r)
	case values.Conflict:
		return append(proposals, e.nullsForDefaults(r)...)
	case values.Missing:
		return proposals
	}
	return slices.Concat(proposals, e.octalMode(s, r.field), e.bareKey(s), e.toNumber(s, true, r.Violation), e.fromNumber(s), e.withUnit(s, nil), e.asName(s))
}

// setting proposes another value in the place of the user's.
func (e *exam) setting(s site, value any, respelling bool) Proposal {
	p := Proposal{Title: "Write it as " + typeOf(value), Changes: []values.Change{values.SetTo(s.path, value)}, Respelling: respelling}
	if text, ok := e.spell(s.path, value); ok {
		p.Title = "Write " + text
	}
	return p
}

func (p Proposal) naming(rule, lead string) Proposal {
	p.rule, p.lead = rule, lead
	return p
}

func (e *exam) removal(s site) Proposal {
	return Proposal{Title: "Remove " + name(s.path), Changes: []values.Change{values.Removal(s.path)}}
}

func move(s site, to values.Path) Proposal {
	p := Proposal{Title: "Move it to " + dotted(to), Changes: []values.Change{values.MoveTo(s.path, to)}}
	if to.Parent().Equal(s.path.Parent()) {
		p.Title = "Rename it to " + to.Key()
	}
	return p
}

// choices proposes the allowed value that the user's resembles. Only listed choices allow more than a change of case.
func (e *exam) choices(s site, allowed []any, listed bool) (proposals []Proposal) {
	written := fmt.Sprint(s.Value)
	if s.Style == values.Plain && s.Text != "" {
		written = s.Text // off and no are booleans by now
	}
	var names []string
	for _, choice := range allowed {
		if values.TypeOf(choice).Collection() || choice == s.Value {
			continue
		}
		if strings.EqualFold(fmt.Sprint(choice), written) {
			proposals = append(proposals, e.setting(s, choice, listed))
		} else if text, ok := choice.(string); ok && listed {
			names = append(names, text)
		}
	}
	if len(proposals) > 0 || values.TypeOf(s.Value) != values.String {
		return proposals
	}
	for _, near := range resembling(written, names, misspelt) {
		proposals = append(proposals, e.setting(s, near, false))
	}
	return proposals
}

// nullsForDefaults proposes deleting a default that clashes with the user's choice, or the choice of zero.
func (e *exam) nullsForDefaults(r refusal) (proposals []Proposal) {
	s := r.site
	around, _ := values.Get(r.document(), r.Path.Parent())
	inside, _ := r.Got.(values.Map)
	rivals, _ := around.(values.Map)
	for block := s.path; len(block) >= max(len(s.path)-2, 0) && len(block) > 0; block = block.Parent() {
		def, _ := e.Default(block)
		table, _ := def.(values.Map)
		keys := slices.Sorted(maps.Keys(table))
		// The field that was refused is the likeliest, and then other whole blocks.
		slices.SortStableFunc(keys, func(a, b string) int { return rivalry(r, b, table[b]) - rivalry(r, a, table[a]) })
		for _, key := range keys {
			_, written := values.Get(e.Values, block.Child(key))
			if !written && !block.InList() && table[key] != nil && (rivals[key] != nil || inside[key] != nil) && !r.comparesAmounts() {
				proposals = append(proposals, Proposal{
					Title:   fmt.Sprintf("Add %s: null, which deletes the chart's default", key),
					Changes: []values.Change{values.SetTo(block.Child(key), nil)},
				})
			}
		}
	}
	if _, hasDefault := e.Default(s.path); hasDefault && (s.Text == "0" || s.Value == "") {
		proposals = append(proposals, e.setting(s, nil, false))
	}
	return proposals
}

func rivalry(r refusal, key string, def any) int {
	switch {
	case key == r.Path.Key():
		return 2
	case values.TypeOf(def) == values.Object:
		return 1
	}
	return 0
}

// comparesAmounts reports a request above its limit, where deleting either is no cure.
func (r refusal) comparesAmounts() bool { return r.Path.Parent().Key() == "requests" }

func (r refusal) document() values.Map {
	if r.field == nil {
		return nil
	}
	return r.field.Object.Value
}

// asName proposes text in the lower case and hyphens that Kubernetes' names take.
func (e *exam) asName(s site) []Proposal {
	text, _ := s.Value.(string)
	if plain := strings.ReplaceAll(strings.ToLower(text), "_", "-"); plain != text {
		return []Proposal{e.setting(s, plain, false)}
	}
	return nil
}

// bareKey proposes a key without the quotes that only a shell would have removed.
func (e *exam) bareKey(s site) []Proposal {
	if key := strings.Trim(s.path.Key(), `"'`); key != s.path.Key() && key != "" {
		return []Proposal{move(s, s.path.Parent().Child(key))}
	}
	return nil
}
