package server

import (
	"os"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/valuesls/valuesls/analysis"
)

// archiveMark parts an archive's path from that of its member, as [analysis.Location] describes.
const archiveMark = "!/"

// splitArchive returns the archive on disk that holds path, and path's name inside its innermost archive.
func splitArchive(path string) (archive, member string, packed bool) {
	for done := 0; ; done += len(archiveMark) {
		i := strings.Index(path[done:], archiveMark)
		if i < 0 {
			return "", "", false
		}
		done += i
		// The name of a folder can end in "!" too.
		if info, err := os.Stat(path[:done]); err == nil && info.Mode().IsRegular() {
			return path[:done], path[strings.LastIndex(path, archiveMark)+len(archiveMark):], true
		}
	}
}

// members remembers the text of archives' members. Reading one unpacks its whole archive, and one hover can name many.
type members struct{ *lru.Cache[memberKey, []byte] }

type memberKey struct {
	path           string
	size, modified int64 // of the archive
}

func newMembers() members {
	cache, _ := lru.New[memberKey, []byte](64) // fails only for a size below 1
	return members{cache}
}

func (m members) text(snapshot *analysis.Snapshot, archive, path string) ([]byte, error) {
	info, err := os.Stat(archive)
	if err != nil {
		return nil, err
	}
	key := memberKey{path, info.Size(), info.ModTime().UnixNano()}
	if text, ok := m.Get(key); ok {
		return text, nil
	}
	text, err := snapshot.Text(path)
	if err == nil {
		m.Add(key, text)
	}
	return text, err
}
