package charts

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Refresh is [Store.Changed] for the disk.
func (s *Store) Refresh() bool { return s.Changed(source.Files{}) }

// Changed reports whether the files of any kept chart have changed on disk since the last call.
func (s *Store) Changed(files source.Files) (changed bool) {
	for _, kept := range s.slots.Values() {
		if !kept.TryLock() {
			continue // it is being read afresh
		}
		was := kept.stamp
		kept.stamp = stampOf(files, kept.request)
		if kept.chart != nil && !kept.chart.inputs.unchanged(kept.request) {
			kept.chart, changed = nil, true
		}
		changed = changed || kept.stamp != was
		kept.Unlock()
	}
	return changed
}

// stampOf describes a chart's own files, also of one that cannot be loaded.
func stampOf(files source.Files, r Request) string {
	if r.Path == "" {
		return ""
	}
	found, err := list(files.Saved(), r.Path, r.Boundary, false, nil)
	if err != nil {
		return err.Error()
	}
	if info, err := os.Stat(filepath.Join(r.Path, "values.yaml")); err == nil {
		found.entries = append(found.entries, entry{"values.yaml", info.Size(), info.ModTime().UnixNano()})
	}
	return fmt.Sprint(found.entries)
}
