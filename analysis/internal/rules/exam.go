package rules

import (
	"context"
	"iter"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// exam is one run of the checks on one release.
type exam struct {
	*subject.Subject
	ctx context.Context
	// err is the first error of an experiment. Later ones then show nothing, and the exam is void.
	err error

	findings []Finding
	reported map[*values.Node]bool
	// setAside holds the changes that get the mistakes found so far out of the way.
	setAside    []values.Change
	experiments int
	inForce     []site
	uncertain   *bool
	texts       map[string][]byte
}

// site is a value where the user wrote it.
type site struct {
	*values.Node
	layer *model.Layer
	path  values.Path
}

// written yields every node of every layer.
func (e *exam) written() iter.Seq[site] {
	return func(yield func(site) bool) {
		for _, layer := range e.Release.Layers {
			for node := range layer.Root.All() {
				if !yield(site{node, layer, node.Path()}) {
					return
				}
			}
		}
	}
}

// effective yields the values that reach the chart and have no finding yet.
func (e *exam) effective() iter.Seq[site] {
	if e.inForce == nil {
		e.inForce = slices.Collect(e.written())
	}
	return func(yield func(site) bool) {
		for _, s := range e.inForce {
			if !s.IsUnknown() && !e.settled(s.Node) && !yield(s) {
				return
			}
		}
	}
}

// wins reports whether no higher layer replaces the value.
func (e *exam) wins(s site) bool {
	if layers := e.Release.Layers; s.layer == layers[len(layers)-1] && len(s.layer.Later) == 0 {
		return true
	}
	_, node := e.Release.Origin(s.path, e.Target.Helm)
	return node == s.Node
}

func (e *exam) settled(node *values.Node) bool {
	for ; node != nil; node = node.Parent {
		if e.reported[node] {
			return true
		}
	}
	return false
}

// siteOf returns where the value at path is written, or else the nearest map around it.
func (e *exam) siteOf(path values.Path) (s site, exact bool) {
	for n := len(path); n > 0; n-- {
		if layer, node := e.Origin(path[:n]); node != nil {
			return site{node, layer, node.Path()}, n == len(path)
		}
	}
	return site{}, false
}

// report records a finding at a range of a value's file, unless the value has one.
func (e *exam) report(s site, at source.Range, f Finding) {
	if e.reported[s.Node] {
		return
	}
	// A finding on a map's key says nothing of the values in it, unless they have no effect.
	e.reported[s.Node] = len(s.Children) == 0 || f.Rule == unreadKey || f.Rule == WrongShape || f.Rule == UnknownField || f.Rule == unusedDefault
	f.Span, f.Layer, f.Path = source.Span{File: s.layer.Span().File, Range: at}, s.layer, s.path
	if f.Sensitive {
		f.Proposals = discreet(f.Proposals) // it lands in a Secret
	}
	f.Sensitive = f.Sensitive || e.showsSecret(s, at)
	e.findings = append(e.findings, f)
}

// textOf returns the text of a layer's file, or nil for a flag.
func (e *exam) textOf(layer *model.Layer) []byte {
	text, ok := e.texts[layer.Span().File]
	if !ok {
		text, _ = e.Files.Read(layer.Span().File)
		e.texts[layer.Span().File] = text
	}
	return text
}

// showsSecret reports whether an excerpt of the finding, or its fix, could show a secret.
func (e *exam) showsSecret(s site, at source.Range) bool {
	secret := func(n *values.Node) bool { return len(n.Children) == 0 && e.Sensitive(n.Path()) }
	if secret(s.Node) || slices.ContainsFunc(slices.Collect(s.All()), secret) {
		return true
	}
	top, line := s.Node, source.LineAt(e.textOf(s.layer), at.Start)
	for top.Parent != nil && top.Parent.Style == values.Flow {
		top = top.Parent
	}
	for n := range top.All() {
		if line.Contains(n.Range.Start) && secret(n) {
			return true
		}
	}
	return false
}

// valueRange is the smallest range that shows a value: its first line, or its key if it has no text.
func (e *exam) valueRange(s site) source.Range {
	at := s.Range
	if at.Empty() {
		return s.keyRange()
	}
	if text := e.textOf(s.layer); text != nil {
		at.End = max(min(at.End, source.LineAt(text, at.Start).End), at.Start)
	}
	return at
}

func (s site) keyRange() source.Range {
	if !s.KeyRange.Empty() {
		return s.KeyRange
	}
	if len(s.Children) > 0 {
		return site{Node: s.Children[0]}.keyRange()
	}
	return s.Range
}

func (e *exam) isUncertain() bool {
	if e.uncertain == nil {
		e.uncertain = new(e.Uncertain())
	}
	return *e.uncertain
}

// maxExperiments bounds the renders that the search for silent mistakes takes.
const maxExperiments = 400

func (e *exam) mayExperiment() bool {
	if e.experiments++; e.experiments == maxExperiments {
		e.unchecked(LimitReached, "too many values look doubtful to try each one; mend the findings so far to have the rest checked")
	}
	return e.err == nil && e.experiments < maxExperiments
}

// effect returns what changes do to the manifests.
func (e *exam) effect(changes ...values.Change) probe.Effect { return e.effectGiven(nil, changes...) }

func (e *exam) effectGiven(given []values.Change, changes ...values.Change) probe.Effect {
	if !e.mayExperiment() {
		return probe.Effect{Failed: true, Refused: true}
	}
	effect, err := e.Lab.EffectGiven(e.ctx, given, changes...)
	e.err = err
	return effect
}

// landings returns the fields that a value reaches as things are.
func (e *exam) landings(s site) (fields []probe.Field) {
	if e.mayExperiment() {
		fields, e.err = e.Lab.LandsNow(e.ctx, s.path, s.Value)
	}
	return fields
}
