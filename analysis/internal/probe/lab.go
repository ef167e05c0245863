// Package probe learns about values by experiment: it changes one, renders the
// chart again, and looks at what became of the manifests and their faults.
package probe

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Setup is the release that a lab experiments on.
type Setup struct {
	Chart    *charts.Chart
	Defaults *charts.Defaults
	Index    *tmplindex.Index
	Target   render.Target
	Values   values.Map
	// OwnDefaults reports that Values is the chart's values.yaml, so that there is nothing to revert to.
	OwnDefaults bool
	// Opaque reports a layer that cannot be seen, and that may supply whatever the chart misses.
	Opaque bool
	// CRDs returns those from outside the chart. It is called only for an object that needs one.
	CRDs func() []*kube.CRD
}

// Lab runs the experiments of one check. It is not safe for concurrent use.
type Lab struct {
	Setup
	bench *Bench

	// The baseline is the release with its known mistakes out of the way, so that they hide nothing.
	baseline    *Outcome
	adjustments []values.Change
	skipped     []string

	searches int
	contents *contents

	rendered  []*kube.CRD
	validator *kube.Validator
	custom    bool // the validator has been given the CRDs
}

// NewLab returns a lab that renders on the given bench.
func (b *Bench) NewLab(s Setup) *Lab { return &Lab{Setup: s, bench: b} }

// Outcome is what one render gave.
type Outcome struct {
	Failure  *render.Failure
	Files    map[string]string
	Objects  []Object
	Problems []Problem
}

// Baseline returns the outcome that experiments are compared with.
func (l *Lab) Baseline(ctx context.Context) (*Outcome, error) {
	if l.baseline == nil {
		if err := l.adjust(ctx); err != nil {
			return nil, err
		}
	}
	return l.baseline, nil
}

// Prefetch renders the values as they are, so that the result is at hand when it is asked for.
// It may be called before the index is set, which for a new chart takes as long as the render.
func (l *Lab) Prefetch(ctx context.Context) {
	setup, job := l.Setup, l.job(nil)
	go func() {
		if result, err := setup.renderWhole(ctx, l.bench, job, setup.Values); err == nil && setup.Index == nil {
			l.bench.NewLab(setup).inspect(result, true)
		}
	}()
}

// adjust makes changes part of the baseline.
func (l *Lab) adjust(ctx context.Context, changes ...values.Change) error {
	result, err := l.renderWhole(ctx, l.bench, l.job(nil), l.adjusted(changes...))
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	l.adjustments = append(l.adjustments, changes...)
	l.baseline, l.searches, l.contents = l.inspect(result, true), 0, nil
	return nil
}

// try renders files, or all of them if files is nil, with changes made to the baseline's values.
func (l *Lab) try(ctx context.Context, files []string, changes ...values.Change) (*Outcome, error) {
	return l.run(ctx, l.job(files), l.adjusted(changes...))
}

func (l *Lab) run(ctx context.Context, job render.Job, user values.Map) (*Outcome, error) {
	result, err := l.bench.render(ctx, l.Chart, job, user)
	if err != nil {
		return nil, err
	}
	return l.inspect(result, false), nil
}

func (l *Lab) job(files []string) render.Job {
	return render.Job{Target: l.Target, Defaults: l.Defaults.Text, Only: files, Subset: files != nil, Skip: l.skipped}
}

func (l *Lab) adjusted(changes ...values.Change) values.Map {
	return values.Apply(l.Values, slices.Concat(l.adjustments, changes)...)
}

// inspect parses and validates a render's output. With learn, the CRDs in it come into force.
func (l *Lab) inspect(result render.Result, learn bool) *Outcome {
	o := &Outcome{Failure: result.Failure, Files: result.Files}
	names := slices.Sorted(maps.Keys(result.Files))
	outputs := make([]*output, len(names))
	var crds []*kube.CRD
	sideBySide(len(names), func(i int) { outputs[i] = l.bench.parse(l.Chart, names[i], result.Files[names[i]]) })
	for _, output := range outputs {
		crds = append(crds, output.crds...)
	}
	if learn {
		l.rendered, l.validator, l.custom = crds, kube.NewValidator(), false
	}
	if !l.custom && slices.ContainsFunc(outputs, func(o *output) bool { return o.custom }) {
		l.validator, l.custom = kube.NewValidator(slices.Concat(l.rendered, shippedCRDs(l.Chart), l.CRDs())...), true
	}
	sideBySide(len(outputs), func(i int) {
		for _, m := range outputs[i].manifests {
			m.validate(l.validator)
		}
	})
	if result.Failure != nil {
		o.Problems = []Problem{{File: result.Failure.File(), Failure: result.Failure}}
	}
	for i, name := range names {
		for _, m := range outputs[i].manifests {
			if m.garbled != nil {
				o.Problems = append(o.Problems, Problem{File: name, Garbled: m.garbled})
				continue
			}
			object := Object{File: name, Value: m.object, contents: m.contents}
			o.Objects = append(o.Objects, object)
			crd, faults := m.validate(l.validator)
			for _, fault := range faults {
				o.Problems = append(o.Problems, Problem{File: name, Object: object, Fault: fault, CRD: crd})
			}
		}
	}
	return o
}

// sideBySide calls work for 0 to n-1 on all cores. A chart's first render has hundreds of objects to parse and CRDs to compile.
func sideBySide(n int, work func(i int)) {
	var (
		next  atomic.Int64
		group sync.WaitGroup
	)
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}

// Describe returns what Kubernetes or a CRD says of a field.
func (l *Lab) Describe(f Field) (kube.Field, bool) {
	return l.validator.Describe(f.Object.Value, f.Path)
}

// Describer returns a function that describes what lies below a field, and keeps little of the lab alive.
func (l *Lab) Describer(f Field) func(below values.Path) (kube.Field, bool) {
	object, at := values.Map{"apiVersion": f.Object.Value["apiVersion"], "kind": f.Object.Kind()}, f.Path
	validator := kube.NewValidator()
	if crd := l.validator.CRDFor(object); crd != nil {
		validator = kube.NewValidator(crd)
	}
	return func(below values.Path) (kube.Field, bool) { return validator.Describe(object, at.Child(below...)) }
}

func shippedCRDs(c *charts.Chart) []*kube.CRD {
	type key struct{}
	return charts.Derive(c, key{}, func() (crds []*kube.CRD) {
		c.Bundle.Walk(func(b *charts.Bundle) {
			for _, name := range slices.Sorted(maps.Keys(b.Files)) {
				if strings.HasPrefix(name, "crds/") {
					crds = append(crds, kube.ScanCRDs(b.Files[name], b.PathOf(name))...)
				}
			}
		})
		return crds
	})
}
