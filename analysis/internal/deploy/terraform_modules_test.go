package deploy_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// releaseModule is a module that passes its variables on to a release.
const releaseModule = `variable "values" { default = {} }
variable "set" { default = [] }
resource "helm_release" "this" {
  chart  = "./chart"
  values = [yamlencode(var.values)]
  set    = var.set
}
`

func moduleCall(name, from, arguments string) string {
	return fmt.Sprintf("module %q {\n  source = %q\n  %s\n}\n", name, from, arguments)
}

// terraformInstances describes each release of a file by its instance and values. A "~" marks a branch of a condition.
func (w *workspace) terraformInstances(name string) string {
	var lines []string
	for _, rel := range w.result(name).Releases {
		line := show(rel.Values(release.Helm3))
		if rel.Alternative {
			line = "~ " + line
		} else if rel.Instance != "" {
			line = rel.Instance + ": " + line
		}
		for _, gap := range rel.Gaps(release.Helm3) {
			line += " (" + gap.Name + ")"
		}
		lines = append(lines, line)
	}
	for _, gap := range w.result(name).Gaps {
		lines = append(lines, "("+gap.Name+")")
	}
	return strings.Join(lines, "\n")
}

func TestTerraformInstances(t *testing.T) {
	const (
		input     = "variable \"a\" { default = 0 }\nvariable \"b\" { default = 0 }\n"
		undecided = "variable \"on\" {}\nvariable \"other\" {}\n"
		condition = " (Terraform condition that cannot be worked out)"
	)
	passesInputs := input + resource("values = [yamlencode({ a = var.a, b = var.b })]")
	for _, test := range []struct {
		name, main, want string
		files            tree
	}{
		{
			name: "calls", main: moduleCall("x", "./m", "values = { a = 1 }") + moduleCall("y", "./outer", "a = 2"),
			files: tree{"outer/main.tf": input + moduleCall("z", "../m", "values = { a = var.a, b = var.b }")},
			want:  "module.x: {'a':1}\nmodule.y.module.z: {'a':2,'b':0}",
		},
		{
			name: "for_each and count", main: moduleCall("x", "./m", "for_each = toset([\"q\", \"p\"])\nvalues = { a = each.value }") + resource("count = 2\nvalues = [\"a: ${count.index}\"]"),
			want: "module.x[\"p\"]: {'a':'p'}\nmodule.x[\"q\"]: {'a':'q'}\nhelm_release.x[0]: {'a':0}\nhelm_release.x[1]: {'a':1}",
		},
		{name: "count of zero", main: resource("count = 0")},
		{name: "off by default", main: input + resource("count = var.a"), want: "(release that the defaults of Terraform variables switch off)"},
		{name: "off by choice", main: input + resource("count = var.a"), files: tree{"terraform.tfvars": "a = 0"}},
		{name: "unknown keys", main: undecided + resource("for_each = var.on\nvalues = [\"a: 1\\nb: ${each.key}\"]"), want: "helm_release.x[*]: {'a':1} (Terraform variable)"},
		{
			name: "outputs", main: moduleCall("o", "./out", "a = module.p.b") + moduleCall("p", "./out", "a = module.o.a\nb = 7") + resource("values = [\"a: ${module.p.a}\"]"),
			files: tree{"out/main.tf": input + "output \"a\" { value = var.a }\noutput \"b\" { value = var.b }"}, want: "{'a':7}",
		},
		{
			name: "variable files", main: passesInputs, want: "{'a':3,'b':4}",
			files: tree{"terraform.tfvars": "a = 1\nb = 1", "b.auto.tfvars": "a = 3", "a.auto.tfvars.json": `{"a": 2, "b": 4}`},
		},
		{
			name: "one instance for each other file", main: passesInputs, want: "dev.tfvars: {'a':2,'b':1}\nenvs/prod.tfvars: {'a':3,'b':1}",
			files: tree{"terraform.tfvars": "b = 1", "dev.tfvars": "a = 2", "envs/prod.tfvars": "a = 3", "backend.tfvars": `bucket = "x"`, "m/own.tfvars": "a = 4"},
		},
		{name: "broken variable file", main: passesInputs, files: tree{"terraform.tfvars": "a = ", "x.auto.tfvars": "b = 1"}, want: "{'b':1} (syntax error)"},
		{name: "empty default", main: "variable \"a\" { default = \"\" }\n" + resource(`values = ["a: x${var.a}"]`), want: "{} (Terraform variable)"},
		{
			name: "types", files: tree{"terraform.tfvars": "a = { n = \"1\", s = 2 }\nb = null"}, want: "{'a':{'d':['x'],'n':1,'o':null,'s':'2'},'b':5}",
			main: "variable \"a\" { type = object({ n = number, s = string, o = optional(bool), d = optional(list(string), [\"x\"]) }) }\n" +
				"variable \"b\" {\n  default = 5\n  nullable = false\n}\n" + resource("values = [yamlencode({ a = var.a, b = var.b })]"),
		},
		{
			name: "branches", main: undecided + resource("values = [yamlencode({ a = var.on ? \"x\" : \"y\", b = !var.on ? 1 : 2 })]"),
			want: "{}" + condition + condition + "\n~ {'a':'x','b':2}\n~ {'a':'y','b':1}",
		},
		{
			name: "unrelated conditions never hold together", main: undecided + resource("values = [var.on ? \"a: 1\" : \"\", var.other ? \"b: 1\" : \"\"]"),
			want: "{}" + condition + condition + "\n~ {'a':1}" + condition + "\n~ {}" + condition + "\n~ {'b':1}" + condition + "\n~ {}" + condition,
		},
		{
			name: "nested conditions", main: undecided + resource("values = [var.on ? (var.other ? \"a: 1\" : \"a: 2\") : \"a: 3\"]"),
			want: "{}" + condition + "\n~ {}" + condition + "\n~ {'a':3}\n~ {'a':1}\n~ {'a':2}",
		},
		{
			name: "directive", main: undecided + resource("values = [<<-EOT\n  a: 1\n  %{~ if var.on ~}\n  b: 2\n  %{~ endif ~}\n  c: 3\nEOT\n]"),
			want: "{'a':1,'c':3}" + condition + "\n~ {'a':1,'b':2,'c':3}\n~ {'a':1,'c':3}",
		},
		{name: "condition of count", main: undecided + resource("count = var.on ? 1 : 0\nvalues = [var.on ? \"a: 1\" : \"a: 2\"]"), want: "helm_release.x[0]: {'a':1}"},
		{
			name: "known parts", want: "{'a':1,'b':2,'c':3} (Terraform data source) (attribute of a Terraform resource)",
			main: resource(`values = compact(concat(["a: 1", ""], data.x.y.z, flatten([[yamlencode(merge({ b = 2 }, x.y.z))], "c: 3"])))`),
		},
		{name: "outside the workspace", main: resource(`values = ["a: ${try(file("/etc/hostname"), 1)}", "b: ${fileexists("/etc/hostname")}"]`), want: "{}" + strings.Repeat(" (file that is missing or outside the workspace)", 2)},
		{name: "optional file", main: resource(`values = [try(file("gone.yaml"), "a: 1"), fileexists("gone.yaml") ? file("gone.yaml") : ""]`), want: "{'a':1}"},
		{name: "override file", main: resource("values = [\"a: 1\"]\n" + block("b", "1")), files: tree{"override.tf": "resource \"helm_release\" \"x\" {\n" + block("c", "2") + "\n}"}, want: "{'a':1,'c':2i}"},
		{name: "OpenTofu's twin", main: resource("values = [local.a]"), files: tree{"l.tf": `locals { a = "a: 1" }`, "l.tofu": `locals { a = "a: 2" }`}, want: "{'a':2}"},
		{name: "blocks have no order", main: resource(block("a", "1") + "\n" + block("a", "2")), want: "{}" + strings.Repeat(" (name that several set entries have)", 2)},
		{
			name: "set_wo replaces a list", want: "{'l':[{'b':1i},2i],'m':{'a':1,'b':1i}}",
			main: resource("values = [\"l: [{a: 1}, 1, 1]\\nm: {a: 1}\"]\nset_wo_revision = 1\n" + `set_wo = [{ name = "l[0].b", value = 1 }, { name = "l[1]", value = 2 }, { name = "m.b", value = 1 }]`),
		},
		{
			name: "installed module", main: moduleCall("x", "example/a/b", "values = { a = 1 }"), want: "module.x: {'a':1}",
			files: tree{".terraform/modules/x/main.tf": releaseModule, ".terraform/modules/modules.json": `{"Modules": [{"Key": "x", "Source": "example/a/b", "Dir": ".terraform/modules/x"}]}`},
		},
		{
			name: "mapped module", main: moduleCall("x", "git::https://example.com/team/infra.git//m?ref=v1", "values = { a = 1 }"), want: "module.x: {'a':1}",
			files: tree{".valuesls.yaml": "sources: [{remote: 'git@example.com:team/infra', path: .}]"},
		},
		{name: "module that is not at hand", main: moduleCall("x", "./outer", ""), files: tree{"outer/main.tf": moduleCall("y", "example/release/helm", "")}, want: "(Terraform module that is not at hand)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := tree{"main.tf": test.main, "m/main.tf": releaseModule}
			maps.Copy(files, test.files)
			w := open(t, files, deploy.Options{})
			equal(t, w.terraformInstances("main.tf"), test.want)
			equal(t, w.findings("main.tf"), "")
		})
	}
}

