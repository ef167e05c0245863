package yamldoc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// ErrSharedAnchor reports a change to an anchored value that an alias outside the edited values repeats.
var ErrSharedAnchor = errors.New("the value has an anchor that is also used outside these values")

var (
	errChangesOthers = errors.New("the change cannot be made without changing other values")
	errAnchorInUse   = errors.New("the change would remove an anchor that an alias still uses")
)

// Edits turns changes into the smallest edits of f.Text that make them. Their
// paths start at base, which is any node of f, or nil for the first root.
//
// A change that leads through an alias or merge key leaves the anchor alone. A change to the
// anchored value itself also reaches its aliases below base; if there is one elsewhere, the
// error is [ErrSharedAnchor]. No comment is lost, unless a removal asks for that.
//
// Unless it replaces a single token, the result has been read back and compared with [values.Apply]. An error
// means that the changes cannot be made cleanly.
func (f *File) Edits(base *values.Node, changes ...values.Change) ([]source.Edit, error) {
	if edit, ok := f.tokenEdit(base, changes); ok {
		return []source.Edit{edit}, nil
	}
	if f.Err != nil {
		return nil, fmt.Errorf("the file cannot be changed until it is valid: %s", f.Err.Message)
	}
	doc, path, ok := f.address(base)
	if !ok {
		return nil, errors.New("the value is not in this file")
	}
	mergesDocuments := slices.ContainsFunc(changes, func(c values.Change) bool { return c.Op == values.MergeDocuments })
	if len(f.parsed) == 1 || mergesDocuments || f.Documents[doc].Marker.Empty() {
		return f.edit(f.newline(), doc, path, changes)
	}
	// A document with its "---" means the same alone, so an edit need not take longer for the others.
	at := f.parsed[doc].span
	edits, err := Reparse(&File{parsed: f.parsed[doc : doc+1]}, f.Text[at.Start:at.End]).edit(f.newline(), 0, path, changes)
	for i, edit := range edits {
		edits[i].Range = shifted(edit.Range, at.Start)
	}
	return edits, err
}

// edit makes changes below a path of one document.
func (f *File) edit(newline string, doc int, path values.Path, changes []values.Change) (_ []source.Edit, err error) {
	// If the result does not read back right, a second attempt keeps less of the original layout.
	for _, conservative := range []bool{false, true} {
		e := &editor{original: f, doc: doc, base: path, newline: newline}
		e.load(f)
		e.style = e.detectStyle()
		e.style.conservative = conservative
		if err = e.run(changes); err == nil {
			changesNothing := func(edit source.Edit) bool { return edit.Text == string(f.Text[edit.Start:edit.End]) }
			return slices.DeleteFunc(e.edits, changesNothing), nil
		}
	}
	return nil, err
}

// address returns the document and path of a node, or of the node that it is a copy of.
func (f *File) address(n *values.Node) (doc int, path values.Path, ok bool) {
	if n == nil {
		return 0, nil, true
	}
	path = n.Path()
	for doc, d := range f.Documents {
		if !f.parsed[doc].span.Contains(n.Range.Start) {
			continue
		}
		if found := d.Root.Find(path); found != nil && found.Range == n.Range {
			return doc, path, true
		}
	}
	for doc, d := range f.Documents {
		for found := range d.Root.All() {
			if found.Range == n.Range {
				return doc, found.Path(), true
			}
		}
	}
	return 0, nil, false
}

// editor makes changes in small steps and reads the text again after each, so
// that no step has to know what the others did. Its paths start at the document's root.
type editor struct {
	original *File
	doc      int
	base     values.Path
	newline  string
	style    formatter

	file *File // as it stands now
	*parsedDoc
	root *values.Node
	refs map[*values.Node]entryRef

	edits   []source.Edit // from original to file, in order and apart
	targets []values.Path // that changes still to come will write to
	holes   []values.Path // removed list items, which stay until the end so that indexes keep their meaning
	dropped []Comment     // that go with a removed entry
}

