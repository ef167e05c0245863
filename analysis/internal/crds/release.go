package crds

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Release is what one release brings to the search.
type Release struct {
	Chart *charts.Chart
	// Enabled returns the names of the parts of the chart that the release installs.
	Enabled func() map[string]bool
	Files   source.Files
	Named   []string // the files and folders with CRDs that the user names
	Catalog string   // the setting
}

// Lookup answers for one release. It is safe for concurrent use.
type Lookup struct {
	release Release
	finder  *Finder
	survey  func() *survey
	named   func() []*kube.CRD
	apis    func() []string
}

// For returns the lookup of a release. It costs nothing until it is asked.
func (f *Finder) For(r Release, scan Scan) *Lookup {
	l := &Lookup{release: r, finder: f}
	l.survey = sync.OnceValue(func() *survey { return f.survey(r.Files.Saved(), scan) })
	l.named, l.apis = sync.OnceValue(l.loadNamed), sync.OnceValue(l.findAPIVersions)
	return l
}

// Given returns the CRDs in the crds/ folders of the chart, and then those that the user names.
func (l *Lookup) Given() []*kube.CRD {
	var crds []*kube.CRD
	l.release.Chart.Bundle.Walk(func(b *charts.Bundle) { crds = append(crds, shipped(l.release.Chart, b)...) })
	return append(crds, l.named()...)
}

// shipped returns the CRDs in the crds/ folder of a chart or one of its subcharts.
func shipped(c *charts.Chart, b *charts.Bundle) []*kube.CRD {
	type key struct{ origin string }
	return charts.Derive(c, key{b.Origin}, func() (crds []*kube.CRD) {
		for _, name := range slices.Sorted(maps.Keys(b.Files)) {
			if strings.HasPrefix(name, "crds/") {
				crds = append(crds, kube.ScanCRDs(b.Files[name], b.PathOf(name))...)
			}
		}
		return keptIn(c.Disk, crds)
	})
}

// keptIn lets CRDs that nobody else has seen yet use the disk cache.
func keptIn(disk *diskcache.Cache, crds []*kube.CRD) []*kube.CRD {
	for _, crd := range crds {
		crd.KeepIn(disk)
	}
	return crds
}

func (l *Lookup) loadNamed() (crds []*kube.CRD) {
	for _, root := range l.release.Named {
		for path := range l.release.Files.Walk(root) {
			if isManifest(path) {
				crds = append(crds, l.finder.load(l.release.Files, path, kube.Installed)...)
			}
		}
	}
	return crds
}

// Search is a [kube.Search] for the kinds that neither the release's render nor [Lookup.Given] has.
func (l *Lookup) Search(kind kube.Kind) *kube.CRD {
	var otherVersion *kube.CRD
	for _, copies := range []func(kube.Kind) []*kube.CRD{l.inChart, l.inWorkspace, l.inPins} {
		crd := kube.Among(copies(kind), kind)
		if crd.Has(kind) {
			return crd
		}
		if otherVersion == nil {
			otherVersion = crd
		}
	}
	// The cluster may well refuse a version that the repository's CRD lacks, so no other schema may pass it.
	if otherVersion != nil {
		return otherVersion
	}
	if crd := kube.LinkedCRD(kind); crd != nil {
		return crd
	}
	// The catalogue can be brought up to date, and a stray download cannot.
	if crd := l.inCatalog(kind); crd != nil {
		return crd
	}
	if crd := kube.Among(l.copiesIn(l.survey().downloadedWith(kind.Group), kind, kube.Unpinned), kind); crd.Has(kind) {
		return crd
	}
	return nil
}

// inChart returns the CRDs that the chart could print, as it does not where the user installs them separately.
func (l *Lookup) inChart(kube.Kind) []*kube.CRD {
	type key struct{}
	return charts.Derive(l.release.Chart, key{}, func() (crds []*kube.CRD) {
		for _, one := range inBundle(l.release.Chart.Bundle) {
			crds = append(crds, one.crd)
		}
		return keptIn(l.release.Chart.Disk, crds)
	})
}

func (l *Lookup) inWorkspace(kind kube.Kind) []*kube.CRD {
	return l.copiesIn(l.finder.inWorkspace(l.release.Files.Saved()), kind, kube.Installed)
}

func (l *Lookup) inPins(kind kube.Kind) []*kube.CRD {
	var files []*file
	for _, p := range l.survey().pinsFor(kind.Group) {
		files = append(files, p.file)
	}
	return l.copiesIn(files, kind, kube.Installed)
}

func (l *Lookup) copiesIn(files []*file, kind kube.Kind, origin kube.Origin) (crds []*kube.CRD) {
	for _, f := range files {
		if f.defines(kind) {
			crds = append(crds, l.finder.load(l.release.Files, f.path, origin)...)
		}
	}
	return crds
}

// CatalogURL returns where the release's catalogue would have the schema of a kind, or "".
func (l *Lookup) CatalogURL(kind kube.Kind) string {
	return remote.CatalogURL(l.release.Catalog, kind.Group, kind.Version, kind.Kind)
}

// CatalogMayHave reports whether it is worth asking the catalogue for a kind.
func (l *Lookup) CatalogMayHave(kind kube.Kind) bool {
	url := l.CatalogURL(kind)
	return url != "" && !l.finder.downloads.IsAbsent(url)
}

func (l *Lookup) inCatalog(kind kube.Kind) *kube.CRD {
	url := l.CatalogURL(kind)
	path := l.finder.downloads.SchemaPath(url)
	info, err := source.Files{}.Stat(path)
	if url == "" || err != nil {
		return nil
	}
	return kube.First(l.finder.loaded.GetOrCompute(loadKey{path, info.Version, kube.Catalog}, func() ([]*kube.CRD, int) {
		schema, _ := l.finder.downloads.Schema(url) // one that cannot be read is unusable
		return []*kube.CRD{kube.FromCatalog(kind, schema, path)}, len(schema)
	}), kind)
}
