// Package host holds what the readers of all hosts share: access to the
// workspace, layers made from YAML, and layers made from set entries.
package host

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/excerpt"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Key names something that one file needs and another may offer, such as a ConfigMap.
type Key struct{ Kind, Name string }

// FileKey is the key that is needed by whoever lists the file at path.
func FileKey(path string) Key { return Key{"file", path} }

// HoldsValues reports whether what offers the key can be a layer.
func (k Key) HoldsValues() bool { return k.Kind == "ConfigMap" || k.Kind == "Secret" }

// Ref is a key in a namespace, which is "" if it is not stated.
type Ref struct {
	Key
	Namespace string
}

// Links is how a file relates to others. It is what the workspace's index keeps of the file.
type Links struct {
	Needs, Offers []Ref
	// Consulted lists the other files and folders that these links were worked out from.
	Consulted []string
}

// Workspace is the rest of the workspace, as a reader sees it.
type Workspace interface {
	// Offering returns the files nearest to from that offer the key, in a namespace that may match.
	Offering(want Ref, from string) []string
	// IsOffered reports whether any file offers the key.
	IsOffered(key Key) bool
}

// Reader reads one host file, and collects what it declares.
type Reader struct {
	Path     string
	Files    source.Files
	Boundary source.Boundary
	Root     string // of the repository
	Cache    *Cache
	// Workspace is nil during a survey, which wants only the links and so loads no layer.
	Workspace Workspace
	// Wanted, unless it is nil, narrows the releases to those that need one of these keys.
	Wanted []Key
	// Candidate is the file, if any, that a partly unknown path may stand for.
	Candidate    string
	matched      bool // in the release that is being read
	declarations int  // so far, wanted or not

	Releases []*release.Release
	Findings []finding.Finding
	Links
}

var errOutside = errors.New("outside the workspace")

// Dir returns the folder of the host file.
func (r *Reader) Dir() string { return filepath.Dir(r.Path) }

// Label names a part of the host file for people.
func (r *Reader) Label(part string) string { return part + " in " + filepath.Base(r.Path) }

// Report records a finding.
func (r *Reader) Report(f finding.Finding) { r.Findings = append(r.Findings, f) }

// Suggest adds s to a finding, with the edits that edit makes, unless it fails or makes none.
func Suggest(f *finding.Finding, s finding.Suggestion, edit func() (source.Edits, error)) {
	if edits, err := edit(); err == nil && len(edits) > 0 {
		s.Edits = edits
		f.Suggestions = append(f.Suggestions, s)
	}
}

// Read returns the text of a file, unless it lies outside the boundary.
func (r *Reader) Read(path string) ([]byte, error) {
	if path != r.Path && !r.Boundary.Allows(r.Files, path) {
		return nil, errOutside
	}
	return r.Files.Read(path)
}

// Consult records that the meaning of the host file depends on another file, or on what a folder holds.
func (r *Reader) Consult(path string) { r.Consulted = append(r.Consulted, path) }

// Offer records that the host file offers something to others.
func (r *Reader) Offer(key Key, namespace string) { r.Offers = append(r.Offers, Ref{key, namespace}) }

// Parse returns the text of a YAML file as a document. If placeholders keep it from being YAML, they are masked.
func (r *Reader) Parse(path string, text []byte, dialect Dialect) *Doc {
	d := &Doc{Text: excerpt.Whole(path, text), YAML: r.Cache.YAML(path, text), Dialect: dialect}
	if d.YAML.Err != nil {
		if masked := dialect.Mask(d.Text); masked.HasHole() {
			return ParseDoc(masked, dialect)
		}
	}
	return d
}

// Offering returns the nearest files that offer what the host file needs.
func (r *Reader) Offering(want Ref) []string {
	r.Needs = append(r.Needs, want)
	if r.Workspace == nil {
		return nil
	}
	return r.Workspace.Offering(want, r.Path)
}

// IsOffered reports whether any file offers the key.
func (r *Reader) IsOffered(key Key) bool { return r.Workspace != nil && r.Workspace.IsOffered(key) }

// Listing is a host's mention of a values file.
type Listing struct {
	Path string // may have holes
	At   source.Span
	Dialect
	// Template masks the placeholders of a file that the host renders first. It may be nil.
	Template func(*excerpt.Text) *excerpt.Text
	// Optional reports that the file may well be missing.
	Optional bool
}

