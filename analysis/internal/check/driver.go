package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/nested"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Driver runs the rules. It is safe for concurrent use.
type Driver struct {
	Tracer *trace.Tracer

	nested  *nested.Finder
	rules   []*Rule
	suggest trace.Suggester
	workers int
}

// NewDriver returns a driver that checks up to workers releases at once.
// suggest gives the fixes that are tried on a rejected value.
func NewDriver(rules []*Rule, suggest trace.Suggester, tracer *trace.Tracer, workers int) *Driver {
	return &Driver{Tracer: tracer, nested: nested.NewFinder(tracer, workers), rules: inRunOrder(rules), suggest: suggest, workers: max(workers, 1)}
}

// run checks one release, as far as depth allows. The first rule to report a value
// keeps it, and what is rejected comes before what merely looks wrong.
func (d *Driver) run(ctx context.Context, in *instance.Instance, n nesting, depth Need, result *ReleaseResult) error {
	p := newPass(ctx, in, n)
	met := Text
	if in.Chart != nil {
		met = Chart
	}
	d.runRules(p, func(r *Rule) bool { return !r.Unchecked && r.Needs <= met })
	if met == Chart {
		fixes := d.applySchemas(p)
		if depth > Chart && !passedSizeLimit(in) {
			met = d.render(p, fixes)
		}
	}
	p.leaveToChildren()
	d.runRules(p, func(r *Rule) bool { return !r.Unchecked && Chart < r.Needs && r.Needs <= met })
	d.runRules(p, func(r *Rule) bool { return r.Unchecked && r.Needs <= met })
	result.Findings = p.findings
	if p.Rendered() {
		result.Workarounds = p.diagnosis.Baseline.Workarounds
		result.IsParent = slices.ContainsFunc(p.Manifests().Objects, nested.DeclaresReleases)
	}
	return cmp.Or(p.err, ctx.Err())
}

func passedSizeLimit(in *instance.Instance) bool {
	for _, err := range in.SyntaxErrors() {
		if err.Limit {
			return true
		}
	}
	return false
}

func (d *Driver) runRules(p *Pass, selected func(*Rule) bool) {
	for _, rule := range d.rules {
		if !selected(rule) || p.err != nil || p.ctx.Err() != nil {
			continue
		}
		p.rule = rule
		if rule.Release != nil {
			rule.Release(p)
			p.commit()
		}
		if rule.Key != nil {
			p.visit(p.written, rule.Key)
		}
		if rule.Value != nil {
			p.visit(p.effectiveValues(), rule.Value)
		}
		if rule.Objects != nil {
			p.reportFlaws(rule.Objects)
		}
	}
}

func (p *Pass) visit(all []Value, hook func(*Pass, Value)) {
	for v := range p.open(all) {
		hook(p, v)
		p.commit()
	}
}

func (p *Pass) effectiveValues() []Value {
	isWithoutEffect := func(v Value) bool { return v.IsUnknown() || !v.IsEffective() }
	if p.effective == nil {
		p.effective = p.written
		if slices.ContainsFunc(p.written, isWithoutEffect) {
			p.effective = slices.DeleteFunc(slices.Clone(p.written), isWithoutEffect)
		}
	}
	return p.effective
}

// applySchemas reports what the schemas reject, and returns the changes that get it out of the way of the render.
func (d *Driver) applySchemas(p *Pass) (fixes []values.Change) {
	var causes []trace.Cause
	causes, p.stoppedSchemas = trace.SchemaCauses(p.ctx, p.Instance, d.suggest)
	for _, cause := range causes {
		// A value whose finding nobody sees must stay, as the render may reject it too.
		if shown := d.dispatch(p, cause); shown {
			fixes = append(fixes, cause.SchemaFix(p.Instance)...)
		}
	}
	return fixes
}

// render reports what the templates or Kubernetes reject, and returns the need that is met afterwards.
func (d *Driver) render(p *Pass, fixes []values.Change) Need {
	p.diagnosis, p.err = d.Tracer.Diagnose(p.ctx, p.Instance, fixes, d.suggest)
	for _, cause := range p.diagnosis.Causes {
		d.dispatch(p, cause)
	}
	if p.Rendered() {
		return Manifests
	}
	return Render
}

// dispatch offers a cause to the rules until one reports it. It returns whether the user will see that.
func (d *Driver) dispatch(p *Pass, cause trace.Cause) (shown bool) {
	r := newRejection(p.Instance, cause)
	if r.isChartsOwnSlip() || r.mayBeAverted() {
		return false
	}
	if r.isLeftToReleases(p.nesting) {
		p.explainedFailure = p.explainedFailure || r.Failure != nil
		return true // it is out of the way just as if it had been reported
	}
	for _, rule := range d.rules {
		hook := rule.Rejection
		if !r.isBlamed() {
			hook = rule.Unblamed
		}
		if hook == nil {
			continue
		}
		p.rule = rule
		if hook(p, r); len(p.drafts) > 0 {
			p.explainedFailure = p.explainedFailure || (r.Failure != nil && !r.isBlamed())
			return p.commit()
		}
	}
	return false
}
