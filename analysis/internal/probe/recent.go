package probe

import "sync"

const entryOverhead = 4 << 10

// recent is a cache bounded by size, not count, as outputs range from bytes to
// megabytes. What is not used for a whole generation is dropped.
type recent[T any] struct {
	generation int // its size in bytes

	mu         sync.Mutex
	young, old map[uint64]sized[T]
	size       int
}

type sized[T any] struct {
	value T
	size  int
}

func (r *recent[T]) get(key uint64) (T, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.find(key)
}

func (r *recent[T]) getOrPut(key uint64, value T, size int) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known, ok := r.find(key); ok {
		return known
	}
	r.add(key, sized[T]{value, size + entryOverhead})
	return value
}

func (r *recent[T]) find(key uint64) (T, bool) {
	entry, ok := r.young[key]
	if !ok {
		if entry, ok = r.old[key]; ok {
			r.add(key, entry)
		}
	}
	return entry.value, ok
}

func (r *recent[T]) put(key uint64, value T, size int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(key, sized[T]{value, size + entryOverhead})
}

func (r *recent[T]) add(key uint64, entry sized[T]) {
	if r.young == nil || r.size > r.generation {
		r.old, r.young, r.size = r.young, map[uint64]sized[T]{}, 0
	}
	r.size += entry.size - r.young[key].size
	r.young[key] = entry
}
