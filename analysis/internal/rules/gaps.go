package rules

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
)

// gaps says what cannot be checked, and why.
func (e *exam) gaps() {
	var absent *subject.NotDownloadedError
	switch {
	case errors.As(e.Trouble, &absent):
		e.unchecked(missingChart, absent.Error()+", so these values are not checked against it; run: valuesls fetch").Fetchable = true
	case e.Trouble != nil:
		e.unchecked(ChartError, oneLine(e.Trouble.Error(), 300)).Severity = Warning
	case e.Chart != nil:
		e.missingDependencies()
		e.unusableSchemas()
	case e.Release.ID.Declared.File == "":
		e.unchecked(noChart, "no chart is known for this file, so only its YAML is checked; name one in a first line such as: # valuesls: chart=../charts/web")
	default:
		e.unchecked(noChart, "the chart of this release cannot be worked out, so only the YAML of its values is checked")
	}
}

// unchecked records that the analysis is partial, and returns the finding for further details.
func (e *exam) unchecked(rule, message string) *Finding {
	e.findings = append(e.findings, Finding{Rule: rule, Severity: Information, Message: message, Partial: true})
	return &e.findings[len(e.findings)-1]
}

func (e *exam) missingDependencies() {
	for _, missing := range e.Chart.Missing {
		command, fetchable := "helm dependency update "+filepath.Base(filepath.Dir(missing.Declarer)), missing.Fetchable()
		if fetchable {
			command += " (or: valuesls fetch)"
		}
		f := e.unchecked(missingDependency, fmt.Sprintf("the dependency %s is missing, so what needs it is not checked; run: %s",
			strings.TrimSpace(missing.Name+" "+missing.Version), command))
		f.Fetchable, f.Related = fetchable, []Related{{source.Span{File: missing.Declarer}, "it is declared here"}}
	}
}

func (e *exam) unusableSchemas() {
	for _, s := range e.Schemas {
		switch {
		case s.DocsOnly:
		case s.Err != nil:
			e.unchecked(uncheckedSchema, fmt.Sprintf("a schema of %s is not applied: %s", s.Part.Helm.Name(), oneLine(s.Err.Error(), 300)))
		case len(s.Unresolved) > 0:
			address, more := strings.TrimPrefix(s.Unresolved[0], "file:///"), ""
			if len(s.Unresolved) > 1 {
				more = fmt.Sprintf(" and %d more", len(s.Unresolved)-1)
			}
			f := e.unchecked(uncheckedSchema, fmt.Sprintf("the schema of %s refers to %s%s, so those parts of it are not applied", s.Part.Helm.Name(), address, more))
			f.Related = []Related{{source.Span{File: s.Path}, "the schema"}}
			if f.Fetchable = schema.Remote(address); f.Fetchable {
				f.Message += "; run: valuesls fetch"
			}
		}
	}
}
