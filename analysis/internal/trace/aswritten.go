package trace

import (
	"context"
	"reflect"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// RenderAsWritten renders an instance with its mistakes, since a fix would pass for a change of the user's.
// Only if that fails does it ask for the workarounds, and it uses their fixes last.
func (t *Tracer) RenderAsWritten(ctx context.Context, in *instance.Instance, workarounds func() (Workarounds, error)) (*Baseline, error) {
	if b, err := t.Render(ctx, in, Workarounds{}); err != nil || b.Rendered() {
		return b, err
	}
	all, err := workarounds()
	if err != nil {
		return nil, err
	}
	withoutFixes := all
	withoutFixes.fixes = nil
	if b, err := t.Render(ctx, in, withoutFixes); err != nil || b.Rendered() {
		return b, err
	}
	return t.Render(ctx, in, all)
}

// Instance returns what was rendered.
func (b *Baseline) Instance() *instance.Instance { return b.instance }

// Size estimates the memory that the baseline keeps alive.
func (b *Baseline) Size() (size int) {
	for _, text := range b.Text {
		size += manifest.ParsedSize(text)
	}
	return size
}

// BearsOn reports whether the value at path may change the output of a template.
func (b *Baseline) BearsOn(path values.Path, template string) bool { return b.bearsOn(template)(path) }

// Lacks reports whether the objects of a template are missing, as it fails or writes invalid YAML.
func (b *Baseline) Lacks(template string) bool {
	return b.Skips(template) || slices.ContainsFunc(b.Problems, func(p Problem) bool { return p.InvalidYAML != nil && p.File == template })
}

// IsFixedUnlike reports whether a template's output depends on a fix that another baseline does not have.
func (b *Baseline) IsFixedUnlike(other *Baseline, template string) bool {
	return slices.ContainsFunc(b.fixes, func(c values.Change) bool {
		isShared := slices.ContainsFunc(other.fixes, func(o values.Change) bool { return reflect.DeepEqual(c, o) })
		return !isShared && b.BearsOn(c.Path, template)
	})
}

// ObjectsWith returns all objects as they are with the changes made. It reports false if the chart then does not render.
func (b *Baseline) ObjectsWith(ctx context.Context, changes ...values.Change) ([]manifest.Object, bool, error) {
	files := filesFor(b.instance, changes)
	after, err := b.experiment(ctx, files, changes...)
	if err != nil || after.result.Failure != nil || after.breaksYAML(b.outcome) {
		return nil, false, err
	}
	others := slices.DeleteFunc(slices.Clone(b.Objects), func(o manifest.Object) bool { return slices.Contains(files, o.File) })
	return append(others, after.objects...), true, nil
}
