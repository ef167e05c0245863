package analysis_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/internal/testtools"
)

var previewCharts = flag.String("preview-charts", "", "also hold the previews of the charts in this folder against helm, with their values files")

func (p *project) preview(name string, view analysis.View) string {
	p.t.Helper()
	text, err := p.Snapshot().Preview(p.t.Context(), p.path(name), view)
	if err != nil {
		p.t.Fatal(err)
	}
	return text
}

const previewKubeVersion = "1.34.0"

var anyMask = regexp.MustCompile(`\((hidden|random)\)`)

// agreesWithHelm checks that a preview is Helm's output, document by document, but for what its masks cover.
// It returns the lines with a mask outside of Secrets.
func agreesWithHelm(t *testing.T, preview, chart, valuesFile string) (masked []string) {
	t.Helper()
	args := []string{"template", "release", chart, "--kube-version", previewKubeVersion, "--skip-schema-validation"}
	if valuesFile != filepath.Join(chart, "values.yaml") {
		args = append(args, "--values", valuesFile)
	}
	output, err := exec.CommandContext(t.Context(), testtools.Program(t, "helm"), args...).Output()
	if err != nil {
		if !strings.Contains(preview, "It does not render") {
			t.Errorf("helm fails with %v, and the preview does not say so", err)
		}
		return nil
	}
	const start = "---\n# Source: "
	want, got := strings.Split(string(output), start)[1:], strings.Split(preview, start)[1:]
	if len(want) != len(got) {
		t.Fatalf("helm has %d documents, and the preview %d", len(want), len(got))
	}
	for i, document := range got {
		document, want[i] = strings.TrimSpace(document), strings.TrimSpace(want[i])
		if document == want[i] {
			continue
		}
		shown := anyMask.Split(document, -1)
		for n := range shown {
			shown[n] = regexp.QuoteMeta(shown[n])
		}
		if !regexp.MustCompile(`(?s)^` + strings.Join(shown, ".*") + `$`).MatchString(want[i]) {
			t.Errorf("-helm +preview\n%s", cmp.Diff(want[i], document))
		}
		if !strings.Contains(document, "kind: Secret") {
			masked = append(masked, strings.Split(strings.TrimSpace(linesWith(document, "(hidden)", "(random)")), "\n")...)
		}
	}
	return masked
}

func TestPreviewAgreesWithHelm(t *testing.T) {
	t.Parallel()
	p := newOutlet(t)
	for file, texts := range map[string][]string{
		override:        {"{}", "password: shop\ningress: {enabled: true, host: a.example.com}"},
		valuesFile.file: {"{}", "auth: {user: outlet, password: postgres}\nwebhook: app\nsmtp: {login: name}", "licence: none"},
	} {
		for _, text := range texts {
			p.edit(file, text)
			given := filepath.Join(testenv.Tree(t, map[string]string{"values.yaml": text}), "values.yaml")
			for _, line := range agreesWithHelm(t, p.preview(file, analysis.Manifests), filepath.Dir(p.path(file)), given) {
				if line = strings.TrimSpace(line); line != `value: "(hidden)"` && !strings.HasPrefix(line, "checksum") {
					t.Errorf("%s with %q masks %q", file, text, line)
				}
			}
		}
	}
}

func TestPreviewsOfOtherChartsAgreeWithHelm(t *testing.T) {
	if *previewCharts == "" {
		t.Skip("needs -preview-charts")
	}
	charts, _ := filepath.Glob(filepath.Join(*previewCharts, "*", "Chart.yaml"))
	for _, chart := range charts {
		chart = filepath.Dir(chart)
		w, err := analysis.Open([]string{chart}, analysis.Options{Chart: chart, KubeVersion: previewKubeVersion})
		if err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(chart, "ci", "*.yaml"))
		beside, _ := filepath.Glob(filepath.Join(chart, "values*.yaml"))
		for _, file := range append(files, beside...) {
			t.Run(strings.TrimPrefix(file, *previewCharts), func(t *testing.T) {
				preview, err := w.Snapshot().Preview(t.Context(), file, analysis.Manifests)
				if err != nil {
					t.Fatal(err)
				}
				for _, line := range agreesWithHelm(t, preview, chart, file) {
					t.Log("masked:", strings.TrimSpace(line))
				}
			})
		}
		w.Close()
	}
}

