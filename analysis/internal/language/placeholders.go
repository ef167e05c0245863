package language

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var placeholderForms = []string{
	`\{\{.*?\}\}+`,                     // Go templates, Jinja and Grafana's legends
	`[$%#@]+\{[^{}\n]*\}#?`,            // ${X}, Logstash's %{x} and Ruby's #{x}
	`\$+\([^()\n]*\)`,                  // Kubernetes' $(X)
	`\$+\w+(\{[^{}\n]*\})?`,            // nginx's $status and Grafana's $__env{X}
	`\{(\$|env\.)[^{}\n]*\}`,           // Caddy
	`%\(\w+\)\w|%%?\w+%%?|%[sdv]\b`,    // printf and its kin
	`@\w+@|\b__\w+__\b`,                // what a script replaces with sed
	`<[A-Za-z][^<>\s"]*>|<%=.*?%>`,     // <path:secret#key> and ERB
	`\(\([\w./-]+\)\)`,                 // Concourse and BOSH
	`\bref\+\w+://\S+|\bvault:[^\s"]+`, // vals and Bank-Vaults
}

const (
	// grafanaVariable is a table's header in TOML.
	grafanaVariable = `\[\[ *\.?[A-Za-z_][\w.: ]*\]\]`
	// capitals are a word for sed to replace, in a language that has no bare words.
	capitals = `\b[A-Z][A-Z0-9_]{2,}\b`
)

func anyPlaceholderOr(forms ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join(append(forms, placeholderForms...), "|"))
	})
}

var placeholders = map[Name]func() *regexp.Regexp{
	JSON:   anyPlaceholderOr(grafanaVariable, capitals),
	YAML:   anyPlaceholderOr(grafanaVariable),
	TOML:   anyPlaceholderOr(capitals),
	PromQL: anyPlaceholderOr(grafanaVariable),
}

var (
	controlStatement = lazyregexp.New(`(\{\{|\[\[)-? *(if|range|with|define|#\w+) |\{%[- ]|<%[- ]`)
	quoted           = lazyregexp.New(`"(?:[^"\\\n]|\\.)*"`)
)

// isTemplate reports whether another program decides on the structure of the text, and not just on some values.
// A statement in quotes is a part of a string, as in the summary of an alert.
func isTemplate(text string, language Name) bool {
	if controlStatement.MatchString(quoted.ReplaceAllString(text, "")) {
		return true
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		at := placeholders[language]().FindStringIndex(line)
		standsAlone := at != nil && at[0] == 0 && at[1] == len(line)
		continuesBelow := strings.Contains(line, "{{") && !strings.Contains(line, "}}")
		if standsAlone || continuesBelow {
			return true
		}
	}
	return false
}

// fillPlaceholders puts a number in the place of each placeholder, as that is a value and a key in most
// languages. The numbers differ, so that no key repeats.
func fillPlaceholders(text string, language Name) string {
	n := 0
	return placeholders[language]().ReplaceAllStringFunc(text, func(string) string {
		n++
		return strconv.Itoa(n)
	})
}

// hasBarePlaceholder reports a placeholder outside quotes, which may stand for more than a value.
func hasBarePlaceholder(line string, language Name) bool {
	return placeholders[language]().MatchString(quoted.ReplaceAllString(line, `""`))
}
