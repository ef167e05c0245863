package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/subject"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Value is all that is known of a key. Its strings are plain text, with secrets hidden.
type Value struct {
	Location // of the key, where the file has it
	Key      string
	Doc      string
	Type     string   // such as "string or null"
	Choices  []string // as YAML
	Default  string   // as YAML, cut short; empty if there is none
	Meaning  string   // a quantity spelt out

	Layers      []Setting // lowest first, from the chart's default
	Landings    []Landing
	Reads       []Location // in templates
	Definitions []Location // the default and the schema's entry
}

// Setting is one layer's word on a key.
type Setting struct {
	Location
	Layer, Value string
	Wins         bool
}

// Landing is a field that a value reaches.
type Landing struct {
	Object, Field string
	Doc           string   // of the field
	Template      Location // zero if it is not known
	When          string   // the switches that must be set for it, if any
}

// Explain describes the key at at.Start, or the given key path if there is one, in the first
// release of at.Path that has it. It returns nil if there is none. Only landings need a render.
func (s *Snapshot) Explain(ctx context.Context, at Location, key string, landings bool) (*Value, error) {
	if err := ctx.Err(); err != nil && landings {
		return nil, err
	}
	found := s.find(at.Path)
	for _, release := range found.Releases {
		path, where := values.ParsePath(key), Location{Path: at.Path}
		if key == "" {
			node := nodeAt(release, at)
			if node == nil {
				continue
			}
			path, where = node.Path(), locate(at.Path, node.KeyRange)
			if node.KeyRange.Empty() || node.Range.Contains(at.Start) && len(node.Children) == 0 {
				where = locate(at.Path, node.Range)
			}
		}
		sub := s.load(at.Path, found, release)
		v := describe(sub, path)
		if v.Location = where; len(v.Layers) == 0 && (sub.Chart == nil || !sub.Knows(path) && !sub.PassesThrough(path)) {
			continue
		}
		if landings && sub.Chart != nil {
			return v, land(ctx, sub, path, v)
		}
		return v, nil
	}
	return nil, nil
}

// nodeAt returns the innermost entry whose key or scalar is under the cursor.
func nodeAt(release *model.Release, at Location) (found *values.Node) {
	for _, layer := range release.Layers {
		if layer.Span().File != at.Path {
			continue
		}
		for node := range layer.Root.All() {
			onKey := !node.KeyRange.Empty() && node.KeyRange.Contains(at.Start)
			onValue := len(node.Children) == 0 && !node.Range.Empty() && node.Range.Contains(at.Start)
			if (onKey || onValue) && (found == nil || node.Origin == nil) {
				found = node
			}
		}
	}
	return found
}

const smallBlock = 4

func describe(sub *subject.Subject, path values.Path) *Value {
	v := &Value{Key: path.String()}
	if sub.Chart != nil {
		about := sub.About(path)
		v.Doc, v.Type = about.Doc, typeText(about.Types)
		if v.Doc == "" && len(path) > 1 && sub.Declares(path) {
			// Authors often describe a small block as a whole.
			if parent, _ := sub.Effective(path.Parent()).(values.Map); len(parent) <= smallBlock {
				v.Doc = sub.About(path.Parent()).Doc
			}
		}
		for _, choice := range about.Choices {
			v.Choices = append(v.Choices, subject.Brief(choice))
		}
		for _, place := range sub.Definitions(path) {
			v.Definitions = append(v.Definitions, locationOf(place))
		}
		if def, ok := sub.Default(path); ok && !path.InList() {
			v.Default = sub.Show(path, def)
			place, _ := sub.DefaultPlace(path)
			v.Layers = []Setting{{Location: locationOf(place), Layer: "the chart's default", Value: v.Default}}
		}
		for _, read := range sub.NearestReads(path) {
			if at := locationOf(sub.Place(read.Site)); !slices.Contains(v.Reads, at) {
				v.Reads = append(v.Reads, at)
			}
		}
	}
	for _, layer := range sub.Release.Layers {
		if node := layer.Root.Find(path); node != nil {
			setting := Setting{Location: locate(layer.Span().File, node.KeyRange), Layer: layer.Name, Value: sub.Show(path, node.Value)}
			if node.IsUnknown() {
				setting.Value = "(not known here)"
			}
			v.Layers = append(v.Layers, setting)
		}
	}
	value := sub.Effective(path)
	for i := range v.Layers {
		// Maps merge, so no one layer wins.
		v.Layers[i].Wins = i == len(v.Layers)-1 && values.TypeOf(value) != values.Object
	}
	v.Meaning = sub.Meaning(path, value)
	return v
}

func typeText(types []values.Type) string {
	var names []string
	for _, t := range types {
		if t != values.Null {
			names = append(names, string(t))
		}
	}
	if slices.Contains(types, values.Null) {
		names = append(names, string(values.Null))
	}
	return strings.Join(names, " or ")
}

// maxLandings keeps a value that reaches every object, such as a common label, readable.
const maxLandings = 12

func land(ctx context.Context, sub *subject.Subject, path values.Path, v *Value) error {
	if _, err := sub.Lab.Diagnose(ctx, nil, probe.NoProposals); err != nil {
		return err
	}
	landing, err := sub.Lab.Land(ctx, path, sub.Effective(path))
	var switches []string
	for _, given := range landing.Given {
		switches = append(switches, fmt.Sprintf("%s is %s", given.Path, subject.Brief(given.Value)))
	}
	// A field of its own says more than a place in some embedded file.
	fields := slices.Concat(slices.DeleteFunc(slices.Clone(landing.Fields), probe.Field.Data), slices.DeleteFunc(landing.Fields, func(f probe.Field) bool { return !f.Data() }))
	for _, field := range fields[:min(len(fields), maxLandings)] {
		var about kube.Field
		if !field.Data() {
			about, _ = sub.Lab.Describe(field)
		}
		if v.Type == "" && sub.PassesThrough(path) {
			v.Type = typeText(about.Types)
		}
		l := Landing{Object: sub.Scrub(strings.TrimSpace(field.Object.Kind() + " " + field.Object.Name())), Field: field.Path.String(), Doc: about.Doc}
		if read, ok := sub.ReadFor(path, field.Object.File); ok {
			l.Template = locationOf(sub.Place(read.Site))
		}
		if len(switches) > 0 {
			l.When = "if " + strings.Join(switches, " and ")
		}
		v.Landings = append(v.Landings, l)
	}
	return err
}
