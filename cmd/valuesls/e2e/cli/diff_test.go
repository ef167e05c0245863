package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var diffFormats = []string{"text", "markdown", "json"}

// prodRelease installs web with prod.yaml.
var prodRelease = files{".valuesls.yaml": listing("prod, values: [prod.yaml]"), "prod.yaml": "replicas: 2\nenv: {A: a, C: c}\n"}

func configTemplate(name string, data ...string) files {
	return files{"web/templates/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  " + strings.Join(data, "\n  ") + "\n"}
}

func TestDiffGivesEachFieldItsCause(t *testing.T) {
	p := atRevision(t, web, prodRelease)
	p.run(0, "diff").prints("No release changes since HEAD.\n")
	p.change(files{
		"prod.yaml":                     "env:\n  A: a\n  B: b\n  C: c\n",
		"web/values.yaml":               strings.Replace(web["web/values.yaml"], "64Mi", "96Mi", 1),
		"web/templates/deployment.yaml": strings.Replace(web["web/templates/deployment.yaml"], "web:1", "web:2", 1),
	})
	p.run(0, "diff").prints(`1 release changes (web 1.0.0):
* prod, .valuesls.yaml:3
  Deployment web
    # from removing replicas (prod.yaml:1)
    spec.replicas
-     2
+     1
    # from env.B (prod.yaml:3)
    spec.template.spec.containers[name=web].env[name=B]
+     name: B
+     value: b
    # from web/templates/deployment.yaml
    spec.template.spec.containers[name=web].image
-     web:1
+     web:2
    # from the chart's default for memory (web/values.yaml:3)
    spec.template.spec.containers[name=web].resources.limits.memory
-     64Mi
+     96Mi

Since HEAD, 1 release changes.
`)
}

func TestDiffAsJSON(t *testing.T) {
	p := atRevision(t, web, prodRelease)
	p.change(files{"prod.yaml": "replicas: 0\nenv: {A: a, C: c}\n"})
	var got, want any
	p.must(json.Unmarshal([]byte(p.run(0, "diff", "--format", "json").stdout), &got))
	p.must(json.Unmarshal([]byte(`{"version": 1, "since": "HEAD", "releases": [{
		"name": "prod", "namespace": "", "instance": "", "path": ".valuesls.yaml", "line": 3, "change": "changed",
		"chartBefore": "web 1.0.0", "chartAfter": "web 1.0.0", "notCompared": [],
		"objects": [{"kind": "Deployment", "name": "web", "change": "changed", "fields": [
			{"field": "spec.replicas", "before": 2, "after": 0, "causes": [{"kind": "value", "key": "replicas", "path": "prod.yaml", "line": 1}]}
		]}]
	}]}`), &want))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDiffOfAddedAndRemovedThings(t *testing.T) {
	optional := files{"web/templates/account.yaml": "{{ if .Values.account }}{apiVersion: v1, kind: ServiceAccount, metadata: {name: {{ .Values.account }} } }{{ end }}"}
	p := atRevision(t, web, optional, files{
		"a.yaml": application("a", "{account: old}"), "gone.yaml": application("gone", "{replicas: 4}"), "same.yaml": application("same", "{}"),
	})
	p.change(files{"a.yaml": application("a", "{account: new}"), "gone.yaml": "", "fresh.yaml": application("fresh", "{memory: 7Gi}")})
	p.run(0, "diff").omits("same").says(
		"+ ServiceAccount new is added\n    # from account (a.yaml:8)\n+   apiVersion: v1\n", "- ServiceAccount old is removed\n",
		"1 release is added (web 1.0.0):\n* fresh", "memory: 7Gi", "1 release is removed (web 1.0.0):\n* gone", "- Deployment web is removed",
	)
	p.run(0, "diff", "a.yaml").omits("fresh", "gone").says("ServiceAccount new")
}

func TestDiffGroupsReleasesThatChangeAlike(t *testing.T) {
	p := atRevision(t, web, configTemplate("{{ .Release.Name }}-config", "level: {{ .Values.level }}"), files{
		".valuesls.yaml": listing("north, values: [n.yaml]", "south, values: [s.yaml]", "west, values: [w.yaml]"),
		"n.yaml":         "level: info\n", "s.yaml": "level: info\n", "w.yaml": "level: info\n",
	})
	p.change(files{"n.yaml": "level: warn\n", "s.yaml": "level: warn\n", "w.yaml": "level: debug\n"})
	p.run(0, "diff").says("2 releases change", "  ConfigMap <release>-config\n    # from level (n.yaml:1), level (s.yaml:1)\n", "ConfigMap west-config")
}

func TestDiffFoldsVersionLabelsChecksumsAndSchemas(t *testing.T) {
	labelled := strings.Replace(web["web/templates/deployment.yaml"], "      labels: {app: web}",
		"      labels: {app: web, helm.sh/chart: web-{{ .Chart.Version }} }\n      annotations: {checksum/chart: {{ sha256sum .Chart.Version }} }", 1)
	const crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: as.example.com\nspec:\n  group: example.com\n" +
		"  names: {kind: A, plural: as}\n  scope: Namespaced\n  versions:\n    - name: v1\n      served: true\n      storage: true\n" +
		"      schema:\n        openAPIV3Schema: {type: object, description: first}\n"
	p := atRevision(t, web, prodRelease, files{"web/templates/deployment.yaml": labelled, "web/templates/crd.yaml": crd})
	p.change(files{"web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.1.0\n", "web/templates/crd.yaml": strings.Replace(crd, "first", "second", 1)})
	p.run(0, "diff").omits("helm.sh/chart", "second").says("(web 1.0.0 -> 1.1.0)", "Version labels change in 1 object.",
		"A checksum changes in Deployment web, which restarts the pods.", "The schema changes in CustomResourceDefinition as.example.com.")
	p.run(0, "diff", "--format", "json").says(`"after": "web-1.1.0"`, `"after": "second"`)
}

func TestDiffShowsNoSecretInAnyField(t *testing.T) {
	secret := files{"web/templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n" +
		"  login: {{ b64enc .Values.login }}\n  random: {{ randAlphaNum 9 | b64enc }}\n"}
	config := configTemplate("c", "id: {{ tpl .Values.id . }}", "app.conf: |", "  a", "  b", "  c", "  url db://app:{{ .Values.login }}@db", "  d", "  e", "  far")
	const id = "id: '{{ uuidv4 }}'\n"
	p := atRevision(t, web, prodRelease, secret, config, files{"prod.yaml": id + "login: amber-otter\n"})
	p.change(files{"prod.yaml": id + "login: velvet-heron\n"})
	for _, format := range diffFormats {
		r := p.run(0, "diff", "--format", format).omits("amber", "otter", "velvet", "heron", "data.random", "data.id")
		r.omits(base64.StdEncoding.EncodeToString([]byte("amber-otter")), base64.StdEncoding.EncodeToString([]byte("velvet-heron")))
		r.says("data.login", "db://app:(hidden)@db")
	}
	p.run(0, "diff").omits("far").says("Secret db\n    # from login (prod.yaml:2)\n    data.login changes; its content is hidden",
		"      c\n-     url db://app:(hidden)@db\n+     url db://app:(hidden)@db\n      d\n")
}

func TestDiffSaysWhatItCannotCompare(t *testing.T) {
	remote := func(version string) string {
		return "version: 1\nreleases:\n  - {name: prod, chart: 'oci://registry.example.test/web', version: " + version + ", values: [prod.yaml]}\n"
	}
	strict := configTemplate("c", `a: {{ required "needed" .Values.env.A }}`)
	for name, c := range map[string]struct {
		before, after files
		want          string
	}{
		"no chart":         {files{".valuesls.yaml": remote("1.0.0")}, files{".valuesls.yaml": remote("2.0.0")}, "Not compared: the chart is not downloaded"},
		"a template fails": {strict, files{"prod.yaml": "replicas: 2\n"}, "Not compared: after the change, "},
		"it failed before": {files{"prod.yaml": "a: [\n"}, prodRelease, "Not compared: before the change, its values are not valid YAML"},
		"an unknown value": {files{"web/values-a.yaml": "memory: ${A}\n"}, files{"web/values-a.yaml": "memory: ${B}\n"}, "substituted variable in memory"},
		"an unknown inline value": {
			files{"a.yaml": application("a", "{memory: '<path:a#b>'}")}, files{"a.yaml": application("a", "{memory: '<path:a#c>'}")}, "secret in a vault in memory",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := atRevision(t, web, prodRelease, c.before)
			p.change(c.after)
			p.run(0, "diff").says(c.want, "could not be compared in full").omits("No release changes")
		})
	}
}