func (e *editor) load(f *File) {
	e.file, e.parsedDoc, e.refs = f, f.parsed[e.doc], map[*values.Node]entryRef{}
	e.root, _ = e.build(e.refs)
}

// run makes the changes, and checks the result.
func (e *editor) run(changes []values.Change) error {
	if !e.exact {
		return errors.New("the file uses YAML that cannot be edited safely")
	}
	var rooted []values.Change
	for _, c := range changes {
		c.Path, c.To = e.base.Child(c.Path...), e.base.Child(c.To...)
		var err error
		switch c.Op {
		case values.MergeDuplicates:
			err = e.mergeDuplicates(c.Path)
		case values.MergeDocuments:
			err = e.mergeDocuments()
		default:
			rooted = append(rooted, c)
		}
		if err != nil {
			return err
		}
	}
	before, want := e.root, e.expected(e.root.Value, rooted)
	if err := e.removeInBulk(rooted, want); err != nil {
		return err
	}
	for i, c := range rooted {
		e.targets = e.writtenBy(rooted[i+1:])
		if err := e.change(c); err != nil {
			return err
		}
	}
	if err := e.closeHoles(); err != nil {
		return err
	}
	if err := e.verify(before, want, rooted); err != nil {
		return err
	}
	return e.restoreComments()
}

// writtenBy returns the paths that changes will write to.
func (e *editor) writtenBy(changes []values.Change) []values.Path {
	var paths []values.Path
	for _, c := range changes {
		switch {
		case c.Op == values.Set:
			paths = append(paths, c.Path)
		case c.Op == values.Move && e.find(c.Path) != nil:
			paths = append(paths, c.To)
		}
	}
	return paths
}

func (e *editor) change(c values.Change) error {
	switch {
	case c.Op == values.Set && c.Spelling != "":
		return e.set(c.Path, verbatim(c.Spelling), nil)
	case c.Op == values.Set:
		return e.set(c.Path, c.Value, nil)
	case e.find(c.Path) == nil:
		return nil
	case c.Op == values.Move:
		return e.move(c.Path, c.To)
	case c.WithComments:
		return e.removeWithComments(c.Path)
	}
	return e.remove(c.Path)
}

// find returns the node at path, unless it has been removed.
func (e *editor) find(path values.Path) *values.Node {
	if slices.ContainsFunc(e.holes, path.HasPrefix) {
		return nil
	}
	return e.root.Find(path)
}

// commit applies edits to the present text, and reads the result.
func (e *editor) commit(edits ...source.Edit) error {
	text, err := source.Apply(e.file.Text, edits)
	if err != nil {
		return errChangesOthers
	}
	for _, edit := range slices.Backward(source.Sorted(edits)) {
		e.edits = compose(e.edits, edit)
	}
	f := Reparse(e.file, text)
	if f.Err != nil || e.doc >= len(f.parsed) || !f.parsed[e.doc].exact {
		return errChangesOthers
	}
	e.load(f)
	return nil
}

func growth(e source.Edit) int { return len(e.Text) - (e.End - e.Start) }

// compose adds next, which applies to the edited text, to the edits of the original. It joins those that it touches.
func compose(edits []source.Edit, next source.Edit) []source.Edit {
	first, shift := 0, 0
	for ; first < len(edits) && edits[first].Start+shift+len(edits[first].Text) < next.Start; first++ {
		shift += growth(edits[first])
	}
	joined, last := replace(next.Start-shift, next.End-shift, next.Text), first
	for ; last < len(edits) && edits[last].Start+shift <= next.End; last++ {
		old := edits[last]
		start := old.Start + shift
		shift += growth(old)
		joined.End = max(old.End, next.End-shift)
		if start < next.Start {
			joined.Start, joined.Text = old.Start, old.Text[:next.Start-start]+joined.Text
		}
		if next.End-start < len(old.Text) {
			joined.Text += old.Text[next.End-start:]
		}
	}
	return slices.Replace(edits, first, last, joined)
}
