package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// alarmsWithin returns the releases, and the lines of the errors and warnings, that a file has in the scope of another.
func alarmsWithin(t *testing.T, p *project, named, file string) (releases, alarms string) {
	t.Helper()
	s := p.Snapshot()
	scope, err := s.Scope([]string{p.path(named)})
	if err != nil || !slices.Contains(scope.Targets, p.path(file)) {
		t.Fatalf("%s is not among the targets of %s (%v)", file, named, err)
	}
	report, err := s.CheckWithin(t.Context(), scope, p.path(file))
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range report.Releases {
		releases += " " + r.Name
	}
	for _, d := range report.Diagnostics {
		if severity := d.Severity.String(); severity == "error" || severity == "warning" {
			alarms += fmt.Sprintf(" %d:%s", source.LineNumber([]byte(p.text(file)), d.Start), d.Rule)
		}
	}
	return strings.TrimSpace(releases), strings.TrimSpace(alarms)
}

func TestNamingAChartChecksOnlyTheChildrenThatHaveIt(t *testing.T) {
	template := "{{- range .Values.apps }}\n" +
		application("{{ .name }}", "{{ .chart }}", "valuesObject: {{- merge .values $.Values.shared | toYaml | nindent 8 }}") + "{{- end }}\n"
	given := `shared:
  region: south
  nobody: 1
apps:
  - {name: a, chart: mini, values: {colour: blue}}
  - {name: b, chart: mini, values: {color: blue}}
  - {name: c, chart: other, values: {stray: 1}}
  - {name: d, chart: other, values: {}}
  - {name: e, chart: shop, values: {workers: "2"}}
`
	p := appOfApps(t, template, given,
		miniChart("colour: red", configMap("a: {{ .Values.colour }}")), chartFiles("other", "", configMap("a: b")))
	for _, c := range []struct{ named, releases, alarms string }{
		// Only the last child reads the region, and none reads the key below it.
		{"mini/values.yaml", "a b", "3:unread-key 6:unread-key"},
		{"shop/Chart.yaml", "e", "3:unread-key 9:needs-number"},
		{appsValues, "a b c d e", "3:unread-key 6:unread-key 7:unread-key 9:needs-number"},
		{appsTemplate, "a b c d e", "3:unread-key 6:unread-key 7:unread-key 9:needs-number"},
	} {
		if releases, alarms := alarmsWithin(t, p, c.named, appsValues); releases != c.releases || alarms != c.alarms {
			t.Errorf("naming %s checks %q and finds %q, want %q and %q", c.named, releases, alarms, c.releases, c.alarms)
		}
	}
}
