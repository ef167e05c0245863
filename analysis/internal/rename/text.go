package rename

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// NameIn returns where a range of text has a name, if it has it just once.
func NameIn(text []byte, at source.Range, name string) (source.Range, bool) {
	if at.Empty() || at.End > len(text) || bytes.Count(text[at.Start:at.End], []byte(name)) != 1 {
		return source.Range{}, false
	}
	start := at.Start + bytes.Index(text[at.Start:at.End], []byte(name))
	return source.Range{Start: start, End: start + len(name)}, true
}

// pathStep matches a step of a dotted path: an index, a quoted key or a plain one.
var pathStep = lazyregexp.New(`\[(\d*)\]|"([^"]*)"|([^."\[\]]+)`)

// respellInPath renames the key in a dotted path, such as a.b[0].c, that leads to it or through it.
func (p *plan) respellInPath(at source.Span, paths patterns) error {
	text, err := p.Text(at.File)
	if err != nil {
		return err
	}
	var path values.Path
	written := text[at.Start:at.End]
	for _, m := range pathStep.FindAllSubmatchIndex(written, -1) {
		if isIndex := m[2] >= 0; isIndex {
			index, _ := strconv.Atoi(string(written[m[2]:m[3]]))
			path = append(path, index)
			continue
		}
		start, end := max(m[4], m[6]), max(m[5], m[7])
		if path = append(path, string(written[start:end])); !paths.cover(path) {
			continue
		}
		if err := p.respell(source.Span{File: at.File, Range: source.Range{Start: at.Start + start, End: at.Start + end}}); err != nil {
			return err
		}
	}
	return nil
}

// where names a place for a message, with the folder of a file whose name many share.
func (w *Workspace) where(at source.Span) string {
	name := filepath.Base(at.File)
	if strings.HasPrefix(name, "values.") || name == "Chart.yaml" {
		name = filepath.Base(filepath.Dir(at.File)) + "/" + name
	}
	text, _ := w.Text(at.File) // what cannot be read has one line
	return fmt.Sprintf("%s:%d", name, source.LineNumber(text, at.Start))
}

func archiveOf(member string) string {
	archive, _, _ := strings.Cut(member, "!/")
	return filepath.Base(archive)
}

// pathText writes a path with * for any key or item.
func pathText(path values.Path) string {
	if len(path) == 0 {
		return ".Values"
	}
	shown := path.Child()
	for i, step := range shown {
		if step == tmplindex.Any {
			shown[i] = "*"
		}
	}
	return shown.String()
}
