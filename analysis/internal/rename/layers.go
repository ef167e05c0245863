package rename

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A layer is one of a release's, or the values.yaml of a part of its chart.
type layer struct {
	*release.Layer
	prefix values.Path
}

// layersOf returns the layers of a release, after the defaults of those of its charts that are not packed.
func (p *plan) layersOf(u use) (layers []layer, err error) {
	for _, part := range u.Chart.Parts {
		file := part.Bundle.PathOf("values.yaml")
		if charts.Packed(file) || !p.Files.Exists(file) {
			continue
		}
		releases := p.Links(file).Releases
		if len(releases) == 0 || !releases[0].IsBareChart() {
			return nil, fmt.Errorf("the values.yaml of %s is linked to another chart", part.Helm.Name())
		}
		layers = append(layers, layer{releases[0].Layers[0], part.Prefix})
	}
	for _, l := range u.release.Layers {
		layers = append(layers, layer{Layer: l})
	}
	return layers, nil
}

func (p *plan) addLayers(u use) error {
	for _, part := range u.Chart.Parts[1:] {
		if file := part.Bundle.PathOf("values.yaml"); charts.Packed(file) && len(u.paths.below(part.Prefix).in(part.Helm.Values)) > 0 {
			return checkEditable(p.Snapshot, p.boundary, file)
		}
	}
	if taken := u.paths.named(p.name).in(u.Defaults.All); len(taken) > 0 {
		return p.taken(taken[0], "the values.yaml of "+u.Chart.Helm.Name())
	}
	if len(u.paths) > 0 && len(u.release.Unfollowed) > 0 {
		gap := u.release.Unfollowed[0]
		return fmt.Errorf("a part of the release in %s is not followed (%s), and may set the key", p.where(gap.Span), gap.Name)
	}
	layers, err := p.layersOf(u)
	if err != nil {
		return err
	}
	for _, l := range layers {
		if err := p.checkUnknownTemplates(u, l); err != nil {
			return err
		}
		if paths := u.paths.below(l.prefix); len(paths) > 0 {
			if err := p.addLayer(l.Layer, paths); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *plan) addLayer(l *release.Layer, paths patterns) error {
	if err := p.checkReadable(l, paths); err != nil {
		return err
	}
	if taken := paths.named(p.name).nodes(l.Root); len(taken) > 0 {
		return p.taken(taken[0].Path(), p.where(taken[0].KeySpan()))
	}
	if l.Defaults {
		if err := p.addAnnotations(l.Span().File, paths); err != nil {
			return err
		}
	}
	nodes := paths.nodes(l.Root)
	if len(nodes) == 0 {
		return nil
	}
	if err := checkWritable(l); err != nil {
		return err
	}
	if isRepeatedAsOne(l.Root, nodes) {
		return p.respellKeys(nodes)
	}
	var changes []values.Change
	for _, n := range nodes {
		changes = append(changes, values.MoveTo(n.Path(), n.Path().Parent().Child(p.name)))
	}
	edits, err := l.Edits(changes...)
	if err != nil {
		return fmt.Errorf("%s cannot be edited: %w", p.where(nodes[0].KeySpan()), err)
	}
	for file, own := range edits {
		for _, e := range own {
			if err := p.edit(file, e); err != nil {
				return err
			}
		}
	}
	return nil
}

// isRepeatedAsOne reports whether aliases repeat some of the keys, but nowhere else than at the others.
// The anchored text can then be renamed, where a layer's editor would give each its own.
func isRepeatedAsOne(root *values.Node, nodes []*values.Node) bool {
	spans := map[source.Span]bool{}
	for _, n := range nodes {
		spans[n.KeySpan()] = true
	}
	repeats := 0
	for n := range root.All() {
		if spans[n.KeySpan()] {
			repeats++
		}
	}
	return len(spans) < len(nodes) && repeats == len(nodes)
}

func (p *plan) respellKeys(nodes []*values.Node) error {
	for _, n := range nodes {
		if err := p.respell(n.KeySpan()); err != nil {
			return err
		}
	}
	return nil
}

// checkReadable refuses a layer that may set the key out of sight.
func (p *plan) checkReadable(l *release.Layer, paths patterns) error {
	switch {
	case l.Syntax != nil:
		return fmt.Errorf("%s has a syntax error", p.where(source.Span{File: l.Root.File, Range: l.Syntax.Range}))
	case l.Opaque && len(l.Gaps) > 0:
		return fmt.Errorf("%s cannot be read in full (%s), and may set the key", l.Name, l.Gaps[0].Name)
	case l.Opaque:
		return fmt.Errorf("%s is not at hand, and may set the key", l.Name)
	}
	for _, later := range l.Later {
		if len(paths.nodes(later.Root)) > 0 {
			return fmt.Errorf("%s has the key in a later document, which Helm 3 and Helm 4 read differently", l.Name)
		}
	}
	for _, unknown := range values.UnknownPaths(l.Root.Value) {
		if len(paths.below(unknown)) > 0 {
			return fmt.Errorf("%s gives %s a value that cannot be worked out, and that may hold the key", l.Name, pathText(unknown))
		}
	}
	return nil
}

// checkUnknownTemplates refuses a value that goes to tpl and has the key's name in its text, but cannot be worked out.
func (p *plan) checkUnknownTemplates(u use, l layer) error {
	isTemplated := func(read tmplindex.Read) bool { return read.Use&tmplindex.Templated != 0 }
	for n := range l.Root.All() {
		if !n.IsUnknown() || !slices.ContainsFunc(u.Index().Reads(l.prefix.Child(n.Path()...)), isTemplated) {
			continue
		}
		text, err := p.Text(n.File)
		if err == nil && n.Range.End <= len(text) && bytes.Contains(text[n.Range.Start:n.Range.End], []byte(p.old)) {
			return fmt.Errorf("the value in %s cannot be worked out, and may be a template that reads the key", p.where(n.Span()))
		}
	}
	return nil
}

func checkWritable(l *release.Layer) error {
	switch {
	case l.Editor != nil:
		return nil
	case l.Sensitive:
		return fmt.Errorf("%s has the key and is encrypted, so an edit would make it unreadable", l.Name)
	}
	return fmt.Errorf("%s has the key, and cannot be edited", l.Name)
}

// addAnnotations renames the key in the comments that document it, or a key below it, by its path.
func (p *plan) addAnnotations(file string, paths patterns) error {
	text, err := p.Text(file)
	if err != nil {
		return err
	}
	for _, at := range p.parse(file, text).AnnotatedPaths() {
		if err := p.respellInPath(source.Span{File: file, Range: at}, paths); err != nil {
			return err
		}
	}
	return nil
}
