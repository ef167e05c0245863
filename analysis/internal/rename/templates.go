package rename

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A place is where a template names a key: in a file, or in the text of a value.
type place struct {
	file, holder, text string
	offset             int
}

// A keptName is a place that has the old name for something other than the key.
type keptName struct {
	place
	tmplindex.Mention
	chart string
}

func (p *plan) placeOf(u use, m tmplindex.Mention) place {
	if m.Site.File == "" {
		return place{file: u.file, holder: pathText(m.Holder), text: m.Text, offset: m.Site.Start}
	}
	file, _, _ := u.Chart.File(m.Site.File)
	return place{file: p.resolve(file), offset: m.Site.Start}
}

func describe(m tmplindex.Mention) string {
	switch {
	case m.Site.File != "":
		return string(phrase.TemplateLine(m.Site.File, m.Site.Line))
	case m.Holder != nil:
		return "the template in " + pathText(m.Holder)
	}
	return "a template within a string"
}

// checkChart refuses a chart in which the key's name may matter without being spelt out.
func (p *plan) checkChart(u use) error {
	if len(u.Chart.Missing) > 0 {
		return fmt.Errorf("the dependency %s of %s is not at hand", u.Chart.Missing[0].Name, u.Chart.Helm.Name())
	}
	if err := cmp.Or(checkNotHelms(u.Chart, u.paths), checkNotHelms(u.Chart, u.paths.named(p.name))); err != nil {
		return err
	}
	if isLibrary(u.Chart.Parts[0]) {
		return nil // it renders nothing, so the charts that use it decide
	}
	index := u.wholeIndex()
	for _, path := range u.paths {
		read, ok := index.TakenWhole(path)
		if !ok {
			continue
		}
		at := phrase.TemplateLine(read.Site.File, read.Site.Line)
		if read.Site.End == 0 {
			return fmt.Errorf("%s does not parse, or is too complex to follow", strings.TrimSuffix(string(at), ":1"))
		}
		how := ""
		if len(read.Pipeline) > 0 {
			how = " (" + strings.Join(read.Pipeline, " | ") + ")"
		}
		return fmt.Errorf("%s takes all of %s%s, so the key's name may reach the manifests", at, pathText(read.Path), how)
	}
	return nil
}

func isLibrary(part *charts.Part) bool { return strings.EqualFold(part.Helm.Metadata.Type, "library") }

func (p *plan) addTemplates(u use) error {
	index, renamed := u.wholeIndex(), u.paths.named(p.name)
	for _, m := range index.MentionsOf(p.name) {
		if m.Path.Key() == p.name && !m.Guessed && renamed.match(m.Path) {
			return p.taken(m.Path, describe(m))
		}
	}
	for _, m := range index.MentionsOf(p.old) {
		if err := p.addMention(u, m); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) addMention(u use, m tmplindex.Mention) error {
	switch {
	case m.Guessed && (!u.paths.cover(m.Path) || !isOwnTemplate(u, m)), m.Copied && isNeverImported(u, m.Path):
		return nil
	case !u.paths.match(m.Path):
		if m.Form != tmplindex.Computed {
			p.kept = append(p.kept, keptName{p.placeOf(u, m), m, u.Chart.Helm.Name()})
		}
		return nil
	case m.Path.Key() == "":
		return fmt.Errorf("%s ranges over %s or computes a key of it, so the key's name may reach the manifests", describe(m), pathText(m.Path.Parent()))
	case m.Form == tmplindex.Computed, m.Site.File == "" && m.Holder == nil:
		return fmt.Errorf("%s reaches the key by a computed name", describe(m))
	case !u.paths.cover(m.Path):
		return fmt.Errorf("%s reads %s: start from there to rename all of those", describe(m), pathText(m.Path))
	case m.Form == tmplindex.Field && !tmplindex.CanBeField(p.name):
		return fmt.Errorf("%s reads the key as a field, and a template cannot write .%s", describe(m), p.name)
	}
	p.renamed[p.placeOf(u, m)] = true
	if m.Site.File == "" {
		return p.respellInValue(u, m)
	}
	at := u.SpanOf(m.Site)
	p.chartFiles[p.resolve(at.File)] = true
	return p.respell(at)
}

// isOwnTemplate reports whether a mention lies in an unpacked chart whose helpers are meant for itself.
func isOwnTemplate(u use, m tmplindex.Mention) bool {
	for _, part := range slices.Backward(u.Chart.Parts) {
		if strings.HasPrefix(m.Site.File, part.Name+"/") {
			return !isLibrary(part) && !charts.Packed(part.Bundle.Origin)
		}
	}
	return false
}

// checkKeptNames refuses an edit of a place that also stands for something else, as in a helper with several callers.
func (p *plan) checkKeptNames() error {
	for _, kept := range p.kept {
		switch {
		case !p.renamed[kept.place]:
		case kept.Path == nil:
			return fmt.Errorf("%s also looks up %s in a map that is not part of the values", describe(kept.Mention), p.old)
		default:
			return fmt.Errorf("%s also reads %s of the chart %s, which would keep its name", describe(kept.Mention), pathText(kept.Path), kept.chart)
		}
	}
	return nil
}

// respellInValue renames a mention in each layer that has its template.
func (p *plan) respellInValue(u use, m tmplindex.Mention) error {
	layers, err := p.layersOf(u)
	if err != nil {
		return err
	}
	for _, l := range layers {
		for _, n := range (patterns{m.Holder}).below(l.prefix).nodes(l.Root) {
			if n.Value != m.Text {
				continue
			}
			if err := cmp.Or(checkWritable(l.Layer), p.respellInScalar(n, m)); err != nil {
				return err
			}
		}
	}
	return nil
}

// respellInScalar finds a mention in the text as written by counting, since quotes, escapes and indentation move it.
func (p *plan) respellInScalar(n *values.Node, m tmplindex.Mention) error {
	text, err := p.Text(n.File)
	if err != nil {
		return err
	}
	pieces := bytes.Split(text[n.Range.Start:n.Range.End], []byte(p.old))
	if len(pieces)-1 != strings.Count(m.Text, p.old) {
		return fmt.Errorf("the template in %s is put together from several places", p.where(n.Span()))
	}
	earlier := strings.Count(m.Text[:m.Site.Start], p.old)
	start := n.Range.Start + len(bytes.Join(pieces[:earlier+1], []byte(p.old)))
	return p.respell(source.Span{File: n.File, Range: source.Range{Start: start, End: start + len(p.old)}})
}
