package instance

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Snapshot is one state of the files. It links each file and loads each release
// once, for as long as the cache has room. It is safe for concurrent use.
type Snapshot struct {
	Files source.Files

	loader    *Loader
	links     *cache.Table[string, *Links]
	inputs    *cache.Table[Key, Input]
	instances *cache.Table[instanceKey, *Instance]

	chartsByName func() map[string][]string
	// looked holds the charts whose saved files this snapshot, or the one that it is an edit of, has looked at.
	looked *sync.Map
}

// Snapshot returns the snapshot of the given files.
func (l *Loader) Snapshot(files source.Files) *Snapshot {
	s := &Snapshot{
		Files: files, loader: l, looked: &sync.Map{},
		links: cache.NewTable[string, *Links](), inputs: cache.NewTable[Key, Input](), instances: cache.NewTable[instanceKey, *Instance](),
	}
	s.chartsByName = sync.OnceValue(s.findChartsByName)
	return s
}

// With returns the snapshot in which the edits are made.
func (s *Snapshot) With(edits source.Edits) (*Snapshot, error) {
	files := s.Files
	for path, own := range edits {
		text, err := s.Text(path)
		if err != nil {
			return nil, err
		}
		if text, err = source.Apply(text, own); err != nil {
			return nil, err
		}
		files = files.With(path, text)
	}
	edited := s.loader.Snapshot(files)
	edited.looked = s.looked
	return edited, nil
}

// Forget frees the snapshot's part of the cache, which would otherwise push out what the next snapshots need. It stays usable.
func (s *Snapshot) Forget() {
	s.links.Clear()
	s.inputs.Clear()
	s.instances.Clear()
}

// Text returns the text of a file, of a flag such as "--set", or of a member of an archive.
func (s *Snapshot) Text(path string) ([]byte, error) {
	if text, unsaved := s.Files.Buffer(path); unsaved && len(text) <= source.MaxFileSize {
		return text, nil
	}
	if text, ok := s.loader.Finder.Virtual(path); ok {
		return text, nil
	}
	if text, ok := s.loader.Charts.Member(s.Files, path); ok {
		return text, nil
	}
	return s.Files.Read(path)
}

// Links is a file with the releases that it declares or feeds.
type Links struct {
	Path string
	deploy.Result
	boundary source.Boundary
}

// Links returns the releases of a file.
func (s *Snapshot) Links(path string) *Links {
	return s.links.GetOrCompute(path, func() (*Links, int) {
		links := &Links{path, s.loader.Finder.For(s.Files, path), s.loader.Finder.Boundary(s.Files, path)}
		size := 0
		for _, r := range links.Releases {
			size += sizeOf(r)
		}
		return links, size
	})
}

// ChildrenOf returns those of the file's releases that a release's chart renders.
func (l *Links) ChildrenOf(parent *release.Release) (children []*release.Release) {
	for _, r := range l.Releases {
		if r.Parent != nil && r.Parent.ID == parent.ID {
			children = append(children, r)
		}
	}
	return children
}

// sizeOf estimates the memory that a release keeps alive.
func sizeOf(r *release.Release) (size int) {
	for _, layer := range r.Layers {
		size += parsedSize * (layer.Root.Range.End - layer.Root.Range.Start)
	}
	return size
}

// Freshness says how closely a loaded chart must follow the saved files. Buffers always count.
type Freshness uint8

const (
	// Fresh looks at the chart's files again, once in each snapshot.
	Fresh Freshness = iota
	// AllowStale takes a chart that was looked at a moment ago, which is good enough for a keystroke.
	AllowStale
)

// Key identifies an instance within a snapshot.
type Key struct {
	release.ID
	Config string // the path of its settings
}

// KeyOf returns the key of one of a file's releases.
func (l *Links) KeyOf(r *release.Release) Key { return Key{r.ID, l.Config.Path} }

type instanceKey struct {
	Key
	chart uint64 // a chart that has changed on disk gives another instance
}

// Load returns the instance of one of a file's releases.
func (s *Snapshot) Load(links *Links, r *release.Release, freshness Freshness) *Instance {
	key := instanceKey{Key: links.KeyOf(r)}
	input := s.inputs.GetOrCompute(key.Key, func() (Input, int) { return s.loader.input(r, links.Config), sizeOf(r) })
	sources := slices.Concat(s.loader.settings.Sources, links.Config.Sources)
	if _, looked := s.looked.Load(r.Chart); looked {
		freshness = AllowStale
	}
	chart, err := locator{s.loader, s.Files, links.boundary, sources, input.Values}.load(r.Chart, freshness)
	if freshness == Fresh {
		s.looked.Store(r.Chart, true)
	}
	if chart != nil {
		key.chart = chart.ID
	}
	return s.instances.GetOrCompute(key, func() (*Instance, int) {
		in := &Instance{Input: input, Files: s.Files, Boundary: links.boundary, LoadErr: err, loader: s.loader}
		if chart != nil {
			in.LoadErr = in.setChart(chart)
		}
		return in, sizeOf(r)
	})
}

// Failed returns an instance without layers or a chart, for a release that err kept from being checked.
func (s *Snapshot) Failed(err error) *Instance {
	return &Instance{Input: s.loader.input(&release.Release{}, &config.Config{}), Files: s.Files, LoadErr: err, loader: s.loader}
}

// LoadForTemplate returns the chart of a template as an instance without any values, or nil.
func (s *Snapshot) LoadForTemplate(links *Links) *Instance {
	folder := s.ChartOfTemplate(links.Path)
	if folder == "" {
		return nil
	}
	// An empty layer stands for values.yaml, so that a mistake in that file is no obstacle.
	layer := release.OpaqueLayer(source.Span{File: filepath.Join(folder, "values.yaml")}, "values.yaml")
	layer.Defaults = true
	r := &release.Release{ID: release.ID{Instance: links.Path}, Chart: release.ChartRef{Path: folder}, Layers: []*release.Layer{layer}}
	if in := s.Load(links, r, Fresh); in.Chart != nil {
		return in
	}
	return nil
}

// ChartOfTemplate returns the chart in whose templates/ a file lies, or "".
func (s *Snapshot) ChartOfTemplate(path string) string {
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "templates" && release.IsChart(s.Files, filepath.Dir(folder)) {
			return filepath.Dir(folder)
		}
	}
	return ""
}
