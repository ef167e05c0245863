package diskcache

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func open(t *testing.T) *Cache {
	t.Setenv("VALUESLS_CACHE", t.TempDir())
	return Open()
}

func entryOf(c *Cache, inputs ...string) *Entry {
	return c.Entry("test", func(add func(...[]byte)) {
		for _, input := range inputs {
			add([]byte(input))
		}
	})
}

func store(e *Entry, text string) {
	e.Store(func(c *Codec) { Text(c, &text) })
	e.cache.writing.Wait()
}

func load(e *Entry) (text string, ok bool) {
	ok = e.Load(func(c *Codec) { Text(c, &text) })
	return text, ok
}

func TestEntryIsFoundOnlyForItsInputsAndBuild(t *testing.T) {
	c := open(t)
	store(entryOf(c, "ab", "c"), "hunter2")
	if got, _ := load(entryOf(Open(), "ab", "c")); got != "hunter2" {
		t.Errorf("got %q", got)
	}
	for name, e := range map[string]*Entry{
		"other inputs": entryOf(c, "a", "bc"), "other build": entryOf(&Cache{dir: c.dir, build: []byte("other")}, "ab", "c"), "no cache": entryOf(nil),
	} {
		if _, ok := load(e); ok {
			t.Errorf("%s: found", name)
		}
	}
	if data, err := os.ReadFile(entryOf(c, "ab", "c").path()); err != nil || bytes.Contains(data, []byte("hunter2")) {
		t.Errorf("the file holds %q, %v", data, err)
	}
}

func TestDamagedEntryIsAbsent(t *testing.T) {
	e := entryOf(open(t))
	store(e, "text")
	whole, _ := os.ReadFile(e.path())
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped} {
			err := os.WriteFile(e.path(), damaged, 0o600)
			if _, ok := load(e); ok || err != nil {
				t.Fatalf("damage at %d: found %t, %v", i, ok, err)
			}
		}
	}
	store(e, "again")
	if got, _ := load(e); got != "again" {
		t.Errorf("after a new write, got %q", got)
	}
}

func TestFailedEncodingStoresNothing(t *testing.T) {
	c := open(t)
	entryOf(c).Store(func(c *Codec) { c.Fail(errors.New("no")) })
	entryOf(c).Store(func(*Codec) { panic("no") })
	c.Close()
	if entryOf(c).Load(func(*Codec) {}) {
		t.Error("found")
	}
}

// inOneBucket returns entries that compete for room.
func inOneBucket(c *Cache, count int) (entries []*Entry) {
	for i := 0; len(entries) < count; i++ {
		if e := entryOf(c, strconv.Itoa(i)); filepath.Base(filepath.Dir(e.path())) == "00" {
			entries = append(entries, e)
		}
	}
	return entries
}

func TestLeastRecentlyUsedMakeRoom(t *testing.T) {
	for _, c := range []struct{ fit, size int }{{3, bucketSize / 4}, {bucketEntries, 1}} {
		entries, text := inOneBucket(open(t), c.fit+1), string(make([]byte, c.size))
		for i, e := range entries[:c.fit] {
			store(e, text)
			if err := os.Chtimes(e.path(), time.Time{}, time.Unix(int64(1e9+i), 0)); err != nil {
				t.Fatal(err)
			}
		}
		load(entries[0])
		store(entries[c.fit], text)
		for i, e := range entries {
			if _, ok := load(e); ok != (i != 1) {
				t.Errorf("of %d entries, number %d is found: %t", len(entries), i, ok)
			}
		}
	}
}

func TestEntryLargerThanABucketIsLeftOut(t *testing.T) {
	e := entryOf(open(t))
	store(e, string(make([]byte, bucketSize)))
	if left, _ := os.ReadDir(filepath.Dir(e.path())); len(left) > 0 {
		t.Errorf("the bucket holds %v", left)
	}
}

func TestTestsDoNotGetTheUsersCache(t *testing.T) {
	t.Setenv("VALUESLS_CACHE", "")
	if c := Open(); c != nil {
		t.Errorf("got %s", c.dir)
	}
}
