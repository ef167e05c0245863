package analysis_test

import (
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

// ruleCase is an override, what is found in it, and what "fix --unsafe" makes of it.
type ruleCase struct {
	name, text, want string
	fixed            string // empty if nothing is to change
	unsafe           bool   // the fix waits to be asked for
}

func (c ruleCase) run(t *testing.T, p *project, file string) {
	t.Helper()
	p.t = t
	p.edit(file, c.text)
	if got := p.summary(file); got != c.want {
		t.Fatalf("found %q, want %q\n%v", got, c.want, messages(p.check(file)))
	}
	fixed, safelyFixed := c.fixed, c.fixed
	if fixed == "" {
		fixed = c.text
	}
	if c.fixed == "" || c.unsafe {
		safelyFixed = c.text
	}
	if got := p.fixAll(file, true); got != fixed {
		t.Errorf("all fixes give\n%s\nwant\n%s", got, fixed)
	}
	if got := p.fixAll(file, false); got != safelyFixed {
		t.Errorf("safe fixes give\n%s\nwant\n%s", got, safelyFixed)
	}
}

func messages(r *analysis.Report) string {
	var lines []string
	for _, d := range r.Diagnostics {
		lines = append(lines, d.Message)
	}
	return strings.Join(lines, "\n")
}

func runOnShop(t *testing.T, cases []ruleCase) {
	p := newProject(t, nil, analysis.Options{})
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { c.run(t, p, override) })
	}
}

func memory(amount string) string { return "resources:\n  limits:\n    memory: " + amount + "\n" }

