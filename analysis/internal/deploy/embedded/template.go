package embedded

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Language is a template language whose actions stand in the text of a file.
type Language struct {
	// action matches an action, and captures its keyword.
	action *lazyregexp.Regexp
	// opens and closes are the keywords that begin and end a condition, a loop or a definition.
	opens, closes []string
	cause         *values.Cause
}

// RenderFirst is the cure for a template that valuesls does not evaluate.
const RenderFirst = "check the rendered file"

// Why the result of an action is unknown, in a Go template and in Jinja.
var (
	TemplateAction = &values.Cause{Name: "template action", Cure: RenderFirst}
	JinjaAction    = &values.Cause{Name: "Jinja template", Cure: RenderFirst}
)

// The template languages.
var (
	GoTemplate = &Language{
		action: gotemplate.Action,
		opens:  []string{"if", "range", "with", "define", "block"},
		closes: []string{"end"},
		cause:  TemplateAction,
	}
	Jinja = &Language{
		action: lazyregexp.New(`(?s)\{%[-+]?\s*(\w*).*?%\}|\{\{.*?\}\}|\{#.*?#\}`),
		opens:  []string{"if", "for", "macro", "block", "raw", "filter", "call"},
		closes: []string{"endif", "endfor", "endmacro", "endblock", "endraw", "endfilter", "endcall"},
		cause:  JinjaAction,
	}
	// Ytt has its code in comments. "if/end" and "for/end" apply to the next entry, and open no block.
	Ytt = &Language{
		action: lazyregexp.New(`#@ *([\w/]*)[^\r\n]*`),
		opens:  []string{"if", "for", "def"},
		closes: []string{"end"},
		cause:  &values.Cause{Name: "ytt template", Cure: RenderFirst},
	}
)

// Because returns the language with another cause for its holes.
func (l *Language) Because(cause *values.Cause) *Language {
	other := *l
	other.cause = cause
	return &other
}

// Actions returns the actions of a text, in order.
func (l *Language) Actions(text string) []string { return l.action.FindAllString(text, -1) }

// Mask returns t with a hole for each match of a pattern.
func (t *Text) Mask(pattern *lazyregexp.Regexp, cause *values.Cause) *Text {
	return (&Language{action: pattern, cause: cause}).Mask(t)
}

// Mask returns t with a hole for each action. A condition or loop is one hole, with all that it encloses.
func (l *Language) Mask(t *Text) *Text {
	actions := l.action.FindAllSubmatchIndex(t.Bytes, -1)
	if len(actions) == 0 {
		return t
	}
	inner := t.Inner(0, Quoting{})
	done, depth := 0, 0
	for _, m := range actions {
		if depth == 0 {
			inner.Copy(source.Range{Start: done, End: m[0]})
			done = m[0]
		}
		if word := keyword(t.Bytes, m); slices.Contains(l.opens, word) {
			depth++
			inner.Branches = true
		} else if slices.Contains(l.closes, word) {
			depth = max(depth-1, 0)
		}
		if depth == 0 {
			inner.Hole(source.Range{Start: done, End: m[1]}, l.cause)
			done = m[1]
		}
	}
	if rest := (source.Range{Start: done, End: len(t.Bytes)}); depth > 0 {
		inner.Hole(rest, l.cause)
	} else {
		inner.Copy(rest)
	}
	return inner
}

func keyword(text []byte, match []int) string {
	if len(match) < 4 || match[2] < 0 {
		return ""
	}
	return string(text[match[2]:match[3]])
}
