package analysis_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis"
)

var update = flag.Bool("update", false, "rewrite what the tests expect, in testdata/rules and docs/rules.md")

// casesDir has a folder of cases for each rule. Its README.md describes their format.
const casesDir = "../testdata/rules"

// earlierPrefix marks a file as it was at the revision that the case is compared with.
const earlierPrefix = "before/"

// The sections of a case that are not files.
const (
	optionsSection     = "options"
	diagnosticsSection = "want diagnostics"
	fixSection         = "want after fix"
	unsafeFixSection   = "want after fix --unsafe"
)

func TestRules(t *testing.T) {
	// Starting a worker and loading the chart take most of a case's time,
	// so the cases that only override the shop chart take turns in a few workspaces.
	shops := make(chan *project, runtime.GOMAXPROCS(0))
	for range cap(shops) {
		shops <- newProject(t, nil, analysis.Options{})
	}
	for _, rule := range analysis.Rules() {
		t.Run(rule.Code, func(t *testing.T) {
			t.Parallel()
			for _, c := range readCases(t, rule.Code) {
				t.Run(c.name, func(t *testing.T) {
					t.Parallel()
					if !c.onlyOverridesShop() {
						testCase(t, c, c.open(t))
						return
					}
					shop := <-shops
					defer func() { shops <- shop }()
					shop.t = t
					shop.edit(override, c.files[override])
					testCase(t, c, shop)
				})
			}
		})
	}
}

