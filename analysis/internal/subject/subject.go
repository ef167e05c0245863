// Package subject puts a release together with its chart, and answers what the
// chart knows of a key: its default, its schema and the templates that read it.
package subject

import (
	"bytes"
	"iter"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Subject is a release that is ready to be examined. It is not safe for concurrent use.
type Subject struct {
	Release  *model.Release
	Files    source.Files
	Boundary source.Boundary
	Target   render.Target
	Values   values.Map // the user's, merged over the layers

	// Chart is nil if the release has none, or if Trouble says why it is not at hand.
	// The fields below it are then nil too.
	Chart    *charts.Chart
	Trouble  error
	Defaults *charts.Defaults
	Index    *tmplindex.Index
	Schemas  []Schema
	Lab      *probe.Lab

	parsed map[*charts.Part]*valuesFile
}

// Schema is a schema with the part of the chart whose values it governs.
type Schema struct {
	*schema.Schema // nil if Err is set
	Part           *charts.Part
	Err            error
	// Extra marks a schema for what lies behind the chart, which Helm does not apply.
	Extra bool
	// DocsOnly marks a values.schema.yaml, which Helm does not read.
	DocsOnly bool
}

// Uncertain reports whether values may reach the chart that cannot be seen.
func (s *Subject) Uncertain() bool {
	unknown, opaque := s.Release.UnknownPaths(), s.Release.HasOpaqueLayer()
	return opaque || len(unknown) > 0 || s.Chart != nil && len(s.Chart.Missing) > 0 ||
		slices.ContainsFunc(s.Release.Layers, func(l *model.Layer) bool { return l.Syntax != nil })
}

// Origin returns the layer and node that supply the value at path, or nils.
func (s *Subject) Origin(path values.Path) (*model.Layer, *values.Node) {
	if len(path) == 0 {
		return nil, nil
	}
	if i := slices.Index(path, any("global")); i > 0 {
		// A subchart's globals come from above, where they are set there.
		if layer, node := s.Release.Origin(path[i:], s.Target.Helm); node != nil {
			return layer, node
		}
	}
	return s.Release.Origin(path, s.Target.Helm)
}

// Default returns the chart's default at path. In a list, the first default item stands for all.
func (s *Subject) Default(path values.Path) (any, bool) {
	if s.Chart == nil {
		return nil, false
	}
	path = slices.Clone(path)
	for i, step := range path {
		if values.IsIndex(step) {
			path[i] = 0
		}
	}
	if v, ok := values.Get(s.Defaults.All, path); ok || len(path) == 0 || path[0] != "global" {
		return v, ok
	}
	for _, part := range s.Chart.Parts[1:] {
		if v, ok := values.Get(s.Defaults.All, part.Prefix.Child(path...)); ok {
			return v, true
		}
	}
	return nil, false
}

// Described yields what each schema that covers path says of it.
func (s *Subject) Described(path values.Path) iter.Seq2[Schema, schema.Entry] {
	return func(yield func(Schema, schema.Entry) bool) {
		for _, sc := range s.Schemas {
			if sc.Schema != nil && path.HasPrefix(sc.Part.Prefix) && !yield(sc, sc.Describe(path[len(sc.Part.Prefix):])) {
				return
			}
		}
	}
}

// Types returns the types that the schemas allow at path, or nil if they do not say.
func (s *Subject) Types(path values.Path) []values.Type {
	for _, entry := range s.Described(path) {
		if len(entry.Types) > 0 {
			return entry.Types
		}
	}
	return nil
}

// Declares reports whether the chart's defaults or schemas have the key.
func (s *Subject) Declares(path values.Path) bool {
	if _, ok := s.Default(path); ok {
		return true
	}
	for _, entry := range s.Described(path) {
		if entry.Named {
			return true
		}
	}
	return false
}

// Knows reports whether the chart declares the key or reads it by name.
func (s *Subject) Knows(path values.Path) bool { return s.Declares(path) || s.Index.IsNamed(path) }

// Keys lists the keys that the chart knows directly below path.
func (s *Subject) Keys(path values.Path) []string {
	def, _ := s.Default(path)
	table, _ := def.(values.Map)
	keys := slices.AppendSeq(slices.Clone(s.Index.Keys(path)), maps.Keys(table))
	for _, entry := range s.Described(path) {
		keys = append(keys, entry.Keys...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// OwnReads returns the reads of exactly path, without those of the maps around it.
func (s *Subject) OwnReads(path values.Path) []tmplindex.Read {
	if s.Index == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Index.Reads(path)), func(r tmplindex.Read) bool { return len(r.Path) < len(path) })
}

// Uses returns all that the templates do with exactly path.
func (s *Subject) Uses(path values.Path) (use tmplindex.Use) {
	for _, read := range s.OwnReads(path) {
		use |= read.Use
	}
	return use
}

// Place returns where a template site is.
func (s *Subject) Place(site tmplindex.Site) source.Span {
	path, text, _ := s.Chart.File(site.File)
	at := source.Range{Start: site.Start, End: site.End}
	if at.Empty() || at.End > len(text) {
		at = source.Line(text, site.Line)
	}
	// Helm drops a byte order mark that the file's own text has.
	if saved, err := s.Files.Read(path); err == nil && len(saved) > len(text) && bytes.HasSuffix(saved, text) {
		at.Start, at.End = at.Start+len(saved)-len(text), at.End+len(saved)-len(text)
	}
	return source.Span{File: path, Range: at}
}

// ReadFor returns the read through which path most likely reaches a rendered file, or any file if that is "".
func (s *Subject) ReadFor(path values.Path, file string) (best tmplindex.Read, ok bool) {
	const shown = tmplindex.Printed | tmplindex.Encoded | tmplindex.Templated | tmplindex.Ranged
	for _, read := range s.Index.Reads(path) {
		if (file == "" || slices.Contains(read.Roots, file)) && (!ok || best.Use&shown == 0 && read.Use&shown != 0) {
			best, ok = read, true
		}
	}
	return best, ok
}

// OwnDefaults reports whether the values are the chart's own values.yaml.
func (s *Subject) OwnDefaults() bool { return ownDefaults(s.Release) }

func ownDefaults(r *model.Release) bool { return len(r.Layers) == 1 && r.Layers[0].Defaults }
