package revision

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// relation is how a committed file stands to the one on the disk.
type relation int

const (
	differs relation = iota
	same
	// differsInCRLF is for a checkout that gives the file CRLF line ends, as it would the committed text.
	differsInCRLF
	// filtered is for a file that Git passes through a program, such as git-crypt, and that has changed.
	filtered
)

// comparison is a relation that holds as long as the file and the index stay the same.
type comparison struct {
	file, index stamp
	relation    relation
}

// clockTick is the coarsest step in which file systems keep times.
const clockTick = 2 * time.Second

var lf, crlf = []byte("\n"), []byte("\r\n")

// compare relates a committed file to the disk. The description is that of the disk's file, if there is one.
func (n node) compare() (relation, fs.FileInfo) {
	info, err := os.Lstat(n.path)
	if err != nil || !info.Mode().IsRegular() {
		return differs, nil
	}
	index, file := n.repo.index(), stampOf(info)
	if entry := index.entries[n.name()]; index.isStaged(entry, file) && entry.Hash == n.hash {
		return same, info
	}
	if known, ok := n.repo.comparisons.Load(n.path); ok {
		if known := known.(comparison); known.file == file && known.index == index.written {
			return known.relation, info
		}
	}
	relation := n.compareContent(index, file)
	if time.Since(info.ModTime()) > clockTick {
		n.repo.comparisons.Store(n.path, comparison{file, index.written, relation})
	}
	return relation, info
}

func (n node) compareContent(index *index, file stamp) relation {
	entry := index.entries[n.name()]
	hash, err := hashFile(n.path, file.size)
	switch {
	case err != nil:
		return differs
	case hash == n.hash:
		return same
	case entry != nil && hash == entry.Hash:
		return differs // Git stores this file as it is.
	case n.repo.hasFilter(n.path):
		// Only the filter could tell more.
		if seemsStaged(entry, file) && entry.Hash == n.hash {
			return same
		}
		return filtered
	}
	// The file itself shows whether Git converts line ends. The setting may lie wherever Git is installed.
	text, err := disk.ReadBytes(n.path, source.MaxFileSize)
	switch {
	case err != nil || !bytes.Contains(text, crlf) || bytes.Contains(text, []byte{0}):
		return differs
	case plumbing.ComputeHash(plumbing.BlobObject, bytes.ReplaceAll(text, crlf, lf)) == n.hash:
		return same
	}
	return differsInCRLF
}

func hashFile(path string, size int64) (plumbing.Hash, error) {
	file, err := os.Open(path)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer file.Close()
	hasher := plumbing.NewHasher(plumbing.BlobObject, size)
	_, err = io.Copy(hasher, file)
	return hasher.Sum(), err
}

// content returns what a checkout of a committed file would write.
func (n node) content() ([]byte, error) {
	relation, before := n.compare()
	if relation == same {
		data, err := os.ReadFile(n.path)
		if after, statErr := os.Lstat(n.path); statErr == nil && stampOf(after) == stampOf(before) {
			return data, err
		}
		return n.content() // It was saved meanwhile.
	}
	if isGone := before == nil; relation == filtered || (isGone && n.repo.hasFilter(n.path)) {
		return nil, fmt.Errorf("the revision holds %s as the output of a Git filter, which valuesls does not run", n.name())
	}
	data, err := n.repo.objects.blob(n.hash)
	if relation == differsInCRLF && !bytes.ContainsAny(data, "\r\x00") {
		data = bytes.ReplaceAll(data, lf, crlf)
	}
	return data, err
}
