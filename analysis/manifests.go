package analysis

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// manifestText shows the manifests of a release. The secrets are replaced before the
// render, so they are hidden in every field that they reach and nothing else is.
func (s *Snapshot) manifestText(ctx context.Context, in *instance.Instance) (string, error) {
	tracer := s.checked.Tracer()
	plain, err := tracer.Render(ctx, in, trace.Workarounds{})
	if err != nil {
		return "", err
	}
	if !plain.Rendered() {
		return comment("It does not render: " + cmp.Or(plain.Failure.File(), "the chart") + " fails. The diagnostics say why."), nil
	}
	var text strings.Builder
	text.WriteString(comment("Random text and generated keys are stand-ins."))
	masks := trace.Workarounds{}.With(in.Masks()...)
	for range len(plain.Text) + 1 {
		masked, err := tracer.Render(ctx, in, masks)
		if err != nil {
			return "", err
		}
		if masked.Rendered() {
			writeManifests(&text, masked.Text)
			break
		}
		// A template may insist on the form of a secret, such as its length.
		text.WriteString(comment(masked.Failure.File() + " is left out, as it cannot be shown without its secrets."))
		masks = masks.Without(masked.Failure.File())
	}
	return render.RevealUnknown(text.String(), phrase.NotKnown), nil
}

func writeManifests(out *strings.Builder, byTemplate map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(byTemplate)) {
		documents := strings.Split(strings.TrimPrefix(strings.TrimSpace(byTemplate[name]), "---\n"), "\n---")
		for i, document := range documents {
			documents[i] = maskSecretData(document)
		}
		out.WriteString(sourceMark + name + "\n" + strings.Join(documents, "\n---") + "\n")
	}
}

// maskSecretData hides the content of the Secrets in a document, which may also come from the chart's defaults.
func maskSecretData(document string) string {
	if !strings.Contains(document, "Secret") {
		return document
	}
	var edits []source.Edit
	for node := range yamldoc.Parse([]byte(document)).Documents[0].Root.All() {
		isData := node.Step == "data" || node.Step == "stringData"
		if kind := node.Parent.Child("kind"); !isData || kind == nil || kind.Value != "Secret" {
			continue
		}
		for _, entry := range node.Children {
			if !entry.Range.Empty() && entry.Origin == nil {
				edits = append(edits, source.Edit{Range: entry.Range, Text: instance.Hidden})
			}
		}
	}
	masked, _ := source.Apply([]byte(document), edits) // the entries of a map never overlap
	return string(masked)
}
