package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/rename"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// PrepareRename returns the key at at.Start and its name, which is empty if there is none.
// The error says why it cannot be renamed, if that is plain without a search or a render.
func (s *Snapshot) PrepareRename(ctx context.Context, at Location) (Location, string, error) {
	in, path, where := s.keyAt(ctx, at)
	if in == nil {
		return Location{}, "", ctx.Err()
	}
	_, err := rename.KeyOf(s.checked, in, path)
	return where, path.Key(), cannotRename(path, err)
}

// Rename returns the edits that give the key at at.Start another name, in its chart and in every layer of the workspace.
// The key may be in a layer, a template or a schema. The error says why the manifests would not stay the same, or cannot be shown to.
func (s *Snapshot) Rename(ctx context.Context, at Location, name string) ([]Edit, error) {
	in, path, _ := s.keyAt(ctx, at)
	if in == nil {
		return nil, cmp.Or(ctx.Err(), errors.New("there is no key of a chart's values here"))
	}
	key, err := rename.KeyOf(s.checked, in, path)
	if err != nil {
		return nil, cannotRename(path, err)
	}
	w, err := s.search(ctx, in, at)
	if err != nil {
		return nil, cannotRename(path, err)
	}
	edits, err := rename.Edits(ctx, w, key, name)
	return editsOf(edits), cannotRename(path, err)
}

// Overrides returns where the releases and charts of the workspace set the key that a template names at at.Start.
func (s *Snapshot) Overrides(ctx context.Context, at Location) (found []Location, err error) {
	in, path, _ := s.keyInTemplate(at)
	if in == nil {
		return nil, nil
	}
	key, _ := rename.KeyOf(s.checked, in, path) // a key that cannot be renamed is set all the same
	w, err := s.search(ctx, in, at)
	if err != nil {
		return nil, err
	}
	for _, span := range w.Settings(key) {
		found = append(found, locationOf(span))
	}
	return found, nil
}

func (s *Snapshot) search(ctx context.Context, in *instance.Instance, at Location) (*rename.Workspace, error) {
	return rename.Search(ctx, s.checked, s.workspace.loader.Finder, in.Chart.Path, at.Path)
}

func cannotRename(path values.Path, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s cannot be renamed: %w", path.Key(), err)
}

// keyAt returns the key whose name is under the cursor, with its chart. The instance is nil if there is none.
func (s *Snapshot) keyAt(ctx context.Context, at Location) (*instance.Instance, values.Path, Location) {
	if in, path, where := s.keyInTemplate(at); in != nil {
		return in, path, where
	}
	s.workspace.scan()
	if folder := filepath.Dir(at.Path); strings.HasPrefix(filepath.Base(at.Path), "values.schema.") && release.IsChart(s.checked.Files, folder) {
		text, _ := s.Text(at.Path) // what cannot be read names no key
		if path, name := rename.PathInSchema(text, at.Start); path != nil {
			in := s.checked.Load(s.links(at.Path), instance.ChartAlone(folder), instance.AllowStale)
			return in, path, s.nameAt(source.Span{File: at.Path, Range: name}, path)
		}
	}
	links := innermostFirst(s.linksWithChildren(ctx, at.Path))
	for _, r := range links.Releases {
		if node := nodeAt(r, at); node != nil && node.Path().Key() != "" && at.isIn(node.KeySpan()) {
			return s.checked.Load(links, r, instance.AllowStale), node.Path(), s.nameAt(node.KeySpan(), node.Path())
		}
	}
	return nil, nil, Location{}
}

func (s *Snapshot) keyInTemplate(at Location) (*instance.Instance, values.Path, Location) {
	if cursor, ok := s.cursorInTemplate(at); ok {
		if in := cursor.load(nil); in != nil {
			if keys := cursor.keys(in); len(keys) > 0 {
				return in, keys[0], cursor.word
			}
		}
	}
	return nil, nil, Location{}
}

// nameAt returns the place of a key's name, without any quotes.
func (s *Snapshot) nameAt(key source.Span, path values.Path) Location {
	text, _ := s.Text(key.File) // the key has just been read from it
	if name, ok := rename.NameIn(text, key.Range, path.Key()); ok {
		key.Range = name
	}
	return locationOf(key)
}
