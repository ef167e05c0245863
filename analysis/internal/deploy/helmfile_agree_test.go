package deploy_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/testtools"
)

// stateMaker generates a helmfile project.
type stateMaker struct {
	*rand.Rand
	files tree
}

func (m stateMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m stateMaker) maybe(text string) string { return m.pick("", text) }

func (m stateMaker) scalar() string {
	return m.pick("1", "0", "2.50", "1000000", `"1.10"`, "yes", `"on"`, "true", "false", "0755", "web", `""`, "512Mi", "a b")
}

// data returns some or all of the values that the templates read, as a flow map.
func (m stateMaker) data(all bool) string {
	var entries []string
	for _, entry := range []string{
		"a: " + m.scalar(), "b: " + m.scalar(), "list: [" + m.scalar() + m.maybe(", x") + "]",
		"table: {" + m.pick("k", "l", "m") + ": " + m.scalar() + "}", "extra: {enabled: " + m.pick("true", "false") + "}",
	} {
		if all || m.IntN(2) == 0 {
			entries = append(entries, entry)
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (m stateMaker) file(extension, text string) string {
	name := fmt.Sprint("f", len(m.files), extension)
	m.files[name] = text
	return name
}

func (m stateMaker) environmentValues() string {
	return m.pick(m.data(false), m.file(".yaml", m.data(false)), m.file(".yaml.gotmpl", "b: {{ .Environment.Name }}"))
}

func (m stateMaker) template() string {
	var text strings.Builder
	for i, body := range []string{
		" {{ .Values.a | quote }}", " x{{ .StateValues.b }}", ` {{ .Values | get "table.k" "none" | toJson }}`, ` {{ .Values.a | default 7 }}`,
		"\n  {{- toYaml .Values.table | nindent 2 }}", "\n{{- range $i, $v := .Values.list }}\n  - {i: {{ $i }}, v: {{ quote $v }} }\n{{- end }}",
		` {{ if eq .Environment.Name "prod" }}large{{ else }}small{{ end }}`, " {{ .Release.Name }}.{{ .Release.Namespace }}.{{ .Release.Labels.tier }}",
		` {{ include "name" . }}`, ` {{ tpl (readFile "part.txt") . }}`, ` {{ merge (dict "z" 1) .Values.table | toJson }}`,
		" {{ with .Values.b }}{{ kindOf . }}{{ end }}x", ` {{ hasKey .Environment.Values "a" }}`,
	} {
		fmt.Fprint(&text, m.maybe(fmt.Sprintf("t%d:%s\n", i, body)))
	}
	return text.String()
}

// spec returns the fields that a release and a template may both have.
func (m stateMaker) spec() string {
	inline := func() string {
		return "{" + m.pick("p", "q") + ": " + m.scalar() + ", r: {" + m.pick("s", "t") + ": " + m.scalar() + "}}"
	}
	layer := func() string { return m.pick(inline(), m.file(".yaml", inline()), m.file(".gotmpl", m.template())) }
	return m.maybe("    values: ["+layer()+", "+layer()+"]\n") +
		m.maybe("    valuesTemplate: [{p: '{{`{{ .Release.Name }}`}}', u: 'x{{`{{ .Values.a }}`}}'}]\n") +
		m.maybe("    set: [{name: "+m.pick("p", "r.s")+", value: '{{ .Values.a }}'}]\n") +
		m.maybe("    setTemplate: [{name: "+m.pick("p", "v")+", value: '{{`{{ .Release.Name }}`}}'}]\n") +
		m.maybe("    setString: [{name: "+m.pick("q", "w")+", value: 3}]\n") +
		m.pick("", "", "", "    installed: true\n", "    condition: extra.enabled\n")
}

func (m stateMaker) state(prefix string) string {
	environments := func() string {
		return "environments:\n  dev: {values: [" + m.environmentValues() + "]}\n  prod:\n    values: [" + m.environmentValues() + ", " + m.environmentValues() + "]\n"
	}
	text := "values: [" + m.data(true) + "]\n" + m.maybe("bases: ["+m.file(".yaml", environments())+"]\n") + environments() + "---\n" +
		m.maybe(environments()+"---\n") + m.maybe("namespace: top\n") + m.maybe("defaultInherit: one\n") +
		m.maybe("helmDefaults: {args: [--set, p=arg, '--set-string w=4']}\n") +
		"templates:\n  one:\n    labels: {tier: one}\n" + m.spec() + "  two:\n    namespace: two\n" + m.maybe("    inherit: [{template: one, except: [values]}]\n") + m.spec() + "releases:\n"
	for _, name := range []string{"a", "b"} {
		text += "  - name: " + prefix + name + "\n    chart: ./chart\n    namespace: own\n    labels: {tier: web}\n" +
			m.pick("", "    inherit: [{template: one}]\n", "    inherit: [{template: two, except: [set]}]\n")
		// No template has "installed: false", since helmfile lets one release that overrides it change it for the others.
		if own := m.spec(); strings.Contains(own, "installed") {
			text += own
		} else {
			text += own + m.maybe("    installed: {{ eq .Environment.Name \"prod\" }}\n")
		}
	}
	return text
}

func TestGeneratedStatesAgreeWithHelmfile(t *testing.T) {
	seeds := uint64(4)
	if os.Getenv("CI") != "" {
		seeds = 30
	}
	compared := 0
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := stateMaker{rand.New(rand.NewPCG(seed, 0)), tree{
				"chart/templates/values.yaml": "kind: Values\nname: {{ .Release.Namespace }}/{{ .Release.Name }}\nvalues: {{ toJson .Values }}\n",
				"_helpers.tpl":                `{{ define "name" }}{{ .Release.Name | upper }}{{ end }}`, "part.txt": "{{ .Environment.Name }}",
			}}
			nested := m.file(".yaml.gotmpl", m.state("nested-"))
			m.files["helmfile.yaml.gotmpl"] = m.state("") + "helmfiles:\n- path: " + nested + "\n" + m.maybe("  values: ["+m.data(false)+", {b: {{ quote .Values.a }} }]\n")
			w := open(t, m.files, deploy.Options{})
			for _, environment := range []string{"dev", "prod"} {
				ours, theirs := map[string]any{}, map[string]any{}
				for _, rel := range w.result("helmfile.yaml.gotmpl").Releases {
					if rel.Instance == environment {
						ours[rel.Namespace+"/"+rel.Name] = strings.NewReplacer("i,", ",", "i}", "}").Replace(show(rel.Values(release.Helm3))) // JSON has no int64.
					}
				}
				for _, d := range yamldoc.Parse(runHelmfile(t, "--environment", environment)).Documents {
					if name := d.Root.Child("name"); name != nil {
						theirs[name.Text] = show(d.Root.Child("values").Value.(values.Map))
					}
				}
				equal(t, ours, theirs)
				compared += len(theirs)
			}
			if t.Failed() {
				t.Log(m.files["helmfile.yaml.gotmpl"], "\nnested:\n", m.files[nested])
			}
		})
	}
	t.Logf("compared %d releases", compared)
}

// runHelmfile returns the manifests of the state file in the working directory.
func runHelmfile(t *testing.T, flags ...string) []byte {
	t.Helper()
	program, helm, home := testtools.Program(t, "helmfile"), testtools.Program(t, "helm"), t.TempDir()
	cmd := exec.Command(program, append(flags, "--quiet", "--allow-no-matching-release", "--helm-binary", helm, "template", "--skip-deps")...)
	cmd.Env = append(cmd.Environ(), "HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home, "HELMFILE_UPGRADE_NOTICE_DISABLED=1")
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return out
}
