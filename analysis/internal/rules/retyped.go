package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// retypedKeys reports keys such as y and 010, which Helm reads as true and 8.
func (e *exam) retypedKeys() {
	for s := range e.effective() {
		key := s.path.Key()
		if key == "" || s.KeyStyle != values.Plain || s.KeyText == "" || strings.EqualFold(s.KeyText, key) || s.layer.Route != model.File {
			continue
		}
		quoted := values.MoveTo(s.path, s.path.Parent().Child(s.KeyText))
		if e.wins(s) && (e.Index.IsNamed(quoted.To) || len(e.effect(quoted).Shifts) > 0) {
			e.reportKey(s, Finding{
				Rule: retypedScalar, Severity: Warning, Related: e.readBy(s.path, ""),
				Message:   fmt.Sprintf("without quotes the key %s is not text to YAML, so it is deployed as %s", s.KeyText, quote(key)),
				Proposals: []Proposal{{Title: "Write " + quote(s.KeyText), Changes: []values.Change{quoted}, Respelling: true}},
			})
			e.reported[s.Node] = true
		}
	}
}

// retypedScalars reports text that YAML reads as a number or boolean, where the manifests then show other text.
func (e *exam) retypedScalars() {
	for s := range e.effective() {
		if t := values.TypeOf(s.Value); !t.Numeric() && t != values.Boolean || s.Text == "" {
			continue
		}
		printed := fmt.Sprint(s.Value)
		if strings.EqualFold(s.Text, printed) {
			continue
		}
		telling := e.retypingTest(s, printed)
		if telling == nil || !e.wins(s) {
			continue
		}
		for _, shift := range e.effect(values.SetTo(s.path, s.Text)).Shifts {
			now, _ := shift.Now.(string)
			was, _ := shift.Was.(string)
			if strings.Count(now, s.Text) > strings.Count(was, s.Text) && shift.Was != nil && telling(shift) {
				e.reportRetyped(s, shift)
				break
			}
		}
	}
}

func (e *exam) reportRetyped(s site, shift probe.Shift) {
	f := Finding{Rule: retypedScalar, Severity: Warning, Related: e.readBy(s.path, shift.Object.File), Proposals: e.toString(s)[:1]}
	shown := e.show(s)
	if f.Sensitive = shift.Secret(); f.Sensitive {
		shown = name(s.path)
	}
	f.Message = fmt.Sprintf("%s is %s to YAML, not text: %s", shown, typeOf(s.Value), e.deploys(s, shift))
	if wholeNumber.MatchString(s.Text) {
		f.Message = fmt.Sprintf("%s is a decimal to Helm, which does not print large ones as written: %s", shown, e.deploys(s, shift))
	}
	e.report(s, s.Range, f)
}

var (
	wholeNumber = regexp.MustCompile(`^-?[1-9]\d*$`)
	// These say the same number as their shorter form, unless they are a version.
	paddedNumber = regexp.MustCompile(`^(0\.\d*0|\d+\.0+|\d*\.|\.\d+|\+[\d.]+)$`)
	// These are notations that nobody uses for text.
	numberNotation = regexp.MustCompile(`^[+-]?(0[xXoObB][\da-fA-F_]+|\d{1,3}(_\d{3})+|\d(\.\d+)?[eE][+-]?\d{1,2}|0[0-7]{3})$`)
	versionKey     = regexp.MustCompile(`(?i)version|tag|release|revision|branch|ref$`)
)

