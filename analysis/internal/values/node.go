package values

import (
	"cmp"
	"iter"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Style says how a key or value is written.
type Style uint8

// The styles.
const (
	// Plain is an unquoted YAML scalar, whose text decides its type, or a block map or list.
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	// Block is a | or > scalar.
	Block
	// Flow is a map in braces or a list in brackets.
	Flow
	// Typed is a scalar whose type is stated: by a YAML tag, or by a deploy tool's own syntax.
	Typed
)

// Cause says why something cannot be worked out. Its texts hold nothing of the user's, so a summary can count by it.
type Cause struct {
	Name string // a singular noun phrase, such as "Terraform variable"
	Cure string // what would get it checked, such as "give the variable a default"; "" if nothing would
	// Encrypted reports that it is hidden on purpose, which does not make a file partly checked.
	Encrypted bool
}

// Node is a value as the user wrote it: what Helm receives, and where it stands.
// The tree has the shape of the values, so aliases and merge keys are expanded.
type Node struct {
	Parent   *Node
	Children []*Node // of a map or list, in the order written

	// File holds Range. KeyFile holds KeyRange where that is another file, as
	// when a Terraform module names the key and its caller gives the value.
	File, KeyFile string

	Step     any    // the key as Helm reads it (string), or the list index (int); nil for the root
	KeyText  string // the key as written, without quotes
	KeyStyle Style
	KeyRange source.Range // with quotes; empty for a list item

	Value any    // what Helm receives, children included; [Unknown] where that cannot be worked out
	Cause *Cause // why the value is unknown, or nil
	Text  string // a scalar as written, without quotes
	Style Style
	Range source.Range // the value with its quotes, without anchor or tag; empty after "key:"
	// TypedAt is the place that decides the type if the value is written elsewhere, as "${port}" does in a template. It may be zero.
	TypedAt source.Span
	// Sensitive reports a scalar that the deploy tool holds secret, in a layer that is not.
	Sensitive bool
	// PrintedKeys are the keys in a deploy tool's data that a template has printed into the scalar. Their names may show it to be secret.
	PrintedKeys []string

	// Anchor is the name of the anchor that this node defines.
	Anchor string
	// Origin is the node that this one repeats through an alias or merge key, or
	// nil. Range and Children then point into the anchored text, and so does
	// KeyRange unless the key is written here, as in "key: *alias".
	Origin *Node
	// Aliased reports that an alias repeats this node.
	Aliased bool
	// ReadElsewhere reports that something other than the release's chart may read the key, such as the app of apps that passes it on.
	ReadElsewhere bool
	// Merged reports that a merge key (<<) brought this entry into its map.
	Merged bool
	// MergeKey is the range of this map's << key, if it has one.
	MergeKey source.Range
	// Replaced lists the entries with the same key that this one beat: earlier
	// duplicates, entries that a merge key offered, or entries that a later merge key overwrote.
	Replaced []*Node

	// Comment is the comment lines right above the entry, and LineComment the one beside it, without their "#".
	Comment, LineComment string
}

// IsUnknown reports whether the value cannot be worked out, as that of ${var}. Such a node has no text and no children.
func (n *Node) IsUnknown() bool { return IsUnknown(n.Value) }

// SetUnknown makes the value unknown, while the tree is built.
func (n *Node) SetUnknown(cause *Cause) { n.Value, n.Cause = Unknown{}, cause }

// Span returns where the value is written.
func (n *Node) Span() source.Span { return source.Span{File: n.File, Range: n.Range} }

// KeySpan returns where the key is written.
func (n *Node) KeySpan() source.Span {
	return source.Span{File: cmp.Or(n.KeyFile, n.File), Range: n.KeyRange}
}

// Path returns the path from the root to n.
func (n *Node) Path() Path {
	var p Path
	for ; n.Parent != nil; n = n.Parent {
		p = append(p, n.Step)
	}
	slices.Reverse(p)
	return p
}

// Child returns the child with the given key or index, or nil. n may be nil.
func (n *Node) Child(step any) *Node {
	if n == nil {
		return nil
	}
	i, isIndex := step.(int)
	if isInRange := isIndex && i >= 0 && i < len(n.Children); isInRange && n.Children[i].Step == step {
		return n.Children[i]
	}
	for _, child := range n.Children {
		if child.Step == step {
			return child
		}
	}
	return nil
}

// Find returns the node at p below n, or nil. n may be nil.
func (n *Node) Find(p Path) *Node {
	for _, step := range p {
		n = n.Child(step)
	}
	return n
}

// All yields every node below n, parents first. n may be nil.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	for _, child := range n.Children {
		if !yield(child) || !child.walk(yield) {
			return false
		}
	}
	return true
}
