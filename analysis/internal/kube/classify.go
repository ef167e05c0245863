package kube

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// classify turns an error of Kubernetes into a violation. A secondary one may
// only repeat another: it concerns a value that the server copied from
// elsewhere, or a reference to something invalid.
func (l locator) classify(err *field.Error) (v values.Violation, secondary bool) {
	path := l.locate(err)
	got, _ := values.Get(l.obj, path)
	s := cmp.Or(l.root.at(path), anyShape)
	choices := choicesOf(err, s, got)
	v = values.Violation{Kind: values.Invalid, Detail: reword(err, got)}
	switch {
	case err.Type == field.ErrorTypeTypeInvalid && !s.accepts(values.TypeOf(got)):
		v = typeViolation(s)
	case isQuotedNumber(got, s) && !involvesOthers(err, got):
		v.Kind, v.Want, v.Detail = values.WrongType, []values.Type{values.Integer}, "must be a number without quotes"
	case strings.HasSuffix(err.Detail, "is a forbidden property"):
		v.Kind, v.Fields, v.Detail = values.UnknownField, l.root.at(path.Parent()).fieldNames(), "is not a known field"
	case got == nil && err.Type == field.ErrorTypeRequired:
		v.Kind = values.Missing
	case got == nil && l.rejectsZeroValue(err, path):
		v.Kind, v.Detail = values.Missing, required
	case choices != nil:
		v.Kind, v.Choices, v.Detail = values.NotAChoice, choices, oneOf(choices)
	case err.Type == field.ErrorTypeRequired && !values.Truthy(got) && !involvesOthers(err, got): // as in name: ""
		v.Kind = values.Missing
	case got == nil: // the server filled the value in from another field
		v.Kind, secondary = values.Conflict, err.Type != field.ErrorTypeForbidden
	case involvesOthers(err, got):
		v.Kind, secondary = values.Conflict, l.refersToInvalid(err, path)
	}
	v.Path, v.Got = path, got
	v.Quantity = s.format.isQuantity()
	v.Bytes = v.Quantity && countsBytes(l.obj, path)
	return v, secondary
}

// rejectsZeroValue reports whether err is about the zero that a null or absent
// field decodes to. A Service port without "port" is rejected as port 0.
func (l locator) rejectsZeroValue(err *field.Error, path values.Path) bool {
	if err.Type == field.ErrorTypeForbidden {
		return false
	}
	bad := scalar(err.BadValue)
	isZero := bad != nil && !values.Truthy(bad)
	return isZero || l.has(path)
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
var relational = lazyregexp.New(`(?i)\b(when|unless|if|both|simultaneously|together|more than (one|1)|(at most|only|exactly) one|must match|(does|do) not match|limits? of|requests of|` +
	`unique|already|conflicting|duplicate|same as|requires?|indicated by|not found|referenced|overcommitable|cannot set|may only be|completions|is greater than|must equal)\b|` +
	"(?-i)than (or equal to )?`?[a-z]+[A-Z]|than or equal to (port|`)|subset of")

// selfContained matches the messages that concern one value alone, although their words or their type suggest two.
var selfContained = lazyregexp.New(`regex used| in body |both inclusive|valid resource quantity|^if provided|^unknown time zone|^(expected exactly|failed to parse)`)

// involvesOthers reports whether got is rejected only together with another field.
func involvesOthers(err *field.Error, got any) bool {
	switch {
	case err.Origin == celOrigin:
		return !isScalar(got)
	case selfContained.MatchString(err.Detail):
		return false
	}
	switch err.Type {
	case field.ErrorTypeDuplicate, field.ErrorTypeNotFound, field.ErrorTypeForbidden:
		return true
	}
	return relational.MatchString(err.Detail)
}

// isQuotedNumber reports whether got is digits in a field that takes a number, or else
// a name or percentage, as in targetPort: "8080".
func isQuotedNumber(got any, s *shape) bool {
	text, _ := got.(string)
	_, err := strconv.ParseUint(text, 10, 31)
	return err == nil && s.format == int32Format
}

func isScalar(v any) bool {
	return v != nil && !values.TypeOf(v).Collection()
}

var (
	listedChoices = lazyregexp.New(`^(?:supported values:|valid values:|must be(?: either| one of)?) ((?:(?:"[^"]*"|'[^']*')(?:, or |, | or )?)+)$`)
	quotedWord    = lazyregexp.New(`"[^"]*"|'[^']*'`)
)

func rejectsChoice(err *field.Error) bool {
	return err.Type == field.ErrorTypeNotSupported || listedChoices.MatchString(err.Detail)
}

// choicesOf returns the values that the field takes, if err rejects got for being none of them.
func choicesOf(err *field.Error, s *shape, got any) []any {
	_, isText := got.(string)
	if list := listedChoices.FindStringSubmatch(err.Detail); list != nil && isText {
		var choices []any
		for _, word := range quotedWord.FindAllString(list[1], -1) {
			choice, unquoteErr := strconv.Unquote(word)
			if unquoteErr != nil {
				choice = word[1 : len(word)-1]
			}
			if choice != "" {
				choices = append(choices, choice)
			}
		}
		return choices
	}
	if pattern := failedPattern.FindStringSubmatch(err.Detail); pattern != nil {
		return patternChoices(pattern[1])
	}
	notAChoice := isScalar(got) && !slices.ContainsFunc(s.choices, func(choice any) bool { return values.Equal(choice, got) })
	if notAChoice && err.Type != field.ErrorTypeForbidden {
		return s.choices
	}
	return nil
}

var (
	failedPattern = lazyregexp.New(`(?s)in body should match '(.*)'$`)
	wordPattern   = lazyregexp.New(`^\^\((?:\?:)?([\w-]+(?:\|[\w-]+)+)\)\$$`)
)

// patternChoices reads a pattern such as ^(a|b)$ as an enumeration.
func patternChoices(pattern string) []any {
	if words := wordPattern.FindStringSubmatch(pattern); words != nil {
		return anys(strings.Split(words[1], "|"))
	}
	return nil
}
