// Package schemagen writes a chart's values.schema.json.
//
// The schema refuses a value only where experiments show that it reaches a field which refuses it. Each template
// is rendered with a marker in the place of many values at once (probe.go), in a few scenarios that switch its
// features on (scenario.go). The markers show where the values land and how they are printed (landing.go). Changing
// the other values shows what each landing depends on (conditions.go). A landing gives a rule (rules.go), which the
// document applies only under those conditions (document.go).
package schemagen

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/internal/panics"
)

// Generate returns the schema of an instance's chart. The instance must have a chart, and no values of its own.
func Generate(ctx context.Context, tracer *trace.Tracer, in *instance.Instance) ([]byte, error) {
	result, err := tracer.Output(ctx, in, nil, nil)
	if err != nil {
		return nil, err
	}
	// Any other failure may be for want of a value, which a scenario supplies.
	if f := result.Failure; f != nil && slices.Contains([]render.FailureKind{render.Broken, render.Runaway, render.TimedOut}, f.Kind) {
		return nil, fmt.Errorf("the chart %s does not render; valuesls check says why", in.Chart.Title())
	}
	crds, crdFiles := renderedCRDs(result)
	validator := kube.NewValidator(append(crds, in.CRDs().Given()...)...).WithSearch(in.CRDs().Search)

	keys := listKeys(in)
	// Values reach only the metadata of a CRD, which is not worth rendering megabytes again and again.
	templates := slices.DeleteFunc(listTemplates(in, keys), func(t *template) bool { return crdFiles[t.name] })
	found := make([][]*landing, len(templates))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range templates {
		group.Go(func() error {
			return panics.Catch(func() error {
				e := &experiment{ctx: ctx, tracer: tracer, in: in, validator: validator, template: t, breaks: map[string]bool{}}
				found[i] = e.run()
				return e.err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return write(in, keys, slices.Concat(found...))
}

func renderedCRDs(result render.Result) (crds []*kube.CRD, files map[string]bool) {
	files = map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(result.Files)) {
		output := manifest.Parse(name, result.Files[name])
		crds, files[name] = append(crds, output.CRDs...), len(output.CRDs) > 0
	}
	return crds, files
}
