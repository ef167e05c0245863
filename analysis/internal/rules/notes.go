package rules

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Notes turns what a host says of its own syntax into findings.
func Notes(notes []deploy.Note) (findings []Finding) {
	for _, note := range notes {
		f := Finding{Span: note.Place, Rule: note.Rule, Severity: Error, Message: note.Message, Sensitive: note.Sensitive}
		if note.Rule == missingFile {
			f.Severity, f.Partial = Information, true
		} else if note.Warning {
			f.Severity = Warning
		}
		for _, fix := range note.Fixes {
			f.Proposals = append(f.Proposals, Proposal{Title: fix.Title, Edits: map[string][]source.Edit{note.Place.File: fix.Edits}, Respelling: fix.Safe})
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
