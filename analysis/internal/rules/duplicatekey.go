package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var duplicateKey = &check.Rule{
	Code:     finding.DuplicateKey,
	Severity: finding.Warning,
	Summary:  "A key appears twice, and Helm drops the first.",
	Doc:      "The finding is a hint where nothing is lost.",
	Key: func(p *check.Pass, v check.Value) {
		// A duplicate within an anchored map is reported there, and not at each alias.
		if isRepeated := v.Origin != nil && v.Parent.Origin != nil; isRepeated || v.Merged {
			return
		}
		for _, earlier := range v.Replaced {
			if earlier.Merged {
				continue
			}
			d := reportDuplicate(p, v, earlier).See(earlier.KeySpan(), "the earlier one")
			if p.Chart != nil && !p.Index().IsRead(v.Path) {
				d.Severity(finding.Hint)
			}
		}
	},
}

func reportDuplicate(p *check.Pass, v check.Value, earlier *values.Node) *check.Draft {
	key, merge := phrase.Text(v.KeyText), values.Change{Op: values.MergeDuplicates, Path: v.Path}
	if lost := lostKeys(earlier.Value, v.Value); len(lost) > 0 {
		return p.ReportKey(v, "%s appears twice, and Helm keeps only this block: it drops the earlier %s", key, phrase.Paths(lost)).
			Suggest(fix.Change("Merge the two blocks", merge))
	}
	keepLater := fix.Change("Keep only the later one", merge)
	isSame := values.Equal(earlier.Value, v.Value) && !values.HoldsUnknown(v.Value)
	isEmptyBlock := !values.Truthy(earlier.Value) && v.Type().Collection()
	if isSame || isEmptyBlock {
		return p.ReportKey(v, "%s appears twice; the earlier one adds nothing", key).Severity(finding.Hint).Suggest(keepLater)
	}
	return p.ReportKey(v, "%s appears twice, and Helm keeps only this value", key).Suggest(keepLater)
}
