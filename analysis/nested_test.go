package analysis_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

const (
	appsValues   = "apps/values-prod.yaml"
	appsTemplate = "apps/templates/apps.yaml"
)

// application returns an Application for a chart of the workspace. helm holds the lines below its helm key.
func application(name, chart string, helm ...string) string {
	text := "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: " + name + "\nspec:\n" +
		"  project: default\n  destination: {name: in-cluster, namespace: shop}\n" +
		"  source:\n    repoURL: https://git.example.com/deploy.git\n    path: " + chart + "\n"
	if len(helm) > 0 {
		text += "    helm:\n      " + strings.Join(helm, "\n      ") + "\n"
	}
	return text
}

// eachApp returns a template with an Application of the shop chart for each item of apps. Its helm lines begin at line 14.
func eachApp(helm ...string) string {
	return "{{- range .Values.apps }}\n" + application("{{ .name }}", "shop", helm...) + "{{- end }}\n"
}

func chartFiles(name, defaults, template string) map[string]string {
	return map[string]string{
		name + "/Chart.yaml":          "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n",
		name + "/values.yaml":         defaults,
		name + "/templates/apps.yaml": template,
	}
}

// appOfApps returns a project in which the chart "apps" has a template, and is given values.
func appOfApps(t *testing.T, template, given string, more ...map[string]string) *project {
	t.Helper()
	files := chartFiles("apps", "apps: []\n", template)
	files[appsValues] = given
	for _, extra := range more {
		maps.Copy(files, extra)
	}
	return newProject(t, files, analysis.Options{})
}

// wantAlarms compares the errors and warnings of a file.
func wantAlarms(t *testing.T, p *project, file, want string) {
	t.Helper()
	isAlarm := func(line string) bool {
		return strings.Contains(line, " error ") || strings.Contains(line, " warning ")
	}
	alarms := slices.DeleteFunc(strings.Split(p.summary(file), "; "), func(line string) bool { return !isAlarm(line) })
	if got := strings.Join(alarms, "; "); got != want {
		t.Errorf("%s: found %q, want %q\n%s", file, got, want, messages(p.check(file)))
	}
}

func wantDeployed(t *testing.T, p *project, file string, want ...string) {
	t.Helper()
	all, err := p.Snapshot().Deployed(t.Context(), p.path(file))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range all {
		got = append(got, strings.TrimSpace(d.Name+" "+d.Instance))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s deploys %q, want %q", file, got, want)
	}
}

const passWhole = "valuesObject: {{- toYaml .values | nindent 8 }}"

func TestChildValueIsMarkedAndFixedWhereItIsWritten(t *testing.T) {
	const block = "apps:\n  - name: eu\n    values: {region: south}\n  - name: us\n    values:\n      workers: \"2\" # two\n"
	for name, c := range map[string]struct{ template, given, want, fixed string }{
		"as an object": {eachApp(passWhole), block, "6 error needs-number", "workers: 2 # two"},
		"as text":      {eachApp("values: |", "  {{- toYaml .values | nindent 8 }}"), block, "6 error needs-number", "workers: 2 # two"},
		"as JSON":      {eachApp("valuesObject: {{ toJson .values }}"), block, "6 error needs-number", "workers: 2 # two"},
		"merged over shared values": {
			eachApp("valuesObject: {{- mergeOverwrite (deepCopy $.Values.shared) .values | toYaml | nindent 8 }}"),
			block + "shared: {workers: 1, region: west}\n", "6 error needs-number", "workers: 2 # two",
		},
		"under another key": {
			eachApp("valuesObject:", "  workers: {{ .threads | quote }}"),
			"apps:\n  - {name: eu, threads: \"2\"}\n", "2 error needs-number", "threads: \"2\"", // the template would quote it again
		},
		"written as text": {
			eachApp("values: |", "  {{- .values | nindent 8 }}"),
			"apps:\n  - name: eu\n    values: |\n      region: south\n      workers: \"2\"\n", "5 error needs-number", "workers: 2\n",
		},
		"as a parameter": {
			eachApp("parameters: {{- toYaml .parameters | nindent 8 }}"),
			"apps:\n  - name: eu\n    parameters:\n      - name: resources.limits.memory\n        value: 512MB\n", "5 error invalid-quantity", "value: 512M",
		},
		"in a map of apps": {
			"{{- range $name, $app := .Values.byName }}\n" + application("{{ $name }}", "shop", "valuesObject: {{- toYaml $app | nindent 8 }}") + "{{- end }}\n",
			"byName:\n  eu: {region: south}\n  us:\n    workers: \"2\"\n", "4 error needs-number", "workers: 2\n",
		},
		"in a HelmRelease": {
			"{{- range .Values.apps }}\n---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: {{ .name }}\nspec:\n" +
				"  chart:\n    spec:\n      chart: ./shop\n      sourceRef: {kind: GitRepository, name: flux-system}\n" +
				"  values: {{- toYaml .values | nindent 4 }}\n{{- end }}\n",
			block, "6 error needs-number", "workers: 2 # two",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := appOfApps(t, c.template, c.given)
			wantAlarms(t, p, appsValues, c.want)
			wantAlarms(t, p, appsTemplate, "")
			if fixed := p.fixAll(appsValues, true); !strings.Contains(fixed, c.fixed) {
				t.Errorf("the fix gives\n%s\nwhich lacks %q", fixed, c.fixed)
			}
		})
	}
}

