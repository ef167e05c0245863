package kube

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Kubernetes computes with quantities exactly, which takes minutes on one like 1e-999999999.
const (
	maxExponent       = 999
	maxQuantityLength = 1000
)

// quantityPattern is what controller-gen writes into a CRD for a quantity.
const quantityPattern = `^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$`

var (
	quantityRegexp = lazyRegexp(quantityPattern)
	errOutOfRange  = errors.New("the quantity is out of range")
)

// lazyRegexp keeps the cost of compiling out of the program's start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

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

// outOfRange reports whether s looks like a quantity, but one too costly to compute with.
func outOfRange(s string) bool {
	suffix := strings.TrimLeft(s, "+-.0123456789")
	if len(s)-len(suffix) > maxQuantityLength {
		return true
	}
	if suffix == "" || suffix[0] != 'e' && suffix[0] != 'E' {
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
	case f == quantityFormat && err != nil, f == quantityPatternFormat && !quantityRegexp().MatchString(text):
		violation.Detail = "must be a quantity such as 2, 0.5 or 250m"
		if violation.Bytes {
			violation.Detail = "must be a quantity such as 256Mi, 4Gi or 100M"
		}
	case err == nil:
		violation.Kind, violation.Harmless, violation.Detail = values.OddQuantity, true, cmp.Or(oddity(text, n, violation.Bytes), wrongScale(text, n, c.path))
	}
	if violation.Detail != "" {
		c.report(v, violation)
	}
}

// oddity says why a quantity that parses cannot be what was meant, or returns "".
func oddity(text string, n *big.Rat, bytes bool) string {
	suffix := strings.TrimLeft(text, "+-.0123456789")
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

// wrongScale says why a container's resource is off by orders of magnitude, or returns "".
func wrongScale(text string, n *big.Rat, path values.Path) string {
	const tinyMemory = 1 << 16 // runtimes need several MiB
	suffix := strings.TrimLeft(text, "+-.0123456789")
	switch block := path.Parent().Key(); {
	case n.Sign() <= 0 || block != "limits" && block != "requests":
	case path.Key() == "cpu" && suffix != "" && strings.ContainsAny(suffix[:1], "MGT"):
		return "counts millions of cores or more, as " + suffix + " is a suffix for sizes"
	case path.Key() == "memory" && block == "limits" && suffix == "" && n.Cmp(big.NewRat(tinyMemory, 1)) < 0:
		return "counts bytes, as it has no suffix"
	}
	return ""
}

// countsBytes reports whether the quantity at path in root is an amount of memory or storage.
func countsBytes(root any, path values.Path) bool {
	name := path.Key()
	if name == "averageValue" { // the target of an autoscaler, beside the name of its resource
		target, _ := values.Get(root, path.Parent().Parent().Child("name"))
		name, _ = target.(string)
	}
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
