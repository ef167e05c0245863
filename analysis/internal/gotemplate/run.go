package gotemplate

import (
	"fmt"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Limits on one job, beside those of the worker.
const (
	maxDepth  = 100 // of template, include and tpl
	maxPieces = 200_000
)

// evaluation is the state of one job.
type evaluation struct {
	job         Job
	definitions map[string]*parse.Tree
	// calls holds a template for each way in which a function has been called.
	calls    *template.Template
	returned any // by the latest call

	wants           []string
	branches        []int
	depth, pieces   int
	hasPassedALimit bool
}

// Run evaluates a template in this process.
func Run(job Job) Result {
	e := &evaluation{job: job, definitions: map[string]*parse.Tree{}}
	e.calls = template.New("").Funcs(template.FuncMap{returnFunction: e.keepResult})
	for _, helper := range job.Helpers {
		_, _ = e.parse(helper) // A definition that is lost makes its calls unknown.
	}
	tree, err := e.parse(job.Text)
	if err != nil {
		return Result{Failure: SyntaxError, Line: lineOf(err)}
	}
	pieces := e.execute(tree, value{decode(job), values.Path{}}, blocksOf(job.Text))
	if e.hasPassedALimit {
		return Result{Failure: PastLimit}
	}
	for i, p := range pieces {
		if p.Copied {
			pieces[i].Text = ""
		}
	}
	return Result{Pieces: pieces, Wants: e.wants, Branches: e.branches}
}

// parse parses a template, and keeps its definitions. A function that we lack may be one of a later version of the tool.
func (e *evaluation) parse(text string) (*parse.Tree, error) {
	const name = "\x00"
	tree, trees := parse.New(name), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil, err
	}
	for defined, definition := range trees {
		if defined != name {
			e.definitions[defined] = definition
		}
	}
	return tree, nil
}

var errorLine = lazyregexp.New("\x00:(\\d+)")

// lineOf returns the last line that an error names, which for an unclosed action is where that begins.
func lineOf(err error) (line int) {
	for _, match := range errorLine.FindAllStringSubmatch(err.Error(), -1) {
		line, _ = strconv.Atoi(match[1])
	}
	return max(line, 1)
}

func (e *evaluation) execute(tree *parse.Tree, dot value, extents extents) []Piece {
	if e.depth++; e.depth > maxDepth {
		e.hasPassedALimit = true
	}
	defer func() { e.depth-- }()
	f := &frame{evaluation: e, extents: extents, variables: []variable{{"$", dot}}}
	f.list(tree.Root, dot)
	return f.output
}

// include returns the output of a template as one value. tree is nil if it is not defined.
func (e *evaluation) include(tree *parse.Tree, dot value) value {
	if tree == nil {
		return unknownFor(failedAction)
	}
	return joined(e.execute(tree, dot, nil))
}

func joined(pieces []Piece) value {
	var text strings.Builder
	for _, p := range pieces {
		if p.Cause != nil {
			return unknownFor(p.Cause)
		}
		text.WriteString(p.Text)
	}
	return value{data: text.String()}
}

// printed returns the piece that an action at a place writes.
func printed(at source.Range, v value) Piece {
	if cause := v.causeWithin(); cause != nil {
		return Piece{Range: at, Cause: cause}
	}
	if v.data == nil {
		return Piece{Range: at, Text: "<no value>"}
	}
	return Piece{Range: at, Text: fmt.Sprint(v.data), From: v.from}
}
