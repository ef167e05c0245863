package mask

import (
	"context"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// secretsOf returns the values of a render that are or may be secret, the chart's defaults included.
func secretsOf(ctx context.Context, b *trace.Baseline) ([]swap, error) {
	if !b.Rendered() {
		return nil, nil
	}
	makesSecret := map[string]bool{}
	for template, text := range b.Text {
		makesSecret[template] = len(secretData(text)) > 0
	}
	all := swapsOf(b, func(path values.Path, _ any) instance.Secrecy {
		return b.Instance().SecrecyOf(path, func(template string) bool { return makesSecret[template] })
	})
	doubtful, secrets := partition(all, func(s swap) bool { return s.secrecy == instance.MayFillSecret })
	filling, err := (&masker{Baseline: b}).fillingSecrets(ctx, doubtful)
	return append(secrets, filling...), err
}

func partition(swaps []swap, matches func(swap) bool) (matching, others []swap) {
	for _, s := range swaps {
		if matches(s) {
			matching = append(matching, s)
		} else {
			others = append(others, s)
		}
	}
	return matching, others
}

// fillingSecrets returns the values that the content of a Secret depends on, and those for which that cannot be ruled out.
func (m *masker) fillingSecrets(ctx context.Context, swaps []swap) ([]swap, error) {
	if len(swaps) == 0 || m.renders >= maxRenders/4 {
		return swaps, nil
	}
	other, err := m.renderDecoys(ctx, swaps)
	if err != nil {
		return nil, err
	}
	var changed strings.Builder
	for template, text := range m.Text {
		if other.Files[template] == text {
			continue
		}
		if content := secretContent(other.Files[template]); content != secretContent(text) {
			changed.WriteString(content + "\n")
		}
	}
	if changed.Len() == 0 {
		return nil, nil
	}
	if len(swaps) == 1 {
		return swaps, nil
	}
	filling, rest := partition(swaps, func(s swap) bool { return strings.Contains(changed.String(), printed(s.decoy)) })
	if len(filling) == 0 {
		rest = swaps[len(swaps)/2:]
		if filling, err = m.fillingSecrets(ctx, swaps[:len(swaps)/2]); err != nil {
			return nil, err
		}
	}
	more, err := m.fillingSecrets(ctx, rest)
	return slices.Concat(filling, more), err
}

// secretContent returns all that the Secrets in a template's output hold, with base64 decoded.
func secretContent(output string) string {
	var content strings.Builder
	for _, k := range secretData(output) {
		text := output[k.Start:k.End]
		if plain, isText := decoded(strings.Trim(text, `"'`)); isText {
			text += plain
		}
		content.WriteString(text + "\n")
	}
	return content.String()
}

// withSecretsOfOther adds the values that are secret in another render: under the same key, or under one that they have left.
func withSecretsOfOther(b, other *trace.Baseline, own, others []swap) []swap {
	if !b.Rendered() || !other.Rendered() {
		return own
	}
	here, there := finalValues(b), finalValues(other)
	byPath, hasLeft := map[string]instance.Secrecy{}, map[any]bool{}
	for _, s := range slices.Concat(own, others) {
		value, _ := values.Get(here, s.path)
		stays := value == s.value
		hasLeft[s.value] = hasLeft[s.value] || !stays
		if isOtherItem := s.path.InList() && !stays; !isOtherItem {
			byPath[s.path.String()] = max(byPath[s.path.String()], s.secrecy)
		}
	}
	return swapsOf(b, func(path values.Path, value any) instance.Secrecy {
		if valueThere, _ := values.Get(there, path); hasLeft[value] && valueThere != value {
			return max(byPath[path.String()], instance.MaybeSecret)
		}
		return byPath[path.String()]
	})
}

// swapsOf returns the strings and numbers that have some secrecy. A switch and an empty value give nothing away.
func swapsOf(b *trace.Baseline, secrecyOf func(values.Path, any) instance.Secrecy) (swaps []swap) {
	for path, value := range values.All(finalValues(b)) {
		if strings.TrimSpace(printed(value)) == "" || !values.Truthy(value) {
			continue
		}
		if secrecy := secrecyOf(path, value); secrecy != instance.NotSecret {
			s := swapOf(path, value)
			s.secrecy = secrecy
			swaps = append(swaps, s)
		}
	}
	return swaps
}

func (m *masker) maskSecrets(ctx context.Context, swaps []swap) error {
	swaps, err := m.withoutPublic(ctx, swaps)
	if err != nil {
		return err
	}
	return m.maskSwapped(ctx, secret, swaps, m.maskByText)
}

// secretData masks the content of the Secrets in a template's output.
func secretData(text string) (masks []mask) {
	const documentStart = "\n---"
	offset := 0
	for document := range strings.SplitSeq(text, documentStart) {
		if kindSecret.MatchString(document) {
			masks = append(masks, masksAt(secret, offset, secretDataIn(document)...)...)
		}
		offset += len(document) + len(documentStart)
	}
	return masks
}

// kindSecret spares parsing the documents that only refer to a Secret.
var kindSecret = lazyregexp.New(`kind["']?\s*:\s*["']?Secret\b`)

func secretDataIn(document string) (ranges []source.Range) {
	for _, parsed := range yamldoc.Parse([]byte(document)).Documents {
		for node := range parsed.Root.All() {
			isData := node.Step == "data" || node.Step == "stringData"
			if kind := node.Parent.Child("kind"); !isData || kind == nil || kind.Value != "Secret" {
				continue
			}
			entries := node.Children
			if values.TypeOf(node.Value) != values.Object {
				entries = []*values.Node{node}
			}
			for _, entry := range entries {
				if entry.Value != nil && entry.Value != "" && !entry.Range.Empty() {
					ranges = append(ranges, entry.Range)
				}
			}
		}
	}
	return ranges
}
