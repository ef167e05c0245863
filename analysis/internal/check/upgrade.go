package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Upgrade is a release beside what it was at a Git revision, which is taken to be installed.
type Upgrade struct {
	// Installed is the release at the revision.
	Installed *instance.Instance
	// Comparison is nil unless both sides render. Only an Unchecked rule is called without one.
	*change.Comparison
}

// CheckUpgrade runs the Upgrade hooks on a release.
func (s *Snapshot) CheckUpgrade(ctx context.Context, in *instance.Instance, u Upgrade) ([]finding.Finding, error) {
	p := newPass(ctx, in, nesting{})
	if u.Comparison != nil {
		p.diagnosis.Baseline, p.comparison = u.After, u.Comparison
	}
	for _, rule := range s.driver.rules {
		if rule.Upgrade != nil && (rule.Unchecked || u.Comparison != nil) {
			p.rule = rule
			rule.Upgrade(p, u)
			p.commit()
		}
	}
	return s.withoutDownloadedFiles(p.findings), cmp.Or(p.err, ctx.Err())
}

// RenderAsWritten is [trace.Tracer.RenderAsWritten] for one of a file's releases, whose chart must be at hand.
func (s *Snapshot) RenderAsWritten(ctx context.Context, links *instance.Links, r *release.Release) (*trace.Baseline, error) {
	return s.Tracer().RenderAsWritten(ctx, s.Load(links, r, instance.Fresh), func() (trace.Workarounds, error) {
		result, err := s.CheckRelease(ctx, links, r)
		return result.Workarounds, err
	})
}

// ReportChange records a finding on what makes a field of an object change: on the user's value, or else on the
// chart's version or default. An empty path is the whole object. Nothing is reported if the change may not be real.
func (p *Pass) ReportChange(o change.Object, path values.Path, format constant, args ...any) *Draft {
	var causes []change.Cause
	if p.err == nil {
		causes, p.err = p.comparison.Causes(p.ctx, o, path)
	}
	if len(causes) == 0 || slices.ContainsFunc(causes, func(c change.Cause) bool { return c.Kind == change.Unknown }) {
		return &Draft{}
	}
	cause, message := causes[0], Msg(format, args...)
	switch {
	case cause.Value.Node != nil:
		return p.Report(cause.Value, "%s", message).AtKeyOfBlock().LandsIn(manifest.Field{Object: o.Latest(), Path: path})
	case cause.Kind == change.Target:
		return p.ReportRelease("%s", message)
	case cause.Kind == change.Template:
		return p.reportInChart(o, cause, Msg("the chart's templates have changed, and %s", message))
	case cause.Kind == change.Default && !p.IsChartDefault(cause.Path):
		return p.reportInChart(o, cause, Msg("the chart's default for %s has changed, and %s", cause.Path, message))
	}
	return p.reportRemoval(cause, Msg("without %s, %s", cause.Path, message))
}

// reportRemoval reports a value that is no longer set: on the map that had it, or else at the top of its layer.
func (p *Pass) reportRemoval(cause change.Cause, message Message) *Draft {
	if around := p.Nearest(cause.Path); around.Node != nil && around.KeyPlace().File == cause.WasAt.File {
		d := p.ReportKey(around, "%s", message)
		d.finding.Absent = true
		return d
	}
	d := p.ReportRelease("%s", message)
	for _, layer := range p.Release.Layers {
		if file := layer.Root.File; file == cause.WasAt.File && p.Text(file) != nil {
			d.At(source.Span{File: file, Range: source.LineAt(p.Text(file), layer.Root.Range.Start)})
		}
	}
	return d
}

// reportInChart reports a change of the chart on the line by which the user has brought it in.
func (p *Pass) reportInChart(o change.Object, cause change.Cause, message Message) *Draft {
	d := p.ReportRelease("%s", message)
	version, isNewVersion := p.comparison.VersionChange(o.Latest().File)
	switch {
	case isNewVersion:
		d.At(version).Public()
	case cause.Kind == change.Default && p.isEditedHere(cause.At.File):
		return d.At(cause.At).About(cause.Path)
	}
	if cause.At.File != "" {
		d.See(cause.At, "the change comes from here")
	}
	return d
}

// isEditedHere reports whether a file of the chart is one of the workspace's that differ from the revision.
func (p *Pass) isEditedHere(file string) bool {
	if file == "" || charts.Packed(file) {
		return false
	}
	was, err := p.comparison.Before.Instance().Files.Read(file)
	return err == nil && !slices.Equal(was, p.Text(file))
}
