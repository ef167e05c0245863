package instance

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/kube"
)

func (in *Instance) loadCRDs() []*kube.CRD {
	crds := slices.Clone(shippedCRDs(in.Chart))
	for _, path := range in.crdFiles() {
		scan := func(text []byte) []*kube.CRD { return kube.ScanCRDs(text, path) }
		crds = append(crds, fromFile(in.loader.crds, in.Files, path, scan)...)
	}
	return crds
}

// shippedCRDs returns those in the crds/ folders of a chart and its subcharts.
func shippedCRDs(c *charts.Chart) []*kube.CRD {
	type key struct{}
	return charts.Derive(c, key{}, func() (crds []*kube.CRD) {
		c.Bundle.Walk(func(b *charts.Bundle) {
			for _, name := range slices.Sorted(maps.Keys(b.Files)) {
				if strings.HasPrefix(name, "crds/") {
					crds = append(crds, kube.ScanCRDs(b.Files[name], b.PathOf(name))...)
				}
			}
		})
		return crds
	})
}

// crdFiles lists the files that the user has named, and then those that the workspace holds.
func (in *Instance) crdFiles() (paths []string) {
	for _, root := range slices.Concat(in.loader.settings.CRDs, in.Config.CRDs) {
		for path := range in.Files.Walk(root) {
			if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
				paths = append(paths, path)
			}
		}
	}
	return append(paths, in.loader.Finder.CRDFiles(in.Files)...)
}
