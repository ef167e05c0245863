package analysis

import (
	"math/big"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	amountAndSuffix = lazyregexp.New(`^([\d.]+)([A-Za-z]+)$`)
	sizeKey         = lazyregexp.New(`(?i)mem|storage|size|disk|hugepages|capacity`)
)

// meaning spells a quantity out, or returns "" for any other value.
func meaning(in *instance.Instance, path values.Path, value any) string {
	text, _ := value.(string)
	match := amountAndSuffix.FindStringSubmatch(text)
	if match == nil || in.IsSecret(path) {
		return ""
	}
	for _, entry := range in.SchemaEntries(path) {
		if entry.Syntax != nil {
			return meaningInOwnSyntax(match[1], match[2], entry.Syntax)
		}
	}
	amount, err := kube.ParseQuantity(text)
	switch {
	case err != nil:
		return ""
	case strings.Contains(strings.ToLower(path.Key()), "cpu"), path.Parent().Key() == "cpu":
		return text + " = " + groupDigits(amount) + " cores"
	case countsBytes(path.Key(), match[2]):
		return text + " = " + groupDigits(amount) + " bytes"
	}
	return ""
}

// countsBytes goes by the key too, since by itself 5m may as well be minutes, and 4G a setting for Java.
func countsBytes(key, suffix string) bool {
	switch {
	case strings.HasSuffix(suffix, "i"):
		return true
	case suffix == "m":
		return key == "memory" || key == "storage"
	}
	return sizeKey.MatchString(key)
}

func meaningInOwnSyntax(digits, suffix string, syntax *schema.Syntax) string {
	amount, isNumber := new(big.Rat).SetString(digits)
	factor := syntax.Suffixes[suffix]
	if !isNumber || factor == nil {
		return ""
	}
	text := digits + suffix + " = " + groupDigits(amount.Mul(amount, factor))
	if syntax.Bytes {
		return text + " bytes"
	}
	return text
}

func groupDigits(amount *big.Rat) string {
	whole, fraction, _ := strings.Cut(amount.FloatString(9), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}
