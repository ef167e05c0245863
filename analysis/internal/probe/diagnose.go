package probe

import (
	"bytes"
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Bounds on one diagnosis. Past either, it is incomplete.
const (
	maxInquiries = 150
	maxSkips     = 12 // rounds of leaving failing files out
)

// Diagnosis is all that is wrong with a release's manifests.
type Diagnosis struct {
	Causes []Cause
	// Incomplete reports that there are more problems than were looked into.
	Incomplete bool
}

// diagnosing is the state of [Lab.Diagnose].
type diagnosing struct {
	*Lab
	Diagnosis
	propose Proposer
	seen    map[string]bool
	skips   int
}

// Diagnose finds every problem and its cause. Helm and Kubernetes stop at the
// first, so each cause is mended or reverted in turn to uncover the next. The
// known changes put aside mistakes that were found without a render.
func (l *Lab) Diagnose(ctx context.Context, known []values.Change, propose Proposer) (Diagnosis, error) {
	d := &diagnosing{Lab: l, propose: propose, seen: map[string]bool{}}
	if err := l.adjust(ctx, known...); err != nil {
		return d.Diagnosis, err
	}
	for range maxInquiries {
		if err := d.settleInBulk(ctx); err != nil {
			return d.Diagnosis, err
		}
		i := slices.IndexFunc(l.baseline.Problems, d.open)
		if i < 0 {
			return d.Diagnosis, nil
		}
		if err := d.settle(ctx, l.baseline.Problems[i]); err != nil {
			return d.Diagnosis, err
		}
	}
	d.Incomplete = true
	return d.Diagnosis, nil
}

func (d *diagnosing) open(p Problem) bool {
	return !d.seen[p.identity()] && (!p.IsFault() || !p.madeUp())
}

func (d *diagnosing) settle(ctx context.Context, p Problem) error {
	if averted, err := d.assumeAPIs(ctx, p); averted || err != nil {
		return err
	}
	d.seen[p.identity()] = true
	cause := Cause{Problem: p, Remedy: -1, NeedsCluster: d.needsCluster(p.Failure)}
	inherent, err := d.inherent(ctx, p)
	if err == nil && !inherent && !cause.NeedsCluster {
		q := inquiry{Lab: d.Lab, problem: p, before: tallyOf(d.baseline), propose: d.propose}
		cause, err = q.blame(ctx)
	}
	if err == nil && cause.Path == nil {
		cause.InDefaults, err = d.inDefaults(ctx, p)
	}
	if err != nil {
		return err
	}
	if required, ok := d.required(p.Failure); ok {
		cause.Requires = required.Path
	}
	if !d.ourDoing(cause) {
		d.Causes = append(d.Causes, cause)
	}
	switch {
	case cause.Remedy >= 0:
		return d.adjust(ctx, d.propose(p, cause.Path)[cause.Remedy]...)
	case cause.Path != nil && p.hides() && (cause.Direct || p.Failure != nil):
		if cause.Requires != nil {
			return d.adjust(ctx, values.SetTo(cause.Requires, "valuesls-unknown"))
		}
		return d.adjust(ctx, d.revert(cause.Path))
	case p.Failure != nil:
		return d.stepAround(ctx, p.Failure)
	}
	return nil
}

// assumeAPIs gives a chart that insists on an extension of the cluster the benefit of the doubt.
func (d *diagnosing) assumeAPIs(ctx context.Context, p Problem) (averted bool, err error) {
	if d.Target.AssumeAPIs || p.Failure == nil || p.Failure.Kind != render.Refused {
		return false, nil
	}
	job := d.job(d.filesFor(nil, p.File))
	job.AssumeAPIs = true
	after, err := d.run(ctx, job, d.adjusted())
	if err != nil || fateOf(p, tally{}, after, tallyOf(after)) != gone {
		return false, err
	}
	d.Target.AssumeAPIs = true
	return true, d.adjust(ctx)
}

// inherent reports whether the problem is not to be laid at any of the values that can be seen.
func (d *diagnosing) inherent(ctx context.Context, p Problem) (bool, error) {
	if f := p.Failure; f != nil {
		lacking := f.Template == "" && (f.Kind == render.Refused || f.OnNothing())
		return f.Kind == render.Broken || d.Opaque && lacking || f.Undefined() != "" && f.Template == "" && len(d.Chart.Missing) > 0, nil
	}
	if d.OwnDefaults || !p.Fault.Harmless {
		return false, nil
	}
	// Such faults outlast every edit, so this render is usually at hand.
	return d.inDefaults(ctx, p)
}

func (d *diagnosing) inDefaults(ctx context.Context, p Problem) (bool, error) {
	if d.OwnDefaults || p.File == "" {
		return true, nil
	}
	supplied := slices.DeleteFunc(slices.Clone(d.adjustments), func(c values.Change) bool { return c.Value != "valuesls-unknown" })
	plain, err := d.run(ctx, d.job(d.filesFor(nil, p.File)), values.Apply(nil, supplied...))
	return err == nil && tallyOf(plain).kinds[p.kind()] >= tallyOf(d.baseline).kinds[p.kind()], err
}

// ourDoing reports whether a problem may come from an adjustment rather than from what the user wrote.
func (d *diagnosing) ourDoing(c Cause) bool {
	if c.madeUp() {
		return true
	}
	required := c.Requires != nil
	return slices.ContainsFunc(d.adjustments, func(a values.Change) bool {
		shared := values.SharedPrefix(a.Path, c.Path)
		near := len(c.Path) <= len(a.Path) && shared > 0 &&
			(shared >= len(a.Path)-1 || shared >= len(a.Path)-2 && a.Path.Key() == c.Path.Key())
		reverted := a.Op == values.Remove || a.Op == values.Set && a.Value == nil
		switch {
		case c.Path == nil:
			return (reverted || a.Value == "valuesls-unknown" && !required) && d.OwnDefaults || !c.InDefaults
		case c.Direct:
			return near && c.Fault.Kind == values.Conflict
		}
		return near || reverted && (required || c.Fault.Kind == values.Missing || c.Fault.Got == nil && c.IsFault())
	})
}

// stepAround gets past a failure that none of the user's values explains, so that the rest is still checked.
func (d *diagnosing) stepAround(ctx context.Context, f *render.Failure) error {
	if required, ok := d.required(f); ok && !d.touched(required.Path) {
		return d.adjust(ctx, values.SetTo(required.Path, "valuesls-unknown"))
	}
	if d.skips++; f.File() == "" || f.Kind == render.Broken || d.skips > maxSkips {
		return nil
	}
	d.skipped = append(slices.Clone(d.skipped), f.File())
	if name := f.Undefined(); name != "" {
		// A missing library fails in the same way wherever it is used.
		library, _, _ := bytes.Cut([]byte(`"`+name), []byte("."))
		for _, part := range d.Chart.Parts {
			for _, file := range part.Helm.Templates {
				if bytes.Contains(file.Data, append(slices.Clip(library), '.')) {
					d.skipped = append(d.skipped, part.Name+"/"+file.Name)
				}
			}
		}
	}
	return d.adjust(ctx)
}

// Rendered reports whether the baseline has manifests to experiment on.
func (l *Lab) Rendered() bool { return l.baseline != nil && l.baseline.Failure == nil }
