// Package change compares two renders of a release: which objects differ, and what causes each difference.
package change

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Comparison holds the objects of a release before and after a change. It is not safe for concurrent use.
type Comparison struct {
	Before, After *trace.Baseline
	// Objects are those of both sides: the ones that are there afterwards, and then the removed ones.
	Objects []Object
	// Uncompared lists the templates whose output is not known on one side. Their objects are left out.
	Uncompared []string

	inputs   func() []input
	suspects map[string][]input // by template
	undone   map[string]objectsByKey
}

// Object is one object on both sides. The Value of a side is nil if that lacks it.
type Object struct {
	Key
	Before, After manifest.Object
}

// Key identifies an object in a cluster.
type Key struct {
	Group, Kind string
	// Namespace is "" for the release's own.
	Namespace, Name string
	// Repeat counts the earlier objects that have the same key, as those with a generateName do.
	Repeat int
}

// IsAdded reports whether the object is new.
func (o Object) IsAdded() bool { return o.Before.Value == nil }

// IsRemoved reports whether the object is gone.
func (o Object) IsRemoved() bool { return o.After.Value == nil }

// Latest returns the object after the change, or before it if it is removed.
func (o Object) Latest() manifest.Object {
	if o.IsRemoved() {
		return o.Before
	}
	return o.After
}

// Compare pairs the objects of two baselines, which must have rendered. One is nil if the release is added or removed.
func Compare(before, after *trace.Baseline) *Comparison {
	c := &Comparison{Before: before, After: after, suspects: map[string][]input{}, undone: map[string]objectsByKey{}}
	c.inputs = sync.OnceValue(c.changedInputs)
	keys, was := objectsOf(before)
	nowKeys, now := objectsOf(after)
	removed := slices.DeleteFunc(keys, func(key Key) bool { return now[key].Value != nil })
	for _, key := range slices.Concat(nowKeys, removed) {
		o := Object{key, was[key], now[key]}
		if template := o.Latest().File; c.isKnown(template) {
			c.Objects = append(c.Objects, o)
		} else if !slices.Contains(c.Uncompared, template) {
			c.Uncompared = append(c.Uncompared, template)
		}
	}
	return c
}

// Changed yields the objects that are added, removed or different.
func (c *Comparison) Changed() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for _, o := range c.Objects {
			if !values.Equal(o.Before.Value, o.After.Value) && !yield(o) {
				return
			}
		}
	}
}

// isKnown reports whether both sides have the true output of a template.
func (c *Comparison) isKnown(template string) bool {
	isKnownIn := func(side, other *trace.Baseline) bool {
		return !side.Lacks(template) && !side.IsFixedUnlike(other, template) && !isInMissingSubchart(side.Instance().Chart, template)
	}
	if c.Before == nil || c.After == nil {
		return true
	}
	return isKnownIn(c.Before, c.After) && isKnownIn(c.After, c.Before)
}

func isInMissingSubchart(chart *charts.Chart, template string) bool {
	return slices.ContainsFunc(chart.Missing, func(m charts.Missing) bool {
		folder := chart.Helm.Name()
		for _, name := range m.Prefix {
			folder += "/charts/" + name.(string)
		}
		return strings.HasPrefix(template, folder+"/")
	})
}

type objectsByKey map[Key]manifest.Object

func objectsOf(side *trace.Baseline) ([]Key, objectsByKey) {
	if side == nil {
		return nil, nil
	}
	return byKey(side, side.Objects)
}

// byKey returns the objects that a side installs, with their keys in order.
func byKey(side *trace.Baseline, objects []manifest.Object) (keys []Key, found objectsByKey) {
	found = objectsByKey{}
	for o := range installed(objects) {
		key := keyOf(o, side.Instance().Target.Namespace)
		for found[key].Value != nil {
			key.Repeat++
		}
		keys, found[key] = append(keys, key), o
	}
	return keys, found
}

// installed yields the objects that Helm applies, with the items of a List in its place.
func installed(objects []manifest.Object) iter.Seq[manifest.Object] {
	return func(yield func(manifest.Object) bool) {
		for _, o := range objects {
			items, hasItems := o.Value["items"].([]any)
			if !hasItems || !strings.HasSuffix(o.Kind(), "List") {
				items = []any{o.Value}
			}
			for _, item := range items {
				o.Value, _ = item.(values.Map)
				if len(o.Value) > 0 && !render.IsNeverApplied(o.Value) && !yield(o) {
					return
				}
			}
		}
	}
}

func keyOf(o manifest.Object, releaseNamespace string) Key {
	key := Key{Kind: o.Kind(), Name: o.Name()}
	apiVersion, _ := o.Value["apiVersion"].(string)
	if group, _, hasGroup := strings.Cut(apiVersion, "/"); hasGroup {
		key.Group = group
	}
	written, _ := values.Get(o.Value, values.Keys("metadata", "namespace"))
	if namespace, _ := written.(string); namespace != releaseNamespace {
		key.Namespace = namespace
	}
	return key
}
