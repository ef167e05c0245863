package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var misindentedKey = &check.Rule{
	Code:     "misindented-key",
	Severity: finding.Warning,
	Summary:  "A key is indented too far or too little, in a map that the chart passes on whole.",
	Doc: "Such a map may take any key, so this needs more than a name. A block is too deep if the chart knows it and all its keys " +
		"one level up, where you have not written it. A key is too shallow if it follows a key without a value, and the chart " +
		"or another part of your file has it inside that key.",
	Needs:          check.Manifests,
	Applies:        check.Overrides,
	YieldsTo:       []*check.Rule{unreadKey, respeltKey},
	CoversChildren: true,
	Value: func(p *check.Pass, v check.Value) {
		isKeyWrittenHere := v.Path.Key() != "" && v.Origin == nil
		if !isKeyWrittenHere || v.Value == nil || v.HasDefault() {
			return
		}
		if empty, ok := emptyKeyBefore(v); ok && belongsIn(p, empty, v) {
			to := empty.Path.Child(v.Path.Key())
			reportMisindented(p, v, to, check.Msg("%s stands beside %s, which is left empty; indent it", v.Name(), empty.Name()))
		} else if to, ok := ownPlaceAbove(p, v); ok {
			reportMisindented(p, v, to, check.Msg("%s is passed on as a part of %s; did you mean the chart's own %s?", v.Name(), v.Path.Parent(), to))
		}
	},
}

func reportMisindented(p *check.Pass, v check.Value, to values.Path, message check.Message) {
	if p.Knows(v.Path) || !p.PassesThrough(v.Path) {
		return
	}
	if effect := p.Try(values.MoveTo(v.Path, to)); effect.Changed() && !effect.Rejected() {
		p.Report(v, "%s", message).AtKey().Unanimous().SeeRead("").Suggest(fix.Move(v, to))
	}
}

// emptyKeyBefore returns the entry right before v, if nothing is written after its colon.
func emptyKeyBefore(v check.Value) (check.Value, bool) {
	i := slices.Index(v.Parent.Children, v.Node)
	if i < 1 {
		return check.Value{}, false
	}
	before := v.Parent.Children[i-1]
	return v.Enclosing().Entry(before), isLeftEmpty(before)
}

func isLeftEmpty(n *values.Node) bool { return n.Value == nil && n.Range.Empty() && n.Origin == nil }

// belongsIn reports whether the chart has v's key inside the empty one, or the same file has it only there.
func belongsIn(p *check.Pass, empty, v check.Value) bool {
	if p.Knows(empty.Path.Child(v.Step)) {
		return true
	}
	isInside := false
	for n := range v.Layer.Root.All() {
		if n.Step != empty.Step || len(n.Children) == 0 {
			continue
		}
		if n.Parent.Child(v.Step) != nil {
			return false
		}
		isInside = isInside || n.Child(v.Step) != nil
	}
	return isInside
}

// ownPlaceAbove returns the place one level up, if v looks like the chart's own key there and the user has not written that.
func ownPlaceAbove(p *check.Pass, v check.Value) (values.Path, bool) {
	if len(v.Path) < 2 || v.Path.InList() {
		return nil, false
	}
	to := v.Path.Parent().Parent().Child(v.Step)
	def, hasDefault := p.Default(to)
	fitsDefault := hasDefault && !instance.OtherShape(def, v.Value)
	if !fitsDefault || !p.Index().IsNamed(to) {
		return nil, false
	}
	if isTaken := v.Layer.Root.Find(to) != nil; isTaken { // This comes second, as it is slow in a large map.
		return nil, false
	}
	if v.Type() == values.Object {
		return to, isOwnBlock(p, v, to)
	}
	// A word such as "name" may be anyone's, and an application may have a logLevel too. A label is seldom called like that.
	isCamelCase := v.Path.Key() != strings.ToLower(v.Path.Key())
	return to, isCamelCase && holdsLabels(v.Path.Parent().Key())
}

// isOwnBlock reports whether the chart knows all the keys of v at another place, and they are enough to rule out chance.
func isOwnBlock(p *check.Pass, v check.Value, to values.Path) bool {
	const enough = 2
	if slices.ContainsFunc(v.Children, func(n *values.Node) bool { return !p.Knows(to.Child(n.Step)) }) {
		return false
	}
	if holdsLabels(v.Path.Parent().Key()) {
		return true
	}
	known, named := 0, false
	for below := range values.All(v.Value) {
		if path := to.Child(below...); !below.InList() && p.Knows(path) {
			known, named = known+1, named || p.Index().IsNamed(path)
		}
	}
	// An application that starts pods takes their image in the same form as the chart does.
	return known >= enough && named && v.Path.Key() != "image"
}

func holdsLabels(key string) bool {
	return slices.Contains([]string{"labels", "annotations"}, lastWord(key)) || key == "nodeSelector"
}
