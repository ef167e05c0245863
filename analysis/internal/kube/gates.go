package kube

import (
	"sync"
	"sync/atomic"

	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
)

// versionedGates take the place of the one set of feature gates that Kubernetes' code reads.
// Its own emulation of versions reaches back only three, and cannot close a gate that is locked.
type versionedGates struct {
	featuregate.FeatureGate // the defaults of the linked version

	inUse   sync.RWMutex
	version atomic.Int64 // whose defaults are in force, or 0 for the linked ones
}

var gates = func() *versionedGates {
	g := &versionedGates{FeatureGate: feature.DefaultFeatureGate}
	feature.DefaultFeatureGate = g
	return g
}()

// Enabled implements [featuregate.FeatureGate].
func (g *versionedGates) Enabled(gate featuregate.Feature) bool {
	if version := kubeversion.Minor(g.version.Load()); version != 0 {
		return isOpen(string(gate), version)
	}
	return g.FeatureGate.Enabled(gate)
}

// as runs work with the gates of a version. Work for the newest runs side by side, and other work alone.
func (g *versionedGates) as(version kubeversion.Minor, work func()) {
	if version == kubeversion.Newest {
		g.inUse.RLock()
		defer g.inUse.RUnlock()
	} else {
		g.inUse.Lock()
		defer g.inUse.Unlock()
		g.version.Store(int64(version))
		defer g.version.Store(0)
	}
	work()
}

// isOpen reports whether a version has a gate on by default. The gate is one that differs between versions, or a linked one.
func isOpen(gate string, version kubeversion.Minor) bool {
	if on, differs := kubeversion.Gate(gate); differs {
		return on.Has(version)
	}
	return feature.DefaultMutableFeatureGate.Enabled(featuregate.Feature(gate))
}

var gatesByVersion sync.Map

// gatesOf returns the gates of a version as generated validation takes them.
func gatesOf(version kubeversion.Minor) map[string]bool {
	if known, ok := gatesByVersion.Load(version); ok {
		return known.(map[string]bool)
	}
	all := map[string]bool{}
	for gate := range feature.DefaultMutableFeatureGate.GetAll() {
		all[string(gate)] = isOpen(string(gate), version)
	}
	gatesByVersion.Store(version, all)
	return all
}
