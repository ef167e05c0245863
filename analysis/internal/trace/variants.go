package trace

import (
	"context"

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
