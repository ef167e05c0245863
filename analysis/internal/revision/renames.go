package revision

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

const (
	// minSimilarity is the share of a file, in percent, that a rename keeps at least, as in Git.
	minSimilarity = 50
	// maxPairs bounds the files that are compared with each other, as Git's diff.renameLimit does.
	maxPairs = 1000 * 1000
	// maxChunk is the length at which Git cuts a line to compare it.
	maxChunk = 64
)

// candidate is a file that was added or deleted.
type candidate struct {
	path    string
	content uint64
	size    int
	chunks  []chunk // in the order of their hashes
	isTaken bool
}

type chunk struct {
	hash uint64
	size int
}

// renames pairs added files with the deleted ones that they resemble, and returns the former path of each.
func renames(deleted []node, added []string) map[string]string {
	if len(deleted) == 0 || len(added) == 0 {
		return nil
	}
	var before, after []*candidate
	for _, n := range deleted {
		if size, err := n.repo.objects.size(n.hash); err == nil && size <= source.MaxFileSize {
			data, _ := n.repo.objects.blob(n.hash) // What cannot be read resembles nothing.
			before = appendCandidate(before, n.path, data)
		}
	}
	for _, path := range added {
		data, _ := disk.ReadBytes(path, source.MaxFileSize)
		after = appendCandidate(after, path, data)
	}
	renamed := map[string]string{}
	// Small groups come first, so that the move of a large folder stays within the limit.
	pairBy(renamed, before, after, func(c *candidate) any { return [2]any{c.content, filepath.Base(filepath.Dir(c.path))} })
	pairBy(renamed, before, after, func(c *candidate) any { return c.content })
	pairBy(renamed, before, after, func(*candidate) any { return nil })
	pairBy(renamed, before, after, func(c *candidate) any { return filepath.Base(c.path) })
	return renamed
}

func appendCandidate(all []*candidate, path string, data []byte) []*candidate {
	if len(data) == 0 {
		return all
	}
	data = bytes.ReplaceAll(data, crlf, lf)
	c := &candidate{path: path, content: maphash.Bytes(versionSeed, data), size: len(data)}
	for line := range bytes.Lines(data) {
		for part := range slices.Chunk(line, maxChunk) {
			c.chunks = append(c.chunks, chunk{maphash.Bytes(versionSeed, part), len(part)})
		}
	}
	slices.SortFunc(c.chunks, func(a, b chunk) int { return cmp.Compare(a.hash, b.hash) })
	return append(all, c)
}

// pairBy looks for renames among the remaining files that have the same key.
func pairBy(renamed map[string]string, before, after []*candidate, key func(*candidate) any) {
	group := func(all []*candidate) map[any][]*candidate {
		groups := map[any][]*candidate{}
		for _, c := range all {
			if !c.isTaken {
				groups[key(c)] = append(groups[key(c)], c)
			}
		}
		return groups
	}
	added := group(after)
	for key, deleted := range group(before) {
		if len(deleted)*len(added[key]) <= maxPairs {
			pair(renamed, deleted, added[key])
		}
	}
}

// pair takes the most similar files first, and of equal ones those whose paths are most alike.
func pair(renamed map[string]string, before, after []*candidate) {
	type match struct {
		from, to      *candidate
		content, path int
	}
	var matches []match
	for _, from := range before {
		for _, to := range after {
			if score := similarity(from, to); score >= minSimilarity {
				matches = append(matches, match{from, to, score, commonEnds(from.path, to.path)})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(b.content-a.content, b.path-a.path) })
	for _, m := range matches {
		if !m.from.isTaken && !m.to.isTaken {
			m.from.isTaken, m.to.isTaken = true, true
			renamed[m.to.path] = m.from.path
		}
	}
}

// similarity returns the share of the larger file that the other has too, in percent.
func similarity(a, b *candidate) int {
	common := 0
	for x, y := a.chunks, b.chunks; len(x) > 0 && len(y) > 0; {
		switch cmp.Compare(x[0].hash, y[0].hash) {
		case -1:
			x = x[1:]
		case 1:
			y = y[1:]
		default:
			common += x[0].size
			x, y = x[1:], y[1:]
		}
	}
	return 100 * common / max(a.size, b.size)
}

// commonEnds counts the bytes in which two paths start and end alike.
func commonEnds(a, b string) int {
	start, end, shorter := 0, 0, min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}
