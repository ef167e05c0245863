package cache

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

const quarter = 10_000

func smallLRU() *lru { return &lru{limit: 4 * (quarter + entryOverhead)} }

func TestTablesShareOneBound(t *testing.T) {
	l := smallLRU()
	numbers, words := newTable[int, int](l), newTable[string, string](l)
	for i := range 4 {
		numbers.Put(i, i, quarter)
	}
	numbers.Get(0)
	words.Put("a", "b", quarter)
	kept := numbers.Values()
	if slices.Sort(kept); !slices.Equal(kept, []int{0, 2, 3}) {
		t.Errorf("kept %v, want all but the one used least recently", kept)
	}
	if got, _ := words.Get("a"); got != "b" {
		t.Errorf("got %q", got)
	}
}

func TestHugeEntryLeavesRoomForOthers(t *testing.T) {
	table := newTable[string, int](smallLRU())
	table.Put("huge", 1, 1000*quarter)
	table.Put("small", 2, quarter)
	if n := len(table.Values()); n != 2 {
		t.Errorf("kept %d entries, want both", n)
	}
}

func TestComputesOnce(t *testing.T) {
	var (
		table = newTable[string, int](smallLRU())
		calls atomic.Int32
		group sync.WaitGroup
	)
	for range 8 {
		group.Go(func() {
			if got := table.GetOrCompute("key", func() (int, int) { return 6 + int(calls.Add(1)), 1 }); got != 7 {
				t.Errorf("got %d", got)
			}
		})
	}
	group.Wait()
}

func TestUnreachableTableFreesItsEntries(t *testing.T) {
	l := smallLRU()
	newTable[int, int](l).GetOrCompute(1, func() (int, int) { return 1, quarter })
	size := func() int {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.size
	}
	for range 1000 {
		if runtime.GC(); size() == 0 {
			return
		}
	}
	t.Errorf("%d bytes are still counted", size())
}

func TestClearMakesRoomForOtherTables(t *testing.T) {
	l := smallLRU()
	kept, cleared := newTable[int, int](l), newTable[int, int](l)
	kept.Put(0, 0, quarter)
	for i := range 20 {
		cleared.Put(i, i, quarter)
		cleared.Clear()
	}
	if _, ok := kept.Get(0); !ok || len(cleared.Values()) > 0 {
		t.Errorf("the other table's entry is kept: %t; the cleared table holds %v", ok, cleared.Values())
	}
}
