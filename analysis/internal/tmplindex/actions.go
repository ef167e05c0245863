package tmplindex

import (
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Action is a {{ }} in a value. It may be meant for another program, such as
// Alertmanager, so it is recognised by its looks and need not parse.
type Action string

var (
	actionPattern = lazyregexp.New("(?s)\\{\\{(?:`[^`]*`|\"(?:[^\"\\\\]|\\\\.)*\"|.)*?\\}\\}")
	usesHelm      = lazyregexp.New(`\.(Values|Release|Chart|Capabilities|Template|Files|Subcharts)\b|\b(include|tpl|lookup)\s`)
	callsLookup   = lazyregexp.New(`\blookup\s+"`)
	escapeAction  = lazyregexp.New("^\\{\\{-?\\s*(printf?\\s+)?[`\"/]")
	controlAction = lazyregexp.New(`^\{\{-?\s*(if|else|end|range|with|define)\b`)
)

// Actions returns the actions in a value's text.
func Actions(text string) (actions []Action) {
	if !strings.Contains(text, "{{") {
		return nil
	}
	for _, a := range actionPattern.FindAllString(text, -1) {
		actions = append(actions, Action(a))
	}
	return actions
}

// ReplaceActions returns a value's text with each action replaced.
func ReplaceActions(text string, replace func(Action) string) string {
	return actionPattern.ReplaceAllStringFunc(text, func(a string) string { return replace(Action(a)) })
}

// IsForHelm reports whether the action uses Helm's objects or functions, or is an escape or a comment.
func (a Action) IsForHelm() bool {
	return usesHelm.MatchString(string(a)) || escapeAction.MatchString(string(a))
}

// LooksUp reports whether the action asks the cluster for an object.
func (a Action) LooksUp() bool { return callsLookup.MatchString(string(a)) }

// IsControl reports whether the action opens, continues or ends a block.
func (a Action) IsControl() bool { return controlAction.MatchString(string(a)) }

// ControlsForHelm reports an action such as {{ if .Values.x }}.
func (a Action) ControlsForHelm() bool { return a.IsControl() && a.IsForHelm() }
