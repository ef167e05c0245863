package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var wrongShape = &check.Rule{
	Code:           finding.WrongShape,
	Severity:       finding.Error,
	Summary:        "A map, list or string stands where another of them is expected.",
	Doc:            "The finding is a warning where the release installs with the value dropped or garbled.",
	Needs:          check.Manifests,
	YieldsTo:       []*check.Rule{unreadKey},
	CoversChildren: true,
	Rejection: func(p *check.Pass, r check.Rejection) {
		switch v := r.Value; {
		case r.FixedBy(finding.Reshape):
			p.Reject(r, "%s must be %s: %s", v, r.Fix().Shape, shapeReason(r))
		case r.FixedBy(finding.JoinKey):
			p.Reject(r, "%s became a map, as each dot in a name opens one: %s", v, shapeReason(r)).Advise()
		case r.HasOtherShape():
			p.Reject(r, "%s must be %s, as the chart's default is: %s", v, phrase.TypeOf(v.Default()), shapeReason(r))
		case r.Fails(render.NotAMap):
			p.Reject(r, "%s must be a map: %s", v.Name(), r.Reason())
		case r.NeedsOtherShape():
			rejectType(p, r)
		}
	},
	Value: func(p *check.Pass, v check.Value) {
		if len(v.Children) > 0 {
			checkPrintedAsText(p, v)
		} else if !v.IsChartDefault() {
			checkYAMLInString(p, v)
		}
	},
}

func shapeReason(r check.Rejection) check.Message {
	switch {
	case !r.IsAboutOutput():
		return r.Reason()
	case r.Violation.Kind == values.UnknownField:
		return check.Msg("as written it gives %s, which does not exist", r.Field())
	}
	return check.Msg("as written it gives %s a value that %s refuses", r.Field(), r.Validator())
}

// checkPrintedAsText reports a map or list that a template prints as if it were text. This deploys "map[a:b]":
//
//	region:
//	  a: b
func checkPrintedAsText(p *check.Pass, v check.Value) {
	if !mayBePrintedAsText(p, v) {
		return
	}
	printed := fmt.Sprint(v.Value)
	if !p.Manifests().Prints(printed) {
		return
	}
	diff, found := p.Find(values.SetTo(v.Path, trace.Marker), func(d manifest.FieldDiff) bool {
		return d.WasText(printed) && strings.Contains(fmt.Sprint(d.Now), trace.Marker)
	})
	if !found || reportNestedSection(p, v, diff.Field) {
		return
	}
	// The mistake may be one level up, where a list of pairs stands for a map.
	want := values.String
	for _, around := range []check.Value{v.Enclosing(), v} {
		if def := values.TypeOf(around.Default()); def.Collection() && def != around.Type() {
			v, want = around, def
			break
		}
	}
	p.Report(v, "%s must be %s: the template prints it as text, so %s", v.Name(), phrase.Types(want), check.Deploys(diff)).
		Severity(finding.Warning).LandsIn(diff.Field).Suggest(fix.Reshape(v, want)...)
}

func mayBePrintedAsText(p *check.Pass, v check.Value) bool {
	holdsMap := v.Type() == values.Object || values.TypeOf(v.Children[0].Value) == values.Object
	switch {
	case holdsMap && !p.Manifests().HasPrintedMap():
		return false
	case !holdsMap && len(v.Children) < 2:
		return false // [a] in a manifest is a list of one word, which some charts mean
	}
	return slices.ContainsFunc(v.Reads(), func(r tmplindex.Read) bool { return r.Use&tmplindex.Printed != 0 && len(r.Path) > 0 })
}

// checkYAMLInString reports YAML in a string where the chart takes a map or list, and so writes the string out as one:
//
//	config: |
//	  level: debug
func checkYAMLInString(p *check.Pass, v check.Value) {
	if !strings.ContainsAny(v.AsString(), ":-[") {
		return
	}
	want := values.TypeOf(v.Default())
	if !want.Collection() || !v.IsUsed(tmplindex.Encoded) {
		return
	}
	suggestions := fix.Reshape(v, want)
	if len(suggestions) == 0 {
		return
	}
	// A chart that takes either form gives the same keys both ways.
	effect := p.Try(suggestions[0].Changes...)
	diff, found := effect.Find(func(d manifest.FieldDiff) bool { return wasOneString(d, v.AsString()) })
	if found && !effect.Rejected() {
		p.Report(v, "%s must be %s, not a string: the template writes it into %s as one piece of text", v.Name(), phrase.Types(want), diff.Field).
			Severity(finding.Warning).LandsIn(diff.Field).Suggest(suggestions[0])
	}
}

var blockHeader = lazyregexp.New(`(?m)(^|\s)\|[-+]?\d?$`)

// wasOneString reports whether a field held text behind a | or in quotes.
func wasOneString(diff manifest.FieldDiff, text string) bool {
	was, now := fmt.Sprint(diff.Was), fmt.Sprint(diff.Now)
	quoted, _ := json.Marshal(text)
	lostHeader := len(blockHeader.FindAllString(was, -1)) > len(blockHeader.FindAllString(now, -1))
	return lostHeader || strings.Contains(was, string(quoted))
}
