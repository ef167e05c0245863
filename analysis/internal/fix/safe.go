package fix

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/nested"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// comparison decides whether fixes that work are also safe. A safe fix writes the same
// value another way, and changes nothing but what was refused, in every release that reads the file.
type comparison struct {
	fixes         []Fix
	before, after side
	releases      []pair
	// fixed is that of the [trial]. It spares each of many releases a look at each of many fixes.
	fixed map[findingKey]int
}

// side is a file as it was checked before or after the fixes.
type side struct {
	snapshot *check.Snapshot
	*check.FileResult
}

func (s side) instance(of *check.ReleaseResult) *instance.Instance {
	return s.snapshot.Load(s.Links, of.Release, instance.AllowStale)
}

func (c comparison) isSafe(ctx context.Context) (bool, error) {
	if slices.ContainsFunc(c.fixes, func(f Fix) bool { return !f.Suggestion.SameValue }) {
		return false, nil
	}
	// Another file may feed releases that are not compared here.
	for path := range allEdits(c.fixes) {
		if path != c.before.Links.Path {
			return false, nil
		}
	}
	// A deploy tool that refuses its file deploys nothing, so there is nothing to compare with.
	if len(c.fixesFor(c.before.Own, isError)) == len(c.fixes) {
		return true, nil
	}
	for _, release := range c.releases {
		if safe, err := c.isSafeIn(ctx, release); !safe {
			return false, err
		}
	}
	return len(c.releases) > 0, nil
}

func (c comparison) isSafeIn(ctx context.Context, release pair) (bool, error) {
	before, after := c.before.instance(release.before), c.after.instance(release.after)
	if before.Chart == nil || after.Chart == nil {
		return false, nil
	}
	// The mistakes that are left must hide nothing, so both renders get around them.
	workarounds, findings := release.after.Workarounds, release.before.Findings
	if c.hasUnseenEffect(before, workarounds) {
		return false, nil
	}
	// What Helm refuses has no manifests as it is. Its change is made on both sides,
	// which leaves to compare what the edit does besides, as through an anchor.
	var unrenderable []values.Change
	for _, f := range c.fixesFor(findings, func(f finding.Finding) bool { return f.BeforeCluster }) {
		if turnsTrue(before, f) {
			return false, nil
		}
		unrenderable = append(unrenderable, f.Suggestion.Changes...)
	}
	tracer := c.before.snapshot.Tracer()
	was, err := tracer.Render(ctx, before, workarounds.With(unrenderable...))
	if err != nil {
		return false, err
	}
	now, err := tracer.Render(ctx, after, workarounds)
	if err != nil {
		return false, err
	}
	if !was.Rendered() || !now.Rendered() {
		return false, nil
	}
	old, fixed := c.withoutChildValues(was.Outcome, release.before), c.withoutChildValues(now.Outcome, release.before)
	if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return isError(f) && c.fixed[keyOf(f)] > 0 }) {
		return old.SameAs(fixed), nil
	}
	return c.onlyRefusedFieldsDiffer(old, fixed), nil
}

// withoutChildValues leaves out what an app of apps passes on to its children, as those are compared themselves.
func (c comparison) withoutChildValues(outcome *trace.Outcome, parent *check.ReleaseResult) *trace.Outcome {
	if len(c.before.Links.ChildrenOf(parent.Release)) == 0 {
		return outcome
	}
	set := &manifest.Set{}
	for _, object := range outcome.Objects {
		set.Objects = append(set.Objects, nested.WithoutValues(object))
	}
	return &trace.Outcome{Set: set, Problems: outcome.Problems}
}

func (c comparison) hasUnseenEffect(in *instance.Instance, workarounds trace.Workarounds) bool {
	if isAllSeen := len(in.Chart.Missing)+len(in.Unknown) == 0 && !workarounds.SkipsTemplates(); isAllSeen {
		return false
	}
	return slices.ContainsFunc(c.fixes, func(f Fix) bool {
		return slices.ContainsFunc(f.Suggestion.Changes, func(c values.Change) bool { return hasUnseenEffect(in, workarounds, c.Path) })
	})
}

// hasUnseenEffect reports whether a value may reach manifests that cannot be compared: those of a
// missing subchart, of a template that fails here, or behind a switch whose value is unknown.
func hasUnseenEffect(in *instance.Instance, workarounds trace.Workarounds, path values.Path) bool {
	inMissingChart := slices.ContainsFunc(in.Chart.Missing, func(m charts.Missing) bool {
		return path.HasPrefix(m.Prefix) || path.HasPrefix(values.Keys("global"))
	})
	isUnknown := func(g tmplindex.Guard) bool { return slices.ContainsFunc(in.Unknown, g.Path.HasPrefix) }
	return inMissingChart || slices.ContainsFunc(in.Index().Reads(path), func(r tmplindex.Read) bool {
		return slices.ContainsFunc(r.Roots, workarounds.Skips) || slices.ContainsFunc(r.Guards, isUnknown)
	})
}

func isError(f finding.Finding) bool { return f.Severity == finding.Error }

// fixesFor returns the fixes that are for one of the matching findings.
func (c comparison) fixesFor(findings []finding.Finding, matches func(finding.Finding) bool) []Fix {
	keys := map[findingKey]bool{}
	for _, f := range findings {
		if matches(f) {
			keys[keyOf(f)] = true
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.fixes), func(f Fix) bool { return !keys[keyOf(f.Diagnostic.Finding)] })
}

// turnsTrue reports whether a fix makes false or 0 count as true to a template that looks at that.
func turnsTrue(in *instance.Instance, f Fix) bool {
	const looksAtTruth = tmplindex.Tested | tmplindex.Condition | tmplindex.Defaulted
	return slices.ContainsFunc(f.Suggestion.Changes, func(c values.Change) bool {
		old, _ := values.Get(in.Values, c.Path)
		return !values.Truthy(old) && values.Truthy(c.Value) && in.Uses(c.Path)&looksAtTruth != 0
	})
}

func (c comparison) onlyRefusedFieldsDiffer(was, now *trace.Outcome) bool {
	movesKeys := slices.ContainsFunc(c.fixes, func(f Fix) bool { return f.Suggestion.Kind == finding.JoinKey })
	type place struct{ file, path string }
	refused, holdsRefused := map[place]bool{}, map[place]bool{}
	for _, p := range was.Problems {
		if p.InObject() && !p.Violation.Harmless {
			refused[place{p.File, p.Violation.Path.String()}] = true
			holdsRefused[place{p.File, p.Violation.Path.Parent().String()}] = true
		}
	}
	return !slices.ContainsFunc(manifest.Diff(was.Objects, now.Objects, nil), func(d manifest.FieldDiff) bool {
		// A refused key that is renamed comes back beside its old place.
		isRenamed := movesKeys && d.Was == nil && holdsRefused[place{d.Object.File, d.Path.Parent().String()}]
		return !isRenamed && !refused[place{d.Object.File, d.Path.String()}]
	})
}
