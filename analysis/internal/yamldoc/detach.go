package yamldoc

import (
	"errors"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A value that is reached through an alias or a merge key has no text of its own. It
// gets one before it is changed, so that the anchor and its other users stay as they are.

// firstRepeated returns the first node along path that repeats an anchored one, or nil.
func (e *editor) firstRepeated(path values.Path) *values.Node {
	n := e.root
	for _, step := range path {
		if n = n.Child(step); n == nil || n.Origin != nil {
			return n
		}
	}
	return nil
}

// detach gives every value along path a text of its own. No value changes.
func (e *editor) detach(path values.Path) error {
	for range path {
		n := e.firstRepeated(path)
		if n == nil {
			break
		}
		var err error
		if !n.Merged && isMap(n) && len(n.Children) > 0 {
			err = e.aliasToMergeKey(n)
		} else {
			err = e.replaceRepeated(n, asWritten(n))
		}
		if err != nil {
			return err
		}
	}
	if e.firstRepeated(path) != nil {
		return errChangesOthers
	}
	return nil
}

// aliasToMergeKey lets the alias of a map take entries of its own:
//
//	b: *x    becomes    b:
//	                      <<: *x
func (e *editor) aliasToMergeKey(n *values.Node) error {
	at := e.refs[n]
	alias := at.entry().value
	merge := "<<: " + slice(e.text, alias.Range)
	switch {
	case !at.owner.isBlock():
		return e.write(at, alias, valueText{head: "{" + merge + "}"})
	case at.owner.kind == listElement:
		return e.write(at, alias, valueText{head: merge})
	}
	return e.write(at, alias, valueText{below: []string{spaces(e.style.step) + merge}})
}

// replaceRepeated writes v in the place of an alias, or in an entry that overrides the one from a merge key.
// The parent of n must have a text of its own.
func (e *editor) replaceRepeated(n *values.Node, v any) error {
	if !n.Merged {
		return e.overwrite(n, v)
	}
	if slices.ContainsFunc(n.Replaced, func(earlier *values.Node) bool { return !earlier.Merged }) {
		return errors.New(`the key is also set above "<<"`)
	}
	owner := e.valueElement(n.Parent)
	key := n.Step
	if n.KeyStyle == values.Plain && isWord(n.KeyText) {
		key = verbatim(n.KeyText) // only "on" overrides "on": beside "true", Helm keeps either by chance
	}
	return e.add(entryRef{owner, len(owner.entries) - 1}, key, v)
}

// asWritten returns the value of n, in which numbers and booleans keep their spelling, as 0755 does.
func asWritten(n *values.Node) any {
	switch n.Value.(type) {
	case values.Map:
		table := values.Map{}
		for _, child := range n.Children {
			table[child.Step.(string)] = asWritten(child)
		}
		return table
	case []any:
		list := make([]any, len(n.Children))
		for i, child := range n.Children {
			list[i] = asWritten(child)
		}
		return list
	case float64, bool:
		if n.Style == values.Plain {
			return verbatim(n.Text)
		}
	}
	return n.Value
}

// detachKey gives the entry at path a key of its own, which can be renamed or removed. Its value may stay an alias.
func (e *editor) detachKey(path values.Path) error {
	if len(path) == 0 || e.firstRepeated(path) == nil {
		return nil
	}
	if err := e.detach(path.Parent()); err != nil {
		return err
	}
	if n := e.root.Find(path); n == nil || !n.Merged {
		return nil
	}
	return e.expandMergeKey(path.Parent())
}

// expandMergeKey replaces the "<<" of the map at path by the entries that it supplies, as it cannot leave one out.
func (e *editor) expandMergeKey(path values.Path) error {
	for _, child := range e.root.Find(path).Children {
		if !child.Merged {
			continue
		}
		if err := e.replaceRepeated(e.root.Find(path.Child(child.Step)), asWritten(child)); err != nil {
			return err
		}
	}
	n := e.root.Find(path)
	owner := e.valueElement(n)
	i := slices.IndexFunc(owner.entries, func(item entry) bool { return item.key.Range == n.MergeKey })
	if i < 0 {
		return errChangesOthers
	}
	return e.eraseEntry(entryRef{owner, i}, n.MergeKey)
}
