package terraform

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// majorRange is the range of major versions that the Helm provider may have.
type majorRange struct{ least, most int }

var anyMajor = majorRange{0, math.MaxInt}

// listsSince is the provider's version in which the set blocks became lists.
const listsSince = 3

func (a majorRange) and(b majorRange) majorRange {
	return majorRange{max(a.least, b.least), min(a.most, b.most)}
}

func (a majorRange) needsLists() bool { return a.least >= listsSince && a.least <= a.most }

func (a majorRange) needsBlocks() bool { return a.most < listsSince && a.least <= a.most }

func (a majorRange) undecided() bool { return a.least < listsSince && a.most >= listsSince }

func requiredMajors(terraform *hclsyntax.Block) majorRange {
	result := anyMajor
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
			result = result.and(allowedBy(constraint))
		}
	}
	return result
}

func lockedMajor(lock *file) majorRange {
	for _, block := range lock.body.Blocks {
		if len(block.Labels) == 1 && isHelmProvider(block.Labels[0]) {
			version, _ := constant(attribute(block.Body, "version"))
			return allowedBy(version)
		}
	}
	return anyMajor
}

func isHelmProvider(address string) bool {
	return strings.HasSuffix(address, "hashicorp/helm") || strings.HasSuffix(address, "opentofu/helm")
}

var versionConstraint = regexp.MustCompile(`^\s*(~>|[<>]=?|=?)\s*v?(\d{1,6})((?:\.\d+)*)`)

func allowedBy(constraint string) majorRange {
	m := versionConstraint.FindStringSubmatch(constraint)
	if m == nil {
		return anyMajor
	}
	operator, rest := m[1], m[3]
	major, _ := strconv.Atoi(m[2])                  // It is all digits.
	anyLaterMajor := operator == "~>" && rest == "" // "~> 2" allows 3, and "~> 2.0" does not.
	switch {
	case operator == ">" || operator == ">=" || anyLaterMajor:
		return majorRange{major, anyMajor.most}
	case operator == "<" && strings.Trim(rest, ".0") == "":
		return majorRange{0, major - 1}
	case operator == "<" || operator == "<=":
		return majorRange{0, major}
	}
	return majorRange{major, major}
}
