package deploy_test

import (
	"maps"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/testtools"
)

// resource returns a release of the local chart. Each line of body gets the block's indentation.
func resource(body string) string {
	body = strings.ReplaceAll(strings.ReplaceAll("\n\n"+body, "\n", "\n  "), "\n  \n", "\n\n")
	return "resource \"helm_release\" \"x\" {\n  chart = \"./chart\"" + body + "\n}\n"
}

func provider(version string) string {
	return "terraform {\n  required_providers {\n    helm = { source = \"hashicorp/helm\", version = \"" + version + "\" }\n  }\n}\n"
}

func block(name, value string) string {
	return "set {\n  name  = \"" + name + "\"\n  value = " + value + "\n}"
}

const inputs = `
locals {
  tier   = "web-${var.size}"
  object = { a = { b = 1 } }
  loop   = local.loop
  sets   = { "a.b" = 1, c = "x" }
}
variable "size" {
  type    = number
  default = 2
}
variable "typed" {
  type    = string
  default = 2
}
variable "empty" { default = "" }
variable "required" {}
variable "tuned" { default = 1 }
variable "secret" {
  default   = "x"
  sensitive = true
}
`

func TestTerraformValues(t *testing.T) {
	for _, test := range []struct{ name, body, want, findings string }{
		{name: "set typing", body: block("a", `"2"`) + "\n" + block("b", "0.5") + "\n" + block("c", "true"), want: "{'a':2i,'b':'0.5','c':true}"},
		{
			name: "order", want: "{'a':'wo','b':'secret','c':['x',1i],'d':'2','e':1}",
			body: `set_wo = [{ name = "a", value = "wo" }]
set_wo_revision = 1
set_sensitive = [{ name = "a", value = "secret" }, { name = "b", value = "secret" }]
set_list = [{ name = "b", value = [] }, { name = "c", value = ["x", 1] }]
set = [{ name = "c", value = "set" }, { name = "d", value = 2, type = "string" }]
values = ["d: 0\ne: 0", "", null, "e: 1"]`,
		},
		{name: "literal type", body: `set = [{ name = "a.b", value = "[1, x]", type = "literal" }]`, want: "{'a.b':[1,'x']}"},
		{
			name: "inputs", want: "{'a':'web-2','b':'2','c':'','e':2,'f':'x'} d? g? h? i?",
			body: `values = [yamlencode({ a = local.tier, b = var.typed, c = var.empty, d = var.required, e = var.tuned, f = var.secret, g = local.loop, h = try(other(1), 2), i = "${1e999999999}x" })]`,
		},
		{name: "unknown hides lower", body: "values = [\"a: 1\\nb: 1\"]\n" + block("a", "aws_iam_role.x.arn"), want: "{'b':1} a?"},
		{name: "unknown in a list", body: `values = [jsonencode({ l = [{ a = each.key, b = 1 }] })]`, want: "{'l':[{'a':'?','b':1}]} l[0].a?"},
		{name: "unknown name", body: block("a.${each.key}", "1"), want: "{} ..."},
		{name: "unknown list", body: `values = concat(["a: 1"], var.required)`, want: "{'a':1} ..."},
		{name: "condition", body: `values = [var.size > 1 ? "a: 1" : "a: 2"]`, want: "{'a':1}"},
		{name: "merge is shallow", body: `values = [yamlencode(merge(local.object, { a = { c = 1 } }))]`, want: "{'a':{'c':1}}"},
		{
			name: "heredoc", body: "values = [<<-EOT\n\ttier: ${local.tier}\n\n\tmap:\n\t  arn: ${x.y}\n\t  cash: $${HOME}\n\tEOT\n]",
			want: "{'map':{'cash':'${HOME}'},'tier':'web-2'} map.arn?",
		},
		{name: "files", body: `values = ["${file("${path.module}/plain.yaml")}", file("gone.yaml")]`, want: "{'a':'${x}'} ...", findings: `missing-file error "gone.yaml"`},
		{name: "templatefile", body: `values = [templatefile("t.tftpl", { x = 1 })]`, want: "{'a':1,'b':1,'z':1} list? block? ..."},
		{
			name: "dynamic", want: "{'a':{'b':1i},'c':'x'}",
			body: "dynamic \"set\" {\n  for_each = local.sets\n  content {\n    name = set.key\n    value = set.value\n  }\n}",
		},
		{name: "unknown dynamic", body: "dynamic \"set\" {\n  for_each = var.required\n  content {\n    name = \"a\"\n    value = 1\n  }\n}", want: "{} ..."},
		{name: "loop", body: `set = [for s in [{ k = "a", v = 1 }] : { name = s.k, value = s["v"] }]`, want: "{'a':1i}"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := open(t, tree{
				"main.tf": resource(test.body), "inputs.tf": inputs, "prod.tfvars": "tuned = 2", "plain.yaml": "a: ${x}",
				"t.tftpl": "a: ${x}\nb: 1\nlist:\n%{ for i in l ~}\n- ${i}\n%{ endfor ~}\nblock:\n  ${indent(2, y)}\nz: 1\n",
			}, deploy.Options{})
			equal(t, w.summary("main.tf"), "chart "+test.want)
			equal(t, w.findings("main.tf"), test.findings)
		})
	}
}