func TestDiffKeepsUsersTextAsText(t *testing.T) {
	p := atRevision(t, web, files{"@a`<b>|.yaml": "a: b\n", ".valuesls.yaml": listing("'@team`<i>', values: ['@a`<b>|.yaml']")}, configTemplate("c", "a: {{ toJson .Values.a }}"))
	p.change(files{"@a`<b>|.yaml": `a: "x\n` + "````" + `\n</details>\n\e[2J ##[error]"` + "\n"})
	p.run(0, "diff").omits("\x1b", "##[").says(`\x1b[2J`)
	p.run(0, "diff", "--color", "always").says("\x1b[32m+ ").omits("\x1b[2J")
	p.run(0, "diff", "--format", "markdown").says("<code>&#64;team&#96;&lt;i&gt;</code>", "\n`````diff\n", "+     </details>\n", "\n`````\n\n</details>\n")
}

func TestDiffFitsAPullRequestComment(t *testing.T) {
	var before, after strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&before, "  VARIABLE_%d: old\n", i)
		fmt.Fprintf(&after, "  VARIABLE_%d: new\n", i)
	}
	p := atRevision(t, web, configTemplate("c", "{{- toYaml .Values.data | nindent 2 }}"), files{
		".valuesls.yaml": listing("large, values: [l.yaml]", "small, values: [s.yaml]"), "l.yaml": "data:\n" + before.String(), "s.yaml": "memory: 1Gi\n",
	})
	p.change(files{"l.yaml": "data:\n" + after.String(), "s.yaml": "memory: 2Gi\n"})
	text := p.run(0, "diff", "--format", "markdown").says("cut to GitHub's limit", "+     2Gi").stdout
	if len(text) > 65536 || strings.Count(text, "\n```") != 4 || strings.Count(text, "</details>") != 2 {
		t.Errorf("want two closed sections in at most 65,536 characters, got %d that end in\n%s", len(text), text[len(text)-500:])
	}
}

func TestDiffRefusesAnUnknownRevision(t *testing.T) {
	atRevision(t, web).run(2, "diff", "--since", "origin/trunk").says("origin/trunk").omits("No release")
}