func TestTerraformChoices(t *testing.T) {
	outside := testenv.Tree(t, tree{"a.tfvars": "a = 1\nb = 1", "b.tfvars": "a = 2", "module/main.tf": strings.Replace(releaseModule, "var.values", "merge(var.values, { own = 1 })", 1)})
	w := open(t, tree{
		"main.tf": "variable \"a\" {}\nvariable \"b\" {}\n" + moduleCall("x", "example/a/b", "values = { a = var.a, b = var.b }"), "other.tfvars": "a = 3",
	}, deploy.Options{Choices: tool.Choices{
		VarFiles: []string{outside + "/a.tfvars", outside + "/b.tfvars"}, Sources: config.Sources{{Remote: "example/a/b", Path: outside + "/module"}},
	}})
	equal(t, w.terraformInstances("main.tf"), "module.x: {'a':2,'b':1,'own':1}")
	// No check lists the module's own files, so what stands there is put on the call.
	equal(t, w.whereIs("main.tf", "own"), `main.tf module "x" = main.tf module "x"`)
	if text, err := w.edit("main.tf", "own", set("own", "1")); err == nil {
		t.Errorf("edited the module:\n%s", text)
	}
}

func TestTerraformCalledModuleHasTheReleasesOfItsCallers(t *testing.T) {
	w := open(t, tree{
		"dev/main.tf": moduleCall("x", "../m", "values = yamldecode(file(\"v.yaml\"))"), "dev/v.yaml": "a: 1",
		"prod/main.tf": moduleCall("x", "../m", "values = { a = 2 }"), "m/main.tf": strings.Replace(releaseModule, "./chart", "../chart", 1),
	}, deploy.Options{})
	equal(t, w.targets("."), "dev/main.tf dev/v.yaml m/main.tf prod/main.tf")
	equal(t, w.terraformInstances("m/main.tf"), "dev module.x: {'a':1}\nprod module.x: {'a':2}")
	equal(t, w.result("m/main.tf").Releases[0].ID, w.release("dev/v.yaml").ID)

	w.write("dev/v.yaml", "a: 3")
	w.write("prod/main.tf", "")
	equal(t, w.terraformInstances("m/main.tf"), "dev module.x: {'a':3}")
	w.write("dev/main.tf", "")
	equal(t, w.terraformInstances("m/main.tf"), "{}")
}

