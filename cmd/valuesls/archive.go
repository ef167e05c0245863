package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
)

// maxUnpackedChart is the size past which an archive is no chart that Helm loads.
const maxUnpackedChart = 100 << 20

// isPartOrUnrelated reports whether an archive that is named alone, as pre-commit may name any file, is not meant as the
// chart to check. It is then a subchart, whose parent's releases count, or something else that was packed.
func isPartOrUnrelated(archive string) bool {
	folder, _ := filepath.Abs(filepath.Dir(archive)) // Without a current folder, the command fails anyway.
	isSubchart := filepath.Base(folder) == "charts" && exists(filepath.Join(folder, "..", "Chart.yaml"))
	return isSubchart || holdsNoChart(archive)
}

// holdsNoChart is false for an archive that cannot be read, so that loading it says what is wrong.
func holdsNoChart(archive string) bool {
	file, err := os.Open(archive)
	if err != nil {
		return false
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	for entries, size := tar.NewReader(unpacked), int64(0); size <= maxUnpackedChart; {
		entry, err := entries.Next()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		if isChart, _ := path.Match("*/Chart.yaml", entry.Name); isChart {
			return false
		}
		size += entry.Size
	}
	return true
}
