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
		{"unread keys", override, 500, func(n int) map[string]string {
			return map[string]string{override: repeat(n, "stray%d: 1\n")}
		}},
		{"releases", ".", 200, func(n int) map[string]string {
			return map[string]string{
				".valuesls.yaml": "releases:\n" + repeat(n, "  - {name: r%[1]d, chart: ./chart, values: [common.yaml], setString: [annotations.id=%[1]d]}\n"),
				"common.yaml":    "annotations:\n  team: web\n",
			}
		}},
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
