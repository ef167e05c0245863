// Package kubeversion says how the versions of Kubernetes differ: in their kinds,
// fields, feature gates and rules. Its tables are generated from the source of each release.
package kubeversion

//go:generate go run ../../../cmd/valuesls/internal/kubetables -first 15 -oldest 29 -newest 37

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/util/version"
)

// Minor is a minor version of Kubernetes 1, such as 34. The zero value is unknown.
type Minor int

// The versions that the tables cover.
const (
	first Minor = 15 // whose kinds are known
	// Oldest and Newest bound the supported versions, whose rules are known too.
	Oldest Minor = 29
	Newest Minor = 37
)

// Parse reads a version as Helm's --kube-version takes it.
func Parse(text string) (Minor, error) {
	v, err := version.ParseGeneric(text)
	if err != nil || v.Major() != 1 || v.Minor() == 0 {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as 1.34", text)
	}
	return Minor(v.Minor()), nil
}

func (m Minor) String() string { return "1." + strconv.Itoa(int(m)) }

// NearestSupported returns the version whose rules stand for those of m.
func (m Minor) NearestSupported() Minor { return min(max(m, Oldest), Newest) }

// Set is a set of the versions that the tables cover.
type Set uint64

// Supported holds the versions from [Oldest] to [Newest].
var Supported = span(Oldest, Newest)

func span(from, to Minor) Set { return 1<<(to+1) - 1<<from }

// Has reports whether the set holds m, or else the covered version that is nearest to it.
func (s Set) Has(m Minor) bool { return s&(1<<min(max(m, first), Newest)) != 0 }

// After returns the first version of the set that is later than m, or zero.
func (s Set) After(m Minor) Minor {
	for m++; m <= Newest; m++ {
		if s.Has(m) {
			return m
		}
	}
	return 0
}

// Before returns the last version of the set that is earlier than m, or zero.
func (s Set) Before(m Minor) Minor {
	for m = min(m-1, Newest); m >= first; m-- {
		if s.Has(m) {
			return m
		}
	}
	return 0
}
