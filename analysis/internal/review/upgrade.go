package review

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/revision"
)

// maxUsersWhileTyping bounds the releases whose upgrade is judged on a keystroke in their chart's values.yaml.
const maxUsersWhileTyping = 10

// MarkUpgrades adds to the result of a file what its edits would break in the upgrade from the earlier side.
func MarkUpgrades(ctx context.Context, before, after *Side, result *check.FileResult) error {
	r := New(before, after, revision.Changes{Paths: []string{result.Links.Path}})
	r.maxUsersEach = maxUsersWhileTyping
	if err := r.addUpgrades(ctx, result); err != nil {
		return err
	}
	// Nobody has asked for the comparison, so nothing is missed where it cannot be made.
	for _, one := range result.Releases {
		one.Findings = slices.DeleteFunc(slices.Clone(one.Findings), func(f finding.Finding) bool { return f.Code == finding.UncheckedUpgrade })
	}
	return nil
}

// addUpgrades judges the upgrade of each release of a file, and of each that uses the chart of which the file is a part.
func (r *Review) addUpgrades(ctx context.Context, result *check.FileResult) error {
	path := result.Links.Path
	for _, one := range result.Releases {
		found, err := r.upgradeOf(ctx, Release{one.Release, result.Links, r.After})
		if err != nil {
			return err
		}
		one.Findings = joined(one.Findings, found)
	}
	if !r.isChanged(path) || !r.isBlamable(path) {
		return nil
	}
	users, err := r.After.usersOf(ctx, filepath.Dir(path), r.maxUsersEach)
	if err != nil {
		return err
	}
	for _, user := range users {
		if slices.ContainsFunc(result.Releases, func(known *check.ReleaseResult) bool { return known.Release.ID == user.ID }) {
			continue
		}
		found, err := r.upgradeOf(ctx, user)
		if err != nil {
			return err
		}
		own := &check.ReleaseResult{Release: user.Release}
		own.Findings = slices.DeleteFunc(slices.Clone(found), func(f finding.Finding) bool { return f.File != path })
		if chart := user.Load().Chart; chart != nil {
			own.ChartTitle, own.ChartPath = chart.Title(), chart.Path
		}
		result.Releases = append(result.Releases, own)
	}
	return nil
}

type upgradeFindings []finding.Finding

// upgradeOf returns what is wrong with the upgrade to a release, in whichever file that lies.
func (r *Review) upgradeOf(ctx context.Context, one Release) (upgradeFindings, error) {
	return r.upgrades.get(one.Links.KeyOf(one.Release), func() (upgradeFindings, error) {
		p, err := r.pairOf(ctx, one)
		if err != nil {
			return nil, err
		}
		if isUpgraded := p.Before.Exists() && r.reaches(p) && r.isInstalled(ctx, one); !isUpgraded {
			return nil, nil
		}
		in, upgrade := one.Load(), check.Upgrade{Installed: p.Before.Load()}
		if in.Chart == nil || r.rendersAlike(p) {
			return nil, nil // Without a chart, the check of the release has said so.
		}
		if upgrade.Comparison, err = r.Compare(ctx, p); err != nil {
			return nil, err
		}
		found, err := r.After.CheckUpgrade(ctx, in, upgrade)
		for i := range found {
			found[i].Novelty = finding.New
		}
		return found, err
	})
}

func (r *Review) rendersAlike(p Pair) bool {
	before, after := p.Before.Load(), p.After.Load()
	return before.Chart != nil && r.After.Tracer().Fingerprint(before) == r.After.Tracer().Fingerprint(after)
}

// Compare renders a release on both sides. The result is nil if one of them does not render.
func (r *Review) Compare(ctx context.Context, p Pair) (*change.Comparison, error) {
	before, err := p.Before.Render(ctx)
	if err != nil || !before.Rendered() {
		return nil, err
	}
	after, err := p.After.Render(ctx)
	if err != nil || !after.Rendered() {
		return nil, err
	}
	return change.Compare(before, after), nil
}

// joined gives each mistake one finding. What an upgrade says of a key tells
// more than that no release reads it, and less than that it is refused anyway.
func joined(checked, ofUpgrade []finding.Finding) []finding.Finding {
	overlap := func(a, b finding.Finding) bool {
		areOnValues := a.Layer != nil && b.Layer != nil
		return areOnValues && a.File == b.File && a.Path.Overlaps(b.Path)
	}
	all := slices.Clone(checked)
	for _, f := range ofUpgrade {
		isRefusedAnyway := slices.ContainsFunc(checked, func(other finding.Finding) bool {
			return other.Severity == finding.Error && !other.Absent && overlap(f, other)
		})
		if !isRefusedAnyway {
			all = append(slices.DeleteFunc(all, func(other finding.Finding) bool { return other.Unanimous && overlap(f, other) }), f)
		}
	}
	return all
}
