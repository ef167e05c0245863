package terraform

import (
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// target says how the Helm provider installs the release, or only renders it.
func (r resource) target() release.Target {
	t := release.Target{Helm: release.Helm3, WhyHelm: "Terraform's Helm provider embeds it"}
	if pin := r.pinnedProvider(); pin.embedsEarlyHelm() {
		t.Helm, t.WhyHelm = release.EarlyHelm3, "the Helm provider that "+r.Relative(pin.limitedIn)+" pins embeds it"
	}
	if r.block.Type == "data" {
		t.Apply, t.WhyApply = release.ClientSide, "helm_template only renders the chart"
	}
	version, _ := r.setting("kube_version")
	t.StateKubeVersion(version, "kube_version")
	if list := r.attributes["api_versions"]; list != nil && !list.secret && list.isList() {
		for _, it := range list.items {
			if api, known := text(it.Value); known && !it.secret {
				t.APIVersions = append(t.APIVersions, api)
			}
		}
	}
	return t
}

// upgrade follows the provider, in which a new name or namespace replaces the resource.
func (r resource) upgrade() release.Upgrade {
	if r.block.Type == "data" {
		return release.Upgrade{Applier: release.ByOther}
	}
	force, _ := r.setting("force_update")
	return release.Upgrade{Replaces: force == "true", UninstallsOnRename: true}
}

// pinnedProvider returns the versions of the provider that all the modules and the lock file allow.
func (r resource) pinnedProvider() providerRange {
	allowed := r.modules[r.rootDir].provider
	for _, m := range r.callees {
		if m != nil {
			allowed = allowed.and(m.provider)
		}
	}
	// A lock file that the constraints rule out is about to be replaced.
	if locked := allowed.and(r.lock); !locked.isEmpty() {
		return locked
	}
	return allowed
}

// offerToolVersion records the version of a deploy tool that the release installs.
func (r resource) offerToolVersion() {
	repository, _ := r.setting("repository")
	name, _ := r.setting("chart")
	version, _ := r.setting("version")
	toolversion.OfferChart(r.Reader, repository, name, version)
}
