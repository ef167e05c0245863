package tmplindex

import (
	"bytes"
	"cmp"
	pathpkg "path"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// maxUnits bounds the charts of a program, whose number aliases multiply at each level.
const maxUnits = 1024

// A program is a chart with its subcharts, as Helm's engine will see it. It does not change once indexed.
type program struct {
	units     []*unit            // parents first
	templates []*file            // those of parents first
	roots     []*file            // the rendered files, by name
	notes     rootSet            // those of them that are NOTES.txt
	defines   map[string][]*file // the files that define each name, the winner first
	broken    []*file            // the templates that do not parse
	// incomplete says that a name may be defined somewhere out of sight.
	incomplete bool
	// memory is what a first run of all files stored, if a second run needed it.
	memory memory
}

// A unit is a chart under one name: a chart with two aliases is two units.
type unit struct {
	dir        string // "top/charts/alias"
	values     path
	parent     *unit
	dependency *chart.Dependency // the parent's entry for it, if any
	manifest   *file             // Chart.yaml
	files      []*file           // those outside templates/ that have actions
	library    bool
	missing    bool
	defaults   map[string]any
	context    *dict
}

// switchable reports whether values decide if the chart's own entry is enabled.
func (u *unit) switchable() bool {
	return u.dependency != nil && (u.dependency.Condition != "" || len(u.dependency.Tags) > 0)
}

func (u *unit) name() string { return pathpkg.Base(u.dir) }

// subcharts returns the path that stands for which entries .Subcharts has.
func (u *unit) subcharts() path { return path("subcharts " + u.dir) }

// presence returns the path that stands for whether u is among its parent's .Subcharts.
func (u *unit) presence() path { return u.parent.subcharts().child(keyStep(u.name())) }

// presentWith reports whether u is loaded whenever other is.
func (u *unit) presentWith(other *unit) bool {
	for ; u != nil && (other == nil || !other.values.within(u.values)); u = u.parent {
		// Nothing renders without the library that it calls, so its switch makes no difference.
		if u.switchable() && !u.library {
			return false
		}
	}
	return true
}

// load returns the program of a chart, as far as that needs no parsing.
func load(c *chart.Chart) *program {
	p := &program{defines: map[string][]*file{}}
	p.add(c, &unit{dir: c.Name(), values: valuesRoot})
	p.roots = slices.DeleteFunc(slices.Clone(p.templates), func(f *file) bool { return isPartial(f.name) })
	slices.SortFunc(p.roots, func(a, b *file) int { return strings.Compare(a.name, b.name) })
	for i, f := range p.roots {
		if strings.HasSuffix(f.name, "NOTES.txt") {
			p.notes = p.notes.union(onlyRoot(i))
		}
	}
	return p
}

// parseTemplates completes the program, and returns the parse of each of its templates.
func (p *program) parseTemplates() map[*file]*Template {
	// Of two definitions, Helm keeps the one in the shallowest file, and then the first by name.
	byPrecedence := slices.SortedFunc(slices.Values(p.templates), func(a, b *file) int {
		return cmp.Or(strings.Count(a.name, "/")-strings.Count(b.name, "/"), strings.Compare(a.name, b.name))
	})
	parsed := make(map[*file]*Template, len(p.templates))
	for _, f := range byPrecedence {
		parsed[f] = Parse(f.text)
		f.outline = parsed[f].Outline
		p.define(f, parsed[f].trees)
	}
	return parsed
}

func (p *program) define(f *file, trees map[string]*parse.Tree) {
	if trees == nil {
		p.broken, p.incomplete = append(p.broken, f), true
	}
	for name, tree := range trees {
		if name = strings.Clone(name); name == mainTree {
			name = f.name
		} else if parse.IsEmptyTree(tree.Root) {
			// An empty definition replaces nothing.
			p.defines[name] = slices.Clip(p.defines[name])
			continue
		}
		p.defines[name] = append(p.defines[name], f)
	}
}

func isPartial(name string) bool { return strings.HasPrefix(pathpkg.Base(name), "_") }

// add fills in u from c, which is nil if the chart is missing.
func (p *program) add(c *chart.Chart, u *unit) {
	p.units = append(p.units, u)
	if c == nil || c.Metadata == nil || len(p.units) > maxUnits {
		u.missing, p.incomplete = true, true
		u.manifest = &file{name: u.dir + "/" + chartutil.ChartfileName}
		u.context = newContext(u, &dict{fixed: true, bases: unknown})
		return
	}
	u.library = strings.EqualFold(c.Metadata.Type, "library")
	u.manifest = manifestOf(c, u)
	if u.parent != nil {
		u.defaults = c.Values
	}
	for _, t := range c.Templates {
		if t != nil && (!u.library || isPartial(t.Name)) {
			p.templates = append(p.templates, &file{name: pathpkg.Join(u.dir, t.Name), text: t.Data, chart: u})
		}
	}
	for _, f := range c.Files {
		if f != nil && bytes.Contains(f.Data, []byte(leftDelim)) {
			u.files = append(u.files, &file{name: pathpkg.Join(u.dir, f.Name), text: f.Data, chart: u})
		}
	}
	subcharts := &dict{fixed: true, bases: refValue(u.subcharts())}
	for _, d := range dependenciesOf(c) {
		sub := &unit{dir: u.dir + "/charts/" + d.name, values: u.values.child(keyStep(d.name)), parent: u, dependency: d.entry}
		p.add(d.chart, sub)
		entry := dictValue(sub.context)
		if sub.switchable() || sub.missing {
			entry = entry.with(atom{kind: ref, path: sub.presence()})
		}
		subcharts.fields = append(subcharts.fields, field{d.name, entry})
	}
	u.context = newContext(u, subcharts)
}

func manifestOf(c *chart.Chart, u *unit) *file {
	manifest := &file{name: u.dir + "/" + chartutil.ChartfileName}
	for _, name := range []string{chartutil.ChartfileName, "requirements.yaml"} {
		if i := slices.IndexFunc(c.Raw, func(f *chart.File) bool { return f != nil && f.Name == name }); i >= 0 {
			manifest = &file{name: u.dir + "/" + name, text: c.Raw[i].Data}
		}
	}
	return manifest
}

// newContext returns the dot of u's templates. What they store in it goes to a path of its own.
func newContext(u *unit, subcharts *dict) *dict {
	template := &dict{fixed: true, fields: []field{{"BasePath", constant(u.dir + "/templates")}}, bases: unknown}
	return &dict{
		fixed: true,
		bases: refValue(path("context " + u.dir)),
		fields: []field{
			{"Values", single(atom{kind: ref, path: u.values, whole: true})},
			{"Release", refValue(releaseRoot)},
			{"Capabilities", unknown},
			{"Template", dictValue(template)},
			{"Files", filesValue(u.files)},
			{"Subcharts", dictValue(subcharts)},
		},
	}
}

type dependency struct {
	name  string
	chart *chart.Chart
	entry *chart.Dependency
}

// dependenciesOf pairs the entries of Chart.yaml with the charts in charts/, as Helm does.
func dependenciesOf(c *chart.Chart) []dependency {
	var found []dependency
	loaded := slices.DeleteFunc(slices.Clone(c.Dependencies()), func(sub *chart.Chart) bool { return sub == nil || sub.Metadata == nil })
	matched := map[*chart.Chart]bool{}
	for _, entry := range c.Metadata.Dependencies {
		if entry == nil {
			continue
		}
		d := dependency{name: cmp.Or(entry.Alias, entry.Name), entry: entry}
		for _, sub := range loaded {
			if sub.Name() == entry.Name && chartutil.IsCompatibleRange(entry.Version, sub.Metadata.Version) {
				d.chart, matched[sub] = cmp.Or(d.chart, sub), true
			}
		}
		found = append(found, d)
	}
	// A chart that fits no entry is rendered all the same, under its own name.
	for _, sub := range loaded {
		if matched[sub] {
			continue
		}
		i := slices.IndexFunc(found, func(d dependency) bool { return d.name == sub.Name() })
		if i < 0 {
			found = append(found, dependency{name: sub.Name(), chart: sub})
		} else if found[i].chart == nil {
			found[i].chart = sub
		}
	}
	return found
}
