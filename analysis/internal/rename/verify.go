package rename

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A comparison is one release before and after the edits.
type comparison struct {
	*plan
	use
	after *instance.Instance
}

// verify compares every release that uses the chart, or reads an edited file, before and after.
func (p *plan) verify(ctx context.Context, edited *Workspace) error {
	rendered, tried := false, map[string]bool{}
	for i, u := range p.uses {
		c := comparison{p, u, edited.load(edited.releases[i])}
		if err := c.checkInputs(ctx); err != nil {
			return err
		}
		if isLibrary(u.Chart.Parts[0]) {
			continue
		}
		ok, err := c.checkRenders(ctx, tried)
		if err != nil {
			return err
		}
		rendered = rendered || ok
	}
	if !rendered {
		return errors.New("no release of the chart renders, so the manifests cannot be compared: add a values file with which it does")
	}
	for _, file := range slices.Sorted(maps.Keys(p.edits)) {
		if err := p.checkOtherReaders(ctx, edited, file); err != nil {
			return err
		}
	}
	return nil
}

func (c comparison) title() string {
	switch r := c.release; {
	case r.Name != "":
		return "the release " + r.Name
	case c.index == withoutLayers:
		return "the chart " + filepath.Base(r.Chart.Path)
	}
	return "the release of " + filepath.Base(c.file)
}

// checkInputs checks that the values differ by the key's name alone, and that the schemas think the same of them.
func (c comparison) checkInputs(ctx context.Context) error {
	if c.after.Chart == nil {
		return fmt.Errorf("%s would break: %w", c.title(), c.after.LoadErr)
	}
	was, now := c.release.Layers, c.after.Release.Layers
	same := len(was) == len(now) && c.isRenamed(c.Defaults.All, c.after.Defaults.All, nil)
	for i := 0; same && i < len(was); i++ {
		same = now[i].Syntax == nil && c.isRenamed(was[i].Root.Value, now[i].Root.Value, nil)
	}
	if !same {
		return fmt.Errorf("the edits would change other values of %s too", c.title())
	}
	return c.checkSchemas(ctx)
}

func (c comparison) checkSchemas(ctx context.Context) error {
	before, _ := trace.SchemaCauses(ctx, c.Instance, nil)
	after, _ := trace.SchemaCauses(ctx, c.after, nil)
	if len(before) != len(after) {
		return fmt.Errorf("the chart's schema would judge %s differently", c.title())
	}
	return ctx.Err()
}

// isRenamed reports whether now is was with the key renamed. The templates within them are left to the renders.
func (c comparison) isRenamed(was, now any, path values.Path) bool {
	switch was := was.(type) {
	case values.Map:
		now, same := now.(values.Map)
		same = same && len(was) == len(now)
		for key, item := range was {
			below := path.Child(key)
			if c.paths.cover(below) {
				key = c.name
			}
			other, has := now[key]
			same = same && has && c.isRenamed(item, other, below)
		}
		return same
	case []any:
		now, same := now.([]any)
		same = same && len(was) == len(now)
		for i := 0; same && i < len(was); i++ {
			same = c.isRenamed(was[i], now[i], path.Child(i))
		}
		return same
	case string:
		now, same := now.(string)
		if len(tmplindex.Actions(was)) > 0 {
			return same
		}
		return same && was == now
	}
	return was == now
}

// checkOtherReaders checks the releases of other charts that read an edited file. The key must be nothing to them.
func (p *plan) checkOtherReaders(ctx context.Context, edited *Workspace, file string) error {
	readers, err := p.releasesOf(ctx, file)
	if err != nil {
		return err
	}
	for _, f := range readers {
		in := p.load(f)
		if in.Chart != nil && len(p.pathsIn(in, p.keys)) > 0 {
			continue
		}
		again, err := edited.findAgain(ctx, f)
		if err != nil {
			return err
		}
		c := comparison{p, use{found: f, Instance: in}, edited.load(again)}
		if err := c.checkUnconcerned(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c comparison) checkUnconcerned(ctx context.Context) error {
	changed := append(changedPaths(c.Values, c.after.Values), changedPaths(c.after.Values, c.Values)...)
	if len(changed) == 0 {
		return nil
	}
	// An app of apps passes the key on to a release that is verified by itself.
	isParent := len(c.links.ChildrenOf(c.release)) > 0
	concerns := func(path values.Path) bool {
		if c.Chart == nil || c.Index().IsNamed(path) {
			return true
		}
		return !isParent && c.Index().IsRead(path)
	}
	if i := slices.IndexFunc(changed, concerns); i >= 0 {
		return fmt.Errorf("%s also gives %s to %s, whose chart is another", filepath.Base(c.file), pathText(changed[i]), c.title())
	}
	return c.checkSchemas(ctx)
}

// changedPaths lists the paths of one tree that the other lacks, or where it has another string.
func changedPaths(one, other values.Map) (paths []values.Path) {
	for path, value := range values.All(one) {
		counterpart, has := values.Get(other, path)
		if text, isText := value.(string); !has || (isText && counterpart != text) {
			paths = append(paths, slices.Clone(path))
		}
	}
	slices.SortFunc(paths, values.Path.Compare)
	return paths
}