func TestTerraformCharts(t *testing.T) {
	for body, want := range map[string]string{
		"name = \"n\"\nnamespace = \"ns\"\nchart = \"${path.module}/chart\"":             "n ns chart {}",
		"repository = \".\"\nchart = \"chart\"":                                          "chart {}",
		"repository = \"https://example.com/\"\nchart = \"web\"\nversion = \"~1.2\"":     "https://example.com web ~1.2 {}",
		"repository = \"oci://example.com\"\nchart = \"team/web\"":                       "oci://example.com/team web {}",
		"chart = \"stable/web\"":                                                         "stable web {}",
		"repository = \"https://example.com\"\nchart = \"web\"\nversion = var.undefined": "{}",
	} {
		w := open(t, tree{"main.tofu": "data \"helm_template\" \"x\" {\n" + body + "\n}"}, deploy.Options{})
		equal(t, w.summary("main.tofu"), want)
	}
}

func TestTerraformFeeders(t *testing.T) {
	w := open(t, tree{
		"main.tf":    resource("values = [file(local.file), yamlencode(local.more)]\n" + block("c", "1")),
		"locals.tf":  "locals {\n  file = \"a.yaml\"\n  more = { b = 1 }\n}\n",
		"network.tf": "locals {\n  other = 1\n}\n", "a.yaml": "a: 1", "b.yaml": "a: 2",
	}, deploy.Options{})
	equal(t, w.targets("."), "a.yaml locals.tf main.tf")
	for _, name := range []string{"a.yaml", "locals.tf"} {
		equal(t, w.summary(name), "chart {'a':1,'b':1,'c':1i}")
	}
	w.write("locals.tf", "locals {\n  file = \"b.yaml\"\n}\n")
	equal(t, w.summary("a.yaml"), "")
	equal(t, w.summary("b.yaml"), "chart {'a':2,'c':1i} ...")
}

func TestTerraformThatCannotBeRead(t *testing.T) {
	for _, body := range []string{"set {", "values = " + strings.Repeat("[", 100_000)} {
		w := open(t, tree{"main.tf": resource(body)}, deploy.Options{})
		if result := w.result("main.tf"); len(result.Releases) != 0 || len(result.Findings) != 1 {
			t.Errorf("got %+v", result)
		}
	}
}

type changes = []values.Change

