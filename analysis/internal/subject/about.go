package subject

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// About is what a chart's authors say of a key.
type About struct {
	Doc     string
	Types   []values.Type // by the schema, or else by the default
	Choices []any
}

// About gathers the documentation of a key from the schemas and the comments in values.yaml.
func (s *Subject) About(path values.Path) (about About) {
	for sc, entry := range s.Described(path) {
		if about.Doc = cmp.Or(about.Doc, entry.Doc); len(about.Types) == 0 || sc.Extra && len(entry.Types) > 0 {
			about.Types = entry.Types
		}
		if len(about.Choices) == 0 {
			about.Choices = entry.Choices
		}
	}
	for _, part := range s.partsAbove(path) {
		about.Doc = cmp.Or(about.Doc, s.valuesFile(part).docs().ByPath[path[len(part.Prefix):].String()])
	}
	if def, _ := s.Default(path); len(about.Types) == 0 && def != nil {
		about.Types = []values.Type{values.TypeOf(def)}
	}
	return about
}

// DefaultPlace returns where the default for path is written.
func (s *Subject) DefaultPlace(path values.Path) (source.Span, bool) {
	for _, part := range s.partsAbove(path) {
		if len(part.Prefix) == 0 && s.OwnDefaults() {
			continue
		}
		if node := s.valuesFile(part).Documents[0].Root.Find(path[len(part.Prefix):]); node != nil {
			return source.Span{File: part.Bundle.PathOf("values.yaml"), Range: node.KeyRange}, true
		}
	}
	return source.Span{}, false
}

// Definitions returns where the default and the schema entries for path are written.
func (s *Subject) Definitions(path values.Path) (places []source.Span) {
	if place, ok := s.DefaultPlace(path); ok {
		places = append(places, place)
	}
	for sc, entry := range s.Described(path) {
		if entry.Named && sc.Path != "" {
			places = append(places, source.Span{File: sc.Path, Range: sc.Locate(entry.Address)})
		}
	}
	return places
}

// Commented returns the default at path that exists only in a comment, or nil.
func (s *Subject) Commented(path values.Path) any {
	for _, part := range s.partsAbove(path) {
		if v, ok := values.Get(s.valuesFile(part).docs().Commented, path[len(part.Prefix):]); ok {
			return v
		}
	}
	return nil
}

// Effective returns the value that the templates receive at path.
func (s *Subject) Effective(path values.Path) any {
	value, set := values.Get(s.Values, path)
	def, _ := s.Default(path)
	if table, isMap := value.(values.Map); isMap && values.TypeOf(def) == values.Object && !path.InList() {
		return values.Merge(def.(values.Map), table)
	}
	if !set {
		return def
	}
	return value
}

// NearestReads returns the reads of path, or else those of the nearest map around it that is taken whole.
func (s *Subject) NearestReads(path values.Path) []tmplindex.Read {
	all := s.Index.Reads(path)
	return slices.DeleteFunc(slices.Clone(all), func(r tmplindex.Read) bool { return len(r.Path) < len(all[0].Path) })
}

// partsAbove lists the charts whose values.yaml may have path, outermost first.
func (s *Subject) partsAbove(path values.Path) []*charts.Part {
	return slices.DeleteFunc(slices.Clone(s.Chart.Parts), func(p *charts.Part) bool { return !path.HasPrefix(p.Prefix) })
}

type valuesFile struct {
	*yamldoc.File
	docs func() yamldoc.Docs
}

// valuesFile parses a part's values.yaml for its positions and comments, which checks never need.
func (s *Subject) valuesFile(part *charts.Part) *valuesFile {
	if known := s.parsed[part]; known != nil {
		return known
	}
	type key struct{ origin string }
	text := part.Bundle.Files["values.yaml"]
	if len(part.Prefix) == 0 && !charts.Packed(part.Bundle.Origin) {
		if text = s.Defaults.Text; s.OwnDefaults() {
			// Its comments are taken as saved, rather than read again on every keystroke.
			text, _ = source.Files{}.Read(part.Bundle.PathOf("values.yaml"))
		}
	}
	slot := charts.Derive(s.Chart, key{part.Bundle.Origin}, func() *atomic.Pointer[valuesFile] { return new(atomic.Pointer[valuesFile]) })
	if s.parsed == nil {
		s.parsed = map[*charts.Part]*valuesFile{}
	}
	last := slot.Load()
	if last == nil || !bytes.Equal(last.Text, text) {
		file := yamldoc.Parse(text)
		last = &valuesFile{file, sync.OnceValue(file.Docs)}
		slot.Store(last)
	}
	s.parsed[part] = last
	return last
}
