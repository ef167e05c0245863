package argocd

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// environmentVariable matches what Argo CD expands in a parameter.
var environmentVariable = lazyregexp.New(`\$\$|\$\w+|\$\{[^}]*\}`)

// readParameters adds the layers of --set, then --set-string, then --set-file.
func (a application) readParameters(rel *release.Release, from resource.Stack) {
	o := from.Topmost("helm", "parameters")
	var plain, forced []*values.Node
	for _, item := range tool.Items(o.Node, "helm", "parameters") {
		if tool.IsTrue(item, "forceString") {
			forced = append(forced, item)
		} else {
			plain = append(plain, item)
		}
	}
	items := slices.Concat(plain, forced)
	var entries []setflag.Entry
	for _, item := range items {
		entries = append(entries, a.parameter(o, item))
	}
	files := from.Topmost("helm", "fileParameters")
	for _, item := range tool.Items(files.Node, "helm", "fileParameters") {
		entries = append(entries, setflag.InYAML(files.Doc, item, files.Label("fileParameters"), release.SetString))
		if file := tool.RawText(item.Child("path")); file != "" && rel.Chart.Path != "" {
			a.DependOn(release.Resolve(rel.Chart.Path, file))
		}
	}
	first := len(rel.Layers)
	setflag.Append(a.Reader.Reader, rel, entries, func(remove []int, changes []values.Change) (source.Edits, error) {
		var removals []values.Change
		for _, i := range remove {
			if i >= len(items) || len(from) > 1 {
				return nil, release.ErrNotEditable
			}
			removals = append(removals, values.Removal(values.Path{"parameters", items[i].Step}))
		}
		return a.moveToValues(o, removals, changes)
	})
	for i, l := range rel.Layers[first:] {
		if i < len(items) {
			a.doc(o).TraceSet(l, items[i].Child("value"))
		}
	}
}

func (a application) parameter(o resource.Object, item *values.Node) setflag.Entry {
	route := release.Set
	if tool.IsTrue(item, "forceString") {
		route = release.SetString
	}
	e := setflag.InYAML(o.Doc, item, o.Label("parameters"), route)
	e.Escape = escapeParameter
	if force := item.Child("forceString"); force != nil && !tool.Is(force, values.Boolean) {
		e.Value = nil
	}
	if e.Value != nil {
		e.Value = e.Value.Mask(environmentVariable, tool.Variable.Cause)
	}
	if value := item.Child("value"); isBooleanOrNumber(value) {
		found := finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: o.Span(value), Message: "Argo CD takes a parameter's value as a string, and refuses this: put it in quotes"}
		tool.Suggest(&found, finding.Suggestion{Title: "Quote the value", SameValue: true}, func() (source.Edits, error) {
			return a.doc(o).Edits(item, values.SetTo(values.Keys("value"), value.Text))
		})
		a.Report(found)
		e.Value = nil
	}
	e.Rewrite = func(to setflag.Rewrite) (source.Edits, error) {
		changes := to.Changes(nil)
		if to.Route == release.SetString && route != to.Route {
			changes = append(changes, values.SetTo(values.Keys("forceString"), true))
		} else if route != to.Route {
			changes = append(changes, values.Removal(values.Keys("forceString")))
		}
		return a.doc(o).Edits(item, changes...)
	}
	return e
}

func isBooleanOrNumber(n *values.Node) bool {
	return n != nil && (tool.Is(n, values.Boolean) || values.TypeOf(n.Value).Numeric())
}

// escapeParameter expands variables, and escapes commas unless the value is a list in braces.
func escapeParameter(value string) string {
	value = environmentVariable.ReplaceAllString(value, "")
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}

// moveToValues removes parameters, and makes changes to the inline values that count.
func (a application) moveToValues(o resource.Object, removals, changes []values.Change) (source.Edits, error) {
	text, table := inline(o)
	if table != nil || text == nil || len(changes) == 0 {
		if slices.ContainsFunc(changes, writesNull) {
			return nil, release.ErrNotEditable
		}
		return a.doc(o).Edits(o.At("helm"), append(setflag.Below(values.Keys("valuesObject"), changes), removals...)...)
	}
	if !tool.Is(text, values.String) {
		return nil, release.ErrNotEditable
	}
	added, err := a.doc(o).Embedded(text).Layer("").Edits(changes...)
	if err != nil {
		return nil, err
	}
	removed, err := a.doc(o).Edits(o.At("helm"), removals...)
	return source.Edits{o.Text.File: slices.Concat(added[o.Text.File], removed[o.Text.File])}, err
}
