package yamldoc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	errUnclean = errors.New("the change cannot be made without changing other values")
	errOrphan  = errors.New("the change would remove an anchor that an alias still uses")
)

// Edits turns changes into the smallest edits of f.Text that make them. Their
// paths start at base, which is any node of f, or nil for the first root.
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
	var err error
	for _, cautious := range []bool{false, true} {
		e := &editor{original: f, doc: doc, base: path, newline: f.newline()}
		e.load(f)
		e.style = e.manner()
		e.style.cautious = cautious
		if err = e.run(changes); err == nil {
			return slices.DeleteFunc(e.edits, func(edit source.Edit) bool { return edit.Text == string(f.Text[edit.Start:edit.End]) }), nil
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
	style    speller

	file *File // as it stands now
	*part
	root  *values.Node
	sites map[*values.Node]site

	edits   []source.Edit // from original to file, in order and apart
	targets []values.Path // that changes still to come will write to
	holes   []values.Path // list items that go last, so that indexes keep their meaning
}

func (e *editor) load(f *File) {
	e.file, e.part, e.sites = f, f.parts[e.doc], map[*values.Node]site{}
	e.root, _ = e.build(e.sites)
}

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
	return e.verify(before, want, rooted)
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

// commit makes edits of the present text.
func (e *editor) commit(edits ...source.Edit) error {
	text, err := source.Apply(e.file.Text, edits)
	if err != nil {
		return errUnclean
	}
	for _, edit := range slices.Backward(source.Sorted(edits)) {
		e.edits = compose(e.edits, edit)
	}
	f := Reparse(e.file, text)
	if f.Err != nil || e.doc >= len(f.parts) || !f.parts[e.doc].exact {
		return errUnclean
	}
	e.load(f)
	return nil
}

// compose adds next, which applies to the edited text, to the edits of the original. It joins those that it touches.
func compose(edits []source.Edit, next source.Edit) []source.Edit {
	growth := func(e source.Edit) int { return len(e.Text) - (e.End - e.Start) }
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

// expected returns the value of the document once the changes are made. Base stays, even if empty.
func (e *editor) expected(root any, changes []values.Change) any {
	const key = "" // Apply wants a map at the top
	rebased := slices.Clone(changes)
	for i, c := range rebased {
		rebased[i].Path, rebased[i].To = values.Keys(key).Child(c.Path[len(e.base):]...), values.Keys(key).Child(c.To[len(e.base):]...)
	}
	old, _ := values.Get(root, e.base)
	base, ok := values.Apply(values.Map{key: old}, rebased...)[key]
	if !ok {
		base = emptyLike(old)
	}
	return withValue(root, e.base, base)
}

func withValue(root any, path values.Path, v any) any {
	return values.Apply(values.Map{"": root}, values.SetTo(values.Keys("").Child(path...), v))[""]
}

func emptyLike(v any) any {
	if values.TypeOf(v) == values.Array {
		return []any{}
	}
	return values.Map{}
}

// verify checks that the document now has the wanted value. Away from the
// changed paths, what is shared through an alias may have changed along.
func (e *editor) verify(before *values.Node, want any, changes []values.Change) error {
	if e.root.Value == nil && !needsLines(want) && values.TypeOf(want).Collection() {
		return nil // Helm takes an empty file for an empty map
	}
	for _, path := range differences(nil, e.root.Value, want) {
		asked := slices.ContainsFunc(changes, func(c values.Change) bool {
			return c.Path.Overlaps(path) || c.Op == values.Move && c.To.Overlaps(path)
		})
		if asked || !shared(before, path) && !shared(e.root, path) {
			return errUnclean
		}
	}
	return nil
}

// differences returns the deepest paths at which two values differ.
func differences(at values.Path, a, b any) []values.Path {
	if values.Equal(a, b) {
		return nil
	}
	x, _ := a.([]any)
	y, _ := b.([]any)
	if !values.TypeOf(a).Collection() || values.TypeOf(a) != values.TypeOf(b) || len(x) != len(y) {
		return []values.Path{at}
	}
	var paths []values.Path
	for step, item := range members(a) {
		if other, ok := values.Get(b, values.Path{step}); ok {
			paths = append(paths, differences(at.Child(step), item, other)...)
		} else {
			paths = append(paths, at.Child(step))
		}
	}
	for step := range members(b) {
		if _, ok := values.Get(a, values.Path{step}); !ok {
			paths = append(paths, at.Child(step))
		}
	}
	return paths
}

// shared reports whether path leads through an alias, or through what one repeats.
func shared(n *values.Node, path values.Path) bool {
	for _, step := range path {
		if n = n.Child(step); n != nil && (n.Origin != nil || n.Aliased) {
			return true
		}
	}
	return false
}
