// Package tmplindex says what a chart's templates could do with each value, without rendering them.
//
// It runs the templates over abstract values and takes both sides of every
// branch that depends on one, so features that are off still count. Whatever it
// does not model escapes its arguments: a gap makes a key count as read, never as unread.
//
// The interpreter (interp.go and the files of functions) notes facts in frames, a
// table (table.go) gathers them by path, and an [Index] answers from tables.
package tmplindex

import (
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Any is the path step for every key or item.
var Any any = wildcard{}

type wildcard struct{}

// Site is a place in a template.
type Site struct {
	// File is Helm's name for the file, with aliases applied: "top/charts/alias/templates/_h.tpl".
	// Conditions and tags are read in "top/Chart.yaml".
	File       string
	Line       int // 1-based
	Start, End int // byte offsets of the expression
}

// Use is a set of things that a template does with a value.
type Use uint16

// The uses.
const (
	Tested    Use = 1 << iota // its truthiness decides something: if, with, and, or, not, ternary, empty
	Printed                   // printed or formatted as text
	Encoded                   // toYaml, toJson, toToml
	Ranged                    // iterated over
	Templated                 // passed to tpl
	Defaulted                 // the preferred operand of default, coalesce or or: an empty value is replaced
	Compared                  // eq, ne, lt, le, gt, ge
	Required                  // operand of required
	Condition                 // a dependency's condition or tag
)

// Guard says that setting Path to Want helps to reach a read.
// Want is true, false, or a constant that the value is compared with.
type Guard struct {
	Path values.Path
	Want any
}

// Read is one expression's use of a value.
type Read struct {
	Path values.Path // from the top chart's root; may hold Any
	// Site is where the value is used. For a value handed whole to a helper it is
	// the argument, and for a template inside a value it is the call of tpl.
	Site     Site
	Roots    []string // the rendered files that reach it
	Use      Use
	Escapes  bool     // the whole subtree below Path may be read
	Pipeline []string // functions applied, in order
	Fallback any      // for Defaulted: the constant that replaces an empty value, else nil
	Guards   []Guard  // outermost first
	// InSecret says that the output lands in the data or stringData of a Secret.
	InSecret bool
	// Merged says that the value is, or lies in, an operand of merge or mustMerge, which overwrite empty values.
	Merged bool
}

// NumberUse is an expression that works for only one of float64 and int64, such as `gt .Values.n 1.0`.
type NumberUse struct {
	Path  values.Path
	Site  Site          // the whole command
	Func  string        // "gt", "printf"
	Wants string        // "float64" or "int64": the kind that works today
	Fix   []source.Edit // in Site.File; makes it take both kinds
}
