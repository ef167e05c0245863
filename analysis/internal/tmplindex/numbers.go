package tmplindex

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

type numberUse struct {
	path  path
	site  site
	fn    string
	wants string
	fix   []source.Edit
}

// NumberUses lists the expressions that work for only one of float64 and int64, in the order of the files.
func (x *Index) NumberUses() []NumberUse {
	var uses []NumberUse
	for _, n := range x.base.numbers {
		// A template that stores the value may have converted it.
		if !slices.ContainsFunc(x.base.writes, func(w written) bool { return w.path == n.path }) {
			uses = append(uses, NumberUse{valuesPath(n.path.steps()), n.site.public(), n.fn, n.wants, slices.Clone(n.fix)})
		}
	}
	slices.SortStableFunc(uses, func(a, b NumberUse) int {
		return cmp.Or(cmp.Compare(a.Site.File, b.Site.File), a.Site.Start-b.Site.Start)
	})
	return uses
}

// MayHaveNumberUses reports whether a template compares something with a number, or formats
// something as one. It needs no chart, and shares its parse with the index that may follow.
func MayHaveNumberUses(text []byte) bool {
	for node := range Parse(text).nodes() {
		if pipe, ok := node.(*parse.PipeNode); ok && mayBeNumberUse(pipe) {
			return true
		}
	}
	return false
}

func mayBeNumberUse(pipe *parse.PipeNode) bool {
	for i, cmd := range pipe.Cmds {
		switch functionOf(cmd) {
		case "eq", "ne", "lt", "le", "gt", "ge":
			isPipedNumber := i > 0 && isNumber(pipe.Cmds[i-1].Args[0])
			if isPipedNumber || slices.ContainsFunc(cmd.Args, isNumber) {
				return true
			}
		case "printf":
			if len(cmd.Args) > 1 && slices.ContainsFunc(stringsIn(cmd.Args[1]), hasNumberVerb) {
				return true
			}
		}
	}
	return false
}

// isNumber reports whether node is a number, with or without parentheses.
func isNumber(node parse.Node) bool {
	if pipe, ok := node.(*parse.PipeNode); ok && len(pipe.Cmds) == 1 {
		return isNumber(pipe.Cmds[0].Args[0])
	}
	return node.Type() == parse.NodeNumber
}

func hasNumberVerb(format string) bool {
	return slices.ContainsFunc(verbPattern.FindAllString(format, -1), func(verb string) bool {
		return strings.IndexByte("dfeg", verb[len(verb)-1]) >= 0
	})
}

// checkComparison notes a comparison of a value with a number, which fails unless both have one kind.
func (in *interp) checkComparison(c invocation) {
	subject := slices.IndexFunc(c.args, func(v value) bool { return v.has(ref) })
	if subject < 0 || len(c.args) < 2 {
		return
	}
	var (
		wants     string
		wholes    []source.Edit // that write each constant as an int
		keepFloat bool
	)
	for i, arg := range c.args {
		if i == subject {
			continue
		}
		kind := "int64"
		number, _ := arg.constant()
		if f, ok := number.(float64); ok {
			kind = "float64"
			node, written := c.node(i).(*parse.NumberNode)
			if keepFloat = keepFloat || !written || !comparesLikeInt(f); !keepFloat {
				wholes = append(wholes, source.Edit{Range: in.rangeOf(node), Text: strconv.Itoa(int(f))})
			}
		} else if _, ok := number.(int); !ok {
			return
		}
		if wants = cmp.Or(wants, kind); wants != kind {
			return
		}
	}
	if keepFloat {
		in.noteNumber(c, subject, wants, "float64", nil)
	} else {
		in.noteNumber(c, subject, wants, "int", wholes)
	}
}

// comparesLikeInt reports whether a comparison with f may be made between integers instead.
// Truncation would change how a fraction compares with zero: `gt 0.5 0.0`.
func comparesLikeInt(f float64) bool {
	return f == math.Trunc(f) && f != 0 && math.Abs(f) <= math.MaxInt32
}

// checkVerb notes a printf verb that garbles one kind of number.
func (in *interp) checkVerb(c invocation, arg int, verb string) {
	switch verb[len(verb)-1] {
	case 'd':
		in.noteNumber(c, arg, "int64", "int", nil)
	case 'f', 'e', 'g':
		in.noteNumber(c, arg, "float64", "float64", nil)
	}
}

func (in *interp) noteNumber(c invocation, arg int, wants, conversion string, more []source.Edit) {
	for _, a := range c.arg(arg).atoms {
		// A copy may have been through YAML, after which all numbers are float64.
		isUsersNumber := a.isExactRef() && !a.copied && a.path.inValues()
		if !isUsersNumber || !in.at.placed() || in.kindChecked[a.path] {
			continue
		}
		fix := source.Sorted(append(in.convert(c, arg, conversion), more...))
		in.frame.numbers = append(in.frame.numbers, numberUse{a.path, in.at, c.name, wants, fix})
	}
}

// convert returns the edits that pass an argument through a function.
func (in *interp) convert(c invocation, arg int, fn string) []source.Edit {
	insert := func(at int, text string) source.Edit {
		return source.Edit{Range: source.Range{Start: at, End: at}, Text: text}
	}
	node := c.node(arg)
	if node == nil {
		return []source.Edit{insert(int(c.cmd.Pos), fn+" | ")}
	}
	r := in.rangeOf(node)
	if node.Type() == parse.NodePipe {
		return []source.Edit{insert(r.End-len(")"), " | "+fn)}
	}
	return []source.Edit{{Range: r, Text: "(" + string(in.body.file.text[r.Start:r.End]) + " | " + fn + ")"}}
}

// node returns the expression of an argument, or nil if it was piped.
func (c invocation) node(arg int) parse.Node {
	if arg+1 >= len(c.cmd.Args) {
		return nil
	}
	return c.cmd.Args[arg+1]
}

func (in *interp) rangeOf(n parse.Node) source.Range {
	s := in.siteOf(n)
	return source.Range{Start: int(s.start), End: int(s.end)}
}
