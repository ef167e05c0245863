package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// target is the part of a release's JSON that says what it is judged by.
type target struct {
	HelmVersion string   `json:"helmVersion"`
	HelmReason  string   `json:"helmReason"`
	KubeVersion string   `json:"kubeVersion"`
	KubeReason  string   `json:"kubeReason"`
	Apply       string   `json:"apply"`
	ApplyReason string   `json:"applyReason"`
	APIVersions []string `json:"apiVersions"`
}

func newTarget(t analysis.Target) target {
	apply := "client-side"
	if t.ServerSideApply {
		apply = "server-side"
	}
	return target{t.HelmVersion, t.HelmReason, t.KubeVersion, t.KubeReason, apply, t.ApplyReason, append([]string{}, t.APIVersions...)}
}

// A fact is one part of a target, with the reason for it.
type fact struct{ what, why string }

// facts returns the Helm, the way to apply and the Kubernetes.
func (t target) facts() []fact {
	kubernetes := fact{"Kubernetes " + t.KubeVersion, t.KubeReason}
	if t.KubeVersion == "" {
		kubernetes = fact{"Any Kubernetes", t.KubeReason + "; charts see the newest, and only what every supported version refuses is an error"}
	}
	return []fact{{"Helm " + t.HelmVersion, t.HelmReason}, {"Applied " + t.Apply, t.ApplyReason}, kubernetes}
}

// targetLines gives one line to each fact that holds for some of the releases.
func targetLines(releases []deployed) (lines []string) {
	counts := map[fact]int{}
	var distinct []fact
	for part := range len(target{}.facts()) {
		first := len(distinct)
		for _, d := range releases {
			f := d.facts()[part]
			if counts[f]++; counts[f] == 1 {
				distinct = append(distinct, f)
			}
		}
		slices.SortFunc(distinct[first:], func(a, b fact) int { return cmp.Or(cmp.Compare(a.what, b.what), cmp.Compare(a.why, b.why)) })
	}
	for _, f := range distinct {
		lines = append(lines, terminal.Escape(fmt.Sprintf("%s for %s: %s", f.what, Count(counts[f], "release"), f.why)))
	}
	return lines
}
