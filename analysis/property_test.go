package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// blocks holds, for each top-level key of the shop chart, ways to write it: right and wrong.
var blocks = [][]string{
	{"replicaCount: 2", `replicaCount: "3"`, "replicaCount: 2.5", "replicas: 2", "replicacount: 4"},
	{"workers: 2", `workers: '2'`, "workers: 1.5", "worker: 2"},
	{"mode: cluster", "mode: Cluster"},
	{"notebook:\n  cpu: 1", "notebook: {cpu: \"0.5\"}", "notebook:\n  cpu: 250m # a quarter\n  gpu: 'true'"},
	{"image:\n  tag: v1", "image:\n  tag: 1.10", "image:\n  pullPolicy: always\n  tga: é"},
	{"service:\n  port: 81", "service:\n  type: nodeport", "service:\n  annotations:\n    a.io/b: true\n  prot: 1"},
	{"env: []", "env:\n- name: A\n  value: 1\n- {name: B, value: no}", "env:\n  A: b"},
	{memory("1Gi"), memory("1gi"), memory("512MB"), "resources:\n    requests:\n        memory: 1 Gi"},
	{"readinessProbe:\n  timeoutSeconds: 45s", "readinessProbe:\n  timeoutSeconds: 3"},
	{"backup:\n  limits:\n    cpu: 4", "backup: {limits: {cpu: '2'}}"},
	{"cache:\n  enabled: false", "cache:\n  enabled: \"false\"", "cache:\n  maxKeys: 3\n  maxkey: 4", "key-store:\n  maxKeys: 1"},
	{"banner: '{{ .Values.extra }}'\nextra: 1", "banner: hello\nextra: 1"},
	{"ingress:\n  host: a.example.com", "ingress:\n  enabled: true\n  host: a.example.com\n  hots: b"},
}

func randomOverride(r *rand.Rand) string {
	var text strings.Builder
	for _, i := range r.Perm(len(blocks))[:1+r.IntN(5)] {
		fmt.Fprintf(&text, "# nöte %d\n%s\n", i, strings.TrimSuffix(blocks[i][r.IntN(len(blocks[i]))], "\n"))
	}
	if r.IntN(3) == 0 {
		return "\ufeff" + strings.ReplaceAll(text.String(), "\n", "\r\n")
	}
	return text.String()
}

// helmRender is the judge: Helm by itself, with none of our shortcuts.
func helmRender(t *testing.T, folder string, user values.Map) (map[string]string, error) {
	t.Helper()
	c, err := loader.Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	user = values.Merge(user, values.Map{"password": "fixed"})
	if err := chartutil.ProcessDependenciesWithMerge(c, user); err != nil {
		return nil, err
	}
	all, err := chartutil.ToRenderValues(c, user, chartutil.ReleaseOptions{Name: "release"}, nil)
	if err != nil {
		return nil, err
	}
	return engine.Render(c, all)
}

func readValues(t *testing.T, text string) values.Map {
	t.Helper()
	v, err := chartutil.ReadValues([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return v
}

func TestUnreadKeysChangeNoRender(t *testing.T) {
	p, r, tried := newProject(t, nil, analysis.Options{}), rand.New(rand.NewPCG(1, 1)), 0
	for range 150 {
		text := randomOverride(r)
		p.edit(override, text)
		user := readValues(t, text)
		before, failure := helmRender(t, p.path("shop"), user)
		hasError := false
		for _, d := range p.check(override).Diagnostics {
			if hasError = hasError || d.Severity == analysis.Error; d.Rule != "unread-key" || failure != nil {
				continue
			}
			tried++
			after, _ := helmRender(t, p.path("shop"), values.Apply(user, values.Removal(values.ParsePath(d.Key))))
			if diff := cmp.Diff(before, after); diff != "" {
				t.Errorf("%s is called unread in\n%s\nbut changes:\n%s", d.Key, text, diff)
			}
		}
		if failure != nil && !hasError {
			t.Errorf("no error in\n%s\nbut Helm says: %v", text, failure)
		}
	}
	if tried < 30 {
		t.Errorf("only %d unread keys were tried", tried)
	}
}

func TestSafeFixesSettleAndTouchNothingElse(t *testing.T) {
	p, r, changed := newProject(t, nil, analysis.Options{}), rand.New(rand.NewPCG(2, 2)), 0
	for range 100 {
		text := randomOverride(r)
		p.edit(override, text)
		flagged := map[string]bool{}
		for _, d := range p.check(override).Diagnostics {
			flagged[d.Key] = true
		}
		fixed := p.fixAll(override, false)
		if fixed != text {
			changed++
		}
		before, after := readValues(t, text), readValues(t, fixed)
		for path, was := range values.All(before) {
			if now, _ := values.Get(after, path); !flagged[path.String()] && !values.TypeOf(was).Collection() && now != was {
				t.Errorf("%s was not flagged, but changed from\n%s\nto\n%s", path, text, fixed)
			}
		}
		for _, kept := range []string{"#", "\r\n", "\n", "\ufeff", "nöte"} {
			if strings.Count(text, kept) != strings.Count(fixed, kept) {
				t.Errorf("%q was lost or added from\n%s\nto\n%s", kept, text, fixed)
			}
		}
		if rendered, err := helmRender(t, p.path("shop"), before); err == nil && !strings.Contains(p.summary(override), "error") {
			if again, _ := helmRender(t, p.path("shop"), after); !cmp.Equal(rendered, again) {
				t.Errorf("a release that installs was changed from\n%s\nto\n%s", text, fixed)
			}
		}
		p.edit(override, fixed)
		if twice := p.fixAll(override, false); twice != fixed {
			t.Errorf("a second run changes\n%s\nto\n%s", fixed, twice)
		}
	}
	if changed < 30 {
		t.Errorf("only %d files were fixed", changed)
	}
}
