package helmfile

import (
	"cmp"
	"fmt"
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

func (e entry) readSets(rel *release.Release, secrets []*release.Layer) {
	var (
		items   []*values.Node
		entries []setflag.Entry
	)
	for _, route := range []release.Route{release.Set, release.SetString} {
		for _, item := range tool.Items(e.setting(listOf[route])) {
			if e.hasValue(item) {
				items, entries = append(items, item), append(entries, e.set(item, route))
			} else if tool.Is(item.Child("value"), values.String) {
				e.reportSkipped(item)
			}
		}
	}
	setflag.Append(e.Reader, rel, entries, func(remove []int, changes []values.Change) (source.Edits, error) {
		// Secrets rank between values and set.
		for _, c := range changes {
			if slices.ContainsFunc(secrets, func(l *release.Layer) bool { return l.Opaque || l.Root.Find(c.Path) != nil }) {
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
		return e.doc.Edits(e.node, changes...)
	})
}

// hasValue reports whether helmfile passes a set entry on to Helm.
func (e entry) hasValue(item *values.Node) bool {
	if value, known := e.doc.Lookup(item, "value"); value != "" || !known {
		return true
	}
	return item.Child("file") != nil || len(tool.Items(item, "values")) > 0
}

// pathOf returns the path of a set entry from its release.
func pathOf(item *values.Node) values.Path { return values.Path{item.Parent.Step, item.Step} }

// owns reports whether a set entry is the release's own, and is shared with no other.
func (e entry) owns(item *values.Node) bool {
	return item.Parent.Parent == e.node && item.Origin == nil && item.Parent.Origin == nil
}

func (e entry) set(item *values.Node, route release.Route) setflag.Entry {
	s := setflag.InYAML(e.doc, item, e.Label(listOf[route]), route)
	s.Escape = escape
	if list := item.Child("values"); e.doc.String(item, "value") == "" && list != nil {
		s.At, s.Escape, s.Value = e.doc.Span(list), nil, nil
		s.Cause = cmp.Or(e.doc.WhyUnknown(string(e.doc.Text.Bytes[list.Range.Start:list.Range.End])), unreadKey)
		var texts []string
		for _, n := range list.Children {
			// Some versions pass on 1.50 as written, and others as 1.5.
			if text, known := e.doc.Lookup(n); known && text == fmt.Sprint(n.Value) {
				texts, s.Items = append(texts, escape(text)), append(s.Items, e.doc.Span(n).Range)
			}
		}
		if len(texts) == len(list.Children) {
			s.Value = e.doc.Text.Value("{"+strings.Join(texts, ",")+"}", list.Range)
		}
	}
	s.Rewrite = func(to setflag.Rewrite) (source.Edits, error) {
		switch {
		case to.Value != nil && (*to.Value == "" || item.Child("value") == nil):
			return nil, release.ErrNotEditable
		case to.Route == route:
			return e.doc.Edits(item, to.Changes(nil)...)
		case !e.owns(item):
			return nil, release.ErrNotEditable
		}
		from, target := pathOf(item), values.Path{listOf[to.Route], len(tool.Items(e.node, listOf[to.Route]))}
		if len(item.Parent.Children) == 1 && e.node.Child(target[0]) == nil {
			from, target = from.Parent(), target.Parent()
		}
		return e.doc.Edits(e.node, append(to.Changes(pathOf(item)), values.MoveTo(from, target))...)
	}
	return s
}

// inValues turns changes to the values into changes to the release: in its last inline map, or in a new one.
func (e entry) inValues(changes []values.Change) []values.Change {
	items := tool.Items(e.node, "values")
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

func (e entry) reportSkipped(item *values.Node) {
	found := finding.Finding{
		Code: finding.IgnoredValues, Span: e.doc.Span(item.Child("value")), Severity: finding.Warning,
		Message: "helmfile skips an entry whose value is empty, so this sets nothing: put the empty string in values",
	}
	if path := values.ParsePath(e.doc.String(item, "name")); len(path) > 0 && !path.InList() && e.owns(item) {
		tool.Suggest(&found, finding.Suggestion{Title: "Move it into values"}, func() (source.Edits, error) {
			return e.doc.Edits(e.node, append(e.inValues([]values.Change{values.SetTo(path, "")}), values.Removal(pathOf(item)))...)
		})
	}
	e.Report(found)
}
