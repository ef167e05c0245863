package tmplindex

import (
	"slices"
	"strings"
)

// selectFiles evaluates a method of .Files that takes a name or a glob.
func (in *interp) selectFiles(receiver value, c invocation) value {
	name, isGlob := c.arg(0), c.name == "Glob"
	in.consume(name, Printed, c.name)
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
