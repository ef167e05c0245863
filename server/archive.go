package server

import (
	"os"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/valuesls/valuesls/analysis"
)

// archiveSeparator separates the path of an archive from that of its member, as [analysis.Location] describes.
const archiveSeparator = "!/"

// splitArchive returns the archive on disk that holds path, and path's name inside its innermost archive.
// For "/x/app.tgz!/app/charts/db.tgz!/db/values.yaml" these are "/x/app.tgz" and "db/values.yaml".
func splitArchive(path string) (archive, member string, packed bool) {
	for end := 0; ; end += len(archiveSeparator) {
		i := strings.Index(path[end:], archiveSeparator)
		if i < 0 {
			return "", "", false
		}
		end += i
		// The name of a folder can end in "!" too.
		if info, err := os.Stat(path[:end]); err == nil && info.Mode().IsRegular() {
			return path[:end], path[strings.LastIndex(path, archiveSeparator)+len(archiveSeparator):], true
		}
	}
}

// A memberCache holds the text of files inside archives. Reading one unpacks its whole archive, and one hover can link to many.
type memberCache struct{ *lru.Cache[memberKey, []byte] }

type memberKey struct {
	path           string
	size, modified int64 // of the archive
}

func newMemberCache() memberCache {
	cache, _ := lru.New[memberKey, []byte](64) // fails only for a size below 1
	return memberCache{cache}
}

func (m memberCache) text(snapshot *analysis.Snapshot, archive, path string) ([]byte, error) {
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
