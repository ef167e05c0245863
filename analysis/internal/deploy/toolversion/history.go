package toolversion

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// history says which Helm each version of a product embeds. Those before its first change embed [release.EarlyHelm3].
type history struct {
	topic, product string
	changes        []change // oldest first
}

type change struct {
	since *semver.Version
	helm  release.Helm // zero if it is not known
}

func since(version string, helm release.Helm) change { return change{semver.MustParse(version), helm} }

// These follow the go.mod of helm-controller, Argo CD's hack/tool-versions.sh and the appVersion of its chart.
var (
	flux        = history{Flux, "Flux", []change{since("2.7", release.Helm3), since("2.8", release.Helm4)}}
	argoCD      = history{ArgoCD, "Argo CD", []change{since("3.3", release.Helm3), since("3.5", release.Helm4)}}
	argoCDChart = history{ArgoCD, "the argo-cd chart", []change{since("9.4", release.Helm3), since("10.1.2", 0)}}
)

var (
	// oneMinor matches a version, or a range that stays within one minor version, such as 2.8.x.
	oneMinor = lazyregexp.New(`^[~=]?\s*v?(\d+\.\d+(?:\.\d+)?)(?:\.[x*])?(?:[-+@].*)?$`)
	// atLeast matches a range without an end, such as >=2.8.0.
	atLeast = lazyregexp.New(`^(?:>=|\^)\s*v?(\d+\.\d+(?:\.\d+)?)$`)
	// printable matches what is plainly a version, a range or a branch, and so no secret.
	printable = lazyregexp.New(`^[\w.*~^<>= -]{1,24}$`)
)

// helmOf returns the Helm of a version or a range, or zero if that cannot be told.
func (h history) helmOf(version string) release.Helm {
	if m := oneMinor.FindStringSubmatch(version); m != nil {
		return h.helmAt(m[1])
	}
	if m := atLeast.FindStringSubmatch(version); m != nil && h.helmAt(m[1]) == release.Helm4 {
		return release.Helm4
	}
	return 0
}

func (h history) helmAt(version string) release.Helm {
	v, err := semver.NewVersion(version)
	if err != nil {
		return 0
	}
	for _, c := range slices.Backward(h.changes) {
		if !v.LessThan(c.since) {
			return c.helm
		}
	}
	return release.EarlyHelm3
}

func (h history) evidence(version string) tool.Evidence {
	e := tool.Evidence{Topic: h.topic, Shows: h.product, Helm: h.helmOf(version)}
	if tag, _, _ := strings.Cut(version, "@"); printable.MatchString(tag) && !embedded.HasHole(tag) {
		e.Shows += " " + tag
	}
	return e
}
