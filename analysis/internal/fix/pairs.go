package fix

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// pair is a release as it was checked before and after the fixes.
type pair struct{ before, after *check.ReleaseResult }

// pairUp finds each release again after the fixes. It reports false if one that the files declare is gone.
// There may be more, since a file that did not parse declares them only now.
func pairUp(before, after []*check.ReleaseResult) (pairs []pair, complete bool) {
	waiting := map[string][]*check.ReleaseResult{}
	for _, now := range after {
		name := childName(now.Release)
		waiting[name] = append(waiting[name], now)
	}
	for _, was := range before {
		switch name := childName(was.Release); {
		case len(waiting[name]) > 0:
			pairs, waiting[name] = append(pairs, pair{was, waiting[name][0]}), waiting[name][1:]
		case was.Release.Parent == nil:
			return nil, false
		}
	}
	return pairs, true
}

// childName tells the children of an app of apps apart, as a corrected value may decide which
// of them there are. It is "" for the other releases, which are told by their order.
func childName(r *release.Release) string {
	if r.Parent == nil {
		return ""
	}
	return fmt.Sprintf("%q %q %q", r.Name, r.Namespace, r.Instance)
}

// untouched holds, by name, the children that some fixes are not for, and whose chart they do not edit.
type untouched map[string]*release.Release

func untouchedChildren(ctx context.Context, s *check.Snapshot, path string, fixes []Fix) (untouched, error) {
	isChild := func(r *release.Release) bool { return r.Parent != nil }
	result, err := s.CheckExcept(ctx, path, isChild) // Some children show only once their parent is checked.
	if err != nil {
		return nil, err
	}
	u, edited := untouched{}, slices.Collect(maps.Keys(allEdits(fixes)))
	for _, r := range result.Links.Releases {
		isInChart := func(file string) bool { return s.Finder().IsPartOf(s.Files, r.Chart.Path, file) }
		if isChild(r) && !slices.ContainsFunc(edited, isInChart) {
			u[childName(r)] = r
		}
	}
	for _, f := range fixes {
		for _, r := range f.Diagnostic.Holders {
			delete(u, childName(r))
		}
	}
	return u, nil
}

// among selects, on either side of the fixes, those of the later releases that it has.
func (u untouched) among(after []*check.ReleaseResult) check.Selection {
	touched := map[string]bool{}
	for _, now := range after {
		name := childName(now.Release)
		touched[name] = touched[name] || !u.has(now.Release)
	}
	return func(r *release.Release) bool {
		isTouched, isThere := touched[childName(r)]
		return isThere && !isTouched
	}
}

// has reports whether a release is such a child, and still gets the same chart and values. It need not be checked again.
func (u untouched) has(now *release.Release) bool {
	const allDocuments = release.Helm4
	was := u[childName(now)]
	return was != nil && was.Chart == now.Chart && reflect.DeepEqual(was.Values(allDocuments), now.Values(allDocuments))
}
