package deploy_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

func TestWhatToolsDoOnAnUpgrade(t *testing.T) {
	synced := func(policy string) string { return application("releaseName: a") + "\n  syncPolicy: {" + policy + "}" }
	const (
		prunes  = "automated: {prune: true}"
		ignores = "\n  ignoreDifferences: [{group: apps, kind: StatefulSet}]"
		argoCD  = release.ByArgoCD
	)
	type upgrade = release.Upgrade
	for _, c := range []struct {
		file, text string
		want       upgrade
	}{
		{"app.yaml", synced(""), upgrade{Applier: argoCD, KeepsRemoved: true}},
		{"app.yaml", synced(prunes) + ignores, upgrade{Applier: argoCD}},
		{"app.yaml", synced("automated: {prune: true, enabled: false}"), upgrade{Applier: argoCD, KeepsRemoved: true}},
		{"app.yaml", synced(prunes + ", syncOptions: [Prune=false, Replace=true]"), upgrade{Applier: argoCD, Replaces: true, KeepsRemoved: true}},
		{"app.yaml", synced(prunes+", syncOptions: [RespectIgnoreDifferences=true]") + ignores, upgrade{Applier: argoCD, PartlyAppliedKinds: []string{"StatefulSet"}}},
		{"app.yaml", helmRelease(gitChart), upgrade{UninstallsOnRename: true, UninstallsOnOtherChart: true}},
		{"app.yaml", helmRelease(gitChart + "upgrade: {force: true, chartNameChangeStrategy: InPlaceUpdate}"), upgrade{Replaces: true, UninstallsOnRename: true}},
		{"helmfile.yaml", "helmDefaults: {force: true}\nreleases: [{name: a, chart: ./chart}]", upgrade{Replaces: true}},
		{"helmfile.yaml", "helmDefaults: {force: true}\nreleases: [{name: a, chart: ./chart, force: false}]", upgrade{}},
		{"main.tf", resource("force_update = true"), upgrade{Replaces: true, UninstallsOnRename: true}},
		{"main.tf", "data \"helm_template\" \"x\" {\n  chart = \"./chart\"\n}\n", upgrade{Applier: release.ByOther}},
		{"kustomization.yaml", "helmCharts: [{name: a}]", upgrade{Applier: release.ByOther}},
	} {
		got := open(t, tree{c.file: c.text}, deploy.Options{}).release(c.file).Upgrade
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s\n(-want +got):\n%s", c.text, diff)
		}
	}
}