func TestFixForAChildIsSafe(t *testing.T) {
	p := appOfApps(t, eachApp(passWhole), "apps:\n  - name: eu\n    values: {workers: \"2\"}\n")
	if fixed := p.fixAll(appsValues, false); !strings.Contains(fixed, "{workers: 2}") {
		t.Errorf("the safe fixes give\n%s", fixed)
	}
}

func TestFixThatChangesTheParentIsNotSafe(t *testing.T) {
	template := eachApp(passWhole) + "---\n" + configMap("apps: {{ toJson .Values.apps | quote }}")
	p := appOfApps(t, template, "apps:\n  - name: eu\n    values: {workers: \"2\"}\n")
	if fixed := p.fixAll(appsValues, false); fixed != p.text(appsValues) {
		t.Errorf("the safe fixes give\n%s", fixed)
	}
}

func TestMistakeInTheParentsTemplate(t *testing.T) {
	template := eachApp("valuesObject:", "  region: {{ .name }}", "  workers: \"2\"", "  replicaCont: {{ .replicas }}")
	p := appOfApps(t, template, "apps:\n  - {name: eu, replicas: 2}\n  - {name: us, replicas: 3}\n")
	wantAlarms(t, p, appsValues, "")
	wantAlarms(t, p, appsTemplate, "16 error needs-number; 17 warning unread-key")
	if fixed := p.fixAll(appsTemplate, true); !strings.Contains(fixed, "workers: 2\n        replicaCount: {{ .replicas }}\n") {
		t.Errorf("the fixes give\n%s", fixed)
	}
	targets, err := p.Snapshot().Targets([]string{p.root})
	if err != nil || !slices.Contains(targets, p.path(appsTemplate)) {
		t.Errorf("the template is not among %v (%v)", targets, err)
	}
}

func TestKeyThatAllChildrenGet(t *testing.T) {
	template := "{{- range .Values.apps }}\n" +
		application("{{ .name }}", "{{ .name }}", "values: |", `  {{- toYaml (omit $.Values "apps") | nindent 8 }}`, "  {{- toYaml .values | nindent 8 }}") +
		"    targetRevision: {{ $.Values.branch }}\n{{- end }}\n"
	given := "branch: main\ncolour: blue\nworkers: 2\nnobody: 1\n" +
		"apps:\n  - name: shop\n    values: {workers: 3}\n  - name: mini\n    values:\n      region: south\n"
	p := appOfApps(t, template, given, miniChart("colour: red", configMap("a: {{ .Values.colour }}")))
	wantAlarms(t, p, appsValues, "4 warning unread-key; 10 warning unread-key")
}

func TestValuesFileThatAChildLists(t *testing.T) {
	template := eachApp("valueFiles:", "  - /envs/base.yaml", "  - /envs/{{ .name }}.yaml")
	p := appOfApps(t, template, "apps:\n  - name: eu\n  - name: uk\n", map[string]string{
		"envs/base.yaml": "ingress: {enabled: true}\n",
		"envs/eu.yaml":   "ingress: {host: eu.example.com}\nworkers: \"2\"\n",
		"envs/ku.yaml":   "region: north\n",
	})
	wantAlarms(t, p, "envs/eu.yaml", "2 error needs-number")
	wantDeployed(t, p, "envs/eu.yaml", "eu values-prod.yaml")
	wantAlarms(t, p, appsValues, "3 error missing-file")

	p.edit("envs/eu.yaml", "ingress: {host: eu.example.com}\n")
	wantAlarms(t, p, "envs/eu.yaml", "")
	p.edit(appsValues, "apps:\n  - name: eu\n  - name: ku\n")
	wantDeployed(t, p, "envs/ku.yaml", "ku values-prod.yaml")
}

