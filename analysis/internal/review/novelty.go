package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Result is what a change does to one file.
type Result struct {
	// FileResult has the releases that the change reaches.
	*check.FileResult
	New []check.Diagnostic
	Old int // the errors and warnings that are left out
}

// Check checks the releases of a file that the change reaches, and their upgrades.
func (r *Review) Check(ctx context.Context, path string) (*Result, error) {
	skipped, err := r.unreachedIn(ctx, path)
	if err != nil {
		return nil, err
	}
	result, err := r.checkExcept(ctx, path, skipped, skipped)
	if err == nil && len(skipped) > 0 && needsAllReaders(result) {
		result, err = r.checkExcept(ctx, path, skipped, nil)
	}
	if err == nil {
		err = r.addUpgrades(ctx, result)
	}
	if err != nil {
		return nil, err
	}
	all := result.Diagnostics()
	fresh, err := r.newAmong(ctx, result, slices.Clone(all))
	result.Releases = slices.DeleteFunc(result.Releases, func(one *check.ReleaseResult) bool { return skipped[one.Release.ID] })
	return &Result{result, fresh, countAlarms(all) - countAlarms(fresh)}, err
}

func (r *Review) unreachedIn(ctx context.Context, path string) (map[release.ID]bool, error) {
	unreached := map[release.ID]bool{}
	releases, err := r.After.releasesOf(ctx, path)
	for _, one := range releases {
		p, err := r.pairOf(ctx, one)
		if err != nil {
			return nil, err
		}
		if !r.reaches(p) {
			unreached[one.ID] = true
		}
	}
	return unreached, err
}

// checkExcept checks a file without the skipped releases, and sets the novelty of each release's findings.
func (r *Review) checkExcept(ctx context.Context, path string, unreached, skipped map[release.ID]bool) (*check.FileResult, error) {
	result, err := r.After.CheckExcept(ctx, path, func(rel *release.Release) bool { return skipped[rel.ID] })
	if err != nil {
		return nil, err
	}
	for _, one := range result.Releases {
		one.Findings = slices.Clone(one.Findings) // The snapshot keeps its own.
		if unreached[one.Release.ID] {
			for i := range one.Findings {
				one.Findings[i].Novelty = finding.Old
			}
		} else if err := r.setNovelty(ctx, Release{one.Release, result.Links, r.After}, one.Findings); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// needsAllReaders reports whether a finding may be new that holds only if the skipped releases have it too.
func needsAllReaders(result *check.FileResult) bool {
	return slices.ContainsFunc(result.Releases, func(one *check.ReleaseResult) bool {
		return slices.ContainsFunc(one.Findings, func(f finding.Finding) bool {
			return f.Unanimous && f.Novelty != finding.Old && f.File == result.Links.Path
		})
	})
}

// setNovelty compares the findings of a release with those that it had, in whichever file they were.
func (r *Review) setNovelty(ctx context.Context, one Release, findings []finding.Finding) error {
	if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.File == one.Links.Path || f.File == "" }) {
		return nil // The earlier side need not be checked for this file.
	}
	p, err := r.pairOf(ctx, one)
	if err != nil || !p.Before.Exists() {
		return err
	}
	earlier, err := r.Before.CheckRelease(ctx, p.Before.Links, p.Before.Release)
	if err != nil {
		return err
	}
	shown := slices.DeleteFunc(slices.Clone(earlier.Findings), func(f finding.Finding) bool { return r.Before.IsSilenced(p.Before.Links, f) })
	readBefore := r.layerFiles(p.Before)
	for i, isOld := range r.matched(shown, findings) {
		switch f := &findings[i]; {
		case isOld:
			f.Novelty = finding.Old
		// A warning in a file that the release has only now come to read may have stood there for other releases.
		case f.Severity == finding.Error, f.File == "", slices.Contains(readBefore, f.File):
			f.Novelty = finding.New
		}
	}
	return nil
}

