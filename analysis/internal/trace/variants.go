package trace

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// OutputWith renders the whole chart with further changes, and so does not rely on the index. Nothing is validated.
func (b *Baseline) OutputWith(ctx context.Context, changes ...values.Change) (render.Result, error) {
	return b.tracer.render(ctx, b.instance.Chart, b.job(nil), b.withFixes(changes...).values())
}

// OutputByOtherChance renders the whole chart with other results for its random functions. Nothing is validated.
func (b *Baseline) OutputByOtherChance(ctx context.Context) (render.Result, error) {
	job := b.job(nil)
	job.OtherChance = true
	return b.tracer.render(ctx, b.instance.Chart, job, b.values())
}

// Lacking lists the templates whose objects are missing, as they fail or write invalid YAML.
func (b *Baseline) Lacking() []string {
	templates := slices.Clone(b.skipped)
	for _, p := range b.Problems {
		if p.InvalidYAML != nil {
			templates = append(templates, p.File)
		}
	}
	slices.Sort(templates)
	return slices.Compact(templates)
}

// HasFixes reports whether it was rendered with other values than the user's.
func (b *Baseline) HasFixes() bool { return len(b.fixes) > 0 }
