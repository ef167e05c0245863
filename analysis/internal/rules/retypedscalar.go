package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var retypedScalar = &check.Rule{
	Code:     "retyped-scalar",
	Severity: finding.Warning,
	Summary:  "YAML reads text as a number or boolean, and other text is deployed.",
	Doc: "This happens to `1.10`, `012345`, `4821e07`, `no`, `on` and the key `y`. It also happens to numbers from a million " +
		"up, which templates print as `1e+06`. Text that starts with `!` or `&` vanishes altogether.",
	Needs:          check.Manifests,
	YieldsTo:       []*check.Rule{decimalMode, needsString, numberKind},
	CoversChildren: true,
	Key:            checkRetypedKey,
	Value: func(p *check.Pass, v check.Value) {
		switch t := v.Type(); {
		case t == values.Boolean, t.Numeric():
			checkRetypedValue(p, v)
		case v.Value == nil, v.Value == "":
			checkVanishedText(p, v)
		case v.Style == values.Plain && v.Text != v.Value:
			checkPrintedNumber(p, v)
		}
	},
}

// checkRetypedKey reports keys such as y and 010, which Helm reads as true and 8.
func checkRetypedKey(p *check.Pass, v check.Value) {
	key := v.Path.Key()
	isPlainYAML := v.KeyStyle == values.Plain && v.KeyText != "" && v.Layer.Route == release.File
	if key == "" || !isPlainYAML || strings.EqualFold(v.KeyText, key) {
		return
	}
	quoted := values.MoveTo(v.Path, v.Path.Parent().Child(v.KeyText))
	if v.IsEffective() && (p.Index().IsNamed(quoted.To) || p.Try(quoted).Changed()) {
		p.Report(v, "without quotes the key %s is not text to YAML, so it is deployed as %s", phrase.Text(v.KeyText), phrase.Text(phrase.Quote(key))).
			AtKey().SeeRead("").Suggest(fix.SameValue(fix.Change("Write "+phrase.Quote(v.KeyText), quoted)))
	}
}

// checkRetypedValue reports a value whose spelling is lost, where quotes would bring it into the manifests.
func checkRetypedValue(p *check.Pass, v check.Value) {
	if v.Text == "" || strings.EqualFold(v.Text, fmt.Sprint(v.Value)) {
		return
	}
	diff, found := whereSpellingIsLost(p, v)
	if !found {
		return
	}
	message := check.Msg("%s is %s to YAML, not text: %s", v, phrase.TypeOf(v.Value), check.Deploys(diff))
	if wholeNumber.MatchString(v.Text) {
		message = check.Msg("%s is a decimal to Helm, which does not print large ones as written: %s", v, check.Deploys(diff))
	}
	p.Report(v, "%s", message).LandsIn(diff.Field).Suggest(fix.Quote(v)...)
}

// checkPrintedNumber reports a number in a deploy tool's data whose spelling is lost before a template makes text of it:
//
//	tag: 1.10                  # in a helmfile environment
//	tag: "{{ .Values.tag }}"
func checkPrintedNumber(p *check.Pass, v check.Value) {
	if read, err := yamldoc.ReadPlain(v.Text); err != nil || !values.TypeOf(read).Numeric() {
		return
	}
	if diff, found := whereSpellingIsLost(p, v); found {
		p.Report(v, "%s is a number to YAML, not text: %s", v, check.Deploys(diff)).LandsIn(diff.Field).Suggest(fix.Set(v, v.Text))
	}
}

// whereSpellingIsLost returns a field that would hold a value as it is written, if that were text.
func whereSpellingIsLost(p *check.Pass, v check.Value) (manifest.FieldDiff, bool) {
	matters := retyped{v}.whereItMatters(p)
	if matters == nil {
		return manifest.FieldDiff{}, false
	}
	return p.Find(values.SetTo(v.Path, v.Text), func(d manifest.FieldDiff) bool {
		was, _ := d.Was.(string)
		now, _ := d.Now.(string)
		return d.Was != nil && strings.Count(now, v.Text) > strings.Count(was, v.Text) && matters(d)
	})
}

// retyped is a number or boolean that prints otherwise than it was typed.
type retyped struct{ check.Value }

// diffTest selects among the fields that quotes would change.
type diffTest func(manifest.FieldDiff) bool

var (
	// numberNotation matches 0x1F, 1_000, 1e3 and 0644, which nobody writes for text.
	numberNotation = lazyregexp.New(`^[+-]?(0[xXoObB][\da-fA-F_]+|\d{1,3}(_\d{3})+|\d(\.\d+)?[eE][+-]?\d{1,2}|0[0-7]{3})$`)
	versionKey     = lazyregexp.New(`(?i)version|tag|release|revision|branch|ref$`)
	quantityText   = lazyregexp.New(`^[\d.]+(m|[kKMGT]i?)$`)
)