func TestRefusedValues(t *testing.T) {
	runOnShop(t, []ruleCase{
		{"quoted number", "notebook:\n  cpu: '0.5' # half\n", "2 error needs-number", "notebook:\n  cpu: 0.5 # half\n", false},
		{"quoted where compared", "workers: \"2\"\n", "1 error needs-number", "workers: 2\n", false},
		{"fraction", "replicaCount: 2.5\n", "1 error needs-integer", "replicaCount: 2\n", true},
		{"minutes in seconds", "readinessProbe:\n  timeoutSeconds: 2m\n", "2 error needs-integer", "readinessProbe:\n  timeoutSeconds: 120\n", false},
		{"quoted port", "readinessProbe:\n  httpGet:\n    port: \"9090\"\n", "3 error needs-integer", "readinessProbe:\n  httpGet:\n    port: 9090\n", false},
		{"quoted id", "podSecurityContext:\n  runAsUser: \"1000\"\n", "2 error needs-integer", "podSecurityContext:\n  runAsUser: 1000\n", false},
		{"quoted switch", "podSecurityContext:\n  runAsNonRoot: \"true\"\n", "2 error needs-boolean", "podSecurityContext:\n  runAsNonRoot: true\n", false},
		{"word kept as typed", "labels:\n  scrape: yes\n", "2 error needs-string", "labels:\n  scrape: \"yes\"\n", false},
		{"version kept as typed", "nodeSelector:\n  pool: 1.10\n", "2 error needs-string", "nodeSelector:\n  pool: \"1.10\"\n", false},
		{"the switch is innocent", "ingress:\n  enabled: true\n  host: a.example.com\nenv:\n  - name: A\n    value: true\n", "6 error needs-string",
			"ingress:\n  enabled: true\n  host: a.example.com\nenv:\n  - name: A\n    value: \"true\"\n", false},
		{"printed bare", "region: \"123\"\n", "1 error lost-quotes", "region: '\"123\"'\n", false},
		{"number printed bare", "region: 123\n", "1 error lost-quotes", "region: '\"123\"'\n", false},
		{"star printed bare", "ingress:\n  enabled: true\n  host: \"*.example.com\"\n", "3 error lost-quotes", "ingress:\n  enabled: true\n  host: '\"*.example.com\"'\n", false},
		{"lower-case suffix", memory("1gi"), "3 error invalid-quantity", memory("1Gi"), false},
		{"space", memory("1 Gi"), "3 error invalid-quantity", memory("1Gi"), false},
		{"GiB", memory("2GiB"), "3 error invalid-quantity", memory("2Gi"), false},
		{"MB is a guess", memory("512MB"), "3 error invalid-quantity", memory("512Mi"), true},
		{"no quantity at all", memory("plenty"), "3 error invalid-quantity", "", false},
		{"endless exponent", memory("1e-999999999Ki"), "3 error invalid-quantity", "", false},
		{"cores", "resources:\n  limits:\n    cpu: 2 cores\n", "3 error invalid-quantity", "resources:\n  limits:\n    cpu: \"2\"\n", false},
		{"case", "image:\n  pullPolicy: always\n", "2 error invalid-choice", "image:\n  pullPolicy: Always\n", false},
		{"misspelt choice", "image:\n  pullPolicy: IfNotPresnt\n", "2 error invalid-choice", "image:\n  pullPolicy: IfNotPresent\n", true},
		{"one line for anyOf", "notebook:\n  size: Large\n", "2 error invalid-choice", "notebook:\n  size: large\n", false},
		{"closest branch of anyOf", "notebook:\n  size: 0\n", "2 error invalid-value", "", false},
		{"closed schema", "notebook:\n  gpus: true\n", "2 error unknown-field", "notebook:\n  gpu: true\n", true},
		{"request above limit", "resources:\n  requests:\n    cpu: 1500m\n  limits:\n    cpu: \"1\"\n", "3 error conflicting-values", "", false},
		{"default clashes", "strategy:\n  type: Recreate\n", "2 error conflicting-values", "strategy:\n  type: Recreate\n  rollingUpdate: null\n", true},
		{"third handler", "readinessProbe:\n  exec:\n    command: [ok]\n", "2 error conflicting-values", "readinessProbe:\n  exec:\n    command: [ok]\n  httpGet: null\n", true},
		{"required", "ingress:\n  enabled: true\n", "2 error missing-value", "", false},
		{"bad label", "labels:\n  team: a b\n", "2 error invalid-value", "", false},
		{"names for maps", "imagePullSecrets: [one, two]\n", "1 error wrong-shape; 1 error wrong-shape", "imagePullSecrets: [{name: one}, {name: two}]\n", true},
		{"name for list", "imagePullSecrets: login\n", "1 error wrong-shape", "imagePullSecrets:\n  - name: login\n", true},
		{"pair for map", "nodeSelector: pool=batch\n", "1 error wrong-shape", "nodeSelector:\n  pool: batch\n", true},
		{"list for map", "nodeSelector:\n  - pool: batch\n", "2 error wrong-shape", "nodeSelector:\n  pool: batch\n", true},
		{"switch for map", "ingress: false\n", "1 error wrong-shape", "ingress:\n  enabled: false\n", true},
		{"switch for subchart", "cache: false\n", "1 error wrong-shape", "cache:\n  enabled: false\n", true},
		{"emptied block", "image:\nworkers: 2\n", "1 error template-error", "workers: 2\n", true},
		{"fence", "```yaml\nworkers: 2\n", "1 error yaml-syntax", "\nworkers: 2\n", true},
		{"no-break space", "workers:\u00a02\nregion: a\n", "1 error yaml-syntax", "workers: 2\nregion: a\n", true},
		{"string for map", "image: shop:1.2\n", "1 error wrong-shape", "", false},
		{"map for text", "banner:\n  title: hello\n", "2 error wrong-shape", "banner: |\n  title: hello\n", true},
		{"foreign variable", "banner: 'on {{ $labels.node }} in {{ .Release.Name }}'\n", "1 error foreign-template", "banner: 'on {{`{{ $labels.node }}`}} in {{ .Release.Name }}'\n", true},
		{"anchored", "x: &port 8080\nenv:\n  - name: A\n    value: *port\n", "1 error needs-string", "x: &port \"8080\"\nenv:\n  - name: A\n    value: *port\n", false},
		{"an alias needs it bare", "podSecurityContext:\n  runAsUser: &id 1000\nlabels:\n  id: *id\n", "2 error needs-string", "", false},
		{"half-typed", "notebook:\n  cpu: \"0.5\"\nrepl\nworkers: 2\n", "2 error needs-number; 3 error yaml-syntax", "notebook:\n  cpu: 0.5\nrepl:\nworkers: 2\n", true},
	})
}