func TestTerraformFileThatIsLinkedIntoSeveralRoots(t *testing.T) {
	root := "variable \"a\" {}\n" + strings.Replace(resource("values = [yamlencode({ a = var.a, b = local.b })]"), "./chart", "../chart", 1)
	w := open(t, tree{"common/locals.tf": "locals {\n  b = 2\n}\n", "common/all.tfvars": "a = 1", "dev/main.tf": root, "prod/main.tf": root}, deploy.Options{})
	for _, dir := range []string{"dev", "prod"} {
		for link, target := range map[string]string{"locals.tf": "locals.tf", "all.auto.tfvars": "all.tfvars"} {
			if err := os.Symlink("../common/"+target, w.path(dir+"/"+link)); err != nil {
				t.Skip(err)
			}
		}
	}
	equal(t, w.targets("."), "common/locals.tf dev/all.auto.tfvars dev/main.tf prod/main.tf")
	w.write("common/locals.tf", "locals {\n\n  b = 3\n}\n")
	for file, want := range map[string]string{"common/locals.tf": "b 3", "dev/all.auto.tfvars": "a 1"} {
		key, text, _ := strings.Cut(want, " ")
		releases := w.result(file).Releases
		equal(t, len(releases), 2)
		for _, rel := range releases {
			layer, n := rel.Origin(path(key), release.Helm3)
			equal(t, w.name(n.File)+" "+w.at(n.File, n.Range), file+" "+text)
			if _, err := layer.Edits(set(key, 5.0)); err == nil {
				t.Errorf("%s is edited", file)
			}
		}
	}
}

