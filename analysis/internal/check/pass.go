package check

import (
	"context"
	"iter"

	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Pass is one run of the rules on one release.
type Pass struct {
	*instance.Instance

	nesting nesting
	ctx     context.Context
	// err is the first error of a render. Later experiments then show nothing, and the pass is void.
	err error

	diagnosis        trace.Diagnosis
	comparison       *change.Comparison // with a revision, for the Upgrade hooks
	explainedFailure bool               // of a template that stays out of the baseline
	experiments      int
	stoppedSchemas   []instance.Schema

	rule     *Rule    // whose hook is running
	drafts   []*Draft // of that hook
	findings []finding.Finding
	claimed  map[*values.Node]bool

	written, effective []Value
	applied            []manifest.Object // of the baseline, once a rule has needed them
	texts              map[string][]byte
}

func newPass(ctx context.Context, in *instance.Instance, n nesting) *Pass {
	return &Pass{
		Instance: in, nesting: n, ctx: ctx, written: in.AllWritten(),
		claimed: map[*values.Node]bool{}, texts: map[string][]byte{},
	}
}

// Rendered reports whether there are manifests to experiment on.
func (p *Pass) Rendered() bool { return p.diagnosis.Baseline.Rendered() }

// Manifests returns what the chart renders once the rejected values are out of the way.
func (p *Pass) Manifests() *manifest.Set { return p.diagnosis.Baseline.Set }

// SkipsTemplates reports whether some templates fail, and so are left out of every experiment. It needs manifests.
func (p *Pass) SkipsTemplates() bool { return p.diagnosis.Baseline.SkipsTemplates() }

// Entries yields what the running rule's Key hook gets, for a rule that looks at all entries together.
func (p *Pass) Entries() iter.Seq[Value] { return p.open(p.written) }

// open yields those of the values that the running rule applies to, and that have no finding yet.
func (p *Pass) open(all []Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, v := range all {
			if p.rule.Applies.includes(v) && !p.isCovered(v.Node) && !yield(v) {
				return
			}
		}
	}
}

func (p *Pass) isCovered(node *values.Node) bool {
	for ; node != nil && len(p.claimed) > 0; node = node.Parent {
		if p.claimed[node] {
			return true
		}
	}
	return false
}

// Text returns the text of a file that holds values, or nil for a flag.
func (p *Pass) Text(file string) []byte {
	text, ok := p.texts[file]
	if !ok {
		text, _ = p.Files.Read(file)
		p.texts[file] = text
	}
	return text
}

// maxExperiments bounds the renders that the search for silent mistakes takes.
const maxExperiments = 400

// Try returns what changes to the values would do to the manifests.
func (p *Pass) Try(changes ...values.Change) trace.Effect { return p.TryGiven(nil, changes...) }

// TryGiven is like [Pass.Try], with the given changes made on both sides of the comparison.
func (p *Pass) TryGiven(given []values.Change, changes ...values.Change) (effect trace.Effect) {
	if !p.spendExperiment() {
		return trace.FailedEffect
	}
	effect, p.err = p.diagnosis.Baseline.Try(p.ctx, given, changes...)
	return effect
}

// Find returns the first matching difference that a change would make to the manifests. It is quicker than [Pass.Try].
func (p *Pass) Find(change values.Change, matches func(manifest.FieldDiff) bool) (diff manifest.FieldDiff, found bool) {
	if p.spendExperiment() {
		diff, found, p.err = p.diagnosis.Baseline.Find(p.ctx, change, matches)
	}
	return diff, found
}

// spendExperiment counts a render against the budget, and reports whether it may run.
func (p *Pass) spendExperiment() bool {
	p.experiments++
	return p.err == nil && !p.TooManyExperiments()
}

// ChangesNothing reports whether a render of the whole chart is the same with the changes made.
func (p *Pass) ChangesNothing(changes ...values.Change) (same bool) {
	if p.err == nil {
		same, p.err = p.diagnosis.Baseline.ChangesNothing(p.ctx, changes...)
	}
	return same
}

// TooManyExperiments reports whether the budget of renders is used up.
func (p *Pass) TooManyExperiments() bool { return p.experiments >= maxExperiments }

// StoppedSchemas returns the schemas that passed a limit while they were applied. The Err of each says which.
func (p *Pass) StoppedSchemas() []instance.Schema { return p.stoppedSchemas }

// SkippedSilently reports whether some templates gave no manifests, and nothing accounts for that. That is
// the case where they fail for want of an unknown value, or because of a name that we made up.
func (p *Pass) SkippedSilently() bool {
	baseline := p.diagnosis.Baseline
	if baseline == nil || (baseline.Rendered() && !baseline.SkipsTemplates()) {
		return false
	}
	return !p.explainedFailure && !p.HasSyntaxError() && len(p.Chart.Missing) == 0
}

// TooManyProblems reports whether some problems of the render were not traced to their cause.
func (p *Pass) TooManyProblems() bool { return p.diagnosis.Incomplete }
