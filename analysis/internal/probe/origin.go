package probe

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// readsAt returns the reads on the line where a template failed.
func (l *Lab) readsAt(f *render.Failure) []tmplindex.Read {
	if f == nil || len(f.Trail) == 0 {
		return nil
	}
	at := l.Origin(f)
	return l.Index.At(at.File, at.Line)
}

// Origin returns where a template failed. For fail and required Helm names only
// the outermost include, so their message is looked for in the templates.
func (l *Lab) Origin(f *render.Failure) render.Position {
	at := f.Trail[len(f.Trail)-1]
	if f.Kind != render.Refused {
		return at
	}
	opening, _, _ := strings.Cut(strings.TrimSpace(f.Message), "\n")
	if opening = opening[:min(len(opening), 40)]; len(opening) < 8 || strings.Contains(l.line(at), opening) {
		return at
	}
	for _, part := range l.Chart.Parts {
		for _, file := range part.Helm.Templates {
			if i := bytes.Index(file.Data, []byte(opening)); i >= 0 && strings.HasPrefix(path.Base(file.Name), "_") {
				return render.Position{File: part.Name + "/" + file.Name, Line: source.LineNumber(file.Data, i)}
			}
		}
	}
	return at
}

// line returns the text of a template's line.
func (l *Lab) line(at render.Position) string {
	_, text, _ := l.Chart.File(at.File)
	line := source.Line(text, at.Line)
	return string(text[line.Start:line.End])
}

// required returns the read of the value that a failing "required" asks for.
func (l *Lab) required(f *render.Failure) (tmplindex.Read, bool) {
	if f != nil && f.Kind == render.Refused {
		known := values.Merge(l.Defaults.All, l.adjusted())
		for _, read := range l.readsAt(f) {
			if v, _ := values.Get(known, read.Path); read.Use&tmplindex.Required != 0 && (v == nil || v == "") && !slices.Contains(read.Path, tmplindex.Any) {
				return read, true
			}
		}
	}
	return tmplindex.Read{}, false
}

// needsCluster reports whether the failing template asks the cluster, which
// answers nothing here, shortly before it fails.
func (l *Lab) needsCluster(f *render.Failure) bool {
	if f == nil || len(f.Trail) == 0 {
		return false
	}
	at := l.Origin(f)
	_, text, _ := l.Chart.File(at.File)
	before := text[:source.Line(text, at.Line).End]
	before = before[max(bytes.LastIndex(before, []byte("define \"")), 0):]
	return bytes.Contains(before, []byte("lookup ")) && (f.Kind == render.Refused || f.OnNothing())
}
