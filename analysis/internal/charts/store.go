package charts

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Request says which chart to load and what it may reach.
type Request struct {
	Path     string // a folder or an archive
	Files    source.Files
	Boundary source.Boundary
	// Locate finds a dependency that is not under charts/, or returns "".
	Locate func(Dependency) string
	// AllowStale accepts a chart whose files on disk were last looked at a moment ago. Buffers always count.
	AllowStale bool
	// Hurried is the former name of AllowStale.
	Hurried bool
}

// Dependency is a subchart that a chart declares.
type Dependency struct {
	Name, Version, Repository string
	Declarer                  string // path of the Chart.yaml
}

// Fetchable reports whether the dependency can be downloaded.
func (d Dependency) Fetchable() bool {
	return d.Repository != "" && !strings.HasPrefix(d.Repository, "file://")
}

// Store loads charts and keeps the latest ones for as long as their files are unchanged.
type Store struct {
	slots *lru.Cache[string, *slot]
	least int
}

type slot struct {
	sync.Mutex
	chart    *Chart
	request  Request // the latest
	stamp    string
	verified time.Time
	size     atomic.Int64
}

// A store keeps charts up to this count and this size of their files. Loaded, they take several times as much.
const (
	mostKept  = 12
	bytesKept = 8 << 20
)

// NewStore returns a store that keeps the latest least charts whatever their size.
func NewStore(least int) *Store {
	slots, _ := lru.New[string, *slot](max(least, mostKept)) // only a size below 1 is refused
	return &Store{slots, least}
}

func (s *Store) trim() {
	total := int64(0)
	paths := s.slots.Keys()
	for i, path := range slices.Backward(paths) {
		if kept, ok := s.slots.Peek(path); ok {
			if total += kept.size.Load(); total > bytesKept && len(paths)-i > s.least {
				s.slots.Remove(path)
			}
		}
	}
}

const moment = 2 * time.Second

// Load returns the chart as its files are now.
func (s *Store) Load(r Request) (*Chart, error) {
	current, ok := s.slots.Get(r.Path)
	if !ok {
		current = &slot{}
		if earlier, raced, _ := s.slots.PeekOrAdd(r.Path, current); raced {
			current = earlier
		}
	}
	current.Lock()
	defer current.Unlock()
	current.request = r
	if (r.AllowStale || r.Hurried) && current.chart != nil && time.Since(current.verified) < moment && current.chart.inputs.sameBuffers(r.Files) {
		return current.chart, nil
	}
	current.verified = time.Now()
	if current.chart != nil && current.chart.inputs.unchanged(r) {
		return current.chart, nil
	}
	var err error
	current.stamp = stampOf(r.Files, r)
	if current.chart, err = load(r); err == nil {
		current.size.Store(int64(current.chart.Bundle.Size()))
		s.trim()
	}
	return current.chart, err
}
