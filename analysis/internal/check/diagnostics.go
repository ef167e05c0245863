package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Diagnostic is a finding as the user gets it: in the checked file, and once for all releases.
type Diagnostic struct {
	finding.Finding
	// Configured is the severity once the settings have had their say.
	Configured finding.Severity
	// Releases names those that it holds for, if several read its line. InAll reports that it holds for each of those.
	Releases []string
	InAll    bool
	// Holders are the releases that have it.
	Holders []*release.Release
}

// AllSubjects stands in a message for the subjects of all the findings that are merged into one.
const AllSubjects phrase.Text = "\x00subjects"

// Diagnostics returns the findings in the file that are not silenced, in the order of its text.
func (r *FileResult) Diagnostics() (diagnostics []Diagnostic) {
	settings := r.Links.Config
	for _, m := range r.merged() {
		if isSilenced(m.Finding, settings, r.Text) || r.isOnlyCounted(m.Finding) {
			continue
		}
		d := Diagnostic{Finding: m.Finding, Holders: m.releases}
		d.Configured = cmp.Or(finding.ParseSeverity(settings.Severity(d.Code, d.File, d.Path)), d.Severity)
		d.Message = strings.Replace(d.Message, string(AllSubjects), string(phrase.List(d.Subjects, "and")), 1)
		d.Sensitive = d.Sensitive || instance.LineNamesSecret(r.Text, d.Start)
		if readers := withoutBranches(r.readersOf(m)); len(readers) > 1 && (d.Layer != nil || d.Cause == nil) {
			holders := withoutBranches(m.releases)
			d.Releases, d.InAll = namesOf(holders, readers), len(holders) == len(readers)
		}
		diagnostics = append(diagnostics, d)
	}
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Configured, b.Configured), cmp.Compare(a.Message, b.Message))
	})
	return diagnostics
}

// isOnlyCounted reports a cause that needs no line: an encrypted value, or a gap that the deploy tool's reader has reported in its own words.
func (r *FileResult) isOnlyCounted(f finding.Finding) bool {
	if f.Cause == nil {
		return false
	}
	isExplained := slices.ContainsFunc(r.Own, func(own finding.Finding) bool { return own.Cause == nil && own.Span == f.Span })
	return f.Cause.Encrypted || isExplained
}

// Unchecked returns the findings that say what went unchecked in the file. Silencing them changes nothing about that.
func (r *FileResult) Unchecked() (findings []finding.Finding) {
	for _, m := range r.merged() {
		if m.Partial || m.Cause != nil {
			findings = append(findings, m.Finding)
		}
	}
	return findings
}

// RefusedAt lists the other files that declare one of the file's releases and have an error about it as a whole,
// such as a value that no layer sets. An edit to this file may be the cause.
func (r *FileResult) RefusedAt() (files []string) {
	for _, result := range r.Releases {
		declaring := result.Release.ID.Declared.File
		isRefusal := func(f finding.Finding) bool { return f.File == "" && f.Severity == finding.Error }
		if filepath.IsAbs(declaring) && declaring != r.Links.Path && slices.ContainsFunc(result.Findings, isRefusal) {
			files = append(files, declaring)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// mergedFinding is a finding with the releases that have it.
type mergedFinding struct {
	finding.Finding
	releases []*release.Release
}

type mergeKey struct {
	at            source.Range
	code, message string
}

func mergeKeyOf(f finding.Finding) mergeKey {
	if f.Cause != nil {
		return mergeKey{code: f.Code, message: f.Message} // a cause is said once in a file
	}
	if f.Layer == nil || f.Absent {
		return mergeKey{f.Range, f.Code, f.Message} // several such may stand in one place
	}
	return mergeKey{at: f.Range, code: f.Code}
}

// merged returns the findings that hold in the file, each once.
func (r *FileResult) merged() []*mergedFinding {
	return slices.DeleteFunc(r.gathered(), r.lacksAgreement)
}

// lacksAgreement reports a finding that holds only if every release that gets its value has it, where one does not.
func (r *FileResult) lacksAgreement(m *mergedFinding) bool {
	return m.Unanimous && len(m.releases) < len(r.receiversOf(m))
}

// gathered returns the findings that lie in the file, each with the releases that have it.
func (r *FileResult) gathered() (all []*mergedFinding) {
	known := map[mergeKey]*mergedFinding{}
	add := func(f finding.Finding) *mergedFinding {
		key := mergeKeyOf(f)
		if known[key] == nil {
			known[key] = &mergedFinding{Finding: f}
			all = append(all, known[key])
		}
		m := known[key]
		m.Severity, m.Novelty = min(m.Severity, f.Severity), max(m.Novelty, f.Novelty)
		m.Subjects = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Subjects, f.Subjects))))
		return m
	}
	for _, f := range r.Own {
		add(f)
	}
	for _, result := range r.Releases {
		for _, f := range result.Findings {
			if f = r.placed(f, result.Release); f.File != r.Links.Path {
				continue
			}
			if m := add(f); len(m.releases) == 0 || m.releases[len(m.releases)-1] != result.Release {
				m.releases = append(m.releases, result.Release)
			}
		}
	}
	return all
}

// placed gives a finding about a whole release a place: where the release is declared, or else the top
// of its last layer. What went unchecked is said in each of its files, as none of them is clean.
func (r *FileResult) placed(f finding.Finding, of *release.Release) finding.Finding {
	path, declared := r.Links.Path, of.ID.Declared
	top := source.Span{File: path, Range: source.LineAt(r.Text, 0)}
	switch {
	case f.File != "":
	case declared.File == path:
		f.Span, f.Harmless = declared, declared
		if line := source.LineAt(r.Text, declared.Start); commentLine.Match(r.Text[line.Start:line.End]) {
			f.Harmless.Range = line // # valuesls: chart=...
		}
	case declared.File != "" && f.Cause != nil:
		f.Span, f.Severity = top, finding.Information // the alarm is raised at the declaration
	case declared.File != "":
		f.Span = declared
	case f.Cause != nil, len(of.Layers) == 0, of.Layers[len(of.Layers)-1].Root.File == path:
		f.Span = top
	}
	return f
}
