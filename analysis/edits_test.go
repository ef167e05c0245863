package analysis_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis"
)

// chartEdits are changes to the outlet chart's own files: a name, the old text and the new.
var chartEdits = [][3]string{
	{"outlet/values.yaml", "adminPort: 9000", "adminPort: 90000"},
	{"outlet/values.yaml", `banner: ""`, `banner: "{{ .Values.greeting }}"`},
	{"outlet/values.schema.json", `"sqlite"`, `"mysql"`},
	{"outlet/crds/schedule.yaml", "Silver", "Bronze"},
	{"outlet/templates/_helpers.tpl", `"plan"`, `"lookupKey"`},
	{"outlet/templates/service.yaml", ".Values.service.port", ".Values.adminPort"},
	{"outlet/charts/queue/values.yaml", "port: 5672", "port: 0"},
	{"outlet/Chart.yaml", "version: 1.0.0}", "version: 1.0.0, condition: debug}"},
}

// An edit renders only the templates that it bears on, and takes the rest from caches. What came before must not show.
func TestAnEditGivesTheSameAsAFreshCheck(t *testing.T) {
	t.Parallel()
	editor := newOutlet(t)
	forSeeds(t, 10, func(t *testing.T, r *rand.Rand) {
		editor.t = t
		files, tool, blocks := outletFiles(t), pick(r, deployTools), randomBlocks(r, len(outletBlocks))
		for name, text := range files {
			if editor.text(name) != text {
				editor.edit(name, text)
			}
		}
		for step := range 6 {
			if edit := pick(r, chartEdits); r.IntN(6) == 0 {
				files[edit[0]] = strings.ReplaceAll(files[edit[0]], edit[1], edit[2])
				editor.edit(edit[0], files[edit[0]])
			}
			files[tool.file] = tool.wrap(strings.Join(blocks[step:step+4], ""))
			// The text is broken while it is typed.
			editor.edit(tool.file, files[tool.file][:r.IntN(len(files[tool.file]))])
			editor.check(tool.file)
			editor.edit(tool.file, files[tool.file])
			editor.check(tool.file)
		}
		fresh := newProject(t, files, analysis.Options{})
		if diff := cmp.Diff(fresh.outcome(tool.file), editor.outcome(tool.file)); diff != "" {
			t.Errorf("on\n%s\n(-fresh +edited):\n%s", files[tool.file], diff)
		}
	})
}

// outcome returns the diagnostics of a file, and its manifests.
func (p *project) outcome(name string) string {
	p.t.Helper()
	report := p.check(name)
	manifests, err := p.Snapshot().Preview(p.t.Context(), p.path(name), analysis.Manifests)
	if err != nil {
		p.t.Fatal(err)
	}
	return p.summary(name) + "\n" + p.relative(messages(report)) + "\n" + manifests
}
