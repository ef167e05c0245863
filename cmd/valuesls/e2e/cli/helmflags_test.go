package cli_test

import (
	"strings"
	"testing"
)

func TestFindingsInSetFlags(t *testing.T) {
	p := newProject(t, web, files{"memory.txt": "512MB"})
	p.run(1, "check", "web", "--set-json", "replicas=2", "--set-json", "{\n\"env\": {\"PORT\": 8080}\n}").says("--set-json:2:19: error", "must be quoted", "fix:")
	p.run(1, "check", "web", "--set-json", "memory=1Gi").says("--set-json:1:8: error", "not valid JSON")
	p.run(1, "check", "web", "--set-file", "memory=memory.txt").says("--set-file:1:8: error", "512MB")
	p.run(1, "check", "web", "--set-literal", "memory=1Gi,a=b").says("--set-literal:1:8: error")
	p.run(0, "check", "web", "--set-json", `env={"PORT":"8080"}`, "--set-literal", "env.A=1,2")
}

func TestSetFlagsKeepSecrets(t *testing.T) {
	p := newProject(t, web, files{"secret.txt": "hunter2"})
	for _, flag := range [][2]string{
		{"--set-json", `{"env":{"TOKEN":"hunter2==","A":"x,hunter3=\"hunter4\":","PORT":1}}`},
		{"--set-json", `env={"TOKEN":"x,hunter2=y"`},
		{"--set-json", `pasword=hunter2`},
		{"--set-literal", "pasword=x,hunter2=y\nhunter3="},
		{"--set-file", "pasword=secret.txt"},
	} {
		for _, format := range []string{"text", "json"} {
			if r := p.run(1, "check", "web", "--strict", "--format", format, flag[0], flag[1]); strings.Contains(r.stdout+r.stderr, "hunter") {
				t.Errorf("%s shows a secret:\n%s", flag, r.stdout)
			}
		}
	}
}

func TestReleaseFromFlags(t *testing.T) {
	p := newProject(t, web, files{"web/templates/own.yaml": `{{ if and (.Capabilities.APIVersions.Has "b.example/v1") .Values.env }}
{{ fail (print .Release.Name " in " .Release.Namespace) }}{{ end }}`})
	flags := []string{"--chart", "web", "--set", "env.A=b", "--release-name", "shop", "-n", "prod"}
	p.run(0, append([]string{"check"}, flags...)...)
	flags = append(flags, "-a", "a.example/v1,b.example/v1")
	p.run(1, append([]string{"check"}, flags...)...).says("shop in prod")
	p.run(0, append([]string{"releases"}, flags...)...).says("shop  prod")
	p.run(0, "explain", "replicas", "--chart", "web", "--helm-version", "4", "--kube-version", "1.33", "-a", "a.example/v1").says(`Judged by
  Helm 4: --helm-version says so
  Applied server-side: Helm 4 does so by default
  Kubernetes 1.33: --kube-version says so
  More APIs: a.example/v1
`)
}

func TestBadHelmFlags(t *testing.T) {
	p := newProject(t, web)
	p.run(2, "check", "web", "--release-name", "My_Shop").says("not a release name")
	p.run(2, "check", "web", "-n", "a.b").says("not a namespace")
	p.run(2, "check", "web", "-a", "a/v1 b/v1").says("not an API version")
	p.run(2, "check", "web", "--set-file", "a=gone.txt").says("--set-file a=... names a file that does not exist")
	p.run(2, "check", "web", "--set-file", "a=web").says("not a regular file")
	p.run(2, "check", "--set-json", "a=1").says("need a chart")
}
