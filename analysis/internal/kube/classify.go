package kube

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A refusal is a fault from validation, before it is weighed against the others.
type refusal struct {
	values.Fault
	// echo marks one that may only repeat another: it concerns a value that the
	// server copied from elsewhere, or a reference to something invalid.
	echo bool
}

// withRefusals adds validation errors to the faults of decoding, so that each mistake gives one fault.
func withRefusals(faults []values.Fault, obj values.Map, s *shape, errs field.ErrorList) []values.Fault {
	l := locator{obj, s}
	var refusals []refusal
	for _, err := range errs {
		if err.Type != field.ErrorTypeInternal {
			refusals = append(refusals, l.classify(err))
		}
	}
	if slices.ContainsFunc(refusals, func(r refusal) bool { return !r.echo }) || blocked(faults) {
		refusals = slices.DeleteFunc(refusals, func(r refusal) bool { return r.echo })
	}
	// The deepest and most specific go first, and silence those on the same value and its parents.
	slices.SortStableFunc(refusals, func(a, b refusal) int {
		return cmp.Or(len(b.Path)-len(a.Path), slices.Index(bySpecificity, a.Kind)-slices.Index(bySpecificity, b.Kind))
	})
	decoding := len(faults)
	for _, r := range refusals {
		i := slices.IndexFunc(faults, func(f values.Fault) bool { return !f.Harmless && f.Path.HasPrefix(r.Path) })
		switch {
		case i < 0 && !slices.ContainsFunc(faults[:decoding], func(f values.Fault) bool { return !f.Harmless && r.Path.HasPrefix(f.Path) }):
			faults = append(faults, r.Fault)
		case i >= decoding && r.Kind == values.Invalid && faults[i].Kind == r.Kind && faults[i].Path.Equal(r.Path):
			faults[i].Detail = joinDetails(faults[i].Detail, r.Detail)
		}
	}
	return withoutOverruled(faults)
}

var bySpecificity = []values.FaultKind{
	values.WrongType, values.UnknownField, values.Missing, values.NotAChoice, values.Invalid, values.Conflict,
}

// withoutOverruled drops the harmless faults of values that are also refused.
func withoutOverruled(faults []values.Fault) []values.Fault {
	var kept []values.Fault
	for _, fault := range faults {
		overruled := fault.Harmless && slices.ContainsFunc(faults, func(f values.Fault) bool { return !f.Harmless && f.Path.Equal(fault.Path) })
		if !overruled {
			kept = append(kept, fault)
		}
	}
	return kept
}

func (l locator) classify(err *field.Error) refusal {
	path := l.locate(err)
	got, _ := values.Get(l.obj, path)
	bad := scalar(err.BadValue)
	s := l.root.at(path)
	if s == nil {
		s = anyShape
	}
	r := refusal{Fault: values.Fault{Kind: values.Invalid, Detail: reword(err, got)}}
	switch choices := choicesOf(err, s, got); {
	case err.Type == field.ErrorTypeTypeInvalid && len(s.types) > 0 && !s.accepts(values.TypeOf(got)):
		r.Fault = typeFault(s)
	case strings.HasSuffix(err.Detail, "is a forbidden property"):
		r.Kind, r.Fields, r.Detail = values.UnknownField, l.root.at(path.Parent()).fieldNames(), "is not a known field"
	case got == nil && (err.Type == field.ErrorTypeRequired || err.Type != field.ErrorTypeForbidden && bad != nil && !values.Truthy(bad)):
		r.Kind = values.Missing
		if err.Type != field.ErrorTypeRequired || choices != nil {
			r.Detail = required
		}
	case choices != nil:
		r.Kind, r.Choices, r.Detail = values.NotAChoice, choices, oneOf(choices)
	case err.Type == field.ErrorTypeRequired && !values.Truthy(got) && !involvesOthers(err):
		r.Kind = values.Missing
	case got == nil:
		r.Kind, r.echo = values.Conflict, err.Type != field.ErrorTypeForbidden
	case involvesOthers(err):
		r.Kind, r.echo = values.Conflict, l.refersToInvalid(err, path)
	}
	r.Path, r.Got = path, got
	r.Quantity = s.format.isQuantity()
	r.Bytes = r.Quantity && countsBytes(l.obj, path)
	return r
}

