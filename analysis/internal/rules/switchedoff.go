package rules

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var switchedOff = &check.Rule{
	Code:     "switched-off",
	Severity: finding.Warning,
	Summary:  "Values belong to a feature that no release switches on.",
	Doc: "The values change nothing as things are, and do once the switch is on. They are not reported if you set the switch " +
		"yourself, if another release that uses the file turns it on, or if values that cannot be seen may do so. Where the " +
		"chart is only a guess, any file in the same folder may turn it on.",
	Needs:    check.Manifests,
	Applies:  check.Overrides,
	YieldsTo: []*check.Rule{unreadKey, unreadOverride},
	Release: func(p *check.Pass) {
		// A chart's own values.yaml prepares features for its users to switch on.
		if !p.HasOverrides() || p.SkipsTemplates() {
			return
		}
		for _, f := range dormantFeatures(p) {
			checkFeature(p, f)
		}
	},
}

// A feature is the settings of one layer that wait for the same switches.
type feature struct {
	switches []values.Path
	settings []check.Value
}

func dormantFeatures(p *check.Pass) (features []*feature) {
	for v := range p.Entries() {
		if !isSetting(v) {
			continue
		}
		switches := awaitedSwitches(p, v)
		if switches == nil {
			continue
		}
		// What needs further switches within a feature goes with that feature.
		i := slices.IndexFunc(features, func(f *feature) bool { return f.settings[0].Layer == v.Layer && f.switches[0].Equal(switches[0]) })
		if i < 0 {
			i, features = len(features), append(features, &feature{switches: switches})
		}
		f := features[i]
		if f.settings = append(f.settings, v); len(switches) < len(f.switches) {
			f.switches = switches
		}
	}
	return features
}

// isSetting reports whether v is a scalar or list that asks for something other than the default.
func isSetting(v check.Value) bool {
	isScalarOrWholeList := v.Type() != values.Object && !v.Path.InList()
	if !isScalarOrWholeList || v.IsUnknown() || !values.Truthy(v.Value) {
		return false
	}
	return !values.Equal(v.Value, v.Default()) && v.IsEffective()
}

// awaitedSwitches returns the switches that seem to keep a setting from having an effect, and that the user has left alone.
func awaitedSwitches(p *check.Pass, v check.Value) []values.Path {
	sets := p.MissingSwitches(v.Path)
	if len(sets) == 0 {
		return nil
	}
	if p.IsInDisabledBlock(v.Path) || isRepeated(v.Node) || mayServeOthers(v) {
		return nil
	}
	if slices.ContainsFunc(slices.Concat(sets...), p.IsSet) {
		return nil
	}
	// A switch may need any other. Other settings are often shared, and belong only to the blocks that they lie in.
	isElsewhere := func(path values.Path) bool { return v.Value != true && !v.Path.HasPrefix(path.Parent()) }
	for _, set := range sets {
		if !slices.ContainsFunc(set, isElsewhere) {
			return set
		}
	}
	return nil
}

// isRepeated reports whether an alias repeats the text of a node, or has brought it here.
func isRepeated(n *values.Node) bool {
	for ; n != nil; n = n.Parent {
		if n.Aliased || n.Origin != nil {
			return true
		}
	}
	return false
}

func checkFeature(p *check.Pass, f *feature) {
	var removals []values.Change
	for _, v := range f.settings {
		if slices.ContainsFunc(p.Index().Files(v.Path), p.UnseenValuesReach) {
			return
		}
		removals = append(removals, values.Removal(v.Path))
	}
	block := f.block()
	if p.MayBeSwitchedOnBeside(block.Layer.Root.File, f.switches) {
		return
	}
	switchOn := fix.Switch(true, f.switches...)
	if !p.Try(removals...).None() || !p.TryGiven(switchOn.Changes, removals...).Changed() {
		return
	}
	verb := phrase.Text("is")
	if len(f.switches) > 1 {
		verb = "are"
	}
	subject := check.Msg("%s has", block.Path)
	if len(block.Children) > 0 && block.Type() == values.Object {
		subject = check.Msg("the settings in %s have", block.Path)
	}
	d := p.ReportKey(block, "%s no effect, as %s %s off", subject, phrase.Paths(f.switches), verb).Unanimous().Suggest(switchOn)
	if span, ok := p.DefaultSpan(f.switches[0]); ok {
		d.See(span, "it is off by default")
	}
}

// block returns the outermost entry around the first setting that lies within the feature and holds no other settings.
func (f *feature) block() check.Value {
	block := f.settings[0]
	top := max(values.SharedPrefix(block.Path, f.switches[0]), 1)
	for len(block.Path) > top && f.fills(block.Enclosing()) {
		block = block.Enclosing()
	}
	return block
}

// fills reports whether all that a block changes is among the feature's settings.
func (f *feature) fills(block check.Value) bool {
	if block.Type() != values.Object {
		isOwn := slices.ContainsFunc(f.settings, func(v check.Value) bool { return v.Node == block.Node })
		return isOwn || values.Equal(block.Value, block.Default())
	}
	return !slices.ContainsFunc(block.Children, func(child *values.Node) bool { return !f.fills(block.Entry(child)) })
}