func TestGrandchild(t *testing.T) {
	template := application("team", "team", "valuesObject: {{- toYaml .Values.team | nindent 8 }}")
	given := "team:\n  apps:\n    - name: eu\n      values:\n        workers: \"2\"\n"
	p := appOfApps(t, template, given, chartFiles("team", "apps: [{name: unused, values: {}}]\n", eachApp(passWhole)))
	wantAlarms(t, p, appsValues, "5 error needs-number")
	wantDeployed(t, p, appsValues, "team values-prod.yaml", "eu team in values-prod.yaml")
	if fixed := p.fixAll(appsValues, false); !strings.Contains(fixed, "workers: 2\n") {
		t.Errorf("the safe fixes give\n%s", fixed)
	}
	wantDeployed(t, p, "team/templates/apps.yaml", "eu team in values-prod.yaml")
}

func TestAppOfAppsThatManagesItself(t *testing.T) {
	files := chartFiles("apps", "{}\n", application("root", "apps")+application("web", "shop"))
	wantDeployed(t, newProject(t, files, analysis.Options{}), "apps/values.yaml", "root apps", "web apps")
	files["root.yaml"] = application("root", "apps")
	wantDeployed(t, newProject(t, files, analysis.Options{}), "root.yaml", "root", "web root")
}

func TestAppOfAppsWithoutEnd(t *testing.T) {
	files := chartFiles("apps", "{}\n", application("{{ .Release.Name }}x", "apps"))
	files["root.yaml"] = application("root", "apps")
	report := newProject(t, files, analysis.Options{}).check(appsTemplate)
	if !strings.Contains(fmt.Sprint(report.Unchecked), "more than 12 levels") {
		t.Errorf("what went unchecked is %v", report.Unchecked)
	}
}

func TestUnknownValueOfTheParent(t *testing.T) {
	p := appOfApps(t, eachApp(passWhole), "apps:\n  - name: eu\n    values:\n      workers: ENC[AES256_GCM,data:AA==,type:int]\n      replicaCont: 2\n")
	wantAlarms(t, p, appsValues, "5 warning unread-key")
}

// The chart is installed from elsewhere, with an environment that its values.yaml leaves empty.
func TestEmptyDefaultOfAParentIsUnknown(t *testing.T) {
	template := application("web", "shop", "valueFiles: [\"values-{{ .Values.environment }}.yaml\"]", "valuesObject: {workers: {{ .Values.workers }} }")
	p := newProject(t, chartFiles("apps", "environment: \"\"\nworkers:\n", template), analysis.Options{})
	wantAlarms(t, p, "apps/values.yaml", "")
	wantAlarms(t, p, appsTemplate, "")
	wantDeployed(t, p, appsTemplate, "web apps")
}

func TestApplicationAmongTheValues(t *testing.T) {
	files := miniChart("extraObjects: []", "{{- range .Values.extraObjects }}\n---\n{{ toYaml . }}\n{{- end }}\n")
	files[".valuesls.yaml"] = "releases:\n  - {name: root, chart: ./mini, values: [root.yaml]}\n"
	object := strings.TrimPrefix(application("web", "shop", "valuesObject:", "  workers: \"2\""), "---\n")
	files["root.yaml"] = "extraObjects:\n  - " + strings.TrimSpace(strings.ReplaceAll(object, "\n", "\n    ")) + "\n"
	wantAlarms(t, newProject(t, files, analysis.Options{}), "root.yaml", "14 error needs-number")
}

func TestHoverAndCompletionFollowTheChild(t *testing.T) {
	const given = "apps:\n  - name: eu\n    values:\n      replicaCount: 2\n      image:\n        tag: v1\n        pu\n"
	p := appOfApps(t, eachApp(passWhole), strings.TrimSuffix(given, "        pu\n"))
	at := analysis.Location{Path: p.path(appsValues), Start: strings.Index(given, "replicaCount")}
	if v, err := p.Snapshot().Explain(t.Context(), at, "", false); err != nil || v == nil || v.Doc != "How many pods run." {
		t.Errorf("the hover is %+v (%v)", v, err)
	}
	p.edit(appsValues, given)
	at.Start = len(given) - 1
	completions := p.Snapshot().Complete(t.Context(), at)
	if !slices.ContainsFunc(completions, func(c analysis.Completion) bool { return c.Label == "pullPolicy" }) {
		t.Errorf("the completions are %v", completions)
	}
}

