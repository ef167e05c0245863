package change

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Cause is a change of the release that makes a difference in its objects.
type Cause struct {
	Kind Kind
	// Path is that of the value or default.
	Path values.Path
	// Value is set if a layer now has the value.
	Value instance.Value
	// At is the key of the value or default, or the top of the template, and WasAt the same
	// in the earlier files. Each is zero if that side has no such thing.
	At, WasAt source.Span
}

// Kind sorts the causes.
type Kind uint8

// The kinds of cause.
const (
	UserValue Kind = iota + 1 // one that is added, changed or removed
	Default                   // of the chart or a subchart
	Template                  // or anything else of the chart, such as its version
	Target                    // the release's name or namespace, or the versions that it is rendered for
	Unknown                   // a value that cannot be worked out on one side, so the difference may not be real
)

// maxUndos bounds the renders that the causes of one comparison take.
const maxUndos = 200

// Causes returns what changes a field of an object, the user's values first. An empty path is the whole object.
// A value is a cause if undoing it alone restores the field. Failing that, all that affect the field are.
// The only errors are those of a render.
func (c *Comparison) Causes(ctx context.Context, o Object, path values.Path) ([]Cause, error) {
	others := c.causesBesideValues(o)
	suspects := c.suspectsFor(o.Latest().File)
	if len(others) == 0 && len(suspects) <= 1 {
		return causesOf(c.orAllInputs(suspects)), nil
	}
	if copied, found := copiedInput(suspects, o, path); found && len(suspects) > maxUndos/2 {
		return []Cause{copied.Cause}, nil // There are too many to undo each.
	}
	byEffect := map[effect][]input{}
	if err := c.sortByEffect(ctx, o, path, suspects, byEffect); err != nil {
		return nil, err
	}
	restoring, affecting := byEffect[restores], byEffect[affects]
	if len(restoring) > 0 {
		return causesOf(restoring), nil
	}
	if len(affecting) == 0 {
		affecting = suspects // Each of two switches may be enough to take an object away.
	}
	switch effect, err := c.effectOfUndoing(ctx, o, path, affecting...); {
	case err != nil:
		return nil, err
	case effect == restores, len(others) == 0:
		return causesOf(affecting), nil
	case effect == affects:
		return append(causesOf(affecting), others...), nil
	}
	return others, nil
}

// suspectsFor returns the inputs that may change the output of a template.
func (c *Comparison) suspectsFor(template string) []input {
	suspects, isKnown := c.suspects[template]
	if !isKnown {
		suspects = slices.DeleteFunc(slices.Clone(c.inputs()), func(in input) bool { return !c.After.BearsOn(in.Path, template) })
		c.suspects[template] = suspects
	}
	return suspects
}

// copiedInput returns a value that has the field's key, and that had the field's value.
func copiedInput(suspects []input, o Object, path values.Path) (input, bool) {
	was := lookUp(o.Before.Value, path)
	i := slices.IndexFunc(suspects, func(in input) bool {
		return path.Key() != "" && in.Path.Key() == path.Key() && values.Equal(in.undo.Value, was)
	})
	if i < 0 {
		return input{}, false
	}
	return suspects[i], true
}

// sortByEffect undoes the suspects by halves, so that one render clears many. Few of a new chart's defaults bear on one field.
func (c *Comparison) sortByEffect(ctx context.Context, o Object, path values.Path, suspects []input, found map[effect][]input) error {
	together, err := c.effectOfUndoing(ctx, o, path, suspects...)
	switch {
	case err != nil, together == leaves:
		return err
	case len(suspects) <= 1:
		found[together] = append(found[together], suspects...)
		return nil
	case together == notKnown && len(c.undone) >= maxUndos:
		return nil
	}
	half := len(suspects) / 2
	if err := c.sortByEffect(ctx, o, path, suspects[:half], found); err != nil {
		return err
	}
	return c.sortByEffect(ctx, o, path, suspects[half:], found)
}

// orAllInputs falls back on all that changed, as something must be the cause even if the index knows no read of it.
func (c *Comparison) orAllInputs(suspects []input) []input {
	if len(suspects) == 0 {
		return c.inputs()
	}
	return suspects
}

func causesOf(inputs []input) (causes []Cause) {
	for _, in := range inputs {
		causes = append(causes, in.Cause)
	}
	return causes
}

// causesBesideValues lists the changes that no value can undo.
func (c *Comparison) causesBesideValues(o Object) (causes []Cause) {
	before, after := c.Before.Instance(), c.After.Instance()
	if !rendersForSameTarget(before.Target, after.Target) {
		causes = append(causes, Cause{Kind: Target, At: after.Release.ID.Declared, WasAt: before.Release.ID.Declared})
	}
	if before.Chart.ID != after.Chart.ID {
		causes = append(causes, Cause{Kind: Template, At: topOf(after, o.Latest().File), WasAt: topOf(before, o.Latest().File)})
	}
	return causes
}

func rendersForSameTarget(a, b instance.Target) bool {
	isSameRelease := a.Name == b.Name && a.Namespace == b.Namespace
	isSameCluster := a.KubeVersion == b.KubeVersion && slices.Equal(a.APIVersions, b.APIVersions)
	return isSameRelease && isSameCluster && a.Helm == b.Helm
}

func topOf(in *instance.Instance, template string) source.Span {
	path, text, exists := in.Chart.File(template)
	if !exists {
		return source.Span{}
	}
	return source.Span{File: path, Range: source.LineAt(text, 0)}
}

// An effect is what undoing some inputs does to a field.
type effect uint8

const (
	notKnown effect = iota // as the chart then does not render, or the budget is used up
	leaves
	affects
	restores
)

func (c *Comparison) effectOfUndoing(ctx context.Context, o Object, path values.Path, inputs ...input) (effect, error) {
	objects, err := c.objectsWithout(ctx, inputs)
	if objects == nil {
		return notKnown, err
	}
	undone := objects[o.Key].Value
	if exists := undone != nil; o.IsAdded() || o.IsRemoved() {
		if exists == o.IsRemoved() {
			return restores, nil
		}
		return leaves, nil
	}
	switch {
	case undone == nil, agreeAt(path, undone, o.After.Value):
		return leaves, nil
	case agreeAt(path, undone, o.Before.Value):
		return restores, nil
	}
	return affects, nil
}

func agreeAt(path values.Path, a, b values.Map) bool {
	return values.Equal(lookUp(a, path), lookUp(b, path))
}

// objectsWithout returns the objects with some inputs undone, or nil if they do not render or the budget is used up.
func (c *Comparison) objectsWithout(ctx context.Context, inputs []input) (objectsByKey, error) {
	var (
		undos []values.Change
		ids   []byte
	)
	for _, in := range inputs {
		undos, ids = append(undos, in.undo), binary.AppendUvarint(ids, in.id)
	}
	key := string(ids)
	if known, isKnown := c.undone[key]; isKnown || len(undos) == 0 || len(c.undone) >= maxUndos {
		return known, nil
	}
	objects, rendered, err := c.After.ObjectsWith(ctx, undos...)
	if c.undone[key] = nil; rendered {
		_, c.undone[key] = byKey(c.After, objects)
	}
	return c.undone[key], err
}
