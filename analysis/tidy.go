package analysis

import (
	"context"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Tidy returns the edits that remove the keys which only repeat the chart's default,
// after checking that the manifests of every release stay the same.
func (s *Snapshot) Tidy(ctx context.Context, path string) ([]Edit, error) {
	var removals []source.Edit
	for _, layer := range s.layersIn(path) {
		if repeats := layer.repeatedDefaults(); len(repeats) > 0 {
			edits, _ := layer.Edits(repeats...) // a layer that cannot be edited stays as it is
			removals = append(removals, edits[path]...)
		}
	}
	if len(removals) == 0 {
		return nil, nil
	}
	edits := source.Edits{path: removals}
	if same, err := s.fixer.ChangesNothing(ctx, path, edits); !same {
		return nil, err
	}
	return editsOf(edits), nil
}

func (l *sharedLayer) repeatedDefaults() (removals []values.Change) {
	if l.Syntax != nil {
		return nil
	}
	for node := range l.Root.All() {
		isPrinted := len(node.PrintedKeys) > 0
		if !isShared(node) && !isPrinted && l.note(node) == sameAsDefault {
			removals = append(removals, values.Removal(node.Path()))
		}
	}
	return removals
}

// isShared reports whether other places may depend on a node's text.
func isShared(node *values.Node) bool {
	for ; node != nil; node = node.Parent {
		if node.Anchor != "" || node.Origin != nil || len(node.Replaced) > 0 {
			return true
		}
	}
	return false
}
