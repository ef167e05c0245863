// Package cache keeps what is costly to work out, within a bound on memory.
//
// Each user has a typed [Table] of its own. Unless they are reserved, all share one list, from which
// the entries that were used least recently are dropped.
package cache

import (
	"container/list"
	"runtime"
	"sync"
)

// limit bounds the estimated bytes of all entries. It holds the largest public chart with its renders.
const limit = 64 << 20

// entryOverhead is charged for every entry, so that many tiny ones are bounded too.
const entryOverhead = 512

var shared = &lru{limit: limit}

// Table is one user's part of the cache. It is safe for concurrent use.
// Its entries are dropped once the table itself is unreachable.
type Table[K comparable, V any] struct {
	lru *lru
	// entries is guarded by the lock of lru. Nothing in it may point back at the table.
	entries map[K]*entry
}

// NewTable returns an empty table.
func NewTable[K comparable, V any]() *Table[K, V] { return newTable[K, V](shared) }

// NewReservedTable returns an empty table with a bound of its own, whose entries no other table's can push out.
func NewReservedTable[K comparable, V any](limit int) *Table[K, V] {
	return newTable[K, V](&lru{limit: limit})
}

func newTable[K comparable, V any](l *lru) *Table[K, V] {
	t := &Table[K, V]{lru: l, entries: map[K]*entry{}}
	runtime.AddCleanup(t, func(entries map[K]*entry) { removeAll(l, entries) }, t.entries)
	return t
}

// Clear drops all values.
func (t *Table[K, V]) Clear() { removeAll(t.lru, t.entries) }

func removeAll[K comparable](l *lru, entries map[K]*entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range entries {
		l.remove(e)
	}
}

// Get returns the value of key, and waits for it if it is being computed.
func (t *Table[K, V]) Get(key K) (value V, ok bool) {
	t.lru.mu.Lock()
	e := t.entries[key]
	if e != nil {
		t.lru.order.MoveToFront(e.element)
	}
	t.lru.mu.Unlock()
	if e == nil {
		return value, false
	}
	return e.value.(func() V)(), true
}

// Put stores a value that takes about size bytes of memory.
func (t *Table[K, V]) Put(key K, value V, size int) {
	t.lru.mu.Lock()
	defer t.lru.mu.Unlock()
	if old := t.entries[key]; old != nil {
		t.lru.remove(old)
	}
	t.lru.resize(t.add(key, func() V { return value }), size)
}

// GetOrCompute returns the value of key. If there is none, compute gives it and
// its size, and runs once however many callers ask at the same time.
func (t *Table[K, V]) GetOrCompute(key K, compute func() (value V, size int)) V {
	l := t.lru
	l.mu.Lock()
	e := t.entries[key]
	if e == nil {
		e = t.add(key, sync.OnceValue(func() V {
			value, size := compute()
			l.mu.Lock()
			defer l.mu.Unlock()
			l.resize(e, size)
			return value
		}))
	}
	l.order.MoveToFront(e.element)
	l.mu.Unlock()
	return e.value.(func() V)()
}

// Resize corrects the size of a value that has grown or shrunk.
func (t *Table[K, V]) Resize(key K, size int) {
	t.lru.mu.Lock()
	defer t.lru.mu.Unlock()
	if e := t.entries[key]; e != nil {
		t.lru.resize(e, size)
	}
}

// Remove drops the value of key.
func (t *Table[K, V]) Remove(key K) {
	t.lru.mu.Lock()
	defer t.lru.mu.Unlock()
	if e := t.entries[key]; e != nil {
		t.lru.remove(e)
	}
}

// Values returns the values in no particular order, without counting that as a use of them.
func (t *Table[K, V]) Values() []V {
	t.lru.mu.Lock()
	var pending []func() V
	for _, e := range t.entries {
		pending = append(pending, e.value.(func() V))
	}
	t.lru.mu.Unlock()
	all := make([]V, len(pending))
	for i, value := range pending {
		all[i] = value()
	}
	return all
}

func (t *Table[K, V]) add(key K, value func() V) *entry {
	entries := t.entries
	e := &entry{value: value, forget: func() { delete(entries, key) }}
	entries[key], e.element = e, t.lru.order.PushFront(e)
	return e
}

// lru orders the entries of all tables, the latest first.
type lru struct {
	mu          sync.Mutex
	order       list.List
	size, limit int
}

type entry struct {
	value   any // a func() V
	size    int
	element *list.Element // nil once it is dropped
	forget  func()        // takes it out of its table
}

func (l *lru) resize(e *entry, size int) {
	if e.element == nil {
		return
	}
	// One huge chart must not push out all else, only to be pushed out by its own first render.
	size = min(size+entryOverhead, l.limit/4)
	l.size, e.size = l.size-e.size+size, size
	l.order.MoveToFront(e.element)
	for l.size > l.limit {
		l.remove(l.order.Back().Value.(*entry))
	}
}

func (l *lru) remove(e *entry) {
	l.order.Remove(e.element)
	l.size -= e.size
	e.element = nil
	e.forget()
}
