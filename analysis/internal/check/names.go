package check

import "github.com/valuesls/valuesls/analysis/internal/release"

// NameEach returns the distinct releases among some, and for each the name that a diagnostic would give it.
func NameEach(some []*release.Release) (releases []*release.Release, names []string) {
	releases = withoutBranches(some)
	names = make([]string, len(releases))
	isUnique := make([]bool, len(releases))
	for _, naming := range namings {
		bearers := map[string]int{}
		for _, r := range releases {
			bearers[naming(r)]++
		}
		for i, r := range releases {
			if !isUnique[i] {
				names[i] = naming(r)
				isUnique[i] = bearers[names[i]] == 1
			}
		}
	}
	return releases, names
}
