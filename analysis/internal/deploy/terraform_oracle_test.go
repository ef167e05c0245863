package deploy_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/testtools"
)

// terraformExpressions lists the ways to write a value of each kind. A kind in «» stands for an expression of it.
// The kinds are string, number, boolean, list of strings, map of strings and any value. The ways without one come first.
var terraformExpressions = map[string][]string{
	"s": {
		`"a"`, `"1.10"`, `"007"`, `"yes"`, `"x y"`, `"é"`, `"12"`, `"true"`, `var.text`, `var.options.mode`, `path.module`,
		`"p-${«s»}-${«n»}"`, `"%{ if «b» }t%{ else }${«s»}%{ endif }"`, `"%{ for v in «l» ~} ${v}.%{~ endfor }"`, `(«b» ? «s» : «n»)`, `(«b» ? «n» : «s»)`,
		`upper(«s»)`, `join("-", «l»)`, `format("%s_%03d", «s», floor(«n»))`, `replace(«s», "/[ae]/", "o")`, `replace(«s», "1", "2")`, `coalesce("", null, «s», "z")`,
		`lookup(«m», "a", «s»)`, `try(«m».b, «l»[1], "none")`, `element(concat(«l», ["e"]), 3)`, `substr(md5(«s»), 0, 6)`, `base64decode(base64encode(«s»))`,
		`trimspace(" ${«s»} ")`, `tostring(«n»)`, `one([«s»])`, `basename("d/${«s»}")`, `urlencode("u ${«s»}")`, `nonsensitive(sensitive(«s»))`, `sha256(yamlencode(«v»))`, `sha1(jsonencode(«v»))`,
	},
	"n": {
		`0`, `2`, `0.5`, `1.10`, `-3`, `1000000`, `var.size`, `var.options.port`,
		`(«n» + «n»)`, `(«n» * 2)`, `(«b» ? «n» : 7)`, `length(«l»)`, `length(«s»)`, `length(«m»)`, `max(«n», 1)`, `sum([«n», 1])`, `tonumber("4")`, `index(concat(«l», ["e"]), "e")`,
	},
	"b": {
		`true`, `false`, `var.on`, `fileexists("${path.module}/gone")`,
		`!«b»`, `(«b» && «b»)`, `(«n» > 1)`, `(«s» == "a")`, `contains(«l», "a")`, `can(«m».a)`, `startswith(«s», "p")`, `alltrue([«b», «b»])`, `anytrue([«b»])`, `(var.options.note == null)`,
	},
	"l": {
		`["b", "a"]`, `["c"]`, `var.names`, `var.options.tags`,
		`[«s», «s»]`, `concat(«l», «l»)`, `[for v in «l» : upper(v) if v != "a"]`, `[for k, v in «m» : "${k}${v}"]`, `keys(«m»)`, `values(«m»)`, `sort(«l»)`, `tolist(toset(«l»))`,
		`distinct(«l»)`, `compact([«s», ""])`, `flatten([«l», [«l»]])`, `reverse(«l»)`, `split("-", «s»)`, `(«b» ? «l» : ["q"])`, `[{ a = «s» }, { a = «s» }][*].a`, `tolist([«n», «s»])`,
		`[for p in setproduct(["u", "v"], «l») : join("", p)]`, `formatlist("%s!", «l»)`, `[for i in range(2) : "i${i}"]`,
	},
	"m": {
		`{ a = "x" }`, `{ b = "y", "c.d" = "2" }`, `var.labels`,
		`{ a = «s», ("k${«s»}") = «s» }`, `merge(«m», null, «m»)`, `merge([«m», «m»]...)`, `{ for i, v in «l» : "k${i}" => v }`, `zipmap(["a", "b"], [«s», «s»])`, `tomap({ a = «n», b = «s» })`,
	},
	"v": {
		`var.options`, `«s»`, `«n»`, `«b»`, `«l»`, `«m»`, `{ a = «v», b = «v» }`, `[«v», «v»]`, `toset(«l»)`, `{ for v in «l» : "g${length(v)}" => v... }`,
		`yamldecode(yamlencode(«v»))`, `jsondecode(jsonencode(«v»))`, `yamldecode(file("${path.module}/plain.yaml"))`, `(«b» ? { a = «n» } : { a = «s» })`,
	},
	"values": {
		`file("${path.module}/plain.yaml")`, `""`,
		`yamlencode({ a = «v», b = { c = «v» } })`, `jsonencode(merge({ b = { d = «v» } }, { e = «v» }))`, `(«b» ? yamlencode({ e = «v» }) : "")`,
		`templatefile("${path.module}/values.tftpl", { s = «s», n = «n», on = «b», l = «l», v = «v» })`,
		"<<-EOT\n    a: ${«s»}\n\n    b:\n      c: \"${«n»}\"\n      %{~ for i, v in «l» ~}\n      k${i}: ${jsonencode(v)}\n      %{~ endfor ~}\n    f: $${HOME}\n  EOT\n",
	},
	"set": {
		`[]`, `[{ name = "b.s", value = «s» }, { name = "g[1]", value = «n», type = "string" }]`, `[for k, v in «m» : { name = "h.${replace(k, ".", "\\.")}", value = v }]`,
		`concat([{ name = "i", value = «b» }], «b» ? [{ name = "o", value = «n» }] : [])`,
	},
	"arguments": {
		``, `text = «s»`, "size = «n»\non = «b»", "names = «l»\nlabels = «m»", `options = { mode = «n», port = "80" }`, "text = null\noptions = { mode = «s», tags = «l» }",
	},
}