func testCase(t *testing.T, c *ruleCase, p *project) {
	got := c.run(p)
	if reported := got.reports(c.code); reported == c.quiet() {
		t.Errorf("reports %s: %t, want %t", c.code, reported, !reported)
	}
	if n := len(got.report.Diagnostics); c.name == "example" && n != 1 {
		t.Errorf("an example has one diagnostic, but this has %d", n)
	}

	text := c.format(p, got)
	if *update {
		if err := os.WriteFile(c.path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if text != c.text {
		t.Errorf("the outcome has changed; if that is right, run with -update:\n%s", udiff.Unified(c.path, "now", c.text, text))
	}

	if got.fixed != got.text {
		wantSettled(p, c.Check, got.fixed, false)
	}
	if got.fixedUnsafely != got.text {
		wantSettled(p, c.Check, got.fixedUnsafely, true)
	}
}

// wantSettled checks that fixing a fixed text changes nothing more.
func wantSettled(p *project, file, fixed string, unsafe bool) {
	p.t.Helper()
	p.edit(file, fixed)
	if again := p.fixAll(file, unsafe); again != fixed {
		p.t.Errorf("a second fix (unsafe: %t) changes more:\n%s", unsafe, udiff.Unified("once", "twice", fixed, again))
	}
}

func TestEveryRuleHasCases(t *testing.T) {
	var codes []string
	for _, rule := range analysis.Rules() {
		codes = append(codes, rule.Code)
		cases := readCases(t, rule.Code)
		if !slices.ContainsFunc(cases, func(c *ruleCase) bool { return c.name == "example" }) {
			t.Errorf("%s has no example.txtar", rule.Code)
		}
		if !slices.ContainsFunc(cases, (*ruleCase).quiet) {
			t.Errorf("%s has no near miss, named quiet-*.txtar", rule.Code)
		}
	}
	entries, err := os.ReadDir(casesDir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains(codes, entry.Name()) {
			t.Errorf("the cases in %s never run, as no rule has that code", entry.Name())
		}
	}
}

// ruleCase is one archive in casesDir.
type ruleCase struct {
	caseOptions
	code, name string
	path, text string
	input      txtar.Archive // without the expected sections
	files      map[string]string
	earlier    map[string]string // nil unless it has a revision
}

// caseOptions is the options section of a case.
type caseOptions struct {
	analysis.Options
	Check string // the file to check, by default the first
}

func (c *ruleCase) quiet() bool { return strings.HasPrefix(c.name, "quiet-") }

func (c *ruleCase) onlyOverridesShop() bool {
	return len(c.input.Files) == 1 && c.input.Files[0].Name == override
}

func readCases(t testing.TB, code string) (cases []*ruleCase) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(casesDir, code, "*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		cases = append(cases, readCase(t, code, strings.TrimSuffix(filepath.Base(path), ".txtar")))
	}
	return cases
}

func readCase(t testing.TB, code, name string) *ruleCase {
	t.Helper()
	c := &ruleCase{code: code, name: name, path: filepath.Join(casesDir, code, name+".txtar"), files: map[string]string{}}
	text, err := os.ReadFile(c.path)
	if err != nil {
		t.Fatal(err)
	}
	c.text, c.input = string(text), *txtar.Parse(text)
	if len(bytes.TrimSpace(c.input.Comment)) == 0 {
		t.Fatalf("%s does not say what it shows", c.path)
	}
	c.input.Files = slices.DeleteFunc(c.input.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want ") })
	for _, f := range c.input.Files {
		if name, isEarlier := strings.CutPrefix(f.Name, earlierPrefix); isEarlier {
			if c.earlier == nil {
				c.earlier = map[string]string{}
			}
			c.earlier[name] = string(f.Data)
		} else if f.Name != optionsSection {
			c.files[f.Name] = string(f.Data)
			c.Check = cmp.Or(c.Check, f.Name)
		} else if err := yaml.UnmarshalStrict(f.Data, &c.caseOptions); err != nil {
			t.Fatalf("%s: %v", c.path, err)
		}
	}
	return c
}

// open writes the case's files into a new workspace.
func (c *ruleCase) open(t testing.TB) *project {
	t.Helper()
	p := newProject(t, c.files, c.Options)
	if c.earlier != nil {
		p.commitWith(c.earlier)
	}
	return p
}

// outcome is what valuesls makes of the checked file.
type outcome struct {
	report *analysis.Report
	quick  []analysis.Diagnostic
	fixes  [][]analysis.Fix // for each diagnostic, without the one that ignores it

	text, fixed, fixedUnsafely string
}

func (o outcome) reports(code string) bool {
	return slices.ContainsFunc(o.report.Diagnostics, func(d analysis.Diagnostic) bool { return d.Rule == code })
}

// run checks and fixes the case's file, and leaves the workspace as it was.
func (c *ruleCase) run(p *project) outcome {
	p.t.Helper()
	o := outcome{quick: p.Snapshot().Quick(p.path(c.Check)), report: p.check(c.Check), text: p.text(c.Check)}
	for _, d := range o.report.Diagnostics {
		o.fixes = append(o.fixes, slices.DeleteFunc(p.fixes(d), func(f analysis.Fix) bool { return f.Ignore }))
	}
	o.fixed, o.fixedUnsafely = p.fixAll(c.Check, false), p.fixAll(c.Check, true)
	return o
}

// format returns the text of the case that expects an outcome.
func (c *ruleCase) format(p *project, o outcome) string {
	archive := txtar.Archive{Comment: c.input.Comment, Files: slices.Clone(c.input.Files)}
	add := func(section, text string) {
		archive.Files = append(archive.Files, txtar.File{Name: section, Data: []byte(text)})
	}
	add(diagnosticsSection, formatReport(p, o))
	if o.fixed != o.text {
		add(fixSection, o.fixed)
	}
	if o.fixedUnsafely != o.fixed {
		add(unsafeFixSection, o.fixedUnsafely)
	}
	return string(txtar.Format(&archive))
}

func formatReport(p *project, o outcome) string {
	var out strings.Builder
	for i, d := range o.report.Diagnostics {
		fmt.Fprintf(&out, "%s: %s %s: %s\n", formatLocation(p, d.Location), d.Severity, d.Rule, d.Message)
		if facts := diagnosticFacts(d, o.quick); len(facts) > 0 {
			fmt.Fprintf(&out, "  %s\n", strings.Join(facts, "; "))
		}
		for _, related := range d.Related {
			fmt.Fprintf(&out, "  see %s: %s\n", formatLocation(p, related.Location), related.Message)
		}
		for _, fix := range o.fixes[i] {
			out.WriteString(formatFix(p, fix, d.Path))
		}
	}
	if o.report.Partial {
		out.WriteString("The check is partial.\n")
	}
	if o.report.Fetchable {
		out.WriteString("Something can be fetched.\n")
	}
	return p.relative(out.String())
}

func diagnosticFacts(d analysis.Diagnostic, quick []analysis.Diagnostic) (facts []string) {
	if d.Key != "" {
		facts = append(facts, "key "+d.Key)
	}
	if len(d.Releases) > 0 {
		facts = append(facts, "releases "+strings.Join(d.Releases, ", "))
	}
	if d.Sensitive {
		facts = append(facts, "sensitive")
	}
	if slices.ContainsFunc(quick, func(q analysis.Diagnostic) bool { return q.Rule == d.Rule && q.Location == d.Location }) {
		facts = append(facts, "quick")
	}
	return facts
}

// formatFix lists the lines that a fix changes, and names their file if it is not the checked one.
func formatFix(p *project, fix analysis.Fix, checked string) string {
	var out strings.Builder
	out.WriteString("  ")
	if fix.Preferred {
		out.WriteString("preferred ")
	}
	if fix.Safe {
		out.WriteString("safe ")
	}
	fmt.Fprintf(&out, "fix: %s\n", fix.Title)

	var paths []string
	for _, edit := range fix.Edits {
		paths = append(paths, edit.Path)
	}
	for _, path := range slices.Compact(paths) {
		name := p.relative(path)
		if path != checked {
			fmt.Fprintf(&out, "    in %s\n", name)
		}
		before := p.text(name)
		diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, p.applied(name, fix.Edits)), 0)
		if err != nil {
			p.t.Fatal(err)
		}
		signs := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}
		for _, hunk := range diff.Hunks {
			for _, line := range hunk.Lines {
				fmt.Fprintf(&out, "    %s%s\n", signs[line.Kind], strings.TrimSuffix(line.Content, "\n"))
			}
		}
	}
	return out.String()
}

// formatLocation gives "file:line:column-line:column". Both count from 1, and the end is exclusive.
func formatLocation(p *project, at analysis.Location) string {
	name := p.relative(at.Path)
	text := p.text(name)
	position := func(offset int) string {
		before := text[:offset]
		line := before[strings.LastIndexByte(before, '\n')+1:]
		return fmt.Sprintf("%d:%d", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
	}
	return fmt.Sprintf("%s:%s-%s", filepath.ToSlash(name), position(at.Start), position(at.End))
}
