package config_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

const complete = `version: 1
kubeVersion: 1.30
helmVersion: 4
releases:
  - {name: web, namespace: shop, chart: ./web, version: 1.2.x, values: [a.yaml], set: [a=1], setString: [b=2], kubeVersion: "v1.34.1", helmVersion: 3}
fleets:
  - {each: envs/<env>/, except: [envs/old], name: web-<env>, chart: ./web, values: [a.yaml, {optional: envs/<env>/b.yaml}]}
crds: [crds/]
schemas:
  - {chart: web, versions: ">=2.0.0", file: web.json}
overrides:
  - files: [legacy]
    rules: {unread-key: hint}
  - keys: [extra.**, "*.image.tag", "env[*].name", "**.labels"]
    rules: {unread-key: off}
rules:
  unread-key: error
exclude: ["./vendor/**", "*.tmp.yaml"]
`

var root, _ = filepath.Abs("project")

func read(text string) *values.Node { return yamldoc.Parse([]byte(text)).Documents[0].Root }

func parse(text string) *config.Config {
	return config.Parse(source.Files{}, filepath.Join(root, config.FileName), read(text), source.Boundary{root})
}

func editorSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../../editors/vscode/schemas/valuesls.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSettings(t *testing.T) {
	c := parse(complete)
	got := []any{len(c.Findings), c.KubeVersion, c.HelmVersion, c.CRDs, c.Schemas, len(c.RuleNames), c.Releases[0].Version}
	want := []any{
		0, "1.30", 4, []string{filepath.Join(root, "crds")},
		[]config.Schema{{Chart: "web", Versions: ">=2.0.0", File: filepath.Join(root, "web.json")}}, 3, "1.2.x",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for file, want := range map[string]bool{"vendor/a/values.yaml": true, "a.tmp.yaml": true, "env/a.tmp.yaml": false, "values.yaml": false} {
		if c.Excludes(filepath.Join(root, file)) != want {
			t.Errorf("Excludes(%s) is not %v", file, want)
		}
	}
}

func TestSeverity(t *testing.T) {
	c := parse(complete)
	for _, test := range []struct{ rule, file, key, want string }{
		{"other", "values.yaml", "a", ""},
		{"unread-key", "values.yaml", "", "error"},
		{"unread-key", "legacy/old/values.yaml", "a", "hint"},
		{"unread-key", "legacy/values.yaml", "extra", "off"},
		{"unread-key", "values.yaml", "web.image.tag.below", "off"},
		{"unread-key", "values.yaml", "image.tag", "error"},
		{"unread-key", "values.yaml", "env[2].name", "off"},
		{"unread-key", "values.yaml", "a.b.labels.c", "off"},
	} {
		if got := c.Severity(test.rule, filepath.Join(root, test.file), values.ParsePath(test.key)); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	schema := editorSchema(t)
	for _, test := range []struct {
		text, at, says, suggestion string
		passesSchema               bool
	}{
		{text: "version: 2\nfuture: 1", at: "2", says: "only version 1"},
		{text: "rule: {}", at: "rule", says: "did you mean", suggestion: "rules"},
		{text: "rules: {a: warn}", at: "warn", says: "a severity is", suggestion: "warning"},
		{text: "rules: [a]", at: "rules", says: "must be a map"},
		{text: "helmVersion: [3]", at: "helmVersion", says: "3 or 4"},
		{text: "kubeVersion: latest", at: "latest", says: "1.34"},
		{text: "crds: a.yaml", at: "a.yaml", says: "must be a list"},
		{text: "releases: [{name: a}]", at: "name: a", says: `releases[0] needs "chart"`},
		{text: "releases: [{chrt: a}]", at: "chrt", says: "did you mean", suggestion: "chart"},
		{text: "releases: [{chart: a, set: [{a: 1}]}]", at: "a: 1", says: "must be a string"},
		{text: "releases: [{chart: a, values: [{optinal: b}]}]", at: "optinal", says: "did you mean", suggestion: "optional"},
		{text: "fleets: [{chart: a}]", at: "chart: a", says: `fleets[0] needs "each"`},
		{text: "fleets: [{chart: a, each: envs/*.yaml}]", at: "envs/*.yaml", says: "give a name"},
		{text: "fleets: [{chart: a, each: <a>/<b.yaml}]", at: "<a>/<b.yaml", says: "give a name", passesSchema: true},
		{text: "fleets: [{chart: a, each: ../<env>}]", at: "../<env>", says: "outside", passesSchema: true},
		{text: "fleets: [{chart: a, each: /<env>}]", at: "/<env>", says: "must start at", passesSchema: true},
		{text: "fleets: [{chart: a, each: <env>, values: [<evn>.yaml]}]", at: "<evn>.yaml", says: "each has no <evn>", passesSchema: true},
		{text: "fleets: [{chart: a, each: <env>, name: <envs>}]", at: "<envs>", says: "did you mean <env>?", passesSchema: true},
		{text: "crds: [../a]", at: "../a", says: "outside", passesSchema: true},
		{text: "exclude: ['a[']", at: "'a['", says: "pattern", passesSchema: true},
		{text: "schemas: [{chart: a, file: b, versions: new}]", at: "new", says: "range", passesSchema: true},
	} {
		t.Run(test.text, func(t *testing.T) {
			problems := parse(test.text).Findings
			if len(problems) != 1 {
				t.Fatalf("got %+v, want one problem", problems)
			}
			p, suggestion := problems[0], ""
			for _, s := range p.Suggestions {
				suggestion += s.Edits[p.File][0].Text
			}
			at := strings.Trim(test.text[p.Start:p.End], "{}")
			if at != test.at || !strings.Contains(p.Message, test.says) || suggestion != test.suggestion {
				t.Errorf("got %+v on %q", p, at)
			}
			if err := schema.Validate(read(test.text).Value); (err == nil) != test.passesSchema {
				t.Errorf("the editors' schema says: %v", err)
			}
		})
	}
}

func TestOverrideWithBrokenFilterHoldsForNothing(t *testing.T) {
	if got := parse("overrides: [{file: [a], rules: {r: off}}]").Severity("r", filepath.Join(root, "b"), nil); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestFleetWithAMistakeHasNoReleases(t *testing.T) {
	if c := parse("fleets: [{chart: a, each: <env>, skip: [common]}, {chart: b, each: <env>}]"); len(c.Fleets) != 1 || c.Fleets[0].Chart.Text != "b" {
		t.Errorf("got %+v", c.Fleets)
	}
}

// The parser names its settings when it meets an unknown one, so the two lists can be compared.
func TestEditorSchemaHasTheParsersSettings(t *testing.T) {
	schema := editorSchema(t)
	if err := schema.Validate(read(complete).Value); err != nil {
		t.Error(err)
	}
	levels := map[string]*jsonschema.Schema{"zzz: 1": schema}
	for _, list := range []string{"releases", "fleets", "schemas", "overrides"} {
		levels[list+": [{zzz: 1}]"] = schema.Properties[list].Items.(*jsonschema.Schema)
	}
	for text, s := range levels {
		want := "here are " + strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", ")
		if got := parse(text).Findings[0].Message; !strings.HasSuffix(got, want) {
			t.Errorf("the parser says %q, the schema %q", got, want)
		}
	}
}
