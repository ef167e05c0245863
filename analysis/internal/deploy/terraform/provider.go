package terraform

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// providerVersion is a version of the Helm provider as one number, so that versions can be compared.
type providerVersion int64

// One step of each part of a version.
const (
	patch providerVersion = 1
	minor                 = 1_000_000 * patch
	major                 = 1_000_000 * minor
)

const (
	// listsSince is the version in which the set blocks became lists.
	listsSince = 3 * major
	// laterHelmSince is the first version that embeds a Helm after 3.18.4.
	laterHelmSince = 3*major + 1*minor + 2*patch
)

// providerRange is the versions that the Helm provider may have, with both its ends.
type providerRange struct {
	least, most providerVersion
	limitedIn   string // the file that sets most
}

var anyProvider = providerRange{most: math.MaxInt64}

func (a providerRange) and(b providerRange) providerRange {
	lower := a
	if cmp.Or(cmp.Compare(b.most, a.most), cmp.Compare(b.limitedIn, a.limitedIn)) < 0 {
		lower = b
	}
	return providerRange{max(a.least, b.least), lower.most, lower.limitedIn}
}

func (a providerRange) isEmpty() bool { return a.least > a.most }

func (a providerRange) needsLists() bool { return a.least >= listsSince && !a.isEmpty() }

func (a providerRange) needsBlocks() bool { return a.most < listsSince && !a.isEmpty() }

func (a providerRange) undecided() bool { return a.least < listsSince && a.most >= listsSince }

func (a providerRange) embedsEarlyHelm() bool { return a.most < laterHelmSince && !a.isEmpty() }

func requiredProvider(terraform *hclsyntax.Block) providerRange {
	result := anyProvider
	for _, block := range terraform.Body.Blocks {
		e := attribute(block.Body, "helm")
		if block.Type != "required_providers" || e == nil {
			continue
		}
		if origin, _ := constant(field(e, "source")); origin != "" && !isHelmProvider(origin) {
			continue
		}
		if version := field(e, "version"); version != nil {
			e = version
		}
		constraints, _ := constant(e)
		for constraint := range strings.SplitSeq(constraints, ",") {
			result = result.and(allowedBy(constraint, e.Range().Filename))
		}
	}
	return result
}

func lockedProvider(lock *file) providerRange {
	for _, block := range lock.body.Blocks {
		if len(block.Labels) == 1 && isHelmProvider(block.Labels[0]) {
			version, _ := constant(attribute(block.Body, "version"))
			return allowedBy(version, lock.File)
		}
	}
	return anyProvider
}

func isHelmProvider(address string) bool {
	return strings.HasSuffix(address, "hashicorp/helm") || strings.HasSuffix(address, "opentofu/helm")
}

var versionConstraint = lazyregexp.New(`^\s*(~>|[<>]=?|=?)\s*v?(\d{1,6})(?:\.(\d{1,6}))?(?:\.(\d{1,6}))?`)

// allowedBy reads one constraint, which is written in a file.
func allowedBy(constraint, file string) providerRange {
	m := versionConstraint.FindStringSubmatch(constraint)
	if m == nil {
		return anyProvider
	}
	var v providerVersion
	for i, step := range []providerVersion{major, minor, patch} {
		number, _ := strconv.Atoi(m[2+i]) // A missing part is zero.
		v += providerVersion(number) * step
	}
	endOf := func(step providerVersion) providerVersion { return v - v%step + step - patch }
	switch operator, hasMinor, hasPatch := m[1], m[3] != "", m[4] != ""; {
	case operator == "~>" && hasPatch:
		return providerRange{v, endOf(minor), file}
	case operator == "~>" && hasMinor:
		return providerRange{v, endOf(major), file}
	case operator == "~>", operator == ">=": // "~> 2" allows 3, and "~> 2.0" does not.
		return providerRange{least: v, most: anyProvider.most}
	case operator == ">":
		return providerRange{least: v + patch, most: anyProvider.most}
	case operator == "<":
		return providerRange{0, v - patch, file}
	case operator == "<=":
		return providerRange{0, v, file}
	}
	return providerRange{v, v, file}
}
