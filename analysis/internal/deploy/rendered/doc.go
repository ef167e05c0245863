package rendered

import (
	"bytes"
	"hash/maphash"
	"sort"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Doc is the YAML that a template gives. If the template cannot be run, its actions are unknown.
type Doc struct {
	*tool.Doc
	// Broken is the line with the template's syntax error. It is zero if there is none.
	Broken source.Span

	template *embedded.Text
	pieces   []piece // nil for text that was not rendered
	scope    Scope
	// strings renders each string on its own, after the text was parsed. It may be nil.
	strings *Scope
	// outer is the document in a string of which this one is written, or nil.
	outer *Doc
}

// piece is a part of the output, and where it lies in the document's text.
type piece struct {
	gotemplate.Piece
	at source.Range
}

// Plain returns a document that is no template.
func Plain(d *tool.Doc) *Doc { return &Doc{Doc: d} }

// Strings returns d with each of its strings and keys rendered.
func (s Scope) Strings(d *Doc) *Doc {
	s.outputs = &sync.Map{}
	dialect := d.Dialect
	dialect.Render = func(template *embedded.Text) *embedded.Text {
		text, _ := build(template, s.run(template.String()))
		return text
	}
	other := *d
	other.Doc, other.strings = d.With(dialect), &s
	return &other
}

// Embedded returns the YAML in a string of d.
func (d *Doc) Embedded(n *values.Node) *Doc {
	if d.strings == nil || !strings.Contains(n.Text, "{{") {
		inner := Plain(d.Doc.Embedded(n))
		inner.outer = d
		return inner
	}
	dialect := d.Dialect
	dialect.Render, dialect.Templated = nil, false
	template := d.Text.Scalar(n)
	return d.strings.doc(template, d.strings.run(template.String()), dialect)
}

type partKey struct {
	output, file uint64
	path         string
	part         source.Range
}

var parts = cache.NewTable[partKey, Doc]()

// Part renders a range of a file.
func (s Scope) Part(path string, text []byte, part source.Range, dialect tool.Dialect) *Doc {
	template := embedded.Whole(path, text).Slice(part)
	key := partKey{file: maphash.Bytes(seed, text), path: path, part: part}
	parse := func() *Doc { return Plain(tool.ParseDoc(template, dialect)) }
	if bytes.Contains(template.Bytes, []byte("{{")) {
		out := s.run(template.String())
		if out.digest == 0 {
			return s.doc(template, out, dialect)
		}
		key.output, parse = out.digest, func() *Doc { return Scope{}.doc(template, out, dialect) }
	}
	d := parts.GetOrCompute(key, func() (Doc, int) {
		const parseBytesPerByte = 16
		d := parse()
		return *d, parseBytesPerByte * len(d.Text.Bytes)
	})
	d.Doc, d.scope = d.With(dialect), s
	return &d
}

func (s Scope) doc(template *embedded.Text, out output, dialect tool.Dialect) *Doc {
	text, pieces := build(template, out)
	d := &Doc{Doc: tool.ParseDoc(text, dialect), template: template, pieces: pieces, scope: s}
	if out.Line > 0 {
		d.Broken = template.Span(lineNumbered(template.Bytes, out.Line))
	}
	return d
}

// build returns the text of an output, and its pieces. They are nil if the template could not be run.
func build(template *embedded.Text, out output) (*embedded.Text, []piece) {
	if out.Failure != nil {
		return embedded.GoTemplate.Because(out.Failure).Mask(template), nil
	}
	text, pieces := template.Inner(0, embedded.Quoting{}), []piece{}
	for _, p := range out.Pieces {
		start := len(text.Bytes)
		switch {
		case p.Copied:
			text.Copy(p.Range)
		case p.Cause != nil:
			addHole(text, template.Bytes, p)
		case p.Text != "":
			text.Computed(p.Text, p.Range)
		}
		pieces = append(pieces, piece{p, source.Range{Start: start, End: len(text.Bytes)}})
	}
	return text, pieces
}

func lineNumbered(text []byte, number int) source.Range {
	start := 0
	for ; number > 1; number-- {
		start += bytes.IndexByte(text[start:], '\n') + 1
	}
	return source.LineAt(text, start)
}

// ReportBroken reports the syntax error of a template, if it has one.
func (d *Doc) ReportBroken(r *tool.Reader) {
	if d.Broken.File != "" {
		r.Report(finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: d.Broken, Message: "this is not a valid Go template"})
	}
}

// addHole keeps an unknown action on a line of its own, where it may write further keys, also if it trims the line breaks:
//
//	replicas: 2
//	{{- exec "more-values" (list) | nindent 0 -}}
//	port: 80
func addHole(text *embedded.Text, template []byte, p gotemplate.Piece) {
	isBlank := func(part []byte) bool { return len(bytes.TrimSpace(part)) == 0 }
	before := template[source.LineAt(template, p.Start).Start:p.Start]
	after := template[p.End:max(source.LineAt(template, p.End).End, p.End)]
	standsAlone := isBlank(before) && isBlank(after)
	if written := text.Bytes[bytes.LastIndexByte(text.Bytes, '\n')+1:]; standsAlone && !isBlank(written) {
		text.Computed("\n"+string(before), source.Range{Start: p.Start, End: p.Start})
	}
	text.Hole(p.Range, p.Cause)
	text.Branches = text.Branches || p.IsBlock
	if standsAlone && bytes.HasSuffix(template[:p.End], []byte("-}}")) {
		rest := string(template[p.End:])
		text.Computed(rest[:len(rest)-len(strings.TrimLeft(rest, " \t\r\n"))], source.Range{Start: p.End, End: p.End})
	}
}

// pieceAt returns the piece that holds the byte at an offset of the document's text. It is zero past the end.
func (d *Doc) pieceAt(offset int) piece {
	i := sort.Search(len(d.pieces), func(i int) bool { return d.pieces[i].at.End > offset })
	if i == len(d.pieces) {
		return piece{}
	}
	return d.pieces[i]
}

// Span returns the span of a node's value in the file.
func (d *Doc) Span(n *values.Node) source.Span {
	span := d.Doc.Span(n)
	span.Range = forwards(span.Range)
	return span
}

// forwards mends the range of a map or list that a loop has written, which may end at an earlier line than it begins.
func forwards(r source.Range) source.Range {
	return source.Range{Start: min(r.Start, r.End), End: max(r.Start, r.End)}
}

// Layer returns all of d as a layer.
func (d *Doc) Layer(name string) *release.Layer {
	l := d.Trace(d.Doc.Layer(name), d.Root())
	if d.outer != nil {
		d.outer.guard(l)
	}
	if d.pieces == nil {
		return l
	}
	// The span identifies the layer, so it must not depend on the data.
	l.Root.Range = d.template.Extent()
	if l.Syntax != nil {
		l.Syntax.Range = forwards(l.Syntax.Range)
		if !d.keepsActions(source.Edits{d.Text.File: l.Syntax.Repair}) {
			l.Syntax.Repair = nil
		}
	}
	return l
}

// Map is like [tool.Doc.Map].
func (d *Doc) Map(n *values.Node, name string) *release.Layer { return d.Trace(d.Doc.Map(n, name), n) }
