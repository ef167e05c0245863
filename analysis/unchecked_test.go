package analysis_test

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

// removal takes away something without which some values cannot be checked.
type removal struct {
	files, cause string // files is the start of their names
	blocks       []string
}

var removals = []removal{
	{"outlet/charts/", "missing dependency", []string{"queue:\n  port: 81\n", "global:\n  tier: Silver\n"}},
	{"outlet/crds/", "custom resource without a CRD or a downloaded schema", []string{
		"plan: Silver\n", "global:\n  tier: Silver\n", "schedule:\n  keep: 2\n", "schedule:\n  hosts: []\n",
		"extraObjects:\n  - {apiVersion: example.com/v1, kind: Schedule, metadata: {name: more}, spec: {keep: 1}}\n",
		"extraObjects:\n  - {apiVersion: v1, kind: List, items: [{apiVersion: example.com/v1, kind: Schedule, metadata: {name: more}}]}\n",
	}},
}

// rightBlocks returns up to n right blocks that set other keys than the given one does.
func rightBlocks(r *rand.Rand, n int, beside string) (text string) {
	for _, i := range r.Perm(len(outletBlocks))[:n] {
		if key, _, _ := strings.Cut(outletBlocks[i][0], ":"); !strings.HasPrefix(beside, key) {
			text += outletBlocks[i][0] + "\n"
		}
	}
	return text
}

func TestNoProblemsMeansThatEverythingWasChecked(t *testing.T) {
	t.Parallel()
	whole := newOutlet(t)
	for _, removed := range removals {
		files := outletFiles(t)
		maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, removed.files) })
		lacking := newProject(t, files, analysis.Options{})
		t.Run(removed.cause, func(t *testing.T) {
			forSeeds(t, 20, func(t *testing.T, r *rand.Rand) {
				whole.t, lacking.t = t, t
				tool, block := pick(r, deployTools), pick(r, removed.blocks)
				text := tool.wrap(rightBlocks(r, r.IntN(3), block) + block)
				whole.edit(tool.file, text)
				if report := whole.check(tool.file); report.Partial || len(alarms(report)) > 0 {
					t.Fatalf("not clean with everything at hand: %s\nin\n%s", messages(report), text)
				}
				lacking.edit(tool.file, text)
				if report := lacking.check(tool.file); !namesCause(report, removed.cause) || len(alarms(report)) > 0 {
					t.Errorf("got the causes %v and %q in\n%s", report.Unchecked, messages(report), text)
				}
			})
		})
	}
}

// Each deploy tool lists prod.yaml and then a layer that cannot be read.
var unknownLayers = []struct{ file, text, cause string }{
	{"layer/main.tf", inTerraform(`values = [file("prod.yaml"), var.name]`), "Terraform variable"},
	{"layer/main.tf", inTerraform(`values = [file("prod.yaml"), yamlencode(data.a.b.c)]`), "Terraform data source"},
	{"layer/helmfile.yaml", "releases:\n  - {name: a, chart: ../outlet, values: [prod.yaml, 'https://example.test/a.yaml']}\n", "values file at a URL"},
	{"layer/argo.yaml", inApplication("valueFiles:")("- /layer/prod.yaml\n- https://example.test/a.yaml\n"), "values file at a URL"},
}

func TestAnUnknownLayerMakesEachFileOfItsReleasePartial(t *testing.T) {
	t.Parallel()
	for _, layer := range unknownLayers {
		files := outletFiles(t)
		files[layer.file], files["layer/prod.yaml"] = layer.text, "replicas: 1\n"
		p := newProject(t, files, analysis.Options{})
		t.Run(layer.cause, func(t *testing.T) {
			forSeeds(t, 4, func(t *testing.T, r *rand.Rand) {
				p.t = t
				p.edit("layer/prod.yaml", rightBlocks(r, 3, ""))
				for _, name := range []string{layer.file, "layer/prod.yaml"} {
					if report := p.check(name); !namesCause(report, layer.cause) || len(alarms(report)) > 0 {
						t.Errorf("%s has the causes %v and %q with\n%s", name, report.Unchecked, messages(report), p.text("layer/prod.yaml"))
					}
				}
			})
		})
	}
}
