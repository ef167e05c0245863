package charts

import (
	"maps"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// A watch is what it takes to notice a change to a chart's saved files. It is small, and
// outlives the chart in the cache, as a file that needs the chart may still be open.
type watch struct {
	request Request
	inputs  *inputs
	seen    stamp // at the last call of Changed, or else at the first load
}

// watches holds a watch for each path. It is safe for concurrent use.
type watches struct {
	mu     sync.Mutex
	byPath map[string]watch
}

// add watches the inputs of a load. A change that the load has met is still reported, as other files may not know of it.
func (ws *watches) add(r Request, in *inputs) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w, known := ws.byPath[r.Path]
	if !known {
		w.seen = in.savedStamp()
	}
	r.Files = r.Files.Saved() // lets go of the buffers
	w.request, w.inputs = r, in
	ws.byPath[r.Path] = w
}

func (ws *watches) all() map[string]watch {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return maps.Clone(ws.byPath)
}

// see records a chart's stamp, and reports whether it is a new one.
func (ws *watches) see(path string, now stamp) (changed bool) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w, known := ws.byPath[path]
	if !known || w.seen == now {
		return false
	}
	w.seen = now
	ws.byPath[path] = w
	return true
}

func (ws *watches) keepOnly(paths map[string]bool) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	maps.DeleteFunc(ws.byPath, func(path string, _ watch) bool { return !paths[path] })
}

// Changed reports whether the saved files of any chart that was loaded have changed since the last call.
// After a change the caller must load again the charts that it still needs, as only those in the cache stay watched.
func (s *Store) Changed(files source.Files) (changed bool) {
	for path, w := range s.watches.all() {
		w.request.Files = files.Saved()
		if s.watches.see(path, w.inputs.current(w.request).savedStamp()) {
			changed = true
		}
	}
	if changed {
		s.changes.Add(1)
		cached := map[string]bool{}
		for _, slot := range s.slots.Values() {
			cached[slot.path] = true
		}
		s.watches.keepOnly(cached)
	}
	return changed
}
