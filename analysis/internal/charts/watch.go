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

// watches holds a watch for each variant of a chart. It is safe for concurrent use.
type watches struct {
	mu        sync.Mutex
	byVariant map[variant]watch
}

// add watches the inputs of a load. A change that the load has met is still reported, as other files may not know of it.
func (ws *watches) add(r Request, in *inputs) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w, known := ws.byVariant[r.variant()]
	if !known {
		w.seen = in.savedStamp()
	}
	r.Files, r.Values = r.Files.Saved(), nil // lets go of the buffers and the values
	w.request, w.inputs = r, in
	ws.byVariant[r.variant()] = w
}

func (ws *watches) all() map[variant]watch {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return maps.Clone(ws.byVariant)
}

// see records a chart's stamp, and reports whether it is a new one.
func (ws *watches) see(v variant, now stamp) (changed bool) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w, known := ws.byVariant[v]
	if !known || w.seen == now {
		return false
	}
	w.seen = now
	ws.byVariant[v] = w
	return true
}

func (ws *watches) keepOnly(kept map[variant]bool) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	maps.DeleteFunc(ws.byVariant, func(v variant, _ watch) bool { return !kept[v] })
}

// Changed reports whether the saved files of any chart that was loaded have changed since the last call.
// After a change the caller must load again the charts that it still needs, as only those in the cache stay watched.
func (s *Store) Changed(files source.Files) (changed bool) {
	for v, w := range s.watches.all() {
		w.request.Files = files.Saved()
		if s.watches.see(v, w.inputs.current(w.request).savedStamp()) {
			changed = true
		}
	}
	if changed {
		s.changes.Add(1)
		cached := map[variant]bool{}
		for _, slot := range s.slots.Values() {
			cached[slot.variant] = true
		}
		s.watches.keepOnly(cached)
	}
	return changed
}
