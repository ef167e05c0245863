package instance

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/crds"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// CRDs finds the definitions of the release's custom resources.
func (in *Instance) CRDs() *crds.Lookup { return in.crds() }

func (in *Instance) loadCRDs() *crds.Lookup {
	scan := crds.Scan{Deployed: func() []release.ChartRef { return nil }}
	if known := in.loader.usage.Load(); known != nil {
		scan = crds.Scan{Fingerprint: known.fingerprint, Deployed: known.deployedCharts}
	}
	return in.loader.CRDs.For(crds.Release{
		Chart: in.Chart, Enabled: in.enabledParts, Files: in.Files,
		Named: slices.Concat(in.loader.settings.CRDs, in.Config.CRDs), Catalog: in.Config.CRDCatalog,
	}, scan)
}

// deployedCharts lists the charts that the workspace's releases name, in a fixed order.
func (u *usage) deployedCharts() (refs []release.ChartRef) {
	for _, chart := range u.charts() {
		refs = append(refs, chart.refs...)
	}
	slices.SortStableFunc(refs, func(a, b release.ChartRef) int { return cmp.Compare(a.Path, b.Path) })
	return refs
}
