package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// maxShown is the length from which a value is named rather than repeated.
const maxShown = 60

// show names a value in a message: as it is written if that is short and no secret, else by its key.
func (e *exam) show(s site) string {
	t := values.TypeOf(s.Value)
	switch {
	case t.Collection() || e.Sensitive(s.path) || len(s.Text) > maxShown || s.Style == values.Block || s.Range.Empty():
		return name(s.path)
	case t == values.String && s.Style != values.Plain:
		return quote(fmt.Sprint(s.Value))
	case s.Text == "" || s.Style == values.Typed:
		return yamldoc.Scalar(s.Value)
	}
	return s.Text
}

// spell writes a value that stands in for the one at path, as a fix or as what is deployed.
func (e *exam) spell(at values.Path, v any) (text string, ok bool) {
	if values.TypeOf(v).Collection() || e.Sensitive(at) {
		return "", false
	}
	text = yamldoc.Scalar(v)
	return text, len(text) <= maxShown && !strings.Contains(text, `\n`)
}

// name calls a value by its key.
func name(p values.Path) string {
	if key := p.Key(); key != "" {
		return key
	}
	if len(p) > 1 {
		return "this item of " + name(p.Parent())
	}
	return "this value"
}

func quote(text string) string {
	if strings.Contains(text, `"`) && !strings.ContainsAny(text, "'\n") {
		return "'" + text + "'"
	}
	return fmt.Sprintf("%q", text)
}

// dotted writes a path without the escapes of --set.
func dotted(p values.Path) string { return strings.ReplaceAll(p.String(), `\.`, ".") }

// fieldName names a field of an object, leaving out the middle of a long path.
func fieldName(f probe.Field) string {
	const tail = 3
	p := f.Path
	switch {
	case len(p) == 0:
		return "a " + f.Object.Kind()
	case len(p) <= tail+2:
		return f.Object.Kind() + " " + dotted(p)
	}
	from := len(p) - tail
	if values.IsIndex(p[from]) {
		from--
	}
	return fmt.Sprintf("%s %s...%s", f.Object.Kind(), p[0], dotted(p[from:]))
}

// templateName names a template's line without the folders that every template has.
func templateName(file string, line int) string {
	if _, rest, ok := strings.Cut(file, "/templates/"); ok && path.Dir(rest) != "." {
		return fmt.Sprintf("%s:%d", rest, line)
	}
	return fmt.Sprintf("%s:%d", path.Base(file), line)
}

var typeNames = map[values.Type]string{
	values.Null: "null", values.Boolean: "true or false", values.Integer: "a whole number", values.Number: "a number",
	values.String: "a string", values.Array: "a list", values.Object: "a map",
}

func typeList(types []values.Type) string {
	var names []string
	for _, t := range types {
		if t != values.Null && (t != values.Integer || !slices.Contains(types, values.Number)) || len(types) == 1 {
			names = append(names, typeNames[t])
		}
	}
	return list(names, "or")
}

// typeOf names what a value is.
func typeOf(v any) string {
	switch t := values.TypeOf(v); t {
	case values.Boolean:
		return "a boolean"
	case values.Integer:
		return "a number"
	default:
		return typeNames[t]
	}
}

// list joins words as "a, b or c", and cuts a long list short.
func list(words []string, conjunction string) string {
	const most = 8
	switch n := len(words); {
	case n > most:
		return fmt.Sprintf("%s %s %d more", strings.Join(words[:most-1], ", "), conjunction, n-most+1)
	case n > 1:
		return strings.Join(words[:n-1], ", ") + " " + conjunction + " " + words[n-1]
	}
	return strings.Join(words, "")
}

// oneLine folds text that a chart wrote into one line of bounded length.
func oneLine(text string, most int) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) <= most {
		return text
	}
	for !utf8.RuneStart(text[most]) {
		most--
	}
	return text[:most] + "..."
}

// excerpt returns the part of a deployed value around the first place where it differs from another.
func excerpt(text, alternative string) string {
	const before, after = 40, 20
	at := 0
	for at < len(text) && at < len(alternative) && text[at] == alternative[at] {
		at++
	}
	start := strings.LastIndexByte(text[:at], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	if at-start > before {
		line = "..." + strings.ToValidUTF8(line[at-start-before:], "")
	}
	return quote(oneLine(line, len("...")+before+after))
}

// deploys says what a field holds, unless that is a secret.
func (e *exam) deploys(s site, shift probe.Shift) string {
	if shift.Secret() || e.Sensitive(s.path) || values.TypeOf(shift.Was).Collection() {
		return "that is what reaches " + fieldName(shift.Field)
	}
	if _, isText := shift.Was.(string); !isText {
		return fmt.Sprintf("it deploys %s in %s", yamldoc.Scalar(shift.Was), fieldName(shift.Field))
	}
	return fmt.Sprintf("it deploys %s in %s", excerpt(e.Scrub(fmt.Sprint(shift.Was)), e.Scrub(fmt.Sprint(shift.Now))), fieldName(shift.Field))
}

// readBy points at the template through which a value reaches a file.
func (e *exam) readBy(at values.Path, file string) []Related {
	if read, ok := e.ReadFor(at, file); ok {
		return []Related{{e.Place(read.Site), "the template reads it here"}}
	}
	return nil
}
