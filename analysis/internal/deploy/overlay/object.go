package overlay

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Object is a Kubernetes object with the texts that it is made of.
type Object struct {
	Value values.Map
	// Parts come in the order in which they are applied.
	Parts []Part
	// IsBuilt reports that Kustomize has made the value. Otherwise it is as the parts are written.
	IsBuilt bool
}

// Part is a resource, generator, patch, operation of a JSON patch, or target of a replacement.
type Part struct {
	resource.Object
	// pointer is the path that an operation or a replacement writes to, and steps are its keys.
	pointer      *values.Node
	steps        []string
	entries      map[string]Entry  // of a generator
	sources      []resource.Object // where a replacement may take its value from
	copiesSecret bool
	// hidden is all that is set for a step that is not followed.
	hidden *hiddenStep
}

type hiddenStep struct {
	at    source.Span
	cause *values.Cause
}

// Unbuilt returns an object that no kustomization is known to build.
func Unbuilt(s ...resource.Object) *Object {
	o := &Object{Value: values.Map{}}
	for _, written := range s {
		part := Part{Object: written}
		value, _ := written.Node.Value.(values.Map)
		if written.Generated {
			part.entries = listedEntries(written)
			value = values.Map{"kind": written.Kind, "metadata": values.Map{"name": written.Name, "namespace": written.Namespace}}
		}
		o.Value, o.Parts = values.Merge(o.Value, value), append(o.Parts, part)
	}
	return o
}

// HiddenBy returns the object with a further step that is not followed.
func (o *Object) HiddenBy(gap release.Gap) *Object {
	other := *o
	other.Parts = append(slices.Clip(o.Parts), Part{hidden: &hiddenStep{gap.Span, gap.Cause}})
	return &other
}

// Written returns the parts that have a text, from the resource to the last patch.
func (o *Object) Written() []Part {
	return slices.DeleteFunc(slices.Clone(o.Parts), func(p Part) bool { return p.hidden != nil })
}

// Base returns the resource or generator that the object starts from.
func (o *Object) Base() resource.Object { return o.Parts[0].Object }

// HoldsSecret reports whether a replacement may have copied a part of a Secret into the object.
func (o *Object) HoldsSecret() bool {
	return slices.ContainsFunc(o.Parts, func(p Part) bool { return p.copiesSecret })
}

// Files lists the files in which parts of the object are written.
func (o *Object) Files() (paths []string) {
	for _, p := range o.Written() {
		paths = append(paths, p.Text.File)
		for _, file := range p.GeneratorFiles() {
			paths = append(paths, file.Path)
		}
		for _, s := range p.sources {
			paths = append(paths, s.Text.File)
		}
	}
	return paths
}

// IsWhole reports whether the part has the shape of the object, as a resource and a strategic-merge patch do.
func (p Part) IsWhole() bool { return p.pointer == nil && !p.Generated && p.hidden == nil }

// Hidden returns an opaque layer for each thing that may change the object in ways that cannot be seen.
func (o *Object) Hidden(at source.Span) (layers []*release.Layer) {
	for _, p := range o.Parts {
		if p.hidden != nil {
			layers = append(layers, release.UnreadLayer(p.hidden.at, "patches", p.hidden.cause))
		} else {
			layers = append(layers, p.HiddenParts(at)...)
		}
	}
	return layers
}

// leadsTo reports whether the part writes at path or above it. Any index fits any other, as later steps may move an item.
func (p Part) leadsTo(path values.Path) bool {
	return len(p.steps) <= len(path) && slices.EqualFunc(p.steps, path[:len(p.steps)], func(step string, other any) bool {
		return step == other || step == "*" || values.IsIndex(other)
	})
}

// nodesAt returns the nodes of the part that may have ended up at path, the likeliest first.
func (p Part) nodesAt(path values.Path) []*values.Node {
	switch {
	case p.IsWhole():
		return nodesAt(p.Node, path)
	case p.pointer != nil && p.leadsTo(path):
		return nodesAt(p.At("value"), path[len(p.steps):])
	}
	return nil
}

