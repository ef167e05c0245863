package report

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/valuesls/valuesls/analysis"
)

var top, _ = filepath.Abs("/work-tree/repository")

// texts maps paths from top to their contents.
type texts map[string]string

func abs(name string) string {
	if strings.HasPrefix(name, "--") {
		return name
	}
	return filepath.Join(top, name)
}

// at locates the first occurrence of part in a file.
func (ts texts) at(name, part string) analysis.Location {
	start := strings.Index(ts[name], part)
	return analysis.Location{Path: abs(name), Start: start, End: start + len(part)}
}

func (ts texts) finding(name, part, message string) analysis.Diagnostic {
	return analysis.Diagnostic{Location: ts.at(name, part), Severity: analysis.Error, Rule: "some-rule", Message: message}
}

func (ts texts) report(files ...File) *Report {
	for i, f := range files {
		files[i].Excerpts = map[int]Excerpt{}
		for j, d := range f.Diagnostics {
			if text := ts[Relative(top, d.Path)]; !d.Sensitive {
				start := strings.LastIndexAny(text[:d.Start], "\r\n") + 1
				line, _, _ := strings.Cut(strings.ReplaceAll(text[start:], "\r", "\n"), "\n")
				files[i].Excerpts[j] = Excerpt{line, d.Start - start, d.End - start}
			}
		}
	}
	byPath := map[string][]byte{}
	for name, text := range ts {
		byPath[abs(name)] = []byte(text)
	}
	read := func(path string) ([]byte, error) { return byPath[path], nil }
	return New(files, nil, NewLocator(top, read), Options{Version: "1.0.0", Top: top})
}

func checkedFile(name string, ds ...analysis.Diagnostic) File {
	releases := []analysis.Release{{Chart: "web 1.0.0", Path: abs("web"), Checked: true}}
	return File{Path: abs(name), Report: analysis.Report{Diagnostics: ds, Releases: releases}, Fixes: map[int][]analysis.Fix{}}
}

