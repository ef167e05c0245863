package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// status says how much of a file was checked.
type status string

const (
	checked   status = "checked"
	partial   status = "partial"
	unchecked status = "unchecked" // it cannot be read, or has no chart that loads
	skipped   status = "skipped"   // it holds no Helm values
)

func statusOf(f File) status {
	done := 0
	for _, r := range f.Releases {
		if r.Checked {
			done++
		}
	}
	switch {
	case f.Failed, done == 0 && len(f.Releases) > 0:
		return unchecked
	case len(f.Releases) == 0 && slices.ContainsFunc(f.Unchecked, func(u analysis.Unchecked) bool { return !u.Encrypted }):
		return unchecked
	case f.Partial, done < len(f.Releases):
		return partial
	case len(f.Releases) == 0 && len(f.Diagnostics) == 0:
		return skipped
	}
	return checked
}

// Summary counts the files by status and the diagnostics by severity.
type Summary struct {
	Checked     int `json:"checked"`
	Partial     int `json:"partial"`
	Unchecked   int `json:"unchecked"`
	Skipped     int `json:"skipped"`
	Charts      int `json:"charts"`
	Errors      int `json:"errors"`
	Warnings    int `json:"warnings"`
	Information int `json:"information"`
	Hints       int `json:"hints"`
	// Old counts the errors and warnings that --since leaves out, in the files that it checks.
	Old int `json:"old,omitempty"`
}

func (s *Summary) countStatus(st status) {
	switch st {
	case checked:
		s.Checked++
	case partial:
		s.Partial++
	case unchecked:
		s.Unchecked++
	case skipped:
		s.Skipped++
	}
}

func (s *Summary) countSeverity(severity analysis.Severity) {
	switch severity {
	case analysis.Error:
		s.Errors++
	case analysis.Warning:
		s.Warnings++
	case analysis.Information:
		s.Information++
	case analysis.Hint:
		s.Hints++
	}
}

func countCharts(files []File) int {
	charts := map[string]bool{}
	for _, f := range files {
		for _, r := range f.Releases {
			if r.Checked {
				charts[r.Path] = true
			}
		}
	}
	return len(charts)
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// summaryLines returns the sentences that end a report: the totals first, then what to do next.
func (r *Report) summaryLines() []string {
	s := r.Summary
	switch isEmpty := s.Checked+s.Partial+s.Unchecked == 0; {
	case isEmpty && r.Since != "":
		return []string{"Nothing to check: no release has changed since " + terminal.Escape(r.Since) + "."}
	case isEmpty:
		return []string{"Nothing to check: found no values files or releases."}
	}
	lines := []string{r.totalsLine()}
	if s.Old > 0 {
		lines = append(lines, Count(s.Old, "older finding")+" not shown; leave out --since to see all.")
	}
	lines = append(lines, r.Unchecked.lines("Not checked", "file")...)
	if advice := r.fixAdvice(); advice != "" {
		lines = append(lines, advice)
	}
	if s.Hints > 0 && !r.options.Hints {
		lines = append(lines, Count(s.Hints, "hint")+" not shown; use --hints.")
	}
	return lines
}

// CheckedEverything reports whether every file was checked in full.
func (r *Report) CheckedEverything() bool {
	return r.Summary.Partial+r.Summary.Unchecked+len(r.Failures) == 0
}

func (r *Report) totalsLine() string {
	s := r.Summary
	scope := "Checked " + Count(s.Checked, "file")
	if s.Partial+s.Unchecked > 0 {
		scope = fmt.Sprintf("Checked %d of %s in full", s.Checked, Count(s.Checked+s.Partial+s.Unchecked, "file"))
	} else if s.Charts > 0 {
		scope += " against " + Count(s.Charts, "chart")
	}
	var found []string
	add := func(n int, noun string) {
		if n > 0 {
			found = append(found, Count(n, noun))
		}
	}
	add(s.Errors, "error")
	add(s.Warnings, "warning")
	add(s.Information, "note")
	if r.options.Hints {
		add(s.Hints, "hint")
	}
	switch since := " since " + terminal.Escape(r.Since); {
	case len(found) > 0 && r.Since != "":
		return scope + ": " + strings.Join(found, ", ") + since + "."
	case len(found) > 0:
		return scope + ": " + strings.Join(found, ", ") + "."
	case r.CheckedEverything() && r.Since != "":
		return scope + ": no new problems" + since + "."
	case r.CheckedEverything():
		return scope + ": no problems."
	}
	return scope + "."
}

// fixAdvice counts what the fix command would apply: edits of the checked file itself, and no hints.
func (r *Report) fixAdvice() string {
	safe, unsafe := 0, 0
	for _, d := range r.Diagnostics {
		editsSameFile := func(f fix) bool { return f.Edits[0].file == d.file && filepath.IsAbs(d.file) }
		switch {
		case d.severity == analysis.Hint:
		case slices.ContainsFunc(d.allFixes, func(f fix) bool { return editsSameFile(f) && f.Safe }):
			safe++
		case slices.ContainsFunc(d.allFixes, func(f fix) bool { return editsSameFile(f) && f.Preferred }):
			unsafe++
		}
	}
	switch arguments := terminal.Escape(r.options.Arguments); {
	case safe > 0 && unsafe > 0:
		return fmt.Sprintf("`valuesls fix%s` can fix %d, and %d more with --unsafe.", arguments, safe, unsafe)
	case safe > 0:
		return fmt.Sprintf("`valuesls fix%s` can fix %d.", arguments, safe)
	case unsafe > 0:
		return fmt.Sprintf("`valuesls fix --unsafe%s` can fix %d; see the changes first with --diff.", arguments, unsafe)
	}
	return ""
}
