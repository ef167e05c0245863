package rules

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// conversions proposes the user's value as each of the wanted types in turn.
func (e *exam) conversions(s site, want []values.Type, fault values.Violation) (proposals []Proposal) {
	var tried []values.Type
	for _, t := range want {
		if slices.Contains(tried, t) {
			continue
		}
		switch tried = append(tried, t); {
		case t.Collection() || values.TypeOf(s.Value).Collection():
			proposals = append(proposals, e.reshapings(s, t, fault)...)
		case t == values.String:
			proposals = append(proposals, e.toString(s)...)
		case t == values.Boolean:
			proposals = append(proposals, e.toBoolean(s)...)
		case t.Numeric():
			tried = append(tried, values.Integer, values.Number)
			proposals = append(proposals, e.toNumber(s, !slices.Contains(want, values.Number), fault)...)
		}
	}
	return proposals
}

// typed returns a scalar's text as the user typed it.
func (s site) typed() string {
	if _, isText := s.Value.(string); isText || s.Text == "" {
		return fmt.Sprint(s.Value)
	}
	return s.Text
}

func (e *exam) toString(s site) []Proposal {
	if t := values.TypeOf(s.Value); t == values.String || t == values.Null {
		return nil
	}
	p := e.setting(s, s.typed(), true).naming(needsString, "must be quoted:")
	if s.layer.Route != model.File {
		p.Title, p.lead = "Set it as a string", "must be set as a string:"
	}
	return append([]Proposal{p}, e.fromNumber(s)...)
}

// innerQuotes proposes quotes within the value, for a template that prints it bare.
func (e *exam) innerQuotes(s site) []Proposal {
	if t := values.TypeOf(s.Value); t.Collection() || t == values.Null || e.quotedByTemplate(s.path) {
		return nil
	}
	return []Proposal{e.setting(s, strconv.Quote(s.typed()), true).naming(lostQuotes, "needs quotes of its own, as the template prints it bare:")}
}

var booleanWords = map[string]bool{"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false}

func (e *exam) toBoolean(s site) []Proposal {
	value, ok := booleanWords[strings.ToLower(s.typed())]
	if !ok || s.Value == value {
		return nil
	}
	return []Proposal{e.setting(s, value, len(s.typed()) > 1).naming(needsBoolean, "is "+typeOf(s.Value)+", but")}
}

var decimal = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)$`)

// maxExact is the largest whole number that a values file can hold exactly.
const maxExact = 1 << 53

func (e *exam) toNumber(s site, whole bool, fault values.Violation) (proposals []Proposal) {
	rule, lead := needsNumber, "is "+typeOf(s.Value)+", but"
	if whole {
		rule = needsInteger
	}
	if values.TypeOf(s.Value) == values.Number {
		lead = "has a fraction, but"
	}
	add := func(n float64, respelling bool) {
		if math.Abs(n) <= maxExact && (!whole || n == math.Trunc(n)) && !values.Equal(n, s.Value) {
			proposals = append(proposals, e.setting(s, s.number(n), respelling).naming(rule, lead))
		}
	}
	text := strings.TrimSpace(s.typed())
	n, isNumber := values.Float(s.Value)
	if values.TypeOf(s.Value) == values.String && decimal.MatchString(text) {
		if octal, err := strconv.ParseInt(text, 8, 64); err == nil && len(text) > 1 && text[0] == '0' {
			// Without its quotes this is octal, which is right for a mode and a surprise otherwise.
			add(float64(octal), strings.Contains(strings.ToLower(fault.Path.Key()), "mode"))
			for i := range proposals {
				proposals[i].Changes[0].Spelling, proposals[i].Title = text, "Remove the quotes"
			}
			return proposals
		}
		n, _ = strconv.ParseFloat(text, 64)
		isNumber = true
		add(n, true)
	}
	if isNumber {
		if whole && n != math.Trunc(n) {
			add(math.Floor(n), false)
			add(math.Ceil(n), false)
		}
		return proposals
	}
	if duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", "")); err == nil {
		if unit, stated := timeUnit(fault.Path.Key(), s.path.Key()); stated || !strings.HasSuffix(text, "m") || durationKey.MatchString(s.path.Key()) {
			add(float64(duration)/float64(unit), stated)
			return proposals
		}
	}
	if percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err == nil && strings.HasSuffix(text, "%") && whole {
		add(percent, false)
	}
	if n, ok := exactAmount(text); ok {
		// Only for a CPU is 5m surely thousandths, and not minutes.
		add(n, !strings.HasSuffix(text, "m") || cpuKey.MatchString(s.path.String()))
	}
	return proposals
}

// number returns n in the kind that the value's layer gives, so that a fix need not move it.
func (s site) number(n float64) any {
	if s.layer.Route != model.File && n == math.Trunc(n) {
		return int64(n)
	}
	return n
}

var (
	cpuKey      = regexp.MustCompile(`(?i)cpu|cores`)
	durationKey = regexp.MustCompile(`(?i)timeout|interval|period|delay|duration|ttl|every|age$`)
	timeUnits   = []struct {
		key  *regexp.Regexp
		unit time.Duration
	}{
		{regexp.MustCompile(`(?i:milli(second)?s)$|(Ms|_ms)$`), time.Millisecond},
		{regexp.MustCompile(`(?i)sec(ond)?s?$|seconds[A-Z]`), time.Second},
		{regexp.MustCompile(`(?i)minutes$`), time.Minute},
		{regexp.MustCompile(`(?i)hours$`), time.Hour},
	}
)

// timeUnit returns the unit that the first of the keys to state one states, and otherwise seconds.
func timeUnit(keys ...string) (unit time.Duration, stated bool) {
	for _, key := range keys {
		for _, u := range timeUnits {
			if u.key.MatchString(key) {
				return u.unit, true
			}
		}
	}
	return time.Second, false
}

// withUnit proposes seconds for a bare number where the chart's default is a duration.
func (e *exam) withUnit(s site, want []values.Type) []Proposal {
	def, _ := e.Default(s.path)
	text, _ := def.(string)
	if _, err := time.ParseDuration(text); err != nil || !decimal.MatchString(s.typed()) || want != nil && !slices.Contains(want, values.String) {
		return nil
	}
	return []Proposal{e.setting(s, s.typed()+"s", false).naming(needsString, "needs a unit:")}
}

// otherNumberKind proposes the same number by the other route: a values file for --set, and the reverse.
func (e *exam) otherNumberKind(s site) []Proposal {
	n, _ := values.Float(s.Value)
	p := Proposal{Title: "Set it in values, where it is a decimal", Changes: []values.Change{values.SetTo(s.path, n)}, Respelling: true, rule: numberKind}
	if _, isDecimal := s.Value.(float64); isDecimal {
		if n != math.Trunc(n) {
			return nil
		}
		p.Title, p.Changes[0].Value = "Set it as --set does, where it is an integer", int64(n)
	}
	return []Proposal{p}
}

var nilWords = []string{"nil", "Nil", "NIL", "<nil>", "None", "none", "undefined"}

func (e *exam) nullForNil(s site) []Proposal {
	if text, _ := s.Value.(string); s.Style != values.Plain && s.Style != values.Typed || !slices.Contains(nilWords, text) {
		return nil
	}
	if def, _ := e.Default(s.path); !strings.Contains(strings.ToLower(s.typed()), "nil") && values.TypeOf(def) == values.String {
		return nil // None is a word of Kubernetes' own
	}
	return []Proposal{e.setting(s, nil, false).naming(notNull, "is a string in YAML, not null:")}
}
