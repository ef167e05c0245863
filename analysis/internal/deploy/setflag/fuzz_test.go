package setflag_test

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

type emptyWorkspace struct{ tool.Workspace }

func read(flag string) (*release.Release, []finding.Finding) {
	r, rel := &tool.Reader{Workspace: emptyWorkspace{}}, &release.Release{}
	setflag.Append(r, rel, setflag.Flag("--set", embedded.Whole("--set", []byte(flag)), release.Set), nil)
	return rel, r.Findings
}

// FuzzFlag checks that what we claim to know of a flag is what Helm makes of it, before and after an edit.
func FuzzFlag(f *testing.F) {
	for _, flag := range []string{`a=1`, `a.b[1].c={x,2},d=`, `a\.b=x\,y`, `a=x,y`, `a={"k":1}`, `a[0][1]=null,a[0][0]=é`, `a={x}b=1`, `a=\`, `=,`} {
		f.Add(flag, `k.e,y`, `{x},\`)
	}
	f.Fuzz(func(t *testing.T, flag, key, value string) {
		if !utf8.ValidString(flag+"."+key+"."+value) || embedded.HasHole(flag+key+value) {
			t.Skip()
		}
		rel, findings := read(flag)
		for _, found := range findings {
			for _, fix := range found.Suggestions {
				if _, err := source.Apply([]byte(flag), fix.Edits["--set"]); err != nil {
					t.Errorf("%s: %v", fix.Title, err)
				}
			}
		}
		want, err := strvals.Parse(flag)
		if err == nil && len(findings) > 0 && findings[0].Severity == finding.Error {
			t.Fatalf("Helm takes it, but we say: %s", findings[0].Message)
		}
		if unknowns, opaque := rel.UnknownPaths(), rel.HasOpaqueLayer(); opaque || len(unknowns) > 0 || err != nil {
			return
		}
		if got := rel.Values(release.Helm3); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, but Helm makes %#v", got, want)
		}
		if len(rel.Layers) != 1 || strings.HasSuffix(flag, `\`) {
			return
		}
		layer, to := rel.Layers[0], values.Keys("parent", key)
		edits, err := layer.Edits(values.SetTo(layer.Assigns, value), values.MoveTo(layer.Assigns, to))
		if err != nil {
			return
		}
		edited, _ := source.Apply([]byte(flag), edits["--set"])
		if got, err := strvals.Parse(string(edited)); err != nil || !reflect.DeepEqual(got, values.Apply(nil, values.SetTo(to, value))) {
			t.Fatalf("the edit gives %q, of which Helm makes %#v (%v)", edited, got, err)
		}
	})
}
