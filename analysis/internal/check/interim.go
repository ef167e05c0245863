package check

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/nested"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Interim is like [Snapshot.Quick], and runs all rules on the releases whose findings no app of apps can change.
// [Snapshot.Check] uses those results again. It returns nil if there are none, or if Check need not wait for children.
func (s *Snapshot) Interim(ctx context.Context, path string) *FileResult {
	isSettled := func(r *release.Release) bool { return nested.IsDeclared(r) && !s.IsParentChart(r.Chart.Path) }
	if s.Nested.HasSearched() || !slices.ContainsFunc(s.Links(path).Releases, isSettled) {
		return nil
	}
	result, err := s.Quick(path)
	if err != nil {
		return nil // Check fails in the same way, here and below.
	}
	checked, err := s.checkReleases(ctx, result.Links, Manifests, func(r *release.Release) bool { return !isSettled(r) })
	if err != nil {
		return nil
	}
	for i := range result.Releases {
		if own := checked[i]; isSettled(own.Release) {
			// A child may read the same line, and lack the finding.
			own.Findings = withoutFindings(own.Findings, func(f finding.Finding) bool { return f.Unanimous })
			result.Releases[i] = own
		}
	}
	return result
}

// withholdWhatChildrenMaySupply drops the quick findings on values that are missing from a release which is only
// assumed. An app of apps may turn out to install the chart, and to pass those values.
func (s *Snapshot) withholdWhatChildrenMaySupply(results []*ReleaseResult) {
	isOnMissingValue := func(f finding.Finding) bool { return f.Cause == nil && (f.Absent || f.Layer == nil) }
	for _, result := range results {
		if !nested.IsDeclared(result.Release) && slices.ContainsFunc(result.Findings, isOnMissingValue) && s.HasParentCharts() {
			result.Findings = withoutFindings(result.Findings, isOnMissingValue)
		}
	}
}

// withoutFindings leaves findings as it is, since the snapshot keeps it.
func withoutFindings(findings []finding.Finding, drop func(finding.Finding) bool) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), drop)
}
