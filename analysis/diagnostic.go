package analysis

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

// Severity says what will happen to a release.
type Severity int

// The severities, numbered as in LSP.
const (
	Error       Severity = iota + 1 // it will be refused
	Warning                         // it installs, but not as written
	Information                     // it works by luck, or went unchecked
	Hint                            // style
)

// String returns the severity's name in lower case.
func (s Severity) String() string { return finding.Severity(s).String() }

// Diagnostic is one mistake, or one reason that something went unchecked.
type Diagnostic struct {
	Location
	Severity Severity
	Rule     string // see [Rules]
	Message  string // plain text, which may hold any of the user's characters
	Key      string // the path of the value that it is about, if any
	Related  []Related
	// Releases names those that it holds for, if the file feeds several.
	Releases []string
	// Sensitive reports a known secret on its line or in its fix, so that neither may be shown as it is.
	// Names cannot tell every secret, so a log should take its lines from [Snapshot.Excerpt].
	Sensitive bool

	found check.Diagnostic
	among int // how many the file has
}

// Related is a place that proves a diagnostic.
type Related struct {
	Location
	Message string
}

// Excerpt returns the line on which a diagnostic starts, with every value masked that is
// not known to be harmless. start and end are the diagnostic's byte offsets in that line.
func (s *Snapshot) Excerpt(d Diagnostic) (line string, start, end int) {
	text, _ := s.Text(d.Path) // a file that cannot be read has no line to show
	line, within := d.found.Excerpt(text)
	return line, within.Start, within.End
}

func diagnosticsOf(found []check.Diagnostic) (diagnostics []Diagnostic) {
	for _, f := range found {
		d := Diagnostic{
			Location: locationOf(f.Span), Severity: Severity(f.Configured), Rule: f.Code, Message: f.Message + inReleases(f.Releases, f.InAll),
			Key: cmp.Or(f.MaskedPath.String(), f.Path.String()), Releases: f.Releases, Sensitive: f.Sensitive, found: f, among: len(found),
		}
		for _, related := range f.Related {
			d.Related = append(d.Related, Related{locationOf(related.Span), related.Message})
		}
		diagnostics = append(diagnostics, d)
	}
	return diagnostics
}

func inReleases(names []string, inAll bool) string {
	const most = 4
	switch n := len(names); {
	case n == 0:
		return ""
	case n == 1:
		return " (release " + names[0] + ")"
	case n > most && inAll:
		return fmt.Sprintf(" (all %d releases)", n)
	case n > most:
		return fmt.Sprintf(" (releases %s and %d more)", strings.Join(names[:most-1], ", "), n-most+1)
	}
	return " (releases " + strings.Join(names, ", ") + ")"
}
