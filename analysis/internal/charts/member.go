package charts

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Packed reports whether path names a member of an archive.
func Packed(path string) bool { return strings.Contains(path, archiveMark) }

// Member is [Store.ReadMember] for the disk.
func (s *Store) Member(path string) ([]byte, bool) { return s.ReadMember(source.Files{}, path) }

// ReadMember returns the text of an archive's member, by the path that [Bundle.PathOf] gave it.
func (s *Store) ReadMember(files source.Files, path string) (text []byte, ok bool) {
	archive, _, packed := strings.Cut(path, archiveMark)
	if !packed {
		return nil, false
	}
	for _, kept := range s.slots.Values() {
		if !kept.TryLock() {
			continue
		}
		chart := kept.chart
		if kept.Unlock(); chart != nil {
			if text, ok = chart.Parts[0].Bundle.member(path); ok {
				return text, true
			}
		}
	}
	found, err := list(files, archive, nil, false, nil)
	if err != nil {
		return nil, false
	}
	bundle, err := found.read(&budget{}, 0)
	if err != nil {
		return nil, false
	}
	return bundle.member(path)
}

func (b *Bundle) member(path string) (text []byte, ok bool) {
	b.Walk(func(b *Bundle) {
		if name, below := strings.CutPrefix(path, b.Origin+"/"); below && !ok {
			text, ok = b.Files[name]
		}
	})
	return text, ok
}
