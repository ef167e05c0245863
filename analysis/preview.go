package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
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
		return s.eachRelease(ctx, path, func(in *instance.Instance) (string, error) { return s.manifestText(ctx, in) })
	case FinalValues:
		return s.eachRelease(ctx, path, finalValues)
	case UnsavedDiff:
		after, err := s.Preview(ctx, path, Manifests)
		if err != nil {
			return "", err
		}
		saved := s.workspace.snapshotOf(s.checked.Files.With(path, nil))
		before, _ := saved.Preview(ctx, path, Manifests) // a file that was never saved deploys nothing
		return cmp.Or(diffByTemplate(before, after), "The unsaved edits change no manifest.\n"), ctx.Err()
	}
	return "", fmt.Errorf("there is no view %q", view)
}

func (s *Snapshot) eachRelease(ctx context.Context, path string, show func(*instance.Instance) (string, error)) (string, error) {
	var parts []string
	loadErr := errors.New("no chart is known for this file")
	for in := range s.instances(s.linksWithChildren(ctx, path)) {
		if in.Chart == nil {
			loadErr = cmp.Or(in.LoadErr, loadErr)
			continue
		}
		text, err := show(in)
		if err != nil {
			return "", err
		}
		if parts = append(parts, comment(titleOf(in))+text); len(parts) == maxPreviewed {
			break
		}
	}
	if len(parts) == 0 {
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

// diffByTemplate compares two previews, with a header for each template whose output differs.
func diffByTemplate(before, after string) string {
	was, now := byTemplate(before), byTemplate(after)
	names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	slices.Sort(names)
	var diff strings.Builder
	for _, name := range slices.Compact(names) {
		diff.WriteString(udiff.Unified(cmp.Or(name, "release")+" (saved)", cmp.Or(name, "release")+" (unsaved)", was[name], now[name]))
	}
	return diff.String()
}

const sourceMark = "---\n# Source: "

func byTemplate(preview string) map[string]string {
	parts := strings.Split(preview, sourceMark)
	texts := map[string]string{"": parts[0]}
	for _, part := range parts[1:] {
		name, text, _ := strings.Cut(part, "\n")
		texts[name] += text
	}
	return texts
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
