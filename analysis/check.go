package analysis

import (
	"cmp"
	"context"

	"github.com/valuesls/valuesls/analysis/internal/finding"
)

// Report is the outcome of checking one file.
type Report struct {
	Diagnostics []Diagnostic // all in that file, in the order of its text
	Releases    []Release    // that it declares or feeds; none if it is no concern of Helm's
	Partial     bool         // something could not be checked
	Fetchable   bool         // [Workspace.Fetch] could get something that is missing
}

// Release is a chart with its layers of values.
type Release struct {
	Name    string // empty if it has none
	Chart   string // name and version, or what was asked for if it is not at hand
	Path    string // of the chart's folder or archive, if it is at hand
	Checked bool   // the values were held against the chart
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

// Check returns all that is wrong with a file. An error means that it cannot be
// read, that no worker could be started, or that ctx ended.
func (s *Snapshot) Check(ctx context.Context, path string) (*Report, error) {
	s.workspace.scan()
	result, err := s.checked.Check(ctx, path)
	if err != nil {
		return nil, err
	}
	report := &Report{
		Diagnostics: diagnosticsOf(result.Diagnostics()),
		Partial:     result.Has(func(f finding.Finding) bool { return f.Partial }),
		Fetchable:   result.Has(func(f finding.Finding) bool { return f.Fetchable }),
	}
	for _, r := range result.Releases {
		asked := r.Release.Chart
		report.Releases = append(report.Releases, Release{
			Name: r.Release.Name, Chart: cmp.Or(r.ChartTitle, asked.Name, asked.Path, asked.Repo), Path: r.ChartPath, Checked: r.ChartPath != "",
		})
	}
	return report, nil
}
