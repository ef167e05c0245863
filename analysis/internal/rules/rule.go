// Package rules turns what is known of a release into findings, each with the
// changes that might mend it. Rules see releases and intents, never a host's syntax.
package rules

import (
	"strings"
	"sync"

	"github.com/valuesls/valuesls/docs"
)

// Severity says what will happen to the release.
type Severity int

// The severities, numbered as in LSP.
const (
	Error Severity = iota + 1
	Warning
	Information
	Hint
)

// Severities maps the names that settings and docs use.
var Severities = map[string]Severity{"error": Error, "warning": Warning, "information": Information, "hint": Hint}

// The rule codes. They are permanent, and each has a section in docs/rules.md.
const (
	YAMLSyntax      = "yaml-syntax"
	needsString     = "needs-string"
	needsNumber     = "needs-number"
	needsInteger    = "needs-integer"
	needsBoolean    = "needs-boolean"
	numberKind      = "number-kind"
	WrongShape      = "wrong-shape"
	invalidQuantity = "invalid-quantity"
	invalidChoice   = "invalid-choice"
	invalidValue    = "invalid-value"
	UnknownField    = "unknown-field"
	MissingValue    = "missing-value"
	Conflict        = "conflicting-values"
	chartRefuses    = "chart-refuses"
	templateError   = "template-error"
	brokenManifest  = "broken-manifest"

	unreadKey       = "unread-key"
	retypedScalar   = "retyped-scalar"
	decimalMode     = "decimal-mode"
	truthyString    = "truthy-string"
	swallowedValue  = "swallowed-value"
	lostQuotes      = "lost-quotes"
	foreignTemplate = "foreign-template"
	shadowedValue   = "shadowed-value"
	oddQuantity     = "odd-quantity"
	duplicateKey    = "duplicate-key"
	extraDocument   = "extra-document"
	mergeKey        = "merge-key"
	notNull         = "not-null"
	keptDefault     = "kept-default"
	literalTemplate = "literal-template"
	keptNull        = "kept-null"

	looseNumber   = "loose-number"
	bareQuantity  = "bare-quantity"
	fragileNumber = "fragile-number"
	unusedDefault = "unused-default"

	noChart           = "no-chart"
	missingChart      = "missing-chart"
	missingDependency = "missing-dependency"
	uncheckedSchema   = "unchecked-schema"
	ChartError        = "chart-error"
	LimitReached      = "limit-reached"
	missingFile       = "missing-file"
	invalidConfig     = "invalid-config"
)

// Page is a rule's section of the manual.
type Page struct {
	Code, Summary string
	Severity      Severity // the usual one
	Markdown      string
}

// Pages returns every rule's section. One starts "### code", then "*severity.* Summary".
var Pages = sync.OnceValue(func() (pages []Page) {
	for _, section := range strings.Split(docs.Rules, "\n### ")[1:] {
		section, _, _ = strings.Cut(section, "\n## ")
		code, body, _ := strings.Cut(section, "\n\n*")
		severity, body, _ := strings.Cut(body, ".* ")
		summary, _, _ := strings.Cut(body, "\n")
		pages = append(pages, Page{code, summary, Severities[strings.ToLower(severity)], "# " + strings.TrimSpace(section) + "\n"})
	}
	return pages
})
