package change

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Effect is what a value does to a release, in a form that two versions of a chart can be compared
// by. It maps each line of a field that the value adds to true, and each that it takes away to false.
type Effect map[string]bool

// EffectBefore returns what the user's value at path did on the earlier side. It is empty if that is nothing, or not known.
func (c *Comparison) EffectBefore(ctx context.Context, path values.Path) (Effect, error) {
	removal, err := effectOf(ctx, c.Before, values.Removal(path))
	for line, isAdded := range removal {
		removal[line] = !isAdded
	}
	return removal, err
}

// EffectAfter returns what a change would do on the later side.
func (c *Comparison) EffectAfter(ctx context.Context, change values.Change) (Effect, error) {
	return effectOf(ctx, c.After, change)
}

// Holds reports whether the later side is already as an effect would make it.
func (c *Comparison) Holds(effect Effect) bool {
	lines := map[string]bool{}
	for _, o := range c.Objects {
		maps.Copy(lines, linesOf(o.Key, o.After.Value))
	}
	for line, isAdded := range effect {
		if lines[line] != isAdded {
			return false
		}
	}
	return true
}

// Share returns the part of the effect, from 0 to 1, that another has too.
func (e Effect) Share(other Effect) float64 {
	shared := 0
	for line, isAdded := range e {
		if alsoAdded, ok := other[line]; ok && alsoAdded == isAdded {
			shared++
		}
	}
	return float64(shared) / float64(max(len(e), 1))
}

// Added returns the lines that the value adds, or else all. What it replaces is a default, which a new chart may have changed.
func (e Effect) Added() Effect {
	added := maps.Clone(e)
	if maps.DeleteFunc(added, func(_ string, isAdded bool) bool { return !isAdded }); len(added) == 0 {
		return e
	}
	return added
}

func effectOf(ctx context.Context, side *trace.Baseline, change values.Change) (Effect, error) {
	objects, rendered, err := side.ObjectsWith(ctx, change)
	if !rendered {
		return nil, err
	}
	_, was := byKey(side, side.Objects)
	_, now := byKey(side, objects)
	effect := Effect{}
	for _, keys := range []objectsByKey{was, now} {
		for key := range keys {
			if !values.Equal(was[key].Value, now[key].Value) {
				effect.addDifference(linesOf(key, was[key].Value), linesOf(key, now[key].Value))
			}
		}
	}
	return effect, nil
}

func (e Effect) addDifference(was, now map[string]bool) {
	for line := range was {
		if !now[line] {
			e[line] = false
		}
	}
	for line := range now {
		if !was[line] {
			e[line] = true
		}
	}
}

// linesOf returns each line of each scalar in an object, with its place. An item of a list goes by its name, as a new chart may move it.
func linesOf(key Key, object values.Map) map[string]bool {
	lines := map[string]bool{}
	var walk func(place string, value any)
	walk = func(place string, value any) {
		switch value := value.(type) {
		case values.Map:
			for name, entry := range value {
				if !strings.Contains(name, "checksum") { // It only echoes a difference elsewhere.
					walk(place+"."+name, entry)
				}
			}
		case []any:
			for _, item := range value {
				name, _ := values.Get(item, values.Keys("name"))
				walk(fmt.Sprint(place, "[", name, "]"), item)
			}
		default:
			for line := range strings.SplitSeq(fmt.Sprint(value), "\n") {
				lines[place+"="+strings.TrimSpace(line)] = true
			}
		}
	}
	walk(fmt.Sprint(key), object)
	return lines
}
