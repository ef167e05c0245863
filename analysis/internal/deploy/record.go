package deploy

import (
	"hash/maphash"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// record is what the index keeps of a file: enough to know when to read it, and no parse.
type record struct {
	tool.Links
	path       string
	target     string // the path without symbolic links
	isToolFile bool
	declares   bool // a release, or has a finding or a gap
	releases   int  // how many it declares as it is written
	isCRD      bool
	hasObjects bool // of a kind that others refer to by name
	isValues   bool // by convention or by its comment
	// version is that of the file, and dependencyVersion that of all its dependencies.
	version, dependencyVersion uint64
	// dependedOn holds the version of each dependency.
	dependedOn map[string]uint64
}

// scanLinks makes the record of a file.
func (f *Finder) scanLinks(files source.Files, path string) *record {
	rec := &record{path: path, target: files.Resolve(path), version: version(files, path)}
	text, err := files.Read(path)
	if err != nil {
		rec.isValues = IsValuesName(path) // Checking it will say what is wrong.
		return rec
	}
	rec.isCRD = isYAML(path) && holdsCRD(text)
	rec.hasObjects = holdsReferredObject(text)
	if taking := toolsFor(files, path, text); len(taking) > 0 {
		r := f.reader(files, path)
		readWith(taking, r, text)
		slices.Sort(r.Dependencies)
		r.Dependencies = slices.Compact(r.Dependencies)
		rec.isToolFile, rec.declares = isToolFile(taking), len(r.Releases)+len(r.Findings)+len(r.Gaps) > 0
		rec.releases = len(r.Releases)
		rec.Links, rec.dependedOn = r.Links, make(map[string]uint64, len(r.Dependencies))
		for _, dependency := range r.Dependencies {
			rec.dependedOn[dependency] = version(files, dependency)
			rec.dependencyVersion += hashVersion(dependency, rec.dependedOn[dependency])
		}
	}
	if rec.isToolFile {
		return rec
	}
	_, commented := commentedChart(text)
	rec.isValues = commented || looksLikeValues(files, path, text)
	return rec
}

// isCurrent reports whether the record, which may be nil, still describes its file.
func (r *record) isCurrent(files source.Files) bool {
	return r != nil && r.version == version(files, r.path) && r.dependencyVersion == versions(files, r.Dependencies)
}

// affectsChecks reports whether a change of the file may change any result.
func (r *record) affectsChecks() bool {
	describesChart := r.isCRD || filepath.Base(r.path) == "Chart.yaml"
	hasLinks := r.isToolFile || r.hasObjects || len(r.Offers) > 0
	return hasLinks || r.isValues || describesChart
}

// size estimates the bytes of memory that the record takes.
func (r *record) size() int {
	const bytesPerLink = 160
	return bytesPerLink * (1 + len(r.Needs) + len(r.Offers) + len(r.Dependencies))
}

// version changes with the content of a file, or with the list of what a folder holds. It is zero if there is neither.
func version(files source.Files, path string) uint64 {
	info, _ := files.Stat(path)
	return info.Version
}

var seed = maphash.MakeSeed()

// versions is like version for several files. Their order does not count.
func versions(files source.Files, paths []string) uint64 {
	var sum uint64
	for _, path := range paths {
		sum += hashVersion(path, version(files, path))
	}
	return sum
}

// hashVersion mixes a version with its path, so that changes of two files do not cancel out in a sum.
func hashVersion(path string, version uint64) uint64 {
	return maphash.Comparable(seed, [2]uint64{maphash.String(seed, path), version})
}
