package rules

import (
	"cmp"
	"context"

	"github.com/valuesls/valuesls/analysis/internal/subject"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// need is what a check cannot do without.
type need uint8

const (
	textOnly need = iota
	chart
	renders   // of any outcome
	manifests // to experiment on
)

// checks run in order, and the first to report a value keeps it: one mistake gets one finding.
var checks = []struct {
	needs need
	run   func(*exam)
}{
	{textOnly, (*exam).syntax},
	{textOnly, (*exam).gaps},
	{textOnly, (*exam).duplicateKeys},
	{textOnly, (*exam).extraDocuments},
	{textOnly, (*exam).indentedStarts},
	{chart, (*exam).schemas},
	{renders, (*exam).refusals},
	{manifests, (*exam).retypedKeys},
	{renders, (*exam).unreadKeys},
	{manifests, (*exam).mergeKeys},
	{manifests, (*exam).nulls},
	{manifests, (*exam).printedCollections},
	{manifests, (*exam).encodedText},
	{manifests, (*exam).decimalModes},
	{manifests, (*exam).misformatted},
	{manifests, (*exam).truncated},
	{manifests, (*exam).retypedScalars},
	{manifests, (*exam).vanishedText},
	{manifests, (*exam).truthyStrings},
	{manifests, (*exam).swallowedValues},
	{manifests, (*exam).omittedZeros},
	{manifests, (*exam).lostQuotes},
	{manifests, (*exam).foreignTemplates},
	{manifests, (*exam).literalTemplates},
	{manifests, (*exam).shadowedValues},
	{manifests, (*exam).looseNumbers},
	{manifests, (*exam).bareQuantities},
	{renders, (*exam).unusedDefaults},
}

// Quick returns the findings that need no render.
func Quick(s *subject.Subject) []Finding {
	findings, _ := examine(context.Background(), s, chart)
	return findings
}

// Full returns all findings.
func Full(ctx context.Context, s *subject.Subject) ([]Finding, error) {
	return examine(ctx, s, manifests)
}

func examine(ctx context.Context, s *subject.Subject, allowed need) ([]Finding, error) {
	e := &exam{Subject: s, ctx: ctx, reported: map[*values.Node]bool{}, texts: map[string][]byte{}}
	for _, check := range checks {
		switch {
		case check.needs > allowed, check.needs >= chart && s.Chart == nil:
		case check.needs == manifests && !s.Lab.Rendered():
		default:
			if check.run(e); e.err != nil || ctx.Err() != nil {
				return nil, cmp.Or(e.err, ctx.Err())
			}
		}
	}
	return e.findings, nil
}
