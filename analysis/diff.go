package analysis

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/mask"
	"github.com/valuesls/valuesls/analysis/internal/review"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/panics"
)

// ReleaseDiff is what a change does to a release. Its secrets are hidden. docs/diff.md describes each field, as the JSON has it.
type ReleaseDiff struct {
	Name, Namespace, Instance string // each may be empty
	// Path and Line are those of its declaration, or else Path is its values file.
	Path string
	Line int
	// Change is "added", "removed" or "changed", or "unknown" if no difference was found in what could be compared.
	Change string
	// Chart and ChartWas are a name and a version. Each is empty if that side lacks the release.
	Chart, ChartWas string
	Objects         []ObjectDiff
	// NotCompared says why the objects may differ in more than is listed.
	NotCompared []string
}

// ObjectDiff is an object that is added, removed or changed.
type ObjectDiff struct {
	Kind, Namespace, Name string // Namespace is empty for the release's own
	Change                string // "added", "removed" or "changed"
	// Fields has one entry without a name for an object that is added or removed.
	Fields []FieldDiff
}

// FieldDiff is a field that is added, removed or changed.
type FieldDiff struct {
	Name string
	// Was and Now are nil where the field is absent. They are equal if only a masked part differs.
	Was, Now any
	// WasYAML and NowYAML are the same as YAML, or empty.
	WasYAML, NowYAML string
	// Lines holds the lines of a text that differ, each after "-" or "+", and those around them after " ". An empty one is a gap.
	Lines []string
	// IsOrder reports that Was and Now name the items of a list, which have changed places.
	IsOrder bool
	// Minor is "version", "checksum" or "schema" for a field that is better summed up. It then has no causes.
	Minor  string
	Causes []DiffCause
}

const (
	added   = "added"
	removed = "removed"
	changed = "changed"
	unknown = "unknown"
)

