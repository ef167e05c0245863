package tmplindex

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Form says how a template names a key.
type Form uint8

// The forms.
const (
	Computed Form = iota // by a variable or a function's result, or as one of all the keys of a map
	Field                // .key
	Quoted               // index . "key"
)

// Mention is one key that a place in a template stands for. In a helper, one place may stand for several.
type Mention struct {
	// Site holds the key's name alone, or the command if that is computed. It has no File within a string.
	Site Site
	Form Form
	// Path may hold Any. It is nil if the key is not one of the values, as that of a dict is not.
	Path values.Path
	// Guessed says that no render reaches the place, as in a helper that nothing includes.
	Guessed bool
	// Copied says that the key gets there from Path as a global, an import or an operand of merge.
	Copied bool
	// Text is the string that Site lies in, if any, and Holder the value that has it, if any.
	Text   string
	Holder values.Path
}

// MentionsAt returns the keys of the values that are named at an offset of a file.
func (x *Index) MentionsAt(file string, offset int) []Mention {
	found := x.resolve(x.mentions(), nil, func(m mentioned) bool {
		spansOffset := int(m.site.start) <= offset && offset <= int(m.site.end)
		return m.form != Computed && m.site.file.name == file && spansOffset
	})
	return slices.DeleteFunc(found, func(m Mention) bool { return m.Path == nil })
}

// MentionsOf returns the places that name a key, at any path, or that may be any key. Templates within values count.
func (x *Index) MentionsOf(key string) []Mention {
	in, holders := newInterp(x.program, map[*file]*Template{}), map[*file]path{}
	in.recorder = &recorder{}
	for _, run := range x.snippetRuns() {
		f := &file{text: []byte(run.text)}
		holders[f] = run.path
		in.runString(f, run.scope)
	}
	return x.resolve(slices.Concat(x.mentions(), in.recorder.found), holders, func(m mentioned) bool { return m.key == key || m.key == anyStep })
}

// resolve gives the selected mentions their paths in the values.
func (x *Index) resolve(all []mentioned, holders map[*file]path, selected func(mentioned) bool) (found []Mention) {
	for _, m := range all {
		if !selected(m) {
			continue
		}
		mention := Mention{Site: m.site.public(), Form: m.form, Guessed: m.guessed}
		if !m.site.placed() {
			mention.Text = string(m.site.file.text)
		}
		if holder := holders[m.site.file]; holder != "" {
			mention.Holder = valuesPath(holder.steps())
		}
		var parents [][]string
		if m.parent != "" {
			parents = x.sources(m.parent.steps())
		}
		if len(parents) == 0 || len(parents) == maxSources {
			found = append(found, mention)
		}
		for _, parent := range parents {
			mention.Path, mention.Copied = valuesPath(append(slices.Clip(parent), m.key)), pathOf(parent) != m.parent
			found = append(found, mention)
		}
	}
	slices.SortStableFunc(found, func(a, b Mention) int {
		return cmp.Or(cmp.Compare(a.Site.File, b.Site.File), a.Site.Start-b.Site.Start, a.Path.Compare(b.Path))
	})
	return found
}

// KeysAtCursor returns the maps in the values that the cursor of [Cursor.Marked] looks into, and the keys of the other maps there.
func (x *Index) KeysAtCursor(file string) (parents []values.Path, keys []string) {
	isAtCursor := func(m mentioned) bool { return m.key == cursorKey && m.site.file.name == file }
	for _, m := range x.resolve(x.mentions(), nil, isAtCursor) {
		if m.Path != nil && !slices.ContainsFunc(parents, m.Path.Parent().Equal) {
			parents = append(parents, m.Path.Parent())
		}
	}
	for _, m := range x.mentions() {
		if m.dict == nil || !isAtCursor(m) {
			continue
		}
		for _, f := range m.dict.fields {
			keys = append(keys, f.key)
		}
		if m.dict.isContext() {
			keys = append(keys, "Chart")
		}
	}
	slices.Sort(keys)
	return parents, slices.DeleteFunc(slices.Compact(keys), IsCursor)
}

// TakenWhole returns a read of a map around path that may show or use the name of its key, as toYaml does.
func (x *Index) TakenWhole(path values.Path) (read Read, ok bool) {
	own := stepsOf(path)
	for _, p := range x.places(own, nested) {
		if keepsName := p.shared > 0 && p.lifted == 0; !keepsName {
			continue
		}
		x.visit(p.steps, func(n *node, length int, _ bool) {
			for _, r := range n.records {
				if isNearer := !ok || length > len(read.Path)+1; length < len(p.steps) && r.escapes() && isNearer {
					read, ok = x.read(r, p.origin(own, r.path.steps()), r.site), true
				}
			}
		})
	}
	return read, ok
}

// Matches reports whether two paths may be the same one. Either may hold Any.
func Matches(p, q values.Path) bool {
	return slices.EqualFunc(p, q, func(a, b any) bool { return a == b || a == Any || b == Any })
}

// Covers reports whether pattern stands for all that path does.
func Covers(pattern, path values.Path) bool {
	return slices.EqualFunc(pattern, path, func(a, b any) bool { return a == b || a == Any })
}
