package subject

import (
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Inline writes a value as YAML on one line.
func Inline(v any) string {
	var items []string
	switch v := v.(type) {
	case values.Map:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, yamldoc.Key(key)+": "+Inline(v[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	case []any:
		for _, item := range v {
			items = append(items, Inline(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return yamldoc.Scalar(v)
}

// Brief is like [Inline], but cuts a long value short.
func Brief(v any) string {
	const most = 80
	text := Inline(v)
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "..."
	}
	return text
}

// Show is like [Brief] for a value at path, with its secrets hidden.
func (s *Subject) Show(path values.Path, v any) string {
	const mostEntries = 12
	if table, ok := v.(values.Map); ok && len(table) > mostEntries {
		return fmt.Sprintf("a map of %d keys", len(table))
	}
	return Brief(s.Masked(path, v))
}

// Masked returns the value at path with its secrets hidden.
func (s *Subject) Masked(path values.Path, v any) any {
	switch v := v.(type) {
	case values.Map:
		masked := make(values.Map, len(v))
		for key, item := range v {
			masked[key] = s.Masked(path.Child(key), item)
		}
		return masked
	case []any:
		masked := make([]any, len(v))
		for i, item := range v {
			masked[i] = s.Masked(path.Child(i), item)
		}
		return masked
	}
	if values.Truthy(v) && v != true && s.Sensitive(path) {
		return Hidden
	}
	return v
}

var (
	suffixed = regexp.MustCompile(`^([\d.]+)([A-Za-z]+)$`)
	sizeKey  = regexp.MustCompile(`(?i)mem|storage|size|disk|hugepages|capacity`)
)

// Meaning spells a quantity out, or returns "" for any other value.
func (s *Subject) Meaning(path values.Path, v any) string {
	text, _ := v.(string)
	match := suffixed.FindStringSubmatch(text)
	if match == nil || s.Sensitive(path) {
		return ""
	}
	amount, err := kube.ParseQuantity(text)
	for _, entry := range s.Described(path) {
		if n, ok := new(big.Rat).SetString(match[1]); ok && entry.Syntax != nil {
			if factor := entry.Syntax.Suffixes[match[2]]; factor != nil {
				return text + " = " + amountText(n.Mul(n, factor), map[bool]string{true: " bytes"}[entry.Syntax.Bytes])
			}
			return ""
		}
	}
	// By itself 5m may as well be minutes, and 4G a setting for Java.
	switch key := path.Key(); {
	case err != nil:
	case strings.Contains(strings.ToLower(key), "cpu") || path.Parent().Key() == "cpu":
		return text + " = " + amountText(amount, " cores")
	case strings.HasSuffix(text, "i") || sizeKey.MatchString(key) && (match[2] != "m" || key == "memory" || key == "storage"):
		return text + " = " + amountText(amount, " bytes")
	}
	return ""
}

func amountText(amount *big.Rat, unit string) string {
	whole, fraction, _ := strings.Cut(amount.FloatString(9), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".") + unit
}
