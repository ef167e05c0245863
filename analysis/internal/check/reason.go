package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Reason says who rejects the value, where, and why.
func (r Rejection) Reason() Message {
	wrongType := r.Violation.Kind == values.WrongType
	switch {
	case r.Failure != nil:
		return r.failureReason()
	case r.InvalidYAML != nil:
		return Msg("%s does not give valid YAML with it (%s)", r.Template(), r.YAMLError())
	case r.Schema != nil && wrongType:
		return Msg("%s %s for %s", r.Validator(), r.Demand(), r.Violation.Path)
	case r.Schema != nil:
		return Msg("%s %s", r.Validator(), r.Demand())
	case wrongType && values.TypeOf(r.Violation.Got) != r.Value.Type():
		return Msg("it lands in %s as %s, where %s %s", r.Field(), phrase.TypeOf(r.Violation.Got), r.Validator(), r.Demand())
	}
	return Msg("it lands in %s, where %s %s", r.Field(), r.Validator(), r.Demand())
}

// Validator names who found a violation.
func (r Rejection) Validator() phrase.Text {
	switch s := r.Schema; {
	case r.Violation.Kind == values.RepeatedKey:
		return "Kustomize"
	case s == nil && r.Object.CRD() != nil:
		return "its CRD"
	case s == nil:
		return "Kubernetes"
	case s.Extra:
		return phrase.Text(cmp.Or(s.Title(), "the extra schema"))
	case len(s.Part.Prefix) > 0:
		return phrase.Text("the schema of " + s.Part.Helm.Name())
	}
	return "the chart's schema"
}

// Demand finishes a sentence that starts with the validator.
func (r Rejection) Demand() Message {
	switch v := r.Violation; v.Kind {
	case values.WrongType:
		return Msg("wants %s", phrase.Types(v.Want...))
	case values.NotAChoice:
		return Msg("takes only %s", phrase.Choices(v.Choices))
	case values.BadQuantity:
		return r.quantityDemand()
	case values.UnknownField:
		return Msg("has no such field")
	case values.Missing:
		return Msg("requires it")
	}
	return Msg("says that it %s", r.Detail())
}

func (r Rejection) quantityDemand() Message {
	switch {
	case r.HasOwnSyntax():
		suffixes := slices.DeleteFunc(r.Schema.Syntax.Ordered(), func(s string) bool { return s == "" })
		return Msg("takes only a number, or one with the suffix %s", phrase.Text(phrase.List(suffixes, "or")))
	case r.Violation.Bytes:
		return Msg("wants a size such as 512Mi or 2G")
	}
	return Msg("wants a quantity such as 500m or 2")
}

// Detail finishes a sentence about the value: "must be between 1 and 65535".
func (r Rejection) Detail() phrase.Text { return phrase.Text(r.Violation.Detail) }

// Objection is a whole sentence on a violation that has only its [Rejection.Detail] to go by.
func (r Rejection) Objection() Message {
	switch v := r.Value; {
	case r.Schema != nil:
		return Msg("%s %s, says %s", v, r.Detail(), r.Validator())
	case r.IsAboutOutput():
		return Msg("%s makes %s refuse %s: it %s", v.Name(), r.Validator(), r.Field(), r.Detail())
	case values.TypeOf(r.Violation.Got).Collection():
		return Msg("%s is refused in %s: it %s", v, r.Field().Parent(), r.Detail())
	}
	return Msg("%s %s: it lands in %s", r.Value, r.Detail(), r.Field())
}

// Template names the file whose output is rejected.
func (r Rejection) Template() phrase.Text { return phrase.Text(path.Base(r.File)) }

// YAMLError says why the output is not valid YAML.
func (r Rejection) YAMLError() Message { return Msg("%s", errorText(r.InvalidYAML.Reason)) }

// FailingLine names the line on which the render stopped. The failure must have a trail.
func (r Rejection) FailingLine() phrase.Text {
	site := r.in.FailSite(r.Failure)
	return phrase.TemplateLine(site.File, site.Line)
}

// Rendering says which values gave a rejection that none of them is blamed for.
func (r Rejection) Rendering() phrase.Text {
	if r.InDefaults {
		return "with the chart's defaults"
	}
	return "with these values"
}

