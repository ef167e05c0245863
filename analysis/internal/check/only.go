package check

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// CheckOnly is like [Snapshot.Check] for the selected releases of a file. Another release is checked only if
// a finding needs it to agree, and its result holds nothing but such findings.
func (s *Snapshot) CheckOnly(ctx context.Context, path string, selected Selection) (*FileResult, error) {
	asked := map[release.ID]bool{}
	isSkipped := func(r *release.Release) bool { return !selected(r) && !asked[r.ID] }
	// One release that reads a key settles that it is not unread, so they are asked a few at a time.
	for batch := 1; ; batch *= 2 {
		result, err := s.CheckExcept(ctx, path, isSkipped)
		if err != nil {
			return nil, err
		}
		held := slices.DeleteFunc(result.gathered(), func(m *mergedFinding) bool { return !slices.ContainsFunc(m.releases, selected) })
		var next []*release.Release
		for _, m := range held {
			waiting := result.yetToAgree(m, isSkipped)
			next = append(next, waiting[:min(len(waiting), batch)]...)
		}
		if len(next) == 0 {
			result.keepOfOthers(held, selected)
			return result, nil
		}
		for _, r := range next {
			asked[r.ID] = true
		}
	}
}

// yetToAgree returns the skipped releases that must have a finding too. There are none once another has turned out to lack it.
func (r *FileResult) yetToAgree(m *mergedFinding, isSkipped Selection) []*release.Release {
	if !m.Unanimous {
		return nil
	}
	receivers := r.receiversOf(m)
	skipped := slices.DeleteFunc(slices.Clone(receivers), func(one *release.Release) bool { return !isSkipped(one) })
	if len(m.releases)+len(skipped) < len(receivers) {
		return nil
	}
	return skipped
}

// keepOfOthers leaves the releases that are not selected only the given findings.
func (r *FileResult) keepOfOthers(findings []*mergedFinding, selected Selection) {
	kept := map[mergeKey]bool{}
	for _, m := range findings {
		kept[mergeKeyOf(m.Finding)] = true
	}
	for _, one := range r.Releases {
		if !selected(one.Release) {
			one.Findings = withoutFindings(one.Findings, func(f finding.Finding) bool { return f.File != r.Links.Path || !kept[mergeKeyOf(f)] })
		}
	}
}
