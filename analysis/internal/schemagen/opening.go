package schemagen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxOpenings bounds the sets of switches that are tried to make a template print an object.
const maxOpenings = 12

// findOpening returns conditions under which the template prints an object, and whether it found any.
// Every scenario keeps them. The guards of a helper may be those of another template that includes it.
func (e *experiment) findOpening(probes []*probe) ([]condition, bool) {
	ofSubchart := subchartConditions(e.in, e.part)
	candidates := e.likelyOpenings()
	for _, candidate := range candidates[:min(len(candidates), maxOpenings)] {
		opening := appendNew(slices.Clip(ofSubchart), candidate...)
		s := &scenario{probes: required(probes)}
		e.setSwitches(s, opening)
		if out := e.render(s.changes()); !out.failed && len(out.objects) > 0 {
			return opening, true
		}
	}
	return ofSubchart, false
}

// likelyOpenings returns the guards of the template's own reads, those nearest to the defaults first, and then each switch that is off.
func (e *experiment) likelyOpenings() (openings [][]condition) {
	for _, k := range e.shown {
		for _, read := range k.shows {
			if read.Site.File == e.name {
				openings = append(openings, e.guardsOf(read, k.path))
			}
		}
	}
	if !slices.ContainsFunc(openings, e.allHoldByDefault) {
		openings = append(openings, nil)
	}
	unmet := func(conditions []condition) []condition {
		return slices.DeleteFunc(slices.Clone(conditions), e.holdsByDefault)
	}
	// Of those that need the same switches, the shortest is the one around the whole template.
	slices.SortStableFunc(openings, func(a, b []condition) int {
		return cmp.Or(len(unmet(a))-len(unmet(b)), cmp.Compare(titleOf(unmet(a)), titleOf(unmet(b))), len(a)-len(b))
	})
	openings = slices.CompactFunc(openings, func(a, b []condition) bool { return titleOf(unmet(a)) == titleOf(unmet(b)) })
	var switches [][]condition
	for _, k := range e.steering {
		if k.def == false && k.path.Key() == switchKey {
			switches = append(switches, []condition{{path: k.path, test: isTrue}})
		}
	}
	slices.SortStableFunc(switches, func(a, b []condition) int { return len(a[0].path) - len(b[0].path) })
	return append(openings[:min(len(openings), maxOpenings/2)], switches...)
}

func (e *experiment) holdsByDefault(c condition) bool { return c.holds(e.valueAt(nil, c.path)) }

func (e *experiment) allHoldByDefault(conditions []condition) bool {
	return !slices.ContainsFunc(conditions, func(c condition) bool { return !e.holdsByDefault(c) })
}

// required returns the probes of the keys without which a template may not render.
func required(probes []*probe) []*probe {
	return slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool {
		return len(p.forms) == 0 || p.use&tmplindex.Required == 0 || values.Truthy(p.def)
	})
}

// subchartConditions returns conditions under which Helm is sure to install a part of the chart.
func subchartConditions(in *instance.Instance, part *charts.Part) (conditions []condition) {
	for _, parent := range in.Chart.Parts {
		if len(parent.Prefix) >= len(part.Prefix) || !part.Prefix.HasPrefix(parent.Prefix) {
			continue
		}
		for _, d := range parent.Helm.Metadata.Dependencies {
			if cmp.Or(d.Alias, d.Name) == part.Prefix[len(parent.Prefix)] {
				conditions = append(conditions, dependencyConditions(in, parent.Prefix, d.Condition, d.Tags)...)
			}
		}
	}
	return conditions
}

// dependencyConditions follows Helm, for which the first path that holds a boolean decides, and else the tags.
func dependencyConditions(in *instance.Instance, parent values.Path, paths string, tags []string) (conditions []condition) {
	for name := range strings.FieldsFuncSeq(strings.TrimSpace(paths), func(r rune) bool { return r == ',' }) {
		path := slices.Concat(parent, values.Keys(strings.Split(name, ".")...))
		if def, _ := in.Default(path); values.TypeOf(def) == values.Boolean {
			return append(conditions, condition{path, equals, true})
		}
		conditions = append(conditions, condition{path, differs, false})
	}
	for _, tag := range tags {
		conditions = append(conditions, condition{values.Keys("tags", tag), differs, false})
	}
	return conditions
}
