package remote

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
)

// An allowance is what is left of the limits on unpacked objects or files.
type allowance struct {
	limits       limits
	count, bytes uint64
}

func newAllowance(l limits) *allowance { return &allowance{l, l.files, l.unpacked} }

// take accounts for one more object or file.
func (a *allowance) take(size uint64) error {
	if a.count == 0 || size > a.bytes {
		return fmt.Errorf("unpacked, it is larger than the limit of %g MiB or %d files", float64(a.limits.unpacked)/(1<<20), a.limits.files)
	}
	a.count, a.bytes = a.count-1, a.bytes-size
	return nil
}

// readPack returns the objects of a Git pack. It measures them first, as a small pack can unpack to any size.
func readPack(pack []byte, l limits) (*memory.Storage, error) {
	scanner, left := packfile.NewScanner(bytes.NewReader(pack)), newAllowance(l)
	_, count, err := scanner.Header()
	if err != nil {
		return nil, err
	}
	for range count {
		if err := measureObject(scanner, left); err != nil {
			return nil, err
		}
	}
	objects := memory.NewStorage()
	return objects, packfile.UpdateObjectStorage(objects, bytes.NewReader(pack))
}

func measureObject(scanner *packfile.Scanner, left *allowance) error {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return err
	}
	if err := left.take(uint64(header.Length)); err != nil || !header.Type.IsDelta() {
		return err
	}
	var delta bytes.Buffer
	if _, _, err := scanner.NextObject(&delta); err != nil {
		return err
	}
	// A delta begins with the sizes of its base and of its result.
	if _, err := binary.ReadUvarint(&delta); err != nil {
		return err
	}
	size, err := binary.ReadUvarint(&delta)
	if err != nil {
		return err
	}
	return left.take(size)
}

// writeTree writes the files of a tree into dir. The walker refuses names such as .. and .git.
func writeTree(objects *memory.Storage, tree *object.Tree, dir string, l limits) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	walker, left := object.NewTreeWalker(tree, true, nil), newAllowance(l)
	defer walker.Close()
	for {
		name, entry, err := walker.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var content []byte
		if entry.Mode.IsFile() {
			if content, err = readBlob(objects, entry); err != nil {
				return err
			}
		}
		if err := left.take(uint64(len(content))); err != nil {
			return err
		}
		if err := writeEntry(root, name, entry.Mode, content); err != nil {
			return err
		}
	}
}

func readBlob(objects *memory.Storage, entry object.TreeEntry) ([]byte, error) {
	blob, err := object.GetBlob(objects, entry.Hash)
	if err != nil {
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

func writeEntry(root *os.Root, name string, mode filemode.FileMode, content []byte) error {
	switch target := string(content); {
	case !mode.IsFile(): // A submodule stays an empty folder, as in a clone.
		return root.MkdirAll(name, 0o700)
	case mode != filemode.Symlink:
		return root.WriteFile(name, content, 0o600)
	case path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(name), target)):
		return nil // The link leads out of the repository.
	default:
		return root.Symlink(target, name)
	}
}
