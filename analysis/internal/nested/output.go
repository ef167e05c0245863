package nested

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// output is what those templates of a parent print that the deploy tools' readers need.
type output struct {
	parent *instance.Instance
	// values are those that it was rendered with, the chart's defaults included.
	values values.Map
	// isIncomplete reports that values which cannot be seen may change it.
	isIncomplete bool

	text      []byte // empty if the parent has no children
	templates []part
}

// part is the output of one template.
type part struct {
	name string
	source.Range
}

func renderOutput(ctx context.Context, tracer *trace.Tracer, in *instance.Instance) (*output, error) {
	out := &output{parent: in, isIncomplete: in.Release.HasOpaqueLayer() || in.HasSyntaxError()}
	// Stand-ins show where the unknown values land, if the templates can do with them.
	user, only := withPlaceholdersUnknown(in), sufficientTemplates(in)
	result, err := tracer.Output(ctx, in, user, only)
	if err == nil && result.Failure != nil && values.HoldsUnknown(user) {
		user, out.isIncomplete = in.Values, true
		result, err = tracer.Output(ctx, in, user, only)
	}
	if err != nil || result.Failure != nil {
		return out, err // Checking the parent reports a failure.
	}
	out.values = values.Merge(in.Defaults.All, user)
	out.text, out.templates = join(result.Files, neededTemplates(in.Chart, result.Files))
	return out, nil
}

// sufficientTemplates lists the templates that print Applications, which spares rendering the rest. It returns
// nil if others may be needed: for a helper that prints one, for an Application among the values, or for Flux.
func sufficientTemplates(in *instance.Instance) (names []string) {
	for path, value := range values.All(in.Values) {
		if text, _ := value.(string); path.Key() == "apiVersion" && deploy.NamesReleaseGroup([]byte(text)) {
			return nil
		}
	}
	for _, part := range in.Chart.Parts {
		for _, t := range part.Helm.Templates {
			if !deploy.DeclaresReleases(t.Data) {
				continue
			}
			if isHelper := strings.HasPrefix(filepath.Base(t.Name), "_"); isHelper || deploy.NamesFlux(t.Data) {
				return nil
			}
			names = append(names, part.Name+"/"+t.Name)
		}
	}
	return names
}

// emptyDefault is why a value is unknown that the author of an app of apps has left for others to set.
var emptyDefault = &values.Cause{Name: "empty default that an app of apps passes on", Cure: "list the chart's values files under releases in .valuesls.yaml"}

// withPlaceholdersUnknown returns the parent's values with all that are unknown. In a chart that no
// release gives values to, those include the empty ones that the templates take as they come:
//
//	environment:    # printed into values-{{ .Values.environment }}.yaml
func withPlaceholdersUnknown(in *instance.Instance) values.Map {
	user := in.Release.Values(in.Target.Helm)
	if !in.Release.IsBareChart() {
		return user
	}
	var changes []values.Change
	for path, value := range values.All(user) {
		if (value == nil || value == "") && in.Uses(path)&^tmplindex.Printed == 0 {
			changes = append(changes, values.SetTo(path, values.Unknown{}))
		}
	}
	return values.Apply(user, changes...)
}

// neededTemplates lists the templates that print releases, and those with objects that the releases may refer to.
func neededTemplates(chart *charts.Chart, printed map[string]string) []string {
	var declaring, others []string
	for _, name := range slices.Sorted(maps.Keys(printed)) {
		switch text := []byte(printed[name]); {
		case isReadFromValues(chart, name):
		case deploy.DeclaresReleases(text):
			declaring = append(declaring, name)
		case deploy.ServesReleases(text):
			others = append(others, name)
		}
	}
	hasFlux := slices.ContainsFunc(declaring, func(name string) bool { return deploy.NamesFlux([]byte(printed[name])) })
	if hasFlux {
		return append(declaring, others...)
	}
	return declaring
}

func isReadFromValues(chart *charts.Chart, template string) bool {
	return slices.ContainsFunc(chart.Parts, func(p *charts.Part) bool {
		return deploy.IsReadFromValues(p.Helm.Name(), p.Helm.Metadata.Home) && strings.HasPrefix(template, p.Name+"/templates/")
	})
}

// join makes one YAML stream of the templates' output, with a hole for each stand-in of an unknown value.
func join(printed map[string]string, names []string) (text []byte, parts []part) {
	for _, name := range names {
		start := len(text)
		text = append(text, "---\n"+render.RevealUnknown(printed[name], embedded.AnyHole)+"\n"...)
		parts = append(parts, part{name, source.Range{Start: start, End: len(text)}})
	}
	return text, parts
}

func (o *output) templateNames() (names []string) {
	for _, t := range o.templates {
		names = append(names, t.name)
	}
	return names
}