// retypingTest returns what a field must show for the lost spelling to be a
// mistake, or nil if the user plainly meant a number or boolean.
func (e *exam) retypingTest(s site, printed string) func(probe.Shift) bool {
	def, _ := e.Default(s.path)
	types, defText := e.Types(s.path), fmt.Sprint(def)
	wantsText := values.TypeOf(def) == values.String || slices.Equal(types, []values.Type{values.String})
	// Where the quotes show too, the value is part of embedded YAML or JSON, and keeps its type there.
	bare := func(shift probe.Shift) bool {
		return values.TypeOf(shift.Was) == values.String &&
			strings.Count(shift.Now.(string), `"`) == strings.Count(shift.Was.(string), `"`)
	}
	asText := func(shift probe.Shift) bool {
		if values.TypeOf(shift.Was) == values.String {
			return true
		}
		_, described := e.Lab.Describe(shift.Field)
		return !described && wantsText && !amountAndSuffix.MatchString(defText)
	}
	isVersion := func(shift probe.Shift) bool {
		return shift.Path.Key() == "image" || shift.Path.Parent().Key() == "labels" || versionKey.MatchString(s.path.Key()) && asText(shift)
	}
	_, isSwitch := booleanWords[strings.ToLower(defText)]
	switch {
	case values.TypeOf(s.Value) == values.Boolean:
		if def == true || def == false || defText == "true" || defText == "false" || defText == "-" || slices.Contains(types, values.Boolean) ||
			!wantsText && e.Uses(s.path)&(tmplindex.Tested|tmplindex.Condition) != 0 && len(s.Text) > 1 {
			return nil
		}
		return func(shift probe.Shift) bool {
			return bare(shift) || wantsText && (isSwitch || defText != "") && asText(shift)
		}
	case wholeNumber.MatchString(s.Text):
		if n, _ := values.Float(s.Value); strconv.FormatFloat(n, 'f', -1, 64) != s.Text {
			return asText // it has more digits than a decimal holds
		}
		if !e.Lab.Prints(printed) {
			return nil
		}
		return func(shift probe.Shift) bool { return holdsText(shift.Was, printed) }
	case paddedNumber.MatchString(s.Text), values.TypeOf(def).Numeric():
		return isVersion
	case numberNotation.MatchString(s.Text):
		return func(shift probe.Shift) bool {
			return isVersion(shift) || bare(shift) && (wantsText || s.Text[0] == '0')
		}
	case strings.Contains(s.Text, ".") && !wantsText:
		return func(shift probe.Shift) bool { return isVersion(shift) || bare(shift) }
	}
	return asText
}

var amountAndSuffix = regexp.MustCompile(`^[\d.]+(m|[kKMGT]i?)$`)

var bareProperty = regexp.MustCompile(`^: +([!&][^\s!"]\S*)(\s+#.*)?\s*$`)

// vanishedText reports text such as a password that starts with ! or &, which YAML takes for a tag or an anchor on nothing.
func (e *exam) vanishedText() {
	for s := range e.effective() {
		if s.Value != nil && s.Value != "" || s.Aliased || s.Origin != nil || s.KeyRange.Empty() {
			continue
		}
		text := e.textOf(s.layer)
		line := source.LineAt(text, s.KeyRange.End)
		match := bareProperty.FindSubmatchIndex(text[min(s.KeyRange.End, line.End):line.End])
		if match == nil || !e.wins(s) {
			continue
		}
		at := source.Range{Start: s.KeyRange.End + match[2], End: s.KeyRange.End + match[3]}
		written := string(text[at.Start:at.End])
		if def, _ := e.Default(s.path); values.TypeOf(def) != values.String || e.OwnDefaults() || len(e.effect(values.SetTo(s.path, written)).Shifts) == 0 {
			continue
		}
		e.report(s, at, Finding{
			Rule: retypedScalar, Severity: Warning, Related: e.readBy(s.path, ""),
			Message:   fmt.Sprintf("%s is left empty: without quotes, YAML takes text that starts with %c for %s", name(s.path), written[0], map[byte]string{'!': "a tag", '&': "an anchor"}[written[0]]),
			Proposals: []Proposal{{Title: "Quote it", Edits: map[string][]source.Edit{s.layer.Span().File: {{Range: at, Text: yamldoc.Scalar(written)}}}, Respelling: true}},
		})
	}
}
