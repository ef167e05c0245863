package fix

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// AnyNumber suggests the edit that lets one expression of a template take both kinds of number.
func AnyNumber(in *instance.Instance, use tmplindex.NumberUse) finding.Suggestion {
	span := in.SpanOf(use.Site)
	shift := span.Start - use.Site.Start // by a byte order mark
	edits := slices.Clone(use.Fix)
	for i := range edits {
		edits[i].Start += shift
		edits[i].End += shift
	}
	return SameValue(Edit("Take both kinds of number", span.File, edits...))
}

// InTemplates suggests fixing the chart instead of a number, if the user can edit all that needs it.
func InTemplates(v instance.Value) []finding.Suggestion {
	in, all := v.Instance, source.Edits{}
	for _, use := range in.Index().NumberUses() {
		if !use.Path.Equal(v.Path) {
			continue
		}
		for file, edits := range AnyNumber(in, use).Edits {
			if charts.Packed(file) || !in.Boundary.Allows(in.Files, file) {
				return nil
			}
			all[file] = slices.Compact(source.Sorted(append(all[file], edits...)))
		}
	}
	if len(all) == 0 {
		return nil
	}
	return []finding.Suggestion{{Title: "Fix the chart's templates, so that they take any kind of number", Edits: all, LastResort: true}}
}
