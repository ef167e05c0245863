package change

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// VersionChange returns where the user asks for another version of the chart, or of the subchart that has a template.
func (c *Comparison) VersionChange(template string) (source.Span, bool) {
	before, after := c.Before.Instance(), c.After.Instance()
	if was, now := before.Release.Chart, after.Release.Chart; was != now {
		declared := after.Release.ID.Declared
		text, _ := after.Files.Read(declared.File) // A release without a declaration has no text.
		if at, found := nearest(text, now.Version, declared.Start); found && was.Version != now.Version {
			return source.Span{File: declared.File, Range: at}, true
		}
		return declared, declared.File != ""
	}
	for d := range c.changedDependencies {
		if strings.HasPrefix(template, d.name+"/") {
			return d.span()
		}
	}
	return source.Span{}, false
}

// HasStaleSubchart reports whether both sides have the same subchart, though they ask for different versions of it.
// That happens if Git ignores the charts folder, which then is what "helm dependency update" last left there.
func (c *Comparison) HasStaleSubchart() bool {
	for d := range c.changedDependencies {
		was, now := subchartOf(c.Before.Instance().Chart, d.name), subchartOf(c.After.Instance().Chart, d.name)
		if now.Name == "" || was.Version != now.Version {
			continue
		}
		if !accepts(d.was, was) || !accepts(d.now, now) {
			return true
		}
	}
	return false
}

func subchartOf(c *charts.Chart, name string) charts.Identity {
	for _, part := range c.Parts[1:] {
		if part.Name == name {
			return charts.Identity{Name: part.Helm.Name(), Version: part.Helm.Metadata.Version}
		}
	}
	return charts.Identity{}
}

func accepts(d *chart.Dependency, id charts.Identity) bool {
	return charts.Dependency{Name: d.Name, Version: d.Version}.Accepts(id)
}

// A changedDependency is an entry in a Chart.yaml that asks for another version or repository than before.
type changedDependency struct {
	name     string // as Helm names the folder of its templates
	declarer *charts.Part
	index    int
	was, now *chart.Dependency
}

// changedDependencies yields those of the chart and its subcharts, parents first.
func (c *Comparison) changedDependencies(yield func(changedDependency) bool) {
	earlier := map[string]*chart.Dependency{}
	nameOf := func(part *charts.Part, d *chart.Dependency) string {
		return part.Name + "/charts/" + cmp.Or(d.Alias, d.Name)
	}
	for _, part := range c.Before.Instance().Chart.Parts {
		for _, d := range part.Helm.Metadata.Dependencies {
			earlier[nameOf(part, d)] = d
		}
	}
	for _, part := range c.After.Instance().Chart.Parts {
		for i, now := range part.Helm.Metadata.Dependencies {
			was := earlier[nameOf(part, now)]
			if was == nil || (was.Version == now.Version && was.Repository == now.Repository) {
				continue
			}
			if !yield(changedDependency{nameOf(part, now), part, i, was, now}) {
				return
			}
		}
	}
}

// span returns the entry's version, if that is in a file which the user can edit.
func (d changedDependency) span() (source.Span, bool) {
	bundle := d.declarer.Bundle
	for _, name := range []string{"requirements.yaml", "Chart.yaml"} {
		version := yamldoc.Parse(bundle.Files[name]).Documents[0].Root.Find(values.Path{"dependencies", d.index, "version"})
		if version != nil && !charts.Packed(bundle.Origin) {
			return source.Span{File: bundle.PathOf(name), Range: version.Range}, true
		}
	}
	return source.Span{}, false
}

// nearest returns the place closest to an offset where text holds word.
func nearest(text []byte, word string, offset int) (source.Range, bool) {
	var starts []int
	for from := 0; word != ""; {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			break
		}
		starts, from = append(starts, from+i), from+i+len(word)
	}
	if len(starts) == 0 {
		return source.Range{}, false
	}
	distance := func(start int) int { return max(start-offset, offset-start) }
	start := slices.MinFunc(starts, func(a, b int) int { return distance(a) - distance(b) })
	return source.Range{Start: start, End: start + len(word)}, true
}
