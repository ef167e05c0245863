package check

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// IsSteady is [change.Comparison.IsSteady].
func (p *Pass) IsSteady(o change.Object, path values.Path) (steady bool) {
	if p.err == nil {
		steady, p.err = p.comparison.IsSteady(p.ctx, o, path)
	}
	return steady
}

// Refusals returns why the API server would refuse to update an object that both sides have: the first reason for each cause.
func (p *Pass) Refusals(o change.Object, treatment change.Treatment) (refusals []values.Violation) {
	var seen []string
	for _, violation := range o.After.RefusedAfter(p.ctx, o.Before, treatment == change.Replaced) {
		if !p.IsSteady(o, violation.Path) {
			continue
		}
		var causes []change.Cause
		if causes, p.err = p.comparison.Causes(p.ctx, o, violation.Path); len(causes) == 0 {
			continue
		}
		if cause := fmt.Sprint(causes[0].Kind, causes[0].Path); !slices.Contains(seen, cause) {
			seen, refusals = append(seen, cause), append(refusals, violation)
		}
	}
	return refusals
}
