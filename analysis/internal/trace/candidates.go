package trace

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// candidate is one of the user's values, with how strongly the evidence points at it.
// Scores only decide the order of experiments. Blame always takes a render.
type candidate struct {
	path  values.Path
	value any
	score int
}

// The weights of evidence.
const (
	exactMatch  = 100 // the very value or key that was rejected, or read where the template failed
	partMatch   = 40  // part of it
	otherType   = 30  // another type than the default has
	sameContext = 15  // its neighbours are the rejected field's neighbours
	sharedStep  = 8   // for each trailing step that it shares with the rejected field
	mereSwitch  = -25 // a true that only switches something on
)

// isTied reports whether more than its presence ties the value to the problem.
func (c candidate) isTied() bool { return c.score >= otherType }

func (c candidate) isLeaf() bool {
	return !values.TypeOf(c.value).Collection() || !values.Truthy(c.value)
}

// candidates lists the user's values that may bear on p, the likeliest first.
func (s setup) candidates(p Problem) (found []candidate) {
	failingReads, bears := s.readsWhereItFails(p), s.bearsOn(p.File)
	for path, value := range values.All(s.instance.Values) {
		if s.isFixed(path) || !bears(path) {
			continue
		}
		c := candidate{path: path, value: value}
		switch {
		case p.Failure != nil:
			c.score = failureScore(c, p, failingReads)
		case p.InvalidYAML != nil:
			c.score = invalidYAMLScore(c, p.InvalidYAML)
		default:
			c.score = s.violationScore(c, p)
		}
		def, _ := values.Get(s.instance.Defaults.All, path)
		// To a template, even float64 and int64 are different types.
		troublesTemplate := !p.IsViolation() && def != nil && reflect.TypeOf(def) != reflect.TypeOf(value)
		if changesShape(def, value) || troublesTemplate {
			c.score += otherType
		}
		if value == true && s.instance.Uses(path)&(tmplindex.Tested|tmplindex.Condition) != 0 {
			c.score += mereSwitch
		}
		found = append(found, c)
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return found
}

// changesShape reports whether a value replaces its default by another shape. Null only deletes it.
func changesShape(def, value any) bool { return value != nil && instance.OtherShape(def, value) }

// bearsOn returns a test for the values that may change the output of a template, or of any if file is "".
func (s setup) bearsOn(file string) func(values.Path) bool {
	if file == "" {
		return func(values.Path) bool { return true }
	}
	index := s.instance.Index()
	needed := index.WithWriters(file)
	return func(path values.Path) bool {
		return slices.ContainsFunc(index.Files(path), func(reader string) bool { return slices.Contains(needed, reader) })
	}
}

// readsWhereItFails returns the reads on the line where a template failed.
func (s setup) readsWhereItFails(p Problem) []tmplindex.Read {
	if p.Failure == nil || len(p.Failure.Trail) == 0 {
		return nil
	}
	site := s.instance.FailSite(p.Failure)
	return s.instance.Index().At(site.File, site.Line)
}

func failureScore(c candidate, p Problem, failingReads []tmplindex.Read) (score int) {
	f := p.Failure
	text, _ := c.value.(string)
	isTemplate := strings.Contains(text, "{{")
	switch {
	case f.Kind == render.NotAMap:
		if c.path.Key() == f.Message && values.TypeOf(c.value) != values.Object {
			return exactMatch
		}
		return 0
	case isTemplate && p.PassedLimit():
		return exactMatch + strings.Count(text, "tpl")
	case isTemplate && f.Template != "":
		if strings.Contains(f.Template, text) || strings.Contains(text, "{{ "+f.Expression) {
			return 2 * exactMatch
		}
		return partMatch
	}
	for _, read := range failingReads {
		score = max(score, readScore(c, read, f))
	}
	if c.isLeaf() && mentions(f.Message, c.value) {
		score += partMatch
	}
	if strings.Contains(f.Message, c.path.String()) {
		score += sharedStep
	}
	return score
}

// readScore weighs one read on the failing line.
func readScore(c candidate, read tmplindex.Read, f *render.Failure) int {
	shared := matchingSteps(read.Path, c.path)
	readsIntoValue, readsAroundValue := shared == len(c.path), shared == len(read.Path)
	readsValue := readsIntoValue && readsAroundValue
	switch {
	case readsValue && (c.isLeaf() || f.Kind == render.Crashed):
		return exactMatch
	case readsIntoValue && values.TypeOf(c.value) != values.Object:
		return exactMatch // .Values.image.tag, where image is a string
	case readsAroundValue && shared > 0 && c.isLeaf():
		return otherType - 1 // likely, but not tied
	}
	return 0
}

// matchingSteps counts the leading steps of path that a read's path covers.
func matchingSteps(read, path values.Path) (n int) {
	for n < min(len(read), len(path)) && (read[n] == path[n] || read[n] == tmplindex.Any) {
		n++
	}
	return n
}

func invalidYAMLScore(c candidate, invalid *manifest.InvalidYAML) int {
	if !c.isLeaf() {
		return 0
	}
	text := fmt.Sprint(c.value)
	if !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return mentions(invalid.Near, line) }) {
		return 0
	}
	const yamlSyntax = "*&!{}[]:#%@`\"'|>\\\n"
	if values.TypeOf(c.value) == values.String && strings.ContainsAny(text, yamlSyntax) {
		return sharedStep + partMatch
	}
	return sharedStep
}

func (s setup) violationScore(c candidate, p Problem) int {
	v := p.Violation
	score := sharedStep * min(values.SharedSuffix(c.path, v.Path), 3)
	gotText, _ := v.Got.(string)
	switch {
	case v.NewIn != "" && p.Rejects(c.value): // the chart spells the field right, and the value brings it in
		score += exactMatch
	case v.Kind == values.UnknownField || v.Kind == values.Missing:
		if c.path.Key() == v.Path.Key() {
			score += exactMatch
		}
	case p.Rejects(c.value):
		score += exactMatch
	case c.isLeaf() && mentions(gotText, c.value):
		score += partMatch
	}
	if score >= exactMatch {
		ours, _ := values.Get(s.instance.Values, c.path.Parent())
		if rendered, _ := p.Field().Parent().Get(); values.Equal(ours, rendered) {
			score += sameContext
		}
	}
	if score > 0 {
		return score
	}
	// A neighbour of the rejected field, as when two fields exclude each other.
	block := v.Path.Parent()
	return min(values.SharedSuffix(c.path.Parent(), block), 3) + min(values.SharedSuffix(c.path.Parent().Parent(), block), 1)
}

// mentions reports whether text holds a value that is distinctive enough to be recognised.
func mentions(text string, value any) bool {
	printed := fmt.Sprint(value)
	return len(printed) > 1 && values.TypeOf(value) != values.Boolean && strings.Contains(text, printed)
}
