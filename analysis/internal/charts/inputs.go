package charts

import (
	"fmt"
	"hash/maphash"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// inputs records everything that a chart was made from, or that a failed load got to see.
type inputs struct {
	listings []*listing // the chart's own first, and then those of dependencies found elsewhere
	located  map[Dependency]string
	// readsValuesFiles reports that a template may fetch a values file through .Files.
	readsValuesFiles bool
}

// current returns the same inputs as they are now.
func (in *inputs) current(r Request) *inputs {
	now := &inputs{located: maps.Clone(in.located), readsValuesFiles: in.readsValuesFiles}
	for dependency := range in.located {
		now.located[dependency] = r.Locate(dependency)
	}
	for _, l := range in.listings {
		now.listings = append(now.listings, l.list(r.Files, r.Boundary))
	}
	return now
}

// A stamp is a hash that changes when inputs do.
type stamp uint64

var stampSeed = maphash.MakeSeed()

// stamp covers what calls for loading the chart again. Its own values.yaml does not.
func (in *inputs) stamp() stamp {
	return in.hash(false, func(e entry) uint64 { return e.version })
}

// savedStamp covers the saved files, with the chart's own values.yaml.
func (in *inputs) savedStamp() stamp {
	return in.hash(true, func(e entry) uint64 { return e.savedVersion })
}

func (in *inputs) hash(withOwnDefaults bool, versionOf func(entry) uint64) (sum stamp) {
	add := func(owner, name string, version uint64) {
		type item struct {
			owner, name string
			version     uint64
		}
		sum += stamp(maphash.Comparable(stampSeed, item{owner, name, version}))
	}
	for dependency, at := range in.located {
		add(fmt.Sprint(dependency), at, 0)
	}
	for i, l := range in.listings {
		if l.err != nil {
			add(l.path, l.err.Error(), 0)
		}
		if i > 0 || withOwnDefaults {
			add(l.path, valuesFile, versionOf(l.defaults))
		}
		for _, e := range l.entries {
			if version := versionOf(e); version != 0 && in.affectsChart(e.name) {
				add(l.path, e.name, version)
			}
		}
	}
	return sum
}

// affectsChart leaves out the overrides beside a chart, so that editing one reloads nothing.
func (in *inputs) affectsChart(name string) bool {
	return isStandard(name) || in.readsValuesFiles || !looksLikeOverride(name)
}

// looksLikeOverride is true of ci/test.yaml, main.tf and values-prod.yaml.
func looksLikeOverride(name string) bool {
	if strings.HasPrefix(name, "ci/") || path.Ext(name) == ".tf" {
		return true
	}
	return path.Dir(name) == "." && strings.Contains(name, "values")
}

// mayNameOverride reports whether an argument of .Files may reach such a file, as "agent-values.yaml" and "*.yaml" do.
func mayNameOverride(argument string) bool {
	return looksLikeOverride(argument) || startsWithWildcard(argument)
}

// ifSaved returns nil instead of the disk cache if the chart is made from a buffer, as nothing unsaved may reach the disk.
func (in *inputs) ifSaved(disk *diskcache.Cache) *diskcache.Cache {
	isUnsaved := func(e entry) bool { return e.version != e.savedVersion && in.affectsChart(e.name) }
	if slices.ContainsFunc(in.listings, func(l *listing) bool { return slices.ContainsFunc(l.entries, isUnsaved) }) {
		return nil
	}
	return disk
}

// bufferVersions returns the versions of the buffers that are among the inputs. It reads no saved file.
func (in *inputs) bufferVersions(files source.Files) map[string]uint64 {
	versions := map[string]uint64{}
	for _, buffer := range files.Buffers() {
		if slices.ContainsFunc(in.listings, func(l *listing) bool { return in.covers(l, buffer) }) {
			info, _ := files.Stat(buffer) // a buffer always exists
			versions[buffer] = info.Version
		}
	}
	return versions
}

func (in *inputs) covers(l *listing, file string) bool {
	name, err := filepath.Rel(l.path, file)
	if err != nil || !source.Under(l.path, file) {
		return false
	}
	name = filepath.ToSlash(name)
	if name == valuesFile {
		return l != in.listings[0]
	}
	return isStandard(name) || (l.allFiles && in.affectsChart(name))
}
