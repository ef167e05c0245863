package instance

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// ChartAlone returns the release of the chart in a folder with its defaults and no layers.
func ChartAlone(folder string) *release.Release {
	return &release.Release{ID: release.ID{Instance: "defaults of " + folder}, Chart: release.ChartRef{Path: folder}}
}

// LoadAroundTemplate returns the outermost chart that has a template, with its defaults if they can be read, or nil.
func (s *Snapshot) LoadAroundTemplate(path string) *Instance {
	own := s.ChartOfTemplate(path)
	if own == "" {
		return nil
	}
	for _, folder := range slices.Backward(s.ChartsAround(own)) {
		if in := s.Load(s.Links(path), ChartAlone(folder), AllowStale); in.Chart != nil && len(in.NamesOf(path)) > 0 {
			return in
		}
	}
	return s.LoadForTemplate(s.Links(path))
}

// ChartsAround lists a chart's folder, and then those of the charts in whose charts/ it lies.
func (s *Snapshot) ChartsAround(folder string) []string {
	parent := filepath.Dir(filepath.Dir(folder))
	if filepath.Base(filepath.Dir(folder)) != "charts" || !release.IsChart(s.Files, parent) {
		return []string{folder}
	}
	return append([]string{folder}, s.ChartsAround(parent)...)
}

// NamesOf returns Helm's names for a file of the chart. It has one for each alias of its subchart.
func (in *Instance) NamesOf(path string) (names []string) {
	for _, part := range in.Chart.Parts {
		rest, isBelow := strings.CutPrefix(path, part.Bundle.Origin+string(filepath.Separator))
		if _, has := part.Bundle.Files[filepath.ToSlash(rest)]; isBelow && has {
			names = append(names, part.Name+"/"+filepath.ToSlash(rest))
		}
	}
	return names
}

// HelmOffset returns an offset of a chart's file in the text that Helm sees, which has no byte order mark.
func (in *Instance) HelmOffset(path string, offset int) int {
	text, _ := in.Files.Read(path) // what cannot be read has no mark
	return offset - (len(text) - len(bytes.TrimPrefix(text, []byte("\ufeff"))))
}

// DefaultSpans returns where each values.yaml of the chart has the key, the innermost subchart's first.
func (in *Instance) DefaultSpans(path values.Path) (spans []source.Span) {
	for _, part := range slices.Backward(in.partsAbove(path)) {
		if node := in.valuesFile(part).Documents[0].Root.Find(path[len(part.Prefix):]); node != nil && node.Parent != nil {
			spans = append(spans, source.Span{File: part.Bundle.PathOf("values.yaml"), Range: node.KeyRange})
		}
	}
	return spans
}
