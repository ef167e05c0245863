package analysis

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// templateCursor is a word in an action of a chart's template.
type templateCursor struct {
	tmplindex.Cursor
	snapshot *Snapshot
	word     Location
	text     []byte
}

func (s *Snapshot) cursorInTemplate(at Location) (templateCursor, bool) {
	if s.checked.ChartOfTemplate(at.Path) == "" {
		return templateCursor{}, false
	}
	s.workspace.scan()
	text, _ := s.Text(at.Path) // what cannot be read has no action
	cursor, ok := tmplindex.CursorAt(text, at.Start)
	return templateCursor{cursor, s, locate(at.Path, cursor.Word), text}, ok
}

// load returns the chart in which the template has the given text, or nil.
func (c templateCursor) load(text []byte) *instance.Instance {
	files := c.snapshot.checked.Snapshot
	if text != nil && !bytes.Equal(text, c.text) {
		files = c.snapshot.workspace.loader.Snapshot(files.Files.With(c.word.Path, text))
	}
	return files.LoadAroundTemplate(c.word.Path)
}

// keys returns the keys that the word stands for, those that the chart declares first.
func (c templateCursor) keys(in *instance.Instance) (paths []values.Path) {
	var mentions []tmplindex.Mention
	for _, name := range in.NamesOf(c.word.Path) {
		mentions = append(mentions, in.Index().MentionsAt(name, in.HelmOffset(c.word.Path, c.word.Start))...)
	}
	for _, isWeak := range []func(tmplindex.Mention) bool{
		func(m tmplindex.Mention) bool { return m.Guessed },
		func(m tmplindex.Mention) bool { return !in.Declares(exampleOf(in, m.Path)) && m.Copied },
		func(m tmplindex.Mention) bool {
			return !in.Declares(exampleOf(in, m.Path)) && isGlobalOfSubchart(m.Path)
		},
	} {
		if strong := slices.DeleteFunc(slices.Clone(mentions), isWeak); len(strong) > 0 {
			mentions = strong
		}
	}
	var undeclared []values.Path
	for _, m := range mentions {
		switch {
		case slices.ContainsFunc(slices.Concat(paths, undeclared), m.Path.Equal):
		case in.Declares(exampleOf(in, m.Path)):
			paths = append(paths, m.Path)
		default:
			undeclared = append(undeclared, m.Path)
		}
	}
	return append(paths, undeclared...)
}

func isGlobalOfSubchart(path values.Path) bool { return slices.Index(path, "global") > 0 }

// examplesOf puts each key of a map in the defaults, or else the first item of a list, in the place of [tmplindex.Any].
func examplesOf(in *instance.Instance, pattern values.Path) (paths []values.Path) {
	const mostKeys = 50
	i := slices.Index(pattern, tmplindex.Any)
	if i < 0 {
		return []values.Path{pattern}
	}
	def, _ := in.Default(pattern[:i])
	table, _ := def.(values.Map)
	if len(table) == 0 {
		return examplesOf(in, slices.Concat(pattern[:i], values.Path{0}, pattern[i+1:]))
	}
	for _, key := range slices.Sorted(maps.Keys(table))[:min(len(table), mostKeys)] {
		paths = append(paths, examplesOf(in, slices.Concat(pattern[:i], values.Path{key}, pattern[i+1:]))...)
	}
	return paths
}

// exampleOf returns the first example that the chart declares, or else the first.
func exampleOf(in *instance.Instance, pattern values.Path) values.Path {
	examples := examplesOf(in, pattern)
	return examples[max(slices.IndexFunc(examples, in.Declares), 0)]
}

// explain describes the key, helper or built-in object that the word names. It returns nil for any other word.
func (c templateCursor) explain(ctx context.Context, landings bool) (*Value, error) {
	if c.Kind == tmplindex.FunctionWord || c.Word.Empty() {
		return nil, nil
	}
	if c.Kind == tmplindex.HelperWord {
		return c.explainHelper(), nil
	}
	in := c.load(c.Repaired())
	if in == nil {
		return nil, nil
	}
	keys := c.keys(in)
	if len(keys) == 0 {
		return c.explainBuiltin(), nil
	}
	path := exampleOf(in, keys[0])
	v := describe(in, path)
	v.Location, v.Definitions, v.Reads = c.word, nil, c.mentionsOf(keys)
	for i, key := range keys {
		v.Definitions = append(v.Definitions, definitionsOf(in, exampleOf(in, key))...)
		if i > 0 {
			v.OtherKeys = append(v.OtherKeys, exampleOf(in, key).String())
		}
	}
	// What a repaired template renders is not what its author means.
	if landings && bytes.Equal(c.Repaired(), c.text) {
		return v, c.snapshot.addLandings(ctx, in, path, v)
	}
	return v, nil
}

