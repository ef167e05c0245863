package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// fields holds a reader for each setting of a map.
type fields map[string]func(*values.Node)

// fields reads a map, and reports its unknown and missing settings.
func (p parser) fields(n *values.Node, known fields, required ...string) {
	if !p.isMap(n) {
		return
	}
	for _, child := range n.Children {
		if read, ok := known[child.KeyText]; ok {
			read(child)
			continue
		}
		names := slices.Sorted(maps.Keys(known))
		meant := nearest(child.KeyText, names)
		advice := "the settings here are " + strings.Join(names, ", ")
		if meant != "" {
			advice = "did you mean " + meant + "?"
			required = slices.DeleteFunc(required, func(name string) bool { return name == meant })
		}
		p.report(child.KeyRange, finding.Warning, fmt.Sprintf("%s is not a setting: %s", child.KeyText, advice), meant)
	}
	for _, name := range required {
		if n.Child(name) == nil {
			p.reject(n, "%s needs %q", nameOf(n), name)
		}
	}
}

func (p parser) isMap(n *values.Node) bool {
	_, ok := n.Value.(values.Map)
	if !ok && (n.Value != nil || values.IsIndex(n.Step)) {
		p.reject(n, "%s must be a map", nameOf(n))
	}
	return ok
}

// each turns a reader of items into a reader of their list.
func (p parser) each(read func(*values.Node)) func(*values.Node) {
	return func(n *values.Node) {
		if _, ok := n.Value.([]any); !ok && n.Value != nil {
			p.reject(n, "%s must be a list", nameOf(n))
			return
		}
		for _, item := range n.Children {
			read(item)
		}
	}
}

// text returns n if it is a scalar with some text, and otherwise reports it.
func (p parser) text(n *values.Node) *values.Node {
	if n.Value == nil || values.TypeOf(n.Value).Collection() || n.Text == "" {
		p.reject(n, "%s must be a string", nameOf(n))
		return nil
	}
	return n
}

func (p parser) texts(n *values.Node) []*values.Node {
	var texts []*values.Node
	p.each(func(item *values.Node) {
		if p.text(item) != nil {
			texts = append(texts, item)
		}
	})(n)
	return texts
}

func (p parser) into(target *string) func(*values.Node) {
	return func(n *values.Node) {
		if p.text(n) != nil {
			*target = n.Text
		}
	}
}

// reject reports a setting that does not count.
func (p parser) reject(n *values.Node, format string, args ...any) {
	p.report(rangeOf(n), finding.Error, fmt.Sprintf(format, args...), "")
}

// report adds a finding. meant is the text that was probably meant in its place, or "".
func (p parser) report(at source.Range, severity finding.Severity, message, meant string) {
	f := finding.Finding{Span: source.Span{File: p.Path, Range: at}, Code: finding.InvalidConfig, Severity: severity, Message: message}
	if meant != "" {
		f.Suggestions = []finding.Suggestion{{Title: "Write " + meant, Edits: source.Edits{p.Path: {{Range: at, Text: meant}}}}}
	}
	p.Findings = append(p.Findings, f)
}

// rangeOf returns where a finding about n goes: on a scalar itself, and otherwise on its key.
func rangeOf(n *values.Node) source.Range {
	isScalar := !n.Range.Empty() && len(n.Children) == 0
	if isScalar || n.KeyRange.Empty() {
		return n.Range
	}
	return n.KeyRange
}

func nameOf(n *values.Node) string {
	if n.Parent == nil {
		return FileName
	}
	return n.Path().String()
}

// nearest returns the choice that word is a misspelling or the beginning of, or "".
func nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, least := "", min(3, len(word)/2+1)
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(choice))
		if len(word) > 2 && strings.HasPrefix(choice, word) {
			distance = 1
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	return best
}
