package trace

import (
	"context"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// An experiment is a render with some changes. Its objects are validated only on demand, as most rules just compare fields.
type experiment struct {
	result         render.Result
	objects        []manifest.Object
	hasInvalidYAML bool
	outcome        func() *Outcome
}

// experiment renders the given templates, or all of them if files is nil, with further changes.
func (b *Baseline) experiment(ctx context.Context, files []string, changes ...values.Change) (*experiment, error) {
	result, err := b.tracer.render(ctx, b.instance.Chart, b.job(files), b.withFixes(changes...).values())
	if err != nil {
		return nil, err
	}
	outputs := b.parse(result)
	e := &experiment{result: result, outcome: sync.OnceValue(func() *Outcome { return b.judge(result, outputs) })}
	validator := b.validatorFor(outputs)
	for _, output := range outputs {
		output.Each(output.name, validator,
			func(object manifest.Object) { e.objects = append(e.objects, object) },
			func(*manifest.InvalidYAML) { e.hasInvalidYAML = true })
	}
	return e, nil
}

// since compares the experiment with another render of the same templates.
func (e *experiment) since(objects []manifest.Object, before func() *Outcome, files []string) Effect {
	isRefused := func(p Problem) bool { return !p.Violation.Harmless || p.Violation.Kind == values.UnknownField }
	return Effect{
		Diffs: manifest.Diff(objects, e.objects, files), Failed: e.breaksYAML(before),
		gainsViolation: func() bool { return e.gains(before(), isRefused) },
	}
}

func (e *experiment) breaksYAML(before func() *Outcome) bool {
	return e.hasInvalidYAML && e.gains(before(), func(p Problem) bool { return p.InvalidYAML != nil })
}

// gains reports whether the experiment has a matching problem of a new kind.
func (e *experiment) gains(before *Outcome, matches func(Problem) bool) bool {
	known := countProblems(before)
	return slices.ContainsFunc(e.outcome().Problems, func(p Problem) bool { return matches(p) && !known.has(p) })
}

func (b *Baseline) outcome() *Outcome { return b.Outcome }
