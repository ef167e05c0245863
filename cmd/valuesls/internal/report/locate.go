package report

import (
	"bytes"
	"path/filepath"
	"sort"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis"
)

// A Locator turns byte offsets into lines and columns, and paths into what the user would type.
type Locator struct {
	dir   string
	read  func(path string) ([]byte, error)
	files map[string]*document
}

// NewLocator returns a Locator that reads texts with read and names files relative to dir.
func NewLocator(dir string, read func(path string) ([]byte, error)) *Locator {
	return &Locator{dir: dir, read: read, files: map[string]*document{}}
}

// A position counts lines and Unicode code points from 1.
type position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

type span struct {
	Path  string   `json:"path"`
	Start position `json:"start"`
	End   position `json:"end"`
	file  string   // absolute, or the name of a flag
}

// Relative names path from dir if it lies below it or close by, and otherwise in full.
func Relative(dir, path string) string {
	rel, err := filepath.Rel(dir, path)
	if err != nil || len(rel) >= len(path) {
		return path
	}
	return rel
}

func (l *Locator) name(path string) string { return filepath.ToSlash(Relative(l.dir, path)) }

func (l *Locator) span(at analysis.Location) span {
	doc := l.document(at.Path)
	return span{Path: l.name(at.Path), Start: doc.position(at.Start), End: doc.position(max(at.Start, at.End)), file: at.Path}
}

func (l *Locator) document(path string) *document {
	if l.files[path] == nil {
		// A file that has gone since it was checked is still named, at its first line.
		text, _ := l.read(path)
		l.files[path] = newDocument(text)
	}
	return l.files[path]
}

// chartFile returns the Chart.yaml of a chart's folder, or else the chart's archive.
func (l *Locator) chartFile(chart string) string {
	file := filepath.Join(chart, "Chart.yaml")
	if _, err := l.read(file); err != nil {
		return chart
	}
	return file
}

const bom = "\ufeff"

type document struct {
	text   []byte
	starts []int // of each line
}

func newDocument(text []byte) *document {
	d := &document{text: text, starts: []int{len(text) - len(bytes.TrimPrefix(text, []byte(bom)))}}
	for i, c := range text {
		loneCR := c == '\r' && !bytes.HasPrefix(text[i+1:], []byte{'\n'})
		if c == '\n' || loneCR {
			d.starts = append(d.starts, i+1)
		}
	}
	return d
}

func (d *document) position(offset int) position {
	offset = min(max(offset, d.starts[0]), len(d.text))
	line := sort.SearchInts(d.starts, offset+1)
	return position{line, 1 + utf8.RuneCount(d.text[d.starts[line-1]:offset])}
}
