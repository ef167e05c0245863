package cli_test

import (
	"os"
	"strings"
	"testing"
)

// widget gives web a custom resource without a CRD, which exists only if shape is set.
var widget = files{
	"web/templates/widget.yaml": `{{- with .Values.shape }}
apiVersion: example.com/v1
kind: Widget
metadata: {name: a}
spec: {shape: {{ . }}}
{{- end }}
`,
}

func TestFailUnchecked(t *testing.T) {
	newProject(t, web, widget, files{prod: "replicas: 2\n"}).run(0, "check", "--fail-unchecked", prod).says("no problems")

	for cause, tree := range map[string]files{
		"Widget":               {prod: "shape: round\n"},
		"substituted variable": {prod: "replicas: ${REPLICAS}\n"},
		"dependency": {
			prod: "replicas: 2\n", "web/Chart.yaml": web["web/Chart.yaml"] + "dependencies:\n- {name: db, version: 1.0.0}\n",
		},
		"asks the cluster": {
			prod:                     "replicas: 2\n",
			"web/templates/ask.yaml": `# {{ required "no such Secret" (lookup "v1" "Secret" "a" "b").data }}`,
		},
	} {
		p := newProject(t, web, widget, tree)
		p.run(0, "check", prod).says("Not checked", cause).omits("no problems")
		p.run(1, "check", "--fail-unchecked", prod).says(cause)
	}
}

func TestEncryptedValuesAreCountedApart(t *testing.T) {
	const encrypted = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"
	p := newProject(t, web, files{prod: "memory: " + encrypted + "\nsops:\n  mac: " + encrypted + "\n  version: 3.9.0\n"})
	p.run(0, "check", "--fail-unchecked", prod).says("Encrypted", "SOPS").omits("Not checked")
}

func TestASilencedRuleStillCountsAsUnchecked(t *testing.T) {
	for _, tree := range []files{
		{prod: "shape: round\n", ".valuesls.yaml": "rules: {missing-crd: \"off\"}\n"},
		{prod: "shape: round # valuesls: ignore=missing-crd\n"},
	} {
		newProject(t, web, widget, tree).run(1, "check", "--fail-unchecked", prod).says("Widget").omits("[missing-crd]", "no problems")
	}
}

func TestANamedFileWithoutAChartIsNotClean(t *testing.T) {
	p := newProject(t, web, files{"prod.yaml": "size: 1\n", "pod.yaml": "apiVersion: v1\nkind: Pod\n"})
	p.run(1, "check", "--fail-unchecked", "web", "prod.yaml").says("Not checked").omits("no problems")
	p.run(0, "check", "--fail-unchecked", "web", "pod.yaml").says("no problems")
}

func TestNamingAChartsFileChecksItsReleases(t *testing.T) {
	p := newProject(t, web, files{
		"web/templates/_names.tpl": "", "web/values.schema.json": "{}",
		"helmfile.yaml": "releases:\n  - {name: web, chart: ./web, values: [env/prod.yaml]}\n", "env/prod.yaml": badUnit,
	})
	for _, name := range []string{"Chart.yaml", "values.schema.json", "templates/deployment.yaml", "templates/_names.tpl"} {
		p.run(1, "check", "--format", "json", "web/"+name).finds("env/prod.yaml:1:9 error")
	}
}

func TestAChartThatHelmCannotParseIsAnError(t *testing.T) {
	p := newProject(t, web, files{prod: "replicas: 2\n", "web/templates/broken.yaml": "# {{ .Values.replicas }\n"})
	p.run(1, "check").says("broken.yaml").omits("no problems")
	p.run(1, "check", prod).says("broken.yaml")
}

func TestASafeFixSparesAnotherChartBehindALink(t *testing.T) {
	other := files{}
	for name, text := range web {
		other["other"+strings.TrimPrefix(name, "web")] = text
	}
	other["other/templates/deployment.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  env: {{ toJson .Values.env | quote }}\n"

	for _, link := range []string{"other/values-prod.yaml", "other/values.yaml"} {
		for _, target := range []string{prod, "web/values.yaml"} {
			text := strings.Replace(web["web/values.yaml"], "env: {}\n", bareNumber, 1)
			p := newProject(t, web, other, files{target: text})
			_ = os.Remove(p.path(link))
			if err := os.Symlink("../"+target, p.path(link)); err != nil {
				t.Skip(err)
			}
			p.run(1, "fix", target)
			p.wantFile(target, text)

			p.must(os.Remove(p.path(link)))
			p.run(0, "fix", target)
			p.wantFile(target, strings.Replace(text, bareNumber, quotedNumber, 1))
		}
	}
}

func TestExplainASwitchThatLandsInNoField(t *testing.T) {
	p := newProject(t, web, files{
		prod:                       "watch: true\n",
		"web/templates/watch.yaml": "{{- if .Values.watch }}\napiVersion: example.com/v1\nkind: Watcher\nmetadata: {name: a}\n{{- end }}\n",
	})
	p.run(0, "explain", "watch", prod).says("Watcher a").omits("Watcher a: ,", "Watcher a: \n", "PartialObjectMetadata")
}
