package analysis_test

import (
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

// A snapshot checks a release once, for whichever of its files comes first.
func TestReleaseCheckedForAnotherFileStillReadsTheLine(t *testing.T) {
	files := miniChart("backup: {enabled: false, bucket: none}\n",
		"{{- if .Values.backup.enabled }}\n"+configMap("bucket: {{ .Values.backup.bucket }}")+"{{- end }}\n")
	files["base.yaml"] = "backup: {bucket: archive}\n"
	files["eu.yaml"] = "backup: {enabled: true}\n"
	files[".valuesls.yaml"] = "version: 1\nreleases:\n" +
		"  - {name: us, chart: ./mini, values: [base.yaml]}\n" +
		"  - {name: eu, chart: ./mini, values: [base.yaml, eu.yaml]}\n"
	p := newProject(t, files, analysis.Options{})
	snapshot := p.Snapshot()
	for _, file := range []string{"eu.yaml", "base.yaml"} {
		report, err := snapshot.Check(t.Context(), p.path(file))
		if err != nil {
			t.Fatal(err)
		}
		if found := messages(report); found != "" {
			t.Errorf("%s: %s", file, found)
		}
	}
	p.edit("eu.yaml", "{}\n")
	wantAlarms(t, p, "base.yaml", "1 warning switched-off")
}