var terraformEdits = []struct {
	name, before, after string // an empty after is a refusal
	key                 string // chooses the layer; without it, the first finding is fixed
	changes             changes
	provider            string
}{
	{
		name: "string block", key: "a", changes: changes{set("a", "123")},
		before: block("a", "123"), after: block("a", "123\n  type  = \"string\""),
	},
	{
		name: "string item", key: "a", changes: changes{set("a", "2")},
		before: `set = [{ name = "a", value = var.size }]`, after: `set = [{ name = "a", value = var.size, type = "string" }]`,
	},
	{
		name: "no longer a string", key: "a", changes: changes{set("a", true)},
		before: block("a", "true\n  type  = \"string\""), after: block("a", "true"),
	},
	{name: "new value", key: "a", changes: changes{set("a", "x,${y}")}, before: block("a", "1"), after: block("a", `"x\\,$${y}"`)},
	{name: "to a list", key: "a", changes: changes{set("a", []any{"x"})}, before: block("a", `"x"`), after: block("a", `"{x}"`)},
	{
		name: "escaped dots", key: "n.a", changes: changes{move("n.a.b/c", `n.a\.b/c`)},
		before: block("n.a.b/c", "x.y"), after: block(`n.a\\.b/c`, "x.y"),
	},
	{name: "parent renamed", key: "imge", changes: changes{move("imge", "image")}, before: block("imge.tag", "1"), after: block("image.tag", "1")},
	{
		name: "moveToValues", key: "a.b", changes: changes{set("a.b", 0.5)},
		before: block("x", "1") + "\n\n" + block("a.b", "0.5"), after: "values = [yamlencode({ a = { b = 0.5 } })]\n\n" + block("x", "1"),
	},
	{
		name: "moveToValues under its comment", key: "a", changes: changes{set("a", 0.5)},
		before: block("x", "1") + "\n\n# why\n" + block("a", "0.5"), after: block("x", "1") + "\n\n# why\nvalues = [yamlencode({ a = 0.5 })]",
	},
	{
		name: "moveToValues the only item, and what it beat", key: "a", changes: changes{set("a", 2.0)},
		before: "values = [file(\"v.yaml\")]\nset    = [{ name = \"a\", value = 1 }, { name = \"a\", value = 2 }]",
		after:  `values = [file("v.yaml"), yamlencode({ a = 2 })]`,
	},
	{
		name: "moveToValues into an object", key: "a.b", changes: changes{set("a.b", 2.0)},
		before: "values = [yamlencode({\n  a = {\n    longer = 1 # why\n  }\n})]\nset = [\n  { name = \"a.b\", value = 2 },\n  { name = \"c\", value = 2 },\n]",
		after:  "values = [yamlencode({\n  a = {\n    longer = 1 # why\n    b      = 2\n  }\n})]\nset = [\n  { name = \"c\", value = 2 },\n]",
	},
	{
		name: "moveToValues into a heredoc", key: "a.b", changes: changes{set("a.b", 2.0)},
		before: "values = [<<-EOT\n  c: ${x.y}\n  EOT\n]\n\n" + block("a.b", "2"), after: "values = [<<-EOT\n  c: ${x.y}\n  a:\n    b: 2\n  EOT\n]",
	},
	{
		name: "moveToValues after a heredoc that cannot take it", key: "a", changes: changes{set("a", 2.0)},
		before: "values = [\n  <<-EOT\n  ${x.y}\n  EOT\n]\n\n" + block("a", "2"), after: "values = [\n  <<-EOT\n  ${x.y}\n  EOT\n  ,\n  yamlencode({ a = 2 })\n]",
	},
	{
		name: "moveToValues over an expression", key: "a", changes: changes{set("a", 2.0)},
		before: "values = var.required\n\n" + block("a", "2"), after: "values = concat(var.required, [yamlencode({ a = 2 })])",
	},
	{
		name: "moveToValues a whole list", key: "l[0].w", changes: changes{set("l[0].w", 0.5)},
		before: block("l[0].w", "0.5") + "\n\n" + block("l[0].k", `"x"`), after: `values = [yamlencode({ l = [{ k = "x", w = 0.5 }] })]`,
	},
	{
		name: "another key", key: "a", changes: changes{set("b", nil)},
		before: block("a", "1"), after: "values = [yamlencode({ b = null })]\n\n" + block("a", "1"),
	},
	{name: "a secret is not replaceWithYAML", key: "a", changes: changes{set("a", 0.5)}, before: `set_sensitive = [{ name = "a", value = 0.5 }]`},
	{name: "an input moves", key: "a", changes: changes{set("a", 2.0)}, before: block("a", "var.typed"), after: "values = [yamlencode({ a = tonumber(var.typed) })]"},
	{name: "an input is not frozen", key: "a", changes: changes{set("a", 0.5)}, before: block("a", "var.size")},
	{name: "an input is not replaced", key: "a", changes: changes{set("a", 0.5)}, before: "values = [yamlencode({ a = local.tier })]"},
	{name: "precedence is not lost", key: "a", changes: changes{set("a", 2.0)}, before: `set = concat(var.required, [{ name = "a", value = 2 }])`},
	{
		name: "object", key: "a", changes: changes{set("a", "1.10"), move("imge", "image"), move(`g\.r`, "g.r"), remove("l[0]"), remove("l[1]"), set("v", "2")},
		before: "values = [yamlencode({\n  a     = 1.10\n  imge  = x.y\n  \"g.r\" = 1\n  l     = [1, 2, 3]\n  v     = var.size\n})]",
		after:  "values = [yamlencode({\n  a     = \"1.10\"\n  image = x.y\n  l     = [3]\n  v     = tostring(var.size)\n  g     = { r = 1 }\n})]",
	},
	{
		name: "object duplicates", key: "a", changes: changes{{Op: values.MergeDuplicates, Path: path("a")}},
		before: `values = [yamlencode({ a = { b = 1 }, a = { c = 2 } })]`, after: `values = [yamlencode({ a = { b = 1, c = 2 } })]`,
	},
	{
		name: "heredoc", key: "a", changes: changes{move("a.b", "c.b"), set("n", "2")},
		before: "values = [<<-EOT\n  a:\n    b: ${x.y}\n  c:\n    d: 1\n  \"n\": ${var.size}\n  EOT\n]",
		after:  "values = [<<-EOT\n  c:\n    d: 1\n    b: ${x.y}\n  \"n\": \"${var.size}\"\n  EOT\n]",
	},
	{name: "quoted YAML", key: "a", changes: changes{set("a", "1"), set("b", 2.0)}, before: `values = ["a: 1\n"]`, after: `values = ["a: \"1\"\nb: 2\n"]`},
	{name: "commas", before: block("a", `"x,${y.z},z"`), after: block("a", `"x\\,${y.z}\\,z"`)},
	{name: "cut short", before: block("a", `"[\"k=1\",\"k=2\"]"`), after: block("a", `"[\"k=1\"\\,\"k=2\"]"`)},
	{name: "computed commas", before: block("a", `join(",", ["x", "y"])`), after: block("a", `replace(join(",", ["x", "y"]), ",", "\\,")`)},
	{name: "type", before: `set = [{ name = "a", value = 1, type = "String" }]`, after: `set = [{ name = "a", value = 1, type = "string" }]`},
	{name: "revision", before: `set_wo = [{ name = "a", value = 1 }]`, after: "set_wo          = [{ name = \"a\", value = 1 }]\nset_wo_revision = 1"},
	{
		name: "blocks to a list", provider: ">= 3.0, < 4",
		before: block("a", "1") + "\n\nwait = true\n\n# why\n" + block("b", "2"),
		after:  "set = [\n  {\n    name  = \"a\"\n    value = 1\n  },\n  # why\n  {\n    name  = \"b\"\n    value = 2\n  },\n]\n\nwait = true",
	},
	{
		name: "dynamic to a loop", provider: "3.0.2",
		before: block("a", "1") + "\n\ndynamic \"set\" {\n  for_each = var.required\n  content {\n    name  = set.key\n    value = set.value.x\n  }\n}",
		after: "set = concat(\n  [\n    {\n      name  = \"a\"\n      value = 1\n    },\n  ],\n  [\n    for set_key, set_value in var.required : {\n" +
			"      name  = set_key\n      value = set_value.x\n    }\n  ],\n)",
	},
	{
		name: "list to blocks", provider: "~> 2.17",
		before: "set = [\n  { name = \"a\", value = 1 }, # why\n  { name = \"b\", value = 2 },\n]", after: "# why\n" + block("a", "1") + "\n\n" + block("b", "2"),
	},
	{
		name: "expression to dynamic", provider: "< 3.0.0", before: "set_list = var.required",
		after: "dynamic \"set_list\" {\n  for_each = var.required\n  content {\n    name  = set_list.value.name\n    value = set_list.value.value\n  }\n}",
	},
}