func TestSilentMistakes(t *testing.T) {
	runOnShop(t, []ruleCase{
		{"wrong case", "replicacount: 2\n", "1 warning unread-key", "replicaCount: 2\n", true},
		{"too shallow", "pullPolicy: Always\n", "1 warning unread-key", "image:\n  pullPolicy: Always\n", true},
		{"too deep", "image:\n  tag: a\n  workers: 2\n", "3 warning unread-key", "image:\n  tag: a\nworkers: 2\n", true},
		{"dotted", "image.tag: a\n", "1 warning unread-key", "image:\n  tag: a\n", true},
		{"dotted into a free map", "service.annotations.example.com/a: b\n", "1 warning unread-key", "service:\n  annotations:\n    example.com/a: b\n", true},
		{"subchart's key at the root", "maxKeys: 5\n", "1 warning unread-key", "cache:\n  maxKeys: 5\n", true},
		{"name for alias", "key-store:\n  maxKeys: 5\n", "1 warning unread-key", "cache:\n  maxKeys: 5\n", true},
		{"wrapped in the chart's name", "shop:\n  workers: 2\n  region: south\n", "1 warning unread-key", "workers: 2\nregion: south\n", true},
		{"at home in several places", "enabled: false\n", "1 warning unread-key", "", false},
		{"left behind", "legacy:\n  a: 1\n", "1 warning unread-key", "", false},
		{"misspelt global", "global:\n  registr: a\n", "2 warning unread-key", "global:\n  registry: a\n", true},
		{"field of the pod", "containerSecurityContext:\n  fsGroup: 5\n", "2 warning unknown-field", "podSecurityContext:\n  fsGroup: 5\n", true},
		{"field one level down", "readinessProbe:\n  path: /up\n", "2 warning unknown-field", "readinessProbe:\n  httpGet:\n    path: /up\n", true},
		{"hash", "image:\n  tag: 4821e07\n", "2 warning retyped-scalar", "image:\n  tag: \"4821e07\"\n", true},
		{"leading zero", "image:\n  tag: 012345\n", "2 warning retyped-scalar", "image:\n  tag: \"012345\"\n", true},
		{"whole version", "image:\n  tag: 2.0\n", "2 warning retyped-scalar", "image:\n  tag: \"2.0\"\n", true},
		{"date", "image:\n  tag: 20240115\n", "2 warning retyped-scalar", "image:\n  tag: \"20240115\"\n", true},
		{"umask", "settings:\n  umask: 0022\n", "2 warning retyped-scalar", "settings:\n  umask: \"0022\"\n", true},
		{"word", "settings:\n  appendonly: no\n", "2 warning retyped-scalar", "settings:\n  appendonly: \"no\"\n", true},
		{"word as key", "settings:\n  on: push\n", "2 warning retyped-scalar", "settings:\n  \"on\": push\n", true},
		{"million", "maxUploadBytes: 1000000\n", "1 warning retyped-scalar", "maxUploadBytes: \"1000000\"\n", true},
		{"mode too large", "scriptMode: 644\n", "1 error decimal-mode", "scriptMode: 0644\n", true},
		{"quoted false", "ingress:\n  enabled: \"false\"\n  host: a.example.com\n", "2 warning truthy-string", "ingress:\n  enabled: false\n  host: a.example.com\n", true},
		{"quoted false that then lacks a value", "ingress:\n  enabled: \"false\"\n", "2 error truthy-string", "ingress:\n  enabled: false\n", false},
		{"quoted false without a default", "debug: \"false\"\n", "1 warning truthy-string", "debug: false\n", true},
		{"memory without a unit", memory("512"), "3 warning odd-quantity", memory("512Mi"), true},
		{"cpu with a size's suffix", "resources:\n  limits:\n    cpu: 500Mi\n", "3 warning odd-quantity", "resources:\n  limits:\n    cpu: 500m\n", true},
		{"suffix alone", memory("Gi"), "3 warning odd-quantity", "", false},
		{"fraction of a byte", memory("1.3Gi"), "3 warning odd-quantity", memory("1332Mi"), true},
		{"map printed as text", "settings:\n  pool:\n    size: 2\n", "3 warning wrong-shape", "", false},
		{"pairs for a map", "settings:\n  - name: a\n    value: b\n", "2 warning wrong-shape", "settings:\n  a: b\n", true},
		{"late merge key", "x: &a\n  port: 81\nservice:\n  port: 82\n  <<: *a\n", "4 warning merge-key", "x: &a\n  port: 81\nservice:\n  <<: *a\n  port: 82\n", true},
		{"null limit", memory("null") + "workers: 2\n", "3 warning kept-null", "workers: 2\n", true},
		{"indented start", "  workers: 2\nregion: south\n", "2 warning extra-document", "workers: 2\nregion: south\n", true},
		{"3.0", "replicaCount: 3.0\n", "1 information loose-number", "replicaCount: 3\n", false},
	})
}

