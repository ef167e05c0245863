package language

import (
	"strconv"
	"strings"

	"github.com/VictoriaMetrics/metricsql"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	promQLString = lazyregexp.New("\"(?:[^\"\\\\\n]|\\\\.)*\"|'[^'\n]*'|`[^`]*`|#.*")
	// logQL matches a pipeline or line filter. Loki's rules have the form of Prometheus', also as a PrometheusRule.
	logQL = lazyregexp.New(`\||\}\s*![=~>]\s*(""|ip\()`)
	// macro matches what MetricsQL expands, which can take any time.
	macro = lazyregexp.New(`(?i)\b(with|ru|ttf)\s*\(`)
	// experimental matches the syntax that Prometheus has behind feature flags, and MetricsQL lacks.
	experimental = lazyregexp.New(`\b(anchored|smoothed|limit_ratio)\b|\[[^\]]*[-+*/^%(][^\]]*\]|[<>]/`)
	unparsed     = lazyregexp.New(`unparsed data(?: left)?: (".*")$`)

	promQLWordings = []wording{
		{"invalid regexp", "a label's regular expression is malformed"},
		{"closing quote", "a quote is left open"},
		{"string literal", "a backslash starts no valid escape"},
		{`unexpected token ""`, endsEarly},
		{"StringExpr", "a label's value lacks its quotes"},
		{"labelFilter", "a label matcher is malformed"},
		{"duration", "a duration is malformed"},
		{"unparsed data left", "more text follows its end, as when an operator or opening bracket is missing"},
	}
)

// parsePromQL uses the parser of MetricsQL, which takes more than Prometheus does.
func parsePromQL(text string) *Fault {
	if len(text) > maxExpression || strings.TrimSpace(text) == "" || macro.MatchString(text) {
		return nil
	}
	_, err := metricsql.Parse(text)
	if err == nil {
		return nil
	}
	// Each of the two has functions that the other lacks.
	isUnknownFunction := strings.HasPrefix(err.Error(), "unsupported function")
	if bare := promQLString.ReplaceAllString(text, `""`); isUnknownFunction || logQL.MatchString(bare) || experimental.MatchString(bare) {
		return nil
	}
	fault := &Fault{Language: PromQL, Reason: reasonFor(err.Error(), promQLWordings, "an operand, operator or bracket is out of place")}
	if match := unparsed.FindStringSubmatch(err.Error()); match != nil {
		rest, _ := strconv.Unquote(match[1])
		fault.Line = lineAt(text, len(text)-len(rest))
	}
	return fault
}