const terraformVariables = `
variable "text" {
  type     = string
  default  = "default"
  nullable = false
}
variable "size" {
  type    = number
  default = "3"
}
variable "on" { default = true }
variable "names" {
  type    = list(string)
  default = [1, "n"]
}
variable "labels" {
  type    = map(string)
  default = { a = 1 }
}
variable "options" {
  type    = object({ mode = string, port = optional(number, 8080), note = optional(string), tags = optional(list(string), ["t"]) })
  default = { mode = "fast" }
}
`

var expressionKind = regexp.MustCompile(`«\w+»`)

// randomHCL replaces each kind in text by an expression that is at most depth levels deep.
func randomHCL(random *rand.Rand, text string, depth int) string {
	return expressionKind.ReplaceAllStringFunc(text, func(kind string) string {
		ways := terraformExpressions[strings.Trim(kind, "«»")]
		way := ways[random.IntN(len(ways))]
		for depth == 0 && expressionKind.MatchString(way) {
			way = ways[random.IntN(len(ways))]
		}
		return randomHCL(random, way, depth-1)
	})
}

func randomTerraform(random *rand.Rand) tree {
	release := func(label, name string) string {
		return fmt.Sprintf("data \"helm_template\" %q {\nname = %s\nchart = \"./chart\"\n", label, name) + randomHCL(random,
			"values = [\n«values»,\n«values»,\n«values»,\n]\nset = concat(«set», [{ name = \"j.k\", value = «n», type = \"literal\" }])\nset_list = [{ name = \"m\", value = concat(«l», [\"z\"]) }]\nset_sensitive = «set»\n", 4)
	}
	files := tree{
		"chart/templates/values.yaml": "values: {{ toJson .Values | b64enc }}",
		"terraform.tfvars":            "text = 5\nnames = [\"q\", true]\non = false",
		"a.auto.tfvars.json":          `{"size": "2.50", "on": true, "labels": {"b": "j"}}`,
		"main.tf":                     terraformVariables,
		"app/main.tf":                 terraformVariables + "variable \"name\" {}\n",
	}
	for _, dir := range []string{"", "app/"} {
		files[dir+"plain.yaml"] = "a: {on: yes, v: 1.10}\nb: {p: [1, \"2\"]}\n"
		files[dir+"values.tftpl"] = "a: ${s}\nb:\n  n: ${n}\n%{ if on ~}\n  t: \"${s}\"\n%{ endif ~}\n  l:\n  - first\n%{ for x in l ~}\n  - ${x}\n%{ endfor ~}\n  ${indent(2, yamlencode({ v = v }))}\n"
	}
	for i := range 6 {
		files["main.tf"] += release(fmt.Sprint("r", i), fmt.Sprintf(`"r%d-${count.index}"`, i)) + "count = 1\n}\n"
		files["app/main.tf"] += release(fmt.Sprint("r", i), fmt.Sprintf(`"${var.name}-%d"`, i)) + "}\n"
	}
	for i := range 3 {
		files["main.tf"] += moduleCall(fmt.Sprint("m", i), "./app", fmt.Sprintf("for_each = toset([\"x\"])\nname = \"m%d${each.key}\"\n", i)+randomHCL(random, "«arguments»", 3))
	}
	return files
}

