package analysis_test

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

var example = regexp.MustCompile("(?s)^(.*?```(\\w+) ?(\\S*)\n(.*?)```\n)(.*?)(\n## .*)?$")

// TestRulesManual runs the first code block of each rule's section, and checks all that follows it.
func TestRulesManual(t *testing.T) {
	const manual = "../docs/rules.md"
	text, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	sections := strings.Split(string(text), "\n### ")
	for i, section := range sections {
		code, _, _ := strings.Cut(section, "\n")
		if m := example.FindStringSubmatch(section); m != nil && i > 0 {
			t.Run(code, func(t *testing.T) {
				got := runExample(t, code, m[2], cmp.Or(m[3], override), m[4])
				if sections[i] = m[1] + got + m[6]; got != m[5] && !*update {
					t.Errorf("the manual is out of date (-manual +now):\n%s", gocmp.Diff(m[5], got))
				}
			})
		}
	}
	if *update {
		if err := os.WriteFile(manual, []byte(strings.Join(sections, "\n### ")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func runExample(t *testing.T, code, language, file, text string) string {
	p := newProject(t, nil, analysis.Options{})
	p.write(file, text)
	found := p.check(file).Diagnostics
	if len(found) != 1 || found[0].Rule != code {
		t.Fatalf("want one %s, got %+v", code, p.summary(file))
	}
	d, fixed := found[0], ""
	out := fmt.Sprintf("\n```text\nline %d: %s: %s\n", source.LineNumber([]byte(text), d.Start), d.Severity, d.Message)
	for _, fix := range p.fixes(d) {
		if !fix.Ignore {
			out += map[bool]string{true: "safe fix: ", false: "fix: "}[fix.Safe] + fix.Title + "\n"
		}
		if fix.Preferred {
			fixed = p.applied(file, fix.Edits)
		}
	}
	if out += "```\n"; fixed == "" {
		return out
	}
	p.edit(file, fixed)
	for _, left := range p.check(file).Diagnostics {
		t.Errorf("after the fix: %s", left.Message)
	}
	return out + "\n```" + language + "\n" + fixed + "```\n"
}

func TestEveryRuleHasAPage(t *testing.T) {
	var documented []string
	for _, rule := range analysis.Rules() {
		if documented = append(documented, rule.Code); rule.Severity == 0 || rule.Summary == "" {
			t.Errorf("%s lacks its severity or summary", rule.Code)
		}
	}
	file, err := parser.ParseFile(token.NewFileSet(), "internal/rules/rule.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	codes := 0
	ast.Inspect(file, func(n ast.Node) bool {
		if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
				code, _ := strconv.Unquote(literal.Value)
				if codes++; !slices.Contains(documented, code) {
					t.Errorf("docs/rules.md has no section on %s", code)
				}
			}
		}
		return true
	})
	if codes == 0 {
		t.Error("found no rule codes")
	}
}
