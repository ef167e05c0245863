package check

import (
	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// EffectAtRevision returns what the user's value at path did to the installed release. It is for an Upgrade hook.
func (p *Pass) EffectAtRevision(path values.Path) (effect change.Effect) {
	if p.spendExperiment() {
		effect, p.err = p.comparison.EffectBefore(p.ctx, path)
	}
	return effect
}

// EffectOf returns what a change would do to the release, in the same form.
func (p *Pass) EffectOf(c values.Change) (effect change.Effect) {
	if p.spendExperiment() {
		effect, p.err = p.comparison.EffectAfter(p.ctx, c)
	}
	return effect
}
