package terraform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// formatWidth matches a verb of format with a width or precision of many digits.
var formatWidth = lazyregexp.New(`%[-+# 0\d.\[\]]*\d{4}`)

// mayBeTooLarge reports a call that could take far more time or memory than its arguments do. It is not made.
func mayBeTooLarge(name string, args []*value) bool {
	if slices.ContainsFunc(args, holdsHugeNumber) && slices.Contains(readsNumbers, name) {
		return true
	}
	textOf := func(i int) string {
		if i >= len(args) {
			return ""
		}
		s, _ := text(args[i].Value)
		return s
	}
	total, longest, combinations := 0.0, 1.0, 1.0
	for _, v := range args {
		total, longest = total+float64(v.size), max(longest, float64(len(v.items)))
		combinations *= float64(max(len(v.items), 1))
	}
	var size float64
	switch name {
	case "setproduct":
		size = combinations * float64(len(args)) * itemSize * itemSize
	case "distinct": // It compares each item with each other.
		size = longest * longest
	case "join":
		size = total / itemSize * float64(len(textOf(0)))
	case "indent":
		width, _ := strconv.ParseFloat(textOf(0), 64) // What is no number is refused by the function.
		size = width * float64(1+strings.Count(textOf(1), "\n"))
	case "replace":
		matches := strings.Count(textOf(0), textOf(1))
		if strings.HasPrefix(textOf(1), "/") && len(textOf(1)) > 1 {
			matches = len(textOf(0)) + 1
		}
		size = float64(matches) * float64(len(textOf(2)))
	case "regex", "regexall":
		size = float64(len(textOf(0))) * float64(len(textOf(1)))
	case "format", "formatlist":
		const widest = 1000
		if formatWidth.MatchString(textOf(0)) {
			return true
		}
		size = float64(1+strings.Count(textOf(0), "%")) * max(total, widest)
		if name == "formatlist" {
			size *= longest
		}
	case "parseint":
		size = float64(len(textOf(0))) * float64(len(textOf(0)))
	}
	return size > maxSize
}

// readsNumbers lists the functions that may take a string as a number.
var readsNumbers = []string{"abs", "ceil", "chunklist", "element", "floor", "format", "formatlist", "indent", "log", "max", "min", "pow", "range", "signum", "slice", "substr", "sum"}

// hugeNumber matches a string that would take long to convert to a number and back.
var hugeNumber = lazyregexp.New(`^[-+]?[\d.]+[eEpP][-+]?\d{6,}$`)

func spellsHugeNumber(v *value) bool {
	isKnownString := v.IsKnown() && !v.IsNull() && v.Type() == cty.String
	return isKnownString && hugeNumber.MatchString(v.AsString())
}

func holdsHugeNumber(v *value) bool {
	return spellsHugeNumber(v) || slices.ContainsFunc(v.items, func(it item) bool { return spellsHugeNumber(it.value) })
}

// isHuge reports a number whose digits would take long to write out, such as 1e999999999.
func isHuge(number cty.Value) bool {
	const maxExponent = 1000
	exponent := number.AsBigFloat().MantExp(nil)
	return max(exponent, -exponent) > maxExponent || number.AsBigFloat().IsInf()
}
