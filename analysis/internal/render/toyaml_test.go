package render

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

func TestToYAMLGivesHelmsOutputAndErrors(t *testing.T) {
	user := values.Map{
		"map":     values.Map{"b10": 1e6, "b9": int64(3), "text": "one\ntwo\n\n", "on": "yes", "list": []any{nil, 0.5, values.Map{}}},
		"endless": math.Inf(1), "template": "{{ toYaml .Values.map }}",
	}
	for _, template := range []string{
		`{{ toYaml .Values.map }}|{{ .Values.map | toYaml | nindent 2 }}|{{ toYaml .Chart.Name }}|{{ toYaml nil }}|{{ toYaml .Values.none }}`,
		`{{ $_ := toYaml .Values.map }}{{ $_ := set .Values.map "b9" 4 }}{{ toYaml .Values.map }}`,
		`toYaml {{/* toYaml */}}{{ "toYaml" }} {{ define "d" }}{{ toYaml . }}{{ end }}{{ include "d" .Values.map }} {{ tpl .Values.template . }}`,
		`a{{ toYaml .Values.endless }}b`,
		`{{ toYaml 1 }} {{ toYaml 1 2 }}`,
		`{{ toYaml 1 }} {{ indent (toYaml 1) "a" }}`,
	} {
		templates := map[string]string{"a.yaml": template}
		want, r := renderWithRealFunctions(templates, values.Clone(user)), rendererOf(t, templates)
		for range 2 { // The second time, the results are remembered.
			if diff := cmp.Diff(want, r.Render(whole, user, nil)); diff != "" {
				t.Errorf("%s (-Helm +ours):\n%s", template, diff)
			}
		}
	}
	if _, isRemembered := printedYAML.Get(`"c"`); !isRemembered {
		t.Error("the stand-in was not called")
	}
}
