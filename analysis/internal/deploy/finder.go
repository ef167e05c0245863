package deploy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy/overlay"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Options say where to look, and what the user has asked for. Paths may be relative to the working directory.
type Options struct {
	Roots []string // workspace folders; may be empty
	// Chart and Files are --chart and -f. The others up to Namespace are Helm's flags of those names.
	Chart                                        string
	Files                                        []string
	SetJSON, Set, SetString, SetFile, SetLiteral []string
	ReleaseName, Namespace                       string
	// Links are the charts chosen for files in an editor. They rank with Chart.
	Links map[string]string
	// Choices must hold absolute paths.
	Choices tool.Choices
}

// Finder links files to releases. It is long-lived, and safe for concurrent use.
// It keeps an index of the saved files, so the views that it is given may differ only in their buffers.
type Finder struct {
	flags   flags
	choices tool.Choices
	links   map[string]release.ChartRef
	parses  *tool.Parses
	// unindexed keeps the records of files that differ from the index.
	unindexed *cache.Table[string, *record]
	// copiedByFolder keeps the patterns of the files that each folder of templates reads, until the next scan.
	copiedByFolder sync.Map

	deployments deploymentCache
	// inherited is the index of the finder that this one is forked from, or nil.
	inherited *index
	// nearbyDir is the folder of [Finder.Nearby], or "".
	nearbyDir string

	roots    atomic.Pointer[[]string]
	index    atomic.Pointer[index]
	archives atomic.Pointer[[]string]
	scanning sync.Mutex
}

// NewFinder fails if the options name a local chart or a --set-file that is not there.
func NewFinder(files source.Files, o Options) (*Finder, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot tell the working directory: %w", err)
	}
	f := &Finder{
		links: map[string]release.ChartRef{}, parses: tool.NewParses(), choices: o.Choices,
		unindexed: cache.NewTable[string, *record](),
	}
	f.deployments.results = overlay.NewResults()
	if f.flags, err = newFlags(files, dir, o); err != nil {
		return nil, err
	}
	var roots []string
	for _, root := range o.Roots {
		roots = append(roots, release.Resolve(dir, root))
	}
	f.roots.Store(&roots)
	if len(roots) > 0 {
		dir = roots[0] // An editor's working directory means nothing to its user.
	}
	for file, chart := range o.Links {
		if chart != "" {
			f.links[release.Resolve(dir, file)] = release.ParseVersionedChart(files, dir, chart)
		}
	}
	return f, nil
}

// Fork returns a finder for another version of the same workspace. Its first scan reads only the files that differ.
func (f *Finder) Fork() *Finder {
	fork := &Finder{
		flags: f.flags, choices: f.choices, links: f.links, parses: f.parses.Fork(), inherited: f.index.Load(),
		unindexed: cache.NewTable[string, *record](),
	}
	fork.deployments.origin, fork.deployments.results = &f.deployments, f.deployments.results
	fork.roots.Store(f.roots.Load())
	return fork
}

// Charts lists the chart folders in the workspace.
func (f *Finder) Charts(files source.Files) []string { return slices.Clone(f.indexed(files).charts) }

// CRDFiles lists the workspace's YAML files that hold CRDs, outside the templates of charts.
func (f *Finder) CRDFiles(files source.Files) []string { return slices.Clone(f.indexed(files).crds) }

// Boundary returns what the file at path may refer to: the workspace, its own
// repository (else chart, else folder), and what the user has named.
func (f *Finder) Boundary(files source.Files, path string) source.Boundary {
	boundary := slices.Concat(*f.roots.Load(), f.flags.files, f.choices.VarFiles)
	for _, s := range f.choices.Sources {
		boundary = append(boundary, s.Path)
	}
	if checkouts := f.choices.Checkouts; checkouts != nil && checkouts.GitDir() != "" {
		boundary = append(boundary, checkouts.GitDir())
	}
	for _, chart := range []release.ChartRef{f.flags.chart, f.links[path]} {
		if chart.Path != "" {
			boundary = append(boundary, projectDir(files, chart.Path, chart.Path))
		}
	}
	if filepath.IsAbs(path) {
		boundary = append(boundary, projectDir(files, filepath.Dir(path), filepath.Dir(path)))
	}
	return boundary
}

// projectDir returns the repository of dir, else the outermost chart that encloses it, else fallback.
func projectDir(files source.Files, dir, fallback string) string {
	if repository := scan.Repository(files, dir); repository != "" {
		return repository
	}
	for above := range scan.Upwards(dir) {
		if release.IsChart(files, above) {
			fallback = above
		}
	}
	return fallback
}

// reader returns a reader for the file at path. Until it is given a workspace, it reads only the links.
func (f *Finder) reader(files source.Files, path string) *tool.Reader {
	r := &tool.Reader{Path: path, Files: files, Boundary: f.Boundary(files, path), Parses: f.parses, Choices: f.choices}
	r.Settings = sync.OnceValue(func() *config.Config { return f.configIn(files, f.settingsDir(path)) })
	roots, root := *f.roots.Load(), r.Dir()
	if i := slices.IndexFunc(roots, func(root string) bool { return source.Under(root, path) }); i >= 0 {
		root = roots[i]
	}
	r.Root = cmp.Or(scan.Repository(files, r.Dir()), root)
	return r
}