// Diff returns the releases at or below paths that change, or that cannot be compared. targets are those of [Comparison.Targets].
func (c *Comparison) Diff(ctx context.Context, paths, targets []string) ([]ReleaseDiff, error) {
	earlier, err := c.earlierTargets(ctx, paths)
	if err != nil {
		return nil, err
	}
	pairs, err := c.review.Pairs(ctx, earlier, targets)
	if err != nil {
		return nil, err
	}
	pairs = withRenamesSplit(pairs)
	diffs := make([]ReleaseDiff, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, pair := range pairs {
		group.Go(func() error {
			return panics.Catch(func() (err error) {
				diffs[i], err = c.diffRelease(ctx, pair)
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	diffs = slices.DeleteFunc(diffs, func(d ReleaseDiff) bool { return d.Change == "" })
	slices.SortStableFunc(diffs, func(a, b ReleaseDiff) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Instance, b.Instance))
	})
	return diffs, nil
}

// withRenamesSplit takes a release with another name or namespace for a new one, as Helm does.
func withRenamesSplit(pairs []review.Pair) (split []review.Pair) {
	isOther := func(was, now string) bool { return was != now && was != "" && now != "" }
	for _, p := range pairs {
		hasBoth := p.Before.Exists() && p.After.Exists()
		if hasBoth && (isOther(p.Before.Name, p.After.Name) || isOther(p.Before.Namespace, p.After.Namespace)) {
			split = append(split, review.Pair{Before: p.Before}, review.Pair{After: p.After})
		} else {
			split = append(split, p)
		}
	}
	return split
}

// earlierTargets returns the files in which a removed release may have been declared.
func (c *Comparison) earlierTargets(ctx context.Context, paths []string) ([]string, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !c.before.checked.Files.Exists(path) })
	if len(paths) == 0 {
		return nil, nil
	}
	return c.candidatesOn(ctx, c.before, paths)
}

// diffRelease leaves Change empty for a release that is known to stay the same.
func (c *Comparison) diffRelease(ctx context.Context, pair review.Pair) (d ReleaseDiff, err error) {
	before, err := renderSide(ctx, pair.Before)
	if err != nil {
		return d, err
	}
	after, err := renderSide(ctx, pair.After)
	if err != nil {
		return d, err
	}
	d = ReleaseDiff{Chart: after.chartTitle(), ChartWas: before.chartTitle(), NotCompared: notCompared(before, after)}
	if pair.After.Exists() {
		d.locate(c.after, pair.After)
	} else {
		d.locate(c.before, pair.Before)
	}
	if before.isKnown() && after.isKnown() {
		if d.Objects, err = diffObjects(ctx, c, before.render, after.render); err != nil {
			return d, err
		}
	}
	switch {
	case !pair.Before.Exists():
		d.Change = added
	case !pair.After.Exists():
		d.Change = removed
	case len(d.Objects) > 0:
		d.Change = changed
	case len(d.NotCompared) > 0 && mayDiffer(before.in, after.in):
		d.Change = unknown
	}
	return d, nil
}

func (d *ReleaseDiff) locate(s *Snapshot, r review.Release) {
	d.Name, d.Namespace, d.Instance = r.Name, r.Namespace, r.Instance
	switch declared := r.ID.Declared; {
	case declared.File != "":
		d.Path, d.Line = declared.File, s.lineOf(declared)
	case len(r.Layers) > 0:
		d.Path = r.Layers[len(r.Layers)-1].Root.File
	default:
		d.Path = r.Links.Path
	}
}

// lineOf returns zero for a file that cannot be read.
func (s *Snapshot) lineOf(at source.Span) int {
	text, err := s.Text(at.File)
	if err != nil || at.Start > len(text) {
		return 0
	}
	return source.LineNumber(text, at.Start)
}

// diffObjects compares two renders, of which one may be nil.
func diffObjects(ctx context.Context, c *Comparison, before, after *trace.Baseline) (diffs []ObjectDiff, err error) {
	comparison := change.Compare(before, after)
	objects := slices.DeleteFunc(slices.Clone(comparison.Objects), func(o change.Object) bool { return o.Before.SameAs(o.After) })
	if len(objects) == 0 {
		return nil, nil
	}
	was, now, err := mask.Pair(ctx, before, after)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		old, current := viewOf(was, o.Before), viewOf(now, o.After)
		d := objectDiff(o, old, current)
		for _, field := range change.Fields(old, current) {
			f := FieldDiff{
				Name: field.Name, Was: field.Was, Now: field.Now, WasYAML: yamlOf(field.Was), NowYAML: yamlOf(field.Now),
				Lines: field.Lines, IsOrder: field.IsOrder, Minor: string(field.Minor),
			}
			if before != nil && after != nil && field.Minor == "" {
				if f.Causes, err = c.causesOf(ctx, comparison, o, field); err != nil {
					return nil, err
				}
			}
			d.Fields = append(d.Fields, f)
		}
		if len(d.Fields) > 0 {
			diffs = append(diffs, d)
		}
	}
	return diffs, nil
}

func viewOf(masks *mask.Manifests, o manifest.Object) change.View {
	if o.Value == nil {
		return change.View{}
	}
	o = o.Whole()
	return change.View{Real: o.Value, Shown: masks.Shown(o)}
}

func objectDiff(o change.Object, was, now change.View) ObjectDiff {
	d, shown := ObjectDiff{Kind: o.Kind, Change: changed}, now.Shown
	switch {
	case o.IsAdded():
		d.Change = added
	case o.IsRemoved():
		d.Change, shown = removed, was.Shown
	}
	metadata := func(key string) string {
		value, _ := values.Get(shown, values.Keys("metadata", key))
		text, _ := value.(string)
		return text
	}
	if d.Name = cmp.Or(metadata("name"), metadata("generateName")); d.Name == "" && o.Name != "" {
		d.Name = instance.Hidden
	}
	if o.Namespace != "" {
		d.Namespace = metadata("namespace")
	}
	return d
}

func yamlOf(value any) string {
	if value == nil {
		return ""
	}
	return yamldoc.Marshal(value)
}
