package mask

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Shown returns an object of the render, or an item of a List, with its masks. If those leave no valid YAML, all of it is hidden.
func (m *Manifests) Shown(o manifest.Object) any {
	shown := any(o.Value)
	if len(m.masks[o.File]) > 0 {
		output := m.parse(o.File)
		shown = counterpart(o.Value, output.plain, output.masked)
	}
	// Its content is masked in the text too, but only as far as the positions in that could be worked out.
	if object, isMap := shown.(values.Map); isMap && o.Kind() == "Secret" {
		shown = withDataHidden(object)
	}
	return shown
}

// parsedOutput holds the documents of a template, which may be hundreds.
type parsedOutput struct{ plain, masked []any }

func (m *Manifests) parse(template string) parsedOutput {
	if _, isParsed := m.parsed[template]; !isParsed {
		m.parsed[template] = parsedOutput{documents(m.text[template]), documents(m.masked(template, nil))}
	}
	return m.parsed[template]
}

// documents has nil in the place of each document that is no object.
func documents(output string) (all []any) {
	manifest.Parse("", output).Each("", nil,
		func(o manifest.Object) { all = append(all, o.Whole().Value) },
		func(*manifest.InvalidYAML) { all = append(all, nil) })
	return all
}

func counterpart(object values.Map, plain, masked []any) any {
	if len(plain) != len(masked) {
		return instance.Hidden
	}
	for i, document := range plain {
		if values.Equal(document, object) && masked[i] != nil {
			return masked[i]
		}
		items := itemsOf(document)
		if slices.ContainsFunc(items, func(item any) bool { return values.Equal(item, object) }) {
			return counterpart(object, items, itemsOf(masked[i]))
		}
	}
	return instance.Hidden
}

func itemsOf(list any) []any {
	value, _ := values.Get(list, values.Keys("items"))
	items, _ := value.([]any)
	return items
}

func withDataHidden(secret values.Map) values.Map {
	secret = maps.Clone(secret)
	for _, key := range []string{"data", "stringData"} {
		entries, isMap := secret[key].(values.Map)
		if !isMap {
			continue
		}
		hidden := maps.Clone(entries)
		for name, value := range entries {
			if value != nil && value != "" {
				hidden[name] = instance.Hidden
			}
		}
		secret[key] = hidden
	}
	return secret
}
