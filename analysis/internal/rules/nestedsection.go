package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// reportNestedSection words a printed map for wrong-shape, if it was meant as the section [auth.anonymous] of an INI file:
//
//	auth:
//	  anonymous: {enabled: true}
func reportNestedSection(p *check.Pass, v check.Value, field manifest.Field) (reported bool) {
	outer := v.Path.Parent()
	if v.Type() != values.Object || v.Path.Key() == "" || outer.Key() == "" {
		return false
	}
	section := outer.Key() + "." + v.Path.Key()
	to := outer.Parent().Child(section)
	move := fix.Change("Make it a section of its own", values.MoveTo(v.Path, to))
	if _, found := p.Try(move.Changes...).Find(func(d manifest.FieldDiff) bool { return d.NowText("[" + section + "]") }); !found {
		return false
	}
	p.Report(v, "sections do not nest, so the template prints %s as map[...] in %s; name the section %s", v.Name(), field, phrase.Key(to)).
		AtKey().Severity(finding.Warning).LandsIn(field).Suggest(move)
	return true
}