const secretTemplate = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData:\n  a: {{ .Values.login | quote }}\n---\n"

func TestWhatAPreviewMasks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ defaults, template, values, want string }{
		"a common word": {
			template: configMap("app: postgres", "url: postgres://app:{{ .Values.password }}@postgres/db"),
			values:   "password: postgres", want: "app: postgres\n  url: postgres://app:(hidden)@postgres/db\n",
		},
		"encodings": {
			template: configMap(`a: {{ printf "app:%s" .Values.password | b64enc }}`, "b: x?p={{ urlquery .Values.password }}&q=1",
				"c: {{ upper .Values.password | quote }}", "d: {{ sha256sum .Values.password }}", "e: {{ quote .Values.password }}"),
			values: `password: 'zq"x/j-7!'`, want: "a: (hidden)\n  b: x?p=(hidden)&q=1\n  c: \"(hidden)\"\n  d: (hidden)\n  e: \"(hidden)\"\n",
		},
		"base64 that is decoded": {
			template: configMap("a: {{ b64dec .Values.password }}", "b: c"), values: "password: enF4ajdodW50ZXI=", want: "a: (hidden)\n  b: c\n",
		},
		"a number": {
			template: configMap("a: '{{ .Values.password }}'", "b: '1234'"), values: "password: 1234", want: "a: '(hidden)'\n  b: '1234'\n",
		},
		"other letters": {template: configMap("a: {{ .Values.password }}"), values: "password: пароль", want: "a: (hidden)\n"},
		"lines": {
			template: configMap("a: |{{ .Values.token | nindent 4 }}", "b: c"), values: "token: |-\n  zqxj\n  zqxj7", want: "a: |\n    (hidden)\n    (hidden)\n  b: c\n",
		},
		"a template": {
			template: configMap("a: x-{{ tpl .Values.password . }}"), values: `password: '{{ "zqxj" }}'`, want: "a: x-(hidden)\n",
		},
		"a branch on the secret": {
			template: configMap("app: admin", `{{- if eq .Values.password "admin" }}`, "weak: {{ .Values.password }}", "note: change it", "{{- end }}"),
			values:   "password: admin", want: "app: admin\n  weak: (hidden)\n  note: change it\n",
		},
		"a form that the chart insists on": {
			template: `{{ if not (hasPrefix "sk-" .Values.token) }}{{ fail "no" }}{{ end }}` + configMap("a: {{ .Values.token }}", `b: {{ print "x:" .Values.token | b64enc }}`, "c: d"),
			values:   "token: sk-zqxj7", want: "a: (hidden)\n  b: (hidden)\n  c: d\n",
		},
		"a default in a Secret": {
			defaults: "login: zqxj7", template: secretTemplate + configMap("a: db://{{ .Values.login }}@db"), want: "a: db://(hidden)@db\n",
		},
		"a hash in a Secret": {
			template: strings.ReplaceAll(secretTemplate, "| quote", "| bcrypt") + configMap("a: {{ .Values.login }}"), values: "login: zqxj7", want: "data:\n  a: (hidden)\n",
		},
		"a name that a Secret holds too": {
			template: secretTemplate + "{apiVersion: v1, kind: Service, metadata: {name: {{ .Values.login }}-db}}", values: "login: shop", want: "name: shop-db",
		},
		"the name of a Secret": {
			template: "{apiVersion: v1, kind: Secret, metadata: {name: {{ .Values.tlsSecret }}, labels: {a: {{ .Values.secret.team }} } } }",
			values:   "tlsSecret: web-tls\nsecret: {team: shop}", want: "name: web-tls, labels: {a: shop }",
		},
		"a Secret that is switched off": {
			template: "{{ if .Values.bind }}" + secretTemplate + "{{ end }}" + strings.ReplaceAll(secretTemplate, ".Values.login", `"b"`) + configMap("a: {{ .Values.login }}"),
			values:   "login: shop", want: "a: shop\n",
		},
		"a Secret in a text": {
			template: "{{ tpl .Values.extra . }}",
			values:   "extra: |\n  apiVersion: v1\n  kind: Secret\n  stringData:\n    a: zqxj7\n  metadata:\n    name: login",
			want:     "kind: Secret\nstringData:\n  a: (hidden)\nmetadata:\n  name: login\n",
		},
		"random values": {
			template: configMap("a: job-{{ randAlphaNum 5 | lower }}", "b: {{ uuidv4 }}", `c: {{ now | date "2006-01-02" }}`,
				`d: {{ (genCA "a" 1).Cert | b64enc }}`, "e: '{{ tpl .Values.e . }}'"),
			values: "e: '{{ randInt 0 100 }}'", want: "a: job-(random)\n  b: (random)\n  c: (random)\n  d: (random)\n  e: '(random)'\n",
		},
		"unknown values": {
			defaults: "size: 1\ntag: ''", template: configMap("a: '{{ .Values.size }}'", `b: app:{{ .Values.tag | default "v1" }}`, "c: {{ toJson .Values.more | b64enc }}"),
			values: "size: ${A}\ntag: ${B}\nmore:\n  a: ${C}", want: "a: '(not known here)'\n  b: app:(not known here)\n  c: (not known here)\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, miniChart(c.defaults, c.template), analysis.Options{})
			p.edit("mini/values-prod.yaml", c.values+"\n")
			if got := p.preview("mini/values-prod.yaml", analysis.Manifests); !strings.Contains(got, c.want) || linesWith(got, planted) != "" {
				t.Errorf("want %q and no secret in\n%s", c.want, got)
			}
		})
	}
}

