package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Deployed is one thing that a deploy tool would install.
type Deployed struct {
	// ID is equal for the same release in the lists of different files.
	ID              string
	Name, Namespace string // empty if they cannot be worked out
	// Instance tells it from others of the same declaration: an overlay, environment, generator row or module call.
	Instance string
	// Root is the file at which its overlay or Flux cluster starts, if it has one.
	Root     string
	Declared Location
	// Chart is a name, or the absolute path of a local chart. ChartVersion is the one that is asked for.
	Chart, ChartVersion string

	Target Target

	Checked   bool // its chart is at hand
	Unchecked []Unchecked

	// Values are the user's layers merged, without the chart's defaults and without
	// the values that are unknown or secret. Omitted lists the key paths of those.
	Values  map[string]any
	Omitted []string
}

// Target says which Helm and Kubernetes a release is judged by. Each of the reasons is a clause that can follow "because".
type Target struct {
	// HelmVersion is "3", "4", or "<=3.18.4" for the versions that apply a schema with an older library.
	HelmVersion string
	// KubeVersion is empty if nothing states it. Charts are then rendered for the
	// newest version, and only what every supported version refuses is an error.
	KubeVersion     string
	ServerSideApply bool
	// APIVersions are those that the deploy tool, the settings or the options add to the cluster's.
	APIVersions []string

	HelmReason, KubeReason, ApplyReason string
}

var helmVersions = map[release.Helm]string{release.EarlyHelm3: "<=3.18.4", release.Helm3: "3", release.Helm4: "4"}

func targetOf(in *instance.Instance) Target {
	t := in.Target
	return Target{
		HelmVersion: helmVersions[t.Helm], KubeVersion: t.KubeVersion, ServerSideApply: t.Apply == release.ServerSide, APIVersions: slices.Clone(t.APIVersions),
		HelmReason: t.WhyHelm, KubeReason: t.WhyKubeVersion, ApplyReason: t.WhyApply,
	}
}

// Deployed returns the releases that a file declares or feeds. Its errors are those of [Snapshot.Check].
func (s *Snapshot) Deployed(ctx context.Context, path string) (all []Deployed, err error) {
	s.workspace.scan()
	result, err := s.checked.Check(ctx, path)
	if err != nil {
		return nil, err
	}
	for _, checked := range result.Releases {
		r := checked.Release
		in := s.checked.Load(result.Links, r, instance.AllowStale)
		if isGuessedLink := r.Guessed && r.Parent == nil; isGuessedLink || r.Alternative || r.IsBareChart() {
			continue // nothing says that it is installed
		}
		d := Deployed{
			ID: fmt.Sprint(r.ID), Name: r.Name, Namespace: r.Namespace, Instance: r.Instance, Root: r.Root, Declared: locationOf(r.ID.Declared),
			Chart: cmp.Or(r.Chart.Path, r.Chart.Name, r.ChartName), ChartVersion: r.Chart.Version, Target: targetOf(in), Checked: in.Chart != nil,
		}
		if !r.Chart.Git.IsZero() {
			d.Chart, d.ChartVersion = r.Chart.Name, r.Chart.Git.ShortRevision()
		}
		var report Report
		for _, f := range checked.Findings {
			report.addUnchecked(f.Cause, f.Subjects)
		}
		d.Unchecked = report.Unchecked
		d.Values, d.Omitted = showableValues(in)
		all = append(all, d)
	}
	return all, nil
}

// NotFollowed returns the parts of a file that may declare more releases than [Snapshot.Deployed] gives, once for each cause.
func (s *Snapshot) NotFollowed(path string) []Unchecked {
	var report Report
	for _, gap := range s.links(path).Gaps {
		report.addUnchecked(gap.Cause, nil)
	}
	return report.Unchecked
}

func showableValues(in *instance.Instance) (shown values.Map, omitted []string) {
	merged := in.Release.Values(in.Target.Helm)
	var removals []values.Change
	for path, value := range values.All(merged) {
		if values.IsUnknown(value) || in.Hides(path, value) {
			removals, omitted = append(removals, values.Removal(path)), append(omitted, path.String())
		}
	}
	slices.Reverse(removals) // Removing an item of a list moves those after it.
	slices.Sort(omitted)
	return values.Apply(merged, removals...), omitted
}
