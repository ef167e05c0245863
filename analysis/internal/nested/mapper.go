package nested

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// mapper maps places in a parent's output to the places where they are written.
type mapper struct {
	*output
	origins *origins
	files   *instance.Snapshot
	path    string // that the readers know the output by
	// layers are the parent's, above its chart's values.yaml if that is the user's.
	layers []*release.Layer
	// fallback stands for the templates of a chart that is not the user's.
	fallback source.Span
	// alignments holds those of the templates, by name. It is empty if they are not the user's.
	alignments map[string]*tmplindex.Alignment
}

// newMapper returns a mapper that still lacks its origins.
func newMapper(files *instance.Snapshot, links *instance.Links, out *output) *mapper {
	in := out.parent
	m := &mapper{
		output: out, files: files, path: filepath.Join(filepath.Dir(links.Path), outputName),
		layers: in.Release.Layers, fallback: cmp.Or(in.Release.ID.Declared, source.Span{File: links.Path}),
		alignments: map[string]*tmplindex.Alignment{},
	}
	if !m.isUsers(filepath.Join(in.Release.Chart.Path, "Chart.yaml")) {
		return m
	}
	if own := files.Links(filepath.Join(in.Release.Chart.Path, "values.yaml")).Releases; len(own) > 0 && own[0].IsBareChart() && in.HasOverrides() {
		m.layers = slices.Concat(own[0].Layers, m.layers)
	}
	for _, t := range out.templates {
		if path, _, _ := in.Chart.File(t.name); m.isUsers(path) {
			text, _ := files.Text(path) // It has just been rendered.
			m.alignments[t.name] = tmplindex.Align(text, out.text[t.Start:t.End])
		}
	}
	return m
}

// isUsers reports whether a file of the parent's chart is one that the user can edit.
func (m *mapper) isUsers(path string) bool {
	return m.parent.Release.Chart.Path != "" && !charts.Packed(path) && m.parent.Boundary.Allows(m.files.Files, path)
}

// written returns the parent's node that gives the value at path, with its layer, or nils. path may be nil.
func (m *mapper) written(path values.Path) (*release.Layer, *values.Node) {
	if len(path) == 0 {
		return nil, nil
	}
	return (&release.Release{Layers: m.layers}).Origin(path, m.parent.Target.Helm)
}

// span returns where a range of the output is written. It reports whether the same text stands there.
func (m *mapper) span(r source.Range) (at source.Span, isCopy bool) {
	if at, ok := m.inString(r); ok {
		return at, true
	}
	t := m.templateAt(r.Start)
	alignment := m.alignments[t.name]
	if alignment == nil {
		return m.fallback, false
	}
	at.File, _, _ = m.parent.Chart.File(t.name)
	at.Range, isCopy = alignment.Source(source.Range{Start: r.Start - t.Start, End: r.End - t.Start})
	return at, isCopy
}

func (m *mapper) templateAt(offset int) part {
	i := slices.IndexFunc(m.templates, func(t part) bool { return offset < t.End })
	if i < 0 {
		i = len(m.templates) - 1
	}
	return m.templates[i]
}

// inString finds a range that lies within a string of the parent's: a parameter's value, or a line of YAML that is passed on as text.
func (m *mapper) inString(r source.Range) (source.Span, bool) {
	around, ok := m.origins.scalarAround(r)
	_, n := m.written(around.from)
	if !ok || n == nil {
		return source.Span{}, false
	}
	text, _ := m.files.Text(n.File) // It has just been parsed.
	line := source.LineAt(m.text, r.Start)
	line = source.Range{Start: max(line.Start, around.Start), End: min(line.End, around.End)}
	rest := bytes.TrimLeft(m.text[line.Start:line.End], " ")
	start, wanted := line.End-len(rest), bytes.TrimSpace(rest)
	if n.Range.End > len(text) || r.Start < start || len(wanted) == 0 {
		return source.Span{}, false
	}
	// Of lines that are alike, the same one is meant.
	at := n.Range.Start - 1
	for range 1 + bytes.Count(m.text[around.Start:start], wanted) {
		next := bytes.Index(text[at+1:n.Range.End], wanted)
		if next < 0 {
			return source.Span{}, false
		}
		at += 1 + next
	}
	end := min(r.End, start+len(wanted))
	return source.Span{File: n.File, Range: source.Range{Start: at + r.Start - start, End: at + max(end, r.Start) - start}}, true
}

// cause returns the place to change if something is wrong with a name or path: the value that it is made from, or else the template.
func (m *mapper) cause(at source.Span) source.Span {
	if at.File != m.path {
		return at
	}
	if around, ok := m.origins.scalarAround(at.Range); ok {
		if _, n := m.written(around.from); n != nil {
			return n.Span()
		}
	}
	if _, n := m.written(m.origins.keys[at.Range]); n != nil {
		return n.KeySpan()
	}
	at, _ = m.span(at.Range)
	return at
}