// refersToInvalid reports whether err only follows from a fault in what it refers to.
func (l locator) refersToInvalid(err *field.Error, path values.Path) bool {
	if err.Type != field.ErrorTypeNotFound || len(path) < 5 {
		return strings.HasPrefix(err.Detail, "invalid label selector")
	}
	// A mount is said to lack its volume also if that volume is invalid.
	name, _ := values.Get(l.obj, path)
	for _, volume := range l.children(path[:len(path)-5].Child("volumes")) {
		if declared, _ := values.Get(l.obj, volume.Child("name")); values.Equal(declared, name) {
			return true
		}
	}
	return false
}

// relational matches the messages of Kubernetes that speak of a second field.
var relational = lazyRegexp(`(?i)\b(when|unless|if|both|simultaneously|together|more than (one|1)|(at most|only|exactly) one|must match|(does|do) not match|limits? of|requests of|` +
	`unique|already|conflicting|duplicate|same as|requires?|indicated by|not found|referenced|overcommitable|cannot set|completions|is greater than|must equal)\b|` +
	"(?-i)than (or equal to )?`?[a-z]+[A-Z]|than or equal to (port|`)|subset of")

func involvesOthers(err *field.Error) bool {
	switch err.Type {
	case field.ErrorTypeDuplicate, field.ErrorTypeNotFound, field.ErrorTypeForbidden:
		return true
	}
	if err.Origin == celOrigin {
		return scalar(err.BadValue) == nil
	}
	return !strings.Contains(err.Detail, "regex used") && !strings.Contains(err.Detail, " in body ") && relational().MatchString(err.Detail)
}

var (
	listedChoices = lazyRegexp(`^(?:supported values:|valid values:|must be(?: either| one of)?) ((?:(?:"[^"]*"|'[^']*')(?:, or |, | or )?)+)$`)
	quotedWord    = lazyRegexp(`"[^"]*"|'[^']*'`)
)

func refusesChoice(err *field.Error) bool {
	return err.Type == field.ErrorTypeNotSupported || listedChoices().MatchString(err.Detail)
}

// choicesOf returns the values that the field takes, if err refuses got for being none of them.
func choicesOf(err *field.Error, s *shape, got any) []any {
	_, isText := got.(string)
	if list := listedChoices().FindStringSubmatch(err.Detail); list != nil && (isText || s.choices == nil) {
		var choices []any
		for _, word := range quotedWord().FindAllString(list[1], -1) {
			choice, failed := strconv.Unquote(word)
			if failed != nil {
				choice = word[1 : len(word)-1]
			}
			if choice != "" {
				choices = append(choices, choice)
			}
		}
		return choices
	}
	if pattern := failedPattern().FindStringSubmatch(err.Detail); pattern != nil {
		return patternChoices(pattern[1])
	}
	outside := got != nil && !slices.ContainsFunc(s.choices, func(choice any) bool { return values.Equal(choice, got) })
	if outside && err.Type != field.ErrorTypeForbidden {
		return s.choices
	}
	return nil
}

var (
	failedPattern = lazyRegexp(`(?s)in body should match '(.*)'$`)
	wordPattern   = lazyRegexp(`^\^\((?:\?:)?([\w-]+(?:\|[\w-]+)+)\)\$$`)
)

// patternChoices reads a pattern such as ^(a|b)$ as an enumeration.
func patternChoices(pattern string) []any {
	if words := wordPattern().FindStringSubmatch(pattern); words != nil {
		return anys(strings.Split(words[1], "|"))
	}
	return nil
}
