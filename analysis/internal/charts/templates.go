package charts

import (
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// outlineTemplates gives the bundle and its subcharts their outlines.
func (b *Bundle) outlineTemplates(disk *diskcache.Cache) {
	b.Walk(func(b *Bundle) {
		templates := maps.Clone(b.Files)
		maps.DeleteFunc(templates, func(name string, _ []byte) bool { return !strings.HasPrefix(name, "templates/") })
		b.outlines = tmplindex.Outlines(templates, disk)
	})
}

// Outlines returns the outlines of the bundle's own templates, by name. The caller must not change them.
func (b *Bundle) Outlines() map[string]*tmplindex.Outline { return b.outlines }

// anyTemplate reports whether the test holds for a template of b or of a subchart.
func (b *Bundle) anyTemplate(test func(*tmplindex.Outline) bool) bool {
	for _, outline := range b.outlines {
		if test(outline) {
			return true
		}
	}
	return slices.ContainsFunc(b.Subcharts, func(sub *Bundle) bool { return sub.anyTemplate(test) })
}

func (b *Bundle) usesFiles() bool {
	return b.valuesUseFiles || b.anyTemplate(func(o *tmplindex.Outline) bool { return o.UsesFiles })
}

// mayAskFor reports whether the test may hold for a name or glob that .Files is given, or for a constant part of one.
func (b *Bundle) mayAskFor(test func(argument string) bool) bool {
	return b.valuesUseFiles || b.anyTemplate(func(o *tmplindex.Outline) bool { return slices.ContainsFunc(o.FileArguments, test) })
}

func startsWithWildcard(glob string) bool { return strings.HasPrefix(glob, "*") }

// hasStringWith reports whether a string constant in a template contains text.
func (b *Bundle) hasStringWith(text string) bool {
	return b.anyTemplate(func(o *tmplindex.Outline) bool {
		return slices.ContainsFunc(o.Strings, func(s string) bool { return strings.Contains(s, text) })
	})
}

// ForRendering returns a copy of the bundle without the files that no render can see, which may be megabytes of CRDs.
func (b *Bundle) ForRendering() *Bundle { return b.forRendering(b.usesFiles(), b.valuesUseFiles) }

func (b *Bundle) forRendering(usesFiles, keepAll bool) *Bundle {
	readsCRDs := usesFiles && (b.hasStringWith("crds/") || b.mayAskFor(startsWithWildcard))
	isVisible := func(name string) bool {
		switch {
		case keepAll:
			return true
		case strings.HasPrefix(name, "crds/"):
			return readsCRDs
		case strings.HasPrefix(name, "values.schema."):
			return usesFiles && b.hasStringWith(name)
		}
		return usesFiles || isStandard(name) || name == valuesFile
	}
	kept := &Bundle{Origin: b.Origin, Files: maps.Clone(b.Files), outlines: b.outlines}
	maps.DeleteFunc(kept.Files, func(name string, _ []byte) bool { return !isVisible(name) })
	for _, sub := range b.Subcharts {
		kept.Subcharts = append(kept.Subcharts, sub.forRendering(usesFiles, keepAll))
	}
	return kept
}
