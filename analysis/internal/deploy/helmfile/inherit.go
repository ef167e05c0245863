package helmfile

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxInherited is how many templates one release may inherit, directly or not.
const maxInherited = 100

var (
	unseenTemplate   = &values.Cause{Name: "helmfile template that is not at hand"}
	tooManyInherited = &values.Cause{Name: fmt.Sprintf("release that inherits more than %d templates", maxInherited)}
)

// spec is a release, or a template that it inherits.
type spec struct {
	node
	// except lists the keys that are not inherited.
	except []string
}

// inheritAll lists the templates of the release and then the release itself, from the lowest to the highest.
func (e *entry) inheritAll() {
	own, defaults := e.node.at("inherit").items(), e.field("defaultInherit")
	names := defaults.items()
	if tool.Is(defaults.Node, values.String) {
		names = []node{defaults}
	}
	for _, name := range names {
		if !slices.ContainsFunc(own, func(n node) bool { return n.at("template").text() == name.text() }) {
			e.inheritTemplate(name, nil, nil)
		}
	}
	e.inherit(spec{node: e.node}, nil)
}

// inherit adds a spec after all that it inherits. chain names the templates that led to it.
func (e *entry) inherit(from spec, chain []string) {
	list := from.at("inherit")
	items := list.items()
	if tool.Is(list.Node, values.Object) { // the older form
		items = []node{list}
	}
	for _, item := range items {
		except := slices.Clip(from.except)
		for _, key := range item.at("except").items() {
			except = append(except, key.text())
		}
		e.inheritTemplate(item.at("template"), except, chain)
	}
	e.specs = append(e.specs, from)
}

func (e *entry) inheritTemplate(name node, except, chain []string) {
	if !name.isSet() {
		return
	}
	template := e.field("templates", name.text())
	hide := func(cause *values.Cause) { e.hidden = append(e.hidden, release.Gap{Span: name.span(), Cause: cause}) }
	switch e.inheritedCount++; {
	case slices.Contains(chain, name.text()):
		e.reportRefused(name.span(), "this template inherits from itself, so helmfile cannot load the release")
		hide(tool.WrongShape)
	case e.inheritedCount > maxInherited:
		hide(tooManyInherited)
	case template.exists():
		e.inherit(spec{template, except}, append(slices.Clip(chain), name.text()))
	case e.declaresTemplate(name.text()): // It is empty.
	case name.text() == "" || e.hidesParts() || !e.isPathCertain():
		hide(unseenTemplate)
	default:
		e.reportRefused(name.span(), "no template has this name, so helmfile cannot load the release")
		hide(unseenTemplate)
	}
}

func (s *state) declaresTemplate(name string) bool {
	return slices.ContainsFunc(slices.Concat(s.parts...), func(root node) bool { return root.at("templates", name).exists() })
}

// all returns a key of each spec that passes it on, from the lowest to the highest.
func (e *entry) all(key string) (nodes []node) {
	for _, s := range e.specs {
		if n := s.at(key); n.isSet() && !slices.Contains(s.except, key) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// setting returns a key of the release, or else of the last template to set it.
func (e *entry) setting(key string) node {
	if all := e.all(key); len(all) > 0 {
		return all[len(all)-1]
	}
	return node{}
}

// items returns those of a list, to which each spec adds its own.
func (e *entry) items(key string) (items []node) {
	for _, list := range e.all(key) {
		items = append(items, list.items()...)
	}
	return items
}
