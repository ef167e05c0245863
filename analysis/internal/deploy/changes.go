package deploy

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Version is one of two states of a workspace's files, with its finder.
type Version struct {
	*Finder
	Files source.Files
}

// Affected lists files that together show each release which is read otherwise after a change of the given paths. It leaves
// charts and apps of apps to the caller. It reports false if the change may alter the links of any file, as one of the settings may.
func Affected(before, after Version, changed []string) (paths []string, isBounded bool) {
	if after.flags.hasChart() || len(after.flags.paths()) > 0 {
		return nil, false
	}
	sides := [...]side{{before, before.view(before.Files, changed...)}, {after, after.view(after.Files, changed...)}}
	hasOtherFiles := false
	for _, path := range changed {
		isAddedOrDeleted := before.Files.Exists(path) != after.Files.Exists(path)
		if isAddedOrDeleted && filepath.Base(path) == "Chart.yaml" {
			return nil, false // The files around it get another chart.
		}
		hasOtherFiles = hasOtherFiles || isAddedOrDeleted
		for _, s := range sides {
			if !s.knowsAllReaders(path) {
				return nil, false
			}
			paths = append(paths, s.readers(path)...)
		}
	}
	for _, s := range sides {
		for _, path := range s.view.indexedPaths() {
			was, now := sides[0].view.record(path), sides[1].view.record(path)
			if !offerAlike(was, now) {
				return nil, false
			}
			// The index does not tell which releases depend on a path being there, as that of a chart.
			r := s.view.record(path)
			mayReadMore := r.declares && (hasOtherFiles || s.looksUpObjects(r))
			if wasReadAgain := was != now; wasReadAgain || mayReadMore {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return slices.Concat(paths, sides[0].fittingPatterns(paths), sides[1].fittingPatterns(paths)), true
}

type side struct {
	Version
	view *view
}

// knowsAllReaders reports whether the index, or a chart's folder, shows each release that a file matters to.
func (s side) knowsAllReaders(path string) bool {
	switch r := s.view.record(path); {
	case s.view.Deployments().IsInput(path), s.view.Deployments().IsInput(filepath.Dir(path)) && !s.Files.Exists(path):
		return false // A patch or a variable may reach any release of its cluster.
	case !s.Files.Exists(path):
		return true
	case isConfig(path), isJSON(path) && !r.isValues, s.Files.IsLink(path):
		return false // The settings may name a JSON file as a schema.
	default:
		isLinked := r.isValues || r.declares || len(s.view.needing(tool.FileKey(path))) > 0
		isDocumentation := hasExtension(path, ".md")
		return isLinked || isDocumentation || s.IsChartPart(s.Files, path)
	}
}

// readers returns a file under each of its names, with the deploy tools' files that list it.
func (s side) readers(path string) (paths []string) {
	for _, name := range append(s.view.otherNames(s.Files, path), path) {
		paths = slices.Concat(paths, []string{name}, s.view.dependents(name))
		for _, key := range s.view.keysOf(name) {
			for _, l := range s.view.needing(key) {
				paths = append(paths, l.path)
			}
		}
		for user := range s.view.patternUsers(name) {
			paths = append(paths, user)
		}
	}
	return paths
}

// looksUpObjects reports whether a file needs an object of the workspace, such as a GitRepository. Its
// record is made without that object, and so may lack some of the files that its releases read.
func (s side) looksUpObjects(r *record) bool {
	return slices.ContainsFunc(r.Needs, func(need tool.Ref) bool { return !need.IsEvidence() && s.view.IsOffered(need.Key) })
}

// fittingPatterns lists the files for which a partly unknown path in one of the given files may stand. Only their own links show such a release.
func (s side) fittingPatterns(declaring []string) (paths []string) {
	listed := map[string]bool{}
	for _, path := range declaring {
		for _, need := range s.view.record(path).Needs {
			if need.Key == tool.FolderKey(need.Name) && !listed[need.Name] {
				below, _ := scan.Files(s.Files, need.Name) // Targets reports a folder that is too large.
				paths, listed[need.Name] = append(paths, slices.DeleteFunc(below, func(path string) bool { return !mayFitPattern(path) })...), true
			}
		}
	}
	return paths
}

// offerAlike reports whether the other files see no difference between two records of a file. Some ask for an offer without needing it.
func offerAlike(a, b *record) bool {
	if a == b {
		return true
	}
	offers := func(r *record) map[tool.Offer]bool {
		set := map[tool.Offer]bool{}
		for _, offer := range r.Offers {
			set[offer] = true
		}
		return set
	}
	return maps.Equal(offers(a), offers(b)) && slices.Equal(a.Evidence, b.Evidence)
}
