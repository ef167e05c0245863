package rename

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// Workspace is a snapshot with all its releases. It is not safe for concurrent use.
type Workspace struct {
	*check.Snapshot
	releases []found
	resolved map[string]string
}

// An address finds a release again after edits, which change its ID.
type address struct {
	file  string
	index int // among the releases of the file, or withoutLayers
}

// withoutLayers stands for the chart whose Chart.yaml the file is.
const withoutLayers = -1

type found struct {
	address
	links   *instance.Links
	release *release.Release
}

// A use is a release whose chart has the key, or shares an edited file with one that does.
type use struct {
	found
	*instance.Instance
	paths patterns // of the key in its values
}

// Search finds the releases of the workspace, of a key's chart, and of the file that the key was met in.
func Search(ctx context.Context, s *check.Snapshot, finder *deploy.Finder, chart, file string) (*Workspace, error) {
	w := &Workspace{Snapshot: s, resolved: map[string]string{}}
	around := s.ChartsAround(chart)
	files, err := finder.AllWithReleases(s.Files, around[len(around)-1])
	if err != nil {
		return nil, err
	}
	ofChildren, err := s.Nested.Files(ctx, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, folder := range distinct(around, finder.Charts(s.Files)) {
		w.releases = append(w.releases, w.chartAlone(folder))
	}
	seen := map[instance.Key]bool{}
	for _, file := range distinct(files, ofChildren, []string{file}) {
		releases, err := w.releasesOf(ctx, file)
		if err != nil {
			return nil, err
		}
		for _, f := range releases {
			if key := f.links.KeyOf(f.release); !seen[key] && !f.release.IsBareChart() {
				seen[key], w.releases = true, append(w.releases, f)
			}
		}
	}
	return w, nil
}

func distinct(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func (w *Workspace) chartAlone(folder string) found {
	file := filepath.Join(folder, "Chart.yaml")
	return found{address{file, withoutLayers}, w.Links(file), instance.ChartAlone(folder)}
}

func (w *Workspace) releasesOf(ctx context.Context, file string) (releases []found, err error) {
	links, err := w.Nested.Links(ctx, file)
	if err != nil {
		return nil, err
	}
	for i, r := range links.Releases {
		releases = append(releases, found{address{file, i}, links, r})
	}
	return releases, ctx.Err()
}

func (w *Workspace) load(f found) *instance.Instance {
	return w.Load(f.links, f.release, instance.Fresh)
}

// with returns the workspace in which the edits are made. It has only the given releases, in their order.
func (w *Workspace) with(ctx context.Context, edits source.Edits, uses []use) (*Workspace, error) {
	s, err := w.With(edits)
	if errors.Is(err, source.ErrOverlap) {
		return nil, errors.New("some text is shared by releases that would each need other edits")
	} else if err != nil {
		return nil, err
	}
	edited := &Workspace{Snapshot: s, resolved: w.resolved}
	for _, u := range uses {
		again, err := edited.findAgain(ctx, u.found)
		if err != nil {
			return nil, err
		}
		edited.releases = append(edited.releases, again)
	}
	return edited, nil
}

func (w *Workspace) findAgain(ctx context.Context, f found) (found, error) {
	if f.index == withoutLayers {
		return w.chartAlone(filepath.Dir(f.file)), nil
	}
	releases, err := w.releasesOf(ctx, f.file)
	if err != nil {
		return found{}, err
	}
	if len(releases) != len(f.links.Releases) || releases[f.index].release.Chart != f.release.Chart {
		return found{}, fmt.Errorf("%s would belong to other releases", filepath.Base(f.file))
	}
	return releases[f.index], nil
}

func (w *Workspace) resolve(path string) string {
	if _, ok := w.resolved[path]; !ok {
		w.resolved[path] = w.Files.Resolve(path)
	}
	return w.resolved[path]
}

// findUses finds the releases that the keys and edits so far concern.
func (p *plan) findUses(ctx context.Context) error {
	p.uses = nil
	unconcerned := map[release.ChartRef]bool{}
	for _, f := range p.releases {
		if unconcerned[f.release.Chart] {
			continue
		}
		in := p.load(f)
		if in.Chart == nil {
			if err := cmp.Or(ctx.Err(), p.checkWithoutChart(f, in)); err != nil {
				return err
			}
			continue
		}
		if err := cmp.Or(ctx.Err(), p.checkPackedCopies(in.Chart)); err != nil {
			return err
		}
		if paths := p.pathsIn(in, p.keys); len(paths) > 0 || p.sharesEditedFile(in.Chart) {
			p.uses = append(p.uses, use{f, in, paths})
		} else {
			// Where a remote chart is found depends on the release's settings.
			unconcerned[f.release.Chart] = f.release.Chart.Path != ""
		}
	}
	return nil
}

// checkWithoutChart refuses a release that may use the key's chart, though that cannot be told.
func (p *plan) checkWithoutChart(f found, in *instance.Instance) error {
	r := f.release
	for _, key := range p.keys {
		if r.Chart.Path != "" && slices.Contains(p.ChartsAround(key.Chart), p.resolve(r.Chart.Path)) {
			return in.LoadErr
		}
		declaresUnknownChart := r.Chart.IsZero() && r.ID.Declared.File != ""
		mayBeOfChart := declaresUnknownChart && (r.ChartName == "" || r.ChartName == filepath.Base(key.Chart))
		if mayBeOfChart && len(patterns{key.Path}.in(in.Values)) > 0 {
			return fmt.Errorf("the release in %s sets the key, and its chart cannot be worked out", p.where(r.ID.Declared))
		}
	}
	return nil
}

// checkPackedCopies refuses a chart that `helm dependency update` would give the renamed chart later.
func (p *plan) checkPackedCopies(c *charts.Chart) error {
	for _, part := range c.Parts {
		for _, d := range part.Helm.Metadata.Dependencies {
			folder, isLocal := strings.CutPrefix(d.Repository, "file://")
			if !isLocal || charts.Packed(part.Bundle.Origin) {
				continue
			}
			folder = p.resolve(release.Resolve(part.Bundle.Origin, filepath.FromSlash(folder)))
			isCopy := func(sub *charts.Part) bool {
				return sub.Prefix.Equal(part.Prefix.Child(cmp.Or(d.Alias, d.Name))) && p.resolve(sub.Bundle.Origin) != folder
			}
			if slices.ContainsFunc(p.keys, func(key Key) bool { return key.Chart == folder }) && slices.ContainsFunc(c.Parts, isCopy) {
				return fmt.Errorf("the chart %s holds a copy of %s in charts/: remove that copy first", part.Helm.Name(), d.Name)
			}
		}
	}
	return nil
}

func (p *plan) sharesEditedFile(c *charts.Chart) bool {
	for edited := range p.chartFiles {
		for _, part := range c.Parts {
			for name := range maps.Keys(part.Bundle.Files) {
				if filepath.Base(name) == filepath.Base(edited) && p.resolve(part.Bundle.PathOf(name)) == edited {
					return true
				}
			}
		}
	}
	return false
}

// Settings returns where the releases of the workspace, and the charts around its own, set a key.
func (w *Workspace) Settings(key Key) (spans []source.Span) {
	for _, f := range w.releases {
		in := w.Load(f.links, f.release, instance.AllowStale)
		if in.Chart == nil {
			continue
		}
		paths := w.pathsIn(in, []Key{key})
		for _, l := range f.release.Layers {
			for _, n := range paths.nodes(l.Root) {
				spans = append(spans, n.KeySpan())
			}
		}
		for _, path := range paths.in(in.Defaults.All) {
			spans = append(spans, in.DefaultSpans(path)...)
		}
	}
	return spans
}

// wholeIndex counts the templates within all layers, also within the values that a higher layer replaces.
func (u use) wholeIndex() *tmplindex.Index {
	index := u.Index()
	for _, l := range u.release.Layers {
		if tree, ok := l.Root.Value.(map[string]any); ok {
			index = index.With(tree)
		}
	}
	return index
}
