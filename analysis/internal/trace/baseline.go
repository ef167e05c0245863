package trace

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Outcome is what one render gave.
type Outcome struct {
	*manifest.Set
	Failure  *render.Failure
	Problems []Problem // the failure among them
}

// Baseline is a render of a whole instance, which changes are compared with. It is immutable.
type Baseline struct {
	*Outcome
	setup
	outputs []namedOutput
	// validator knows the CRDs, those that this render gave among them. It is built only for a custom resource.
	validator func() *kube.Validator
}

// setup says how an instance is rendered.
type setup struct {
	tracer   *Tracer
	instance *instance.Instance
	Workarounds
}

// Workarounds get known problems out of the way of a render, so that they hide no others.
type Workarounds struct {
	fixes      []values.Change
	skipped    []string // templates that fail whatever the values are
	assumeAPIs bool
}

// With returns the workarounds with further changes made to the values.
func (w Workarounds) With(changes ...values.Change) Workarounds {
	w.fixes = slices.Concat(w.fixes, changes)
	return w
}

// without returns the workarounds with a template left out.
func (w Workarounds) without(template string) Workarounds {
	w.skipped = append(slices.Clone(w.skipped), template)
	return w
}

// SkipsTemplates reports whether some templates are left out of the render.
func (w Workarounds) SkipsTemplates() bool { return len(w.skipped) > 0 }

// Skips reports whether a template is left out of the render.
func (w Workarounds) Skips(template string) bool { return slices.Contains(w.skipped, template) }

// Render renders an instance, which must have a chart. Without workarounds it is rendered as it is, mistakes and all.
func (t *Tracer) Render(ctx context.Context, in *instance.Instance, w Workarounds) (*Baseline, error) {
	return setup{t, in, w}.baseline(ctx)
}

// Prefetch starts to render an instance, so that this overlaps with indexing its
// templates and applying its schemas.
func (t *Tracer) Prefetch(ctx context.Context, in *instance.Instance) {
	s := setup{tracer: t, instance: in}
	_, renderedBefore := t.lastFull.Get(t.keyOf(in.Chart, s.job(nil), nil))
	go func() {
		defer func() { _ = recover() }() // the check itself meets the same panic, and reports it
		if renderedBefore {
			_, _ = t.renderAll(ctx, in, s.job(nil), in.Values) // its objects are validated already
		} else {
			_, _ = s.baseline(ctx)
		}
	}()
	if !renderedBefore {
		go func() {
			defer func() { _ = recover() }() // likewise
			in.Index()                       // few rules ask for it before the render is done
		}()
	}
}

// Rendered reports whether there are manifests to experiment on. b may be nil.
func (b *Baseline) Rendered() bool { return b != nil && b.Failure == nil }

func (s setup) withFixes(changes ...values.Change) setup {
	s.Workarounds = s.With(changes...)
	return s
}

func (s setup) values() values.Map { return values.Apply(s.instance.Values, s.fixes...) }

// isFixed reports whether one of the fixes has replaced the value at path.
func (s setup) isFixed(path values.Path) bool {
	return slices.ContainsFunc(s.fixes, func(c values.Change) bool { return path.HasPrefix(c.Path) })
}

// job runs the given templates, or all of them if files is nil.
func (s setup) job(files []string) render.Job {
	t := s.instance.Target
	target := render.Target{
		Name: t.Name, Namespace: t.Namespace, Helm: t.Helm,
		KubeVersion: s.instance.KubeVersionToRender(), APIVersions: s.apiVersions(), AssumeAPIs: s.assumeAPIs,
	}
	return render.Job{Target: target, Defaults: s.instance.Defaults.Text, Only: files, Subset: files != nil, Skip: s.skipped}
}

func (s setup) baseline(ctx context.Context) (*Baseline, error) {
	result, err := s.tracer.renderAll(ctx, s.instance, s.job(nil), s.values())
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	b := &Baseline{setup: s}
	outputs := b.parse(result)
	b.outputs = outputs
	b.validator = sync.OnceValue(func() *kube.Validator {
		return kube.NewValidator(s.crds(outputs)...).WithSearch(s.instance.CRDs().Search)
	})
	b.Outcome = b.judge(result, outputs)
	return b, nil
}

// try renders the given templates, or all of them if files is nil, with further changes, and validates the objects.
func (b *Baseline) try(ctx context.Context, files []string, changes ...values.Change) (*Outcome, error) {
	return b.run(ctx, b.job(files), b.withFixes(changes...).values())
}

func (b *Baseline) run(ctx context.Context, job render.Job, user values.Map) (*Outcome, error) {
	result, err := b.tracer.render(ctx, b.instance.Chart, job, user)
	if err != nil {
		return nil, err
	}
	return b.judge(result, b.parse(result)), nil
}

type namedOutput struct {
	name string
	*manifest.Output
}

// parse returns the outputs of a render in the order of their names.
func (b *Baseline) parse(result render.Result) []namedOutput {
	outputs := make([]namedOutput, 0, len(result.Files))
	for _, name := range slices.Sorted(maps.Keys(result.Files)) {
		outputs = append(outputs, namedOutput{name: name})
	}
	inParallel(outputs, func(o *namedOutput) {
		o.Output = b.tracer.parse(b.instance.Chart, o.name, result.Files[o.name], b.outputOf(o.name))
	})
	return outputs
}

func (b *Baseline) outputOf(template string) *manifest.Output {
	i, found := slices.BinarySearchFunc(b.outputs, template, func(o namedOutput, name string) int { return cmp.Compare(o.name, name) })
	if !found {
		return nil
	}
	return b.outputs[i].Output
}

var builtinValidator = kube.NewValidator()

func (b *Baseline) validatorFor(outputs []namedOutput) *kube.Validator {
	validator := builtinValidator
	if slices.ContainsFunc(outputs, func(o namedOutput) bool { return o.HasCustom }) {
		validator = b.validator()
	}
	return validator.For(b.instance.Server())
}

// judge validates the objects of a render.
func (b *Baseline) judge(result render.Result, outputs []namedOutput) *Outcome {
	validator := b.validatorFor(outputs)
	inParallel(outputs, func(o *namedOutput) { o.Validate(validator) })

	outcome := &Outcome{Set: &manifest.Set{Text: result.Files}, Failure: result.Failure}
	if result.Failure != nil {
		outcome.Problems = []Problem{{File: result.Failure.File(), Failure: result.Failure}}
	}
	for _, output := range outputs {
		output.Each(output.name, validator, func(object manifest.Object) {
			outcome.Objects = append(outcome.Objects, object)
			violations := object.Verdict().Violations
			if b.instance.Target.Kustomized {
				violations = slices.Concat(violations, object.RepeatedKeys())
			}
			for _, violation := range violations {
				outcome.Problems = append(outcome.Problems, Problem{File: output.name, Object: object, Violation: violation})
			}
		}, func(invalid *manifest.InvalidYAML) {
			outcome.Problems = append(outcome.Problems, Problem{File: output.name, InvalidYAML: invalid})
		})
	}
	return outcome
}

// inParallel works on all cores, as a chart's first render has hundreds of objects to parse and CRDs to compile.
func inParallel(outputs []namedOutput, work func(*namedOutput)) {
	pending := make(chan *namedOutput, len(outputs))
	for i := range outputs {
		pending <- &outputs[i]
	}
	close(pending)
	var group sync.WaitGroup
	for range min(len(outputs), runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			for output := range pending {
				work(output)
			}
		})
	}
	group.Wait()
}