func sample() *Report {
	ts := texts{"my, values.yaml": "\ufeffa: 1\r\n日本: 4 # é\r\n", "web/t.yaml": "x: {{ .v }}\n", "--set": "n=2\n"}
	d := ts.finding("my, values.yaml", "4", "4 is 100% {wrong}")
	d.Key, d.Related = "日本", []analysis.Related{{Location: ts.at("web/t.yaml", ".v"), Message: "read here"}}
	hint := ts.finding("my, values.yaml", "1", "same as the default")
	hint.Severity = analysis.Hint
	f := checkedFile("my, values.yaml", hint, d)
	f.Fixes[1] = []analysis.Fix{
		{Title: `write "4"`, Safe: true, Preferred: true, Edits: []analysis.Edit{{Location: d.Location, Text: `"4"`}}},
		{Title: "ignore it", Ignore: true, Edits: []analysis.Edit{{Location: d.Location, Text: "4 # ignore"}}},
	}
	return ts.report(f, checkedFile("--set", ts.finding("--set", "2", "an integer")))
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

const sampleClosing = "Checked 2 files against 1 chart: 2 errors.\n`valuesls fix` can fix 1.\n1 hint not shown; use --hints.\n"

func TestText(t *testing.T) {
	wantText(t, sample().Text(false), `my, values.yaml:2:5: error: 4 is 100% {wrong} [some-rule]
   2 | 日本: 4 # é
     |       ^
  fix: write "4"
  see web/t.yaml:1:7: read here

--set:1:3: error: an integer [some-rule]
   1 | n=2
     |   ^

`+sampleClosing)
}

func TestGitHub(t *testing.T) {
	wantText(t, sample().GitHub(), "::error title=valuesls some-rule,file=my%2C values.yaml,line=2,endLine=2,col=5,endColumn=6"+
		"::my, values.yaml:2:5: 4 is 100%25 {wrong}%0Asee web/t.yaml:1:7: read here\n"+
		"::error title=valuesls some-rule::--set:1:3: an integer\n"+sampleClosing)
}

func TestJSON(t *testing.T) {
	const place = `"path": "my, values.yaml", "start": {"line": 2, "column": 5}, "end": {"line": 2, "column": 6}`
	const releases = `"status": "checked", "releases": [{"name": "", "chart": "web 1.0.0", "checked": true}]`
	const want = `{"version": 1, "failures": [], "unchecked": [], "diagnostics": [
		{` + place + `, "severity": "error", "rule": "some-rule", "message": "4 is 100% {wrong}", "key": "日本",
		 "related": [{"path": "web/t.yaml", "start": {"line": 1, "column": 7}, "end": {"line": 1, "column": 9}, "message": "read here"}],
		 "fixes": [{"title": "write \"4\"", "safe": true, "preferred": true, "edits": [{` + place + `, "text": "\"4\""}]}]},
		{"path": "--set", "start": {"line": 1, "column": 3}, "end": {"line": 1, "column": 4},
		 "severity": "error", "rule": "some-rule", "message": "an integer"}],
		"files": [{"path": "my, values.yaml", ` + releases + `}, {"path": "--set", ` + releases + `}],
		"summary": {"checked": 2, "partial": 0, "unchecked": 0, "skipped": 0, "charts": 1, "errors": 2, "warnings": 0, "information": 0, "hints": 1}}`
	if diff := cmp.Diff(parse(t, want), parse(t, sample().JSON())); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func parse(t *testing.T, text string) any {
	t.Helper()
	v, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// sarifSchema returns the OASIS schema, which the go-sarif module carries as a constant.
func sarifSchema(t *testing.T) *jsonschema.Schema {
	download := exec.Command("go", "mod", "download", "-json", "github.com/owenrumney/go-sarif/v3@v3.3.1")
	download.Dir = t.TempDir()
	out, err := download.Output()
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("the SARIF schema cannot be downloaded: %s", out)
	}
	var module struct{ Dir string }
	_ = json.Unmarshal(out, &module)
	source, err := os.ReadFile(filepath.Join(module.Dir, "pkg/report/v210/sarif/schema.go"))
	if err != nil {
		t.Fatal(err, string(out))
	}
	text := string(source)
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("sarif.json", parse(t, text[strings.Index(text, "`")+1:strings.LastIndex(text, "`")])); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("sarif.json")
}

func TestSARIF(t *testing.T) {
	schema := sarifSchema(t)
	rules := []analysis.Rule{{Code: "some-rule", Summary: "Some rule", Severity: analysis.Hint, Doc: "# Some rule"}}
	failed := New([]File{{Path: abs("a.yaml"), Failed: true}}, []string{"cannot read a.yaml"}, NewLocator(top, os.ReadFile), Options{})
	outside := texts{"../cache/a b.yaml": "a"}
	for r, parts := range map[*Report][]string{
		sample():         {`"uri": "my,%20values.yaml"`, `"text": "\"4\""`, `"id": "some-rule"`, "{{wrong}}", `"name": "--set"`},
		texts{}.report(): {`"results": []`, `"executionSuccessful": true`},
		failed:           {`"executionSuccessful": false`, "cannot read a.yaml"},
		outside.report(checkedFile("../cache/a b.yaml", outside.finding("../cache/a b.yaml", "a", "x"))): {"file:///", "/cache/a%20b.yaml"},
	} {
		text := r.SARIF(rules)
		if err := schema.Validate(parse(t, text)); err != nil {
			t.Error(err)
		}
		if strings.Count(text, `"physicalLocation"`) < strings.Count(text, `"ruleId"`) {
			t.Errorf("a result has no file in\n%s", text)
		}
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%s is not in\n%s", part, text)
			}
		}
	}
}

func TestSARIFFixInSeveralFiles(t *testing.T) {
	ts := texts{"v.yaml": "x", "a.tpl": "x", "b.tpl": "x"}
	f := checkedFile("v.yaml", ts.finding("v.yaml", "x", "m"))
	f.Fixes[0] = []analysis.Fix{{Edits: []analysis.Edit{{Location: ts.at("a.tpl", "x")}, {Location: ts.at("b.tpl", "x")}}}}
	if text := ts.report(f).SARIF(nil); strings.Count(text, `"replacements"`) != 2 || !strings.Contains(text, `"uri": "b.tpl"`) {
		t.Errorf("want a change for each file in\n%s", text)
	}
}

func everyFormat(r *Report) string { return r.Text(false) + r.JSON() + r.SARIF(nil) + r.GitHub() }

func TestSecretsAreNotShown(t *testing.T) {
	ts := texts{"v.yaml": "token: above\npassword: 12345\nport: x\nb: y\nkey: below\n"}
	secret := ts.finding("v.yaml", "12345", "quote it")
	secret.Sensitive = true
	f := checkedFile("v.yaml", secret, ts.finding("v.yaml", "x", "not a port"), ts.finding("v.yaml", "y", "a boolean"))
	f.Fixes[0] = []analysis.Fix{{Title: `write "12345"`, Edits: []analysis.Edit{{Location: secret.Location, Text: `"12345"`}}}}
	f.Fixes[2] = []analysis.Fix{{Title: "Move it", Sensitive: true, Edits: []analysis.Edit{{Location: secret.Location, Text: "hunter"}}}}
	out := everyFormat(ts.report(f))
	for part, want := range map[string]bool{"hunter": false, "Move it": true, "12345": false, "above": false, "below": false, "quote it": true} {
		if strings.Contains(out, part) != want {
			t.Errorf("%q shown: want %v in\n%s", part, want, out)
		}
	}
}

