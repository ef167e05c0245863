package deploy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
)

const settings = ".valuesls.yaml"

const hubs = `fleets:
  - each: clusters/<cluster>/<hub>.yaml
    except: ["**/common.yaml"]
    name: <hub>
    namespace: <cluster>-<hub>
    chart: ./chart
    values:
      - all.yaml
      - optional: clusters/<cluster>/common.yaml
      - ./clusters/<cluster>/<hub>.yaml
    setString: [at=<cluster>]
`

func openHubs(t *testing.T) *workspace {
	return open(t, tree{
		settings: hubs, "all.yaml": "a: all\nb: all\n", "clusters/README.md": "", "clusters/.old/prod.yaml": "",
		"clusters/east/common.yaml": "a: east\nb: east\n", "clusters/east/prod.yaml": "b: prod\n", "clusters/east/test.yaml": "b: test\n",
		"clusters/w,st/prod.yaml": "b: prod\n",
	}, deploy.Options{})
}

func (w *workspace) matches(name string) string {
	var all []string
	for _, rel := range w.result(name).Releases {
		all = append(all, rel.Instance)
	}
	return strings.Join(all, " ")
}

func TestFleet(t *testing.T) {
	w := openHubs(t)
	equal(t, w.summary(settings), `prod east-prod chart {'a':'east','at':'east','b':'prod'}
test east-test chart {'a':'east','at':'east','b':'test'}
prod w,st-prod chart {'a':'all','at':'w,st','b':'prod'}`)
	equal(t, w.findings(settings), "")
	equal(t, w.matches("all.yaml"), "east/prod east/test w,st/prod")
	equal(t, w.matches("clusters/east/common.yaml"), "east/prod east/test")
	equal(t, w.matches("clusters/east/test.yaml"), "east/test")
	equal(t, w.release("clusters/east/test.yaml").ID, w.result(settings).Releases[1].ID)
}

func TestFleetKeepsOnlySomeMatches(t *testing.T) {
	w := openHubs(t)
	w.write(settings, hubs+"    only: ['clusters/{east,north}']\n")
	equal(t, w.matches(settings), "east/prod east/test")
}

func TestFleetNoticesANewMatch(t *testing.T) {
	w := openHubs(t)
	equal(t, w.matches("clusters/w,st/prod.yaml"), "w,st/prod")
	if err := os.WriteFile(w.path("clusters/w,st/test.yaml"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	w.Rescan(w.files)
	equal(t, w.matches("clusters/w,st/test.yaml"), "w,st/test")
}

func TestFleetNoticesANewFileInAFolder(t *testing.T) {
	w := open(t, tree{settings: "fleets: [{each: envs/<env>/on, chart: ./chart, values: [all.yaml]}]", "envs/a/off": "", "all.yaml": ""}, deploy.Options{})
	equal(t, w.matches("all.yaml"), "")
	before := w.Rescan(w.files)
	if err := os.WriteFile(w.path("envs/a/on"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	equal(t, w.Rescan(w.files) != before, true)
	equal(t, w.matches("all.yaml"), "a")
}

func TestFleetPatterns(t *testing.T) {
	for each, want := range map[string]string{
		"envs/<name>/":               "a b",
		"envs/<name>":                "a b web-eu-prod.yaml",
		"envs/<name>/only.yaml":      "b",
		"envs/<name>/<name>.yaml":    "a",
		"envs/<name>-<rest>.yaml":    "web/eu-prod",
		"./envs/<name>-eu-prod.yaml": "web",
	} {
		w := open(t, tree{
			settings:        "fleets: [{chart: ./chart, each: '" + each + "', values: [all.yaml]}]",
			"envs/a/a.yaml": "", "envs/b/a.yaml": "", "envs/b/only.yaml": "", "envs/web-eu-prod.yaml": "", "all.yaml": "",
		}, deploy.Options{})
		equal(t, w.matches(settings), want)
		equal(t, w.matches("all.yaml"), want)
	}
}

func TestFleetFindsTheMatchOfAnAmbiguousName(t *testing.T) {
	w := open(t, tree{
		settings:                "fleets: [{each: apps/<app>/<env>/, chart: ./apps/<app>, values: [values/<app>-<env>.yaml]}]",
		"apps/my-app/prod/keep": "", "values/my-app-prod.yaml": "a: 1\n",
	}, deploy.Options{})
	equal(t, w.summary("values/my-app-prod.yaml"), "apps/my-app {'a':1}")
}

func TestFleetMistakes(t *testing.T) {
	w := openHubs(t)
	w.write(settings, strings.Replace(hubs, "./clusters/", "./cluster/", 1))
	equal(t, w.findings(settings), "missing-file error ./cluster/<cluster>/<hub>.yaml")
	equal(t, w.result(settings).Findings[0].Message,
		"prod.yaml does not exist, so the release cannot be installed: did you mean clusters? (for east/prod, and likewise for 2 more)")
	w.write(settings, strings.Replace(hubs, "<hub>.yaml", "<hub>.yml", 1))
	equal(t, w.findings(settings), "invalid-config warning clusters/<cluster>/<hub>.yml")
}

func TestFleetListsNothingOutsideTheWorkspace(t *testing.T) {
	w, outside := openHubs(t), t.TempDir()
	if err := os.WriteFile(outside+"/private.yaml", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, w.path("clusters/linked")); err != nil {
		t.Skip(err)
	}
	equal(t, w.matches(settings), "east/prod east/test w,st/prod")
}

func TestFleetLimit(t *testing.T) {
	files := tree{settings: "fleets: [{each: envs/<env>, chart: ./chart}]"}
	for i := range 5001 {
		files[fmt.Sprint("envs/", i)] = ""
	}
	result := open(t, files, deploy.Options{}).result(settings)
	equal(t, len(result.Releases), 5000)
	equal(t, result.Gaps[0].Name, "fleet with more than 5000 matches")
}

func TestReleaseKeepsAngleBrackets(t *testing.T) {
	w := open(t, tree{settings: "releases: [{name: <a>, chart: ./chart, values: [{optional: none.yaml}]}]"}, deploy.Options{})
	equal(t, w.summary(settings), "<a> chart {}")
	equal(t, w.findings(settings), "")
}
