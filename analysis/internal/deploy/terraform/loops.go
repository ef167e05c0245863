package terraform

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// iterations yields the items of a collection in Terraform's order, each with the key that a loop gives it.
// What cannot be iterated gives a spread.
func (ev *evaluator) iterations(collection *value) iter.Seq[item] {
	items := collection.contents()
	if collection.IsKnown() && !collection.isMap() && !collection.isList() {
		items = []item{spread(failure(collection.at))}
	}
	if collection.isMap() && !collection.isOpen() {
		items = slices.SortedFunc(slices.Values(items), func(a, b item) int { return strings.Compare(a.name(), b.name()) })
	}
	return func(yield func(item) bool) {
		var lastSpread *value // Its items shift the indexes after it.
		for i, it := range items {
			ev.fileSteps++
			switch {
			case ev.isExhausted():
				yield(spread(unknown(collection.at, tooManySteps)))
				return
			case it.spread:
				lastSpread = it.value
			case it.key != nil:
			case collection.Type().IsSetType():
				it.key = it.value
			case lastSpread != nil:
				it.key = lastSpread
			default:
				it.key = computed(cty.NumberIntVal(int64(i)), it.at)
			}
			if !yield(it) {
				return
			}
		}
	}
}

// round returns the environment of one round of a loop.
func (in env) round(i int) env {
	in.iteration, in.inLoop = in.iteration+"/"+strconv.Itoa(i), true
	return in
}

// rounds evaluates the body of a for expression for each item that passes its filter.
// A spread stands for the rounds that are unknown.
func (ev *evaluator) rounds(e *hclsyntax.ForExpr, in env, body func(env) item) []item {
	var results []item
	i := 0
	for it := range ev.iterations(ev.eval(e.CollExpr, in)) {
		if i++; it.spread {
			results = append(results, it)
			continue
		}
		inner := in.round(i).bind(e.KeyVar, it.key).bind(e.ValVar, it.value)
		if e.CondExpr == nil {
			results = append(results, body(inner))
		} else if passes := ev.decide(e.CondExpr, inner); !passes.IsKnown() {
			results = append(results, spread(passes))
		} else if passes.True() {
			results = append(results, body(inner))
		}
	}
	return results
}

func (ev *evaluator) comprehension(e *hclsyntax.ForExpr, in env) *value {
	at := spanOf(e.Range())
	if e.KeyExpr == nil {
		return tuple(at, ev.rounds(e, in, func(in env) item { return item{value: ev.eval(e.ValExpr, in)} }))
	}
	entries := ev.rounds(e, in, func(in env) item { return keyed(ev.eval(e.KeyExpr, in), ev.eval(e.ValExpr, in)) })
	all := object(at, entries)
	switch {
	case e.Group && all.isOpen(): // Any group may have more members.
		return computed(cty.DynamicVal, at, all)
	case e.Group:
		groups := map[string][]item{}
		for _, it := range entries {
			groups[it.name()] = append(groups[it.name()], it)
		}
		var grouped []item
		for _, it := range all.items {
			grouped = append(grouped, item{key: it.key, value: tuple(at, groups[it.name()])})
		}
		return object(at, grouped)
	case len(all.items) < len(entries): // A key is repeated.
		return failure(at)
	}
	return all
}

func (ev *evaluator) splat(e *hclsyntax.SplatExpr, in env) *value {
	at, list := spanOf(e.Range()), ev.eval(e.Source, in)
	switch {
	case list.IsNull() && isListType(list.Type()):
		return failure(at)
	case list.IsNull():
		return tuple(at, nil)
	case list.IsKnown() && !list.isList(), list.isMap():
		list = tuple(at, []item{{value: list}})
	}
	var results []item
	for it := range ev.iterations(list) {
		if !it.spread {
			it = item{value: ev.eval(e.Each, in.bind(e.Item, it.value))}
		}
		results = append(results, it)
	}
	result := tuple(at, results)
	if list.Type().IsCollectionType() && result.IsWhollyKnown() {
		return result.convertedTo(cty.List(cty.DynamicPseudoType))
	}
	return result
}
