package tool

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Reader reads one file of a deploy tool, and collects what it declares.
type Reader struct {
	Path     string
	Files    source.Files
	Boundary source.Boundary
	Root     string // of the repository
	Parses   *Parses
	Choices  Choices
	// Settings returns those in force for the file.
	Settings func() *config.Config
	// Workspace is nil while only the links are wanted.
	Workspace Workspace
	// Wanted, unless it is nil, narrows the releases to those that need one of these keys.
	Wanted []Key
	// Indexed are the links of the file, if it is read for a key that is wanted.
	Indexed Links
	// Candidate is the file, if any, that a partly unknown path may stand for.
	Candidate string
	// SameFile is nil unless the file that was asked about has several names.
	SameFile *SameFile

	Releases []*release.Release
	Findings []finding.Finding
	Gaps     []release.Gap // of the file, and not of one release
	Links

	usedCandidate bool // in the release that is being read
	declarations  int  // so far, wanted or not
	expansion     expansion
	expanded      int // the declarations of all expansions that were read
}

var errOutside = errors.New("outside the workspace")

// Dir returns the folder of the file.
func (r *Reader) Dir() string { return filepath.Dir(r.Path) }

// Label names a part of the file for people.
func (r *Reader) Label(part string) string { return part + " in " + filepath.Base(r.Path) }

// Report records a finding.
func (r *Reader) Report(f finding.Finding) { r.Findings = append(r.Findings, f) }

// NotFollowed records a part of the file that may declare releases, and is not read.
func (r *Reader) NotFollowed(at source.Span, cause *values.Cause) {
	r.Gaps = append(r.Gaps, release.Gap{Span: at, Cause: cause})
}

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

// Parse returns the text of a YAML file as a document. If placeholders keep it from being YAML, they are masked.
func (r *Reader) Parse(path string, text []byte, dialect Dialect) *Doc {
	return r.Parses.doc(path, text, dialect)
}

func (c *Parses) doc(path string, text []byte, dialect Dialect) *Doc {
	d := &Doc{Text: embedded.Whole(path, text), YAML: c.YAML(path, text), Dialect: dialect}
	if d.YAML.Err != nil {
		if masked := dialect.Mask(d.Text); masked.HasHole() {
			return ParseDoc(masked, dialect)
		}
	}
	return d
}

// ReportSyntax reports the syntax error of a document, if there is one.
func (r *Reader) ReportSyntax(d *Doc) {
	err := d.Syntax()
	if err == nil {
		return
	}
	found := finding.Finding{Code: finding.YAMLSyntax, Severity: finding.Error, Span: source.Span{File: d.Text.File, Range: err.Range}, Message: err.Message}
	if len(err.Repair) > 0 {
		found.Suggestions = []finding.Suggestion{{Title: err.Title, Edits: source.Edits{d.Text.File: err.Repair}}}
	}
	r.Report(found)
}

// ReportTemplate records a gap if a template may hide whole releases of a document.
func (r *Reader) ReportTemplate(d *Doc) {
	switch {
	case len(d.templatedLines) > 0:
		line := d.templatedLines[0]
		r.NotFollowed(d.Text.Span(d.withoutIndent(line)), d.causeOfLine(line))
	case d.YAML.Err != nil && d.Syntax() == nil:
		r.NotFollowed(d.Text.Span(d.YAML.Err.Range), d.WhyIncomplete(d.Root()))
	}
}

// Declare runs read, which reads and adds one release, unless that release is not wanted.
// It may run read twice, so read must change nothing but the reader.
func (r *Reader) Declare(read func()) {
	r.declarations++
	switch {
	case r.declarations == maxReleases+1:
		r.NotFollowed(source.Span{File: r.Path}, tooManyReleases)
	case r.declarations > maxReleases:
	case r.Wanted == nil || r.needsWanted(read):
		read()
	}
}

// maxReleases is how many releases of one file are read. Each may look at all of the file.
const maxReleases = 1000

var tooManyReleases = &values.Cause{Name: fmt.Sprintf("file with more than %d releases", maxReleases), Cure: "split the file"}

// needsWanted runs read for its links alone, and undoes what it did to the reader.
func (r *Reader) needsWanted(read func()) bool {
	before := *r
	defer func() { *r = before }()
	r.Workspace, r.Needs = nil, nil
	read()
	return r.wantsAny(r.Needs)
}

// Map is like [Doc.Map], and reports an attribute that is a string. A block of YAML gets a fix:
//
//	values: |
//	  replicas: 2
func (r *Reader) Map(d *Doc, n *values.Node) *release.Layer {
	if text, isString := n.Value.(string); isString && (n.Style == values.Block || !d.IsUnknown(text)) {
		found := finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: d.KeySpan(n), Message: n.KeyText + " must be a map, but this is a string"}
		Suggest(&found, finding.Suggestion{Title: "Make it a map"}, func() (source.Edits, error) {
			edit, ok := d.BlockToMap(n, n.KeyText)
			if !ok {
				return nil, release.ErrNotEditable
			}
			return d.Text.Edits(edit)
		})
		r.Report(found)
	}
	return d.Map(n, n.KeyText+" in "+filepath.Base(d.Text.File))
}

// Add records a release. The chart's own values.yaml is dropped as a first layer, where it changes nothing.
func (r *Reader) Add(rel *release.Release) {
	if rel.Chart.Path != "" && len(rel.Layers) > 0 && rel.Layers[0].Span().File == filepath.Join(rel.Chart.Path, "values.yaml") {
		rel.Layers = rel.Layers[1:]
	}
	for _, l := range rel.Layers {
		l.Name = embedded.ReplaceHoles(l.Name, "...")
	}
	// Through a YAML alias, several entries can name their chart in one place.
	rel.ID.Instance = fmt.Sprintf("%s%s#%d %s", r.Path, r.expansion.id, r.declarations, rel.ID.Instance)
	rel.Instance = cmp.Or(rel.Instance, r.expansion.instance)
	rel.Guessed, r.usedCandidate = r.usedCandidate, false
	r.Releases = append(r.Releases, rel)
}
