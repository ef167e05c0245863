package terraform

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// protectLocals keeps the layers and the findings of a release from editing a local that something other than values reads:
//
//	locals { values = { scrape = false } }
//	output "monitoring" { value = local.values }
func (r resource) protectLocals(rel *release.Release, findings []finding.Finding) {
	for _, l := range rel.Layers {
		if edit := l.Editor; edit != nil {
			l.Editor = func(changes ...values.Change) (source.Edits, error) {
				edits, err := edit(changes...)
				if r.changesSharedLocal(edits) {
					return nil, release.ErrNotEditable
				}
				return edits, err
			}
		}
	}
	for i, f := range findings {
		findings[i].Suggestions = slices.DeleteFunc(f.Suggestions, func(s finding.Suggestion) bool { return r.changesSharedLocal(s.Edits) })
	}
}

func (r resource) changesSharedLocal(edits source.Edits) bool {
	isEdited := func(e expression) bool {
		at := spanOf(e.Range())
		return slices.ContainsFunc(edits[at.File], func(edit source.Edit) bool { return edit.Start <= at.End && at.Start <= edit.End })
	}
	for name, e := range r.locals {
		if isEdited(e) && r.hasOtherReader(name, e.Range().Filename, isEdited, map[string]bool{}) {
			return true
		}
	}
	return false
}

// valueAttributes are the attributes and blocks through which a release takes values.
var valueAttributes = []string{"values", plainSet, listSet, sensitiveSet, writeOnlySet}

// hasOtherReader reports whether the changed part of a local reaches anything but the values of the
// releases that are checked with the edited file: this one, and those that the file declares.
func (r resource) hasOtherReader(local, edited string, isChanged func(expression) bool, seen map[string]bool) bool {
	if seen[local] {
		return false
	}
	seen[local] = true
	reads := func(reference hcl.Traversal) bool {
		name, named := stepName(reference, 1)
		if reference.RootName() != "local" || (named && name != local) {
			return false
		}
		part := within(r.locals[local], reference, 2)
		return part == nil || isChanged(part)
	}
	for _, f := range r.configuration() {
		if f.syntaxError != nil {
			return true
		}
		for _, block := range f.body.Blocks {
			isChecked := isRelease(block) && (f.File == edited || r.holds(block))
			for _, name := range readersIn(block.Body, reads) {
				switch {
				case isChecked && slices.Contains(valueAttributes, name):
				case !isLocals(block) || r.hasOtherReader(name, edited, func(expression) bool { return true }, seen):
					return true
				}
			}
		}
	}
	return false
}

// readersIn returns the names of the attributes, and the types of the blocks, that hold a reference which reads accepts.
func readersIn(body *hclsyntax.Body, reads func(hcl.Traversal) bool) []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(body.Attributes)), func(name string) bool {
		return !slices.ContainsFunc(body.Attributes[name].Expr.Variables(), reads)
	})
	for _, b := range body.Blocks {
		switch {
		case len(readersIn(b.Body, reads)) == 0:
		case b.Type == "dynamic" && len(b.Labels) == 1:
			names = append(names, b.Labels[0])
		default:
			names = append(names, b.Type)
		}
	}
	return names
}

// configuration parses all files of the module. Unlike [module.read], it may be called once the release has been read.
func (m *module) configuration() []*file {
	entries, _ := m.Files.ReadDir(m.Dir()) // What cannot be read counts as absent.
	var files []*file
	for _, e := range entries {
		if path := filepath.Join(m.Dir(), e.Name); isConfiguration(path) {
			text, _ := m.Read(path)
			files = append(files, parseFile(m.Parses, path, text))
		}
	}
	return files
}