var (
	wrongArgument = lazyregexp.New(`^(?:wrong type for value; )?expected (.*); (?:got|found) (.*)`)
	missingField  = lazyregexp.New(`(?:can't evaluate field |nil pointer evaluating .*\.)(\w+)`)
	goTypes       = strings.NewReplacer(
		"map[string]interface {}", "a map", "chartutil.Values", "a map", "common.Values", "a map",
		"[]interface {}", "a list", "[]string", "a list",
		"interface {}", "any value", "float64", "a number", "int64", "a number", "<nil>", "null")
	bareGoTypes = map[string]string{"interface {}": "null", "string": "a string", "bool": "a boolean", "int": "an integer"}
)

func plainType(goType string) phrase.Text {
	return phrase.Text(cmp.Or(bareGoTypes[goType], goTypes.Replace(goType)))
}

// failureReason says where a template fails and why, without Go's vocabulary.
func (r Rejection) failureReason() Message {
	f := r.Failure
	if f.Kind == render.NotAMap {
		return Msg("it holds the values of the subchart %s", phrase.Text(f.Message))
	}
	if len(f.Trail) == 0 {
		return Msg("%s", errorText(f.Message))
	}
	where, expression := r.FailingLine(), phrase.Text(phrase.OneLine(f.Expression, phrase.MaxValue))
	argument, field := wrongArgument.FindStringSubmatch(f.Message), missingField.FindStringSubmatch(f.Message)
	switch {
	case f.Kind == render.Refused:
		return Msg("%s says %s", where, refusalText(f.Message))
	case f.Kind == render.Broken:
		return Msg("%s: %s", where, phrase.Text(phrase.OneLine(f.Message, phrase.MaxError)))
	case f.Undefined() != "" && r.in.Index().Spells(f.Undefined()):
		return Msg("%s finds no template %s", where, phrase.Text(phrase.Quote(f.Undefined())))
	case f.Undefined() != "":
		return Msg("%s finds no template of the name that it is given", where)
	case f.Template != "":
		return Msg("%s runs it through tpl, which fails: %s", where, errorText(goTypes.Replace(f.Message)))
	case strings.Contains(f.Message, "for comparison"), strings.Contains(f.Message, "non-comparable"):
		return Msg("%s compares it in `%s`", where, expression)
	case argument != nil:
		return Msg("%s needs %s in `%s`, and gets %s", where, plainType(argument[1]), expression, plainType(argument[2]))
	case field != nil:
		return Msg("%s looks for the key %s in something that is not a map, in `%s`", where, phrase.Text(field[1]), expression)
	case strings.Contains(f.Message, "range can't iterate"):
		return Msg("%s loops over it in `%s`", where, expression)
	}
	return Msg("%s fails in `%s`: %s", where, expression, errorText(goTypes.Replace(f.Message)))
}

// evidence returns the places that prove the rejection.
func (r Rejection) evidence() (related []finding.Related) {
	switch {
	case r.Failure != nil:
		return r.trail()
	case r.Schema != nil && r.Schema.Path == "":
		return nil // it is built in
	case r.Schema != nil:
		return []finding.Related{{Span: source.Span{File: r.Schema.Path, Range: r.Schema.Locate(r.Schema.Address)}, Message: "the schema says so here"}}
	case !r.isBlamed():
		return []finding.Related{{Span: r.in.SpanOf(tmplindex.Site{File: r.File, Line: 1}), Message: "the template"}}
	}
	related = readBy(r.Value, r.File)
	if r.InvalidYAML != nil {
		return related
	}
	if crd := r.Object.CRD(); crd != nil && crd.Source != "" {
		related = append(related, finding.Related{Span: source.Span{File: crd.Source}, Message: "the CRD of " + crd.Kind})
	}
	for _, path := range r.Others {
		if other, written := r.in.Origin(path); written {
			related = append(related, finding.Related{Span: other.KeyPlace(), Message: "this value has a part in it"})
		}
	}
	return related
}

// trail points at the failing line, and at the file whose include led there.
func (r Rejection) trail() []finding.Related {
	if len(r.Failure.Trail) == 0 {
		return nil
	}
	line := func(file string, n int) source.Span { return r.in.SpanOf(tmplindex.Site{File: file, Line: n}) }
	site := r.in.FailSite(r.Failure)
	related := []finding.Related{{Span: line(site.File, site.Line), Message: "the template fails here"}}
	if outer := r.Failure.Trail[0]; outer.File != site.File {
		related = append(related, finding.Related{Span: line(outer.File, outer.Line), Message: "included from here"})
	}
	return related
}