func TestTerraformNoticesChangedInputs(t *testing.T) {
	w := open(t, tree{
		"main.tf":   resource("for_each = yamldecode(file(\"apps.yaml\"))\nvalues = [templatefile(\"${each.key}.tftpl\", {}), yamlencode(local.more)]"),
		"apps.yaml": "a: 1", "a.tftpl": "a: 1", "b.tftpl": "b: 1",
	}, deploy.Options{})
	equal(t, w.summary("a.tftpl"), "chart {'a':1} ...")
	w.write("new.tf", "locals { more = {} }")
	equal(t, w.summary("a.tftpl"), "chart {'a':1}")
	w.write("a.tftpl", "a: ${1 + 1}")
	equal(t, w.summary("a.tftpl"), "chart {'a':2}")
	w.write("apps.yaml", "b: 1")
	equal(t, w.summary("b.tftpl"), "chart {'b':1}")
	equal(t, w.summary("a.tftpl"), "")
}

// whereIs describes where the key and the value at a path are written.
func (w *workspace) whereIs(name, key string) string {
	w.t.Helper()
	_, n := w.release(name).Origin(path(key), release.Helm3)
	if n == nil {
		w.t.Fatalf("nothing sets %s in %s", key, w.summary(name))
	}
	describe := func(at source.Span) string { return w.name(at.File) + " " + w.at(at.File, at.Range) }
	return describe(n.KeySpan()) + " = " + describe(n.Span())
}