// mentionsOf returns the places in the chart's files that name one of the keys, which all have the same name.
func (c templateCursor) mentionsOf(keys []values.Path) (found []Location) {
	in := c.load(nil)
	if in == nil {
		return nil
	}
	for _, m := range in.Index().MentionsOf(c.Text()) {
		isOfKey := slices.ContainsFunc(keys, func(key values.Path) bool { return tmplindex.Matches(key, m.Path) })
		if !isOfKey || m.Site.File == "" || m.Path.Key() == "" {
			continue
		}
		if at := locationOf(in.SpanOf(m.Site)); !slices.Contains(found, at) {
			found = append(found, at)
		}
	}
	return found
}

// definitionsOf returns the key in each values.yaml that has it, or else in the schemas.
func definitionsOf(in *instance.Instance, path values.Path) (found []Location) {
	spans := in.DefaultSpans(path)
	if len(spans) == 0 {
		spans = in.Definitions(path)
	}
	for _, span := range spans {
		found = append(found, locationOf(span))
	}
	return found
}

func (c templateCursor) explainHelper() *Value {
	in := c.load(nil)
	if in == nil {
		return nil
	}
	helper := in.Index().Helper(c.Text())
	if len(helper.Definitions) == 0 {
		return nil
	}
	locations := func(sites []tmplindex.Site) (found []Location) {
		for _, site := range sites {
			found = append(found, locationOf(in.SpanOf(site)))
		}
		return found
	}
	return &Value{
		Location: c.word, Key: c.Text(), Type: "named template", Doc: helper.Doc,
		Definitions: locations(helper.Definitions), Reads: locations(helper.Calls),
	}
}

func (c templateCursor) explainBuiltin() *Value {
	if c.Kind != tmplindex.FieldWord {
		return nil
	}
	if doc := builtins[c.Receiver][c.Text()]; doc != "" && c.Receiver != "" {
		return &Value{Location: c.word, Key: "." + c.Receiver + "." + c.Text(), Doc: doc}
	}
	if doc := builtins[""][c.Text()]; doc != "" {
		return &Value{Location: c.word, Key: "." + c.Text(), Doc: doc}
	}
	return nil
}

// completeInTemplate returns the keys, helpers or functions that fit in an action of a template. Elsewhere it returns nil.
func (s *Snapshot) completeInTemplate(at Location) (completions []Completion) {
	c, ok := s.cursorInTemplate(at)
	if !ok {
		return nil
	}
	if c.Kind == tmplindex.FunctionWord {
		if c.Word.Empty() {
			return nil
		}
		return c.completions(tmplindex.Functions(), nil)
	}
	in := c.load(c.Marked())
	switch {
	case in == nil:
		return nil
	case c.Kind == tmplindex.HelperWord:
		return c.completions(slices.DeleteFunc(in.Index().Helpers(), tmplindex.IsCursor), nil)
	}
	for _, name := range in.NamesOf(at.Path) {
		parents, keys := in.Index().KeysAtCursor(name)
		if fields, isBuiltin := builtins[c.Receiver]; isBuiltin && c.Receiver != "" && len(parents) == 0 {
			return c.completions(slices.Sorted(maps.Keys(fields)), fields)
		}
		for _, parent := range parents {
			for _, example := range examplesOf(in, parent) {
				completions = append(completions, c.keysBelow(in, example)...)
			}
		}
		completions = append(completions, c.completions(keys, builtins[""])...)
	}
	slices.SortStableFunc(completions, func(a, b Completion) int { return cmp.Compare(a.Label, b.Label) })
	return slices.CompactFunc(completions, func(a, b Completion) bool { return a.Label == b.Label })
}

// completions offers those of the names that can be written at the cursor.
func (c templateCursor) completions(names []string, docs map[string]string) (completions []Completion) {
	for _, name := range names {
		if c.canWrite(name) {
			completions = append(completions, Completion{Label: name, Doc: docs[name], Edit: Edit{c.word, name}})
		}
	}
	return completions
}

func (c templateCursor) canWrite(name string) bool {
	if c.Kind == tmplindex.FieldWord {
		return tmplindex.CanBeField(name)
	}
	return !strings.ContainsAny(name, "\"`\\\r\n")
}

func (c templateCursor) keysBelow(in *instance.Instance, parent values.Path) (completions []Completion) {
	commented, _ := in.Commented(parent).(values.Map)
	for _, item := range c.completions(slices.AppendSeq(in.Keys(parent), maps.Keys(commented)), nil) {
		if tmplindex.IsCursor(item.Label) {
			continue
		}
		path := parent.Child(item.Label)
		about := in.About(path)
		item.Detail, item.Doc = typeText(about.Types), about.Doc
		if def, ok := in.Default(path); ok && !values.TypeOf(def).Collection() && !path.InList() {
			item.Detail = strings.TrimSpace(item.Detail + " = " + brief(in, path, def))
		}
		completions = append(completions, item)
	}
	return completions
}
