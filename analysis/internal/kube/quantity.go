package kube

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Kubernetes computes with quantities exactly, which takes minutes on one like 1e-999999999.
const (
	maxExponent       = 999
	maxQuantityLength = 1000
)

// quantityPattern is what controller-gen writes into a CRD for a quantity.
const quantityPattern = `^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$`

var (
	quantityRegexp = lazyregexp.New(quantityPattern)
	errOutOfRange  = errors.New("the quantity is out of range")
)

// ParseQuantity returns the exact number that Kubernetes reads from s.
// It refuses exponents so large that reading them would take minutes.
func ParseQuantity(s string) (*big.Rat, error) {
	if outOfRange(s) {
		return nil, errOutOfRange
	}
	q, err := resource.ParseQuantity(s)
	if err != nil {
		return nil, err
	}
	n, ok := new(big.Rat).SetString(q.AsDec().String())
	if !ok {
		return nil, errOutOfRange
	}
	return n, nil
}

// suffixOf returns what follows the number in a quantity: "Gi" of "1.5Gi".
func suffixOf(quantity string) string { return strings.TrimLeft(quantity, "+-.0123456789") }

// outOfRange reports whether s looks like a quantity, but one too costly to compute with.
func outOfRange(s string) bool {
	suffix := suffixOf(s)
	if len(s)-len(suffix) > maxQuantityLength {
		return true
	}
	if !strings.HasPrefix(suffix, "e") && !strings.HasPrefix(suffix, "E") {
		return false
	}
	exponent, _ := strconv.ParseInt(suffix[1:], 10, 64) // 0 if malformed, clamped if too long
	return exponent > maxExponent || exponent < -maxExponent
}

// quantity judges a string or number in a field that holds a quantity.
func (c *checker) quantity(v any, f format) {
	text, isText := v.(string)
	if !isText {
		text = fmt.Sprint(v)
	}
	if f == quantityFormat {
		// The decoder trims the JSON text, in which tabs and line breaks are escapes.
		text = strings.TrimFunc(text, func(r rune) bool { return unicode.Is(unicode.Zs, r) })
	}
	violation := values.Violation{Kind: values.BadQuantity, Quantity: true, Bytes: countsBytes(c.root, c.path)}
	n, err := ParseQuantity(text)
	switch {
	case f == quantityFormat && errors.Is(err, errOutOfRange):
		violation.Detail = "is far out of range for a quantity"
	case f == quantityFormat && err != nil, f == quantityPatternFormat && !quantityRegexp.MatchString(text):
		violation.Detail = "must be a quantity such as 2, 0.5 or 250m"
		if violation.Bytes {
			violation.Detail = "must be a quantity such as 256Mi, 4Gi or 100M"
		}
	case err == nil:
		violation.Kind, violation.Harmless = values.OddQuantity, true
		violation.Detail = cmp.Or(oddQuantityDetail(text, n, violation.Bytes), wrongScaleDetail(text, n, c.path))
	}
	if violation.Detail != "" {
		c.report(v, violation)
	}
}

// oddQuantityDetail says why a quantity that parses cannot be what was meant, or returns "".
func oddQuantityDetail(text string, n *big.Rat, bytes bool) string {
	suffix := suffixOf(text)
	number := strings.TrimSuffix(text, suffix)
	switch {
	case !strings.ContainsAny(number, "0123456789"):
		return "has no number, so it counts as zero"
	case !bytes || n.Sign() <= 0:
		return ""
	case suffix == "m":
		return "counts thousandths of a byte, as m means milli"
	case !n.IsInt():
		return "is not a whole number of bytes"
	}
	return ""
}

// wrongScaleDetail says why a container's resource is off by orders of magnitude, or returns "":
//
//	limits: {cpu: 500M, memory: 512}
func wrongScaleDetail(text string, n *big.Rat, path values.Path) string {
	list, suffix := path.Parent().Key(), suffixOf(text)
	if n.Sign() <= 0 || !isResourceList(list) {
		return ""
	}
	const tinyMemory = 1 << 16 // runtimes need several MiB
	isMemoryLimit := path.Key() == "memory" && list == "limits"
	switch {
	case path.Key() == "cpu" && strings.IndexAny(suffix, "MGT") == 0:
		return "counts millions of cores or more, as " + suffix + " is a suffix for sizes"
	case isMemoryLimit && suffix == "" && n.Cmp(big.NewRat(tinyMemory, 1)) < 0:
		return "counts bytes, as it has no suffix"
	}
	return ""
}

// isResourceList reports whether a field of this name maps resources to quantities.
func isResourceList(field string) bool { return field == "limits" || field == "requests" }

// countsBytes reports whether the quantity at path in root is an amount of memory or storage.
func countsBytes(root any, path values.Path) bool {
	name := path.Key()
	if name == "averageValue" { // the target of an autoscaler, beside the name of its resource
		target, _ := values.Get(root, path.Parent().Parent().Child("name"))
		name, _ = target.(string)
	}
	// A quota has keys such as limits.memory and gold.storageclass.storage.k8s.io/requests.storage.
	if _, quota, ok := strings.Cut(name, ".storageclass.storage.k8s.io/"); ok {
		name = quota
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "requests."), "limits.")
	switch name {
	case "memory", "storage", "ephemeral-storage", "sizeLimit":
		return path.Parent().Key() != "maxLimitRequestRatio"
	}
	return strings.HasPrefix(name, "hugepages-")
}
