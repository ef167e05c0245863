package analysis

import (
	"context"
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxLandings keeps a value that reaches every object, such as a common label, readable.
const maxLandings = 12

func (s *Snapshot) addLandings(ctx context.Context, in *instance.Instance, path values.Path, v *Value) error {
	diagnosis, err := s.checked.Tracer().Diagnose(ctx, in, nil, nil)
	if err != nil {
		return err
	}
	landing, err := diagnosis.Baseline.Land(ctx, path, in.Effective(path))
	for _, field := range mostTelling(landing.Fields) {
		var about kube.Field
		if isWholeObject := len(field.Path) == 0; !isWholeObject && !field.IsData() {
			about, _ = field.Describe()
		}
		if v.Type == "" && in.PassesThrough(path) {
			v.Type = typeText(about.Types)
		}
		l := Landing{Object: render.RevealUnknown(field.Object.Title(), phrase.NotKnown), Field: field.Path.String(), Doc: about.Doc(), When: condition(landing.Given)}
		if read, ok := in.ReadFor(path, field.Object.File); ok {
			l.Template = locationOf(in.SpanOf(read.Site))
		}
		v.Landings = append(v.Landings, l)
	}
	return err
}

// mostTelling puts a field of its own before a place in some embedded file.
func mostTelling(fields []manifest.Field) []manifest.Field {
	var own, embedded []manifest.Field
	for _, field := range fields {
		if field.IsData() {
			embedded = append(embedded, field)
		} else {
			own = append(own, field)
		}
	}
	return append(own, embedded...)[:min(len(fields), maxLandings)]
}

func condition(given []values.Change) string {
	if len(given) == 0 {
		return ""
	}
	var switches []string
	for _, change := range given {
		switches = append(switches, fmt.Sprintf("%s is %s", change.Path, phrase.Brief(change.Value)))
	}
	return "if " + strings.Join(switches, " and ")
}