// applyTerraform returns the values that the real Helm provider renders each release with, by its name. It needs no cluster.
func applyTerraform(t *testing.T, program, dir string) map[string]values.Map {
	provider, err := filepath.EvalSymlinks(testtools.Program(t, "terraform-provider-helm"))
	if err != nil {
		t.Fatal(err)
	}
	// With a development override, there is nothing to install.
	home := testenv.Tree(t, tree{"rc": fmt.Sprintf("provider_installation {\n  dev_overrides {\n    \"hashicorp/helm\" = %q\n  }\n}\n", filepath.Dir(provider))})
	for _, arguments := range [][]string{{"get"}, {"apply", "-auto-approve", "-input=false", "-no-color"}} {
		cmd := exec.Command(testtools.Program(t, program), arguments...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "TF_CLI_CONFIG_FILE=" + filepath.Join(home, "rc"), "CHECKPOINT_DISABLE=1", "PATH=" + os.Getenv("PATH")}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out[max(len(out)-3000, 0):])
		}
	}
	var state struct {
		Resources []struct {
			Instances []struct {
				Attributes struct{ Name, Manifest string }
			}
		}
	}
	text, _ := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	if err := json.Unmarshal(text, &state); err != nil {
		t.Fatal(err)
	}
	all := map[string]values.Map{}
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			_, encoded, _ := strings.Cut(instance.Attributes.Manifest, "values: ")
			text, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
			var got values.Map
			if err := json.Unmarshal(text, &got); err != nil {
				t.Fatal(err)
			}
			all[instance.Attributes.Name] = got
		}
	}
	return all
}

func TestTerraformAgreesWithTheRealPrograms(t *testing.T) {
	for seed, program := range slices.Repeat([]string{"terraform", "tofu"}, 2) {
		t.Run(fmt.Sprint(program, seed), func(t *testing.T) {
			w := open(t, randomTerraform(rand.New(rand.NewPCG(uint64(seed), 11))), deploy.Options{})
			releases, want := w.result("main.tf").Releases, applyTerraform(t, program, w.root)
			equal(t, len(releases), len(want))
			for _, rel := range releases {
				if gaps := rel.Gaps(release.Helm3); len(gaps) > 0 {
					t.Errorf("%s: %s at %s", rel.Name, gaps[0].Name, w.at(gaps[0].File, gaps[0].Range))
					continue
				}
				var got values.Map
				text, _ := json.Marshal(rel.Values(release.Helm3))
				if err := json.Unmarshal(text, &got); err != nil {
					t.Fatal(err)
				}
				equal(t, got, want[rel.Name])
			}
		})
	}
}

// With one variable unknown, each value that is still worked out is the one that it has when all are known.
func TestTerraformUnknownInputChangesNoKnownValue(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(3, 4)), 0
	for _, name := range slices.Repeat([]string{"text", "size", "on", "names", "labels", "options"}, 2) {
		files := randomTerraform(random)
		w := open(t, files, deploy.Options{})
		want := map[string]values.Map{}
		for _, rel := range w.result("main.tf").Releases {
			want[rel.Name] = rel.Values(release.Helm3)
		}
		for _, file := range []string{"main.tf", "app/main.tf"} {
			w.write(file, strings.ReplaceAll(files[file], "var."+name, "data.x.y"))
		}
		for _, rel := range w.result("main.tf").Releases {
			if rel.Alternative || rel.HasOpaqueLayer() {
				continue
			}
			for p, got := range values.All(values.WithoutUnknown(rel.Values(release.Helm3))) {
				if full, _ := values.Get(want[rel.Name], p); !values.IsUnknown(got) && !values.TypeOf(got).Collection() {
					if compared++; !values.Equal(got, full) {
						_, n := rel.Origin(p, release.Helm3)
						t.Errorf("without %s, %s is %#v and not %#v, at %s", name, p, got, full, w.at(n.File, source.LineAt(w.text(n.File), n.Range.Start)))
					}
				}
			}
		}
	}
	if compared < 1000 {
		t.Errorf("only %d values were compared", compared)
	}
}

func TestTerraformWithArgumentsOfAnyType(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	w := open(t, randomTerraform(random), deploy.Options{})
	odd := []string{"«s»", "«n»", "«b»", "«l»", "«m»", "«v»", "«values»", "null", "[]", "{}", "x.y", "[x.y]", "concat([1], x.y)", "merge({ a = 1 }, x.y)", `"a${x.y}"`, "toset([x.y])", "[null]"}
	for range 150 {
		text := "values = [«values», yamlencode({ a = «v», b = «s», c = «l», d = «m», e = «n» })]\nset = «set»\nfor_each = toset([\"a\"])"
		for range 3 {
			text = expressionKind.ReplaceAllStringFunc(text, func(kind string) string {
				if ways := terraformExpressions[strings.Trim(kind, "«»")]; random.IntN(4) > 0 {
					return ways[random.IntN(len(ways))]
				}
				return odd[random.IntN(len(odd))]
			})
		}
		w.write("main.tf", terraformVariables+resource(randomHCL(random, text, 2)))
		w.exercise("main.tf")
	}
}
