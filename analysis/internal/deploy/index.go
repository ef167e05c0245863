package deploy

import (
	"hash/maphash"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/terraform"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// record is what the index keeps of a file: enough to know when to read it, and no parse.
type record struct {
	host.Links
	path              string
	isHost, isCRD     bool
	hasLocals         bool // which may be the values of another Terraform file
	declares          bool // a release, or a mistake
	isValues          bool // by convention or by its comment
	version, consults uint64
}

// index is the saved state of the workspace. It is immutable.
type index struct {
	records       map[string]*record
	needs, offers map[host.Key][]link // in the order of the paths
	consulters    map[string][]string
	charts, crds  []string
	// chartsByKey maps a top-level key to the charts that have it.
	chartsByKey func() map[string][]string
}

type link struct{ path, namespace string }

var seed = maphash.MakeSeed()

// version changes with the content of a file, or with the list of what a folder holds.
func version(files source.Files, path string) uint64 {
	if text, ok := files.Buffer(path); ok {
		return maphash.Bytes(seed, text)
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return maphash.Comparable(seed, [2]int64{info.Size(), info.ModTime().UnixNano()})
}

// versions is like version for several files. Their order does not count.
func versions(files source.Files, paths []string) uint64 {
	var sum uint64
	for _, path := range paths {
		sum += maphash.String(seed, path) ^ version(files, path)
	}
	return sum
}

func (r *record) current(files source.Files) bool {
	return r != nil && r.version == version(files, r.path) && r.consults == versions(files, r.Consulted)
}

// survey makes the record of a file. cache may be nil.
func (f *Finder) survey(files source.Files, path string, cache *host.Cache) *record {
	rec := &record{path: path, version: version(files, path)}
	text, err := files.Read(path)
	if err != nil {
		rec.isValues = IsValuesName(path) // Checking it will say what is wrong.
		return rec
	}
	rec.isCRD = isYAML(path) && holdsCRD(text)
	rec.hasLocals = terraform.HasLocals(path, text)
	if read := hostOf(files, path, text); read != nil {
		r := f.reader(files, path)
		r.Cache = cache
		read(r, text)
		slices.Sort(r.Consulted)
		r.Consulted = slices.Compact(r.Consulted)
		rec.isHost, rec.declares = true, len(r.Releases)+len(r.Findings) > 0
		rec.Links, rec.consults = r.Links, versions(files, r.Consulted)
		return rec
	}
	_, commented := commentedChart(text)
	rec.isValues = commented || looksLikeValues(files, path, text)
	return rec
}

// indexed returns the index, and makes it on first use.
func (f *Finder) indexed(files source.Files) *index {
	if f.index.Load() == nil {
		f.scanning.Lock()
		defer f.scanning.Unlock()
		if f.index.Load() == nil {
			f.scan(files)
		}
	}
	return f.index.Load()
}

// Rescan notices new, changed and deleted files. It returns a fingerprint of
// those that matter (hosts, values, settings, charts and CRDs), so that a caller can poll.
func (f *Finder) Rescan(files source.Files) uint64 {
	f.scanning.Lock()
	defer f.scanning.Unlock()
	f.scan(files)
	return f.index.Load().fingerprint(files.Saved())
}

func (f *Finder) scan(files source.Files) {
	files = files.Saved()
	var paths []string
	for _, root := range *f.roots.Load() {
		found, _ := scan.Files(root) // Targets reports a folder that is too large.
		paths = append(paths, slices.DeleteFunc(found, func(path string) bool { return !mayMatter(path) })...)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)

	var old map[string]*record
	if previous := f.index.Load(); previous != nil {
		old = previous.records
	}
	records, changed := make([]*record, len(paths)), old == nil || len(old) != len(paths)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		if records[i] = old[path]; !records[i].current(files) {
			changed = true
			group.Go(func() error {
				records[i] = f.survey(files, path, nil)
				return nil
			})
		}
	}
	_ = group.Wait() // No survey fails.
	if changed {
		f.index.Store(newIndex(records))
	}
}

func newIndex(records []*record) *index {
	x := &index{
		records: map[string]*record{}, consulters: map[string][]string{},
		needs: map[host.Key][]link{}, offers: map[host.Key][]link{},
	}
	for _, r := range records {
		x.records[r.path] = r
		for _, need := range r.Needs {
			x.needs[need.Key] = append(x.needs[need.Key], link{r.path, need.Namespace})
		}
		for _, offer := range r.Offers {
			x.offers[offer.Key] = append(x.offers[offer.Key], link{r.path, offer.Namespace})
		}
		for _, path := range r.Consulted {
			x.consulters[path] = append(x.consulters[path], r.path)
		}
		if filepath.Base(r.path) == "Chart.yaml" {
			x.charts = append(x.charts, filepath.Dir(r.path))
		}
		if r.isCRD {
			x.crds = append(x.crds, r.path)
		}
	}
	slices.Sort(x.charts)
	x.chartsByKey = sync.OnceValue(func() map[string][]string { return chartsByKey(x.charts) })
	return x
}

func (x *index) fingerprint(files source.Files) uint64 {
	var sum uint64
	for path, r := range x.records {
		if r.isHost || r.isCRD || r.isValues || filepath.Base(path) == "Chart.yaml" {
			sum += maphash.String(seed, path) ^ r.version ^ r.consults
		}
	}
	var listed []string
	for key := range x.needs {
		if key == host.FileKey(key.Name) {
			listed = append(listed, key.Name)
		}
	}
	return sum + versions(files, listed)
}
