package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var uncheckedSchema = &check.Rule{
	Code:      "unchecked-schema",
	Severity:  finding.Information,
	Summary:   "A schema cannot be applied, or refers to one that is not at hand.",
	Doc:       "`valuesls fetch` downloads remote references. valuesls never reads a local file that a schema refers to.",
	Needs:     check.Chart,
	Unchecked: true,
	Release: func(p *check.Pass) {
		for _, s := range slices.Concat(p.Schemas(), p.StoppedSchemas()) {
			switch chart := phrase.Text(s.Part.Helm.Name()); {
			case s.DocsOnly, p.StopsHelm(s):
			case s.Err != nil:
				p.ReportRelease("a schema of %s is not applied: %s", chart, phrase.Error(s.Err)).Unchecked(unusableSchema).Subject(chart)
			case len(s.Unresolved) > 0:
				reportUnresolved(p, chart, s)
			}
		}
	},
}

var (
	unusableSchema = &values.Cause{Name: "schema that cannot be applied"}
	remoteSchema   = &values.Cause{Name: "schema that is not downloaded", Cure: "run valuesls fetch"}
)

func reportUnresolved(p *check.Pass, chart phrase.Text, s instance.Schema) {
	address := strings.TrimPrefix(s.Unresolved[0], "file:///")
	references := check.Msg("%s", phrase.Text(address))
	if more := len(s.Unresolved) - 1; more > 0 {
		references = check.Msg("%s and %d more", references, more)
	}
	message := check.Msg("the schema of %s refers to %s, so those parts of it are not applied", chart, references)
	var d *check.Draft
	if schema.Remote(address) {
		d = p.ReportRelease("%s; run: valuesls fetch", message).Unchecked(remoteSchema).Fetchable()
	} else {
		d = p.ReportRelease("%s", message).Unchecked(unusableSchema)
	}
	d.Subject(chart).See(source.Span{File: s.Path}, "the schema")
}
