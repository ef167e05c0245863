package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

func TestFingerprints(t *testing.T) {
	type finding struct{ file, part, rule, key string }
	of := func(text, message string, findings ...finding) []string {
		ts := texts{"a.yaml": text, "b/a.yaml": text}
		var files []File
		for _, f := range findings {
			files = append(files, checkedFile(f.file, analysis.Diagnostic{
				Location: ts.at(f.file, f.part), Severity: analysis.Error, Rule: f.rule, Key: f.key, Message: message,
			}))
		}
		r := ts.report(files...)
		for _, fingerprint := range r.fingerprints() {
			if !strings.Contains(r.SARIF(nil), `"valuesls/v1": "`+fingerprint+`"`) {
				t.Errorf("%s is not in\n%s", fingerprint, r.SARIF(nil))
			}
		}
		return r.fingerprints()
	}

	before := of("env: [{pin: 1234}]\n", "1234 is a number", finding{"a.yaml", "1234", "type", "env[0].pin"})
	if want := "a088bb0973a1297edfcec60d6775b55a:1"; before[0] != want {
		t.Errorf("got %s, want %s: a new way to make fingerprints needs a new name", before[0], want)
	}
	after := of("port: x\nenv:\n- {}\n- pin: 9876\n", "quote 9876",
		finding{"a.yaml", "x", "type", "port"}, finding{"a.yaml", "9876", "type", "env[1].pin"})
	if after[1] != before[0] {
		t.Errorf("a finding that moved, with another value and message, went from %s to %s", before[0], after[1])
	}

	distinct := of("x y", "wrong", finding{"a.yaml", "x", "type", "a"}, finding{"a.yaml", "y", "type", "a"},
		finding{"a.yaml", "x", "other", "a"}, finding{"a.yaml", "x", "type", "b"}, finding{"b/a.yaml", "x", "type", "a"})
	if len(slices.Compact(slices.Sorted(slices.Values(distinct)))) != 5 {
		t.Errorf("distinct findings share fingerprints: %q", distinct)
	}
}
