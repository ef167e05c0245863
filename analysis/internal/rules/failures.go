package rules

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// reportFailure words a render that a value broke. The first proposal, if there is one, is known to clear it.
func (e *exam) reportFailure(c probe.Cause, s site, proposals []Proposal) {
	f := Finding{Rule: templateError, Severity: Error, Proposals: offered(proposals)}
	shown, at, reason := e.show(s), e.valueRange(s), ""
	if c.Garbled != nil {
		f.Rule, f.Related = brokenManifest, e.readBy(s.path, c.File)
		reason = fmt.Sprintf("%s does not give valid YAML with it (%s)", path.Base(c.File), e.Scrub(c.Garbled.Reason))
	} else {
		reason, f.Related = e.failureText(c.Failure), e.trail(c.Failure)
	}
	def, _ := e.Default(s.path)
	switch {
	case len(proposals) > 0 && proposals[0].rule == numberKind:
		f.Rule, f.Message = numberKind, numberKindText(shown, s.Value, reason)
		f.Proposals = append(f.Proposals, e.templateCures(s.path)...)
	case len(proposals) > 0 && proposals[0].lead != "":
		f.Rule, f.Message = proposals[0].rule, proposals[0].sentence(shown, reason)
		f.Proposals = append(f.Proposals, e.templateCures(s.path)...)
	case c.Failure != nil && (c.Failure.Kind == render.Runaway || c.Failure.Kind == render.TimedOut):
		f.Message = fmt.Sprintf("%s keeps the render from ending: %s", name(s.path), c.Failure.Message)
	case c.Failure != nil && c.Failure.Kind == render.NotAMap:
		f.Rule, f.Message = WrongShape, name(s.path)+" must be a map: "+reason
	case c.Failure != nil && c.Failure.Kind == render.Refused:
		f.Rule, f.Message = chartRefuses, fmt.Sprintf("the chart refuses %s: %s%s", e.showWithKey(s), reason, first(proposals).advice())
		if c.Requires != nil {
			f.Rule, f.Message = MissingValue, fmt.Sprintf("%s must be set: %s", dotted(c.Requires), reason)
		}
		if e.OwnDefaults() {
			f.Rule, f.Severity = MissingValue, Information
		}
	case s.Value != nil && otherShape(def, s.Value):
		f.Rule, f.Message = WrongShape, fmt.Sprintf("%s must be %s, as the chart's default is: %s", shown, typeOf(def), reason)
	default:
		f.Message = fmt.Sprintf("%s breaks the render: %s%s", e.showWithKey(s), reason, first(proposals).advice())
		if e.OwnDefaults() && (!values.Truthy(s.Value) || c.Failure != nil && c.Failure.OnNothing()) {
			f.Rule, f.Severity = MissingValue, Information
		}
	}
	if f.Rule != WrongShape && len(s.Children) > 0 {
		at = s.keyRange()
	}
	e.report(s, at, f)
}

func first(proposals []Proposal) Proposal {
	if len(proposals) == 0 {
		return Proposal{}
	}
	return proposals[0]
}

// showWithKey names a value that says little by itself, such as true.
func (e *exam) showWithKey(s site) string {
	if shown := e.show(s); shown != name(s.path) {
		return name(s.path) + ": " + shown
	}
	return name(s.path)
}

func numberKindText(shown string, value any, reason string) string {
	if _, whole := value.(int64); whole {
		return fmt.Sprintf("%s arrives as an integer (int64), as --set makes it, but %s, which works only for the decimals that a values file gives; set it in a values file", shown, reason)
	}
	return fmt.Sprintf("%s arrives as a decimal (float64), as every number in a values file does, but %s, which works only for the integers that --set gives", shown, reason)
}

var (
	wrongArgument = regexp.MustCompile(`expected (.*); (?:got|found) (.*)`)
	missingField  = regexp.MustCompile(`(?:can't evaluate field |nil pointer evaluating .*\.)(\w+)`)
	goTypes       = strings.NewReplacer(
		"map[string]interface {}", "a map", "chartutil.Values", "a map", "[]interface {}", "a list", "[]string", "a list",
		"interface {}", "any value", "float64", "a number", "int64", "a number", "<nil>", "null")
	bareGoTypes = map[string]string{"interface {}": "null", "string": "a string", "bool": "a boolean", "int": "an integer"}
)

func plainType(goType string) string { return cmp.Or(bareGoTypes[goType], goTypes.Replace(goType)) }