// newAmong keeps the diagnostics that are new to one of their releases. Those that no release can tell about are compared with the earlier file.
func (r *Review) newAmong(ctx context.Context, result *check.FileResult, all []check.Diagnostic) ([]check.Diagnostic, error) {
	inEarlierFile := make([]bool, len(all))
	path := r.nameBefore(result.Links.Path)
	if _, err := r.Before.Text(path); err == nil && slices.ContainsFunc(all, isUndecided) {
		var skip check.Selection
		if !hasUndecidedRelease(result) {
			skip = func(*release.Release) bool { return true }
		}
		earlier, err := r.Before.CheckExcept(ctx, path, skip)
		if err != nil {
			return nil, err
		}
		inEarlierFile = r.matched(findingsOf(earlier.Diagnostics()), findingsOf(all))
	}
	var fresh []check.Diagnostic
	for i, d := range all {
		if d.Novelty == finding.New || (isUndecided(d) && !inEarlierFile[i]) {
			fresh = append(fresh, d)
		}
	}
	return fresh, nil
}

func isUndecided(d check.Diagnostic) bool { return d.Novelty == finding.Undecided }

func hasUndecidedRelease(result *check.FileResult) bool {
	return slices.ContainsFunc(result.Releases, func(one *check.ReleaseResult) bool {
		return slices.ContainsFunc(one.Findings, func(f finding.Finding) bool {
			return f.Novelty == finding.Undecided && (f.File == result.Links.Path || f.File == "")
		})
	})
}

func findingsOf(diagnostics []check.Diagnostic) (findings []finding.Finding) {
	for _, d := range diagnostics {
		findings = append(findings, d.Finding)
	}
	return findings
}

func countAlarms(diagnostics []check.Diagnostic) (n int) {
	for _, d := range diagnostics {
		if d.Configured <= finding.Warning {
			n++
		}
	}
	return n
}

// matched reports for each later finding whether it is one of the earlier ones, each of which counts once.
// Where several are alike, as in a list, the one whose surroundings or whose path have stayed is the old one.
func (r *Review) matched(earlier, later []finding.Finding) []bool {
	isOld, isTaken := make([]bool, len(later)), make([]bool, len(earlier))
	tieBreakers := []func(finding.Finding) string{
		enclosingItem,
		func(f finding.Finding) string { return f.Path.String() },
		func(finding.Finding) string { return "" },
	}
	for _, tieBreaker := range tieBreakers {
		free := map[[2]string][]int{}
		for i, f := range earlier {
			if key := [2]string{identity(r.Before, f), tieBreaker(f)}; !isTaken[i] {
				free[key] = append(free[key], i)
			}
		}
		for i, f := range later {
			if key := [2]string{identity(r.After, f), tieBreaker(f)}; !isOld[i] && len(free[key]) > 0 {
				isOld[i], isTaken[free[key][0]], free[key] = true, true, free[key][1:]
			}
		}
	}
	return isOld
}

var lineNumbers = lazyregexp.New(`(line |:)\d+`)

// identity is the same for a finding wherever it stands. A message counts only where no text
// tells the finding apart, since a new chart may word the same mistake in another way.
func identity(side *Side, f finding.Finding) string {
	var about string
	if text, _ := side.Text(f.File); f.Cause == nil && f.End <= len(text) {
		about = string(text[f.Start:f.End])
	}
	if about == "" || f.Absent {
		about = lineNumbers.ReplaceAllString(f.Message, "")
	}
	return fmt.Sprintf("%s %d %q %q", f.Code, f.Severity, slices.DeleteFunc(slices.Clone(f.Path), values.IsIndex), about)
}

// enclosingItem returns the text of the innermost list item that holds a finding's value, or "".
func enclosingItem(f finding.Finding) string {
	for path := f.Path; f.Layer != nil && len(path) > 0; path = path.Parent() {
		if item := f.Layer.Root.Find(path); item != nil && values.IsIndex(item.Step) {
			return fmt.Sprint(item.Value)
		}
	}
	return ""
}
