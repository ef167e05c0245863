package host

import (
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/excerpt"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// FolderKey is the key that is needed by whoever lists a file below dir, by a path that is partly unknown.
func FolderKey(dir string) Key { return Key{"folder", dir} }

// Path returns text as the path of a [Listing], with holes for its placeholders.
func (d Dialect) Path(text string) string { return d.Mask(excerpt.Whole("", []byte(text))).String() }

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// loadMatch handles a path such as values-{{ env }}.yaml. It stands for the reader's candidate if that fits.
func (r *Reader) loadMatch(l Listing) *release.Layer {
	unseen := release.OpaqueLayer(l.At, r.Label("a values file"))
	// A path that is all unknown but for its extension would fit any file.
	relative, err := filepath.Rel(r.Dir(), excerpt.ReplaceHoles(l.Path, ""))
	if err != nil || strings.Trim(strings.SplitN(filepath.Base(relative), ".", 2)[0], "-_") == "" && filepath.Dir(relative) == "." {
		return unseen
	}
	dir := l.Path
	for excerpt.HasHole(dir) {
		dir = filepath.Dir(dir)
	}
	r.Needs = append(r.Needs, Ref{Key: FolderKey(dir)})
	if fits, _ := filepath.Match(excerpt.ReplaceHoles(globEscaper.Replace(l.Path), "*"), r.Candidate); !fits || r.matched {
		return unseen
	}
	l.Path, r.matched = r.Candidate, r.Workspace != nil
	return r.Load(l)
}