func nodesAt(n *values.Node, path values.Path) []*values.Node {
	switch {
	case n == nil:
		return nil
	case len(path) == 0:
		return []*values.Node{n}
	}
	same := n.Child(path[0])
	found := nodesAt(same, path[1:])
	if values.IsIndex(path[0]) && tool.Is(n, values.Array) {
		for _, item := range n.Children {
			if item != same {
				found = append(found, nodesAt(item, path[1:])...)
			}
		}
	}
	return found
}

// Origin returns where the value at path is written: in the last part that has this
// value there, or else in the last that writes there at all, or else in the base.
func (o *Object) Origin(path values.Path) resource.Object { return o.origin(path, true) }

// keyOrigin is like Origin, but stops at the replacement that names the key.
func (o *Object) keyOrigin(path values.Path) resource.Object { return o.origin(path, false) }

func (o *Object) origin(path values.Path, followsCopies bool) resource.Object {
	value, _ := values.Get(o.Value, path)
	var writer resource.Object
	for _, p := range slices.Backward(o.Parts) {
		for _, n := range p.nodesAt(path) {
			if values.Equal(n.Value, value) {
				return resource.Object{Doc: p.Doc, Node: n}
			}
			writer = cmp.Or(writer, resource.Object{Doc: p.Doc, Node: n})
		}
		if copiesHere := p.pointer != nil && p.At("value") == nil && p.leadsTo(path); copiesHere {
			if from, found := p.sourceOf(path, value); found && (followsCopies || len(path) > len(p.steps)) {
				return from
			}
			return cmp.Or(writer, resource.Object{Doc: p.Doc, Node: p.pointer})
		}
	}
	base := o.Base()
	return cmp.Or(writer, resource.Object{Doc: base.Doc, Node: cmp.Or(base.At("kind"), base.Node)})
}

// Span returns where the value at path is written.
func (o *Object) Span(path values.Path) source.Span {
	origin := o.Origin(path)
	return origin.Span(origin.Node)
}

// Text returns the scalar at path as a text, or nil if there is none.
func (o *Object) Text(path values.Path) *embedded.Text {
	value, _ := values.Get(o.Value, path)
	if value == nil || values.TypeOf(value).Collection() || values.IsUnknown(value) {
		return nil
	}
	origin := o.Origin(path)
	text, isString := value.(string)
	if !isString || origin.Node.Text == text || origin.Node.Value == value {
		return origin.Text.Scalar(origin.Node)
	}
	return origin.Text.Value(text, origin.Node.Range)
}

// Keys lists the keys of a ConfigMap or Secret.
func (o *Object) Keys() []string {
	if !o.IsBuilt && o.Base().Generated {
		return slices.Sorted(maps.Keys(o.Parts[0].entries))
	}
	var keys []string
	for _, field := range []string{"data", "stringData", "binaryData"} {
		table, _ := o.Value[field].(values.Map)
		keys = slices.AppendSeq(keys, maps.Keys(table))
	}
	slices.Sort(keys)
	return keys
}

// Entry returns what a ConfigMap or Secret holds under a key.
func (o *Object) Entry(key string) Entry {
	if !o.IsBuilt && o.Base().Generated {
		return o.Parts[0].entries[key]
	}
	path := values.Keys("stringData", key)
	if _, found := values.Get(o.Value, path); !found {
		path = values.Keys("data", key)
	}
	value, _ := values.Get(o.Value, path)
	content, isString := value.(string)
	if !isString || strings.HasPrefix(content, "ENC[") {
		return Entry{}
	}
	isEncoded := o.Value["kind"] == "Secret" && path[0] == "data"
	if isEncoded {
		decoded, err := base64.StdEncoding.DecodeString(content)
		if err != nil {
			return Entry{}
		}
		content = string(decoded)
	}
	for _, p := range slices.Backward(o.Parts) {
		if e, ok := p.entries[key]; ok && (e.Text == nil || e.Text.String() == content) {
			return e
		}
	}
	origin := o.Origin(path)
	if isEncoded {
		return Entry{Text: origin.Text.Value(content, origin.Node.Range), Holder: origin}
	}
	return Entry{Text: o.Text(path), Holder: origin}
}

// isIndex reports whether a step of a pointer may stand for an item of a list.
func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil || step == "-"
}