func TestInnocentValues(t *testing.T) {
	var cases []ruleCase
	for name, text := range map[string]string{
		"empty":                       "",
		"free-form maps":              "settings:\n  anything: goes\nlabels:\n  workers: many\n",
		"feature that is off":         "ingress:\n  host: a.example.com\n",
		"subchart that is off":        "cache:\n  enabled: false\n  maxKeys: 5\n",
		"read through tpl":            "greeting: hello\nbanner: '{{ .Values.greeting }}'\n",
		"include in a value":          "banner: '{{ include \"shop.image\" . }}'\n",
		"only an anchor":              "common: &common\n  team: web\nlabels: *common\n",
		"another chart's global":      "global:\n  cluster: east\n",
		"yes for a switch":            "debug: yes\nsendUsage: on\nnotebook:\n  gpu: no\n",
		"padded number":               "notebook:\n  cpu: 0.50\nsettings:\n  ratio: 1.0\n",
		"large number through int":    "cache:\n  maxKeys: 20000000\n",
		"octal mode":                  "scriptMode: 0400\n",
		"decimal mode that is meant":  "scriptMode: 420\n",
		"quoted false only printed":   "settings:\n  verbose: \"false\"\nsendUsage: \"false\"\n",
		"quoted true":                 "debug: \"true\"\n",
		"null over a default":         "readinessProbe:\n  timeoutSeconds: null\n",
		"null field":                  "podSecurityContext:\n  fsGroup: null\n",
		"global equal to the local":   "global:\n  registry: a.example.com\nimage:\n  registry: a.example.com\n",
		"merge key used as intended":  "x: &a\n  port: 81\n  type: NodePort\nservice:\n  <<: *a\n  port: 82\n",
		"escaped braces":              "banner: '{{`{{ .Status }}`}} {{ \"{{\" }}'\n",
		"empty second document":       "workers: 2\n---\n",
		"ignored beside":              "replicas: 3 # valuesls: ignore=unread-key\n",
		"ignored above":               "# valuesls: ignore=invalid-value, unread-key\n# It is for another tool.\nreplicas: 3\n",
		"half a Gi is a whole number": memory("1.5Gi"),
	} {
		cases = append(cases, ruleCase{name: name, text: text})
	}
	runOnShop(t, cases)
}

// Helm and Kubernetes each stop at the first of these.
func TestTenMistakesAtOnce(t *testing.T) {
	const text = `workers: "2"
mode: clustered
password: 1234
notebook:
  cpu: 250m
service:
  type: nodeport
  port: 80800
readinessProbe:
  timeoutSeconds: soon
resources:
  limits:
    memory: 1gi
env:
  FEATURE: fast
backup:
  limits:
    cpu: 4
`
	p := newProject(t, nil, analysis.Options{})
	p.edit(override, text)
	const want = "1 error needs-number; 2 error chart-refuses; 3 error needs-string; 5 error needs-number; 7 error invalid-choice; " +
		"8 error invalid-value; 10 error needs-integer; 13 error invalid-quantity; 15 error wrong-shape; 18 error needs-string"
	if got := p.summary(override); got != want {
		t.Errorf("found %s\nwant  %s", got, want)
	}
}

