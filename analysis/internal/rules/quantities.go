package rules

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	amountAndUnit = regexp.MustCompile(`^\s*(\d[\d.,_]*|\.\d+)\s*([A-Za-z]*)\s*$`)
	binaryUnit    = regexp.MustCompile(`(?i)^[kmgtpe]ib?$`)
	sizeUnit      = regexp.MustCompile(`(?i)^([kmgtpe]b?|(kilo|mega|giga|tera)(bytes?)?|megs?|gigs?)$`)
)

// binaryPrefixes lists the prefixes of the powers of 1024, from the first.
const binaryPrefixes = "KMGTPE"

// spelling is a quantity that the user may have meant.
type spelling struct {
	text  string
	exact bool // there is no other reading
}

// spellings returns what text would be in Kubernetes' syntax.
func spellings(text string, bytes bool) []spelling {
	match := amountAndUnit.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	amount, unit := strings.NewReplacer(",", ".", "_", "").Replace(match[1]), match[2]
	exact, prefix := !strings.Contains(match[1], ","), strings.ToUpper(unit[:min(len(unit), 1)])
	_, err := kube.ParseQuantity(amount + unit)
	switch lower := strings.ToLower(unit); {
	case binaryUnit.MatchString(unit) && (bytes || prefix != "M" || err == nil):
		return []spelling{{amount + prefix + "i", exact}}
	case err == nil && (!bytes || unit != "m"):
		return []spelling{{amount + unit, exact}}
	case sizeUnit.MatchString(unit) && (bytes || prefix != "M"):
		return []spelling{{text: amount + prefix + "i"}, {text: amount + strings.Replace(prefix, "K", "k", 1)}}
	case bytes && (unit == "B" || lower == "bytes"), !bytes && slices.Contains([]string{"core", "cores", "cpu", "cpus", "vcpu"}, lower):
		return []spelling{{amount, exact}}
	case !bytes && prefix == "M":
		return []spelling{{text: amount + "m"}}
	}
	return nil
}

// smallestInMi is the bare number of memory below which Gi is the likelier unit.
const smallestInMi = 32

func (e *exam) quantities(s site, r refusal) (proposals []Proposal) {
	if t := values.TypeOf(s.Value); t != values.String && !t.Numeric() {
		return nil
	}
	if r.syntax != nil {
		return e.inOwnSyntax(s, r)
	}
	candidates := spellings(s.typed(), r.Bytes)
	if match := amountAndUnit.FindStringSubmatch(s.typed()); match != nil && r.Kind == values.OddQuantity {
		if r.Bytes && match[2] == "" {
			candidates = []spelling{{text: match[1] + "Mi"}, {text: match[1] + "Gi"}}
			if n, _ := values.Float(s.Value); n < smallestInMi {
				slices.Reverse(candidates)
			}
		} else if !r.Bytes && strings.HasPrefix(match[2], "M") {
			candidates = []spelling{{text: match[1] + "m"}}
		}
	}
	for _, meant := range candidates {
		if whole, ok := wholeBytes(meant.text); ok && r.Bytes && (r.Kind == values.OddQuantity || !meant.exact) {
			meant = spelling{text: whole}
		}
		if meant.text != s.typed() {
			proposals = append(proposals, e.setting(s, meant.text, meant.exact && r.Kind == values.BadQuantity))
		}
	}
	return proposals
}

// wholeBytes rounds a binary quantity with a fraction of a byte up to the next smaller unit.
func wholeBytes(text string) (string, bool) {
	amount, err := kube.ParseQuantity(text)
	match := amountAndUnit.FindStringSubmatch(text)
	if err != nil || match == nil || amount.IsInt() || !binaryUnit.MatchString(match[2]) {
		return "", false
	}
	n, _ := strconv.ParseFloat(match[1], 64)
	smaller := ""
	if i := strings.IndexByte(binaryPrefixes, match[2][0]); i > 0 {
		smaller = binaryPrefixes[i-1:i] + "i"
	}
	return fmt.Sprintf("%.0f%s", math.Ceil(n*1024), smaller), true
}

// inOwnSyntax proposes the quantity with one of an application's own suffixes, or as a plain number.
func (e *exam) inOwnSyntax(s site, r refusal) (proposals []Proposal) {
	candidates := spellings(s.typed(), r.Bytes)
	if len(candidates) == 0 {
		return nil
	}
	meant := candidates[0]
	match := amountAndUnit.FindStringSubmatch(meant.text)
	wanted, err := kube.ParseQuantity(meant.text)
	amount, ok := new(big.Rat).SetString(match[1])
	if err != nil || !ok {
		return nil
	}
	for _, suffix := range r.syntax.Ordered() {
		same := new(big.Rat).Mul(amount, r.syntax.Suffixes[suffix]).Cmp(wanted) == 0
		if same || suffix != "" && match[2] != "" && strings.EqualFold(suffix[:1], match[2][:1]) {
			proposals = append(proposals, e.setting(s, match[1]+suffix, same && meant.exact))
		}
	}
	if n, exact := exactAmount(meant.text); exact && len(proposals) == 0 {
		proposals = append(proposals, e.setting(s, s.number(n), meant.exact))
	}
	return proposals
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

// fromNumber proposes a plain number as the same quantity with a suffix.
func (e *exam) fromNumber(s site) []Proposal {
	n, ok := values.Float(s.Value)
	if !ok || n <= 0 || n > maxExact {
		return nil
	}
	text := ""
	if cpuKey.MatchString(s.path.Key()) {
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
	return []Proposal{e.setting(s, text, true).naming(needsString, "needs a suffix:")}
}

// bareQuantities suggests quotes for a number in a quantity field, which some CRDs would refuse.
func (e *exam) bareQuantities() {
	for s := range e.effective() {
		if _, isNumber := s.Value.(float64); !isNumber || s.Style != values.Plain || !decimal.MatchString(s.Text) {
			continue
		}
		if strings.Contains(s.path.Key(), "/") {
			continue // a count of devices, such as example.com/gpu, is written bare by everyone
		}
		ending := strings.ToLower(s.path.Parent().Key() + s.path.Key())
		field, ok := e.holder(s, s.Value, func(key string) bool { return strings.Contains(ending, strings.ToLower(key)) },
			func(about kube.Field) bool { return about.Quantity && slices.Contains(about.Types, values.String) })
		if !ok {
			continue
		}
		if types := e.Types(s.path); types == nil || slices.Contains(types, values.String) {
			e.report(s, s.Range, Finding{
				Rule: bareQuantity, Severity: Hint, Related: e.readBy(s.path, field.Object.File),
				Message:   fmt.Sprintf("%s is a quantity in %s; in quotes it also passes CRDs that take only strings", e.show(s), fieldName(field)),
				Proposals: []Proposal{e.setting(s, s.Text, true)},
			})
		}
	}
}
