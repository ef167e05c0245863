package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

// judgedBy describes the target of each release of a file.
func (p *project) judgedBy(name string) (text string) {
	p.t.Helper()
	all, err := p.Snapshot().Deployed(p.t.Context(), p.path(name))
	if err != nil {
		p.t.Fatal(err)
	}
	for _, d := range all {
		t := d.Target
		text += fmt.Sprintf("%s (%s) %s (%s) %t %v\n", t.HelmVersion, t.HelmReason, t.KubeVersion, t.KubeReason, t.ServerSideApply, t.APIVersions)
	}
	return text
}

func argoCDImage(tag string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: argocd-repo-server}\nspec:\n  image: quay.io/argoproj/argocd:" + tag + "\n"
}

func applicationWith(helm string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n" +
		"spec:\n  source: {repoURL: 'https://example.com/x.git', path: shop, helm: {" + helm + "}}\n"
}

func TestPrecedenceOfVersions(t *testing.T) {
	const (
		shown   = "<=3.18.4 (Argo CD v3.2.0 in argo.yaml embeds it) "
		stated  = "1.30 (the Application's helm.kubeVersion says so) false "
		unknown = " (nothing says which one the cluster runs) "
	)
	for _, test := range []struct {
		file, settings string
		options        analysis.Options
		want           string
	}{
		{file: "app.yaml", want: shown + stated + "[a/v1]"},
		{file: "app.yaml", settings: "helmVersion: 3\nkubeVersion: '1.33'\napiVersions: [b/v1, a/v1]", want: shown + stated + "[a/v1 b/v1]"},
		{file: "app.yaml", settings: "helmVersion: 4", want: "4 (helmVersion in .valuesls.yaml says so) " + stated + "[a/v1]"},
		{
			file: "app.yaml", settings: "helmVersion: 4", options: analysis.Options{HelmVersion: 3, KubeVersion: "1.35", APIVersions: []string{"c/v1"}},
			want: shown + "1.35 (--kube-version says so) false [a/v1 c/v1]",
		},
		{file: override, settings: "releases: [{chart: ./shop, values: [" + override + "]}]", want: "3 (nothing says which one is used) " + unknown + "false []"},
		{
			file: override, settings: "helmVersion: 3\nkubeVersion: '1.33'\nreleases: [{chart: ./shop, values: [" + override + "], helmVersion: 4, apiVersions: [d/v1]}]",
			want: "4 (the release's helmVersion in .valuesls.yaml says so) 1.33 (kubeVersion in .valuesls.yaml says so) true [d/v1]",
		},
	} {
		p := newProject(t, map[string]string{
			"argo.yaml": argoCDImage("v3.2.0"), "app.yaml": applicationWith("kubeVersion: '1.30', apiVersions: [a/v1]"),
			".valuesls.yaml": test.settings, override: "{}",
		}, test.options)
		if got := p.judgedBy(test.file); got != test.want+"\n" {
			t.Errorf("with %q:\ngot  %swant %s", test.settings, got, test.want)
		}
	}
}

func TestTargetFollowsTheFileThatShowsIt(t *testing.T) {
	const child = "apps/templates/app.yaml"
	p := newProject(t, map[string]string{
		"app.yaml": applicationWith("releaseName: a"), "apps/Chart.yaml": "apiVersion: v2\nname: apps\nversion: 1.0.0\n",
		"apps/values.yaml": "{}", child: applicationWith("releaseName: b"),
	}, analysis.Options{})
	want := func(helm string) {
		t.Helper()
		for _, name := range []string{"app.yaml", child} {
			if got := p.judgedBy(name); got != helm+"  (nothing says which one the cluster runs) false []\n" {
				t.Errorf("%s is judged by %q, want Helm %s", name, got, helm)
			}
		}
	}
	want("3 (no file shows the version of Argo CD)")
	p.write("argo.yaml", argoCDImage("v3.5.0"))
	if !p.Refresh() {
		t.Error("Refresh has not noticed the file")
	}
	want("4 (Argo CD v3.5.0 in argo.yaml embeds it)")
	p.edit("argo.yaml", argoCDImage("v3.4.0"))
	want("3 (Argo CD v3.4.0 in argo.yaml embeds it)")
}

func TestAppOfAppsThatInstallsArgoCD(t *testing.T) {
	const child = "apps/templates/app.yaml"
	p := newProject(t, map[string]string{
		"apps/Chart.yaml": "apiVersion: v2\nname: apps\nversion: 1.0.0\n", "apps/values.yaml": "version: 7.8.0", child: applicationWith("releaseName: b"),
		"apps/templates/argo.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: argo}\n" +
			"spec:\n  source: {repoURL: 'https://argoproj.github.io/argo-helm', chart: argo-cd, targetRevision: {{ .Values.version }} }\n",
	}, analysis.Options{})
	if got, want := p.judgedBy(child), "<=3.18.4 (the argo-cd chart 7.8.0 in the output of its app of apps embeds it)"; !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
