package schemagen

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A condition is a test of one value.
type condition struct {
	path  values.Path
	test  test
	value any // for equals and differs
}

type test uint8

const (
	isTrue test = iota // as a template's if sees it
	isFalse
	equals
	differs
	isMarked // only while a scenario is planned
)

func conditionOf(guard tmplindex.Guard) condition {
	switch guard.Want {
	case true:
		return condition{path: guard.Path, test: isTrue}
	case false:
		return condition{path: guard.Path, test: isFalse}
	}
	return condition{guard.Path, equals, guard.Want}
}

func (c condition) holds(value any) bool {
	switch c.test {
	case isFalse:
		return !values.Truthy(value)
	case equals:
		return values.Equal(value, c.value)
	case differs:
		return !values.Equal(value, c.value)
	}
	return values.Truthy(value)
}

func (c condition) same(d condition) bool {
	return c.test == d.test && c.path.Equal(d.path) && values.Equal(c.value, d.value)
}

// excludes reports whether two conditions cannot both be met.
func (c condition) excludes(d condition) bool { return c.rulesOut(d) || d.rulesOut(c) }

func (c condition) rulesOut(d condition) bool {
	switch c.test {
	case isFalse:
		return d.path.HasPrefix(c.path) && !d.holds(nil) && !d.holds(false) && !d.holds("")
	case equals:
		return c.path.Equal(d.path) && (d.test == isMarked || !d.holds(c.value))
	}
	return false
}

// String names a condition for the reader of a schema.
func (c condition) String() string {
	switch c.test {
	case isFalse:
		return fmt.Sprintf("%s is off", c.path)
	case equals:
		return fmt.Sprintf("%s is %#v", c.path, c.value)
	case differs:
		return fmt.Sprintf("%s is not %#v", c.path, c.value)
	}
	return fmt.Sprintf("%s is on", c.path)
}

func appendNew(list []condition, more ...condition) []condition {
	for _, c := range more {
		if !slices.ContainsFunc(list, c.same) {
			list = append(list, c)
		}
	}
	return list
}
