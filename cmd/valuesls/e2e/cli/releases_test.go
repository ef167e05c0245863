package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// deployments has a release that is checked, one with a value that cannot be worked out, and one without its chart.
var deployments = files{
	".valuesls.yaml": `releases:
  - {name: cache, chart: "https://charts.example.com/redis@20.1.0", values: [cache.yaml]}
fleets:
  - each: envs/<env>.yaml
    name: web
    namespace: shop
    chart: ./web
    values: [envs/<env>.yaml]
`,
	"cache.yaml":     "size: 3\nauth: {password: hunter2, tokens: [hunter3, hunter4, hunter5]}\n",
	"envs/prod.yaml": "replicas: 3\nenv: {DB_PASSWORD: hunter6}\n",
	"envs/test.yaml": "replicas: 2\n",
	// Nothing says that this file is deployed.
	"web/values-example.yaml": "replicas: 9\n",
	"team/.valuesls.yaml":     "releases: [{name: api, chart: ../web, values: [api.yaml.j2]}]\n",
	"team/api.yaml.j2":        "replicas: 2\nmemory: {{ memory }}\n",
}

func TestReleasesAsText(t *testing.T) {
	p := newProject(t, web, deployments)
	p.run(0, "releases").prints(`NAME   NAMESPACE  INSTANCE  CHART         DECLARED               HELM  KUBERNETES  STATUS
cache  ?          -         redis 20.1.0  .valuesls.yaml:2       3     any         unchecked: chart that is not downloaded
web    shop       prod      web           .valuesls.yaml:7       3     any         checked
web    shop       test      web           .valuesls.yaml:7       3     any         checked
api    ?          -         web           team/.valuesls.yaml:1  3     any         partial: Jinja template

Helm 3 for 4 releases: nothing says which one is used
Applied client-side for 4 releases: Helm 3 always does so
Any Kubernetes for 4 releases: nothing says which one the cluster runs; charts see the newest, and only what every supported version refuses is an error

4 releases: 2 checked, 1 partial, 1 unchecked.
Not checked in 1 release: Jinja template; check the rendered file
Not checked in 1 release: chart that is not downloaded (redis); run valuesls fetch
`)
	p.run(0, "releases", "--show-values", "--kube-version=1.34", "--helm-version=4", "envs/prod.yaml").prints(`NAME  NAMESPACE  INSTANCE  CHART  DECLARED          HELM  KUBERNETES  STATUS
web   shop       prod      web    .valuesls.yaml:7  4     1.34        checked
    replicas: 3
    # left out as unknown or secret: env.DB_PASSWORD

Helm 4 for 1 release: --helm-version says so
Applied server-side for 1 release: Helm 4 does so by default
Kubernetes 1.34 for 1 release: --kube-version says so

1 release: 1 checked.
`)
	newProject(t, web).run(0, "releases").says("No releases found", "fleets")
	p.run(2, "releases", "missing.yaml").says("missing.yaml")
}

func (r result) releases() []map[string]any {
	r.Helper()
	var list struct {
		Version  int
		Releases []map[string]any
	}
	if err := json.Unmarshal([]byte(r.stdout), &list); err != nil || list.Version != 1 || list.Releases == nil {
		r.Fatalf("%v in:\n%s", err, r.stdout)
	}
	return list.Releases
}

func TestReleasesAsJSON(t *testing.T) {
	var want []map[string]any
	p := newProject(t, web, deployments)
	p.must(json.Unmarshal([]byte(`[
		{"name": "cache", "namespace": "", "instance": "", "path": ".valuesls.yaml", "line": 2, "chart": "redis", "chartVersion": "20.1.0",
		 "status": "unchecked", "reasons": ["chart that is not downloaded"],
		 "values": {"size": 3}, "unknown": ["auth.password", "auth.tokens[0]", "auth.tokens[1]", "auth.tokens[2]"]},
		{"name": "web", "namespace": "shop", "instance": "prod", "path": ".valuesls.yaml", "line": 7, "chart": "web", "chartVersion": "",
		 "status": "checked", "reasons": [], "values": {"replicas": 3}, "unknown": ["env.DB_PASSWORD"]},
		{"name": "web", "namespace": "shop", "instance": "test", "path": ".valuesls.yaml", "line": 7, "chart": "web", "chartVersion": "",
		 "status": "checked", "reasons": [], "values": {"replicas": 2}, "unknown": []},
		{"name": "api", "namespace": "", "instance": "", "path": "team/.valuesls.yaml", "line": 1, "chart": "web", "chartVersion": "",
		 "status": "partial", "reasons": ["Jinja template"], "values": {"replicas": 2}, "unknown": ["memory"]}
	]`), &want))
	for i := range want {
		p.must(json.Unmarshal([]byte(`{
			"helmVersion": "3", "helmReason": "nothing says which one is used", "apply": "client-side", "applyReason": "Helm 3 always does so",
			"kubeVersion": "", "kubeReason": "nothing says which one the cluster runs", "apiVersions": []
		}`), &want[i]))
	}
	if diff := cmp.Diff(want, p.run(0, "releases", "--format=json", "--show-values").omits("hunter").releases()); diff != "" {
		t.Error(diff)
	}
	for _, r := range want {
		delete(r, "values")
		delete(r, "unknown")
	}
	if diff := cmp.Diff(want, p.run(0, "releases", "--format=json").releases()); diff != "" {
		t.Error(diff)
	}
	if got := newProject(t).run(0, "releases", "--format=json").releases(); len(got) > 0 {
		t.Errorf("an empty folder has %v", got)
	}
}

