// Package report prints what the analysis found, for people and for programs.
//
// report.go assembles a [Report], locate.go converts its offsets to lines and columns, and summary.go and causes.go count
// and word its last lines. text.go, json.go, sarif.go and github.go each write one output format,
// and fingerprint.go identifies a result in SARIF.
//
// The other commands have these files:
//   - changes.go has the [Changes] of "diff". changerows.go makes their lines, changegroups.go joins
//     the releases that change alike, and changetext.go writes text and Markdown.
//   - releases.go has the [Releases] of "releases", and releasetable.go their table.
//   - explain.go writes the output of "explain". It shares target.go, on a release's Helm and Kubernetes, with "releases".
//   - diff.go writes the output of "fix --diff".
package report

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis"
)

// File is the outcome of checking one file.
type File struct {
	Path string
	analysis.Report
	Fixes    map[int][]analysis.Fix // by index into Diagnostics
	Excerpts map[int]Excerpt        // by index into Diagnostics
	Failed   bool                   // it could not be read
}

// Excerpt is the line of a diagnostic, without the values that may be secrets. Start and End are byte offsets in it.
type Excerpt struct {
	Line       string
	Start, End int
}

// Options say what a report holds.
type Options struct {
	Hints   bool
	Version string // of valuesls
	Top     string // the repository's folder, from which CI systems resolve paths
	// Arguments make another command work on the same files. They start with a space, or are empty.
	Arguments string
	Since     string // the revision whose findings are left out, or ""
}

// Shows reports whether d is printed, rather than only counted.
func (o Options) Shows(d analysis.Diagnostic) bool { return o.Hints || d.Severity != analysis.Hint }

// withArguments makes the advice to download work from where the user stands.
func (o Options) withArguments(advice string) string {
	return strings.ReplaceAll(advice, "valuesls fetch", "valuesls fetch"+o.Arguments)
}

