package completion

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

func (r Request) keys(ctx context.Context, workspace *instance.KeyUse) []Item {
	parent := r.Cursor.Parent
	describe := r.describer(ctx, parent, values.Map{})
	block, _ := describe(nil)
	seen := r.evidence(workspace)
	known := slices.Concat(r.chartKeys(), kubernetesKeys(parent, block, describe))
	names := slices.Concat(known, r.borrowedKeys(seen, block))
	slices.Sort(names)

	required := slices.Clone(block.Required)
	for _, entry := range r.SchemaEntries(parent) {
		required = append(required, entry.Required...)
	}
	var found []candidate
	for _, name := range slices.Compact(names) {
		if slices.Contains(r.Cursor.Siblings, name) {
			continue
		}
		path := parent.Child(name)
		field, _ := describe(values.Keys(name))
		c := candidate{Item: r.key(path, field), isKnown: slices.Contains(known, name)}
		if slices.Contains(r.Chart.Index().Keys(parent), name) {
			c.reads = r.readsOf(path)
		}
		c.Deprecated = r.isDeprecated(c)
		if c.isRequired = r.lacks(c, slices.Contains(required, name)); c.isRequired {
			c.Note = "required"
		}
		c.score = r.score(c, seen)
		found = append(found, c)
	}
	return ranked(found)
}

// chartKeys lists the keys that the chart declares, reads or shows in a comment.
func (r Request) chartKeys() []string {
	parent := r.Cursor.Parent
	keys := slices.Concat(r.Keys(parent), keysOf(r.Commented(parent)))
	if parent.InList() {
		keys = append(keys, keysOfAllItems(r.Defaults.All, parent)...)
	}
	var subcharts []values.Path
	for _, part := range r.Chart.Parts[1:] {
		subcharts = append(subcharts, part.Prefix)
	}
	for _, missing := range r.Chart.Missing {
		subcharts = append(subcharts, missing.Prefix)
	}
	for _, prefix := range subcharts {
		if prefix.Parent().Equal(parent) {
			keys = append(keys, prefix.Key())
		}
	}
	return keys
}

func keysOf(v any) []string {
	table, _ := v.(values.Map)
	return slices.Sorted(maps.Keys(table))
}

// keysOfAllItems lists the keys of the maps at path below v, where an index stands for every item.
func keysOfAllItems(v any, path values.Path) (keys []string) {
	if len(path) == 0 {
		return keysOf(v)
	}
	children, _ := v.([]any)
	if !values.IsIndex(path[0]) {
		child, _ := values.Get(v, path[:1])
		children = []any{child}
	}
	for _, child := range children {
		keys = append(keys, keysOfAllItems(child, path[1:])...)
	}
	return keys
}

// kubernetesKeys lists the keys of the field that the map lands in.
func kubernetesKeys(parent values.Path, block kube.Field, describe trace.Describer) []string {
	if parent.Key() == "limits" || parent.Key() == "requests" {
		if cpu, _ := describe(values.Keys("cpu")); cpu.Quantity {
			return slices.Concat(block.Fields, []string{"cpu", "memory", "ephemeral-storage"})
		}
	}
	return block.Fields
}

// maxBorrowed keeps a keystroke quick in a workspace with thousands of keys.
const maxBorrowed = 300

// borrowedKeys lists the keys that only other files show, such as annotations. It does not spread
// their mistakes: the templates must be able to read a key, and Kubernetes to take it.
func (r Request) borrowedKeys(seen evidence, block kube.Field) []string {
	if len(block.Fields) > 0 {
		return nil
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(seen.here)), maps.Keys(seen.similar))
	if isFreeFormField := slices.Equal(block.Types, []values.Type{values.Object}); isFreeFormField {
		keys = slices.AppendSeq(keys, maps.Keys(seen.namesakes))
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(seen.weight(b), seen.weight(a)) })
	return slices.DeleteFunc(keys[:min(len(keys), maxBorrowed)], func(key string) bool { return !r.Index().IsRead(r.Cursor.Parent.Child(key)) })
}

// lacks reports whether a key must have a value, and no default or layer gives it one.
func (r Request) lacks(c candidate, isRequiredBySchema bool) bool {
	if !isRequiredBySchema && len(c.reads.demands) == 0 {
		return false
	}
	value := r.Effective(c.Path)
	if isRequiredBySchema && value == nil {
		return true
	}
	isDemanded := slices.ContainsFunc(c.reads.demands, func(guards []tmplindex.Guard) bool { return !slices.ContainsFunc(guards, r.isUnmet) })
	return isDemanded && (value == nil || value == "")
}

func (r Request) isUnmet(guard tmplindex.Guard) bool {
	if slices.Contains(guard.Path, tmplindex.Any) {
		return false
	}
	value := r.Effective(guard.Path)
	if want, isSwitch := guard.Want.(bool); isSwitch {
		return values.Truthy(value) != want
	}
	return !values.Equal(value, guard.Want)
}

func (r Request) key(path values.Path, field kube.Field) Item {
	about := r.About(path)
	item := Item{Label: path.Key(), Text: yamldoc.Key(path.Key()), Path: path, Types: about.Types, Doc: cmp.Or(about.Doc, field.Doc())}
	if len(item.Types) == 0 {
		item.Types = field.Types
	}
	switch {
	case r.Cursor.HasColon:
	case !r.Cursor.InFlow && opensBlock(item.Types):
		item.Text += ":"
	default:
		item.Text += ": "
	}
	return item
}

// opensBlock reports whether a key takes only a map or list, which starts on the next line.
func opensBlock(types []values.Type) bool {
	isScalar := func(t values.Type) bool { return !t.Collection() && t != values.Null }
	return len(types) > 0 && !slices.ContainsFunc(types, isScalar)
}