func TestTemplateHabits(t *testing.T) {
	const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: d\nspec:\n  replicas: %s\n  selector: {matchLabels: {a: b}}\n" +
		"  template:\n    metadata: {labels: {a: b}}\n    spec: {containers: [{name: c, image: i}]}\n"
	for _, c := range []struct {
		defaults, template string
		ruleCase
	}{
		{"n1: 1", strings.Replace(deployment, "%s", "{{ .Values.n1 | default 1 }}", 1), ruleCase{"zero swallowed", "n1: 0\n", "1 warning swallowed-value", "n1: \"0\"\n", true}},
		{"n1: 1", strings.Replace(deployment, " replicas: %s", " {{ with .Values.n1 }}replicas: {{ . }}{{ end }}", 1), ruleCase{"zero left out", "n1: 0\n", "1 warning swallowed-value", "n1: \"0\"\n", true}},
		{"n1: 1", strings.Replace(deployment, " replicas: %s", " {{ with .Values.n1 }}minReadySeconds: {{ . }}{{ end }}", 1), ruleCase{"zero that may be left out", "n1: 0\n", "", "", false}},
		{"mine: {}\nbase: {up: true}", configMap("a: {{ merge (deepCopy .Values.mine) .Values.base | toJson | quote }}"), ruleCase{"false lost in a merge", "mine:\n  up: false\n", "2 warning swallowed-value", "", false}},
		{"host: a", configMap(`a: {{ printf "%s.example.com" .Values.host | quote }}`), ruleCase{"number for %s", "host: 7\n", "1 warning needs-string", "host: \"7\"\n", true}},
		{"port: 1", configMap(`a: {{ printf "a:%d" .Values.port | quote }}`), ruleCase{"decimal for %d", "port: 80\n", "1 warning number-kind", "", false}},
		{"wait: 1", configMap("a: {{ .Values.wait | int | quote }}"), ruleCase{"cut by int", "wait: 30s\n", "1 warning needs-integer", "wait: 30\n", true}},
		{"wait: 1", configMap("a: {{ .Values.wait | int | quote }}"), ruleCase{"read by int", "wait: \"30\"\n", "", "", false}},
		{"code: x", configMap("a: {{ .Values.code | quote }}"), ruleCase{"tag", "code: !abc # why\n", "1 warning retyped-scalar", "code: \"!abc\" # why\n", true}},
		{"code: x", configMap("a: {{ .Values.code | quote }}"), ruleCase{"anchor", "code: &abc\n", "1 warning retyped-scalar", "code: \"&abc\"\n", true}},
		{"name: a", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.name }}\n", ruleCase{"name", "name: My_App\n", "1 error invalid-value", "name: my-app\n", true}},
		{"global: {zone: a}\nzone: ''", configMap("a: {{ .Values.global.zone | default .Values.zone }}"), ruleCase{"shadowed by a default", "zone: b\n", "1 warning shadowed-value", "", false}},
		{"up: true", configMap("{{- if default true .Values.up }}", "a: b", "{{- end }}", "c: d"), ruleCase{"false cannot win", "up: false\n", "1 warning swallowed-value", "", false}},
		{"up: true", configMap("a: {{ .Values.up | default false | quote }}"), ruleCase{"false for false", "up: false\n", "", "", false}},
		{"size: 0", configMap("a: {{ .Values.size | default 5 | quote }}"), ruleCase{"zero means unset here", "size: 0\n", "", "", false}},
		{"flag: ''", configMap("{{- if .Values.flag }}", "a: {{ .Values.flag | quote }}", "{{- end }}"), ruleCase{"quotes that get it printed", "flag: \"false\"\n", "", "", false}},
		{"up: true", configMap(`a: {{ eq (toString .Values.up) "true" | quote }}`), ruleCase{"compared as text", "up: \"false\"\n", "", "", false}},
		{"up: true", configMap(`a: {{ ternary "up" "down" .Values.up }}`), ruleCase{"ternary", "up: \"false\"\n", "1 error needs-boolean", "up: false\n", false}},
		{"conf: {}", configMap("a: {{ toYaml .Values.conf | quote }}"), ruleCase{"types kept in embedded YAML", "conf:\n  a: yes\n  b: 0644\n  c: 5000000\n  d: 0.50\n", "", "", false}},
		{"conf: {}", configMap("a: {{ toYaml .Values.conf | quote }}"), ruleCase{"version in embedded YAML", "conf:\n  version: 1.20\n", "2 warning retyped-scalar", "conf:\n  version: \"1.20\"\n", true}},
		{"id: ''", configMap("a: {{ .Values.id | quote }}"), ruleCase{"too many digits", "id: 123456789012345678901\n", "1 warning retyped-scalar", "id: \"123456789012345678901\"\n", true}},
		{"country: SE", configMap("a: {{ .Values.country | quote }}"), ruleCase{"Norway", "country: NO\n", "1 warning retyped-scalar", "country: \"NO\"\n", true}},
		{"hosts: []", configMap(`a: {{ join "," .Values.hosts | quote }}`), ruleCase{"list joined", "hosts: [a, b]\n", "", "", false}},
		{"hosts: ''", configMap("a: {{ .Values.hosts | quote }}"), ruleCase{"list printed", "hosts: [a, b]\n", "1 warning wrong-shape", "hosts: a,b\n", true}},
		{"hosts: []", configMap("{{- range .Values.hosts }}", "{{ . }}: x", "{{- end }}"), ruleCase{"string ranged", "hosts: a\n", "1 error wrong-shape", "hosts:\n  - a\n", true}},
		{"conf: ''", configMap("a: |", "{{- .Values.conf | nindent 4 }}"), ruleCase{"map for a block", "conf:\n  a: 1\n", "2 error wrong-shape", "conf: |\n  a: 1\n", true}},
		{"conf: {}", configMap("a: |", "{{- toYaml .Values.conf | nindent 4 }}"), ruleCase{"block for a map", "conf: |\n  a: 1\n  b: 2\n", "1 warning wrong-shape", "conf:\n  a: 1\n  b: 2\n", true}},
		{"conf: {a: 1}", configMap("a: {{ toJson .Values.conf | quote }}"), ruleCase{"empty map keeps defaults", "conf: {}\n", "1 warning kept-default", "conf: null\n", true}},
		{"a: 1\nb: {c: 1}", configMap("sum: {{ toYaml .Values | sha256sum }}", "c: {{ .Values.b.c | quote }}", "long: {{ .Values.timeout | quote }}"),
			ruleCase{"typo where all values escape", "timeuot: 5\nother: 1\n", "1 warning unread-key", "timeout: 5\nother: 1\n", true}},
		{"a: ''", configMap(`{{- if not (.Capabilities.APIVersions.Has "example.com/v1") }}{{ fail "install the operator" }}{{ end }}`, "a: b"), ruleCase{"the cluster may have the API", "", "", "", false}},
		{"a: ''", configMap(`{{- if not (lookup "v1" "Secret" "x" "y") }}{{ fail "no such secret" }}{{ end }}`, "a: b"), ruleCase{"the cluster may have the object", "", "1 information chart-error", "", false}},
		{"a: ''\nb: x", configMap(`a: {{ required "set a" .Values.a }}`, "b: {{ .Values.b }}"), ruleCase{"another layer may set it", "b: 1\n", "1 information missing-value; 1 error lost-quotes", "b: '\"1\"'\n", false}},
		{"a: x", configMap(`a: {{ required "set a" .Values.a }}`), ruleCase{"emptied", "a: \"\"\n", "1 error missing-value", "", false}},
		{"a: false\nb: false", configMap(`{{- if and .Values.a .Values.b }}{{ fail "a or b" }}{{ end }}`, "a: b"), ruleCase{"two together", "a: true\nb: true\n", "1 error chart-refuses", "", false}},
		{"a: ''", configMap(`a: {{ tpl .Values.a (dict "Name" "x") | quote }}`), ruleCase{"tpl with its own context", "a: 'hello {{ .Name }}'\n", "", "", false}},
		{"a: ''", configMap("a: {{ genPrivateKey \"rsa\" | quote }}", "b: {{ randAlphaNum 8 | quote }}", "c: {{ .Values.a | quote }}"), ruleCase{"random output", "a: 1.10\n", "1 warning retyped-scalar", "a: \"1.10\"\n", true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.run(t, newProject(t, miniChart(c.defaults, c.template), analysis.Options{}), "mini/values-prod.yaml")
		})
	}
}

func TestQuickFixBesideASyntaxError(t *testing.T) {
	p := newProject(t, nil, analysis.Options{})
	p.edit(override, "notebook:\n  cpu: \"0.5\"\nrepl\nworkers: 2\n")
	fixes := p.fixes(p.check(override).Diagnostics[0])
	if got := p.applied(override, fixes[0].Edits); got != "notebook:\n  cpu: 0.5\nrepl\nworkers: 2\n" {
		t.Errorf("got %q", got)
	}
}
