package tool

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// ValuesFile is a values file as a release lists it.
type ValuesFile struct {
	Path string // may have holes
	At   source.Span
	Dialect
	// Template masks the placeholders of a file that the tool renders first. It may be nil.
	Template Mask
	// Layer, unless it is nil, makes the layer from the text, in the place of Dialect and Template.
	Layer   func(path string, text []byte) *release.Layer
	Absence Absence
}

// SameFile is a file that symbolic links give several names.
type SameFile struct {
	// Path is the name that was asked about. Layers have it in the place of the others, so that they show its findings and edits.
	Path  string
	Names []string
}

// Load returns the layer of a listed file. It is opaque if the file cannot be read.
func (r *Reader) Load(l ValuesFile) *release.Layer {
	if embedded.HasHole(l.Path) {
		return r.loadPattern(l)
	}
	r.Need(FileKey(l.Path))
	switch {
	case r.LinksOnly():
		return release.OpaqueLayer(l.At, filepath.Base(l.Path))
	case r.Workspace.SkipsValues() && r.Files.Exists(l.Path):
		return release.OpaqueLayer(source.Span{File: r.LayerPath(l.Path)}, filepath.Base(l.Path))
	}
	return r.load(l)
}

// LayerPath returns the name that a file has in layers.
func (r *Reader) LayerPath(path string) string {
	if r.SameFile != nil && slices.Contains(r.SameFile.Names, path) {
		return r.SameFile.Path
	}
	return path
}

// LoadInput is like [Reader.Load] for a file that the tool's templates read. The links may depend on it, so it is always read.
func (r *Reader) LoadInput(l ValuesFile) *release.Layer {
	if embedded.HasHole(l.Path) {
		return release.UnreadLayer(l.At, r.Label("a values file"), unknownPath)
	}
	r.Need(FileKey(l.Path))
	r.DependOn(l.Path)
	return r.load(l)
}

func (r *Reader) load(l ValuesFile) *release.Layer {
	name := filepath.Base(l.Path)
	text, err := r.Read(l.Path)
	if err != nil {
		return r.unreadLayer(l, err)
	}
	if path := r.LayerPath(l.Path); path != l.Path {
		l.Path = path
		text, _ = r.Files.Read(l.Path) // This name may have unsaved text.
	}
	return l.layer(r.Parses, name, text)
}

func (l ValuesFile) layer(parses *Parses, name string, text []byte) *release.Layer {
	if cause := WhyUnreadable(text); cause != nil {
		return release.UnreadLayer(source.Span{File: l.Path}, name, cause)
	}
	if l.Layer != nil {
		return l.Layer(l.Path, text)
	}
	if l.Template != nil {
		return ParseDoc(l.Template(embedded.Whole(l.Path, text)), l.Dialect).Layer(name)
	}
	layer := parses.doc(l.Path, text, l.NarrowedTo(text)).Layer(name)
	layer.WithText = func(text []byte) *release.Layer { return l.layer(parses, name, text) }
	return layer
}

// Path returns text as the path of a [ValuesFile], with holes for its placeholders.
func (d Dialect) Path(text string) string { return d.Mask(embedded.Whole("", []byte(text))).String() }

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// loadPattern handles a path such as values-{{ env }}.yaml. It stands for the reader's candidate if that fits.
func (r *Reader) loadPattern(l ValuesFile) *release.Layer {
	opaque := release.UnreadLayer(l.At, r.Label("a values file"), unknownPath)
	if r.fitsAnyFile(l.Path) {
		return opaque
	}
	dir := l.Path
	for embedded.HasHole(dir) {
		dir = filepath.Dir(dir)
	}
	r.Need(FolderKey(dir))
	if fits, _ := filepath.Match(embedded.ReplaceHoles(globEscaper.Replace(l.Path), "*"), r.Candidate); !fits || r.usedCandidate {
		return opaque
	}
	l.Path, r.usedCandidate = r.Candidate, !r.LinksOnly()
	return r.Load(l)
}

// fitsAnyFile reports whether all of a path is unknown but its extension, as in {{ name }}.yaml.
func (r *Reader) fitsAnyFile(path string) bool {
	known, err := filepath.Rel(r.Dir(), embedded.ReplaceHoles(path, ""))
	if err != nil {
		return true
	}
	stem, _, _ := strings.Cut(filepath.Base(known), ".")
	return strings.Trim(stem, "-_") == "" && filepath.Dir(known) == "."
}
