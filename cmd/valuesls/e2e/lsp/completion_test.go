package lsp

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

const tagging = `{"textDocument": {"diagnostic": {}, "completion": {"completionItem": {"tagSupport": {"valueSet": [1]}}}}}`

type rankedItem struct {
	Label, SortText, Detail string
	TextEdit                lspclient.TextEdit
	Tags                    []int
	Deprecated              bool
}

// startStore starts an editor on testdata/completion.
func startStore(t *testing.T, capabilities string) *editor {
	e := launch(t)
	e.root = harness.Copy(t, "completion")
	e.initialize(capabilities, nil, e.root)
	return e
}

// menu types text into envs/prod.yaml, and returns the complete list at its "|" in the order of sortText.
func (e *editor) menu(text string) []rankedItem {
	e.t.Helper()
	d := e.open("envs/prod.yaml", strings.Replace(text, "|", "", 1))
	defer d.Close()
	for {
		var list struct {
			IsIncomplete bool
			Items        []rankedItem
		}
		if e.call("textDocument/completion", d.At(strings.Index(text, "|")), &list); !list.IsIncomplete {
			return slices.SortedFunc(slices.Values(list.Items), func(a, b rankedItem) int { return cmp.Compare(a.SortText, b.SortText) })
		}
	}
}

func labelsFrom(prefix string, items []rankedItem) string {
	var found []string
	for _, item := range items {
		if strings.HasPrefix(item.Label, prefix) {
			found = append(found, item.Label)
		}
	}
	return strings.Join(found, " ")
}

func TestCompletionRanksKeysByOtherFiles(t *testing.T) {
	e := startStore(t, pulling)
	for _, c := range []struct{ why, text, prefix, want string }{
		{"two releases, then the chart's test; neither the saved file nor a typo", "tu|\n", "tu", "tuneGamma tuneOmega tuneAlpha tuneBeta"},
		{"keys that are set above or below", "tuneGamma: 1\ntu|\ntuneAlpha: 1\n", "tu", "tuneOmega tuneBeta"},
		{"a subchart's own test", "queue:\n  cl|\n", "cl", "classB classA"},
		{"a free-form map", "podAnnotations:\n  |\n", "", "example.com/team"},
		{"a field that Kubernetes lacks", "tolerations:\n  - ef|\n", "ef", "effect"},
	} {
		if got := labelsFrom(c.prefix, e.menu(c.text)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
}

func TestCompletionPutsRequiredKeysFirst(t *testing.T) {
	e := startStore(t, pulling)
	for text, want := range map[string]string{
		"peers:\n  - |\n":                            "weight",
		"env:\n  - |\n":                              "name",
		"backup:\n  enabled: true\n  |\n":            "bucket",
		"backup:\n  |\n":                             "",
		"env:\n  - name: A\n    valueFrom:\n      |": "",
	} {
		items, got := e.menu(text), ""
		if strings.Contains(items[0].Detail, "required") {
			got = items[0].Label
		}
		if got != want {
			t.Errorf("%q requires %q, want %q, in %+v", text, got, want, items)
		}
	}
}

func TestCompletionPutsDeprecatedKeysLast(t *testing.T) {
	for name, capabilities := range map[string]string{"tags": tagging, "flag": pulling} {
		t.Run(name, func(t *testing.T) {
			items := startStore(t, capabilities).menu("|\n")
			isMarked := func(item rankedItem) bool { return item.Deprecated }
			if name == "tags" {
				isMarked = func(item rankedItem) bool { return slices.Equal(item.Tags, []int{1}) }
			}
			last := items[max(slices.IndexFunc(items, isMarked), 0):]
			if got := labelsFrom("", last); got != "debug adminUser alias" || !isMarked(last[1]) || !isMarked(last[2]) {
				t.Errorf("the list ends in %+v", last)
			}
		})
	}
}

func TestCompletionOffersChoices(t *testing.T) {
	e := startStore(t, pulling)
	const modes = "ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod"
	for text, want := range map[string]string{
		"engine: |":                       "memory rocks bolt",
		"flavor: |":                       "spicy plain",
		"tier: |":                         "gold silver",
		"preset: |":                       "large small",
		"profile: |":                      "batch online",
		"features:\n  - |":                "search",
		"zone: |":                         "east west",
		"protocols: [http, |]":            "grpc",
		"cache:\n  eviction: |":           "lru lfu",
		"updateStrategy:\n  type: |":      "RollingUpdate OnDelete", // 1.34 has no Recreate
		"tolerations:\n  - effect: |":     "NoSchedule PreferNoSchedule NoExecute",
		"accessModes:\n  - |":             modes,
		"accessModes:\n- Re|":             modes,
		"accessModes: [|]":                modes,
		"queue:\n  accessModes:\n    - |": modes,
		"queue:\n  accessModes: [|]":      modes,
		"queue:\n  accessModes: |":        modes,
		"auth:\n  password: |":            "",

		"accessModes:\n  - |\n  - ReadWriteMany\n": "ReadWriteOnce ReadOnlyMany ReadWriteOncePod",
	} {
		if got := labelsFrom("", e.menu(text)); got != want {
			t.Errorf("%q offers %q, want %q", text, got, want)
		}
	}
	wantAll(t, labelsFrom("", e.menu("auth:\n  type: |")), "Opaque", "kubernetes.io/tls")
}

func TestCompletionWritesAListAroundItsFirstItem(t *testing.T) {
	e := startStore(t, pulling)
	for text, want := range map[string]string{
		"accessModes: |":      "[ReadWriteOnce]",
		"accessModes:\n  |":   "- ReadWriteOnce",
		"accessModes:\n  - |": "ReadWriteOnce",
		"accessModes:\n  -|":  " ReadWriteOnce",
		"accessModes: [|]":    "ReadWriteOnce",
	} {
		if items := e.menu(text); len(items) == 0 || items[0].TextEdit.NewText != want {
			t.Errorf("%q offers %+v, want %q first", text, items, want)
		}
	}
}

func TestCompletionInAnObjectAmongTheValues(t *testing.T) {
	e := startStore(t, pulling)
	const service = "extraObjects:\n  - apiVersion: v1\n    kind: Service\n"
	for _, c := range []struct{ text, prefix, want string }{
		{"extraObjects:\n  - |\n", "", "apiVersion kind metadata spec"},
		{service + "    spec:\n      po|\n", "po", "ports"},
		{service + "    spec:\n      type: |\n", "", "ClusterIP NodePort LoadBalancer ExternalName"},
	} {
		if got := labelsFrom(c.prefix, e.menu(c.text)); got != c.want {
			t.Errorf("%q offers %q, want %q", c.text, got, c.want)
		}
	}
}

func TestCompletionLearnsAnEntryFromItsFellows(t *testing.T) {
	e := launch(t)
	e.root = harness.Copy(t, "completion")
	e.write("envs/dev.yaml", "profiles:\n  nightly:\n    timeout: 5\n")
	e.initialize(pulling, nil, e.root)
	if got := labelsFrom("", e.menu("profiles:\n  weekly:\n    |\n")); got != "timeout" {
		t.Errorf("got %q", got)
	}
}
