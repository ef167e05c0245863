package change

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func TestFields(t *testing.T) {
	view := func(text string) View {
		var object values.Map
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}
		return View{object, object}
	}
	for _, c := range []struct{ was, now, want string }{
		{"env: [{name: b, value: x}]", "env: [{name: a}, {name: b, value: z}]", "env[name=a] null {name: a}; env[name=b].value x z"},
		{"env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]", "env [a, b] [b, a]"},
		{"m: [{name: a, mountPath: /x}]", "m: [{name: a, mountPath: /w}, {name: a, mountPath: /x}]", "m[mountPath=/w] null {mountPath: /w, name: a}"},
		{"args: [a, c, d]", "args: [a, b, c, e]", "args[1] null b; args[3] d e"},
		{"env: [{name: a}, {name: a, b: c}]", "env: [{name: a}]", "env[1] {b: c, name: a} null"},
		{"a: null", "b: null", ""},
		{"a: 1", "a: '1'", `a 1 "1"`},
		{"metadata: {}", "metadata: {annotations: {checksum/a: x, a.io/b: z}}", `metadata.annotations["a.io/b"] null z; metadata.annotations.checksum/a null x checksum`},
		{"selector: {matchLabels: {chart: a}}", "selector: {matchLabels: {chart: b}}", "selector.matchLabels.chart a b"},
	} {
		var got []string
		for _, f := range Fields(view(c.was), view(c.now)) {
			got = append(got, strings.TrimSpace(fmt.Sprint(f.Name, " ", phrase.Inline(f.Was), " ", phrase.Inline(f.Now), " ", f.Minor)))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("from %s to %s: got %q, want %q", c.was, c.now, got, c.want)
		}
	}
}
