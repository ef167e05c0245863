package tmplindex

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A path names a place in the data that all templates share. Its first step is
// valuesRoot or, for what templates keep beside the values, the name of a context.
// It is a string so that it can be compared and hashed.
type path string

const (
	valuesRoot  path = "values"
	releaseRoot path = "release"

	separator = "\x00"
	anyStep   = "\x01" // every key or item
	indexStep = "\x02" // an item of a list; only queries hold it
)

func (p path) child(step string) path { return p + separator + path(step) }

func (p path) descend(steps []string) path {
	var buffer [128]byte
	joined := append(buffer[:0], p...)
	for _, step := range steps {
		joined = append(append(joined, separator...), step...)
	}
	return path(joined)
}

func pathOf(steps []string) path { return path(strings.Join(steps, separator)) }

func (p path) length() int { return strings.Count(string(p), separator) }

func (p path) steps() []string { return strings.Split(string(p), separator) }

func (p path) within(ancestor path) bool {
	rest, ok := strings.CutPrefix(string(p), string(ancestor))
	return ok && (rest == "" || rest[0] == separator[0])
}

func (p path) isRoot() bool { return !strings.Contains(string(p), separator) }

func (p path) inValues() bool { return p.within(valuesRoot) }

// isSpecific reports whether p names exactly one value.
func (p path) isSpecific() bool { return p.inValues() && !strings.Contains(string(p), anyStep) }

// keyStep returns the step for a map key. A key that paths cannot spell may be any key.
func keyStep(key string) string {
	if strings.ContainsAny(key, separator+anyStep+indexStep) {
		return anyStep
	}
	return key
}

func stepsOf(p values.Path) []string {
	steps := append(make([]string, 0, len(p)+1), string(valuesRoot))
	for _, step := range p {
		switch step := step.(type) {
		case string:
			steps = append(steps, keyStep(step))
		case int:
			steps = append(steps, indexStep)
		default:
			steps = append(steps, anyStep)
		}
	}
	return steps
}

// valuesPath is the inverse of stepsOf.
func valuesPath(steps []string) values.Path {
	p := make(values.Path, len(steps)-1)
	for i, step := range steps[1:] {
		if step == anyStep || step == indexStep {
			p[i] = Any
		} else {
			p[i] = step
		}
	}
	return p
}

// overlap reports whether one of the paths may lie within the other.
func overlap(a, b []string) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && a[i] != anyStep && b[i] != anyStep {
			return false
		}
	}
	return true
}
