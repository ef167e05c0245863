package revision

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const objectCacheSize = 32 * cache.MiByte

// errMissingObject does not match [fs.ErrNotExist], as the file did exist.
var errMissingObject = errors.New("this clone lacks some of its content; " +
	"in a partial clone, `git diff --stat` with the revision downloads what is needed")

// objects reads the loose and packed objects of a repository and of its alternates.
type objects struct {
	dir   string
	trees sync.Map // by hash, the entries in the order of their names

	mu    sync.Mutex // go-git's pack indexes change as they are read.
	dirs  []string
	packs map[string]*idxfile.MemoryIndex // by the pack's path
	cache cache.Object
}

func newObjects(dir string) *objects {
	return &objects{dir: dir, cache: cache.NewObjectLRU(objectCacheSize)}
}

// rescan lists the packs anew, since Git may fetch or repack at any time.
func (o *objects) rescan() error {
	o.dirs = withAlternates(nil, o.dir)
	packs := map[string]*idxfile.MemoryIndex{}
	for _, dir := range o.dirs {
		entries, _ := disk.ReadDir(filepath.Join(dir, "pack")) // There need be no packs.
		for _, entry := range entries {
			name, isIndex := strings.CutSuffix(filepath.Join(dir, "pack", entry.Name), ".idx")
			pack := name + ".pack"
			if !isIndex || !disk.Exists(pack) {
				continue
			}
			if packs[pack] = o.packs[pack]; packs[pack] != nil {
				continue
			}
			var err error
			if packs[pack], err = readPackIndex(name + ".idx"); err != nil {
				return fmt.Errorf("%s.idx: %w", name, err)
			}
		}
	}
	o.packs = packs
	return nil
}

// withAlternates appends dir and the folders that it borrows objects from.
func withAlternates(dirs []string, dir string) []string {
	if dir = disk.Resolve(dir); slices.Contains(dirs, dir) {
		return dirs
	}
	dirs = append(dirs, dir)
	text, _ := disk.Read(filepath.Join(dir, "info", "alternates")) // Most have none.
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			dirs = withAlternates(dirs, absolute(dir, line))
		}
	}
	return dirs
}

func readPackIndex(path string) (*idxfile.MemoryIndex, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	index := idxfile.NewMemoryIndex()
	return index, idxfile.NewDecoder(file).Decode(index)
}

// forwardIndex spares the table from offsets to hashes, which takes half a second to build for a million objects.
// A pack asks for the hash of a delta's base only to look for it in the cache.
type forwardIndex struct{ *idxfile.MemoryIndex }

func (forwardIndex) FindHash(int64) (plumbing.Hash, error) { return plumbing.ZeroHash, nil }

// find calls one of two functions, depending on how the object is stored.
func (o *objects) find(hash plumbing.Hash, packed func(*packfile.Packfile) error, loose func(*objfile.Reader) error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	search := func() error {
		for path, index := range o.packs {
			if found, _ := index.Contains(hash); !found {
				continue
			}
			file, err := osfs.Default.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			return packed(packfile.NewPackfileWithCache(forwardIndex{index}, nil, file, o.cache, 0))
		}
		name := hash.String()
		for _, dir := range o.dirs {
			if err := readLoose(filepath.Join(dir, name[:2], name[2:]), loose); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return fs.ErrNotExist
	}
	err := search()
	if errors.Is(err, fs.ErrNotExist) {
		if err = o.rescan(); err == nil {
			err = search()
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errMissingObject
	}
	if err != nil {
		return fmt.Errorf("the object %s is unreadable: %w", hash, err)
	}
	return nil
}

func readLoose(path string, read func(*objfile.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return err
	}
	defer reader.Close()
	return read(reader)
}

func (o *objects) object(hash plumbing.Hash) (found plumbing.EncodedObject, err error) {
	err = o.find(hash, func(pack *packfile.Packfile) (err error) {
		found, err = pack.Get(hash)
		return err
	}, func(loose *objfile.Reader) error {
		kind, _, err := loose.Header()
		if err != nil {
			return err
		}
		whole := &plumbing.MemoryObject{}
		whole.SetType(kind)
		found = whole
		_, err = io.Copy(whole, loose)
		return err
	})
	return found, err
}

func (o *objects) size(hash plumbing.Hash) (size int64, err error) {
	err = o.find(hash, func(pack *packfile.Packfile) error {
		offset, err := pack.FindOffset(hash)
		if err == nil {
			size, err = pack.GetSizeByOffset(offset)
		}
		return err
	}, func(loose *objfile.Reader) (err error) {
		_, size, err = loose.Header()
		return err
	})
	return size, err
}

func (o *objects) blob(hash plumbing.Hash) ([]byte, error) {
	found, err := o.object(hash)
	if err != nil {
		return nil, err
	}
	reader, err := found.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// tree returns the entries of a tree in the order of their names. The zero hash has none.
func (o *objects) tree(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if hash.IsZero() {
		return nil, nil
	}
	if known, ok := o.trees.Load(hash); ok {
		return known.([]object.TreeEntry), nil
	}
	found, err := o.object(hash)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	if err := tree.Decode(found); err != nil {
		return nil, err
	}
	// Git checks out no name that leads out of its folder or into the Git directory.
	entries := slices.DeleteFunc(tree.Entries, func(e object.TreeEntry) bool {
		isOneName := filepath.IsLocal(e.Name) && filepath.Base(e.Name) == e.Name && e.Name != "."
		return !isOneName || e.Name == dotGit
	})
	slices.SortFunc(entries, func(a, b object.TreeEntry) int { return strings.Compare(a.Name, b.Name) })
	o.trees.Store(hash, entries)
	return entries, nil
}

// commit returns a commit, or the one that an annotated tag names.
func (o *objects) commit(hash plumbing.Hash) (*object.Commit, error) {
	found, err := o.object(hash)
	if err != nil {
		return nil, err
	}
	switch found.Type() {
	case plumbing.CommitObject:
		var commit object.Commit
		return &commit, commit.Decode(found)
	case plumbing.TagObject:
		var tag object.Tag
		if err := tag.Decode(found); err != nil {
			return nil, err
		}
		return o.commit(tag.Target)
	}
	return nil, fmt.Errorf("it names a %s and not a commit", found.Type())
}

// withPrefix lists the hashes that start with at least four hexadecimal digits in lower case.
func (o *objects) withPrefix(prefix string) ([]plumbing.Hash, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.rescan(); err != nil {
		return nil, err
	}
	var hashes []plumbing.Hash
	add := func(hash plumbing.Hash) {
		if strings.HasPrefix(hash.String(), prefix) && !slices.Contains(hashes, hash) {
			hashes = append(hashes, hash)
		}
	}
	for _, dir := range o.dirs {
		entries, _ := disk.ReadDir(filepath.Join(dir, prefix[:2])) // There need be no loose objects.
		for _, entry := range entries {
			add(plumbing.NewHash(prefix[:2] + entry.Name))
		}
	}
	start := plumbing.NewHash(prefix[:4])
	for _, index := range o.packs {
		for _, names := range index.Names {
			for name := range slices.Chunk(names, len(start)) {
				if bytes.HasPrefix(name, start[:2]) {
					add(plumbing.Hash(name))
				}
			}
		}
	}
	return hashes, nil
}
