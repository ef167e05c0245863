package deploy_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// deployedWith describes the target of each release of a file on one line, with only the fields that say something.
func (w *workspace) deployedWith(name string) string {
	var lines []string
	for _, rel := range w.result(name).Releases {
		t := rel.Target
		words := append([]string{
			map[release.Helm]string{release.EarlyHelm3: "early", release.Helm3: "3", release.Helm4: "4"}[t.Helm],
			map[release.Apply]string{release.ClientSide: "client", release.ServerSide: "server"}[t.Apply],
			map[bool]string{true: "kustomized"}[t.Kustomized], t.KubeVersion,
		}, t.APIVersions...)
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(lines, "\n")
}

type targetCase struct {
	name, text string
	files      tree
	want, why  string
}

// runTargetCases checks the target of the release in a file, which has the text of the case or else the given one.
func runTargetCases(t *testing.T, file, text string, cases []targetCase) {
	for _, test := range cases {
		t.Run(test.name, func(t *testing.T) {
			files := tree{file: text}
			if test.text != "" {
				files[file] = test.text
			}
			maps.Copy(files, test.files)
			w := open(t, files, deploy.Options{})
			equal(t, w.deployedWith(file), test.want)
			if test.why != "" {
				equal(t, w.release(file).Target.WhyHelm, test.why)
			}
		})
	}
}

const components = "flux/gotk-components.yaml"

func fluxHeader(version string) string {
	return "---\n# Flux Version: " + version + "\n" + manifest("v1", "Namespace", "flux-system", "")
}

func TestTargetOfFlux(t *testing.T) {
	flux := func(version string) tree { return tree{components: fluxHeader(version)} }
	instance := func(version string) tree {
		return tree{"flux.yaml": manifest("fluxcd.controlplane.io/v1", "FluxInstance", "flux", "spec:\n  distribution: {version: '"+version+"'}")}
	}
	listing := func(url string) tree { return tree{"flux/kustomization.yaml": "resources:\n- " + url} }
	with := func(spec string) string { return helmRelease(gitChart + spec) }
	gated := tree{components: fluxHeader("v2.8.0"), "flux/patch.yaml": "- {op: add, path: /args/-, value: --feature-gates=UseHelm3Defaults=true}"}
	beta := strings.Replace(with(""), "/v2", "/v2beta2", 1)
	runTargetCases(t, "app.yaml", with(""), []targetCase{
		{name: "nothing", want: "kustomized", why: "no file shows the version of Flux"},
		{name: "2.6", files: flux("v2.6.4"), want: "early kustomized"},
		{name: "2.7", files: flux("v2.7.5"), want: "3 kustomized"},
		{name: "2.8", files: flux("v2.8.0"), want: "4 kustomized", why: "Flux v2.8.0 in flux/gotk-components.yaml embeds it"},
		{name: "2.10", files: flux("v2.10.0-rc.1"), want: "4 kustomized"},
		{name: "Windows line ends", files: tree{components: strings.ReplaceAll(fluxHeader("v2.8.0"), "\n", "\r\n")}, want: "4 kustomized"},
		{name: "label", files: tree{components: "metadata:\n  labels:\n    app.kubernetes.io/version: v2.8.1"}, want: "4 kustomized"},
		{name: "not yet bootstrapped", files: tree{components: "# Flux writes this."}, want: "kustomized"},
		{name: "instance", files: instance("2.8.x"), want: "4 kustomized"},
		{name: "instance from a version on", files: instance(">=2.8.0"), want: "4 kustomized"},
		{name: "instance of any version", files: instance("2.x"), want: "kustomized", why: "Flux 2.x in flux.yaml does not show which one it embeds"},
		{name: "values of an instance", files: tree{"v.yaml": "instance:\n  distribution: {version: 2.6.4, registry: ghcr.io/fluxcd}"}, want: "early kustomized"},
		{name: "release URL", files: listing("https://github.com/fluxcd/flux2/releases/download/v2.8.3/install.yaml"), want: "4 kustomized"},
		{name: "Git URL", files: listing("github.com/fluxcd/flux2/manifests/install?ref=v2.5.1"), want: "early kustomized"},
		{name: "URL in a comment", files: listing("a.yaml # https://github.com/fluxcd/flux2/releases/download/v2.8.3/install.yaml"), want: "kustomized"},
		{
			name: "conflict", files: tree{components: fluxHeader("v2.8.0"), "old/gotk-components.yaml": fluxHeader("v2.6.0")}, want: "kustomized",
			why: "Flux v2.8.0 in flux/gotk-components.yaml and Flux v2.6.0 in old/gotk-components.yaml may embed different ones",
		},
		{name: "beta", text: beta, files: flux("v2.8.0"), want: "3 kustomized"},
		{name: "beta on an early Flux", text: beta, files: flux("v2.3.0"), want: "early kustomized"},
		{name: "install on the client", text: with("install: {serverSideApply: false}"), want: "4 client kustomized"},
		{name: "upgrade on the client", text: with("upgrade: {serverSideApply: disabled}"), want: "4 client kustomized"},
		{name: "upgrade on the server", text: with("install: {serverSideApply: false}\nupgrade: {serverSideApply: enabled}"), want: "4 kustomized"},
		{name: "unknown way to apply", text: with("upgrade: {serverSideApply: '${MODE}'}"), want: "4 client kustomized"},
		{name: "feature gate", files: gated, want: "4 client kustomized"},
		{name: "against the feature gate", text: with("install: {serverSideApply: true}"), files: gated, want: "4 kustomized"},
	})
}

func TestEachClusterHasItsOwnFlux(t *testing.T) {
	files := tree{"apps/app.yaml": helmRelease(gitChart)}
	for cluster, version := range map[string]string{"a": "v2.6.0", "b": "v2.8.0", "c": "v2.8.0"} {
		files["clusters/"+cluster+"/all.yaml"] = documents(fluxKustomization("apps", "./apps", ""), fluxKustomization("flux", "./flux/"+cluster, ""))
		files["flux/"+cluster+"/gotk-components.yaml"] = fluxHeader(version)
	}
	files["flux/c/kustomization.yaml"] = "resources: [gotk-components.yaml]\npatches: [{path: gate.yaml}]"
	files["flux/c/gate.yaml"] = manifest("apps/v1", "Deployment", "helm-controller", "spec: {args: [--feature-gates=UseHelm3Defaults=true]}")
	w := open(t, files, deploy.Options{})
	equal(t, w.deployedWith("apps/app.yaml"), "early kustomized\n4 kustomized\n4 client kustomized")

	const changed = "flux/a/gotk-components.yaml"
	if got := w.Dependents(w.files, []string{w.path(changed)}); !slices.Contains(got, w.path("apps/app.yaml")) {
		t.Errorf("the release is not among the dependents %q", got)
	}
	w.write(changed, fluxHeader("v2.7.0"))
	equal(t, w.deployedWith("apps/app.yaml"), "3 kustomized\n4 kustomized\n4 client kustomized")
}

func TestTargetOfArgoCD(t *testing.T) {
	workload := func(kind, tag string) string {
		return manifest("apps/v1", kind, "argocd-repo-server", "spec:\n  containers:\n  - image: quay.io/argoproj/argocd:"+tag)
	}
	image := func(tag string) tree { return tree{"argo/install.yaml": workload("Deployment", tag)} }
	listing := func(url string) tree { return tree{"argo/kustomization.yaml": "resources: ['" + url + "']"} }
	wrapper := func(version string) string {
		return chartYAML + "dependencies: [{name: argo-cd, version: " + version + ", repository: 'https://argoproj.github.io/argo-helm'}]"
	}
	synced := func(options string) string {
		return application("releaseName: a") + "\n  syncPolicy: {syncOptions: [" + options + "]}"
	}
	const raw = "https://raw.githubusercontent.com/argoproj/argo-cd/"
	runTargetCases(t, "app.yaml", application("releaseName: a"), []targetCase{
		{name: "nothing", want: "client"},
		{name: "3.2", files: image("v3.2.12"), want: "early client"},
		{name: "3.3", files: image("v3.3.0@sha256:0123"), want: "3 client", why: "Argo CD v3.3.0 in argo/install.yaml embeds it"},
		{name: "3.5", files: image("v3.5.0"), want: "4 client"},
		{name: "only its command line", files: tree{"job.yaml": workload("Job", "v2.8.0")}, want: "client"},
		{name: "URL", files: listing(raw + "v3.5.1/manifests/ha/install.yaml"), want: "4 client"},
		{name: "Git URL", files: listing("https://github.com/argoproj/argo-cd//manifests/cluster-install?ref=v2.14.0"), want: "early client"},
		{name: "only its CRDs", files: listing("https://github.com/argoproj/argo-cd/manifests/crds?ref=v2.14.0"), want: "client"},
		{name: "stable", files: tree{"old.yaml": workload("Deployment", "v2.1.0"), "kustomization.yaml": "resources: [" + raw + "stable/manifests/install.yaml]"}, want: "client"},
		{name: "images", want: "4 client", files: tree{
			"argo/install.yaml":       workload("Deployment", "v3.2.0"),
			"argo/kustomization.yaml": "resources: [install.yaml]\nimages: [{name: quay.io/argoproj/argocd, newTag: v3.5.0}]",
		}},
		{name: "operator", files: tree{"argo.yaml": manifest("argoproj.io/v1beta1", "ArgoCD", "a", "spec: {version: v3.5.0}")}, want: "4 client"},
		{name: "chart", files: tree{"argo/Chart.yaml": wrapper("9.3.7")}, want: "early client"},
		{name: "later chart", files: tree{"argo/Chart.yaml": wrapper("9.4.0")}, want: "3 client"},
		{name: "chart too new to know", files: tree{"argo/Chart.yaml": wrapper("99.0.0")}, want: "client"},
		{name: "another's chart", files: tree{"argo/Chart.yaml": strings.Replace(wrapper("7.0.0"), "argoproj.github.io/argo-helm", "example.com", 1)}, want: "client"},
		{name: "chart with a tag", files: tree{"argo/Chart.yaml": wrapper("9.3.7"), "argo/values.yaml": "argo-cd: {global: {image: {tag: v3.5.0}}}"}, want: "4 client"},
		{name: "chart in Terraform", want: "early client", files: tree{
			"argo.tf": "resource \"helm_release\" \"a\" {\n  repository = \"https://argoproj.github.io/argo-helm\"\n  chart = \"argo-cd\"\n  version = \"7.8.11\"\n}\n",
		}},
		{name: "cluster", text: application("kubeVersion: '1.30'\napiVersions: [a/v1, b/v1/B]"), want: "client 1.30 a/v1 b/v1/B"},
		{name: "server-side", text: synced("Validate=false, ServerSideApply=true"), want: "server"},
		{name: "replaced", text: synced("ServerSideApply=true, Replace=true"), want: "client"},
		{name: "set", files: image("v3.5.0"), want: "4 server x/v1\n4 client y/v1", text: manifest("argoproj.io/v1alpha1", "ApplicationSet", "s",
			"spec:\n  generators: [{list: {elements: [{g: x, ssa: 'true'}, {g: 'y', ssa: 'false'}]}}]\n  template:\n"+
				indent(applicationSpec("apiVersions: ['{{g}}/v1']")+"\n  syncPolicy: {syncOptions: ['ServerSideApply={{ssa}}']}", 4))},
	})
}

func TestTargetOfTerraform(t *testing.T) {
	pin := func(version string) tree { return tree{"versions.tf": provider(version)} }
	locked := func(constraint, version string) tree {
		return tree{"versions.tf": provider(constraint), ".terraform.lock.hcl": "provider \"registry.terraform.io/hashicorp/helm\" {\n  version = \"" + version + "\"\n}\n"}
	}
	cases := []targetCase{
		{name: "no pin", want: "3"},
		{name: "lock", files: locked(">= 2.0", "3.1.1"), want: "early", why: "the Helm provider that .terraform.lock.hcl pins embeds it"},
		{name: "later lock", files: locked("~> 3.0", "3.1.2"), want: "3"},
		{name: "outdated lock", files: locked("~> 3.0", "2.17.0"), want: "3"},
		{name: "called module", text: "module \"m\" {\n  source = \"./m\"\n}\n", files: tree{"m/main.tf": provider("< 3.0.0") + resource("")}, want: "early"},
		{
			name: "template", want: "3 client 1.31.0 a/v1",
			text: "data \"helm_template\" \"x\" {\n  chart = \"./chart\"\n  kube_version = \"1.31.0\"\n  api_versions = [\"a/v1\", var.unknown]\n}\n",
		},
	}
	for want, constraints := range map[string][]string{
		"early": {"~> 2.17", "2.1.2", "3.0.0-pre2", "~> 3.0.2", "3.1", ">= 2.0, < 3.1.2", "<= 3.1.1"},
		"3":     {"3.1.2", "~> 3.0", "~> 3.1.0", "~> 2", ">= 2.9", "<= 3.1.2", "!= 2.0.0"},
	} {
		for _, constraint := range constraints {
			cases = append(cases, targetCase{name: constraint, files: pin(constraint), want: want})
		}
	}
	runTargetCases(t, "main.tf", resource(""), cases)
}

func TestTargetOfHelmfile(t *testing.T) {
	with := func(top, own string) string { return top + "\nreleases:\n- {name: a, chart: ./chart, " + own + "}" }
	runTargetCases(t, "helmfile.yaml", "", []targetCase{
		{name: "top level", text: with("apiVersions: [a/v1]\nkubeVersion: 1.30.0", ""), want: "1.30.0 a/v1"},
		{name: "release", text: with("apiVersions: [a/v1]", "apiVersions: [b/v1]"), want: "b/v1"},
		{name: "patches", text: with("", "jsonPatches: [{patch: []}]"), want: "kustomized"},
		{name: "no patches", text: with("", "transformers: []"), want: ""},
		{name: "on the client", text: with("helmDefaults: {serverSide: 'true'}", "serverSide: 'false'"), want: "4 client"},
	})
}

func TestTargetOfKustomize(t *testing.T) {
	runTargetCases(t, "kustomization.yaml", "", []targetCase{
		{name: "cluster", text: "helmCharts: [{name: a, kubeVersion: '1.30', apiVersions: [a/v1]}]", want: "client kustomized 1.30 a/v1"},
	})
}

func TestTargetOfAChartThatNothingDeclares(t *testing.T) {
	argoCD := "resources: ['https://raw.githubusercontent.com/argoproj/argo-cd/v3.4.0/manifests/install.yaml']"
	for _, file := range []string{"chart/values.yaml", "chart/values-prod.yaml"} {
		runTargetCases(t, file, "a: 1", []targetCase{
			{name: "Helm 4", files: tree{components: fluxHeader("v2.8.0")}, want: "4 client"},
			{name: "early Helm 3", files: tree{components: fluxHeader("v2.6.0")}},
			{name: "two tools", files: tree{components: fluxHeader("v2.8.0"), "argo/kustomization.yaml": argoCD}},
		})
	}
}
