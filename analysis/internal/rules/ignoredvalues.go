package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var ignoredValues = &check.Rule{
	Code:     finding.IgnoredValues,
	Severity: finding.Warning,
	Summary:  "The deploy tool drops values that are written in its file.",
	Doc:      "For example, Argo CD ignores `values` beside `valuesObject`, and a null in `valuesObject` never reaches Helm.",
	File:     check.Relay,
	Release: func(p *check.Pass) {
		for _, layer := range p.Release.Layers {
			for _, null := range layer.DroppedNulls {
				// A key without any text is more likely half typed than meant to delete.
				if !null.Range.Empty() && isStillSet(p, null.Path()) {
					p.ReportRelease("%s, so %s is not deleted: put it in %s", phrase.Text(layer.WhyDropped), phrase.Path(null.Path()), phrase.Text(layer.KeepsNull)).At(null.Span())
				}
			}
		}
	},
}

// isStillSet reports whether a layer or the chart has a value at path that a null would have deleted.
func isStillSet(p *check.Pass, path values.Path) bool {
	value, found := values.Get(p.Values, path)
	if !found && p.Chart != nil {
		value, _ = p.Default(path)
	}
	return values.Truthy(value)
}
