package setflag

import (
	"reflect"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// assignment is what an entry assigns, while changes are made to it.
type assignment struct {
	path    values.Path
	value   any
	unknown bool
	// valueChanged reports that a change has touched the value.
	valueChanged bool
}

// edits makes changes to entry i: in place if its syntax allows, and otherwise by moving it into the YAML values.
func (l *list) edits(i int, changes []values.Change) (source.Edits, error) {
	layer := l.layers[i]
	leaf := layer.Root.Find(layer.Assigns)
	result := []assignment{{path: layer.Assigns, value: leaf.Value, unknown: leaf.IsUnknown()}}
	for _, c := range changes {
		var ok bool
		if result, ok = change(result, c); !ok {
			return nil, release.ErrNotEditable
		}
	}
	if len(result) == 1 {
		if edits, err := l.rewrite(i, result[0]); err == nil {
			return edits, nil
		}
	}
	return l.replaceWithYAML(i, result)
}

// change applies c to the assignments of an entry. It fails if c does not concern them, or cannot be expressed.
func change(before []assignment, c values.Change) (after []assignment, ok bool) {
	if c.Op != values.Set && c.Op != values.Remove && c.Op != values.Move {
		return nil, false
	}
	touched := false
	for _, a := range before {
		switch {
		case len(c.Path) > len(a.path) && c.Path.HasPrefix(a.path):
			movesOut := c.Op == values.Move && !c.To.HasPrefix(a.path)
			if a.unknown || movesOut {
				return nil, false
			}
			a.value, _ = values.Get(values.Apply(values.Apply(nil, values.SetTo(a.path, a.value)), c), a.path)
			a.valueChanged, touched = true, true
			after = append(after, a)
		case !a.path.HasPrefix(c.Path):
			after = append(after, a)
		case c.Op == values.Move:
			a.path, touched = c.To.Child(a.path[len(c.Path):]...), true
			after = append(after, a)
		default:
			touched = c.Op == values.Remove
		}
	}
	if c.Op == values.Set && !touched {
		return append(after, narrowest(c.Path, c.Value)), true
	}
	return after, touched
}

// narrowest goes down through maps of one key, as a set entry can name only a scalar or a list.
func narrowest(path values.Path, value any) assignment {
	if table, ok := value.(values.Map); ok && len(table) == 1 {
		for key, item := range table {
			return narrowest(path.Child(key), item)
		}
	}
	return assignment{path: path, value: value, valueChanged: true}
}

func (l *list) rewrite(i int, a assignment) (source.Edits, error) {
	e := l.entries[i]
	if e.Rewrite == nil || e.Route == release.File {
		return nil, release.ErrNotEditable
	}
	to := Rewrite{Route: e.Route}
	if !a.path.Equal(l.layers[i].Assigns) {
		to.Name = new(formatName(a.path))
		if path, _, _ := parseName(*to.Name); !path.Equal(a.path) {
			return nil, release.ErrNotEditable
		}
	}
	if a.valueChanged {
		text, route, ok := e.format(a.value)
		if !ok {
			return nil, release.ErrNotEditable
		}
		to.Route = route
		if e.Value == nil || text != e.Value.String() {
			to.Value = &text
		}
	}
	return e.Rewrite(to)
}

var (
	backslashEscaper = strings.NewReplacer(`\`, `\\`)
	commaEscaper     = strings.NewReplacer(`\`, `\\`, ",", `\,`)
	valueEscaper     = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`, "}", `\}`)
)

// Escape writes text so that Helm takes all of it as one string.
func Escape(text string) string { return valueEscaper.Replace(text) }

// format finds the plainest text and route by which Helm receives exactly value.
func (e Entry) format(value any) (string, release.Route, bool) {
	switch text, isString := value.(string); e.syntax {
	case jsonSyntax:
		return formatJSON(value), e.Route, true
	case literalSyntax:
		return text, e.Route, isString
	case fileSyntax:
		return "", 0, false
	}
	var candidates []string
	if e.Value != nil && !e.Value.HasHole() {
		candidates = append(candidates, e.Value.String())
	}
	switch value := value.(type) {
	case values.Map:
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			if !values.TypeOf(item).Collection() {
				items[i] = valueEscaper.Replace(scalarText(item))
			}
		}
		candidates = append(candidates, "{"+strings.Join(items, ",")+"}")
	default:
		text := scalarText(value)
		candidates = append(candidates, text, backslashEscaper.Replace(text), commaEscaper.Replace(text), valueEscaper.Replace(text))
	}
	for _, route := range []release.Route{e.Route, release.Set, release.SetString} {
		for _, text := range candidates {
			if got, ok := parseValue(e.escaped(text), route); ok && reflect.DeepEqual(got, value) {
				return text, route, true
			}
		}
	}
	return "", 0, false
}

// replaceWithYAML replaces entry i by YAML values. Those rank below every entry, so
// the entries that it used to override, or that share a list with it, go too.
func (l *list) replaceWithYAML(i int, result []assignment) (source.Edits, error) {
	if l.moveToValues == nil {
		return nil, release.ErrNotEditable
	}
	remove := []int{i}
	var changes []values.Change
	for _, a := range result {
		if !a.valueChanged && a.path.Equal(l.layers[i].Assigns) {
			remove = slices.DeleteFunc(remove, func(j int) bool { return j == i })
			continue
		}
		c, others, ok := l.asYAMLChange(i, a)
		if !ok {
			return nil, release.ErrNotEditable
		}
		changes, remove = append(changes, c), append(remove, others...)
	}
	slices.Sort(remove)
	remove = slices.Compact(remove)
	// A secret must not move to where plans and logs show it.
	if len(changes) > 0 && slices.ContainsFunc(remove, func(j int) bool { return l.entries[j].Sensitive }) {
		return nil, release.ErrNotEditable
	}
	return l.moveToValues(remove, changes)
}

// asYAMLChange returns the change to the YAML values that makes an assignment, and the other entries that must go with it.
func (l *list) asYAMLChange(i int, a assignment) (c values.Change, others []int, ok bool) {
	whole := a.path
	if index := slices.IndexFunc(a.path, values.IsIndex); index >= 0 {
		whole = a.path[:index]
	}
	rest := &release.Release{Layers: slices.Clone(l.below)}
	for j, layer := range l.layers {
		// A later entry still wins after the move, unless it is part of the same list.
		staysOnTop := j > i && !a.path.InList()
		switch {
		case j == i:
		case layer.Opaque && j < i:
			return c, nil, false
		case layer.Opaque || !layer.Assigns.Overlaps(whole) || staysOnTop:
		case !layer.Assigns.HasPrefix(whole) || layer.Span().File != l.layers[i].Span().File:
			return c, nil, false
		default:
			others, rest.Layers = append(others, j), append(rest.Layers, layer)
		}
	}
	if !a.path.InList() {
		return values.SetTo(a.path, a.value), others, !a.unknown
	}
	unknowns, opaque := rest.UnknownPaths(), rest.HasOpaqueLayer()
	value, _ := values.Get(values.Apply(rest.Values(0), values.SetTo(a.path, a.value)), whole)
	return values.SetTo(whole, value), others, !a.unknown && !opaque && !slices.ContainsFunc(unknowns, whole.Overlaps)
}
