package schema

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/internal/testtools"
)

// Each case is a schema for the key a, and a value.
func TestAgreesWithHelm(t *testing.T) {
	if testing.Short() {
		t.Skip("runs helm")
	}
	const draft7, draft2020 = `"$schema": "http://json-schema.org/draft-07/schema#",`, `"$schema": "https://json-schema.org/draft/2020-12/schema",`
	for _, c := range []struct{ draft, schema, value string }{
		{"", `{"format": "uri"}`, "shop.example.com"},
		{"", `{"format": "uri"}`, "https://shop.example.com/a b"},
		{"", `{"format": "uri"}`, "1"},
		{"", `{"format": "email"}`, "Team <team@example.com>"},
		{"", `{"format": "uri"}`, "null"},
		{"", `{"format": "int32"}`, "1"},
		{"", `{"format": "email"}`, "''"},
		{"", `{"format": "duration"}`, "5m"},
		{"", `{"format": "date-time"}`, "'2030-01-02'"},
		{"", `{"format": "regex"}`, "'('"},
		{draft7, `{"format": "duration"}`, "5m"},
		{draft7, `{"format": "hostname"}`, "a_b"},
		{draft2020, `{"format": "ipv4"}`, "host"},
		{draft2020, `{"prefixItems": [{"type": "string"}]}`, "[1]"},
		{"", `{"items": [{"type": "string"}]}`, "[a]"},
		{"", `{"items": [{"type": "string"}]}`, "[1]"},
		{"", `{"$ref": "#/$defs/any", "type": "string"}`, "1"},
		{"", `{"minimum": 0, "exclusiveMinimum": true}`, "1"},
		{"", `{"type": "text"}`, "a"},
		{"", `{"required": true}`, "a"},
		{"", `{"pattern": "^(?!a)"}`, "b"},
		{"", `{"$ref": "#/$defs/absent"}`, "b"},
	} {
		text := `{` + c.draft + `"$defs": {"any": {}}, "properties": {"a": ` + c.schema + `}}`
		chart := testenv.Tree(t, map[string]string{"Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "values.yaml": "a: " + c.value, "values.schema.json": text})
		document, _ := chartutil.ReadValues([]byte("a: " + c.value))
		for _, program := range []string{"helm-early", "helm", "helm4"} {
			cmd := exec.CommandContext(t.Context(), testtools.Program(t, program), "template", chart)
			cmd.Env = []string{"HOME=" + t.TempDir()}
			output, helmErr := cmd.CombinedOutput()
			isEarly := strings.HasSuffix(program, "early")
			s, err := Compile("", []byte(text), Options{EarlyHelm: isEarly})
			_, refused := errors.AsType[InvalidError](err)
			if refused && isEarly {
				continue // it counts as unchecked
			}
			if err == nil {
				violations, _ := s.Validate(t.Context(), document)
				refused = len(violations) > 0
			}
			if refused != (helmErr != nil) {
				t.Errorf("%s with %s: we refuse it: %t; %s says %q", text, c.value, refused, program, output)
			}
		}
	}
}