// In each case the value 17 reaches the key k. It is found where it is written, and changed there.
func TestTerraformValuesAreTracedAndEditedWhereTheyAreWritten(t *testing.T) {
	encode := func(e string) string { return resource("values = [yamlencode(" + e + ")]") }
	const variable = "variable \"v\" {}\n"
	for _, test := range []struct {
		name, main, want string
		files            tree
	}{
		{name: "argument", main: moduleCall("x", "./m", "values = { k = 17 }"), want: "main.tf k = main.tf 17"},
		{name: "set argument", main: moduleCall("x", "./m", `set = [{ name = "k", value = "17" }]`), want: `main.tf k = main.tf "17"`},
		{name: "variable file", main: variable + encode("{ k = var.v }"), files: tree{"terraform.tfvars": "v = 17 # why\n"}, want: "main.tf k = terraform.tfvars 17"},
		{name: "variables in JSON", main: variable + encode("var.v"), files: tree{"terraform.tfvars.json": `{"v": {"k": 17}}`}, want: `terraform.tfvars.json "k" = terraform.tfvars.json 17`},
		{name: "optional attribute", main: "variable \"v\" {\n  type = object({ a = optional(any, 17) })\n  default = {}\n}\n" + encode("{ k = var.v.a }"), want: "main.tf k = main.tf 17"},
		{name: "functions", main: encode(`{ k = element(concat([1], values(lookup({ a = { b = 17 } }, "a", {}))), 1) }`), want: "main.tf k = main.tf 17"},
		{name: "set and sort", main: encode(`{ k = sort(toset(["2", "17"]))[0] }`), want: `main.tf k = main.tf "17"`},
		{name: "loop", main: encode(`{ for name, v in merge({ k = 1 }, { k = 17 }) : name => v }`), want: "main.tf k = main.tf 17"},
		{name: "each", main: resource("for_each = { a = { n = \"x\", v = 17 } }\nname = each.value.n\nvalues = [yamlencode({ k = each.value.v })]"), want: "main.tf k = main.tf 17"},
		{name: "template argument", main: resource(`values = [templatefile("t.tftpl", { v = 17 })]`), files: tree{"t.tftpl": "k: ${v}\n"}, want: "t.tftpl k = main.tf 17"},
		{name: "template text", main: resource(`values = [templatefile("t.tftpl", { v = true })]`), files: tree{"t.tftpl": "%{ if v ~}\nk: 17\n%{ endif ~}\n"}, want: "t.tftpl k = t.tftpl 17"},
		{name: "encoded in a template", main: resource(`values = [templatefile("t.tftpl", { v = { k = 17 } })]`), files: tree{"t.tftpl": "a: 1\n${yamlencode(v)}"}, want: "main.tf k = main.tf 17"},
		{name: "decoded", main: encode(`yamldecode(file("c.yaml")).web`), files: tree{"c.yaml": "web:\n  k: 17 # why\n"}, want: "c.yaml k = c.yaml 17"},
		{
			name: "JSON", main: "", want: `main.tf.json k = main.tf.json "17"`,
			files: tree{"main.tf.json": `{"locals": {"a": "17"}, "resource": {"helm_release": {"x": {"chart": "./chart",
				"dynamic": {"set": {"for_each": ["k"], "content": {"name": "${set.value}", "value": "${local.a}"}}}}}}}`},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := tree{"main.tf": test.main, "m/main.tf": releaseModule}
			maps.Copy(files, test.files)
			w := open(t, files, deploy.Options{})
			_, origin, _ := strings.Cut(test.want, " = ")
			file, _, _ := strings.Cut(origin, " ")
			equal(t, w.whereIs(file, "k"), test.want)

			layer, n := w.release(file).Origin(path("k"), release.Helm3)
			to := map[values.Type]any{values.String: "18"}[values.TypeOf(n.Value)]
			if _, isWhole := n.Value.(int64); isWhole {
				to = int64(18)
			} else if to == nil {
				to = 18.0
			}
			edits, err := layer.Edits(set("k", to))
			if err != nil {
				t.Fatal(err)
			}
			equal(t, w.apply(w.path(file), edits), strings.Replace(files[file], "17", "18", 1))
		})
	}
}

func TestTerraformEditsLeaveOtherReadersAlone(t *testing.T) {
	const passes = "variable \"v\" {}\n" + "resource \"helm_release\" \"x\" {\n  chart  = \"./chart\"\n  values = [yamlencode(var.v.values)]\n}\n"
	output := func(e string) string { return "output \"o\" { value = " + e + " }\n" }
	const given = "v = { name = \"x\", values = { a = 3 } }"
	for _, test := range []struct {
		name    string
		files   tree
		refused bool
	}{
		{"variable", tree{"main.tf": passes + output(`lookup(var.v, "name")`), "terraform.tfvars": given}, false},
		{"variable that an output reads", tree{"main.tf": passes + output("var.v.values.a"), "terraform.tfvars": given}, true},
		{"variable that another module gets", tree{"main.tf": passes + moduleCall("o", "example/a/b", "v = var.v"), "terraform.tfvars": given}, true},
		{"variable that a broken file may read", tree{"main.tf": passes, "terraform.tfvars": given, "b.tf": "output {"}, true},
		{"argument", tree{"main.tf": moduleCall("x", "./m", given), "m/main.tf": passes + output("var.v.name")}, false},
		{"argument that the module also reads", tree{"main.tf": moduleCall("x", "./m", given), "m/main.tf": passes + "resource \"a\" \"b\" {\n  c { d = var.v }\n}"}, true},
		{"each that the name reads", tree{"main.tf": resource("for_each = { k = { a = 3 } }\nname = each.value.a\nvalues = [yamlencode(each.value)]")}, true},
		{"decoded value that an output reads", tree{"main.tf": `locals { c = yamldecode(file("c.yaml")) }` + "\n" + resource("values = [yamlencode(local.c)]") + output("local.c.a"), "c.yaml": "a: 3"}, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			layer, _ := open(t, test.files, deploy.Options{}).release("main.tf").Origin(path("a"), release.Helm3)
			_, err := layer.Edits(set("a", "3"))
			equal(t, err != nil, test.refused)
		})
	}
}

