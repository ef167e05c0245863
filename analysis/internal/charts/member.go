package charts

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Packed reports whether path names a member of an archive.
func Packed(path string) bool { return strings.Contains(path, archiveMark) }

// Member returns the text of an archive's member, by the path that [Bundle.PathOf] gave it.
func (s *Store) Member(files source.Files, path string) (text []byte, ok bool) {
	archive, _, packed := strings.Cut(path, archiveMark)
	if !packed {
		return nil, false
	}
	for _, slot := range s.slots.Values() {
		if c := slot.chart.Load(); c != nil {
			if text, ok = c.Parts[0].Bundle.member(path); ok {
				return text, true
			}
		}
	}
	bundle, err := Unpack(files, archive)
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
