package gotemplate

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// argument is a value that is passed to a function.
type argument struct {
	value
	// literal is the text of a number that is written in the call, and so takes the type of its parameter.
	literal string
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// changesMap holds the functions that change their first argument.
	changesMap = wordSet("set unset merge mustMerge mergeOverwrite mustMergeOverwrite")
	// storesArguments holds those that put values into a collection without looking at them.
	storesArguments = wordSet("dict list tuple set")
	// ignoresItems holds those that do not look at the items of a collection.
	ignoresItems = wordSet("and or not len empty default required coalesce ternary hasKey keys pick omit unset first last rest " +
		"append prepend concat kindIs kindOf index sprigGet merge mustMerge mergeOverwrite mustMergeOverwrite")
	// printsArgument holds those that write their last argument in another way.
	printsArgument = wordSet("quote squote toString trim indent nindent toYaml toJson toRawJson toPrettyJson mustToJson int int64")
	// choosesArgument holds those that return one of their arguments.
	choosesArgument = wordSet("and or default required coalesce ternary")
)

func (e *evaluation) call(name string, args []argument) value {
	if cause := unknowable[name]; cause != nil {
		return unknownFor(cause)
	}
	if result, isOwn := e.callOwn(name, args); isOwn {
		return result
	}
	if cause := whyUncallable(name, args); cause != nil {
		if changesMap[name] {
			args[0].forget(cause)
		}
		return unknownFor(cause)
	}
	expression, data := name, make([]any, len(args))
	for i, arg := range args {
		expression += " " + cmp.Or(arg.literal, fmt.Sprintf("(index . %d)", i))
		data[i] = arg.data
	}
	result := e.evaluate(name, expression, data)
	result.from = originOf(name, args, result)
	return result
}

// whyUncallable returns the cause of an unknown argument that the result of a function depends on, or nil.
func whyUncallable(name string, args []argument) *values.Cause {
	for i, arg := range args {
		cause := arg.causeWithin()
		if ignoresItems[name] || storesArguments[name] {
			cause = arg.cause()
		}
		if cause != nil && !isStored(name, i) {
			return cause
		}
	}
	return nil
}

// isStored reports whether a function merely stores its argument at an index.
func isStored(name string, index int) bool {
	switch name {
	case "dict":
		return index%2 == 1
	case "set":
		return index == 2
	}
	return storesArguments[name]
}

// evaluate has text/template work out an expression, so that its built-in functions and its conversions of arguments apply.
func (e *evaluation) evaluate(function, expression string, data []any) value {
	t := e.calls.Lookup(expression)
	if t == nil {
		e.define(function)
		var err error
		if t, err = e.calls.New(expression).Parse("{{ " + returnFunction + " (" + expression + ") }}"); err != nil {
			return unknownFor(failedAction)
		}
	}
	if t.Execute(io.Discard, data) != nil {
		return unknownFor(failedAction)
	}
	return value{data: e.returned}
}

// originOf returns the path in the data that the result of a function stands for, or nil.
func originOf(name string, args []argument, result value) values.Path {
	switch {
	case len(args) == 0:
	case printsArgument[name]:
		return args[len(args)-1].from
	case choosesArgument[name]:
		for _, arg := range slices.Backward(args) {
			if reflect.DeepEqual(arg.data, result.data) {
				return arg.from
			}
		}
	case name == "index":
		v := args[0].value
		for _, step := range args[1:] {
			v = v.child(step.data, nil)
		}
		if !slices.ContainsFunc(v.from, isNoStep) {
			return v.from
		}
	}
	return nil
}

func isNoStep(step any) bool {
	_, isKey := step.(string)
	return !isKey && !values.IsIndex(step)
}
