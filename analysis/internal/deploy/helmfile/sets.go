package helmfile

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	listOf = map[release.Route]string{release.Set: "set", release.SetString: "setString"}
	escape = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace
)

// readSets adds the layers of --set and then --set-string. aboveValues are the layers between the release's values and these.
func (e *entry) readSets(rel *release.Release, args args, aboveValues []*release.Layer) {
	var (
		items   []node // zero for an entry of the args
		entries []setflag.Entry
	)
	for _, route := range []release.Route{release.Set, release.SetString} {
		for _, item := range e.setItems(route) {
			if hasValue(item) {
				items, entries = append(items, item), append(entries, e.set(item, route))
			} else if tool.Is(item.Child("value"), values.String) {
				e.reportSkipped(item)
			}
		}
		items, entries = append(items, make([]node, len(args.sets[route]))...), append(entries, args.sets[route]...)
	}
	below := len(rel.Layers)
	setflag.Append(e.Reader, rel, entries, func(remove []int, changes []values.Change) (source.Edits, error) {
		for _, c := range changes {
			if slices.ContainsFunc(aboveValues, func(l *release.Layer) bool { return l.Opaque || l.Root.Find(c.Path) != nil }) {
				return nil, release.ErrNotEditable
			}
		}
		changes = e.inValues(changes)
		for _, i := range remove {
			if !e.owns(items[i]) {
				return nil, release.ErrNotEditable
			}
			changes = append(changes, values.Removal(pathOf(items[i])))
		}
		return e.node.doc.Edits(e.node.Node, changes...)
	})
	for i, l := range rel.Layers[below:] {
		if items[i].exists() {
			items[i].doc.TraceSet(l, items[i].Child("value"))
		}
	}
}

func (e *entry) setItems(route release.Route) (items []node) {
	if route == release.Set {
		for _, item := range e.items("setTemplate") {
			items = append(items, item.renderedIn(e.own))
		}
	}
	return append(items, e.items(listOf[route])...)
}

// hasValue reports whether helmfile passes a set entry on to Helm.
func hasValue(item node) bool {
	if value, known := item.at("value").lookup(); value != "" || !known {
		return true
	}
	return item.at("file").exists() || len(item.at("values").items()) > 0
}

// pathOf returns the path of a set entry from its release.
func pathOf(item node) values.Path { return values.Path{item.Parent.Step, item.Step} }

// owns reports whether a set entry may move within the release: it is the release's own, is shared with no other, and is no template.
func (e *entry) owns(item node) bool {
	if !item.exists() || item.Parent.Parent != e.node.Node {
		return false
	}
	return item.Origin == nil && item.Parent.Origin == nil && item.Parent.Step != "setTemplate"
}

func (e *entry) set(item node, route release.Route) setflag.Entry {
	doc := item.doc
	s := setflag.InYAML(doc.Doc, item.Node, item.Parent.KeyText+" in "+filepath.Base(doc.Text.File), route)
	s.Escape = escape
	if file := item.at("file").text(); file != "" {
		e.DependOn(release.Resolve(e.Dir(), file))
	}
	if list := item.at("values"); item.at("value").text() == "" && list.exists() {
		s.At, s.Escape, s.Value = list.span(), nil, nil
		s.Cause = cmp.Or(doc.WhyUnknown(string(doc.Text.Bytes[list.Range.Start:list.Range.End])), unreadKey)
		var texts []string
		for _, n := range list.children() {
			// Some versions pass on 1.50 as written, and others as 1.5.
			if text, known := n.lookup(); known && n.Text == fmt.Sprint(n.Value) {
				texts, s.Items = append(texts, escape(text)), append(s.Items, n.span())
			}
		}
		if len(texts) == len(list.Children) {
			s.Value = doc.Text.Value("{"+strings.Join(texts, ",")+"}", list.Range)
		}
	}
	s.Rewrite = func(to setflag.Rewrite) (source.Edits, error) {
		switch {
		case to.Value != nil && (*to.Value == "" || item.Child("value") == nil):
			return nil, release.ErrNotEditable
		case to.Route == route:
			return doc.Edits(item.Node, to.Changes(nil)...)
		case !e.owns(item):
			return nil, release.ErrNotEditable
		}
		from, target := pathOf(item), values.Path{listOf[to.Route], len(e.node.at(listOf[to.Route]).items())}
		if len(item.Parent.Children) == 1 && e.node.Child(target[0]) == nil {
			from, target = from.Parent(), target.Parent()
		}
		return doc.Edits(e.node.Node, append(to.Changes(pathOf(item)), values.MoveTo(from, target))...)
	}
	return s
}

// inValues turns changes to the values into changes to the release: in its last inline map, or in a new one.
func (e *entry) inValues(changes []values.Change) []values.Change {
	items := tool.Items(e.node.Node, "values")
	last := len(items) - 1
	switch {
	case len(changes) == 0:
		return nil
	case last >= 0 && isUnsharedMap(items[last]):
		return setflag.Below(values.Path{"values", last}, changes)
	}
	return []values.Change{values.SetTo(values.Path{"values", len(items)}, values.Apply(nil, changes...))}
}

// isUnsharedMap reports whether n is a map that is neither an alias nor the anchor of one.
func isUnsharedMap(n *values.Node) bool {
	return tool.Is(n, values.Object) && n.Origin == nil && !n.Aliased
}

func (e *entry) reportSkipped(item node) {
	// "value: '{{ .Values.host }}'" may well be meant to set nothing in some environments.
	if at := item.at("value").span(); bytes.Contains(e.files[at.File][at.Start:at.End], []byte("{{")) {
		return
	}
	found := finding.Finding{
		Code: finding.IgnoredValues, Span: item.at("value").span(), Severity: finding.Warning,
		Message: "helmfile skips an entry whose value is empty, so this sets nothing: put the empty string in values",
	}
	if path := values.ParsePath(item.at("name").text()); len(path) > 0 && !path.InList() && e.owns(item) {
		tool.Suggest(&found, finding.Suggestion{Title: "Move it into values"}, func() (source.Edits, error) {
			return item.doc.Edits(e.node.Node, append(e.inValues([]values.Change{values.SetTo(path, "")}), values.Removal(pathOf(item)))...)
		})
	}
	e.Report(found)
}
