package rules

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var keptNull = &check.Rule{
	Code:     "kept-null",
	Severity: finding.Warning,
	Summary:  "A null has no default to delete, and is deployed.",
	Needs:    check.Manifests,
	Applies:  check.Overrides,
	Value: func(p *check.Pass, v check.Value) {
		if isWrittenNull := v.Value == nil && v.Text != ""; !isWrittenNull {
			return
		}
		if deletesDefault := v.HasDefault() && !v.Path.InList(); deletesDefault {
			return
		}
		for _, diff := range p.Try(values.Removal(v.Path)).Diffs {
			if result := nullBecomes(diff, v.Path.Key()); result != "" {
				p.Report(v, "the chart has no default for %s, so this null deletes nothing: it reaches %s as %s", v.Name(), diff.Field, result).
					LandsIn(diff.Field).Suggest(fix.Remove(v))
				return
			}
		}
	},
}

// nullBecomes says what the null under key means in a field, or returns "" if it does no harm there.
func nullBecomes(diff manifest.FieldDiff, key string) phrase.Text {
	if diff.WasText("<nil>") {
		return "the text <nil>"
	}
	// Removing the null may have taken the maps around it along.
	field := diff.Field
	for path, value := range values.All(diff.Was) {
		if value == nil && path.Key() == key {
			field = diff.Child(path...)
		}
	}
	if value, present := field.Get(); !present || value != nil || field.Path.Key() != key {
		return ""
	}
	about, _ := field.Describe()
	parent, _ := field.Parent().Describe()
	switch {
	case len(parent.Fields) > 0, field.Object.IsCustom():
		return "" // a null field is an absent one, and a CRD drops nulls
	case about.Quantity:
		return "zero"
	case slices.Equal(about.Types, []values.Type{values.String}):
		return "an empty string"
	}
	return ""
}
