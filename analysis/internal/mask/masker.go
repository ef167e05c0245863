package mask

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// masker finds the masks of one render.
type masker struct {
	*trace.Baseline
	found   map[string][]mask // by template
	renders int
}

// maxRenders bounds the search for the values whose decoys take other branches.
const maxRenders = 60

// finalValues returns the user's values over the chart's defaults.
func finalValues(b *trace.Baseline) values.Map {
	return values.Merge(b.Instance().Defaults.All, b.Instance().Values)
}

func (m *masker) renderDecoys(ctx context.Context, swaps []swap) (render.Result, error) {
	var changes []values.Change
	for _, s := range swaps {
		changes = append(changes, values.SetTo(s.path, s.decoy))
	}
	// Helm replaces a list whole, so a decoy in a default list needs the other items beside it.
	swapped := values.Apply(finalValues(m.Baseline), changes...)
	for i, c := range changes {
		if n := slices.IndexFunc(c.Path, values.IsIndex); n >= 0 {
			list, _ := values.Get(swapped, c.Path[:n])
			changes[i] = values.SetTo(c.Path[:n], list)
		}
	}
	m.renders++
	return m.OutputWith(ctx, changes...)
}

// linesUp reports whether another render has the same number of lines in each template.
func (m *masker) linesUp(other render.Result) bool {
	return other.Failure == nil && maps.EqualFunc(m.Text, other.Files, sameLineCount)
}

func sameLineCount(a, b string) bool { return strings.Count(a, "\n") == strings.Count(b, "\n") }

// maskSwapped masks what the decoys change. It calls steers for each value whose decoy makes the chart fail or
// take another branch, with the output of that decoy if there is any.
func (m *masker) maskSwapped(ctx context.Context, why reason, swaps []swap, steers func(swap, render.Result)) error {
	if len(swaps) == 0 {
		return nil
	}
	if m.renders >= maxRenders {
		for _, s := range swaps {
			steers(s, render.Result{})
		}
		return nil
	}
	other, err := m.renderDecoys(ctx, swaps)
	switch {
	case err != nil:
		return err
	case m.linesUp(other):
		m.maskDifferences(why, other, swaps)
		return nil
	case len(swaps) == 1:
		steers(swaps[0], other)
		return nil
	}
	half := len(swaps) / 2
	if err := m.maskSwapped(ctx, why, swaps[:half], steers); err != nil {
		return err
	}
	return m.maskSwapped(ctx, why, swaps[half:], steers)
}

// maskDifferences masks what differs in another render, in the templates that line up.
func (m *masker) maskDifferences(why reason, other render.Result, swaps []swap) {
	for template, text := range m.Text {
		if otherText, ok := other.Files[template]; ok && otherText != text && sameLineCount(text, otherText) {
			m.found[template] = append(m.found[template], differences(why, text, otherText, swaps)...)
		}
	}
}

func (m *masker) maskRandom(ctx context.Context) error {
	other, err := m.OutputByOtherChance(ctx)
	m.maskDifferences(random, other, nil)
	return err
}

// maskUnknown masks what a default or a stand-in prints in the place of an unknown value.
func (m *masker) maskUnknown(ctx context.Context) error {
	var swaps []swap
	given := render.WithStandIns(finalValues(m.Baseline))
	for _, path := range m.Instance().Unknown {
		value, _ := values.Get(given, path)
		switch t := values.TypeOf(value); {
		case t == values.Boolean:
			swaps = append(swaps, swap{path: path, decoy: value == false})
		case printed(value) != "":
			swaps = append(swaps, swapOf(path, value))
		case !t.Collection():
			swaps = append(swaps, swap{path: path, decoy: trace.Marker})
		}
	}
	return m.maskSwapped(ctx, unknown, swaps, func(s swap, other render.Result) { m.maskDifferences(unknown, other, []swap{s}) })
}

var standIn = lazyregexp.New(`(?i)(` + render.UnknownText + `)|(` + render.StandInText + `)+`)

// standIns masks the stand-ins that are printed as they are, which takes no render that lines up.
func standIns(text string) (masks []mask) {
	if !render.HoldsStandIn(text) {
		return nil
	}
	for _, match := range standIn.FindAllStringSubmatchIndex(text, -1) {
		why := random
		if match[2] >= 0 {
			why = unknown
		}
		masks = append(masks, mask{source.Range{Start: match[0], End: match[1]}, why})
	}
	return masks
}
