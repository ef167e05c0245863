package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Bounds on one diagnosis.
const (
	maxProblems = 150 // that are traced one by one
	maxSkips    = 12  // rounds of leaving failing templates out
)

// Diagnosis is all that is wrong with the manifests of an instance.
type Diagnosis struct {
	Causes []Cause
	// Baseline is the render with the causes out of the way.
	Baseline *Baseline
	// Incomplete reports that there are more problems than were traced.
	Incomplete bool
}

// diagnoser is the state of [Tracer.Diagnose].
type diagnoser struct {
	*Baseline // the latest
	causes    []Cause
	suggest   Suggester
	seen      map[string]bool // by a problem's identity
	skips     int
}

// Diagnose finds every problem and its cause. Helm and Kubernetes stop at the first,
// so each cause is fixed or reverted in turn to uncover the next. The given fixes
// are for mistakes that were found without a render. suggest may be nil.
func (t *Tracer) Diagnose(ctx context.Context, in *instance.Instance, fixes []values.Change, suggest Suggester) (Diagnosis, error) {
	d := &diagnoser{suggest: suggest, seen: map[string]bool{}}
	if err := d.rebase(ctx, setup{t, in, Workarounds{fixes: fixes}}); err != nil {
		return Diagnosis{}, err
	}
	for range maxProblems {
		if err := d.resolveInBulk(ctx); err != nil {
			return Diagnosis{}, err
		}
		i := slices.IndexFunc(d.Problems, d.isOpen)
		if i < 0 {
			return Diagnosis{Causes: d.causes, Baseline: d.Baseline}, nil
		}
		if err := d.resolve(ctx, d.Problems[i]); err != nil {
			return Diagnosis{}, err
		}
	}
	return Diagnosis{Causes: d.causes, Baseline: d.Baseline, Incomplete: true}, nil
}

func (d *diagnoser) rebase(ctx context.Context, s setup) (err error) {
	d.Baseline, err = s.baseline(ctx)
	return err
}

func (d *diagnoser) isOpen(p Problem) bool { return !d.seen[p.identity()] }

// resolve records the cause of a problem, and gets it out of the way.
func (d *diagnoser) resolve(ctx context.Context, p Problem) error {
	if averted, err := d.assumeAPIsFor(ctx, p); averted || err != nil {
		return err
	}
	d.seen[p.identity()] = true
	if assumed, err := d.restsOnMadeUpName(ctx, p); err != nil {
		return err
	} else if assumed {
		return d.passOver(ctx, p)
	}
	cause, err := d.causeOf(ctx, p)
	if err != nil {
		return err
	}
	if !cause.restsOnStandIn() && !d.causedByBaselineFix(cause) {
		d.causes = append(d.causes, cause)
	}
	switch {
	case len(cause.Suggestions) > 0:
		return d.rebase(ctx, d.withFixes(cause.Suggestions[0].Changes...))
	case cause.Path != nil && cause.Requires != nil:
		return d.rebase(ctx, d.withFixes(supply(cause.Requires)))
	case cause.Path != nil && p.Failure != nil, cause.Direct && p.hidesOthers():
		return d.rebase(ctx, d.withFixes(d.revert(cause.Path)))
	case p.Failure != nil:
		return d.workAround(ctx, cause)
	}
	return nil
}

// passOver leaves a problem unreported. If it stops the render, its template is left out.
func (d *diagnoser) passOver(ctx context.Context, p Problem) error {
	if p.Failure == nil {
		return nil
	}
	return d.workAround(ctx, Cause{Problem: p})
}

func (d *diagnoser) causeOf(ctx context.Context, p Problem) (Cause, error) {
	cause := Cause{Problem: p, NeedsCluster: d.needsCluster(p)}
	blameless, err := d.isBlameless(ctx, p)
	if err != nil {
		return cause, err
	}
	if !blameless && !cause.NeedsCluster {
		search := blameSearch{Baseline: d.Baseline, problem: p, before: countProblems(d.Outcome), suggest: d.suggest}
		if cause, err = search.run(ctx); err != nil {
			return cause, err
		}
	}
	cause.Requires = d.required(p)
	if cause.Path == nil {
		cause.InDefaults = !d.instance.HasOverrides() || p.File == ""
		if !cause.InDefaults {
			cause.InDefaults, err = d.occursWithoutLayers(ctx, p)
		}
	}
	return cause, err
}

// assumeAPIsFor lets the cluster serve an extension that the chart insists on, if that averts the problem:
//
//	{{ if not (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}{{ fail "install the operator" }}{{ end }}
func (d *diagnoser) assumeAPIsFor(ctx context.Context, p Problem) (averted bool, err error) {
	if d.assumeAPIs || !p.FailsWith(render.Refused) {
		return false, nil
	}
	assuming := d.setup
	assuming.assumeAPIs = true
	after, err := d.run(ctx, assuming.job(filesFor(d.instance, nil, p.File)), d.values())
	if err != nil || p.statusAfter(counts{}, after) != gone {
		return false, err
	}
	return true, d.rebase(ctx, assuming)
}

