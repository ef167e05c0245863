package fix

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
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

// untouched holds, by name, the children that have none of the findings which some fixes are for.
type untouched map[string]*release.Release

func newUntouched(before []*check.ReleaseResult, fixes []Fix) untouched {
	fixed := map[findingKey]bool{}
	for _, f := range fixes {
		fixed[keyOf(f.Diagnostic.Finding)] = true
	}
	u := untouched{}
	for _, was := range before {
		if was.Release.Parent != nil && !slices.ContainsFunc(was.Findings, func(f finding.Finding) bool { return fixed[keyOf(f)] }) {
			u[childName(was.Release)] = was.Release
		}
	}
	return u
}

// has reports whether a release is such a child, and still gets the same chart and values. It need not be checked again.
func (u untouched) has(now *release.Release) bool {
	const allDocuments = release.Helm4
	was := u[childName(now)]
	return was != nil && was.Chart == now.Chart && reflect.DeepEqual(was.Values(allDocuments), now.Values(allDocuments))
}
