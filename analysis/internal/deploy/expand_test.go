package deploy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
)

// BenchmarkExpansions links every file of a project. Ten times the environments or rows should take about ten times as long.
func BenchmarkExpansions(b *testing.B) {
	projects := map[string]func(names []string) tree{
		"helmfile": func(names []string) tree {
			state := "environments:\n"
			for _, name := range names {
				state += fmt.Sprintf("  %s: {values: [env/%[1]s.yaml]}\n", name)
			}
			return tree{"helmfile.yaml": state + "---\n" + helmfile("values: [v.gotmpl]"), "v.gotmpl": "v: {{ .Values.a }}"}
		},
		"ApplicationSet": func([]string) tree {
			return tree{"set.yaml": generatingSet(goTemplates+"generators: [{git: {"+thisRepo+", files: [{path: env/*.yaml}]}}]", "values: 'v: {{ .a }}'")}
		},
	}
	for kind, project := range projects {
		for _, count := range []int{10, 100, 1000} {
			b.Run(fmt.Sprint(kind, "/", count), func(b *testing.B) {
				names := make([]string, count)
				for i := range names {
					names[i] = fmt.Sprint("e", i)
				}
				files := project(names)
				for _, name := range names {
					files["env/"+name+".yaml"] = "a: " + name
				}
				w := open(b, files, deploy.Options{})
				b.ReportAllocs()
				for b.Loop() {
					finder, err := deploy.NewFinder(w.files, deploy.Options{Roots: []string{w.root}, Choices: tool.Choices{RunTemplate: runTemplate}})
					if err != nil {
						b.Fatal(err)
					}
					w.Finder = finder
					for name := range strings.FieldsSeq(w.targets(".")) {
						w.result(name)
					}
				}
			})
		}
	}
}
