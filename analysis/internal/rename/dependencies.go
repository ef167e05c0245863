package rename

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

const exportsKey = "exports"

// An imported is an entry of import-values, with its paths from the top chart.
type imported struct{ child, parent values.Path }

func importsOf(c *charts.Chart) (imports []imported) {
	keys := func(dotted any) values.Path {
		return values.Keys(strings.FieldsFunc(fmt.Sprint(dotted), func(r rune) bool { return r == '.' })...)
	}
	for _, part := range c.Parts {
		for _, d := range part.Helm.Metadata.Dependencies {
			sub := part.Prefix.Child(cmp.Or(d.Alias, d.Name))
			for _, entry := range d.ImportValues {
				if pair, ok := entry.(map[string]any); ok {
					imports = append(imports, imported{sub.Child(keys(pair["child"])...), part.Prefix.Child(keys(pair["parent"])...)})
				} else {
					imports = append(imports, imported{sub.Child(exportsKey).Child(keys(entry)...), part.Prefix})
				}
			}
		}
	}
	return imports
}

// isNeverImported reports whether path lies in what a chart imports, but is not among the defaults, which are all that Helm imports.
func isNeverImported(u use, path values.Path) bool {
	isBelow := func(i imported) bool { return len(patterns{path}.below(i.child)) > 0 }
	return slices.ContainsFunc(importsOf(u.Chart), isBelow) && len(patterns{path}.in(u.Defaults.All)) == 0
}

// addDependencies renames the key in the conditions and import-values of each chart's dependencies.
func (p *plan) addDependencies(u use) error {
	for _, part := range u.Chart.Parts {
		paths := u.paths.below(part.Prefix)
		for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
			if _, has := part.Bundle.Files[name]; !has || len(paths) == 0 || len(part.Helm.Metadata.Dependencies) == 0 {
				continue
			}
			file := part.Bundle.PathOf(name)
			text, err := p.Text(file)
			if err != nil {
				return err
			}
			for _, entry := range itemsOf(p.parse(file, text).Documents[0].Root.Child("dependencies")) {
				if err := p.addDependency(file, entry, paths); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func itemsOf(list *values.Node) []*values.Node {
	if list == nil {
		return nil
	}
	return list.Children
}

func (p *plan) addDependency(file string, entry *values.Node, paths patterns) error {
	name := cmp.Or(entry.Child("alias"), entry.Child("name"))
	if name == nil {
		return nil
	}
	inSubchart := paths.below(values.Keys(name.Text))
	err := p.respellInPaths(file, entry.Child("condition"), paths)
	for _, item := range itemsOf(entry.Child("import-values")) {
		switch {
		case len(item.Children) > 0:
			err = cmp.Or(err, p.respellInPaths(file, item.Child("child"), inSubchart), p.respellInPaths(file, item.Child("parent"), paths))
		case inSubchart.match(values.Keys(exportsKey)):
			return errors.New("exports is a name of Helm's own")
		default:
			err = cmp.Or(err, p.respellInPaths(file, item, inSubchart.below(values.Keys(exportsKey))))
		}
	}
	return err
}

var listedPath = lazyregexp.New(`[^\s,'"]+`)

// respellInPaths renames the key in a scalar that lists dotted paths. The scalar may be nil.
func (p *plan) respellInPaths(file string, scalar *values.Node, paths patterns) error {
	if scalar == nil {
		return nil
	}
	text, err := p.Text(file)
	if err != nil {
		return err
	}
	start := scalar.Range.Start
	for _, m := range listedPath.FindAllIndex(text[start:scalar.Range.End], -1) {
		at := source.Span{File: file, Range: source.Range{Start: start + m[0], End: start + m[1]}}
		listed := values.ParsePath(string(text[at.Start:at.End]))
		for n := range listed {
			if paths.named(p.name).cover(listed[:n+1]) {
				return p.taken(listed[:n+1], p.where(at))
			}
		}
		if err := p.respellInPath(at, paths); err != nil {
			return err
		}
	}
	return nil
}
