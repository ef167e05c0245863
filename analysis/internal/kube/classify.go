package kube

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A refusal is a violation from validation, before it is weighed against the others.
type refusal struct {
	values.Violation
	// echo marks one that may only repeat another: it concerns a value that the
	// server copied from elsewhere, or a reference to something invalid.
	echo bool
}

func (l locator) classify(err *field.Error) refusal {
	path := l.locate(err)
	got, _ := values.Get(l.obj, path)
	bad := scalar(err.BadValue)
	s := l.root.at(path)
	if s == nil {
		s = anyShape
	}
	r := refusal{Violation: values.Violation{Kind: values.Invalid, Detail: reword(err, got)}}
	switch choices := choicesOf(err, s, got); {
	case err.Type == field.ErrorTypeTypeInvalid && len(s.types) > 0 && !s.accepts(values.TypeOf(got)):
		r.Violation = typeViolation(s)
	case isQuotedNumber(got, s) && !involvesOthers(err, got):
		r.Kind, r.Want, r.Detail = values.WrongType, []values.Type{values.Integer}, "must be a number without quotes"
	case strings.HasSuffix(err.Detail, "is a forbidden property"):
		r.Kind, r.Fields, r.Detail = values.UnknownField, l.root.at(path.Parent()).fieldNames(), "is not a known field"
	case got == nil && err.Type == field.ErrorTypeRequired:
		r.Kind = values.Missing
	case got == nil && err.Type != field.ErrorTypeForbidden && (l.has(path) || bad != nil && !values.Truthy(bad)):
		r.Kind, r.Detail = values.Missing, required // the zero that stands for it was refused
	case choices != nil:
		r.Kind, r.Choices, r.Detail = values.NotAChoice, choices, oneOf(choices)
	case err.Type == field.ErrorTypeRequired && !values.Truthy(got) && !involvesOthers(err, got):
		r.Kind = values.Missing
	case got == nil:
		r.Kind, r.echo = values.Conflict, err.Type != field.ErrorTypeForbidden
	case involvesOthers(err, got):
		r.Kind, r.echo = values.Conflict, l.refersToInvalid(err, path)
	}
	r.Path, r.Got = path, got
	r.Quantity = s.format.isQuantity()
	r.Bytes = r.Quantity && countsBytes(l.obj, path)
	return r
}

// refersToInvalid reports whether err only follows from a violation in what it refers to.
func (l locator) refersToInvalid(err *field.Error, path values.Path) bool {
	mountName := values.Path{"containers", 0, "volumeMounts", 0, "name"} // or of other containers, or of a device
	if err.Type != field.ErrorTypeNotFound || len(path) < len(mountName) {
		return strings.HasPrefix(err.Detail, "invalid label selector")
	}
	// A mount is said to lack its volume also if that volume is invalid.
	name, _ := values.Get(l.obj, path)
	declared, _ := values.Get(l.obj, path[:len(path)-len(mountName)].Child("volumes"))
	volumes, _ := declared.([]any)
	return slices.ContainsFunc(volumes, func(volume any) bool {
		other, _ := values.Get(volume, values.Keys("name"))
		return values.Equal(other, name)
	})
}

// relational matches the messages of Kubernetes that speak of a second field.
var relational = lazyRegexp(`(?i)\b(when|unless|if|both|simultaneously|together|more than (one|1)|(at most|only|exactly) one|must match|(does|do) not match|limits? of|requests of|` +
	`unique|already|conflicting|duplicate|same as|requires?|indicated by|not found|referenced|overcommitable|cannot set|may only be|completions|is greater than|must equal)\b|` +
	"(?-i)than (or equal to )?`?[a-z]+[A-Z]|than or equal to (port|`)|subset of")

// selfContained matches those that seem to, or are of a type that does, but concern one value alone.
var selfContained = lazyRegexp(`regex used| in body |both inclusive|valid resource quantity|^if provided|^unknown time zone|^(expected exactly|failed to parse)`)

func involvesOthers(err *field.Error, got any) bool {
	switch {
	case err.Origin == celOrigin:
		return !isScalar(got)
	case selfContained().MatchString(err.Detail):
		return false
	}
	return err.Type == field.ErrorTypeDuplicate || err.Type == field.ErrorTypeNotFound || err.Type == field.ErrorTypeForbidden ||
		relational().MatchString(err.Detail)
}

// isQuotedNumber reports whether got is digits in a field that takes a number, or else a name or percentage.
func isQuotedNumber(got any, s *shape) bool {
	text, _ := got.(string)
	_, err := strconv.ParseUint(text, 10, 31)
	return err == nil && s.format == int32Format
}

func isScalar(v any) bool {
	return v != nil && !values.TypeOf(v).Collection()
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
	if list := listedChoices().FindStringSubmatch(err.Detail); list != nil && isText {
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
	outside := isScalar(got) && !slices.ContainsFunc(s.choices, func(choice any) bool { return values.Equal(choice, got) })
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
