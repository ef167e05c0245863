package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Report is the outcome of checking one file.
type Report struct {
	Diagnostics []Diagnostic // all in that file, in the order of its text
	Releases    []Release    // that it declares or feeds; none if it is no concern of Helm's
	Partial     bool         // something could not be checked
	Fetchable   bool         // [Workspace.Fetch] could get something that is missing
	Unchecked   []Unchecked  // what could not be checked, once for each cause
	Old         int          // in a [Comparison], the errors and warnings that are left out as the revision has them too
	// RefusedAt lists the other files that hold an error about one of its releases as a whole, such as a value that no layer sets.
	RefusedAt []string
}

// Unchecked is one reason that a file was not checked in full. None of its texts holds a value of the user's.
type Unchecked struct {
	Cause    string   // such as "custom resource without a CRD"
	Cure     string   // what would get it checked, if anything would
	Subjects []string // the charts or kinds that it is about
	// Encrypted reports values that are hidden on purpose. They alone do not make a check partial.
	Encrypted bool
}

// Release is a chart with its layers of values.
type Release struct {
	Name    string // empty if it has none
	Chart   string // name and version, or what was asked for if it is not at hand
	Path    string // of the chart's folder or archive, if it is at hand
	Checked bool   // the values were held against the chart
	IsChild bool   // another release's chart declares it, as an app of apps does
}

// Quick returns what can be found without a render: syntax, structure and schemas.
func (s *Snapshot) Quick(path string) []Diagnostic {
	s.workspace.scan()
	result, err := s.checked.Quick(path)
	if err != nil {
		return nil
	}
	return diagnosticsOf(result.Diagnostics())
}

// Interim is [Snapshot.Quick] with the complete findings of the releases that no app of apps can bear on. It is for the
// time in which [Snapshot.Check] looks for the workspace's children, and returns nil if it has nothing to add.
func (s *Snapshot) Interim(ctx context.Context, path string) []Diagnostic {
	s.workspace.scan()
	result := s.checked.Interim(ctx, path)
	if result == nil {
		return nil
	}
	return diagnosticsOf(result.Diagnostics())
}

// Check returns all that is wrong with a file. An error means that it cannot be
// read, that no worker could be started, or that ctx ended.
func (s *Snapshot) Check(ctx context.Context, path string) (*Report, error) {
	s.workspace.scan()
	result, err := s.checked.Check(ctx, path)
	if err == nil && s.workspace.heads != nil {
		err = s.markUpgrades(ctx, result)
	}
	if err != nil {
		return nil, err
	}
	return reportOf(result, result.Diagnostics()), nil
}

func reportOf(result *check.FileResult, diagnostics []check.Diagnostic) *Report {
	report := &Report{Diagnostics: diagnosticsOf(diagnostics), RefusedAt: result.RefusedAt()}
	for _, f := range result.Unchecked() {
		report.Partial, report.Fetchable = report.Partial || f.Partial, report.Fetchable || f.Fetchable
		report.addUnchecked(f.Cause, f.Subjects)
	}
	// An editor opens any YAML file, so this cause is counted without a diagnostic.
	if result.Links.MayHoldValues {
		report.addUnchecked(rules.NoChart, nil)
	}
	for _, r := range result.Releases {
		asked := r.Release.Chart
		report.Releases = append(report.Releases, Release{
			Name: r.Release.Name, Chart: cmp.Or(r.ChartTitle, asked.Name, asked.Path, asked.Repo), Path: r.ChartPath, Checked: r.ChartPath != "",
			IsChild: r.Release.Parent != nil,
		})
	}
	return report
}

func (r *Report) addUnchecked(cause *values.Cause, subjects []phrase.Text) {
	if cause == nil {
		return // a deploy tool's reader has said it in its own words, and the cause comes with the release
	}
	i := slices.IndexFunc(r.Unchecked, func(u Unchecked) bool { return u.Cause == cause.Name })
	if i < 0 {
		i, r.Unchecked = len(r.Unchecked), append(r.Unchecked, Unchecked{Cause: cause.Name, Cure: cause.Cure, Encrypted: cause.Encrypted})
	}
	for _, subject := range subjects {
		r.Unchecked[i].Subjects = append(r.Unchecked[i].Subjects, string(subject))
	}
}
