package review

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Targets keeps those of the files in which a finding may be new. It adds the changed
// files of the charts that their releases use, as one of those may be blamed for an upgrade.
func (r *Review) Targets(ctx context.Context, files []string) (kept []string, err error) {
	var ofCharts []string
	for _, path := range files {
		pairs, err := r.reachedIn(ctx, r.After, path)
		if err != nil {
			return nil, err
		}
		if len(pairs) > 0 || r.isChanged(path) || r.hasOtherFindings(path) {
			kept = append(kept, path)
		}
		for _, p := range pairs {
			ofCharts = append(ofCharts, r.changedChartFiles(p.After.Chart)...)
		}
	}
	slices.Sort(ofCharts)
	return append(kept, slices.DeleteFunc(slices.Compact(ofCharts), func(path string) bool { return slices.Contains(kept, path) })...), nil
}

// Pairs returns the installed releases that the change reaches, given the files of each side.
func (r *Review) Pairs(ctx context.Context, before, after []string) (all []Pair, err error) {
	for _, side := range []*Side{r.After, r.Before} {
		files, seen := after, map[release.ID]bool{}
		if side == r.Before {
			files = before
		}
		for _, path := range files {
			pairs, err := r.reachedIn(ctx, side, path)
			if err != nil {
				return nil, err
			}
			for _, p := range pairs {
				// The earlier side adds only what is removed.
				one := p.Latest()
				if isNew := one.side == side && !seen[one.ID]; isNew && !one.Alternative && r.isInstalled(ctx, one) {
					seen[one.ID], all = true, append(all, p)
				}
			}
		}
	}
	return all, ctx.Err()
}

// reachedIn returns the releases of a file that the change reaches.
func (r *Review) reachedIn(ctx context.Context, side *Side, path string) (reached []Pair, err error) {
	releases, err := side.releasesOf(ctx, path)
	if err != nil {
		return nil, err
	}
	for _, one := range releases {
		p, err := r.pairOf(ctx, one)
		if err != nil {
			return nil, err
		}
		if r.reaches(p) {
			reached = append(reached, p)
		}
	}
	return reached, nil
}

// hasOtherFindings reports whether reading a deploy tool's file goes otherwise than before, as when a file that it names is deleted.
func (r *Review) hasOtherFindings(path string) bool {
	now := r.After.Links(path)
	if len(now.Findings)+len(now.Gaps) == 0 {
		return false
	}
	was := r.Before.Links(path)
	return len(was.Findings) != len(now.Findings) || len(was.Gaps) != len(now.Gaps)
}

// blamableNames are the files of a chart on which a finding about an upgrade may lie.
var blamableNames = []string{"Chart.yaml", "requirements.yaml", "values.yaml"}

func (r *Review) isBlamable(path string) bool {
	return slices.Contains(blamableNames, filepath.Base(path)) && r.After.Files.Exists(path) && release.IsChart(r.After.Files, filepath.Dir(path))
}

func (r *Review) changedChartFiles(ref release.ChartRef) (files []string) {
	for _, chart := range r.After.LocalCharts(ref) {
		for _, path := range r.changed {
			if source.Under(chart, path) && r.isBlamable(path) {
				files = append(files, path)
			}
		}
	}
	return files
}

// usersOf returns the releases that install a chart of the workspace, by itself or as a subchart. A bare chart is none of them.
func (s *Side) usersOf(ctx context.Context, folder string, limit int) (users []Release, err error) {
	uses := func(ref release.ChartRef) bool {
		return slices.ContainsFunc(s.LocalCharts(ref), func(chart string) bool { return source.Under(chart, folder) })
	}
	ofChildren, err := s.Nested.Files(ctx, func(chart string) bool { return uses(release.ChartRef{Path: chart}) })
	if err != nil {
		return nil, err
	}
	seen := map[release.ID]bool{}
	for _, path := range slices.Concat(s.FilesUsing(uses), ofChildren) {
		releases, err := s.releasesOf(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, one := range releases {
			isItself := one.IsBareChart() && one.Chart.Path == folder
			if seen[one.ID] || isItself || !uses(one.Chart) {
				continue
			}
			if seen[one.ID], users = true, append(users, one); len(users) == limit {
				return users, nil
			}
		}
	}
	return users, nil
}

// isInstalled rules out a chart's bare defaults if the workspace shows what the chart is installed with.
func (r *Review) isInstalled(ctx context.Context, one Release) bool {
	if !one.IsBareChart() {
		return !one.Chart.IsZero() || one.ID.Declared.File != ""
	}
	users, err := one.side.usersOf(ctx, one.Chart.Path, 1)
	return err == nil && len(users) == 0
}
