package tmplindex

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Text that a template changes before it goes to tpl has actions that nobody can see:
//
//	port: {{ tpl (replace "KEY" "port" .Values.text) . }}
//
// It is run as anyAction, which reads all that tpl is given.
const anyAction = leftDelim + hole + rightDelim

// rewriters are the functions that may change the inside of an action. Those that
// only cut or pad a text, such as trunc and quote, leave an action whole or break it.
var rewriters = strings.Fields(`replace regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral
	lower upper title untitle swapcase camelcase kebabcase snakecase nospace`)

func rewrites(cmd *parse.CommandNode) bool {
	if functionOf(cmd) == "printf" && len(cmd.Args) > 1 {
		return cmd.Args[1].Type() != parse.NodeString // the format may be a template with verbs in it
	}
	return slices.Contains(rewriters, functionOf(cmd))
}

// unclosedAction matches text that only what follows it makes a template.
var unclosedAction = lazyregexp.New(`\{\{[^}]*$`)

// noteLiteral notes template text from the chart, which any call of tpl on unknown text may be given.
func (in *interp) noteLiteral(f *file) {
	in.frame.literals = append(in.frame.literals, literalText{f, in.destination()})
}

// noteFiles does so for the chart's files in v.
func (in *interp) noteFiles(v value) {
	for _, a := range v.atoms {
		if group, ok := a.val.(*fileGroup); ok {
			for _, f := range group.files {
				in.noteLiteral(f)
			}
		}
	}
}

// makesActions reports whether a call may give actions that its arguments do not show.
func makesActions(c invocation) bool {
	hasTemplate := func(i int) bool { return slices.ContainsFunc(c.arg(i).atoms, holdsTemplate) }
	switch c.name {
	case "b64dec", "b32dec":
		return slices.ContainsFunc(c.arg(0).atoms, func(a atom) bool { return a.path.inValues() || a.kind == filesKind })
	case "replace": // the chart has delimiters of its own: replace "[[" "{{"
		return hasTemplate(1) && !hasTemplate(0)
	case "regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral":
		return hasTemplate(2)
	}
	return false
}

// rewritersOf returns the files that may change a snippet's actions before they run it.
func (x *Index) rewritersOf(s snippet) (roots rootSet) {
	isUnclosed := unclosedAction.MatchString(s.text)
	if s.path == "" {
		// `{{ "{{" }}` and `contains "{{"` are common, and harmless unless the text goes to tpl.
		if isUnclosed && s.to&toTpl != 0 {
			return s.roots
		}
		if !isUnclosed && s.to&toRewrite != 0 {
			return s.roots
		}
		return roots
	}
	for _, p := range x.places(s.path.steps(), nested) {
		x.visit(p.steps, func(n *node, length int, _ bool) {
			for _, r := range n.records {
				holdsSnippet := length == len(p.steps) || r.escapes()
				if holdsSnippet && (isUnclosed || r.to&toRewrite != 0) {
					roots = roots.union(r.roots)
				}
			}
		})
	}
	return x.withObservers(roots)
}