// isBlameless reports whether none of the values that can be seen is worth suspecting.
func (d *diagnoser) isBlameless(ctx context.Context, p Problem) (bool, error) {
	if p.Violation.Harmless {
		// Such violations outlast every edit, so this render is usually cached.
		return d.occursWithoutLayers(ctx, p)
	}
	f := p.Failure
	switch {
	case f == nil || f.Template != "":
		return false, nil
	case f.Kind == render.Broken:
		return true, nil
	case f.Undefined() != "" && len(d.instance.Chart.Missing) > 0:
		return true, nil // the missing dependency may define it
	}
	return lacksSomething(f) && d.instance.Release.HasOpaqueLayer(), nil
}

// lacksSomething reports whether a template failed for want of a value.
func lacksSomething(f *render.Failure) bool { return f.Kind == render.Refused || f.OnNothing() }

func (d *diagnoser) occursWithoutLayers(ctx context.Context, p Problem) (bool, error) {
	supplied := slices.DeleteFunc(slices.Clone(d.fixes), func(c values.Change) bool { return !values.IsUnknown(c.Value) })
	plain, err := d.run(ctx, d.job(filesFor(d.instance, nil, p.File)), values.Apply(nil, supplied...))
	if err != nil {
		return false, err
	}
	return countProblems(plain).kinds[p.kind()] >= countProblems(d.Outcome).kinds[p.kind()], nil
}

// needsCluster reports whether the failing template has asked the cluster, which answers nothing here.
func (d *diagnoser) needsCluster(p Problem) bool {
	if p.Failure == nil || len(p.Failure.Trail) == 0 {
		return false
	}
	return lacksSomething(p.Failure) && (d.instance.Index().FollowsLookup(d.instance.FailSite(p.Failure)) || d.failsInValueWithLookup(p))
}

// failsInValueWithLookup reports whether the template fails where it gives tpl a value such as:
//
//	token: '{{ (lookup "v1" "Secret" "shop" "api").data.token }}'
func (d *diagnoser) failsInValueWithLookup(p Problem) bool {
	return slices.ContainsFunc(d.readsWhereItFails(p), func(read tmplindex.Read) bool {
		path := read.Path
		if i := slices.Index(path, tmplindex.Any); i >= 0 {
			path = path[:i]
		}
		value, _ := values.Get(d.values(), path)
		return read.Use&tmplindex.Templated != 0 && slices.ContainsFunc(tmplindex.Actions(fmt.Sprint(value)), tmplindex.Action.LooksUp)
	})
}

// required returns the path that a failing "required" asks for, or nil.
func (d *diagnoser) required(p Problem) values.Path {
	if !p.FailsWith(render.Refused) {
		return nil
	}
	known := values.Merge(d.instance.Defaults.All, d.values())
	for _, read := range d.readsWhereItFails(p) {
		if read.Use&tmplindex.Required == 0 || slices.Contains(read.Path, tmplindex.Any) {
			continue
		}
		if v, _ := values.Get(known, read.Path); v == nil || v == "" {
			return read.Path
		}
	}
	return nil
}

// supply returns the change that gives a required value, without saying which.
func supply(path values.Path) values.Change { return values.SetTo(path, values.Unknown{}) }

// workAround gets past a failure that none of the user's values explains, so that the rest is still checked.
func (d *diagnoser) workAround(ctx context.Context, c Cause) error {
	if c.Requires != nil && !d.isFixed(c.Requires) {
		return d.rebase(ctx, d.withFixes(supply(c.Requires)))
	}
	d.skips++
	if c.File == "" || c.FailsWith(render.Broken) || d.skips > maxSkips {
		return nil
	}
	next := d.setup
	next.Workarounds = next.without(c.File)
	if name := c.Failure.Undefined(); name != "" {
		// Without the library "common", each template that includes a "common.*" fails in the same way.
		library, _, _ := strings.Cut(name, ".")
		next.skipped = append(next.skipped, d.instance.Index().FilesIncluding(library+".")...)
	}
	return d.rebase(ctx, next)
}

// causedByBaselineFix reports whether a problem may come from one of our own changes, and not from what the user wrote.
func (d *diagnoser) causedByBaselineFix(c Cause) bool {
	return slices.ContainsFunc(d.fixes, func(fix values.Change) bool {
		reverted := fix.Op == values.Remove || (fix.Op == values.Set && fix.Value == nil)
		switch {
		case c.Path == nil:
			// Emptying or inventing a default changes what "the chart's defaults" do.
			invented := values.IsUnknown(fix.Value) && c.Requires == nil
			alteredDefault := (reverted || invented) && !d.instance.HasOverrides()
			return alteredDefault || !c.InDefaults
		case c.Direct:
			return c.Violation.Kind == values.Conflict && isBeside(fix.Path, c.Path)
		}
		return isBeside(fix.Path, c.Path) || (reverted && c.isAbsence())
	})
}

// isBeside reports whether blamed is a sibling of fixed, a block around it, or its
// counterpart in a sibling block, as requests.cpu is to limits.cpu.
func isBeside(fixed, blamed values.Path) bool {
	shared := values.SharedPrefix(fixed, blamed)
	if len(blamed) > len(fixed) || shared == 0 {
		return false
	}
	isCounterpart := shared >= len(fixed)-2 && fixed.Key() == blamed.Key()
	return shared >= len(fixed)-1 || isCounterpart
}

// isAbsence reports whether the problem is that something is not set.
func (c Cause) isAbsence() bool {
	if !c.IsViolation() {
		return c.Requires != nil
	}
	return c.Violation.Kind == values.Missing || c.Violation.Got == nil
}
