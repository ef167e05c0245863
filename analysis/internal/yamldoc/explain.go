package yamldoc

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var anchorProblem = lazyregexp.New(`^(?:unknown )?anchor '([\w-]+)'`)

// findCause returns the offset of a problem that comes without a line, where it is easy to see, or -1.
func findCause(text string, rows []row, problem string) int {
	if isEncodingProblem(problem) {
		return forbiddenCharacter(text, rows[0].Start)
	}
	i := -1
	if match := anchorProblem.FindStringSubmatch(problem); match != nil {
		alias := "*" + match[1]
		i = slices.IndexFunc(rows, func(r row) bool { return slice(text, r.value) == alias })
	} else if strings.HasPrefix(problem, "invalid map key") { // {{ .X }} reads as a map whose key is a map
		i = slices.IndexFunc(rows, func(r row) bool { return isTemplate(text, r) })
	}
	if i < 0 {
		return -1
	}
	return rows[i].value.Start
}

// explanations turns the problems of Helm's reader into the user's terms. The first match counts.
var explanations = []struct{ problem, message string }{
	{"unknown anchor", `no anchor of this name is defined above; if this is text, quote it`},
	{"contains itself", "this alias stands inside the anchor that it repeats"},
	{"map merge", `"<<" takes a map, or a list of maps`},
	{"invalid map key", `a key must be text, not a map or a list; a value with "{{" needs quotes`},
	{"unsupported map key", "Helm cannot use this key: put it in quotes"},
	{"unsupported value", "Helm cannot read infinity or not-a-number: put the value in quotes"},
	{"cannot decode", "the value does not fit its tag"},
	{"!!binary", "a !!binary value must be base64"},
	{"mapping values are not allowed", "this key is indented below an entry that already has a value"},
	{"sequence entries are not allowed", "a list cannot start here"},
	{"expected key", "this line does not line up with the keys above it"},
	{"expected '-'", "this line does not line up with the list items above it"},
	{"expected ':'", `this line is neither "key: value" nor a list item`},
	{"expected ',' or ']'", `a "," or "]" is missing`},
	{"expected ',' or '}'", `a "," or "}" is missing`},
	{"expected node content", "a value is missing, or starts with a character that needs quotes"},
	{"end of stream", "a quote is never closed"},
	{"document indicator", "a quote is never closed"},
	{"escape", `in double quotes a "\" starts an escape, and this is none that Helm knows`},
	{"tab character", "YAML does not allow tabs as indentation: use spaces"},
	{"cannot start any token", "a key or value that starts with this character must be quoted"},
	{"alphabetic or numeric", `a value that starts with "&" or "*" must be quoted, unless a name of letters, digits, "-" and "_" follows`},
	{"tag", `a value that starts with "!" must be quoted, or YAML takes it for a tag`},
	{"incompatible YAML", "Helm reads YAML 1.1 only: remove the %YAML line"},
}

// explain explains the problem that Helm's reader has with a row.
func explain(text string, r row, problem string) *SyntaxError {
	err := syntaxError(span(r.first, max(r.first, backOverBlanks(text, r.End))), "Helm cannot read this line as YAML")
	for _, known := range explanations {
		if !strings.Contains(problem, known.problem) {
			continue
		}
		err.Message = known.message
		aliasAsKey := known.problem == "unknown anchor" && r.value.Empty() // as in "*name:"
		aboutKey := aliasAsKey || strings.Contains(known.message, "key")
		switch {
		case aboutKey && !r.key.Empty():
			err.Range = r.key
		case !aboutKey && !r.value.Empty() && !strings.Contains(known.message, "line"):
			err.Range = r.value
		}
		break
	}
	return err
}
