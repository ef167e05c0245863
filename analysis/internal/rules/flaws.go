package rules

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// This file holds what the rules on rendered objects share.

// correction suggests putting another text in the place of one that the value holds, if it does.
func correction(v check.Value, written, meant string) []finding.Suggestion {
	if meant == "" || !strings.Contains(v.AsString(), written) {
		return nil
	}
	return []finding.Suggestion{fix.Set(v, strings.Replace(v.AsString(), written, meant, 1))}
}

// selects reports whether the labels hold each entry of a selector that is a plain map, and not empty.
func selects(selector, labels manifest.Field) bool {
	wanted, _ := selector.Value().(values.Map)
	for key, value := range wanted {
		if !values.Equal(labels.Child(key).Value(), value) {
			return false
		}
	}
	return len(wanted) > 0 && selector.Object.MayShareNamespace(labels.Object)
}

// titleOf names an object in a message. Its name is never a secret.
func titleOf(o manifest.Object) phrase.Text {
	return phrase.Text(render.RevealUnknown(o.Title(), phrase.NotKnown))
}
