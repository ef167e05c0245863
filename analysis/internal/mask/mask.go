// Package mask makes manifests fit to be shown. It hides their secrets, and marks what is random or not known.
//
// What is shown is always the true render. To learn which parts of it come from a value, the chart is rendered
// again with a decoy in the value's place, and the parts that differ are masked. So a secret is found in any
// encoding, while the same word from another source stays.
package mask

import (
	"context"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/trace"
)

// Manifests is the output of a render with its masks. It is not safe for concurrent use.
type Manifests struct {
	text   map[string]string // by Helm's name for the template
	masks  map[string][]mask // in order, and apart from each other
	parsed map[string]parsedOutput
}

// Of masks a render, which must have succeeded.
func Of(ctx context.Context, b *trace.Baseline) (*Manifests, error) {
	secrets, err := secretsOf(ctx, b)
	if err != nil {
		return nil, err
	}
	return maskRender(ctx, b, secrets)
}

// Pair masks two renders of a release. What is secret in one is secret in the other, since
// a change may move a value into a Secret. A render that is nil or has failed gives no manifests.
func Pair(ctx context.Context, before, after *trace.Baseline) (was, now *Manifests, err error) {
	inBefore, err := secretsOf(ctx, before)
	if err != nil {
		return nil, nil, err
	}
	inAfter, err := secretsOf(ctx, after)
	if err != nil {
		return nil, nil, err
	}
	if was, err = maskRender(ctx, before, withSecretsOfOther(before, after, inBefore, inAfter)); err != nil {
		return nil, nil, err
	}
	now, err = maskRender(ctx, after, withSecretsOfOther(after, before, inAfter, inBefore))
	return was, now, err
}

func maskRender(ctx context.Context, b *trace.Baseline, secrets []swap) (*Manifests, error) {
	if !b.Rendered() {
		return &Manifests{}, nil
	}
	m := &masker{Baseline: b, found: map[string][]mask{}}
	if err := m.maskSecrets(ctx, secrets); err != nil {
		return nil, err
	}
	if err := m.maskUnknown(ctx); err != nil {
		return nil, err
	}
	if err := m.maskRandom(ctx); err != nil {
		return nil, err
	}
	for template, text := range b.Text {
		m.found[template] = joined(text, slices.Concat(m.found[template], secretData(text), standIns(text)))
	}
	return &Manifests{b.Text, m.found, map[string]parsedOutput{}}, nil
}

// Text returns the masked output of each template.
func (m *Manifests) Text() map[string]string { return m.TextSince(&Manifests{}) }

// TextSince is like [Manifests.Text], but a mask says so if it covers something else than it did before.
func (m *Manifests) TextSince(before *Manifests) map[string]string {
	texts := map[string]string{}
	for template := range m.text {
		texts[template] = m.masked(template, before.covered(template))
	}
	return texts
}

// masked returns the output of a template. was is what its masks covered before, if that is to be compared.
func (m *Manifests) masked(template string, was map[place]string) string {
	var out strings.Builder
	text, end := m.text[template], 0
	for place, k := range places(text, m.masks[template]) {
		label := k.reason.String()
		if old, existed := was[place]; existed && old != text[k.Start:k.End] {
			label = strings.TrimSuffix(label, ")") + " and changed)"
		}
		out.WriteString(text[end:k.Start] + label)
		end = k.End
	}
	return out.String() + text[end:]
}

// covered returns the text under each mask of a template.
func (m *Manifests) covered(template string) map[place]string {
	text, under := m.text[template], map[place]string{}
	for place, k := range places(text, m.masks[template]) {
		under[place] = text[k.Start:k.End]
	}
	return under
}