func TestExplainShowsTheWholeWay(t *testing.T) {
	const given = "apps:\n  - name: eu\n    threads: 2\n    values: {region: south}\n"
	root := map[string]string{"root.yaml": application("root", "apps", "valueFiles: [values-prod.yaml]")}
	template := eachApp("valuesObject:", "  workers: {{ .threads }}", "  {{- toYaml .values | nindent 8 }}")
	p := appOfApps(t, template, given, root)
	v, err := p.Snapshot().Explain(t.Context(), analysis.Location{Path: p.path(appsValues)}, "apps[0].values.region", true)
	if err != nil || v.Key != "region" || len(v.Landings) == 0 || v.Landings[0].Object == "Application eu" {
		t.Fatalf("a key that is passed on is %+v (%v)", v, err)
	}
	if len(v.Releases) != 2 || v.Releases[0].Path != p.path("root.yaml") || v.Releases[1].Name != "eu" {
		t.Errorf("it is deployed by %+v", v.Releases)
	}
	at := strings.Index(given, "2")
	v, err = p.Snapshot().Explain(t.Context(), analysis.Location{Path: p.path(appsValues), Start: at}, "", false)
	if err != nil || v.Key != "workers" {
		t.Fatalf("a value that goes to another key is %+v (%v)", v, err)
	}
	want := []analysis.Location{{Path: p.path(appsValues), Start: at, End: at + 1}}
	if last := v.Layers[len(v.Layers)-1]; last.Path != p.path(appsTemplate) || !slices.Equal(last.From, want) {
		t.Errorf("it is set by %+v", last)
	}
}

func TestValuesForTestsDeployNothing(t *testing.T) {
	const given = "apps:\n  - {name: eu, values: {}}\n"
	p := appOfApps(t, eachApp(passWhole), given, map[string]string{"apps/ci/small-values.yaml": given, "test/apps/values-test.yaml": given})
	wantDeployed(t, p, appsTemplate, "eu values-prod.yaml")
}

func TestBareDefaultsOfAChildsChart(t *testing.T) {
	template := application("web", "mini", "valuesObject: {host: a.example.com}")
	p := appOfApps(t, template, "{}\n", miniChart("host:\n", configMap(`host: {{ required "a host is needed" .Values.host }}`)))
	wantSummary(t, p, "mini/values.yaml", "")
}

// The list of apps lies in a file that cannot be read, so there may be others that read the key.
func TestKeyOfAParentWithUnseenValues(t *testing.T) {
	template := application("web", "shop", "valuesObject: {{- toYaml .Values | nindent 8 }}")
	p := appOfApps(t, template, "forOthers: 1\n", map[string]string{
		"root.yaml": application("root", "apps", "valueFiles: [values-prod.yaml, https://example.com/apps.yaml]"),
	})
	wantAlarms(t, p, appsValues, "")
}

func TestValueThatIsBuiltFromUnseenValues(t *testing.T) {
	const unseen = "valueFiles: [values-prod.yaml, https://example.com/domain.yaml]"
	for name, helm := range map[string][]string{
		"plain":          {"valuesObject:", "  ingress:", "    enabled: true", "    host: web.{{ .Values.domain }}"},
		"quoted":         {"valuesObject:", "  ingress:", "    enabled: true", `    host: "{{ .Release.Name }}.{{ .Values.domain }}"`},
		"as text":        {"values: |", "  ingress:", "    enabled: true", "    host: web.{{ .Values.domain }}"},
		"as a parameter": {"parameters:", "  - {name: ingress.enabled, value: 'true'}", "  - name: ingress.host", "    value: web.{{ .Values.domain }}"},
	} {
		t.Run(name, func(t *testing.T) {
			p := appOfApps(t, application("web", "shop", helm...), "{}\n")
			wantAlarms(t, p, appsTemplate, "16 error invalid-value")
			p = appOfApps(t, application("web", "shop", helm...), "{}\n", map[string]string{"root.yaml": application("root", "apps", unseen)})
			wantAlarms(t, p, appsTemplate, "")
		})
	}
	t.Run("what is written out is still checked", func(t *testing.T) {
		template := application("web", "shop", "valuesObject:", "  resources: {limits: {memory: 512MB}}", "  workers: {{ .Values.workers | quote }}")
		p := appOfApps(t, template, "workers: \"2\"\n", map[string]string{"root.yaml": application("root", "apps", unseen)})
		wantAlarms(t, p, appsTemplate, "14 error invalid-quantity")
		wantAlarms(t, p, appsValues, "1 error needs-number")
	})
}

