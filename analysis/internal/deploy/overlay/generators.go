package overlay

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Entry is what a ConfigMap or Secret holds under a key.
type Entry struct {
	// Text is nil if it cannot be read.
	Text *embedded.Text
	// File is set if a generator takes the text from a file.
	File *tool.ValuesFile
	// Holder is the object, patch or generator that has the entry.
	Holder resource.Object
}

// listedEntries returns the entries that a generator names in the kustomization itself. Those of files have no text yet.
func listedEntries(g resource.Object) map[string]Entry {
	entries := map[string]Entry{}
	for _, literal := range tool.Items(g.Node, "literals") {
		text := g.Text.Scalar(literal)
		if key, value, ok := assignment(text, source.Range{End: len(text.Bytes)}); ok {
			entries[key] = Entry{Text: withoutQuotes(value), Holder: g}
		}
	}
	for _, file := range g.GeneratorFiles() {
		entries[file.Key] = Entry{File: &file.ValuesFile, Holder: g}
	}
	return entries
}

// assignment splits the key=value in a range of text.
func assignment(text *embedded.Text, r source.Range) (key string, value *embedded.Text, ok bool) {
	before, _, ok := bytes.Cut(text.Bytes[r.Start:r.End], []byte("="))
	if !ok {
		return "", nil, false
	}
	return string(bytes.TrimLeft(before, " \t\ufeff")), text.Slice(source.Range{Start: r.Start + len(before) + 1, End: r.End}), true
}

func withoutQuotes(text *embedded.Text) *embedded.Text {
	if n := len(text.Bytes); n > 1 && text.Bytes[0] == text.Bytes[n-1] && bytes.ContainsAny(text.Bytes[:1], `"'`) {
		return text.Slice(source.Range{Start: 1, End: n - 1})
	}
	return text
}

func (l level) addGenerators(k resource.Object) {
	for _, g := range resource.Generators(k.Doc) {
		entries, complete := l.entriesOf(g)
		if !l.admits(step{at: g.Span(g.Node), changes: true, selector: values.Map{"kind": g.Kind, "name": regexp.QuoteMeta(g.Name)}}) {
			continue
		}
		var files []string
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			var content []byte
			if text := entries[key].Text; text != nil {
				content = text.Bytes
			}
			files = append(files, key+"="+l.write(content)) // Kustomize refuses a key with a further "=".
		}
		generator := values.Map{"files": files}
		for _, field := range []string{"name", "namespace", "behavior", "options", "type"} {
			if n := g.At(field); n != nil {
				generator[field] = n.Value
			}
		}
		parts := []Part{{Object: g, entries: entries}}
		// The object to merge with may come from a remote base or a chart, which the copy lacks.
		lacksBase := g.Field("behavior") == "merge" && !l.mayHave(g.Kind, g.Name)
		if !l.mayHave(g.Kind, g.Name) {
			delete(generator, "behavior")
		}
		if lacksBase || !complete {
			parts = append(parts, Part{hidden: &hiddenStep{g.Span(g.Node), unreadPath}})
		}
		l.record(parts[0])
		l.list(g.Node.Parent.KeyText, values.Apply(generator, values.SetTo(values.Keys("options", "annotations", l.mark(parts...)), "true")))
	}
}

// entriesOf returns all the entries of a generator. It reports false if a file of variables cannot be read.
func (l level) entriesOf(g resource.Object) (entries map[string]Entry, complete bool) {
	entries, complete = listedEntries(g), true
	for key, e := range entries {
		if e.File == nil {
			continue
		}
		// The release that takes values from a missing file reports it.
		if text, err := l.read(e.File.Path); err == nil {
			e.Text = embedded.Whole(e.File.Path, text)
			entries[key] = e
		}
	}
	for _, listed := range listedIn(g, "envs") {
		path, text, ok := l.listedText(listed)
		if complete = complete && ok; !ok {
			continue
		}
		whole, start := embedded.Whole(path, text), 0
		for line := range bytes.Lines(text) {
			key, value, ok := assignment(whole, source.Range{Start: start, End: start + len(bytes.TrimRight(line, "\r\n"))})
			if ok && key != "" && key[0] != '#' {
				entries[key] = Entry{Text: value, Holder: g}
			}
			start += len(line)
		}
	}
	return entries, complete
}
