package gitops

import (
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/deploy/sets"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// environmentVariable matches what Argo CD expands in a parameter.
var environmentVariable = regexp.MustCompile(`\$\$|\$\w+|\$\{[^}]*\}`)

// readParameters adds the layers of --set, then --set-string, then --set-file.
func (r reader) readParameters(rel *release.Release, from stack) {
	o := from.holder("helm", "parameters")
	var plain, forced []*values.Node
	for _, item := range host.Items(o.node, "helm", "parameters") {
		if host.IsTrue(item, "forceString") {
			forced = append(forced, item)
		} else {
			plain = append(plain, item)
		}
	}
	items := slices.Concat(plain, forced)
	var entries []sets.Entry
	for _, item := range items {
		entries = append(entries, r.parameter(o, item))
	}
	files := from.holder("helm", "fileParameters")
	for _, item := range host.Items(files.node, "helm", "fileParameters") {
		entries = append(entries, sets.InYAML(files.Doc, item, files.label("fileParameters"), release.SetString))
	}
	sets.Append(r.Reader, rel, entries, func(remove []int, changes []values.Change) (source.Edits, error) {
		var removals []values.Change
		for _, i := range remove {
			if i >= len(items) || len(from) > 1 {
				return nil, release.ErrNotEditable
			}
			removals = append(removals, values.Removal(values.Path{"parameters", items[i].Step}))
		}
		return o.lift(removals, changes)
	})
}

func (r reader) parameter(o object, item *values.Node) sets.Entry {
	route := release.Set
	if host.IsTrue(item, "forceString") {
		route = release.SetString
	}
	e := sets.InYAML(o.Doc, item, o.label("parameters"), route)
	e.Escape = escapeParameter
	if force := item.Child("forceString"); force != nil && !host.Is(force, values.Boolean) {
		e.Value = nil
	}
	if e.Value != nil {
		e.Value = e.Value.Mask(environmentVariable)
	}
	if value := item.Child("value"); host.Is(value, values.Boolean) || value != nil && values.TypeOf(value.Value).Numeric() {
		note := finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: o.Place(value), Message: "Argo CD takes a parameter's value as a string, and refuses this: put it in quotes"}
		host.Suggest(&note, finding.Suggestion{Title: "Quote the value", SameValue: true}, func() (source.Edits, error) { return o.Edits(item, values.SetTo(values.Keys("value"), value.Text)) })
		r.Report(note)
		e.Value = nil
	}
	e.Rewrite = func(to sets.Rewrite) (source.Edits, error) {
		changes := to.Changes(nil)
		if to.Route == release.SetString && route != to.Route {
			changes = append(changes, values.SetTo(values.Keys("forceString"), true))
		} else if route != to.Route {
			changes = append(changes, values.Removal(values.Keys("forceString")))
		}
		return o.Edits(item, changes...)
	}
	return e
}

// escapeParameter expands variables, and escapes commas unless the value is a list in braces.
func escapeParameter(value string) string {
	value = environmentVariable.ReplaceAllString(value, "")
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}

// lift removes parameters, and makes changes to the inline values that count.
func (o object) lift(removals, changes []values.Change) (source.Edits, error) {
	text, table := o.inline()
	if table != nil || text == nil || len(changes) == 0 {
		return o.Edits(o.at("helm"), append(sets.Below(values.Keys("valuesObject"), changes), removals...)...)
	}
	if !host.Is(text, values.String) {
		return nil, release.ErrNotEditable
	}
	added, err := o.Embedded(text).Layer("").Edits(changes...)
	if err != nil {
		return nil, err
	}
	removed, err := o.Edits(o.at("helm"), removals...)
	return source.Edits{o.Text.File: slices.Concat(added[o.Text.File], removed[o.Text.File])}, err
}
