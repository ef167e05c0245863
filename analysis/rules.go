package analysis

import (
	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/docs"
)

// Rule is a kind of diagnostic.
type Rule struct {
	Code, Summary string
	Severity      Severity // the usual one
	Doc           string   // its page of the manual, in Markdown
}

// Rules lists all rules.
func Rules() []Rule {
	var all []Rule
	for _, rule := range rules.All() {
		all = append(all, Rule{rule.Code, rule.Summary, Severity(rule.Severity), docs.Rule(rule.Code)})
	}
	return all
}
