package deploy_test

import (
	"os"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
)

func TestDependents(t *testing.T) {
	w := open(t, tree{
		"chart/values.yaml": "a: 1", "chart/values-prod.yaml": "a: 2", "chart/templates/a.yaml": "", "chart/README.md": "",
		"chart/charts/sub/Chart.yaml": chartYAML,
		"wrapper/Chart.yaml":          chartYAML + "dependencies: [{name: web, repository: 'file://../chart'}]", "wrapper/values.yaml": "a: 1",
		"tf/main.tf": strings.Replace(resource(`values = [file("tf.yaml")]`), "./chart", "../chart", 1), "tf/tf.yaml": "a: 1", "tf/prod.tfvars": "a = 1",
		"flux/app.yaml":           helmRelease("chartRef: {kind: OCIRepository, name: src}"),
		"flux/source.yaml":        manifest("source.toolkit.fluxcd.io/v1", "OCIRepository", "src", ""),
		"flux/kustomization.yaml": "resources: [app.yaml, source.yaml]",
	}, deploy.Options{})
	const ofChart = "chart/values-prod.yaml chart/values.yaml tf/main.tf tf/tf.yaml wrapper/values.yaml"
	for name, want := range map[string]string{
		"chart/Chart.yaml": ofChart, "chart/templates/a.yaml": ofChart, "chart/charts/sub/Chart.yaml": ofChart,
		"wrapper/Chart.yaml": "wrapper/values.yaml", "chart/README.md": "", "chart/values-prod.yaml": "",
		"flux/source.yaml": "flux/app.yaml", "flux/kustomization.yaml": "flux/app.yaml", "tf/prod.tfvars": "tf/main.tf tf/tf.yaml",
	} {
		var got []string
		for _, path := range w.Dependents(w.files, []string{w.path(name)}) {
			got = append(got, w.name(path))
		}
		equal(t, name+": "+strings.Join(got, " "), name+": "+want)
	}
}

func TestCopiedFilesAreNoLayers(t *testing.T) {
	w := open(t, tree{
		"chart/templates/a.yaml": `{{ .Files.Get "agent-values.yaml" }}{{ $.Files.Get (printf "values-agent-%s.yaml" .Values.env) }}` +
			`{{ .Files.Get (printf "%s.yaml" .Values.any) }}{{/* .Files.Get "values-prod.yaml" */}}`,
		"chart/agent-values.yaml": "a: 1", "chart/values-agent-x.yaml": "a: 1", "chart/values-prod.yaml": "a: 1",
	}, deploy.Options{})
	equal(t, w.targets("."), "chart/values-prod.yaml")
	equal(t, w.summary("chart/agent-values.yaml"), "")
	equal(t, w.result("chart/agent-values.yaml").MayHoldValues, false)
}

func TestMayHoldValues(t *testing.T) {
	yes := tree{"prod.yaml": "port: 1", "chart/extra.yml": "port: 1", "values.yaml.j2": "a: {{ a }}", "hub.values.jsonnet": "{}"}
	no := tree{
		"pod.yaml": "apiVersion: v1\nkind: Pod", ".github/dependabot.yml": "version: 2", "ci.yaml": "on: push\njobs: {}", "compose.yaml": "services: {}",
		"play.yaml": "- hosts: all", "README.md": "a: 1", "chart/templates/a.yaml": "a: 1", "empty.yaml": "# nothing",
	}
	for want, files := range map[bool]tree{true: yes, false: no} {
		w := open(t, files, deploy.Options{})
		for name := range files {
			if name != "chart/Chart.yaml" && w.result(name).MayHoldValues != want {
				t.Errorf("%s: want %t", name, want)
			}
		}
	}
}

func TestLinkedFileHasTheReleasesOfAllItsNames(t *testing.T) {
	w := open(t, tree{
		"common.yaml": "a: 1", "notes/Chart.yaml": chartYAML, "env/README": "",
		"helmfile.yaml": "releases: [{name: listed, chart: repo/web, values: [here/common.yaml]}]",
	}, deploy.Options{})
	for link, target := range map[string]string{"chart/values-a.yaml": "../common.yaml", "notes/values-a.yaml": "../common.yaml", "here": "."} {
		if err := os.Symlink(target, w.path(link)); err != nil {
			t.Skip(err)
		}
	}
	equal(t, w.targets("."), "common.yaml helmfile.yaml")
	equal(t, w.summary("common.yaml"), "chart {'a':1}\nlisted repo web {'a':1}\nnotes {'a':1}")

	// Every release sees the unsaved text of the name that is open, and edits that.
	const open = "notes/values-a.yaml"
	w.write(open, "a: 2")
	equal(t, w.summary(open), "notes {'a':2}\nchart {'a':2}\nlisted repo web {'a':2}")
	for _, rel := range w.result(open).Releases {
		equal(t, w.name(rel.Layers[0].Span().File), open)
	}
}

func TestChartFlagMakesNoDependents(t *testing.T) {
	files := tree{
		"chart/values.yaml": "a: 1", "chart/templates/a.yaml": "", "other/values-prod.yaml": "b: 1",
		"chart/charts/sub/Chart.yaml": chartYAML, "chart/charts/sub/values.yaml": "c: 1",
	}
	for chart, want := range map[string]string{"chart": "chart/values.yaml", "repo/web": ""} {
		w := open(t, files, deploy.Options{Chart: chart})
		var got []string
		for _, path := range w.Dependents(w.files, []string{w.path("chart/templates/a.yaml")}) {
			got = append(got, w.name(path))
		}
		equal(t, strings.Join(got, " "), want)
	}
}
