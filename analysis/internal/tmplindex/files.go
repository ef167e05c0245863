package tmplindex

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A fileRequest is a name or glob that a template gives to .Files.
type fileRequest struct {
	chart   *unit
	pattern string // has holes for what is not known
	path    path   // of the value that it comes from, if any
}

// selectFiles evaluates a method of .Files that takes a name or a glob.
func (in *interp) selectFiles(receiver value, c invocation) value {
	name, isGlob := c.arg(0), c.name == "Glob"
	in.consume(name, Printed, c.name)
	for _, a := range name.atoms {
		if a.kind != filesKind { // which an earlier request gave
			in.frame.requests = append(in.frame.requests, fileRequest{in.unit, filePattern(a, isGlob), a.path})
		}
	}
	var selected []*file
	for _, a := range receiver.atoms {
		group, ok := a.val.(*fileGroup)
		if !ok {
			continue
		}
		in.spend(len(group.files))
		for _, f := range group.files {
			if mayName(name, f, isGlob) {
				selected = append(selected, f)
			}
		}
	}
	if receiver.only(filesKind) {
		return filesValue(selected)
	}
	return in.join(filesValue(selected), unknown)
}

func mayName(name value, f *file, isGlob bool) bool {
	relative := strings.TrimPrefix(f.name, f.chart.dir+"/")
	return slices.ContainsFunc(name.atoms, func(a atom) bool {
		if group, ok := a.val.(*fileGroup); ok {
			return slices.Contains(group.files, f)
		}
		return matches(filePattern(a, isGlob), relative)
	})
}

// filePattern returns a pattern that matches at least the files that a name or glob does.
func filePattern(name atom, isGlob bool) string {
	text := spellings(single(name))[0]
	if !isGlob {
		return text
	}
	if i := strings.IndexAny(text, `?[{\`); i >= 0 {
		text = text[:i] + hole
	}
	return strings.ReplaceAll(text, "*", hole)
}

// ReadsFile reports whether a template asks .Files for the file that Helm calls name, such as "top/agent.yaml".
// A name that comes from a value, as in `.Files.Get .Values.config`, is looked up in v.
func (x *Index) ReadsFile(name string, v values.Map) bool {
	for _, t := range x.tables {
		if slices.ContainsFunc(t.requests, func(r fileRequest) bool { return r.names(name, v) }) {
			return true
		}
	}
	return false
}

func (r fileRequest) names(file string, v values.Map) bool {
	relative, inChart := strings.CutPrefix(file, r.chart.dir+"/")
	switch {
	case !inChart:
		return false
	case r.pattern != hole:
		return matches(r.pattern, relative)
	}
	return r.path.inValues() && holdsText(v, r.path.steps()[1:], relative)
}

// holdsText reports whether text is one of the values at steps below v.
func holdsText(v any, steps []string, text string) bool {
	if len(steps) == 0 {
		return v == text
	}
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return holdsText(item, steps[1:], text) })
	case values.Map:
		for key, item := range v {
			if onPath := steps[0] == anyStep || steps[0] == key; onPath && holdsText(item, steps[1:], text) {
				return true
			}
		}
	}
	return false
}
