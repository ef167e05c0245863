package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

var (
	githubLevels   = map[analysis.Severity]string{analysis.Error: "error", analysis.Warning: "warning"}
	githubMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub returns the report as annotations for GitHub Actions.
func (r *Report) GitHub() string {
	var b strings.Builder
	for _, d := range r.Diagnostics {
		properties := "title=" + githubProperty.Replace("valuesls "+d.Rule)
		if path, ok := r.inRepository(d.file); ok {
			properties += fmt.Sprintf(",file=%s,line=%d,endLine=%d", githubProperty.Replace(terminal.Escape(path)), d.Start.Line, d.End.Line)
			if d.Start.Line == d.End.Line {
				properties += fmt.Sprintf(",col=%d,endColumn=%d", d.Start.Column, d.End.Column)
			}
		}
		// The log shows only the message, so it repeats the place.
		message := d.startString() + ": " + terminal.Escape(d.Message)
		for _, rel := range d.Related {
			message += "\nsee " + rel.startString() + ": " + terminal.Escape(rel.Message)
		}
		if len(d.AlsoIn) > 0 {
			message += "\n" + d.alsoInNote()
		}
		fmt.Fprintf(&b, "::%s %s::%s\n", cmp.Or(githubLevels[d.severity], "notice"), properties, githubMessage.Replace(message))
	}
	for _, failure := range r.Failures {
		fmt.Fprintf(&b, "::error title=valuesls::%s\n", githubMessage.Replace(terminal.Escape(failure)))
	}
	return b.String() + strings.Join(r.summaryLines(), "\n") + "\n"
}

// inRepository returns the path of a file from the top of the repository.
func (r *Report) inRepository(file string) (string, bool) {
	rel, err := filepath.Rel(r.options.Top, file)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}
