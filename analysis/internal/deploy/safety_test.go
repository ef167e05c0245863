package deploy_test

import (
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func TestEditsStayWithinTheValues(t *testing.T) {
	const (
		release = "resource \"helm_release\" \"x\" {\n  chart  = \"./chart\"\n  values = [yamlencode(local.all.values)]\n}\n"
		locals  = "locals {\n  all = { name = \"x\", values = { a = 3 } }\n}\n"
	)
	output := func(value string) string { return "output \"o\" {\n  value = " + value + "\n}\n" }
	for _, test := range []struct {
		name, file, text string
		refused          bool
	}{
		{"anchor that the tool's field repeats", "a.yaml", helmRelease(gitChart + "values:\n  a: &n 3\nmaxHistory: *n"), true},
		{"anchor within the values", "a.yaml", helmRelease(gitChart + "values:\n  a: &n 3\n  b: *n"), false},
		{"local of one release", "a.tf", locals + release, false},
		{"local that an output reads", "a.tf", locals + release + output("local.all.values"), true},
		{"whole local that an output reads", "a.tf", locals + release + output("jsonencode(local.all)"), true},
		{"other part of the local", "a.tf", locals + release + output("local.all.name"), false},
		{"local that is read through another", "a.tf", locals + release + "locals {\n  b = local.all\n}\n" + output("local.b"), true},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := open(t, tree{test.file: test.text}, deploy.Options{}).edit(test.file, "a", set("a", "3"))
			equal(t, err != nil, test.refused)
		})
	}
}

// A fix is verified with the releases of its file, so those must include each that a change there can reach.
func TestLocalIsCheckedWithEachReleaseThatReadsIt(t *testing.T) {
	w := open(t, tree{
		"locals.tf": "locals {\n  values = { a = 3 }\n}\n", "a.tf": resource("values = [yamlencode(local.values)]"),
		"b.tf": resource(`values = [local.values.a == 3 ? "b: 1" : "b: 2"]`), "c.tf": resource(`values = ["c: 1"]`),
	}, deploy.Options{})
	equal(t, w.summary("locals.tf"), "chart {'a':3}\nchart {'b':1}")
}

func TestAliasNeverChangesTheToolsField(t *testing.T) {
	w := open(t, tree{"a.yaml": helmRelease(gitChart + "maxHistory: &n 3\nvalues:\n  a: *n")}, deploy.Options{})
	text, err := w.edit("a.yaml", "a", set("a", "3"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, text, helmRelease(gitChart+"maxHistory: &n 3\nvalues:\n  a: \"3\""))
}

func TestEditsReplaceNothingUnknown(t *testing.T) {
	const text = "a:\n  b: ${B}\nc:\n  ${KEY}: 1\n  d: 1\ne: 1\n"
	for _, test := range []struct {
		change  values.Change
		refused bool
	}{
		{set("a", nil), true},
		{set("a.b", 1.0), true},
		{set("a.b.c", 1.0), true},
		{remove("a"), true},
		{remove("c"), true},
		{move("e", "a.b"), true},
		{move("a", "x"), false},
		{set("a.x", 1.0), false},
		{set("c.d", 2.0), false},
	} {
		w := open(t, tree{"values.yaml": text}, deploy.Options{})
		if _, err := w.edit("values.yaml", "e", test.change); (err != nil) != test.refused {
			t.Errorf("%+v: got %v", test.change, err)
		}
	}
}

func TestMovedEntriesKeepTheirComments(t *testing.T) {
	const entries = "  # above\n  - name: a # beside the name\n    # between\n    value: \"1\" # beside the value\n  - name: b\n    value: x\n"
	const inHCL = "set {\n  # above\n  name = \"a\" # beside the name\n  # between\n  value = 1 # beside the value\n}"
	for _, test := range []struct{ file, text string }{
		{"helmfile.yaml", helmfile("set:\n" + entries)},
		{"a.yaml", application("parameters:\n" + entries)},
		{"a.yaml", application("values: |\n  c: 1\nparameters:\n" + entries)},
		{"a.tf", resource(inHCL)},
		{"a.tf", resource(strings.Replace(inHCL, "set {", "set = [{", 1) + "]")},
	} {
		for _, value := range []any{"1", 0.5} {
			w := open(t, tree{test.file: test.text}, deploy.Options{})
			text, err := w.edit(test.file, "a", set("a", value))
			if err != nil {
				t.Errorf("%v, for %v in:\n%s", err, value, test.text)
				continue
			}
			got, _ := values.Get(w.release(test.file).Values(release.Helm3), path("a"))
			equal(t, got, value)
			for _, comment := range []string{"# above", "# beside the name", "# between", "# beside the value"} {
				if strings.Count(text, comment) != 1 {
					t.Errorf("want %q once in:\n%s", comment, text)
				}
			}
		}
	}
}
