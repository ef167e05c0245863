package cluster

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
	"github.com/valuesls/valuesls/internal/panics"
)

// variables are those of a Kustomization's postBuild. A nil set substitutes nothing.
type variables struct {
	defined map[string]Scalar
	// open is why further variables may be defined, or nil.
	open *values.Cause
	// literal reports an object that opts out of substitution, so that ${name} reaches Helm as it is.
	literal bool
}

// Scalar is the text of a scalar or a variable, with the variables in it replaced.
type Scalar struct {
	Text     string
	Cause    *values.Cause // why the text is unknown, or nil
	IsSecret bool

	at source.Span
	// rewrite is nil if the text cannot be changed where it is written.
	rewrite func(text string) (source.Edits, error)
}

// maxVariableLength keeps variables that are made of others from growing without bound.
const maxVariableLength = 16 << 10

var (
	longVariable     = &values.Cause{Name: "variable of more than 16 KiB"}
	misspeltVariable = &values.Cause{Name: "variable that is not defined", Cure: "correct its name"}
)

func (v *variables) define(name string, value Scalar) {
	value.Text = strings.ReplaceAll(value.Text, "\n", "") // as Flux does
	if len(value.Text) > maxVariableLength {
		value.Text, value.Cause = "", longVariable
	}
	v.defined[name] = value
}

// addUnread adds a ConfigMap or Secret that cannot be read. It may define any variable, also those so far.
func (v *variables) addUnread(cause *values.Cause) {
	v.open = cause
	clear(v.defined)
}

// substitution is what came of a text with variables in it.
type substitution struct {
	// Scalar has the resulting text. Its span is set if the text was one defined variable and nothing else.
	Scalar
	// expression is the text if it was one variable and nothing else, and otherwise "".
	expression string
	// meant is the defined variable that an undefined one is a misspelling of, or "".
	meant string
}

var (
	soleVariable = lazyregexp.New(`^\$\{(\w+)(:?[=-][^{}]*)?\}$`)
	variableName = lazyregexp.New(`\$\{#?(\w+)`)
	bareVariable = lazyregexp.New(`\$\{(\w+)\}`)
)

// expand replaces the variables in a text.
func (v *variables) expand(text string) (s substitution) {
	err := panics.Catch(func() (err error) {
		s.Text, err = envsubst.Eval(text, func(name string) (string, bool) {
			found, isDefined := v.defined[name]
			if !isDefined {
				found.Cause = v.open
			}
			if found.Cause != nil {
				s.Cause = found.Cause
			}
			s.IsSecret = s.IsSecret || found.IsSecret
			return found.Text, true
		})
		return err
	})
	if err != nil {
		s.Cause = tool.Variable.Cause
	}
	// Any other undefined variable may be left empty on purpose.
	for _, m := range bareVariable.FindAllStringSubmatch(strings.ReplaceAll(text, "$$", ""), -1) {
		if _, isDefined := v.defined[m[1]]; !isDefined && s.Cause == nil {
			if s.meant = tool.Misspelt(m[1], slices.Collect(maps.Keys(v.defined))); s.meant != "" {
				s.Cause = misspeltVariable
			}
		}
	}
	return s
}

// trace records where the result of a text is written, if the text is one variable and nothing else.
func (v *variables) trace(s *substitution, text string) {
	m := soleVariable.FindStringSubmatch(text)
	if m == nil {
		return
	}
	s.expression = text
	if defined := v.defined[m[1]]; defined.Text != "" {
		s.at, s.rewrite = defined.at, defined.rewrite
	}
}

func (v *variables) applyTo(text string) bool {
	if v == nil || v.literal {
		return false
	}
	return strings.Contains(text, "${") || strings.Contains(text, "$$")
}

// scalar returns what a string of a manifest becomes. Flux prints the manifest, replaces the variables and
// reads it again. The quotes of "${PORT}" are gone by then, so the variable's text decides the type.
func (v *variables) scalar(text string) (any, substitution) {
	printed, err := yaml.Marshal(values.Map{"key": text})
	s := v.expand(strings.TrimSuffix(string(printed), "\n"))
	var read values.Map
	isStillOneEntry := func() bool { return err == nil && yaml.Unmarshal([]byte(s.Text+"\n"), &read) == nil && len(read) == 1 }
	if s.Cause == nil && !isStillOneEntry() {
		s.Cause = tool.Variable.Cause
	}
	if s.Cause != nil {
		return values.Unknown{}, s
	}
	s.Text = strings.TrimSpace(strings.TrimPrefix(s.Text, "key:"))
	v.trace(&s, text)
	if result, isString := read["key"].(string); isString {
		s.Text = result
	}
	return read["key"], s
}

// value is like scalar for a value of any type.
func (v *variables) value(value any) any {
	switch value := value.(type) {
	case string:
		if v.applyTo(value) {
			result, _ := v.scalar(value)
			return result
		}
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = v.value(item)
		}
		return list
	case values.Map:
		table := make(values.Map, len(value))
		for key, item := range value {
			table[key] = v.value(item)
		}
		return table
	}
	return value
}

// substitutions holds what was put into texts, by where each expression is written.
type substitutions map[source.Span]substitution

// summary tells apart the sets that give different texts.
func (all substitutions) summary() (lines []string) {
	for at, s := range all {
		lines = append(lines, fmt.Sprintf("%v %q %v", at, s.Text, s.Cause))
	}
	slices.Sort(lines)
	return lines
}

// fill returns a text within a manifest, such as a patch or the values in a ConfigMap, with its variables replaced.
func (v *variables) fill(text *embedded.Text, made substitutions) *embedded.Text {
	if !v.applyTo(text.String()) {
		return text
	}
	filled, done := text.Inner(0, embedded.Quoting{}), 0
	for at := nextExpression(text.Bytes, 0); !at.Empty(); at = nextExpression(text.Bytes, done) {
		filled.Copy(source.Range{Start: done, End: at.Start})
		expression := string(text.Bytes[at.Start:at.End])
		s := v.expand(expression)
		if v.trace(&s, expression); s.Cause != nil {
			filled.Hole(at, s.Cause)
		} else {
			filled.Computed(s.Text, at)
		}
		made[text.Span(at)], done = s, at.End
	}
	filled.Copy(source.Range{Start: done, End: len(text.Bytes)})
	return filled
}

// nextExpression returns the range of the next $$ or ${...}, which may have others in it. It is empty if there is none.
func nextExpression(text []byte, from int) source.Range {
	for start := from; start+1 < len(text); start++ {
		if bytes.HasPrefix(text[start:], []byte("$$")) {
			return source.Range{Start: start, End: start + 2}
		}
		if !bytes.HasPrefix(text[start:], []byte("${")) {
			continue
		}
		end := start + 2
		for depth := 1; depth > 0 && end < len(text) && text[end] != '\n'; end++ {
			if text[end] == '}' {
				depth--
			} else if bytes.HasPrefix(text[end:], []byte("${")) {
				depth++
			}
		}
		return source.Range{Start: start, End: end}
	}
	return source.Range{}
}
