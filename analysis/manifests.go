package analysis

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/mask"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// manifestText shows the manifests of a release as "helm template" does, but masked.
func (s *Snapshot) manifestText(ctx context.Context, in *instance.Instance) (string, error) {
	rendered, err := s.checked.Tracer().Render(ctx, in, trace.Workarounds{})
	if err != nil {
		return "", err
	}
	if !rendered.Rendered() {
		return comment("It does not render: " + failureOf(rendered)), nil
	}
	masked, err := mask.Of(ctx, rendered)
	if err != nil {
		return "", err
	}
	return caveats(in) + inHelmsOrder(masked.Text()), nil
}

func failureOf(b *trace.Baseline) string {
	return cmp.Or(b.Failure.File(), "the chart") + " fails. The diagnostics say why."
}

// caveats says what a render lacks.
func caveats(in *instance.Instance) (text string) {
	if len(in.Unknown) > 0 {
		text += comment("Not known here, so what depends on it may differ: " + string(phrase.Paths(in.Unknown)) + ".")
	}
	if in.Release.HasOpaqueLayer() || in.HasSyntaxError() {
		text += comment("Some of its values cannot be read, and are left out.")
	}
	if len(in.Chart.Missing) > 0 {
		text += comment("Some of its subcharts are not at hand, and are left out.")
	}
	return text
}

// inHelmsOrder writes the objects sorted by kind, and then the hooks.
func inHelmsOrder(byTemplate map[string]string) string {
	var text strings.Builder
	write := func(template, document string) {
		text.WriteString("---\n# Source: " + template + "\n" + document + "\n")
	}
	hooks, objects, err := releaseutil.SortManifests(byTemplate, nil, releaseutil.InstallOrder)
	if err != nil {
		// Output that is not valid YAML has no kind to sort by, and the user needs to see it most.
		for _, template := range slices.Sorted(maps.Keys(byTemplate)) {
			write(template, strings.TrimSpace(byTemplate[template]))
		}
		return text.String()
	}
	for _, object := range objects {
		write(object.Name, object.Content)
	}
	for _, hook := range hooks {
		write(hook.Path, hook.Manifest)
	}
	return text.String()
}

// unsavedDiff compares the manifests of a release with those that the saved file gives. saved is nil for a new release.
func (s *Snapshot) unsavedDiff(ctx context.Context, saved, in *instance.Instance) (string, error) {
	tracer := s.checked.Tracer()
	after, err := tracer.Render(ctx, in, trace.Workarounds{})
	if err != nil {
		return "", err
	}
	if !after.Rendered() {
		return comment("It does not render with the unsaved edits: " + failureOf(after)), nil
	}
	var (
		before *trace.Baseline
		notes  string
	)
	if saved != nil {
		if before, err = tracer.Render(ctx, saved, trace.Workarounds{}); err != nil {
			return "", err
		}
	}
	switch {
	case before == nil:
	case !before.Rendered():
		notes = comment("It does not render as it is saved, so all of it is new.")
	case maps.Equal(before.Text, after.Text):
		return caveats(in), nil
	default:
		notes = changedSecrets(before.Objects, after.Objects)
	}
	was, now, err := mask.Pair(ctx, before, after)
	if err != nil {
		return "", err
	}
	return caveats(in) + notes + diffByTemplate(was.Text(), now.TextSince(was)), nil
}

// changedSecrets names the templates in which the content of a Secret changes. A Secret's own name may be masked.
func changedSecrets(before, after []manifest.Object) (notes string) {
	var templates []string
	for _, diff := range manifest.Diff(before, after, nil) {
		if diff.IsSecret() && !values.Equal(diff.Was, diff.Now) {
			templates = append(templates, diff.Object.File)
		}
	}
	for _, template := range slices.Compact(templates) {
		notes += comment("In " + template + ", the Secret changes. Its content is hidden.")
	}
	return notes
}

// diffByTemplate has a header for each template whose output differs.
func diffByTemplate(was, now map[string]string) string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	slices.Sort(names)
	lines := func(text string) string { return strings.TrimLeft(strings.TrimSpace(text)+"\n", "\n") }
	var diff strings.Builder
	for _, name := range slices.Compact(names) {
		diff.WriteString(udiff.Unified(name+" (saved)", name+" (unsaved)", lines(was[name]), lines(now[name])))
	}
	return diff.String()
}
