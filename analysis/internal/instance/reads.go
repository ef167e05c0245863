package instance

import (
	"bytes"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// OwnReads returns the reads of exactly path, without those of the maps around it.
func (in *Instance) OwnReads(path values.Path) []tmplindex.Read {
	if in.Chart == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(in.Index().Reads(path)), func(r tmplindex.Read) bool { return len(r.Path) < len(path) })
}

// NearestReads returns the reads of path, or else those of the nearest map around it that is taken whole.
func (in *Instance) NearestReads(path values.Path) []tmplindex.Read {
	all := in.Index().Reads(path)
	return slices.DeleteFunc(slices.Clone(all), func(r tmplindex.Read) bool { return len(r.Path) < len(all[0].Path) })
}

// Uses returns all that the templates do with exactly path.
func (in *Instance) Uses(path values.Path) (use tmplindex.Use) {
	for _, read := range in.OwnReads(path) {
		use |= read.Use
	}
	return use
}

// PassedWhole returns the nearest block at or around path that a template writes
// out whole, as `toYaml .Values.resources` does.
func (in *Instance) PassedWhole(path values.Path) (block values.Path, ok bool) {
	const writesWhole = tmplindex.Encoded | tmplindex.Templated | tmplindex.Ranged
	for _, r := range in.Index().Reads(path) {
		if len(r.Path) > 0 && r.Escapes && r.Use&writesWhole != 0 {
			return path[:len(r.Path)], true
		}
	}
	return nil, false
}

// PassesThrough reports whether path lies in a block that is passed whole.
func (in *Instance) PassesThrough(path values.Path) bool {
	_, ok := in.PassedWhole(path)
	return ok
}

// ReadFor returns the read through which path most likely reaches a rendered file, or any file if that is "".
func (in *Instance) ReadFor(path values.Path, file string) (first tmplindex.Read, ok bool) {
	const shown = tmplindex.Printed | tmplindex.Encoded | tmplindex.Templated | tmplindex.Ranged
	for _, read := range in.Index().Reads(path) {
		switch {
		case file != "" && !slices.Contains(read.Roots, file):
		case read.Use&shown != 0:
			return read, true
		case !ok:
			first, ok = read, true
		}
	}
	return first, ok
}

// FailSite returns the line on which a template failed. The failure must have a trail.
func (in *Instance) FailSite(f *render.Failure) tmplindex.Site {
	last := f.Trail[len(f.Trail)-1]
	site := tmplindex.Site{File: last.File, Line: last.Line}
	if f.Kind == render.Refused {
		return in.Index().FailSite(f.Message, site)
	}
	return site
}

// SpanOf returns where a site is in its template's file.
func (in *Instance) SpanOf(site tmplindex.Site) source.Span {
	path, text, _ := in.Chart.File(site.File)
	at := source.Range{Start: site.Start, End: site.End}
	if at.Empty() || at.End > len(text) {
		at = source.Line(text, site.Line)
	}
	// Helm drops a byte order mark that the file's own text has.
	if own, err := in.Files.Read(path); err == nil && bytes.HasSuffix(own, text) {
		at.Start, at.End = at.Start+len(own)-len(text), at.End+len(own)-len(text)
	}
	return source.Span{File: path, Range: at}
}