// failureText says where a template fails and why, without Go's vocabulary.
func (e *exam) failureText(f *render.Failure) string {
	message := oneLine(e.Scrub(f.Message), 300)
	if f.Kind == render.NotAMap {
		return "it holds the values of the subchart " + message
	}
	if len(f.Trail) == 0 {
		return message
	}
	at := e.Lab.Origin(f)
	where, expression := templateName(at.File, at.Line), oneLine(e.Scrub(f.Expression), maxShown)
	argument, field := wrongArgument.FindStringSubmatch(message), missingField.FindStringSubmatch(message)
	switch {
	case f.Kind == render.Refused:
		return fmt.Sprintf("%s says %s", where, quote(message))
	case f.Kind == render.Broken:
		return fmt.Sprintf("%s: %s", where, message)
	case f.Undefined() != "":
		return fmt.Sprintf("%s finds no template %s", where, quote(e.Scrub(f.Undefined())))
	case f.Template != "":
		return fmt.Sprintf("%s runs it through tpl, which fails: %s", where, goTypes.Replace(message))
	case strings.Contains(message, "for comparison") || strings.Contains(message, "non-comparable"):
		return fmt.Sprintf("%s compares it in `%s`", where, expression)
	case argument != nil:
		return fmt.Sprintf("%s needs %s in `%s`, and gets %s", where, plainType(argument[1]), expression, plainType(argument[2]))
	case field != nil:
		return fmt.Sprintf("%s looks for the key %s in something that is not a map, in `%s`", where, field[1], expression)
	case strings.Contains(message, "range can't iterate"):
		return fmt.Sprintf("%s loops over it in `%s`", where, expression)
	}
	return fmt.Sprintf("%s fails in `%s`: %s", where, expression, goTypes.Replace(message))
}

// trail points at the failing line, and at the file whose include led there.
func (e *exam) trail(f *render.Failure) (related []Related) {
	if len(f.Trail) == 0 {
		return nil
	}
	at := e.Lab.Origin(f)
	related = []Related{{e.Place(tmplindex.Site{File: at.File, Line: at.Line}), "the template fails here"}}
	if outer := f.Trail[0]; outer.File != at.File {
		related = append(related, Related{e.Place(tmplindex.Site{File: outer.File, Line: outer.Line}), "included from here"})
	}
	return related
}

// templateRemedies proposes what might get a value through a template. A template
// states no type, so these go by the error, the chart's default and the value's looks.
func (e *exam) templateRemedies(p probe.Problem, s site) []Proposal {
	f := p.Failure
	if f != nil && f.Template != "" {
		return e.escapes(s)
	}
	if proposals := e.falseText(s); proposals != nil && (f == nil || !strings.Contains(f.Message, "bool")) {
		return proposals
	}
	var want []values.Type
	def, _ := e.Default(s.path)
	if def != nil && !e.OwnDefaults() {
		want = append(want, values.TypeOf(def))
	}
	if f != nil && f.Kind == render.Refused {
		// The chart has its reasons: offer only what is plainly the same value.
		return slices.Concat(
			slices.DeleteFunc(e.conversions(s, want, values.Violation{}), func(p Proposal) bool { return !p.Respelling }),
			e.choices(s, wordsIn(f.Message), false))
	}
	proposals := e.nullForNil(s)
	if s.Value == nil && def != nil {
		proposals = append(proposals, e.removal(s).naming(templateError, "is null, which deletes the chart's default:"))
	}
	if f != nil && f.Kind == render.Crashed {
		if _, isNumber := values.Float(s.Value); isNumber && (strings.Contains(f.Message, "int") || strings.Contains(f.Message, "comparison")) {
			proposals = append(proposals, e.otherNumberKind(s)...)
		}
		want = append(want, values.String, values.Number, values.Boolean)
	}
	if def == nil || def == "" || e.OwnDefaults() {
		want = append(want, values.Array, values.Object)
	}
	if values.TypeOf(s.Value).Collection() {
		want = append(want, values.TypeOf(s.Value), values.String) // its items may be what is wrong
	}
	if p.Garbled != nil && values.TypeOf(s.Value) == values.String && !values.TypeOf(def).Collection() {
		proposals = append(proposals, e.innerQuotes(s)...)
	}
	return append(proposals, e.conversions(s, want, values.Violation{})...)
}

var word = regexp.MustCompile(`[\w-]+`)

func wordsIn(message string) (words []any) {
	for _, w := range word.FindAllString(message, -1) {
		words = append(words, w)
	}
	return words
}
