package rules

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Template returns the findings in one of a chart's own template files.
func Template(s *subject.Subject, file string) (findings []Finding) {
	e := &exam{Subject: s}
	for _, use := range s.Index.NumberUses() {
		place := s.Place(use.Site)
		if place.File != file || slices.ContainsFunc(findings, func(f Finding) bool { return f.Span == place }) {
			continue
		}
		works, fails := "a values file", "--set"
		if use.Wants == "int64" {
			works, fails = fails, works
		}
		outcome := "fails"
		if use.Func == "printf" {
			outcome = "prints garbage"
		}
		findings = append(findings, Finding{
			Span: place, Rule: fragileNumber, Severity: Warning, Path: use.Path, Proposals: []Proposal{e.cure(use)},
			Message: fmt.Sprintf("this %s works when %s comes from %s, and %s when it comes from %s: the two give different kinds of number",
				use.Func, name(use.Path), works, outcome, fails),
		})
	}
	return findings
}

func (e *exam) cure(use tmplindex.NumberUse) Proposal {
	place := e.Place(use.Site)
	edits := slices.Clone(use.Fix)
	for i := range edits {
		shift := place.Range.Start - use.Site.Start // by a byte order mark
		edits[i].Range = source.Range{Start: edits[i].Start + shift, End: edits[i].End + shift}
	}
	return Proposal{Title: "Take both kinds of number", Edits: map[string][]source.Edit{place.File: edits}, Respelling: true}
}

// templateCures proposes to mend the chart instead of the value, where the user can edit it.
func (e *exam) templateCures(path values.Path) []Proposal {
	edits := map[string][]source.Edit{}
	for _, use := range e.Index.NumberUses() {
		if !use.Path.Equal(path) {
			continue
		}
		for file, cure := range e.cure(use).Edits {
			if charts.Packed(file) || !e.Boundary.Allows(e.Files, file) {
				return nil
			}
			edits[file] = slices.Compact(source.Sorted(append(edits[file], cure...)))
		}
	}
	if len(edits) == 0 {
		return nil
	}
	return []Proposal{{Title: "Mend the chart's templates, so that they take any kind of number", Edits: edits, LastResort: true}}
}