func TestUnsavedDiffSaysThatASecretChanges(t *testing.T) {
	t.Parallel()
	inKustomization := deployTool{file: "kustomization.yaml", wrap: func(values string) string {
		return "helmGlobals: {chartHome: .}\nhelmCharts:\n  - name: outlet\n    releaseName: a\n    valuesInline:\n" + indented(values, 6)
	}}
	for _, tool := range append([]deployTool{inKustomization}, deployTools...) {
		p := newOutlet(t)
		p.write(tool.file, tool.wrap("webhook: zqxj7old\nreplicas: 2\n"))
		p.edit(tool.file, tool.wrap("webhook: zqxj7new\nreplicas: 3\n"))
		got := p.preview(tool.file, analysis.UnsavedDiff)
		for _, want := range []string{"secret-dict.yaml, the Secret changes", "+  webhook: (hidden and changed)\n", "+  replicas: "} {
			if !strings.Contains(got, want) || strings.Count(got, "the Secret changes") != 1 || linesWith(got, planted) != "" {
				t.Errorf("%s: want %q and no secret in\n%s", tool.file, want, got)
			}
		}
	}
}

func TestUnsavedDiffHidesAValueThatMovesIntoASecret(t *testing.T) {
	t.Parallel()
	template := "{{ if .Values.safe }}" + secretTemplate + "{{ else }}" + configMap("a: {{ .Values.login }}") + "{{ end }}"
	p := newProject(t, miniChart("", template), analysis.Options{})
	p.write("mini/values-prod.yaml", "login: zqxj7\n")
	p.edit("mini/values-prod.yaml", "login: zqxj7\nsafe: true\n")
	if got := p.preview("mini/values-prod.yaml", analysis.UnsavedDiff); !strings.Contains(got, "+kind: Secret") || linesWith(got, planted) != "" {
		t.Errorf("want a new Secret and none of its content in\n%s", got)
	}
}
