package terraform

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// condition identifies a condition that cannot be worked out. Those with the same text in one instance of a module hold together.
type condition struct {
	scope           *scope
	iteration, text string
}

// outcome is what is assumed of a condition.
type outcome uint8

const (
	undecided outcome = iota
	assumedTrue
	assumedFalse
)

type assumptions map[condition]outcome

// reads is what an evaluation has looked at.
type reads struct {
	files      map[string]bool
	conditions map[condition]decision
	// rootDefault reports the default of a root module's variable, while no variable file is read.
	rootDefault bool
}

type decision struct {
	outcome outcome
	at      hcl.Range
}

func (r *reads) addFile(path string) {
	if r.files == nil {
		r.files = map[string]bool{}
	}
	r.files[path] = true
}

func (r *reads) addCondition(c condition, d decision) {
	if r.conditions == nil {
		r.conditions = map[condition]decision{}
	}
	if _, seen := r.conditions[c]; !seen {
		r.conditions[c] = d
	}
}

func (r *reads) add(other *reads) {
	r.rootDefault = r.rootDefault || other.rootDefault
	for path := range other.files {
		r.addFile(path)
	}
	for c, d := range other.conditions {
		r.addCondition(c, d)
	}
}

// track returns what evaluate reads, and keeps that from the evaluation around it.
func (ev *evaluator) track(evaluate func()) *reads {
	outer, own := ev.reads, &reads{}
	ev.reads = own
	evaluate()
	ev.reads = outer
	return own
}

// memo is a value that is worked out on first use, and again only under assumptions that matter to it.
type memo struct {
	results []memoResult
	busy    bool
}

type memoResult struct {
	*value
	reads *reads
}

// remember returns the value of m, which compute gives. It returns nil for a value that refers to itself.
func (ev *evaluator) remember(m *memo, compute func() *value) *value {
	i := slices.IndexFunc(m.results, func(r memoResult) bool { return ev.assumed.agreeWith(r.reads) })
	if i < 0 {
		if m.busy {
			return nil
		}
		var result memoResult
		m.busy = true
		result.reads = ev.track(func() { result.value = compute() })
		m.busy = false
		i, m.results = len(m.results), append(m.results, result)
	}
	ev.fileSteps += len(m.results[i].reads.conditions)
	ev.reads.add(m.results[i].reads)
	return m.results[i].value
}

func (a assumptions) agreeWith(r *reads) bool {
	for c, d := range r.conditions {
		if a[c] != d.outcome {
			return false
		}
	}
	return true
}

// decide returns the boolean that a condition gives, or is assumed to give.
func (ev *evaluator) decide(e expression, in env) *value {
	at := spanOf(e.Range())
	v := ev.eval(e, in).convertedTo(cty.Bool)
	switch {
	case v.IsNull():
		return failure(at)
	case v.IsKnown() || v.failed || ev.isExhausted():
		return v
	}
	positive, isNegated := withoutNegation(e)
	c := condition{scope: in.scope, text: ev.source(positive)}
	if slices.ContainsFunc(positive.Variables(), func(name hcl.Traversal) bool { return in.bound(name.RootName()) != nil }) {
		c.iteration = in.iteration
	}
	assumed := ev.assumed[c]
	ev.reads.addCondition(c, decision{assumed, e.Range()})
	if assumed == undecided {
		return unknown(at, unknownCondition)
	}
	return computed(cty.BoolVal((assumed == assumedTrue) != isNegated), at)
}

func withoutNegation(e expression) (positive expression, isNegated bool) {
	switch e := e.(type) {
	case *hclsyntax.ParenthesesExpr:
		return withoutNegation(e.Expression)
	case *hclsyntax.UnaryOpExpr:
		if e.Op == hclsyntax.OpLogicalNot {
			positive, isNegated = withoutNegation(e.Val)
			return positive, !isNegated
		}
	}
	return e, false
}

func (ev *evaluator) conditional(e *hclsyntax.ConditionalExpr, in env) *value {
	at, holds := spanOf(e.Range()), ev.decide(e.Condition, in)
	if !holds.IsKnown() {
		return computed(cty.DynamicVal, at, holds)
	}
	taken, skipped := e.TrueResult, e.FalseResult
	if holds.False() {
		taken, skipped = skipped, taken
	}
	// The other branch has a say in the type: true ? 1 : "a" is "1".
	var other *value
	ev.track(func() { other = ev.eval(skipped, in) })
	result := ev.eval(taken, in)
	mayBecomeString := result.Type() == cty.Number || result.Type() == cty.Bool
	hasUnknownType := !other.IsKnown() && other.Type() == cty.DynamicPseudoType
	if mayBecomeString && hasUnknownType && !other.failed {
		return computed(cty.DynamicVal, at, other)
	}
	ev.charge(result, other)
	unified, diagnostics := (&hclsyntax.ConditionalExpr{Condition: literal(cty.True), TrueResult: literal(result.Value), FalseResult: literal(other.Value)}).Value(nil)
	switch {
	case !diagnostics.HasErrors():
		return result.as(unified, nil)
	case result.cause != nil || other.cause != nil: // The types may agree once they are known.
		return result
	}
	return failure(at)
}

// branch is one way to evaluate something.
type branch struct {
	assumed assumptions
	// isAlternative is false for the first branch, which assumes nothing more.
	isAlternative bool
	// seen holds the conditions that other branches take care of.
	seen map[condition]bool
}

// eachBranch calls evaluate as things stand, and then with each unknown condition that it met taken as true and as false.
// The others stay unknown meanwhile, since nothing says that they can hold together. It reports false if there were too many.
func (ev *evaluator) eachBranch(evaluate func(branch)) (complete bool) {
	outer := ev.assumed
	defer func() { ev.assumed = outer }()
	queue := []branch{{assumed: outer}}
	for i := 0; i < len(queue); i++ {
		if i > maxBranches {
			return false
		}
		current := queue[i]
		ev.assumed = current.assumed
		met := ev.track(func() { evaluate(current) }).conditions
		seen := map[condition]bool{}
		maps.Copy(seen, current.seen)
		var fresh []condition
		for c, d := range met {
			if d.outcome == undecided && !seen[c] {
				fresh, seen[c] = append(fresh, c), true
			}
		}
		slices.SortFunc(fresh, func(a, b condition) int {
			x, y := met[a].at, met[b].at
			return cmp.Or(cmp.Compare(x.Filename, y.Filename), x.Start.Byte-y.Start.Byte, cmp.Compare(a.iteration, b.iteration), cmp.Compare(a.scope.address, b.scope.address))
		})
		for _, c := range fresh[:min(len(fresh), maxBranches)] {
			for _, o := range []outcome{assumedTrue, assumedFalse} {
				next := branch{assumed: assumptions{c: o}, seen: seen, isAlternative: true}
				maps.Copy(next.assumed, current.assumed)
				queue = append(queue, next)
			}
		}
	}
	return true
}
