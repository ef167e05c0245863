package tmplindex

import "text/template/parse"

const (
	leftDelim  = "{{"
	rightDelim = "}}"
	mainTree   = "\x00" // the name under which a file's own text is parsed
)

// A forest holds parse trees while templates are run. Copies of a file share theirs.
type forest struct {
	byFile map[*file]map[string]*parse.Tree
	byText map[string]map[string]*parse.Tree
}

func newForest() *forest {
	return &forest{byFile: map[*file]map[string]*parse.Tree{}, byText: map[string]map[string]*parse.Tree{}}
}

// parse returns the templates of f by name, or nil if it does not parse.
func (w *forest) parse(f *file) map[string]*parse.Tree {
	trees, ok := w.byFile[f]
	if ok {
		return trees
	}
	if trees, ok = w.byText[string(f.text)]; !ok {
		text := string(f.text)
		trees = map[string]*parse.Tree{}
		parser := parse.New(mainTree)
		parser.Mode = parse.SkipFuncCheck
		if _, err := parser.Parse(text, "", "", trees); err != nil {
			trees = nil
		}
		w.byText[text] = trees
	}
	w.byFile[f] = trees
	return trees
}