func TestTerraformSharedValueIsConvertedWhereItIsUsed(t *testing.T) {
	const shared = "locals {\n  port = 80\n}\noutput \"o\" {\n  value = local.port\n}\n"
	w := open(t, tree{"main.tf": shared + resource("values = [yamlencode({ a = local.port })]")}, deploy.Options{})
	text, _ := w.edit("main.tf", "a", set("a", "80"))
	equal(t, text, shared+resource("values = [yamlencode({ a = tostring(local.port) })]"))
}

func TestTerraformSensitiveVariableIsSecret(t *testing.T) {
	w := open(t, tree{
		"terraform.tfvars": `v = { p = "hunter2" }`, "t.tftpl": "c: x-${p}\nopen2: 1\n",
		"main.tf": "variable \"v\" { sensitive = true }\n" + resource(`name = var.v.p
values = [yamlencode({ a = var.v, b = upper(var.v.p), open = 1 }), templatefile("t.tftpl", var.v), format("d: %s", var.v.p), yamlencode(yamldecode("e: ${var.v.p}"))]
set = [{ name = "f", value = "x${var.v.p}" }]`),
	}, deploy.Options{})
	rel := w.release("main.tf")
	equal(t, rel.Name, "")
	var secrets []string
	for p, v := range values.All(rel.Values(release.Helm3)) {
		if layer, n := rel.Origin(p, release.Helm3); !values.TypeOf(v).Collection() && (layer.Sensitive || n.Sensitive) {
			secrets = append(secrets, p.String())
		}
	}
	slices.Sort(secrets)
	equal(t, strings.Join(secrets, " "), "a.p b c d e f")
}

func TestTerraformMistakes(t *testing.T) {
	for _, test := range []struct {
		name, file, want string
		files            tree
	}{
		{"cycle", "b/main.tf", `host-syntax error "../a"`, tree{"a/main.tf": moduleCall("b", "../b", "") + resource(""), "b/main.tf": moduleCall("a", "../a", "")}},
		{"cycle in a comment", "a/main.tf", "", tree{"a/main.tf": moduleCall("b", "../b", ""), "b/main.tf": moduleCall("a", "example/a/b", `# source = "../a"`)}},
		{"missing module", "main.tf", `missing-file error module "a"`, tree{"main.tf": moduleCall("a", "./helm", "")}},
		{"missing input", "main.tf", `missing-file error "gone.yaml"`, tree{"main.tf": resource(`values = [yamlencode(yamldecode(file("gone.yaml")))]`)}},
		{"missing chart", "terraform.tfvars", `missing-file error "./gone"`, tree{"main.tf": "variable \"c\" {}\nresource \"helm_release\" \"x\" { chart = var.c }", "terraform.tfvars": `c = "./gone"`}},
		{
			"literal under the caller's provider 2", "m/main.tf", `host-syntax error "literal"`,
			tree{"main.tf": provider("~> 2.17") + moduleCall("a", "./m", ""), "m/main.tf": resource(block("a", "1\ntype = \"literal\""))},
		},
	} {
		t.Run(test.name, func(t *testing.T) { equal(t, open(t, test.files, deploy.Options{}).findings(test.file), test.want) })
	}
}

func TestTerraformLineJoinedByADirective(t *testing.T) {
	w := open(t, tree{"main.tf": resource(`values = [templatefile("t.tftpl", {})]`), "t.tftpl": "a: \"x\"\n%{~ if true ~}\nb: 1\n%{~ endif ~}\n"}, deploy.Options{})
	if err := w.release("t.tftpl").Layers[0].Syntax; err == nil || !strings.Contains(err.Message, "~") || err.Repair != nil {
		t.Errorf("got %+v", err)
	}
}

