package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

func TestFileWithManyDiagnosticsGetsAFixForEachSeverity(t *testing.T) {
	const file = "shop/values-prod.yaml"
	text := "workers: \"2\"\nreplicaCont: 2\nresources:\n  limits:\n    cpu: 2\n"
	for i := range 60 {
		text += fmt.Sprintf("stray%d: 1\n", i)
	}
	p := newProject(t, map[string]string{file: text}, analysis.Options{})
	fixed := map[analysis.Severity]string{}
	for _, d := range p.check(file).Diagnostics {
		if fixes := p.fixes(d); fixed[d.Severity] == "" && len(fixes) > 0 && fixes[0].Preferred {
			fixed[d.Severity] = p.applied(file, fixes[0].Edits)
		}
	}
	for severity, want := range map[analysis.Severity]string{
		analysis.Error:   strings.Replace(text, `"2"`, "2", 1),
		analysis.Warning: strings.Replace(text, "replicaCont", "replicaCount", 1),
		analysis.Hint:    strings.Replace(text, "cpu: 2", `cpu: "2"`, 1),
	} {
		if fixed[severity] != want {
			t.Errorf("the fix of the first %s gives\n%s", severity, fixed[severity])
		}
	}
}
