package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/valuesls/valuesls/analysis/internal/subject"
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
		return s.eachRelease(path, func(sub *subject.Subject) (string, error) { return manifestText(ctx, sub) })
	case FinalValues:
		return s.eachRelease(path, finalValues)
	case UnsavedDiff:
		after, err := s.Preview(ctx, path, Manifests)
		if err != nil {
			return "", err
		}
		saved := &Snapshot{workspace: s.workspace, files: s.files.With(path, nil)}
		before, _ := saved.Preview(ctx, path, Manifests) // a file that was never saved deploys nothing
		return cmp.Or(diffByTemplate(before, after), "The unsaved edits change no manifest.\n"), ctx.Err()
	}
	return "", fmt.Errorf("there is no view %q", view)
}

func (s *Snapshot) eachRelease(path string, show func(*subject.Subject) (string, error)) (string, error) {
	found := s.find(path)
	var (
		parts   []string
		trouble = errNoChart
	)
	for _, release := range found.Releases[:min(len(found.Releases), maxPreviewed)] {
		sub := s.load(path, found, release)
		if sub.Chart == nil {
			trouble = cmp.Or(sub.Trouble, trouble)
			continue
		}
		text, err := show(sub)
		if err != nil {
			return "", err
		}
		parts = append(parts, comment(titleOf(sub))+text)
	}
	if len(parts) == 0 {
		return "", trouble
	}
	return strings.Join(parts, "---\n"), nil
}

func titleOf(sub *subject.Subject) string {
	if sub.Release.Name == "" {
		return "Chart " + sub.Chart.Title()
	}
	return fmt.Sprintf("Release %s of %s", sub.Release.Name, sub.Chart.Title())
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

func manifestText(ctx context.Context, sub *subject.Subject) (string, error) {
	outcome, err := manifests(ctx, sub)
	if err != nil {
		return "", err
	}
	if outcome.Failure != nil {
		return comment("It does not render: " + outcome.Failure.File() + ": " + sub.Scrub(outcome.Failure.Message)), nil
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outcome.Files)) {
		text.WriteString(sourceMark + name + "\n" + strings.TrimPrefix(strings.TrimSpace(outcome.Files[name]), "---\n") + "\n")
	}
	return comment("Random text and generated keys are stand-ins.") + sub.Scrub(text.String()), nil
}

func finalValues(sub *subject.Subject) (string, error) {
	merged, _, err := sub.Merged(sub.Values)
	if err != nil {
		return comment("The values cannot be merged: " + sub.Scrub(err.Error())), nil
	}
	var text strings.Builder
	text.WriteString(comment("A value without a comment is the chart's default."))
	writeValues(&text, sub, nil, merged)
	return text.String(), nil
}

func writeValues(out *strings.Builder, sub *subject.Subject, at values.Path, table values.Map) {
	indent := strings.Repeat("  ", len(at))
	for _, key := range slices.Sorted(maps.Keys(table)) {
		path, value := at.Child(key), table[key]
		out.WriteString(indent + yamldoc.Key(key) + ":")
		if nested, ok := value.(values.Map); ok && len(nested) > 0 {
			out.WriteString("\n")
			writeValues(out, sub, path, nested)
			continue
		}
		end := "\n"
		if layer, node := sub.Origin(path); node != nil {
			end, value = " "+comment(layer.Name), sub.Masked(path, value)
		}
		if list, ok := value.([]any); !ok || len(list) == 0 {
			out.WriteString(" " + subject.Inline(value) + end)
			continue
		}
		out.WriteString(end)
		for line := range strings.Lines(yamldoc.Marshal(value)) {
			out.WriteString(indent + "  " + line)
		}
	}
}
