// Package values holds the vocabulary that all of the analysis shares: paths
// into Helm values, values as the user wrote them, and changes to them.
//
// A value is nil, bool, string, float64, int64, []any or map[string]any, as
// templates receive it, or else [Unknown]. Values are shared freely and never changed in place.
//
//   - value.go compares, copies and merges values, and path.go addresses them.
//   - node.go holds a value together with where it was written.
//   - unknown.go stands for a value that only the deploy tool knows.
//   - text.go tells the booleans and numbers that a string spells.
//   - change.go describes and applies changes.
//   - violation.go is what a validator reports about a value.
package values

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path leads to a value. Each step is a map key (string) or a list index (int).
type Path []any

// Keys returns the path that consists of the given map keys.
func Keys(keys ...string) Path {
	p := make(Path, len(keys))
	for i, key := range keys {
		p[i] = key
	}
	return p
}

// ParsePath reads the notation of --set and [Path.String]: a.b[0].c, with \. for a dot in a key.
func ParsePath(s string) Path {
	var (
		p   Path
		key strings.Builder
	)
	endKey := func() {
		if key.Len() > 0 {
			p = append(p, key.String())
			key.Reset()
		}
	}
	for i := 0; i < len(s); i++ {
		switch c := s[i]; c {
		case '\\':
			i = min(i+1, len(s)-1)
			key.WriteByte(s[i])
		case '.':
			endKey()
		case '[':
			digits, _, closed := strings.Cut(s[i+1:], "]")
			index, err := strconv.Atoi(digits)
			if !closed || err != nil || index < 0 {
				key.WriteByte(c)
				continue
			}
			endKey()
			p = append(p, index)
			i += len(digits) + 1
		default:
			key.WriteByte(c)
		}
	}
	endKey()
	return p
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, ".", `\.`, "[", `\[`)

// String writes p as --set does.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		key, isKey := step.(string)
		if !isKey {
			fmt.Fprintf(&b, "[%d]", step)
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(keyEscaper.Replace(key))
	}
	return b.String()
}

// Child returns a new path that continues p with the given steps.
func (p Path) Child(steps ...any) Path { return slices.Concat(p, steps) }

// Parent returns p without its last step. The root is its own parent.
func (p Path) Parent() Path { return slices.Clip(p[:max(len(p)-1, 0)]) }

// Key returns the last step if it is a map key, and "" otherwise.
func (p Path) Key() string {
	if len(p) == 0 {
		return ""
	}
	key, _ := p[len(p)-1].(string)
	return key
}

// Equal reports whether both paths have the same steps.
func (p Path) Equal(q Path) bool { return slices.Equal(p, q) }

// Compare orders paths step by step: keys by their text, and indexes by their number.
func (p Path) Compare(q Path) int {
	return slices.CompareFunc(p, q, func(a, b any) int {
		i, _ := a.(int)
		j, _ := b.(int)
		x, _ := a.(string)
		y, _ := b.(string)
		return cmp.Or(cmp.Compare(i, j), cmp.Compare(x, y))
	})
}

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && prefix.Equal(p[:len(prefix)])
}

// Overlaps reports whether one of the paths lies within the other.
func (p Path) Overlaps(q Path) bool { return p.HasPrefix(q) || q.HasPrefix(p) }

// InList reports whether p leads through a list.
func (p Path) InList() bool { return slices.ContainsFunc(p, IsIndex) }

// IsIndex reports whether a step is a list index.
func IsIndex(step any) bool {
	_, ok := step.(int)
	return ok
}

// SharedPrefix counts the leading steps that both paths have.
func SharedPrefix(p, q Path) int {
	n := 0
	for n < len(p) && n < len(q) && p[n] == q[n] {
		n++
	}
	return n
}

// SharedSuffix counts the trailing steps that both paths have. Any index matches any other.
func SharedSuffix(p, q Path) int {
	n := 0
	for ; n < len(p) && n < len(q); n++ {
		a, b := p[len(p)-1-n], q[len(q)-1-n]
		bothIndexes := IsIndex(a) && IsIndex(b)
		if a != b && !bothIndexes {
			break
		}
	}
	return n
}
