package diskcache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The cache is bounded bucket by bucket, to 256 MiB in all, so that a write looks at few files and needs no lock.
const (
	buckets       = 64
	bucketSize    = 4 << 20
	bucketEntries = 128
)

var errTooLarge = errors.New("the entry is larger than a bucket")

// makeRoom removes the files that were used least recently, until one more of the given size fits.
func makeRoom(bucket string, size int) error {
	if size > bucketSize {
		return errTooLarge
	}
	entries, err := os.ReadDir(bucket)
	if err != nil {
		return err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // another process may have removed it
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	total := int64(size)
	for i, file := range files {
		if total += file.Size(); total <= bucketSize && i+1 < bucketEntries {
			continue
		}
		if err := os.Remove(filepath.Join(bucket, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