// Report is the result of one run. Its exported fields are the JSON format.
type Report struct {
	Version     int          `json:"version"`
	Since       string       `json:"since,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
	Files       []file       `json:"files"`
	Failures    []string     `json:"failures"`
	Unchecked   causes       `json:"unchecked"`
	Summary     Summary      `json:"summary"`

	options  Options
	flagFile string // stands in for flags such as --set where a format needs a file
}

type diagnostic struct {
	span
	Severity  string    `json:"severity"`
	Rule      string    `json:"rule"`
	Message   string    `json:"message"`
	Key       string    `json:"key,omitempty"`
	Releases  []string  `json:"releases,omitempty"`
	Sensitive bool      `json:"sensitive,omitempty"`
	AlsoIn    []string  `json:"alsoIn,omitempty"`
	Related   []related `json:"related,omitempty"`
	Fixes     []fix     `json:"fixes,omitempty"`

	severity analysis.Severity
	excerpt  Excerpt
	// allFixes also has those whose edits may hold a secret. Only their titles may be shown.
	allFixes []fix
}

type related struct {
	span
	Message string `json:"message"`
}

type fix struct {
	Title     string `json:"title"`
	Safe      bool   `json:"safe"`
	Preferred bool   `json:"preferred"`
	Edits     []edit `json:"edits"`
}

type edit struct {
	span
	Text string `json:"text"`
}

type file struct {
	Path     string    `json:"path"`
	Status   status    `json:"status"`
	Reasons  []string  `json:"reasons,omitempty"`
	Releases []release `json:"releases"`
}

type release struct {
	Name    string `json:"name"`
	Chart   string `json:"chart"`
	Checked bool   `json:"checked"`
}

// reportedOnce lists the rules that say what went unchecked. Each such note is shown
// for the first file that has it, with a list of the other files.
var reportedOnce = []string{"no-chart", "missing-chart", "missing-dependency", "missing-crd", "unknown-value", "unchecked-schema", "unchecked-upgrade", "chart-error"}

// isAboutOneRelease reports an error of a chart, which must show on each release that it stops.
func isAboutOneRelease(d analysis.Diagnostic) bool {
	return d.Rule == "chart-error" && d.Severity < analysis.Information
}

// New assembles a report. failures are the reasons why the command could not be done in full.
func New(files []File, failures []string, l *Locator, o Options) *Report {
	r := &Report{Version: 1, Since: o.Since, Diagnostics: []diagnostic{}, Files: []file{}, Unchecked: causes{}, Failures: append([]string{}, failures...), options: o}
	r.flagFile = r.fileForFlags(files, l)
	firstIndex := map[[2]string]int{}
	for _, f := range files {
		r.addFile(f, l)
		secret := secretLines(f, l)
		for i, d := range f.Diagnostics {
			if slices.Contains(reportedOnce, d.Rule) && o.Shows(d) && !isAboutOneRelease(d) {
				key := [2]string{d.Rule, d.Message}
				if first, ok := firstIndex[key]; ok {
					r.Diagnostics[first].addAlsoIn(l.name(f.Path))
					continue
				}
				firstIndex[key] = len(r.Diagnostics)
			}
			r.Summary.countSeverity(d.Severity)
			if o.Shows(d) {
				d.Message = o.withArguments(d.Message)
				d.Sensitive = secret[l.span(d.Location).Start.Line]
				r.Diagnostics = append(r.Diagnostics, newDiagnostic(d, f.Fixes[i], f.Excerpts[i], l))
			}
		}
	}
	r.Summary.Charts = countCharts(files)
	r.Unchecked.sort()
	return r
}

func (r *Report) addFile(f File, l *Locator) {
	entry := file{Path: l.name(f.Path), Status: statusOf(f), Releases: []release{}}
	for _, rel := range f.Releases {
		entry.Releases = append(entry.Releases, release{rel.Name, rel.Chart, rel.Checked})
	}
	for _, u := range causesOf(f) {
		entry.Reasons = append(entry.Reasons, u.Cause)
		r.countCause(u)
	}
	r.Files = append(r.Files, entry)
	r.Summary.countStatus(entry.Status)
	r.Summary.Old += f.Old
}

// secretLines finds the lines that must not be shown for any diagnostic, as one line can hold many values.
func secretLines(f File, l *Locator) map[int]bool {
	lines := map[int]bool{}
	for _, d := range f.Diagnostics {
		if d.Sensitive {
			at := l.span(d.Location)
			for line := at.Start.Line; line <= at.End.Line; line++ {
				lines[line] = true
			}
		}
	}
	return lines
}

func (d *diagnostic) addAlsoIn(path string) {
	if path != d.Path && !slices.Contains(d.AlsoIn, path) {
		d.AlsoIn = append(d.AlsoIn, path)
	}
}

func newDiagnostic(d analysis.Diagnostic, fixes []analysis.Fix, excerpt Excerpt, l *Locator) diagnostic {
	out := diagnostic{
		span: l.span(d.Location), Severity: d.Severity.String(), Rule: d.Rule, Message: d.Message,
		Key: d.Key, Releases: d.Releases, Sensitive: d.Sensitive, severity: d.Severity, excerpt: excerpt,
	}
	for _, r := range d.Related {
		out.Related = append(out.Related, related{l.span(r.Location), r.Message})
	}
	if d.Sensitive {
		return out
	}
	for _, f := range fixes {
		if f.Ignore || len(f.Edits) == 0 {
			continue
		}
		edits := make([]edit, len(f.Edits))
		for i, e := range f.Edits {
			edits[i] = edit{l.span(e.Location), e.Text}
		}
		out.allFixes = append(out.allFixes, fix{f.Title, f.Safe, f.Preferred, edits})
		if !f.Sensitive {
			out.Fixes = append(out.Fixes, fix{f.Title, f.Safe, f.Preferred, edits})
		}
	}
	return out
}
