package instance

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/source"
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
func (in *Instance) About(path values.Path) (about About) {
	for s, entry := range in.SchemaEntries(path) {
		about.Doc = cmp.Or(about.Doc, entry.Doc)
		// An extra schema knows the application, and so is more exact than the chart's.
		if len(about.Types) == 0 || (s.Extra && len(entry.Types) > 0) {
			about.Types = entry.Types
		}
		if len(about.Choices) == 0 {
			about.Choices = entry.Choices
		}
	}
	for _, part := range in.partsAbove(path) {
		about.Doc = cmp.Or(about.Doc, in.valuesFile(part).docs().ByPath[path[len(part.Prefix):].String()])
	}
	if def, _ := in.Default(path); len(about.Types) == 0 && def != nil {
		about.Types = []values.Type{values.TypeOf(def)}
	}
	return about
}

// DefaultSpan returns where the default under the layers is written.
func (in *Instance) DefaultSpan(path values.Path) (source.Span, bool) {
	for _, part := range in.partsAbove(path) {
		if in.isLayer(part) {
			continue
		}
		if node := in.valuesFile(part).Documents[0].Root.Find(path[len(part.Prefix):]); node != nil {
			return source.Span{File: part.Bundle.PathOf("values.yaml"), Range: node.KeyRange}, true
		}
	}
	return source.Span{}, false
}

// Definitions returns where the default and the schema entries for path are written.
func (in *Instance) Definitions(path values.Path) (spans []source.Span) {
	if span, ok := in.DefaultSpan(path); ok {
		spans = append(spans, span)
	}
	for s, entry := range in.SchemaEntries(path) {
		if entry.Named && s.Path != "" {
			spans = append(spans, source.Span{File: s.Path, Range: s.Locate(entry.Address)})
		}
	}
	return spans
}

// Commented returns the default at path that exists only in a comment, or nil.
func (in *Instance) Commented(path values.Path) any {
	for _, part := range in.partsAbove(path) {
		if v, ok := values.Get(in.valuesFile(part).docs().Commented, path[len(part.Prefix):]); ok {
			return v
		}
	}
	return nil
}

// partsAbove lists the charts whose values.yaml may have path, outermost first.
func (in *Instance) partsAbove(path values.Path) []*charts.Part {
	return slices.DeleteFunc(slices.Clone(in.Chart.Parts), func(p *charts.Part) bool { return !path.HasPrefix(p.Prefix) })
}

// isLayer reports whether the values.yaml of a part is one of the layers.
func (in *Instance) isLayer(part *charts.Part) bool {
	return len(part.Prefix) == 0 && in.Release.IsBareChart()
}

// valuesFile is a part's values.yaml, parsed for its positions and comments.
type valuesFile struct {
	*yamldoc.File
	docs func() yamldoc.Docs
}

// parsedSize is about how many times the size of its text a parsed file takes.
const parsedSize = 12

func (in *Instance) valuesFile(part *charts.Part) *valuesFile {
	if known, ok := in.valuesFiles.Load(part); ok {
		return known.(*valuesFile)
	}
	text := in.valuesText(part)
	parsed := in.loader.valuesFiles.GetOrCompute(maphash.Bytes(in.loader.seed, text), func() (*valuesFile, int) {
		file := yamldoc.Parse(text)
		return &valuesFile{file, sync.OnceValue(file.Docs)}, parsedSize * len(text)
	})
	in.valuesFiles.Store(part, parsed)
	return parsed
}

func (in *Instance) valuesText(part *charts.Part) []byte {
	switch {
	case len(part.Prefix) > 0, charts.Packed(part.Bundle.Origin):
		return part.Bundle.Files["values.yaml"]
	case in.isLayer(part):
		// Its comments are taken as saved, rather than read again on every keystroke.
		text, _ := in.Files.Saved().Read(part.Bundle.PathOf("values.yaml"))
		return text
	}
	return in.Defaults.Text
}
