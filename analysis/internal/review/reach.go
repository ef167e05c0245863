package review

import (
	"io/fs"
	"iter"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// reaches reports whether the change may alter a release's objects or findings. It loads the chart only if a CRD has changed.
func (r *Review) reaches(p Pair) bool {
	if !p.Before.Exists() || !p.After.Exists() {
		return true
	}
	before, after := p.Before, p.After
	switch {
	case !isInstalledAlike(before.Release, after.Release), !slices.EqualFunc(before.Layers, after.Layers, isWrittenAlike):
		return true
	case !slices.Equal(before.unknownTexts(), after.unknownTexts()):
		return true
	case r.hasChangedValuesFile(after.Release), r.changesSettings(before.Links.Config, after.Links.Config):
		return true
	}
	return r.touchesPartOf(after.Chart) || r.mayUseChangedCRD(after)
}

// touchesPartOf reports whether a changed file is a part of a chart, or of one of its dependencies.
func (r *Review) touchesPartOf(ref release.ChartRef) bool {
	touched, _ := r.touchedRefs.get(ref, func() (bool, error) { return slices.ContainsFunc(r.After.LocalCharts(ref), r.touchesChart), nil })
	return touched
}

// unknownTexts returns how each value that cannot be worked out is written, as its node has no text.
func (r Release) unknownTexts() (texts []string) {
	for _, gap := range r.Gaps(r.Target.Helm) {
		if text, err := r.side.Text(gap.File); err == nil && gap.End <= len(text) {
			texts = append(texts, string(text[gap.Start:gap.End]))
		}
	}
	return texts
}

func isInstalledAlike(a, b *release.Release) bool {
	isSameRelease := a.Name == b.Name && a.Namespace == b.Namespace && a.Chart == b.Chart
	hasSameOptions := a.SkipSchema == b.SkipSchema && a.ReplacesDefaults == b.ReplacesDefaults && len(a.Unfollowed) == len(b.Unfollowed)
	return isSameRelease && hasSameOptions && reflect.DeepEqual(a.Target, b.Target)
}

// isWrittenAlike compares all of two layers that a rule may look at, apart from where it stands.
func isWrittenAlike(a, b *release.Layer) bool {
	if a.Syntax != nil || b.Syntax != nil || len(a.Later)+len(b.Later) > 0 {
		return false
	}
	isReadAlike := a.Opaque == b.Opaque && a.Route == b.Route && len(a.DroppedNulls) == len(b.DroppedNulls)
	return isReadAlike && reflect.DeepEqual(a.Root.Value, b.Root.Value) && isSpeltAlike(a.Root, b.Root)
}

// spelling is what two nodes with the same value may differ in, as 1.10 and 1.1 do.
type spelling struct {
	key, text, comment, lineComment string
	style                           values.Style
	replaced                        int
}

func isSpeltAlike(a, b *values.Node) bool {
	if a == b { // The two sides share the parse of a file that has not changed.
		return true
	}
	spell := func(n *values.Node) spelling {
		return spelling{n.KeyText, n.Text, n.Comment, n.LineComment, n.Style, len(n.Replaced)}
	}
	return spell(a) == spell(b) && slices.EqualFunc(a.Children, b.Children, isSpeltAlike)
}

// hasChangedValuesFile reports an edit to a file that is a layer as a whole. A file that declares releases may hold many that the edit is not about.
func (r *Review) hasChangedValuesFile(rel *release.Release) bool {
	return rel.Parent == nil && slices.ContainsFunc(rel.Layers, func(l *release.Layer) bool {
		return l.Root.File != rel.ID.Declared.File && r.isChanged(l.Root.File)
	})
}

func (r *Review) changesSettings(before, after *config.Config) bool {
	return !before.JudgesLike(after) || slices.ContainsFunc(after.Schemas, func(s config.Schema) bool { return r.isChanged(s.File) })
}

// touchesChart reports whether a changed file is a part of the chart in a folder or archive, also through a symbolic link.
func (r *Review) touchesChart(chart string) bool {
	touched, _ := r.touched.get(chart, func() (bool, error) {
		files := r.After.Files
		for _, path := range r.changed {
			if (source.Under(chart, path) || source.Under(files.Resolve(chart), path)) && r.mayBeRead(chart, path) {
				return true, nil
			}
		}
		for link := range symbolicLinks(files, chart) {
			target := files.Resolve(link)
			if slices.ContainsFunc(r.changed, func(path string) bool { return source.Under(target, files.Resolve(path)) }) {
				return true, nil
			}
		}
		return false, nil
	})
	return touched
}

// mayBeRead rules out the overrides and the documentation that lie in a chart's folder, unless a template reads them.
func (r *Review) mayBeRead(chart, path string) bool {
	return slices.ContainsFunc([]*Side{r.Before, r.After}, func(side *Side) bool {
		isBeside := deploy.IsValuesName(path) || deploy.IsCIValues(side.Files, path) || filepath.Ext(path) == ".md"
		return side.Files.Exists(path) && (!isBeside || side.Finder().IsPartOf(side.Files, chart, path))
	})
}

func symbolicLinks(files source.Files, dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for pending := []string{dir}; len(pending) > 0; pending = pending[1:] {
			entries, _ := files.ReadDir(pending[0]) // An archive has none.
			for _, entry := range entries {
				path := filepath.Join(pending[0], entry.Name)
				if entry.Type.IsDir() && entry.Name != ".git" {
					pending = append(pending, path)
				} else if entry.Type&fs.ModeSymlink != 0 && !yield(path) {
					return
				}
			}
		}
	}
}