// terraformFixed runs each edit with the given line end, and returns the fixed files.
func terraformFixed(t *testing.T, lineEnd string) tree {
	fixed := tree{}
	for i, test := range terraformEdits {
		t.Run(test.name, func(t *testing.T) {
			file := func(body string) string { return strings.ReplaceAll(resource(body), "\n", lineEnd) }
			w := open(t, tree{"main.tf": file(test.before), "inputs.tf": inputs + provider(test.provider), "v.yaml": ""}, deploy.Options{})
			var (
				got string
				err error
			)
			if test.key == "" {
				got = w.applyFix("main.tf")
			} else if got, err = w.edit("main.tf", test.key, test.changes...); (err != nil) != (test.after == "") {
				t.Fatalf("got %v and\n%s", err, got)
			}
			if test.after != "" {
				equal(t, got, file(test.after))
				equal(t, w.findings("main.tf"), "")
				fixed[strconv.Itoa(i)+strconv.Itoa(len(lineEnd))+".tf"] = got
			}
		})
	}
	return fixed
}

func TestTerraformEdits(t *testing.T) {
	fixed := terraformFixed(t, "\n")
	maps.Copy(fixed, terraformFixed(t, "\r\n"))
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program+" fmt", func(t *testing.T) {
			cmd := exec.Command(testtools.Program(t, program), "fmt", "-check", "-diff", testenv.Tree(t, fixed))
			cmd.Env = append(cmd.Environ(), "CHECKPOINT_DISABLE=1")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestTerraformEditsReformatNothingElse(t *testing.T) {
	const other = "locals {\n    a=1\n}\n"
	sloppy := "resource \"helm_release\" \"x\" {\n    chart=\"./chart\"\n    set {\n        name=\"a\"\n        value=1\n%s    }\n}\n"
	for before, after := range map[string]string{
		other + resource(block("a", "1")):    other + resource(block("a", "1\n  type  = \"string\"")),
		strings.Replace(sloppy, "%s", "", 1): strings.Replace(sloppy, "%s", "        type = \"string\"\n", 1),
	} {
		got, _ := open(t, tree{"main.tf": before}, deploy.Options{}).edit("main.tf", "a", set("a", "1"))
		equal(t, got, after)
	}
}

func TestTerraformProviderVersion(t *testing.T) {
	const lock = "provider \"registry.example/hashicorp/helm\" {\n  version = \"3.1.0\"\n}\n"
	for _, test := range []struct{ constraint, lock, want string }{
		{">= 2.0", "", ""}, {"~> 2", "", ""}, {"~> 2.17", lock, ""}, {">= 2.0", lock, "host-syntax error set"}, {"~> 3.0", "", "host-syntax error set"},
	} {
		w := open(t, tree{"main.tf": resource(block("a", "1")), "versions.tf": provider(test.constraint), ".terraform.lock.hcl": test.lock}, deploy.Options{})
		equal(t, w.findings("main.tf"), test.want)
	}
}