// Load returns the layer of a listed file. It is opaque if the file cannot be read.
func (r *Reader) Load(l Listing) *release.Layer {
	if excerpt.HasHole(l.Path) {
		return r.loadMatch(l)
	}
	name := filepath.Base(l.Path)
	r.Needs = append(r.Needs, Ref{Key: FileKey(l.Path)})
	if r.Workspace == nil {
		return release.OpaqueLayer(l.At, name)
	}
	text, err := r.Read(l.Path)
	switch {
	case err != nil:
		if !l.Optional {
			r.noteUnread(l.At, name, err)
		}
		return release.OpaqueLayer(l.At, name)
	case l.Template != nil:
		return ParseDoc(l.Template(excerpt.Whole(l.Path, text)), l.Dialect).Layer(name)
	}
	if l.Placeholder != nil && !l.Placeholder.Match(text) {
		l.Placeholder = nil // This spares a copy of the tree.
	}
	return r.Parse(l.Path, text, l.Dialect).Layer(name)
}

// Chart returns ref, or no chart if it lies outside the boundary.
func (r *Reader) Chart(ref release.ChartRef, at source.Span) release.ChartRef {
	if ref.Path != "" && r.Workspace != nil && !r.Boundary.Allows(r.Files, ref.Path) {
		r.noteUnread(at, "the chart", errOutside)
		return release.ChartRef{}
	}
	return ref
}

func (r *Reader) noteUnread(at source.Span, name string, err error) {
	why := "cannot be read"
	switch _, tooLarge := errors.AsType[*source.TooLargeError](err); {
	case errors.Is(err, errOutside):
		why = "lies outside the workspace"
	case errors.Is(err, fs.ErrNotExist):
		why = "was not found"
	case tooLarge:
		why = fmt.Sprintf("is larger than %d MiB", source.MaxFileSize>>20)
	}
	r.Report(finding.Finding{Code: finding.MissingFile, Severity: finding.Information, Partial: true, Span: at, Message: fmt.Sprintf("%s %s, so this release is checked without it", name, why)})
}

// NoteSyntax records the syntax error of a host's YAML, if there is one.
func (r *Reader) NoteSyntax(d *Doc) {
	if err := d.Syntax(); err != nil {
		r.Report(syntaxNote(d.Text.File, err))
	}
}

func syntaxNote(file string, err *yamldoc.SyntaxError) finding.Finding {
	n := finding.Finding{Code: finding.YAMLSyntax, Severity: finding.Error, Span: source.Span{File: file, Range: err.Range}, Message: err.Message}
	if len(err.Repair) > 0 {
		n.Suggestions = []finding.Suggestion{{Title: err.Title, Edits: source.Edits{file: err.Repair}}}
	}
	return n
}

// Declare runs read, which reads one release, unless a survey shows that the release is not wanted.
func (r *Reader) Declare(read func()) {
	r.declarations++
	if r.Wanted != nil {
		before := *r
		r.Workspace, r.Needs = nil, nil
		read()
		wanted := slices.ContainsFunc(r.Needs, func(need Ref) bool { return slices.Contains(r.Wanted, need.Key) })
		if *r = before; !wanted {
			return
		}
	}
	read()
}

// Map is like [Doc.Map], and notes an attribute that is a string, with a fix for a block of YAML.
func (r *Reader) Map(d *Doc, n *values.Node) *release.Layer {
	if text, isString := n.Value.(string); isString && (n.Style == values.Block || !d.IsUnknown(text)) {
		note := finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: d.KeyPlace(n), Message: n.KeyText + " must be a map, but this is a string"}
		Suggest(&note, finding.Suggestion{Title: "Make it a map"}, func() (source.Edits, error) {
			edit, ok := d.Unblock(n, n.KeyText)
			if !ok {
				return nil, release.ErrNotEditable
			}
			return d.Text.Edits(edit)
		})
		r.Report(note)
	}
	return d.Map(n, n.KeyText+" in "+filepath.Base(d.Text.File))
}

// Add records a release. The chart's own values.yaml is dropped as a first layer, where it changes nothing.
func (r *Reader) Add(rel *release.Release) {
	if rel.Chart.Path != "" && len(rel.Layers) > 0 && rel.Layers[0].Span().File == filepath.Join(rel.Chart.Path, "values.yaml") {
		rel.Layers = rel.Layers[1:]
	}
	// Through a YAML alias, several entries can name their chart in one place.
	rel.ID.Instance = fmt.Sprintf("%s#%d %s", r.Path, r.declarations, rel.ID.Instance)
	rel.Guessed, r.matched = r.matched, false
	r.Releases = append(r.Releases, rel)
}