func TestOwnAppOfAppsNamedLikeArgos(t *testing.T) {
	p := appOfApps(t, eachApp("valuesObject: {{ toJson .values }}"), "apps:\n  - name: a\n    values: {resources: {limits: {memory: 1GB}}}\n",
		map[string]string{"apps/Chart.yaml": "apiVersion: v2\nname: argocd-apps\nversion: 1.0.0\n"})
	if got := p.summary(appsValues); !strings.Contains(got, "3 error invalid-quantity") {
		t.Errorf("got %s", got)
	}
}

func TestEditsToAFileThatChildrenList(t *testing.T) {
	const listed, other = "shop/env-web.yaml", "shop/env-api.yaml"
	p := appOfApps(t, eachApp("valueFiles: ['env-{{ .name }}.yaml']"), "apps: [{name: web}, {name: api}]\n",
		map[string]string{listed: memory("512Mi"), other: memory("1GB")})
	for _, step := range []struct{ text, want string }{
		{memory("512Mi"), ""},
		{memory("512MB"), "3 error invalid-quantity"},
		{"# moved\n" + memory("512MB"), "4 error invalid-quantity"},
		{"", ""},
		{"replicaCont: 2\n", "1 warning unread-key"},
	} {
		p.edit(listed, step.text)
		wantAlarms(t, p, listed, step.want)
		wantAlarms(t, p, other, "3 error invalid-quantity")
	}
	if got, want := p.fixAll(listed, true), "replicaCount: 2\n"; got != want {
		t.Errorf("fixed to %q, want %q", got, want)
	}
	wantDeployed(t, p, listed, "web values-prod.yaml")
}

func TestChildrenWithTheSameMistakeAreEachFixed(t *testing.T) {
	p := appOfApps(t, eachApp(passWhole), "apps:\n  - name: eu\n    values: {workers: \"2\"}\n  - name: us\n    values: {workers: \"3\"}\n")
	for i, want := range []string{"{workers: 2}", "{workers: 3}"} {
		errors := slices.DeleteFunc(p.check(appsValues).Diagnostics, func(d analysis.Diagnostic) bool { return d.Severity != analysis.Error })
		if fix := p.fixes(errors[i])[0]; !fix.Safe || !strings.Contains(p.applied(appsValues, fix.Edits), want) {
			t.Errorf("the first fix for error %d is %+v, want a safe one that writes %s", i, fix, want)
		}
	}
}

func TestEditToTheDefaultsOfAChildsChart(t *testing.T) {
	const listed = "mini/env.yaml"
	template := application("web", "mini", "valueFiles: [values.yaml, env.yaml]")
	p := appOfApps(t, template, "", miniChart("shown: false", configMap("a: {{ if .Values.shown }}{{ .Values.count }}{{ else }}x{{ end }}")),
		map[string]string{listed: "count: 3\n"})
	wantAlarms(t, p, listed, "1 warning switched-off")
	p.edit("mini/values.yaml", "shown: true\n")
	wantAlarms(t, p, listed, "1 error lost-quotes")
}

func TestEditToAListedFileThatShowsTheVersionOfArgoCD(t *testing.T) {
	const listed = "mini/argo.yaml"
	withTag := func(tag string) string { return "argo-cd:\n  global:\n    image:\n      tag: " + tag + "\n" }
	p := appOfApps(t, application("argo", "mini", "valueFiles: [argo.yaml]"), "", miniChart("", configMap("a: b")),
		map[string]string{listed: withTag("v3.3.0")})
	helm := func() string {
		deployed, err := p.Snapshot().Deployed(t.Context(), p.path(listed))
		if err != nil || len(deployed) != 1 {
			t.Fatalf("%d releases (%v)", len(deployed), err)
		}
		return deployed[0].Target.HelmVersion
	}
	before := helm()
	p.edit(listed, withTag("v3.9.0"))
	if after := helm(); before != "3" || after != "4" {
		t.Errorf("Helm is %s before the edit and %s after it, want 3 and 4", before, after)
	}
}
