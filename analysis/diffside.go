package analysis

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/review"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// diffSide is a release before or after a change. Its fields are nil as far as it does not exist or cannot be rendered.
type diffSide struct {
	in     *instance.Instance
	render *trace.Baseline
}

func renderSide(ctx context.Context, r review.Release) (diffSide, error) {
	if !r.Exists() {
		return diffSide{}, nil
	}
	rendered, err := r.Render(ctx)
	return diffSide{r.Load(), rendered}, err
}

// isKnown reports whether the side has objects to compare, or is known to have none.
func (s diffSide) isKnown() bool { return s.in == nil || s.render.Rendered() }

func (s diffSide) chartTitle() string {
	switch {
	case s.in == nil:
		return ""
	case s.in.Chart != nil:
		return s.in.Chart.Title()
	}
	r := s.in.Release
	name := cmp.Or(r.Chart.Name, r.ChartName)
	if name == "" && r.Chart.Path != "" {
		name = filepath.Base(r.Chart.Path)
	}
	if !r.Chart.Git.IsZero() {
		return name + " " + r.Chart.Git.ShortRevision()
	}
	return strings.TrimSpace(name + " " + r.Chart.Version)
}

// notCompared says what keeps either side from being known in full.
func notCompared(before, after diffSide) (reasons []string) {
	was, now := before.gaps(), after.gaps()
	for _, gap := range was {
		if after.in != nil && !slices.Contains(now, gap) {
			reasons = append(reasons, "before the change, "+gap)
		}
	}
	for _, gap := range now {
		if before.in != nil && !slices.Contains(was, gap) {
			gap = "after the change, " + gap
		}
		reasons = append(reasons, gap)
	}
	if after.in == nil {
		return was
	}
	return reasons
}

// gaps returns a clause for each thing that the side's objects lack. None holds a value, as Helm's own errors may.
func (s diffSide) gaps() (gaps []string) {
	in := s.in
	if in == nil {
		return nil
	}
	switch _, notDownloaded := in.NotDownloaded(); {
	case notDownloaded:
		return []string{"the chart is not downloaded; use --download"}
	case in.LoadErr != nil:
		return []string{"the chart cannot be loaded: " + string(phrase.Error(in.LoadErr))}
	case in.Chart == nil && len(in.Release.Unfollowed) > 0:
		cause := in.Release.Unfollowed[0].Cause
		return []string{strings.TrimSuffix("its chart is not at hand ("+cause.Name+"); "+cause.Cure, "; ")}
	case in.Chart == nil:
		return []string{"its chart is not known; valuesls check says why"}
	case in.HasSyntaxError():
		return []string{"its values are not valid YAML; valuesls check says where"}
	case !s.render.Rendered():
		return []string{cmp.Or(s.render.Failure.File(), "the chart") + " fails to render; valuesls check says why"}
	}
	switch lacking := s.render.Lacking(); {
	case len(lacking) == 1:
		gaps = append(gaps, lacking[0]+" fails to render; valuesls check says why")
	case len(lacking) > 1:
		gaps = append(gaps, fmt.Sprintf("%d templates fail to render; valuesls check says why", len(lacking)))
	}
	if s.render.HasFixes() {
		gaps = append(gaps, "the chart fails with some of the values; valuesls check says which")
	}
	var subcharts []string
	for _, missing := range in.Chart.Missing {
		subcharts = append(subcharts, missing.Name)
	}
	if slices.Sort(subcharts); len(subcharts) > 0 {
		gaps = append(gaps, "the chart lacks its dependency on "+phrase.List(slices.Compact(subcharts), "and")+"; use --download")
	}
	return append(gaps, unknownValues(in)...)
}

func unknownValues(in *instance.Instance) (gaps []string) {
	var causes []string
	paths := map[string][]values.Path{}
	for _, gap := range in.Release.Gaps(in.Target.Helm) {
		if !slices.Contains(causes, gap.Name) {
			causes = append(causes, gap.Name)
		}
		if len(gap.Path) > 0 {
			paths[gap.Name] = append(paths[gap.Name], gap.Path)
		}
	}
	for _, cause := range causes {
		if len(paths[cause]) > 0 {
			cause += " in " + string(phrase.Paths(paths[cause]))
		}
		gaps = append(gaps, "something cannot be worked out: "+cause)
	}
	return gaps
}

// mayDiffer reports false if Helm is known to get the same remote chart and values on both sides, as when only a comment changes.
func mayDiffer(before, after *instance.Instance) bool {
	a, b := before.Release, after.Release
	isSameRemoteChart := a.Chart == b.Chart && a.Chart.Path == "" && !a.Chart.IsZero()
	isSameRelease := a.Name == b.Name && a.Namespace == b.Namespace && reflect.DeepEqual(a.Target, b.Target)
	hasSameValues := !before.HasUnseenValues() && !after.HasUnseenValues() && reflect.DeepEqual(before.Values, after.Values)
	return !isSameRemoteChart || !isSameRelease || !hasSameValues
}