func TestReleasesWithoutAnyChart(t *testing.T) {
	p := newProject(t, checkout, fluxFromGit("https://git.example.com/team/charts", "{tag: v1.0.0}"), files{
		"app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: more}\n" +
			"spec: {destination: {namespace: shop}, source: {repoURL: 'https://git.example.com/team/more', path: ., plugin: {name: own}}}\n",
	})
	p.run(0, "releases", "--show-values").says("web v1.0.0", "    port: 80\n", "1 release: 1 unchecked.", "run valuesls fetch", "Not followed in 1 file")
}

// fleetOf returns a fleet of tenants in two regions. Those in the east read "memory" from the shared file.
func fleetOf(tenants int, name string) files {
	fleet := files{".valuesls.yaml": "fleets:\n  - {each: tenants/<region>/<tenant>.yaml, name: " + name + ", chart: ./web, values: [all.yaml, tenants/<region>/<tenant>.yaml]}\n"}
	for i := range tenants {
		fleet[fmt.Sprintf("tenants/east/t%03d.yaml", i)] = "replicas: 2\n"
		fleet[fmt.Sprintf("tenants/west/t%03d.yaml", i)] = "memory: 1Gi\n"
	}
	return fleet
}

func TestSharedMistakeIsOneFinding(t *testing.T) {
	shared := files{"all.yaml": badUnit + bareNumber}
	p := newProject(t, web, fleetOf(150, "<region>-<tenant>"), shared)
	p.run(1, "check", "--format=json").finds("all.yaml:1:9 error", "all.yaml:3:9 error")
	text := p.run(1, "check").says("(releases east-t000, east-t001, east-t002 and 147 more)", "(all 300 releases)")
	if lines := strings.Count(text.stdout, "\n"); lines > 20 {
		t.Errorf("the report has %d lines", lines)
	}
	newProject(t, web, fleetOf(1, "web"), shared).run(1, "check").says("(release web in east/t000)", "(releases web in east/t000, web in west/t000)")
}

func TestMistakeOfAWholeReleaseNamesIt(t *testing.T) {
	p := newProject(t, web, fleetOf(2, "<region>-<tenant>"), files{
		"all.yaml": "", "web/templates/check.yaml": `{{ if eq .Release.Name "west-t001" }}{{ fail "not here" }}{{ end }}`,
	})
	p.run(1, "check").says("not here", "(release west-t001)")
}

func TestChartFlagNamesAnAppOfApps(t *testing.T) {
	p := newProject(t, web, files{
		"apps/Chart.yaml":  "apiVersion: v2\nname: apps\nversion: 1.0.0\n",
		"apps/values.yaml": "apps: []\n",
		"apps/templates/apps.yaml": `{{- range .Values.apps }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: {{ .name }} }
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  source: {{- toYaml .source | nindent 4 }}
{{- end }}
`,
		"apps/values-prod.yaml": "apps:\n  - {name: cache, source: {repoURL: https://charts.example.com, chart: redis, targetRevision: 1.0.0}}\n",
		"apps/values-test.yaml": "apps:\n  - {name: trial, source: {repoURL: https://git.example.com/deploy.git, path: web}}\n",
	})
	for _, file := range [][]string{{"-f", "apps/values-prod.yaml"}, {"apps/values-prod.yaml"}} {
		// A child's chart that is not at hand is no failure of --chart.
		p.run(0, append([]string{"check", "--chart", "apps"}, file...)...).says("not downloaded (redis)")
		p.run(0, append([]string{"releases", "--chart", "apps", "web/Chart.yaml"}, file...)...).says("cache").omits("trial")
	}
}
