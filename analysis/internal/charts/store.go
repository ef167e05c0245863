package charts

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Request says which chart to load and what it may reach.
type Request struct {
	Path     string // a folder or an archive
	Files    source.Files
	Boundary source.Boundary
	// Values are the user's. A template within them may need files that the chart's own do not.
	Values values.Map
	// Locate finds a dependency that is not under charts/, or returns "".
	Locate func(Dependency) string
	// AllowStale accepts a chart whose saved files were last looked at up to two seconds ago. Buffers always count.
	AllowStale bool
	// Disk keeps what is derived from the chart between runs. It may be nil.
	Disk *diskcache.Cache

	allFiles bool // loads every file of the chart, whatever its templates ask for
}

// A variant is one way to load a chart.
type variant struct {
	path     string
	allFiles bool
}

func (r Request) variant() variant { return variant{r.Path, r.allFiles} }

// Dependency is a subchart that a chart declares.
type Dependency struct {
	Name, Version, Repository string
	Declarer                  string // path of the Chart.yaml
}

// Fetchable reports whether the dependency can be downloaded.
func (d Dependency) Fetchable() bool {
	return d.Repository != "" && !strings.HasPrefix(d.Repository, "file://")
}

// Store loads charts, and keeps them in the cache for as long as their files are unchanged.
// It is safe for concurrent use.
type Store struct {
	slots   *cache.Table[variant, *slot]
	watches watches
	origin  *Store        // that it is forked from, or nil
	changes atomic.Uint64 // counts the times that Changed was true
}

// A slot holds one variant of a chart.
type slot struct {
	variant variant
	chart   atomic.Pointer[Chart]

	mu sync.Mutex // is held during a load, and guards the rest
	// These describe the last time that the chart was compared with its files.
	verified time.Time
	changes  uint64
	buffers  map[string]uint64
}

// NewStore returns an empty store.
func NewStore() *Store {
	return &Store{slots: cache.NewTable[variant, *slot](), watches: watches{byVariant: map[variant]watch{}}}
}

// Fork returns a store for another version of the same files. It takes over each chart that is the same in both.
func (s *Store) Fork() *Store {
	fork := NewStore()
	fork.origin = s
	return fork
}

// maxStaleness is how long [Request.AllowStale] goes without looking at the saved files.
const maxStaleness = 2 * time.Second

// Load returns the chart as its files are now.
func (s *Store) Load(r Request) (*Chart, error) {
	c, err := s.loadVariant(r)
	if err != nil || !c.valuesUseFiles(r) {
		return c, err
	}
	r.allFiles = true
	return s.loadVariant(r)
}

func (s *Store) loadVariant(r Request) (*Chart, error) {
	slot := s.slots.GetOrCompute(r.variant(), func() (*slot, int) { return &slot{variant: r.variant()}, 0 })
	slot.mu.Lock()
	defer slot.mu.Unlock()
	c := slot.chart.Load()
	if c == nil && s.origin != nil {
		c = s.origin.loaded(r.variant())
		slot.chart.Store(c)
	}
	if c != nil && r.AllowStale && s.recentlyVerified(slot, c.inputs.bufferVersions(r.Files)) {
		return c, nil
	}
	slot.verified, slot.changes = time.Now(), s.changes.Load()
	if c == nil || c.inputs.current(r).stamp() != c.inputs.stamp() {
		var err error
		if c, err = s.loadInto(slot, r); err != nil {
			return nil, err
		}
	}
	slot.buffers = c.inputs.bufferVersions(r.Files)
	s.watches.add(r, c.inputs)
	return c, nil
}

// loaded returns a chart as it was last loaded, or nil.
func (s *Store) loaded(v variant) *Chart {
	if slot, ok := s.slots.Get(v); ok {
		return slot.chart.Load()
	}
	return nil
}

func (s *Store) recentlyVerified(slot *slot, buffers map[string]uint64) bool {
	return time.Since(slot.verified) < maxStaleness && slot.changes == s.changes.Load() && maps.Equal(slot.buffers, buffers)
}

func (s *Store) loadInto(slot *slot, r Request) (*Chart, error) {
	c, in, err := load(r)
	slot.chart.Store(c)
	if err != nil {
		s.watches.add(r, in) // so that its repair is noticed
		s.slots.Resize(r.variant(), 0)
		return nil, err
	}
	s.slots.Put(r.variant(), slot, c.heapSize())
	return c, nil
}

// heapSize estimates the memory of a chart with its index, and with the schemas,
// CRDs and parsed values files that callers keep in it through [Derive].
func (c *Chart) heapSize() int {
	const base, perFileByte = 2 << 20, 4
	return base + perFileByte*c.Bundle.Size()
}
