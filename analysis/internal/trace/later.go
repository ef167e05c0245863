package trace

import (
	"context"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
)

// ObjectsLater returns the objects of a template as a later upgrade with the same values renders them: with another
// revision, and other results for its random functions. It reports false if the template then does not render.
func (b *Baseline) ObjectsLater(ctx context.Context, template string) ([]manifest.Object, bool, error) {
	job := b.job([]string{template})
	job.Earlier, job.OtherChance = 1, true
	// On an upgrade, many charts insist on a password that they would look up.
	for _, job.IsUpgrade = range []bool{true, false} {
		later, err := b.run(ctx, job, b.values())
		if err != nil {
			return nil, false, err
		}
		if later.Failure == nil {
			return later.Objects, true, nil
		}
	}
	return nil, false, nil
}