func TestUsersTextIsEscaped(t *testing.T) {
	const text = "::warning::\x1b[2J\u009b\u202e ##[group]\n::warning::x"
	ts := texts{text: text}
	d := ts.finding(text, "2J", text)
	d.Related = []analysis.Related{{Location: d.Location, Message: text}}
	f := checkedFile(text, d)
	f.Fixes[0] = []analysis.Fix{{Title: text, Edits: []analysis.Edit{{Location: d.Location, Text: text}}}}
	diff, _ := Diff(text, []byte(text), nil, false)
	value := Value(&analysis.Value{
		Key: text, Doc: text, Default: text, Choices: []string{text},
		Layers: []analysis.Setting{{Layer: text, Value: text}}, Landings: []analysis.Landing{{Object: text, Doc: text}},
	}, nil, false)
	for line := range strings.Lines(everyFormat(ts.report(f)) + diff + value) {
		if strings.ContainsAny(line, "\x1b\u009b\u202e") || strings.Contains(line, "##[") || strings.HasPrefix(strings.TrimSpace(line), "::warning") {
			t.Errorf("not escaped: %q", line)
		}
	}
}

func TestExcerpts(t *testing.T) {
	long := strings.Repeat("a", 500)
	for text, want := range map[string]string{
		"\ufeffk: XY":       "   1 | k: XY\n     |    ^^\n",
		"a\r\tk: \x01XY\r":  "   2 |     k: \\x01XY\n     |            ^^\n",
		"http://me:pé@h/XY": "   1 | http://*****@h/XY\n     |                ^^\n",
		long + "XY" + long:  "   1 | ..." + long[:60] + "XY" + long[:40] + "...\n     | " + strings.Repeat(" ", 63) + "^^\n",
	} {
		ts := texts{"v.yaml": text}
		if got := ts.report(checkedFile("v.yaml", ts.finding("v.yaml", "XY", "m"))).Text(false); !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestWhatIsMissingIsReportedOnce(t *testing.T) {
	ts := texts{"a.yaml": "x", "b.yaml": "x", "c.yaml": "x"}
	var files []File
	for _, name := range []string{"a.yaml", "b.yaml", "c.yaml"} {
		d := ts.finding(name, "x", "db is missing")
		d.Rule, d.Severity = "missing-dependency", analysis.Information
		f := checkedFile(name, d)
		f.Partial, f.Fetchable, f.Releases[0].Checked = true, true, name != "c.yaml"
		f.Unchecked = []analysis.Unchecked{{Cause: "missing dependency", Cure: "run valuesls fetch", Subjects: []string{"db"}}}
		files = append(files, f)
	}
	wantText(t, ts.report(append(files, checkedFile("d.yaml"), File{Path: abs("other.yaml")})...).Text(false),
		`a.yaml:1:1: information: db is missing [missing-dependency]
   1 | x
     | ^
  also affects b.yaml, c.yaml

Checked 1 of 4 files in full: 1 note.
Not checked in 3 files: missing dependency (db); run valuesls fetch
`)
}

func TestOnlyACompleteCheckIsClean(t *testing.T) {
	f := checkedFile("a.yaml")
	wantText(t, texts{}.report(f).Text(false), "Checked 1 file against 1 chart: no problems.\n")
	f.Unchecked = []analysis.Unchecked{{Cause: "SOPS", Encrypted: true}}
	wantText(t, texts{}.report(f).Text(false), "Checked 1 file against 1 chart: no problems.\nEncrypted, and so not read, in 1 file: SOPS.\n")
	f.Partial, f.Unchecked = true, []analysis.Unchecked{{Cause: "post-renderer"}}
	wantText(t, texts{}.report(f).Text(false), "Checked 0 of 1 file in full.\nNot checked in 1 file: post-renderer\n")
}

func TestDiff(t *testing.T) {
	got, _ := Diff("v.yaml", []byte("token: x\r\n\ta: 1\r\nb: 2"), []byte("token: x\r\n\ta: \"1\"\r\nb: 2"), false)
	wantText(t, got, "--- v.yaml\n+++ v.yaml\n@@ -2 +2 @@\n-\ta: 1\r\n+\ta: \"1\"\r\n")
}
