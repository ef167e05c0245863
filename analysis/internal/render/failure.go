package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// FailureKind sorts the ways in which a render ends early.
type FailureKind uint8

// The kinds of failure.
const (
	// Crashed is a template that cannot go on with a value: a wrong type, a nil pointer.
	Crashed FailureKind = iota
	// Refused is the chart's own "fail" or "required".
	Refused
	// Broken is a chart that no values could render, such as one with a syntax error.
	Broken
	// NotAMap is a subchart whose values are something else. Message holds its name.
	NotAMap
	// Runaway is a render that passed a limit on memory, depth or output.
	Runaway
	// TimedOut is a render that passed the limit on time.
	TimedOut
)

// Failure is Helm's error, parsed.
type Failure struct {
	Kind FailureKind
	// Trail leads from the file being rendered, through includes, to the failing expression.
	Trail      []Position
	Expression string // the failing one
	Function   string // that returned the error, if any
	Message    string // the innermost cause
	// Template is the text that was given to tpl, if the failure lies within it.
	Template string
}

// Position is a place in a template, by Helm's name for the file.
type Position struct {
	File         string
	Line, Column int
}

// File returns the file that was being rendered, or "".
func (f *Failure) File() string {
	if len(f.Trail) == 0 {
		return ""
	}
	return f.Trail[0].File
}

// Before reports whether f stopped the render of a file earlier than other did.
func (f *Failure) Before(other *Failure) bool {
	return slices.CompareFunc(f.Trail, other.Trail, func(a, b Position) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	}) < 0
}

// OnNothing reports whether the template failed on a value or definition that is absent.
func (f *Failure) OnNothing() bool {
	return f.Undefined() != "" || absentValue.MatchString(f.Message)
}

// absentValue matches the ways in which text/template speaks of a value that is not set.
var absentValue = lazyregexp.New(`nil|invalid value|got interface \{\}$`)

var undefined = lazyregexp.New(`(?:no template|template) "([^"]*)" (?:associated|not defined)`)

// Undefined returns the name of the template whose absence is the failure, or "".
func (f *Failure) Undefined() string {
	if match := undefined.FindStringSubmatch(f.Message); match != nil && f.Kind == Crashed {
		return match[1]
	}
	return ""
}

var (
	helmError  = lazyregexp.New(`(?s)^(execution|parse) error at \((.*?):(\d+)(?::(\d+))?\): (.*)`)
	executing  = lazyregexp.New(`(?s)^template: (.*?):(\d+):(\d+): executing ".*?" at <(.*?)>: (.*)`)
	calling    = lazyregexp.New(`(?s)^error calling (\w+): (.*)`)
	withinTpl  = lazyregexp.New(`(?s)^(?:error during tpl function execution for|cannot parse template) (".*)`)
	tplContext = lazyregexp.New(`^template: [^ ]*:\d+: `)
	mismatch   = lazyregexp.New(`type mismatch on (.*?): `)
)

// maxTrail cuts the thousand levels of an endless include short.
const maxTrail = 20

// parseFailure parses an error of Helm's engine, which wraps one message for each include around the cause:
//
//	template: c/templates/a.yaml:1:3: executing "..." at <include "h" .>: error calling include: template: ...
func parseFailure(text string) *Failure {
	if m := helmError.FindStringSubmatch(text); m != nil {
		f := &Failure{Kind: Refused, Trail: []Position{position(m[2], m[3], m[4])}, Message: m[5]}
		if m[1] == "parse" {
			f.Kind = Broken
		}
		return f
	}
	f := &Failure{}
	for {
		if m := executing.FindStringSubmatch(text); m != nil && len(f.Trail) < maxTrail {
			if f.Template == "" {
				f.Trail = append(f.Trail, position(m[1], m[2], m[3]))
			}
			f.Expression, f.Function, text = m[4], "", m[5]
		} else if m := calling.FindStringSubmatch(text); m != nil {
			f.Function, text = m[1], m[2]
		} else if quoted := quotedTemplate(text); quoted != "" {
			f.Template, _ = strconv.Unquote(quoted)
			_, text, _ = strings.Cut(text, quoted+": ")
		} else {
			break
		}
	}
	f.Message = tplContext.ReplaceAllString(text, "")
	if len(f.Trail) == maxTrail {
		f.Message = "templates include each other without end"
	}
	return f
}

func quotedTemplate(text string) string {
	m := withinTpl.FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	quoted, _ := strconv.QuotedPrefix(m[1])
	return quoted
}

func position(file, line, column string) Position {
	p := Position{File: file}
	p.Line, _ = strconv.Atoi(line)
	p.Column, _ = strconv.Atoi(column)
	return p
}

func mergeFailure(err error) *Failure {
	if m := mismatch.FindStringSubmatch(err.Error()); m != nil {
		return &Failure{Kind: NotAMap, Message: m[1]}
	}
	return &Failure{Kind: Broken, Message: err.Error()}
}
