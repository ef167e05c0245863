// Package rename renames a key of a chart's values wherever the workspace spells it.
//
// The index of the templates must show that the key's name matters only where it is spelt out,
// which holds for any values. Renders of each release then confirm that for the values at hand.
package rename

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// plainName matches the names that need no escape in any of the syntaxes.
var plainName = lazyregexp.New(`^[\pL_][\pL\pN_-]*$`)

// Edits returns the edits that give a key another name, or the reason that they cannot be shown to be harmless.
func Edits(ctx context.Context, w *Workspace, key Key, name string) (source.Edits, error) {
	switch {
	case name == key.Path.Key():
		return nil, nil
	case !plainName.MatchString(name):
		return nil, errors.New("the new name must be one key, of letters, digits, _ and -, and start with a letter or _")
	}
	forth, err := newPlan(ctx, w, key, name)
	if err != nil {
		return nil, err
	}
	edited, err := w.with(ctx, forth.edits, forth.uses)
	if err != nil {
		return nil, err
	}
	// The way back meets any place that still has the old name, or where the new one means something else.
	back := Key{key.Chart, key.Path.Parent().Child(name), key.from}
	if _, err := newPlan(ctx, edited, back, key.Path.Key()); err != nil {
		return nil, fmt.Errorf("the result would not be sound, as it could not be renamed back: %w", err)
	}
	if err := forth.verify(ctx, edited); err != nil {
		return nil, err
	}
	return forth.editsOnce()
}

// A plan gathers the edits of one rename.
type plan struct {
	*Workspace
	old, name string
	boundary  source.Boundary
	keys      []Key // the one asked for, and those that are the same key in other charts

	parsed map[string]*yamldoc.File

	uses  []use
	edits source.Edits
	// chartFiles are the edited templates and schemas, without symbolic links.
	chartFiles map[string]bool
	// renamed holds the places in templates that are edited, and kept those that must keep their name.
	renamed map[place]bool
	kept    []keptName
}

// newPlan goes over the releases until no further chart turns up. An edit of a subchart concerns all the charts that have it.
func newPlan(ctx context.Context, w *Workspace, key Key, name string) (*plan, error) {
	p := &plan{
		Workspace: w, old: key.Path.Key(), name: name, boundary: key.from,
		keys: []Key{key}, chartFiles: map[string]bool{}, parsed: map[string]*yamldoc.File{},
	}
	for keys, uses := 0, 0; ; {
		if err := p.findUses(ctx); err != nil {
			return nil, err
		}
		if len(p.keys) == keys && len(p.uses) == uses {
			return p, p.checkKeptNames()
		}
		keys, uses = len(p.keys), len(p.uses)
		p.edits, p.renamed, p.kept = source.Edits{}, map[place]bool{}, nil
		for _, u := range p.uses {
			if err := cmp.Or(ctx.Err(), p.add(u)); err != nil {
				return nil, err
			}
			p.addKeysOfEditedParts(u)
		}
	}
}

// add adds the edits for one release and its chart.
func (p *plan) add(u use) error {
	for _, step := range []func(use) error{p.checkChart, p.addLayers, p.addTemplates, p.addSchemas, p.addDependencies} {
		if err := step(u); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) addKeysOfEditedParts(u use) {
	for _, part := range u.Chart.Parts {
		isEdited := slices.ContainsFunc(slices.Collect(maps.Keys(p.edits)), func(file string) bool { return holds(part, file) })
		if !isEdited {
			continue
		}
		for _, path := range u.paths.below(part.Prefix) {
			if key := (Key{Chart: p.resolve(part.Bundle.Origin), Path: path}); !slices.ContainsFunc(p.keys, key.equal) {
				p.keys = append(p.keys, key)
			}
		}
	}
}

func holds(part *charts.Part, file string) bool {
	name, err := filepath.Rel(part.Bundle.Origin, file)
	_, has := part.Bundle.Files[filepath.ToSlash(name)]
	return err == nil && has
}

// parse reads a file once for all the releases that have it.
func (p *plan) parse(file string, text []byte) *yamldoc.File {
	if p.parsed[file] == nil {
		p.parsed[file] = yamldoc.Parse(text)
	}
	return p.parsed[file]
}

func (p *plan) edit(file string, e source.Edit) error {
	if err := checkEditable(p.Snapshot, p.boundary, file); err != nil {
		return err
	}
	if !slices.Contains(p.edits[file], e) {
		p.edits[file] = append(p.edits[file], e)
	}
	return nil
}

// respell replaces the old name, which the span holds, perhaps within quotes.
func (p *plan) respell(at source.Span) error {
	text, err := p.Text(at.File)
	if err != nil {
		return err
	}
	name, ok := NameIn(text, at.Range, p.old)
	if !ok {
		return fmt.Errorf("%s does not spell the key plainly", p.where(at))
	}
	return p.edit(at.File, source.Edit{Range: name, Text: p.name})
}

func checkEditable(s *check.Snapshot, boundary source.Boundary, file string) error {
	switch {
	case charts.Packed(file):
		return fmt.Errorf("the key is in %s, a packed or downloaded chart", archiveOf(file))
	case s.IsDownloaded(file):
		return fmt.Errorf("the key is in %s of a downloaded repository", filepath.Base(file))
	case !filepath.IsAbs(file):
		return fmt.Errorf("the key is in %s, which is not a file", file)
	case !boundary.Allows(s.Files, file):
		return fmt.Errorf("the key is in %s, which lies outside the workspace", filepath.Base(file))
	}
	return nil
}

// editsOnce returns the edits under one name for each file, since symbolic links may give it several.
func (p *plan) editsOnce() (source.Edits, error) {
	once, names := source.Edits{}, map[string]string{}
	for _, file := range slices.Sorted(maps.Keys(p.edits)) {
		other, isKnown := names[p.resolve(file)]
		if isKnown && !slices.Equal(source.Sorted(p.edits[other]), source.Sorted(p.edits[file])) {
			return nil, fmt.Errorf("%s is also reached through a symbolic link, and would need other edits there", filepath.Base(file))
		}
		if !isKnown || file == p.resolve(file) {
			delete(once, other)
			once[file], names[p.resolve(file)] = p.edits[file], file
		}
	}
	return once, nil
}

func (p *plan) taken(path values.Path, where string) error {
	return fmt.Errorf("%s is taken: %s has it", pathText(path), where)
}
