package analysis_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// TestManual writes docs/rules.md from the rules and their examples. The text above the first group is kept.
func TestManual(t *testing.T) {
	t.Parallel()
	const manual = "../docs/rules.md"
	text, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	head, _, _ := strings.Cut(string(text), "\n## ")
	page.WriteString(head)
	for _, group := range rules.Groups {
		writeParagraphs(&page, "## "+group.Title, group.Intro)
		for _, rule := range group.Rules {
			writeRule(t, &page, rule)
		}
	}
	if *update {
		if err := os.WriteFile(manual, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if page.String() != string(text) {
		t.Errorf("the manual is stale; run with -update:\n%s", udiff.Unified(manual, "now", string(text), page.String()))
	}
}

func writeParagraphs(page *strings.Builder, paragraphs ...string) {
	for _, paragraph := range paragraphs {
		if paragraph != "" {
			page.WriteString("\n" + paragraph + "\n")
		}
	}
}

func writeRule(t *testing.T, page *strings.Builder, rule *check.Rule) {
	severity := rule.Severity.String()
	writeParagraphs(page, "### "+rule.Code, fmt.Sprintf("*%s%s.* %s", strings.ToUpper(severity[:1]), severity[1:], rule.Summary))

	c := readCase(t, rule.Code, "example")
	p := c.open(t)
	got := c.run(p)
	d := got.report.Diagnostics[0]
	output := fmt.Sprintf("line %d: %s: %s\n", source.LineNumber([]byte(got.text), d.Start), d.Severity, p.relative(d.Message))
	for _, fix := range got.fixes[0] {
		if fix.Safe {
			output += "safe "
		}
		output += "fix: " + fix.Title + "\n"
	}
	for _, file := range c.input.Files {
		if name, isEarlier := strings.CutPrefix(file.Name, earlierPrefix); isEarlier {
			writeParagraphs(page, "At the revision, `"+name+"` held:", codeBlock(name, false, string(file.Data)))
		} else if file.Name != optionsSection {
			writeParagraphs(page, codeBlock(file.Name, file.Name != override, string(file.Data)))
		}
	}
	writeParagraphs(page, "```text\n"+output+"```")
	if i := slices.IndexFunc(got.fixes[0], func(f analysis.Fix) bool { return f.Preferred }); i >= 0 {
		if fixed := p.applied(c.Check, got.fixes[0][i].Edits); fixed != "" {
			writeParagraphs(page, codeBlock(c.Check, false, fixed))
		}
	}
	writeParagraphs(page, rule.Doc)
}

func codeBlock(file string, named bool, text string) string {
	language := strings.TrimPrefix(filepath.Ext(file), ".")
	switch {
	case language == "tf":
		language = "hcl"
	case strings.Contains(file, "/templates/"):
		language = "gotemplate"
	}
	block := "```" + language + "\n" + text + "```"
	if named {
		return "In `" + file + "`:\n\n" + block
	}
	return block
}

// TestEveryRuleHasItsFile finds a rule that was written, but not added to the groups.
func TestEveryRuleHasItsFile(t *testing.T) {
	paths, err := filepath.Glob("internal/rules/*.go")
	if err != nil {
		t.Fatal(err)
	}
	var declaring, listed []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for range strings.Count(string(text), "= &check.Rule{") {
			declaring = append(declaring, filepath.Base(path))
		}
	}
	for _, rule := range analysis.Rules() {
		listed = append(listed, strings.ReplaceAll(rule.Code, "-", "")+".go")
		if rule.Severity == 0 || rule.Summary == "" {
			t.Errorf("%s lacks its severity or summary", rule.Code)
		}
	}
	if slices.Sort(listed); !slices.Equal(declaring, listed) {
		t.Errorf("the files that declare a rule are\n%v\nbut the groups call for\n%v", declaring, listed)
	}
}
