package deploy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// For returns the releases that the file at path declares or feeds. It reads
// the file, its layers and its settings again, but does not walk the workspace.
func (f *Finder) For(files source.Files, path string) Result { return f.link(files, path, false) }

// Outline is a quicker [Finder.For] that tells which releases there are. The layers of their values files may be opaque.
func (f *Finder) Outline(files source.Files, path string) Result { return f.link(files, path, true) }

func (f *Finder) link(files source.Files, path string, skipsValues bool) Result {
	files, forget := files.Memoized()
	defer forget()
	s := search{Finder: f, Reader: f.reader(files, path)}
	result := Result{Config: f.configIn(files, f.settingsDir(path))}
	s.view = f.view(files, path, result.Config.Path)
	s.Workspace, s.view.skipsValues = s.view, skipsValues
	result.Releases = s.releasesByAllNames()
	findings, gaps := s.view.Deployments().Problems(path)
	result.Gaps = append(slices.DeleteFunc(s.Gaps, func(gap release.Gap) bool { return gap.File != path }), gaps...)
	s.Findings = append(s.Findings, findings...)
	result.MayHoldValues = len(result.Releases) == 0 && s.mayHoldValues()
	for _, rel := range result.Releases {
		if isUndeclaredUse(rel) && !f.flags.hasChart() {
			rel.Target = toolversion.Undeclared(s.Reader, rel.Chart.Path)
		}
		f.flags.apply(s.Reader, rel)
		rel.ID.Instance = cmp.Or(rel.ID.Instance, path) + " " + digest(rel)
	}
	result.Findings = distinctIn(path, s.Findings)
	return result
}

// isUndeclaredUse reports whether a release is a local chart with its own values, or with a file that only a convention links to it.
func isUndeclaredUse(rel *release.Release) bool {
	isByConvention := rel.Guessed && rel.ID.Declared.File == ""
	return rel.Chart.Path != "" && (rel.IsBareChart() || isByConvention)
}

// releasesByAllNames is like releases, and adds those that reach the file through symbolic links.
func (s search) releasesByAllNames() []*release.Release {
	names := s.view.otherNames(s.Files, s.Path)
	if len(names) == 0 {
		return s.releases()
	}
	s.SameFile = &tool.SameFile{Path: s.Path, Names: names}
	all := s.releases()
	if s.view.record(s.Path).declares {
		// A deploy tool's file means something else in each folder, so an edit may break what we do not see.
		refuseEdits(all, s.Path)
		return all
	}
	if s.flags.hasChart() || slices.Contains(s.flags.files, s.Path) {
		return all
	}
	for _, name := range names {
		other := s.in(name)
		other.SameFile = s.SameFile
		for _, rel := range other.releases() {
			isSame := func(known *release.Release) bool { return known.ID == rel.ID && digest(known) == digest(rel) }
			if drawsOn(rel, s.Path) && !slices.ContainsFunc(all, isSame) {
				all = append(all, rel)
			}
		}
	}
	// A name that nothing links to a chart adds nothing to those that are linked.
	isUnlinked := func(rel *release.Release) bool { return rel.Guessed && rel.Chart.IsZero() }
	if linked := slices.DeleteFunc(slices.Clone(all), isUnlinked); len(linked) > 0 {
		return linked
	}
	return all
}

func refuseEdits(releases []*release.Release, path string) {
	for _, rel := range releases {
		for _, l := range rel.Layers {
			if l.Span().File == path {
				l.Editor = nil
			}
		}
	}
}

// mayHoldValues reports whether a file without releases may hold values all the same.
func (s search) mayHoldValues() bool {
	text, err := s.Files.Read(s.Path)
	if err != nil || s.view.record(s.Path).isToolFile || s.IsChartPart(s.Files, s.Path) {
		return false
	}
	return mayHoldValues(s.Root, s.Path, text)
}

// distinctIn returns the findings in a file, once each. Releases that share text all report its mistakes.
func distinctIn(path string, findings []finding.Finding) []finding.Finding {
	type key struct {
		at      source.Span
		message string
	}
	var distinct []finding.Finding
	seen := map[key]bool{}
	for _, f := range findings {
		if k := (key{f.Span, f.Message}); f.File == path && !seen[k] {
			seen[k] = true
			distinct = append(distinct, f)
		}
	}
	return distinct
}

// digest sums up what may differ between the releases of one declaration, depending
// on the file that was asked about. That file may choose another chart in a comment,
// stand for values-{{ env }}.yaml, or be one of two ConfigMaps with the same name.
func digest(rel *release.Release) string {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %v %t %t", rel.Name, rel.Namespace, rel.Chart, rel.Target, rel.SkipSchema, rel.Guessed)
	for _, l := range rel.Layers {
		_, _ = fmt.Fprintf(sum, " %q %d %t", l.Span().File, l.Root.Range, l.Opaque)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// settingsDir returns the folder whose settings hold for path. For a flag, that is the folder of the files or the chart.
func (f *Finder) settingsDir(path string) string {
	switch roots := *f.roots.Load(); {
	case filepath.IsAbs(path):
		return filepath.Dir(path)
	case len(f.flags.files) > 0:
		return filepath.Dir(f.flags.files[0])
	case f.flags.chart.Path != "":
		return f.flags.chart.Path
	case len(roots) > 0:
		return roots[0]
	}
	return "."
}
