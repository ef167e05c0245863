// Package check runs rules on a file and on the releases that it declares or feeds.
//
// A [Rule] only looks and reports. What all rules have in common is done here: their
// order, one finding for each mistake, "off" and ignore comments, unknown values,
// secrets, the budget of renders, and cancellation.
package check

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
)

// Value is a value of a release, where the user wrote it.
type Value = instance.Value

// Rule is one kind of finding. It sets the hooks that it needs, and leaves the others nil.
type Rule struct {
	Code     string           // permanent, as settings and comments name it
	Severity finding.Severity // the usual one
	Summary  string           // one sentence
	Doc      string           // further paragraphs, in Markdown

	// Needs says when the File, Release, Key and Value hooks can run.
	Needs Need
	// Applies says which values the Key and Value hooks get.
	Applies Scope
	// YieldsTo lists the rules that have the first say on a value. A finding that
	// is switched off or ignored leaves the value to this rule.
	YieldsTo []*Rule
	// CoversChildren reports that a finding on a map or list leaves nothing to say about what is in it.
	CoversChildren bool
	// Unchecked marks a rule that says what was not checked. It runs after all others.
	Unchecked bool

	// File is called once for the file that is checked.
	File func(*FilePass)
	// Release is called once for each release.
	Release func(*Pass)
	// Key is called for each entry of each layer, also if its value is unknown or replaced.
	Key func(*Pass, Value)
	// Value is called for each value that is known and reaches the chart.
	Value func(*Pass, Value)
	// Objects is called with all that a release installs, and again to confirm the value that is blamed for each flaw. It needs Manifests.
	Objects func(*Pass, []manifest.Object) []Flaw
	// Rejection is called for each value that a schema, a template, a CRD or Kubernetes rejects.
	Rejection func(*Pass, Rejection)
	// Unblamed is called for each rejection that none of the user's values explains.
	Unblamed func(*Pass, Rejection)
	// Upgrade is called for each release that differs from a Git revision, in a pass of its own.
	Upgrade func(*Pass, Upgrade)
}

// Need is what a hook cannot do without. Each includes those before it.
type Need uint8

// The needs. Those up to Chart are met on every keystroke.
const (
	Text      Need = iota // the layers alone
	Chart                 // the loaded chart
	Render                // a render, which may have failed
	Manifests             // a render that gave manifests to experiment on
)

// Scope selects values by who wrote them.
type Scope uint8

// The scopes.
const (
	AllValues Scope = iota
	Overrides       // what the chart's user wrote
	Defaults        // what the chart's author wrote
)

func (s Scope) includes(v Value) bool {
	return s == AllValues || v.IsChartDefault() == (s == Defaults)
}

// inRunOrder returns the rules as they are listed, except that each comes after those that it yields to.
func inRunOrder(rules []*Rule) (ordered []*Rule) {
	var add func(*Rule)
	add = func(rule *Rule) {
		if slices.Contains(ordered, rule) {
			return
		}
		for _, earlier := range rule.YieldsTo {
			add(earlier)
		}
		ordered = append(ordered, rule)
	}
	for _, rule := range rules {
		add(rule)
	}
	return ordered
}
