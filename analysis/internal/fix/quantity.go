package fix

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	amountAndUnit = lazyregexp.New(`^\s*(\d[\d.,_]*|\.\d+)\s*([A-Za-z]*)\s*$`)
	binaryUnit    = lazyregexp.New(`(?i)^[kmgtpe]ib?$`)
	sizeUnit      = lazyregexp.New(`(?i)^([kmgtpe]b?|(kilo|mega|giga|tera)(bytes?)?|megs?|gigs?)$`)
	coresUnit     = lazyregexp.New(`(?i)^(cores?|cpus?|vcpu)$`)
)

// binaryPrefixes lists the prefixes of the powers of 1024, from the first.
const binaryPrefixes = "KMGTPE"

// quantity is one that the user may have meant.
type quantity struct {
	amount, suffix string
	certain        bool // there is no other reading
}

func (q quantity) String() string { return q.amount + q.suffix }

func toQuantity(p trace.Problem, v instance.Value) (suggestions []finding.Suggestion) {
	match := amountAndUnit.FindStringSubmatch(v.AsTyped())
	if match == nil {
		return nil
	}
	amount, unit, violation := match[1], match[2], p.Violation
	meant := quantitiesFor(amount, unit, violation.Bytes)
	if p.HasOwnSyntax() && len(meant) > 0 {
		return inOwnSyntax(v, meant[0], p.Schema.Syntax)
	}
	isOdd := violation.Kind == values.OddQuantity
	switch {
	case isOdd && violation.Bytes && unit == "":
		meant = withBinaryUnit(amount)
	case isOdd && !violation.Bytes && strings.HasPrefix(unit, "M"):
		meant = []quantity{{amount: amount, suffix: "m"}} // cpu: 500M
	}
	for _, q := range meant {
		if violation.Bytes && (isOdd || !q.certain) {
			q = inWholeBytes(q)
		}
		if q.String() != v.AsTyped() {
			suggestions = append(suggestions, set(v, q.String(), finding.Other, q.certain && !isOdd))
		}
	}
	return suggestions
}

// quantitiesFor returns what an amount and a unit would be in Kubernetes' syntax.
func quantitiesFor(amount, unit string, bytes bool) []quantity {
	certain := !strings.Contains(amount, ",")
	amount = withoutCommas(strings.ReplaceAll(amount, "_", ""))
	prefix := strings.ToUpper(unit[:min(len(unit), 1)])
	_, err := kube.ParseQuantity(amount + unit)
	isValid := err == nil
	// For a CPU, an M of any kind is a slip for milli. For bytes, an m is a slip for mega.
	meansMilli, meansMega := !bytes && prefix == "M", bytes && unit == "m"
	switch {
	case binaryUnit.MatchString(unit) && (isValid || !meansMilli):
		return []quantity{{amount, prefix + "i", certain}}
	case isValid && !meansMega:
		return []quantity{{amount, unit, certain}}
	case meansMilli:
		return []quantity{{amount: amount, suffix: "m"}}
	case sizeUnit.MatchString(unit):
		return []quantity{{amount: amount, suffix: prefix + "i"}, {amount: amount, suffix: strings.Replace(prefix, "K", "k", 1)}}
	case isBaseUnit(unit, bytes):
		return []quantity{{amount, "", certain}}
	}
	return nil
}

var groupedDigits = lazyregexp.New(`^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)

// withoutCommas reads the comma of 1,024 as a separator of thousands, and that of 1,5 as a decimal point.
func withoutCommas(amount string) string {
	if groupedDigits.MatchString(amount) {
		return strings.ReplaceAll(amount, ",", "")
	}
	return strings.ReplaceAll(amount, ",", ".")
}

// isBaseUnit reports whether a unit is the one that a bare number has: "512 bytes", "2 cores".
func isBaseUnit(unit string, bytes bool) bool {
	if bytes {
		return unit == "B" || strings.EqualFold(unit, "bytes")
	}
	return coresUnit.MatchString(unit)
}

// withBinaryUnit guesses the unit of a bare amount of memory: 512 is likely Mi, and 2 is likely Gi.
func withBinaryUnit(amount string) []quantity {
	const smallestInMi = 32
	meant := []quantity{{amount: amount, suffix: "Mi"}, {amount: amount, suffix: "Gi"}}
	if n, _ := strconv.ParseFloat(amount, 64); n < smallestInMi {
		slices.Reverse(meant)
	}
	return meant
}

// inWholeBytes rounds a binary quantity with a fraction of a byte up to the next smaller unit: 1.2Gi gives 1229Mi.
func inWholeBytes(q quantity) quantity {
	amount, err := kube.ParseQuantity(q.String())
	if err != nil || amount.IsInt() || !binaryUnit.MatchString(q.suffix) {
		return q
	}
	n, _ := strconv.ParseFloat(q.amount, 64)
	smaller := ""
	if i := strings.IndexByte(binaryPrefixes, q.suffix[0]); i > 0 {
		smaller = binaryPrefixes[i-1:i] + "i"
	}
	return quantity{amount: fmt.Sprintf("%.0f", math.Ceil(n*1024)), suffix: smaller}
}

// inOwnSyntax suggests a quantity with one of an application's own suffixes, or else as a plain number.
func inOwnSyntax(v instance.Value, q quantity, syntax *schema.Syntax) (suggestions []finding.Suggestion) {
	wanted, err := kube.ParseQuantity(q.String())
	amount, ok := new(big.Rat).SetString(q.amount)
	if err != nil || !ok {
		return nil
	}
	for _, suffix := range syntax.Ordered() {
		sameAmount := new(big.Rat).Mul(amount, syntax.Suffixes[suffix]).Cmp(wanted) == 0
		sameLetter := suffix != "" && q.suffix != "" && strings.EqualFold(suffix[:1], q.suffix[:1])
		if sameAmount || sameLetter {
			suggestions = append(suggestions, set(v, q.amount+suffix, finding.Other, sameAmount && q.certain))
		}
	}
	if n, exact := exactAmount(q.String()); exact && len(suggestions) == 0 {
		suggestions = append(suggestions, set(v, Number(v, n), finding.Other, q.certain))
	}
	return suggestions
}

// exactAmount returns a quantity as a plain number, if a values file can hold it without loss.
func exactAmount(text string) (float64, bool) {
	amount, err := kube.ParseQuantity(text)
	if err != nil || !amountAndUnit.MatchString(text) {
		return 0, false
	}
	n, _ := amount.Float64()
	again, ok := new(big.Rat).SetString(strconv.FormatFloat(n, 'f', -1, 64))
	return n, ok && again.Cmp(amount) == 0
}

// addSuffix suggests a plain number as the same quantity with a suffix: 500m for a CPU of 0.5, or 1Gi for 1073741824.
func addSuffix(v instance.Value) []finding.Suggestion {
	n, ok := values.Float(v.Value)
	if !ok || n <= 0 || n > maxExact {
		return nil
	}
	text := ""
	if cpuKey.MatchString(v.Path.Key()) {
		text = fmt.Sprintf("%.0fm", n*1000)
	}
	for i, rest := 0, n; math.Mod(rest, 1024) == 0; i++ {
		if rest /= 1024; i > 0 {
			text = fmt.Sprintf("%.0f%ci", rest, binaryPrefixes[i])
		}
	}
	if back, exact := exactAmount(text); !exact || back != n {
		return nil
	}
	return []finding.Suggestion{set(v, text, finding.AddSuffix, true)}
}
