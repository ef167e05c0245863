package deploy_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
)

// An edit replaces only the clusters that read the file, although some edits matter to the others too.
func TestEditsOfOverlaysGiveWhatAFreshStartDoes(t *testing.T) {
	deleteApplication := "patches:\n- patch: |\n" + indent("$patch: delete\n"+manifest("argoproj.io/v1alpha1", "Application", "app", ""), 4)
	overlay := "resources: [../base]\npatches: [{path: patch.yaml}]\n"
	texts := map[string][]string{ // The first is the saved one.
		"base/kustomization.yaml": {"resources: [app.yaml, cm.yaml]", "resources: [app.yaml]"},
		"base/app.yaml":           {helmRelease(gitChart + "values: {a: 1}"), "# moved\n" + helmRelease(gitChart+"values:\n  a: ${A}")},
		"base/cm.yaml":            {configMap("cm", "c: 1"), configMap("cm", "c: 2")},
		"one/kustomization.yaml":  {overlay, overlay + "namespace: one"},
		"one/patch.yaml": {
			helmRelease("values: {b: 1}"), helmRelease("values: {b: 2}"), helmRelease("values: {b: ["),
			helmRelease("valuesFrom: [{kind: ConfigMap, name: cm}]"), helmRelease("chart: {spec: {valuesFiles: [env.yaml]}}"),
		},
		"two/kustomization.yaml": {overlay},
		"two/patch.yaml":         {helmRelease("values: {b: 3}"), helmRelease("values: {b: 4}")},
		"env.yaml":               {"e: 1", "e: 2"},
		"prod/apps.yaml": {
			fluxKustomization("apps", "./one", ""), fluxKustomization("apps", "./two", ""),
			fluxKustomization("apps", "./one", "postBuild: {substitute: {A: x}}"), fluxKustomization("apps", "./early", ""),
		},
		// This root is followed first, and is discarded if prod leads to it.
		"early/apps.yaml":              {fluxKustomization("inner", "./base", ""), fluxKustomization("inner", "./base", "targetNamespace: early")},
		"argo/base/kustomization.yaml": {"resources: [app.yaml]"},
		"argo/base/app.yaml":           {application("valuesObject: {a: 1}"), application("valuesObject: {a: 22}")},
		"argo/one/kustomization.yaml":  {"resources: [../base]\n"},
		"argo/two/kustomization.yaml":  {"resources: [../base]\n", "resources: [../base]\n" + deleteApplication},
	}
	names, saved := slices.Sorted(maps.Keys(texts)), tree{}
	for name, versions := range texts {
		saved[name] = versions[0]
	}
	describe := func(w *workspace) string {
		var text strings.Builder
		for _, name := range names {
			fmt.Fprintln(&text, name, w.installs(name), w.findings(name), len(w.result(name).Gaps), w.Dependents(w.files, []string{w.path(name)}))
		}
		return text.String()
	}
	w := open(t, saved, deploy.Options{})
	describe(w)
	for _, edit := range []struct {
		file    string
		version int
	}{
		{"one/patch.yaml", 1}, {"two/patch.yaml", 1}, {"one/patch.yaml", 2}, {"one/patch.yaml", 0}, {"one/kustomization.yaml", 1},
		{"base/app.yaml", 1}, {"prod/apps.yaml", 2}, {"argo/base/app.yaml", 1},
		// The release needs another object or file.
		{"one/patch.yaml", 3}, {"base/cm.yaml", 1}, {"one/patch.yaml", 4}, {"env.yaml", 1},
		// The Application of the other overlay becomes the only one, and then no longer is.
		{"argo/two/kustomization.yaml", 1}, {"argo/two/kustomization.yaml", 0},
		// Other roots are chosen.
		{"prod/apps.yaml", 1}, {"prod/apps.yaml", 3}, {"early/apps.yaml", 1}, {"prod/apps.yaml", 0}, {"base/kustomization.yaml", 1},
	} {
		if edit.version == 0 {
			w.files = w.files.With(w.path(edit.file), nil)
		} else {
			w.write(edit.file, texts[edit.file][edit.version])
		}
		finder, err := deploy.NewFinder(w.files, deploy.Options{Roots: []string{w.root}})
		if err != nil {
			t.Fatal(err)
		}
		fresh := *w
		fresh.Finder = finder
		if equal(t, describe(w), describe(&fresh)); t.Failed() {
			t.Fatalf("after the edit %v", edit)
		}
	}
}
