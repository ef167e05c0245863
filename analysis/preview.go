package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// View is a way to look at a release.
type View string

// The views.
const (
	Manifests   View = "manifests" // as YAML
	FinalValues View = "values"    // as YAML, with the source of each
	UnsavedDiff View = "diff"      // of the manifests, from the saved file to its buffer
)

// maxPreviewed bounds the releases that are shown for a file which feeds many.
const maxPreviewed = 10

// Preview shows the releases that a file declares or feeds. The user's secrets are hidden in it.
func (s *Snapshot) Preview(ctx context.Context, path string, view View) (string, error) {
	switch view {
	case Manifests:
		return eachRelease(s.instancesOf(ctx, path), func(in *instance.Instance) (string, error) { return s.manifestText(ctx, in) })
	case FinalValues:
		return eachRelease(s.instancesOf(ctx, path), finalValues)
	case UnsavedDiff:
		return s.previewUnsaved(ctx, path)
	}
	return "", fmt.Errorf("there is no view %q", view)
}

func (s *Snapshot) previewUnsaved(ctx context.Context, path string) (string, error) {
	saved := s.workspace.snapshotOf(s.checked.Files.With(path, nil))
	// A file that was never saved deploys nothing.
	unpaired := slices.DeleteFunc(slices.Collect(saved.instancesOf(ctx, path)), hasNoChart)
	edited := slices.Collect(s.instancesOf(ctx, path))
	pairs := map[*release.Release]*instance.Instance{}
	// An edit may move a declaration, or change the name in it.
	for _, matches := range []func(a, b *release.Release) bool{hasSameName, func(a, b *release.Release) bool { return a.Chart == b.Chart }} {
		for _, in := range edited {
			i := slices.IndexFunc(unpaired, func(old *instance.Instance) bool { return matches(old.Release, in.Release) })
			if i >= 0 && pairs[in.Release] == nil {
				pairs[in.Release] = unpaired[i]
				unpaired = slices.Delete(unpaired, i, i+1)
			}
		}
	}
	text, err := eachRelease(slices.Values(edited), func(in *instance.Instance) (string, error) { return s.unsavedDiff(ctx, pairs[in.Release], in) })
	for _, gone := range unpaired {
		text += comment(titleOf(gone) + " is no longer deployed from this file.")
	}
	return cmp.Or(text, "The unsaved edits change no manifest.\n"), err
}

func (s *Snapshot) instancesOf(ctx context.Context, path string) iter.Seq[*instance.Instance] {
	return s.instances(s.linksWithChildren(ctx, path))
}

func hasNoChart(in *instance.Instance) bool { return in.Chart == nil }

func hasSameName(a, b *release.Release) bool {
	return a.Name == b.Name && a.Namespace == b.Namespace && a.Instance == b.Instance
}

// eachRelease joins what show gives for the releases of a file, leaving out those for which it has nothing.
func eachRelease(instances iter.Seq[*instance.Instance], show func(*instance.Instance) (string, error)) (string, error) {
	var parts []string
	loadErr, loaded := errors.New("no chart is known for this file"), 0
	for in := range instances {
		if hasNoChart(in) {
			loadErr = cmp.Or(in.LoadErr, loadErr)
			parts = append(parts, comment("Release "+cmp.Or(in.Release.Name, "without a name")+" is left out, as its chart is not at hand."))
			continue
		}
		if loaded++; len(parts) >= maxPreviewed && loaded > maxPreviewed {
			parts = append(parts, comment("Further releases are left out."))
			break
		}
		text, err := show(in)
		if err != nil {
			return "", err
		}
		if text != "" {
			parts = append(parts, comment(titleOf(in))+text)
		}
	}
	if loaded == 0 {
		return "", loadErr
	}
	return strings.Join(parts, "---\n"), nil
}

func titleOf(in *instance.Instance) string {
	if in.Release.Name == "" {
		return "Chart " + in.Chart.Title()
	}
	return fmt.Sprintf("Release %s of %s", in.Release.Name, in.Chart.Title())
}

func comment(text string) string { return "# " + strings.Join(strings.Fields(text), " ") + "\n" }

func finalValues(in *instance.Instance) (string, error) {
	merged, _, err := in.Merged(in.SchemaValues())
	if err != nil {
		return comment("The values cannot be merged, as a subchart's values are not a map."), nil //nolint:nilerr // the view says why it is empty
	}
	var text strings.Builder
	text.WriteString(comment("A value without a comment is the chart's default."))
	writeValues(&text, in, nil, merged)
	return render.RevealUnknown(text.String(), phrase.NotKnown), nil
}

func writeValues(out *strings.Builder, in *instance.Instance, at values.Path, table values.Map) {
	indent := strings.Repeat("  ", len(at))
	for _, key := range slices.Sorted(maps.Keys(table)) {
		path, value := at.Child(key), table[key]
		out.WriteString(indent + yamldoc.Key(key) + ":")
		origin, written := in.Origin(path)
		if written && origin.IsUnknown() {
			value = origin.Value // and not the default that stands in for it
		}
		if nested, ok := value.(values.Map); ok && len(nested) > 0 {
			out.WriteString("\n")
			writeValues(out, in, path, nested)
			continue
		}
		end := "\n"
		if written {
			end, value = " "+comment(origin.Layer.Name), in.Masked(path, value)
		}
		if list, ok := value.([]any); !ok || len(list) == 0 {
			out.WriteString(" " + phrase.Inline(value) + end)
			continue
		}
		out.WriteString(end)
		for line := range strings.Lines(yamldoc.Marshal(value)) {
			out.WriteString(indent + "  " + line)
		}
	}
}
