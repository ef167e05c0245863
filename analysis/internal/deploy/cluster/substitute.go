package cluster

import (
	"cmp"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// substituter puts variables into a fresh layer, and moves each value that is one variable to where that is defined.
type substituter struct {
	Scope
	layer *release.Layer
	// variables is nil if they were replaced in the layer's text.
	variables *variables
	// inText holds what was replaced in the text.
	inText substitutions
	// replaced lists the paths of the values and keys that a variable is a part of.
	replaced []values.Path
	// sole holds the values that are one variable and nothing else.
	sole map[*values.Node]substitution
}

// ValuesLayers returns the values of a HelmRelease as layers.
func (s Scope) ValuesLayers(o Object) []*release.Layer {
	layers := o.Layers(s.Reader, o.dialect().Placeholders, "spec", "values")
	for _, l := range layers {
		s.substitute(l, o.variables, o.inPatches)
	}
	return layers
}

func (s Scope) substitute(l *release.Layer, v *variables, inText substitutions) {
	if v == nil && len(inText) == 0 {
		return
	}
	sub := &substituter{Scope: s, layer: l, variables: v, inText: inText, sole: map[*values.Node]substitution{}}
	sub.visit(l.Root)
	release.UpdateValues(l.Root)
	if l.Editor != nil {
		l.Editor = sub.editor(l.Editor)
	}
}

func (s *substituter) visit(n *values.Node) {
	n.Children = slices.DeleteFunc(slices.Clone(n.Children), func(child *values.Node) bool { return !s.replaceKey(child) })
	for _, child := range n.Children {
		s.visit(child)
	}
	if n.Parent == nil || values.TypeOf(n.Value).Collection() {
		return
	}
	written := n.Span()
	for at, made := range s.inText {
		if at.File == written.File && written.Start <= at.Start && at.End <= written.End {
			if at != written {
				made.at, made.expression = source.Span{}, ""
			}
			s.record(n, at, made)
		}
	}
	if text, isString := n.Value.(string); isString && s.variables.applyTo(text) {
		value, made := s.variables.scalar(text)
		n.Value, n.Text, n.Cause = value, made.Text, made.Cause
		if _, isString := value.(string); !isString {
			n.Style = values.Plain
		}
		s.record(n, written, made)
		addChildren(n)
	}
}

// replaceKey reports false for a key that cannot be worked out, and makes the layer opaque.
func (s *substituter) replaceKey(n *values.Node) bool {
	key, isKey := n.Step.(string)
	if !isKey || !s.variables.applyTo(key) {
		return true
	}
	made := s.variables.expand(key)
	if made.Cause != nil || made.IsSecret || n.Parent.Child(made.Text) != nil {
		cause := cmp.Or(made.Cause, tool.Variable.Cause)
		if s.layer.Hides(n.KeySpan(), cause); len(n.Parent.Children) == 1 && n.Parent.Parent != nil {
			n.Parent.SetUnknown(cause) // It would pass for an empty map.
		}
		return false
	}
	n.Step, n.KeyText = made.Text, made.Text
	s.replaced = append(s.replaced, n.Path())
	return true
}

func (s *substituter) record(n *values.Node, expression source.Span, made substitution) {
	s.replaced = append(s.replaced, n.Path())
	s.layer.Sensitive = s.layer.Sensitive || made.IsSecret
	if made.meant != "" {
		s.Report(finding.Finding{
			Code: finding.HostSyntax, Severity: finding.Warning, Span: expression,
			Message: "no variable has this name, so Flux leaves it empty: did you mean " + made.meant + "?",
		})
	}
	if made.expression != "" {
		s.sole[n] = made
	}
	if made.at.File != "" && made.Cause == nil {
		n.KeyFile, n.File, n.Range = n.KeySpan().File, made.at.File, made.at.Range
	}
}

// addChildren gives nodes to the entries of a map or list that a variable has made. They all lie where n does.
func addChildren(n *values.Node) {
	add := func(step, value any) {
		child := &values.Node{Parent: n, Step: step, Value: value, File: n.File, Range: n.Range, Style: values.Typed}
		if key, isKey := step.(string); isKey {
			child.KeyText, child.KeyRange = key, n.Range
		}
		child.Text, _ = value.(string)
		n.Children = append(n.Children, child)
		addChildren(child)
	}
	switch value := n.Value.(type) {
	case values.Map:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(key, value[key])
		}
	case []any:
		for i, item := range value {
			add(i, item)
		}
	}
}
