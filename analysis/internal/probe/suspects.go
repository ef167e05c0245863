package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// suspect is one of the user's values, with how strongly the evidence points at it.
// Scores only decide the order of experiments; a verdict always takes a render.
type suspect struct {
	path  values.Path
	value any
	score int
}

// Weights of evidence. A suspect at or above implicated is tied to the problem by more than its presence.
const (
	exactMatch  = 100 // the very value or key that was refused, or read where the template failed
	partMatch   = 40  // part of it
	implicated  = 30  // also: another shape than the default has
	sharedStep  = 8   // for each trailing step that it shares with the refused field
	sameContext = 15  // its neighbours are the refused field's neighbours
	mereSwitch  = -25 // a true that only turns something on
)

func (s suspect) leaf() bool {
	return !values.TypeOf(s.value).Collection() || !values.Truthy(s.value)
}

// suspects lists the user's values that may bear on p, the likeliest first.
func (l *Lab) suspects(p Problem) []suspect {
	var (
		found     []suspect
		failingAt = l.readsAt(p.Failure)
	)
	for path, value := range values.All(l.Values) {
		if l.touched(path) || !l.bearsOn(path, p.File) {
			continue
		}
		s := suspect{path: path, value: value}
		switch {
		case p.Failure != nil:
			s.score = failureScore(s, p.Failure, failingAt)
		case p.Garbled != nil:
			s.score = garbledScore(s, p.Garbled)
		default:
			s.score = l.faultScore(s, p)
		}
		if def, _ := values.Get(l.Defaults.All, path); def != nil && !sameShape(def, value) {
			s.score += implicated
		} else if def != nil && !p.IsFault() && !sameType(def, value) {
			s.score += implicated
		}
		if value == true && slices.ContainsFunc(l.Index.Reads(path), func(r tmplindex.Read) bool {
			return r.Use&(tmplindex.Tested|tmplindex.Condition) != 0 && len(r.Path) == len(path)
		}) {
			s.score += mereSwitch
		}
		found = append(found, s)
	}
	slices.SortStableFunc(found, func(a, b suspect) int { return cmp.Compare(b.score, a.score) })
	return found
}

// touched reports whether an adjustment has already replaced the value.
func (l *Lab) touched(path values.Path) bool {
	return slices.ContainsFunc(l.adjustments, func(c values.Change) bool { return path.HasPrefix(c.Path) })
}

func (l *Lab) bearsOn(path values.Path, file string) bool {
	if file == "" {
		return true
	}
	return slices.ContainsFunc(l.Index.Files(path), func(reader string) bool {
		return reader == file || slices.Contains(l.Index.Mutators(), reader)
	})
}

func sameShape(a, b any) bool {
	x, y := values.TypeOf(a), values.TypeOf(b)
	return x == y || y == values.Null || !x.Collection() && !y.Collection()
}

func sameType(a, b any) bool { return fmt.Sprintf("%T", a) == fmt.Sprintf("%T", b) }

func failureScore(s suspect, f *render.Failure, failingAt []tmplindex.Read) (score int) {
	text, _ := s.value.(string)
	switch {
	case f.Kind == render.NotAMap:
		if s.path.Key() == f.Message && values.TypeOf(s.value) != values.Object {
			return exactMatch
		}
		return 0
	case strings.Contains(text, "{{") && (f.Kind == render.Runaway || f.Kind == render.TimedOut):
		return exactMatch + strings.Count(text, "tpl")
	case strings.Contains(text, "{{") && f.Template != "":
		score = partMatch
		if strings.Contains(f.Template, text) || strings.Contains(text, "{{ "+f.Expression) {
			score = 2 * exactMatch
		}
		return score
	}
	for _, read := range failingAt {
		switch shared := matchingSteps(read.Path, s.path); {
		case shared == len(s.path) && shared == len(read.Path) && (s.leaf() || f.Kind == render.Crashed):
			score = max(score, exactMatch)
		case shared == len(s.path) && values.TypeOf(s.value) != values.Object:
			score = max(score, exactMatch) // the template looks inside something that has no inside
		case shared == len(read.Path) && shared > 0 && s.leaf():
			score = max(score, implicated-1)
		}
	}
	if s.leaf() && mentions(f.Message, s.value) {
		score += partMatch
	}
	return score + sharedStep*min(strings.Count(f.Message, s.path.String()), 1)
}

// matchingSteps counts the leading steps of path that a read's path covers.
func matchingSteps(read, path values.Path) (n int) {
	for n < len(read) && n < len(path) && (read[n] == path[n] || read[n] == tmplindex.Any) {
		n++
	}
	return n
}

func garbledScore(s suspect, g *Garbled) (score int) {
	if !s.leaf() {
		return 0
	}
	text := fmt.Sprint(s.value)
	for line := range strings.SplitSeq(text, "\n") {
		if mentions(g.Near, line) {
			score = sharedStep
		}
	}
	if _, isText := s.value.(string); isText && score > 0 && strings.ContainsAny(text, "*&!{}[]:#%@`\"'|>\\\n") {
		score += partMatch
	}
	return score
}

func (l *Lab) faultScore(s suspect, p Problem) int {
	f := p.Fault
	score := sharedStep * min(values.SharedSuffix(s.path, f.Path), 3)
	switch {
	case f.Kind == values.UnknownField || f.Kind == values.Missing:
		if s.path.Key() == f.Path.Key() {
			score += exactMatch
		}
	case SameText(s.value, f.Got):
		score += exactMatch
	case s.leaf() && values.TypeOf(f.Got) == values.String && mentions(f.Got.(string), s.value):
		score += partMatch
	}
	ours, _ := values.Get(l.Values, s.path.Parent())
	if theirs, _ := values.Get(p.Object.Value, f.Path.Parent()); score >= exactMatch && values.Equal(ours, theirs) {
		score += sameContext
	}
	if score == 0 {
		// A neighbour of the refused field, as when two fields exclude each other.
		score = min(values.SharedSuffix(s.path.Parent(), f.Path.Parent()), 3) + min(values.SharedSuffix(s.path.Parent().Parent(), f.Path.Parent()), 1)
	}
	return score
}

// SameText reports whether got is value, perhaps printed into YAML and read again as another type.
func SameText(value, got any) bool {
	if values.Equal(value, got) {
		return true
	}
	if values.TypeOf(value).Collection() || values.TypeOf(got).Collection() {
		return false
	}
	text, isText := value.(string)
	if !isText {
		return fmt.Sprint(value) == fmt.Sprint(got)
	}
	reread, err := yamldoc.ReadPlain(text)
	return err == nil && values.Equal(reread, got)
}

// mentions reports whether text holds a value that is distinctive enough to be recognised.
func mentions(text string, value any) bool {
	printed := fmt.Sprint(value)
	return len(printed) > 1 && values.TypeOf(value) != values.Boolean && strings.Contains(text, printed)
}
