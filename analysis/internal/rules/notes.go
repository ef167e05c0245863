package rules

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Notes turns what a host says of its own syntax into findings.
func Notes(notes []finding.Finding) (findings []Finding) {
	for _, note := range notes {
		f := Finding{Span: note.Span, Rule: note.Code, Severity: Severity(note.Severity), Message: note.Message, Sensitive: note.Sensitive, Partial: note.Partial}
		for _, fix := range note.Suggestions {
			f.Proposals = append(f.Proposals, Proposal{Title: fix.Title, Edits: fix.Edits, Respelling: fix.SameValue})
		}
		findings = append(findings, f)
	}
	return findings
}

// Settings reports the rule codes that do not exist, if path is the file of the settings.
func Settings(path string, settings *config.Config) (findings []Finding) {
	if path != settings.Path {
		return nil
	}
	var codes []string
	for _, page := range Pages() {
		codes = append(codes, page.Code)
	}
	for _, named := range settings.RuleNames {
		if slices.Contains(codes, named.Code) {
			continue
		}
		f := Finding{Span: source.Span{File: path, Range: named.Range}, Rule: invalidConfig, Severity: Warning, Message: fmt.Sprintf("there is no rule %s", named.Code)}
		for _, near := range resembling(named.Code, codes, akin) {
			f.Proposals = append(f.Proposals, Proposal{Title: "Write " + near, Edits: map[string][]source.Edit{path: {{Range: named.Range, Text: near}}}})
		}
		findings = append(findings, f)
	}
	return findings
}
