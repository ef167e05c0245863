package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

const podsTemplate = `{{- range $name, $pod := .Values.pods }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}
  annotations: {{- toYaml $.Values.annotations | nindent 4 }}
spec:
  containers:
    - name: main
      image: example
      env: {{- toYaml $pod.env | nindent 8 }}
{{- end }}
`

// Each of these documents has one refused value.
const (
	helmRelease = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: r%[1]d}
spec:
  chart:
    spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}
  values:
    annotations:
      id: %[1]d
`
	application = `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: a%[1]d}
spec:
  source:
    path: chart
    helm:
      valuesObject:
        annotations:
          id: %[1]d
`
)

// overlays returns n overlays of a HelmRelease with one annotation. Each patches in another, which is formatted with its number.
func overlays(n int, inBase, inPatch string) map[string]string {
	files := map[string]string{
		"base/kustomization.yaml": "resources: [release.yaml]\n",
		"base/release.yaml":       strings.Replace(repeat(1, helmRelease), "id: 0", inBase, 1),
	}
	for i := range n {
		folder := fmt.Sprint("overlays/o", i)
		files[folder+"/kustomization.yaml"] = fmt.Sprintf("namespace: n%d\nresources: [../../base]\npatches: [{path: patch.yaml}]\n", i)
		files[folder+"/patch.yaml"] = fmt.Sprintf(
			"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: r0}\nspec:\n  values:\n    annotations:\n      "+inPatch+"\n", i)
	}
	return files
}

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// measureScaling checks generated input of one size and of ten times that size.
func measureScaling(scratch string) error {
	const override = "chart/values-prod.yaml"
	fmt.Println("| What grows | Starting size | Time | Memory |\n|---|---|---|---|")
	for _, shape := range []struct {
		name, target string
		size         int
		files        func(n int) map[string]string
	}{
		{"lines", override, 4000, func(n int) map[string]string {
			return map[string]string{override: "pods:\n" + repeat(n/4, "  p%[1]d:\n    env:\n      - name: V%[1]d\n        value: text\n")}
		}},
		{"keys in one map", override, 1000, func(n int) map[string]string {
			return map[string]string{override: "annotations:\n" + repeat(n, "  k%d: text\n")}
		}},
		{"refused values", override, 200, func(n int) map[string]string {
			return map[string]string{override: "pods:\n" + repeat(n, "  p%[1]d:\n    env:\n      - name: V%[1]d\n        value: true\n")}
		}},
		{"errors in one list", override, 200, func(n int) map[string]string {
			return map[string]string{override: "pods:\n  first:\n    env:\n" + repeat(n, "      - name: V%d\n        value: true\n")}
		}},
		{"unread keys", override, 500, func(n int) map[string]string {
			return map[string]string{override: repeat(n, "stray%d: 1\n")}
		}},
		{"releases", ".", 200, func(n int) map[string]string {
			return map[string]string{
				".valuesls.yaml": "releases:\n" + repeat(n, "  - {name: r%[1]d, chart: ./chart, values: [common.yaml], setString: [annotations.id=%[1]d]}\n"),
				"common.yaml":    "annotations:\n  team: web\n",
			}
		}},
		{"HelmReleases in one file", "releases.yaml", 100, func(n int) map[string]string {
			return map[string]string{"releases.yaml": repeat(n, helmRelease)}
		}},
		{"Applications in one file", "applications.yaml", 100, func(n int) map[string]string {
			return map[string]string{"applications.yaml": repeat(n, application)}
		}},
		{"overlays of a base with a refused value", ".", 50, func(n int) map[string]string { return overlays(n, "team: 1", "id: o%d") }},
		{"overlays with a refused value each", ".", 50, func(n int) map[string]string { return overlays(n, "team: web", "id: %d") }},
	} {
		var runs [2]checkResult
		for i, n := range []int{shape.size, 10 * shape.size} {
			root, files := filepath.Join(scratch, fmt.Sprint(shape.name, n)), shape.files(n)
			files["chart/Chart.yaml"] = "apiVersion: v2\nname: pods\nversion: 1.0.0\n"
			files["chart/values.yaml"] = "annotations: {}\npods:\n  first: {env: []}\n"
			files["chart/templates/pods.yaml"] = podsTemplate
			err := writeFiles(root, files)
			if err == nil {
				runs[i], err = check(root, shape.target)
			}
			if err != nil {
				return err
			}
		}
		fmt.Printf("| %s | %d | %.2f s to %.2f s (%.1fx) | %d to %d MB |\n", shape.name, shape.size,
			runs[0].seconds, runs[1].seconds, runs[1].seconds/runs[0].seconds, runs[0].memory, runs[1].memory)
	}
	return nil
}
