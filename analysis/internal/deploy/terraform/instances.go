package terraform

import (
	"maps"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// instance is one of those that count or for_each makes of a block.
type instance struct {
	key    *value // nil without count and for_each
	suffix string // of its address, such as [0] or ["web"]
	env    env
	// assumed is what makes it exist, if it depends on an unknown condition.
	assumed assumptions
}

// instances returns the known instances of a block. unseen is nil unless there may be others.
func (ev *evaluator) instances(block *hclsyntax.Block, s *scope) (known []instance, unseen *value) {
	if e := attribute(block.Body, "for_each"); e != nil {
		return ev.keyedInstances(e, s)
	}
	e := attribute(block.Body, "count")
	if e == nil {
		return []instance{{env: env{scope: s}, assumed: ev.assumed}}, nil
	}
	v := ev.eval(e, env{scope: s}).convertedTo(cty.Number)
	count, ok := wholeNumber(v.Value)
	if !ok {
		return nil, computed(cty.DynamicVal, v.at, v)
	}
	if count > maxInstances {
		return nil, unknown(v.at, tooManyInstances)
	}
	at := spanOf(e.Range())
	for i := range count {
		key, suffix := computed(cty.NumberIntVal(int64(i)), at), "["+strconv.Itoa(i)+"]"
		in := env{scope: s, iteration: suffix}.bind("count", record(at, map[string]*value{"index": key}))
		known = append(known, instance{key: key, suffix: suffix, env: in, assumed: ev.assumed})
	}
	return known, nil
}

func (ev *evaluator) keyedInstances(e expression, s *scope) (known []instance, unseen *value) {
	at, all := spanOf(e.Range()), &memo{}
	collection := func() *value {
		if v := ev.remember(all, func() *value { return ev.eval(e, env{scope: s}) }); v != nil {
			return v
		}
		return unknown(at, unknownExpression)
	}
	first := collection()
	if first.isList() && !first.Type().IsSetType() && !first.isOpen() {
		return nil, failure(at)
	}
	for it := range ev.iterations(first) {
		if !it.spread && first.isList() {
			it = keyed(it.value, it.value)
		}
		if it.spread {
			unseen = it.value
			continue
		}
		// Another branch of a condition within the collection may give the key another value.
		each := func() *value {
			v := it.value
			if current := collection(); current != first && current.isMap() {
				v = index(current, it.key, at)
			}
			return record(at, map[string]*value{"key": it.key, "value": v})
		}
		suffix := "[" + quote(it.name()) + "]"
		if it.key.secret {
			suffix = "[" + strconv.Itoa(len(known)) + "]"
		}
		in := env{scope: s, iteration: suffix, names: &binding{name: "each", value: each}}
		known = append(known, instance{key: it.key, suffix: suffix, env: in, assumed: ev.assumed})
	}
	return known, unseen
}

// possibleInstances returns the instances that a block has under any branch of an unknown condition.
// One with an unknown key stands for those that cannot be listed.
func (ev *evaluator) possibleInstances(block *hclsyntax.Block, s *scope) (all []instance, whyNotAll *value) {
	var undecided *value
	seen := map[string]bool{}
	ev.eachBranch(func(b branch) {
		known, unseen := ev.instances(block, s)
		maps.Copy(ev.shapesInstances, ev.reads.files)
		for _, i := range known {
			if !seen[i.suffix] {
				all, seen[i.suffix] = append(all, i), true
			}
		}
		switch {
		case unseen == nil:
		case unseen.cause != unknownCondition:
			whyNotAll = unseen
		case b.isAlternative: // No single condition settles it.
			undecided = unseen
		}
	})
	if whyNotAll == nil && len(all) == 0 {
		whyNotAll = undecided
	}
	if whyNotAll != nil {
		anyKey := computed(cty.DynamicVal, spanOf(block.DefRange()), whyNotAll)
		in := env{scope: s}.bind("each", anyKey).bind("count", anyKey)
		all = append(all, instance{suffix: "[*]", env: in, assumed: ev.assumed})
	}
	return all, whyNotAll
}