func TestTerraformLimits(t *testing.T) {
	const (
		tooLarge = "Terraform value of more than 8 MiB"
		tooSlow  = "Terraform expression that takes too many steps"
	)
	doubling, conditions, chain := "l0 = \"x\"\n", "", tree{}
	for i := range 40 {
		doubling += fmt.Sprintf("l%d = [local.l%d, local.l%[2]d]\n", i+1, i)
		conditions += fmt.Sprintf("data.x.y.z%d ? \"a: 1\" : \"\", ", i)
		chain[fmt.Sprintf("m%d/main.tf", i)] = moduleCall("m", fmt.Sprintf("../m%d", i+1), "") + "# helm_release"
	}
	value := func(e string) string { return resource("values = [\"b: 1\", yamlencode({ a = " + e + " })]") }
	for _, test := range []struct {
		name, main, want string
		files            tree
	}{
		{name: "doubling locals", main: "locals {\n" + doubling + "}\n" + value("local.l40"), want: tooLarge},
		{name: "nested for", main: value("[for a in range(999) : [for b in range(999) : [for c in range(999) : 1]]]"), want: tooSlow},
		{name: "nested directives", main: value(`"%{for a in range(999)}%{for b in range(999)}%{for c in range(999)}%{endfor}%{endfor}%{endfor}"`), want: tooSlow},
		{name: "setproduct", main: value("setproduct(range(999), range(999), range(999))"), want: tooLarge},
		{name: "range", main: value("range(1e9)"), want: "Terraform expression that fails"},
		{name: "format", main: value(`format("%999999999s", "")`), want: tooLarge},
		{name: "indent", main: value(`indent(9e12, "\n")`), want: tooLarge},
		{name: "replace", main: value(`replace(indent(99999, "\n"), " ", indent(99999, "\n"))`), want: tooLarge},
		{name: "number", main: value(`"1e999999999" % 7`), want: tooLarge},
		{name: "count", main: resource("count = 1e9"), want: "Terraform file with more than 10000 instances"},
		{name: "branches", main: resource("values = [" + conditions + "]"), want: "release with more than 32 branches"},
		{name: "depth", main: moduleCall("m", "./m0", ""), files: chain, want: "Terraform module calls more than 32 levels deep"},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := tree{"main.tf": test.main}
			maps.Copy(files, test.files)
			result := open(t, files, deploy.Options{}).result("main.tf")
			gaps := result.Gaps
			if len(result.Releases) > 0 {
				gaps = append(gaps, result.Releases[0].Gaps(release.Helm3)...)
			}
			if len(gaps) == 0 || !strings.HasPrefix(gaps[0].Name, test.want) {
				t.Errorf("got %.300s", fmt.Sprint(len(gaps), gaps[:min(len(gaps), 1)]))
			}
		})
	}
}

// BenchmarkTerraformCalls finds the releases of every file, in a root module with a growing number of calls.
func BenchmarkTerraformCalls(b *testing.B) {
	for _, layout := range []string{"inline", "values file", "decoded file"} {
		for _, count := range []int{30, 300} {
			b.Run(fmt.Sprintf("%s/%d", layout, count), func(b *testing.B) {
				files := tree{"m/main.tf": "variable \"values\" {}\n" + resource("values = var.values"), "terraform.tfvars": "tier = 1", "main.tf": "variable \"tier\" {}\n"}
				for i := range count {
					own := fmt.Sprintf("yamlencode({ a = %d })", i)
					if layout != "inline" {
						own, files[fmt.Sprintf("apps/%d.yaml", i)] = fmt.Sprintf(`file("apps/%d.yaml")`, i), "a: 1"
					}
					if layout == "decoded file" {
						own = "yamlencode(yamldecode(" + own + "))"
					}
					files["main.tf"] += moduleCall(fmt.Sprint("app", i), "./m", "values = [yamlencode({ tier = var.tier }), "+own+"]")
				}
				w := open(b, files, deploy.Options{})
				b.ReportAllocs()
				for b.Loop() {
					w.Finder, _ = deploy.NewFinder(w.files, deploy.Options{Roots: []string{w.root}})
					for name := range strings.FieldsSeq(w.targets(".")) {
						w.result(name)
					}
				}
			})
		}
	}
}