// whereItMatters returns the test for a field in which the lost spelling is a
// mistake, or nil if the user plainly meant a number or boolean.
func (v retyped) whereItMatters(p *check.Pass) diffTest {
	switch {
	case v.Type() == values.Boolean: // country: no
		return v.whereWordMatters()
	case wholeNumber.MatchString(v.Text): // accountId: 123456789012
		return v.whereDigitsMatter(p)
	case paddedNumber.MatchString(v.Text), values.TypeOf(v.Default()).Numeric(): // tag: 2.0, but not ratio: 0.50
		return v.landsAsVersion
	case numberNotation.MatchString(v.Text): // umask: 0027, but not limit: 1e3
		meantAsText := v.chartWantsText() || v.Text[0] == '0'
		return func(d manifest.FieldDiff) bool { return v.landsAsVersion(d) || (meantAsText && landsInPlainText(d)) }
	case strings.Contains(v.Text, ".") && !v.chartWantsText(): // python: 3.10
		return func(d manifest.FieldDiff) bool { return v.landsAsVersion(d) || landsInPlainText(d) }
	}
	return v.landsAsText // commit: 4821e07
}

func (v retyped) whereWordMatters() diffTest {
	if v.isSwitch() {
		return nil
	}
	// A default such as "off" shows that the application takes a word.
	takesWord := v.chartWantsText() && v.Default() != ""
	return func(d manifest.FieldDiff) bool { return landsInPlainText(d) || (takesWord && v.landsAsText(d)) }
}

// isSwitch reports whether the chart takes the value as true or false, so that yes and no are fine.
func (v retyped) isSwitch() bool {
	// Some charts write "-" for a switch that is not set.
	if slices.Contains([]string{"true", "false", "-"}, fmt.Sprint(v.Default())) {
		return true
	}
	if slices.Contains(v.Instance.Types(v.Path), values.Boolean) {
		return true
	}
	isWord := len(v.Text) > 1 // y and n are more likely letters
	return isWord && !v.chartWantsText() && v.IsUsed(tmplindex.Tested|tmplindex.Condition)
}

func (v retyped) whereDigitsMatter(p *check.Pass) diffTest {
	if n, _ := values.Float(v.Node.Value); strconv.FormatFloat(n, 'f', -1, 64) != v.Text {
		return v.landsAsText // it has more digits than a decimal holds
	}
	printed := fmt.Sprint(v.Node.Value)
	if !p.Manifests().Prints(printed) {
		return nil
	}
	return func(d manifest.FieldDiff) bool { return d.WasText(printed) }
}

func (v retyped) chartWantsText() bool {
	return values.TypeOf(v.Default()) == values.String || slices.Equal(v.Instance.Types(v.Path), []values.Type{values.String})
}

// landsAsText reports whether the field holds text. One that nothing describes does if the chart wants text that is no quantity.
func (v retyped) landsAsText(d manifest.FieldDiff) bool {
	if values.TypeOf(d.Was) == values.String {
		return true
	}
	_, described := d.Describe()
	return !described && v.chartWantsText() && !quantityText.MatchString(fmt.Sprint(v.Default()))
}

func (v retyped) landsAsVersion(d manifest.FieldDiff) bool {
	if d.Path.Key() == "image" || d.Path.Parent().Key() == "labels" {
		return true
	}
	return versionKey.MatchString(v.Path.Key()) && v.landsAsText(d)
}

// landsInPlainText excludes embedded YAML and JSON, where a value keeps its type.
func landsInPlainText(d manifest.FieldDiff) bool {
	return values.TypeOf(d.Was) == values.String && !addsQuotes(d)
}

var lonePropertyAfterKey = lazyregexp.New(`^: +([!&][^\s!"]\S*)(\s+#.*)?\s*$`)

// checkVanishedText reports text that YAML takes for a tag or an anchor on nothing:
//
//	password: !hunter2
func checkVanishedText(p *check.Pass, v check.Value) {
	if v.Aliased || v.Origin != nil || v.IsChartDefault() {
		return
	}
	key := v.KeySpan()
	text := p.Text(key.File)
	if key.Empty() || key.End > len(text) {
		return
	}
	match := lonePropertyAfterKey.FindSubmatchIndex(text[key.End:source.LineAt(text, key.End).End])
	if match == nil || values.TypeOf(v.Default()) != values.String {
		return
	}
	at := source.Range{Start: key.End + match[2], End: key.End + match[3]}
	typed := string(text[at.Start:at.End])
	if !p.Try(values.SetTo(v.Path, typed)).Changed() {
		return
	}
	mistaken := phrase.Text("! for a tag")
	if typed[0] == '&' {
		mistaken = "& for an anchor"
	}
	p.Report(v, "%s is left empty: without quotes, YAML takes text that starts with %s", v.Name(), mistaken).
		At(source.Span{File: key.File, Range: at}).SeeRead("").
		Suggest(fix.SameValue(fix.Edit("Quote it", key.File, source.Edit{Range: at, Text: yamldoc.Scalar(typed)})))
}
