package deploy_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/testtools"
)

// openWithFlags makes a workspace with the flags of a command line, each of which is a name, a space and a value.
func openWithFlags(t *testing.T, flags ...string) *workspace {
	o := deploy.Options{Chart: "./chart", Files: []string{"base.yaml"}}
	uses := map[string]*[]string{"--set-json": &o.SetJSON, "--set": &o.Set, "--set-string": &o.SetString, "--set-file": &o.SetFile, "--set-literal": &o.SetLiteral}
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, " ")
		*uses[name] = append(*uses[name], value)
	}
	return open(t, tree{
		"base.yaml": "m: {a: 1, b: 2}\nl: [1, 2]\ns: text", "one.txt": "1\r\n", "two.txt": "\ufeffa,b",
		"chart/templates/values.yaml": "{{ toJson (dict \"values\" .Values \"type\" (kindOf .Values.n)) }}",
	}, o)
}

func TestSetFlagsAgreeWithHelm(t *testing.T) {
	for _, flags := range [][]string{
		{`--set-json m={"c":[1,{"d":"\u00e9\ud83d\ude00\/"}]}`, `--set-json n=2`},
		{`--set-json {"m": {"c": 3, "c": 4}, "l": [9], "n": 1e3}`},
		{`--set-json m.a= , l[3] = "x" ,k\.k=true n=1.10`},
		{"--set-json m={\n\t\"a\": \"x,y=z\"\n}", `--set-json  {"m":{"z":{}}}`, `--set-json m.y=[]`},
		{`--set-literal n=1`, `--set-file n=one.txt`, `--set-string n=2`, `--set n=3`, `--set-json n=4`},
		{`--set-file n=one.txt`, `--set-string n=2`},
		{`--set n=3`, `--set-json n=4`},
		{`--set-file m.a=one.txt,l={one.txt,two.txt},n=`},
		{`--set-literal m.a={"x":1},y=\d`, `--set-literal l[1]=a` + "\nb", `--set-literal k\.a,b=`, `--set-literal n=null`},
		{`--set-json n=word`},
		{`--set-json n=1x`},
		{`--set-json {"a":1},b=2`},
		{`--set-json s.a=1`},
		{`--set-json n=1`, `--set n.a=1`},
		{`--set-literal n`},
		{`--set-literal l[x]=1`},
	} {
		t.Run(strings.Join(flags, " "), func(t *testing.T) {
			programs := []string{testtools.Program(t, "helm"), testtools.Program(t, "helm4")}
			if mergesObject := regexp.MustCompile(`--set-json +\{`); slices.ContainsFunc(flags, mergesObject.MatchString) {
				programs = programs[1:]
			}
			w, args, findings := openWithFlags(t, flags...), []string{"template", "./chart", "-f", "base.yaml"}, ""
			for _, flag := range flags {
				name, value, _ := strings.Cut(flag, " ")
				args, findings = append(args, name, value), findings+w.findings(name)
			}
			merged := w.release("base.yaml").Values(release.Helm3)
			for _, helm := range programs {
				out, err := exec.CommandContext(t.Context(), helm, args...).Output()
				if err != nil {
					equal(t, strings.HasPrefix(findings, "set-syntax error"), true)
					continue
				}
				var printed struct {
					Values values.Map
					Type   string
				}
				if err := json.Unmarshal(out[bytes.IndexByte(out, '{'):], &printed); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
				if printed.Type == "int64" {
					printed.Values["n"] = int64(printed.Values["n"].(float64))
				}
				equal(t, findings, "")
				equal(t, merged, printed.Values)
			}
		})
	}
}

func TestEditsOfSetFlags(t *testing.T) {
	for _, test := range []struct {
		flag, key, at string
		change        values.Change
		want          string // "" if it cannot be made
	}{
		{`--set-json x=1,m={"z": 1, "a": [2]}`, "m.a[0]", "2", set("m.a[0]", "2"), `x=1,m={"z": 1, "a": ["2"]}`},
		{`--set-json m.z=1`, "m.z", "1", move("m.z", "m.y"), `m.y=1`},
		{`--set-json {"z": 1, "m": {"k": "<"}}`, "m.k", `"<"`, move("m.k", "m.j"), `{"z": 1, "m": {"j":"<"}}`},
		{`--set-literal m.z=a,b`, "m.z", "a,b", set("m.z", `c,\d`), `m.z=c,\d`},
		{`--set-literal m.z=1`, "m.z", "1", set("m.z", int64(1)), ""},
		{`--set-literal m.z=1`, "m.z", "1", move("m.z", `m\.z`), ""},
		{`--set-file m.z=one.txt`, "m.z", "one.txt", move("m.z", "m.y"), "m.y=one.txt"},
		{`--set-file m.z=one.txt`, "m.z", "one.txt", set("m.z", "1"), ""},
	} {
		w := openWithFlags(t, test.flag)
		_, n := w.release("base.yaml").Origin(path(test.key), release.Helm3)
		equal(t, w.at(n.File, n.Range), test.at)
		got, _ := w.edit("base.yaml", test.key, test.change)
		equal(t, strings.TrimSpace(got), test.want)
	}
	equal(t, openWithFlags(t, "--set-json a=word").applyFix("--set-json"), "a=\"word\"\n")
}

func TestSetFileThatIsNotAtHand(t *testing.T) {
	w := openWithFlags(t, "--set-file a=https://example.com/a.txt,b=-")
	equal(t, w.release("base.yaml").UnknownPaths(), []values.Path{path("a"), path("b")})
}
