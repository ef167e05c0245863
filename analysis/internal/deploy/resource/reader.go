package resource

import (
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Reader reads one file, and looks up the objects that it refers to.
type Reader struct {
	*tool.Reader
	kinds Kinds
	// objects holds those of each file that has been looked at.
	objects map[string]map[tool.Key][]Object
	// names holds the names that the workspace offers, of each kind that has been asked about.
	names map[string][]string
}

// NewReader returns a reader that can look up objects of the given kinds.
func NewReader(r *tool.Reader, kinds Kinds) Reader {
	return Reader{r, kinds, map[string]map[tool.Key][]Object{}, map[string][]string{}}
}

// ParseManifest parses a file. If it is no YAML as it stands, it is taken for a Go template of some other tool.
func (r Reader) ParseManifest(path string, text []byte) *tool.Doc {
	return r.Parse(path, text, tool.Dialect{Placeholders: Dialect.Placeholders, Templated: true}).With(Dialect)
}

// maxCandidates is how many objects may have a name before none is taken to be the one.
const maxCandidates = 16

// Find returns the nearest objects that may be the one that is named.
func (r Reader) Find(kind, name, namespace string) []Object {
	key := tool.Key{Kind: kind, Name: name}
	paths := r.Offering(tool.Ref{Key: key, Namespace: namespace})
	if name == "" || len(paths) > maxCandidates {
		return nil
	}
	var found []Object
	for _, path := range paths {
		for _, o := range r.objectsIn(path)[key] {
			if o.Namespace == "" || namespace == "" || o.Namespace == namespace {
				found = append(found, o)
			}
			if len(found) > maxCandidates {
				return nil
			}
		}
	}
	return found
}

func (r Reader) objectsIn(path string) map[tool.Key][]Object {
	if r.objects[path] == nil {
		byKey := map[tool.Key][]Object{}
		text, _ := r.Read(path) // An unreadable file holds no objects.
		for _, o := range r.kinds.Objects(r.ParseManifest(path, text)) {
			byKey[o.Key()] = append(byKey[o.Key()], o)
		}
		r.objects[path] = byKey
	}
	return r.objects[path]
}

// ReportMisspelt reports a reference to an object that no file declares, if one has almost that name.
// Any other name may be that of an object which is made elsewhere.
func (r Reader) ReportMisspelt(at source.Span, kind, name string) {
	if r.LinksOnly() || r.IsOffered(tool.Key{Kind: kind, Name: name}) {
		return
	}
	if _, asked := r.names[kind]; !asked {
		r.names[kind] = r.Workspace.Names(kind)
	}
	if meant := tool.Misspelt(name, r.names[kind]); meant != "" && !embedded.HasHole(meant) {
		r.ReportMissing(at, fmt.Sprintf("no %s has this name, so the release cannot be installed", kind), meant)
	}
}
