package tool

import (
	"bytes"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// tree returns base as the root of values, with ranges in the file and
// placeholders marked. Its gaps are where keys cannot be seen.
func (d *Doc) tree(base *values.Node) (root *values.Node, gaps []release.Gap) {
	if d.needsNoCopy(base) {
		return base, nil
	}
	c := copier{Doc: d, copies: map[*values.Node]*values.Node{}}
	root = c.copy(base, nil)
	root.Step, root.KeyText, root.KeyRange, root.Replaced = nil, "", source.Range{}, nil
	if root.IsUnknown() {
		root.Value, root.Cause = base.Value, nil // A layer with unknown keys is opaque instead.
	}
	for _, n := range c.copies {
		if origin, ok := c.copies[n.Origin]; ok {
			n.Origin = origin
		} else if n.Origin != nil {
			n.Origin = c.inFile(n.Origin) // The anchor lies outside the values.
		}
	}
	for _, line := range d.templatedLinesIn(base) {
		cause := d.causeOfLine(line)
		c.gaps = append(c.gaps, release.Gap{Span: d.Text.Span(d.withoutIndent(line)), Cause: cause})
		if n := c.copies[filledBy(base, line)]; n != nil && n != root {
			n.SetUnknown(cause)
		}
	}
	release.UpdateValues(root)
	return root, c.gaps
}

func (d *Doc) withoutIndent(line source.Range) source.Range {
	line.Start = line.End - len(bytes.TrimLeft(d.Text.Bytes[line.Start:line.End], " \t"))
	return line
}

// needsNoCopy reports whether base is a document of a file that Helm reads as it stands.
func (d *Doc) needsNoCopy(base *values.Node) bool {
	isWholeDocument := base.Parent == nil && d.Text.IsWhole()
	return isWholeDocument && d.changesNothing() && !d.mayHoldEncrypted(base)
}

func (d *Doc) mayHoldEncrypted(n *values.Node) bool {
	text := d.Text.Bytes[n.Range.Start:n.Range.End]
	return IsEncrypted(n) || bytes.Contains(text, []byte(sopsPrefix)) || bytes.Contains(text, []byte(ansibleVaultHeader))
}

// filledBy returns the list, block string or empty value that a templated line may continue, or nil:
//
//	env:
//	  - name: A
//	  {{ toYaml .Values.moreEnv }}
func filledBy(n *values.Node, line source.Range) *values.Node {
	for Is(n, values.Object) {
		var last *values.Node
		for _, child := range n.Children {
			if !child.Merged && startOf(child) < line.Start {
				last = child
			}
		}
		n = last
	}
	if n == nil {
		return nil
	}
	if Is(n, values.Array) || n.Style == values.Block || n.Range.Empty() {
		return n
	}
	return nil
}

// copier makes the nodes of a layer from those of a document.
type copier struct {
	*Doc
	copies map[*values.Node]*values.Node
	gaps   []release.Gap
}

func (c *copier) copy(original, parent *values.Node) *values.Node {
	n := c.inFile(original)
	c.copies[original] = n
	n.Parent, n.Children, n.Replaced = parent, nil, nil
	c.retype(n)
	for _, replaced := range original.Replaced {
		n.Replaced = append(n.Replaced, c.copy(replaced, parent))
	}
	for _, child := range original.Children {
		switch cause := c.whyKeyIsUnknown(child); {
		case child.KeyText == "sops" && IsEncrypted(original):
		case cause != nil:
			c.gaps = append(c.gaps, release.Gap{Span: c.KeySpan(child), Cause: cause})
			// A map that lost its only keys would pass for an empty one.
			if !slices.ContainsFunc(original.Children, c.hasKnownKey) {
				n.SetUnknown(cause)
			}
		default:
			n.Children = append(n.Children, c.copy(child, n))
		}
	}
	return n
}

// inFile returns a shallow copy of a node, with its ranges in the file.
func (c *copier) inFile(original *values.Node) *values.Node {
	n := new(*original)
	n.Range, n.KeyRange, n.MergeKey = c.Text.Range(n.Range), c.optional(n.KeyRange), c.optional(n.MergeKey)
	return n
}

func (c *copier) hasKnownKey(n *values.Node) bool { return c.whyKeyIsUnknown(n) == nil }

func (c *copier) whyKeyIsUnknown(n *values.Node) *values.Cause {
	if c.Patch && strings.HasPrefix(n.KeyText, "$patch") {
		return Patch
	}
	return c.WhyUnknown(n.KeyText)
}

// whyValueIsUnknown returns nil for a value that Helm gets as it is written.
func (c *copier) whyValueIsUnknown(n *values.Node) *values.Cause {
	text, _ := n.Value.(string)
	switch {
	case strings.HasPrefix(text, sopsPrefix):
		return SOPS
	case strings.HasPrefix(text, ansibleVaultHeader):
		return ansibleVault
	case c.Patch && n.Value == nil: // It deletes the key from the patched object.
		return Patch
	case n.Value == nil: // In "a: &${x}", the placeholder may also give the value.
		return c.Text.CauseIn(n.Anchor)
	}
	return c.WhyUnknown(text)
}

// optional maps a range that is zero where there is no such text.
func (c *copier) optional(r source.Range) source.Range {
	if r.Empty() {
		return source.Range{}
	}
	return c.Text.Range(r)
}

// retype gives n the value that the dialect makes of its text.
func (c *copier) retype(n *values.Node) {
	if cause := c.whyValueIsUnknown(n); cause != nil {
		n.SetUnknown(cause)
	}
	c.render(n)
	if embedded.HasHole(n.Anchor) {
		n.Anchor = embedded.ReplaceHoles(n.Anchor, "...")
	}
	if embedded.HasHole(n.Comment + n.LineComment) {
		n.Comment, n.LineComment = "", ""
	}
	if !c.YAML12 {
		return
	}
	if _, isBool := n.Value.(bool); isBool && n.Style == values.Plain && isWord(n.Text) {
		n.Value = n.Text
	}
	keyIsBool := n.Step == "true" || n.Step == "false"
	if keyIsBool && n.KeyStyle == values.Plain && isWord(n.KeyText) {
		n.Step = n.KeyText
	}
}

// render works out the actions in the key and the string of n.
func (c *copier) render(n *values.Node) {
	if text, isString := n.Value.(string); isString && c.rendered(text) != text {
		n.Text = c.rendered(text)
		n.Value = n.Text
	}
	if key := c.rendered(n.KeyText); key != n.KeyText {
		n.Step, n.KeyText = key, key
	}
}

// isWord reports whether a boolean of YAML 1.1 is a mere word to YAML 1.2.
func isWord(text string) bool {
	return !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
}
