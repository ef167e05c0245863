package rules

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// printedCollections reports a map or list that a template prints as if it were text, which gives "map[a:b]".
func (e *exam) printedCollections() {
	anyMap := e.Lab.Prints("map[")
	for s := range e.effective() {
		if len(s.Children) == 0 || !anyMap && (values.TypeOf(s.Value) == values.Object || len(s.Children[0].Children) > 0) || e.Uses(s.path)&tmplindex.Printed == 0 && !e.printedAsItem(s.path) {
			continue
		}
		printed := fmt.Sprint(s.Value)
		// A list of plain words prints as [a b], which some charts mean.
		if !strings.Contains(printed, "map[") && len(s.Children) < 2 || !e.Lab.Prints(printed) || !e.wins(s) {
			continue
		}
		shifts := e.effect(values.SetTo(s.path, probe.Marker)).Shifts
		i := slices.IndexFunc(shifts, func(shift probe.Shift) bool {
			return strings.Contains(fmt.Sprint(shift.Now), probe.Marker) && holdsText(shift.Was, printed)
		})
		if i < 0 {
			continue
		}
		want := values.String
		for _, around := range []site{{s.Parent, s.layer, s.path.Parent()}, s} {
			if def, _ := e.Default(around.path); values.TypeOf(def).Collection() && values.TypeOf(def) != values.TypeOf(around.Value) {
				s, want = around, values.TypeOf(def)
				break
			}
		}
		shifts[i].Now = ""
		e.report(s, e.valueRange(s), Finding{
			Rule: WrongShape, Severity: Warning, Related: e.readBy(s.path, shifts[i].Object.File),
			Message:   fmt.Sprintf("%s must be %s: the template prints it as text, so %s", name(s.path), typeNames[want], e.deploysAll(s, shifts[i])),
			Proposals: e.reshapings(s, want, values.Violation{}),
		})
	}
}

func (e *exam) printedAsItem(path values.Path) bool {
	return slices.ContainsFunc(e.Index.Reads(path), func(r tmplindex.Read) bool { return r.Use&tmplindex.Printed != 0 && len(r.Path) > 0 })
}

func holdsText(field any, text string) bool {
	whole, _ := field.(string)
	return strings.Contains(whole, text)
}

// deploysAll is like deploys for a map or list, any part of which may be a secret.
func (e *exam) deploysAll(s site, shift probe.Shift) string {
	if e.showsSecret(s, s.Range) {
		return "it is garbled in " + fieldName(shift.Field)
	}
	return e.deploys(s, shift)
}

// encodedText reports YAML in a string where the chart takes a map or list, and so writes the string out as one.
func (e *exam) encodedText() {
	for s := range e.effective() {
		text, _ := s.Value.(string)
		if !strings.ContainsAny(text, ":-[") || e.OwnDefaults() {
			continue
		}
		def, _ := e.Default(s.path)
		if !values.TypeOf(def).Collection() || e.Uses(s.path)&tmplindex.Encoded == 0 || !e.wins(s) {
			continue
		}
		proposals := e.reshapings(s, values.TypeOf(def), values.Violation{})
		if len(proposals) == 0 {
			continue
		}
		// A chart that takes either form gives the same keys both ways; here they come out behind a | or in quotes.
		effect := e.effect(proposals[0].Changes...)
		encoded, _ := json.Marshal(text)
		i := slices.IndexFunc(effect.Shifts, func(shift probe.Shift) bool {
			was, now := fmt.Sprint(shift.Was), fmt.Sprint(shift.Now)
			return len(blockHeader.FindAllString(was, -1)) > len(blockHeader.FindAllString(now, -1)) || strings.Contains(was, string(encoded))
		})
		if i >= 0 && !effect.Refused {
			e.report(s, e.valueRange(s), Finding{
				Rule: WrongShape, Severity: Warning, Proposals: proposals[:1], Related: e.readBy(s.path, effect.Shifts[i].Object.File),
				Message: fmt.Sprintf("%s must be %s, not a string: the template writes it into %s as one piece of text", name(s.path), typeOf(def), fieldName(effect.Shifts[i].Field)),
			})
		}
	}
}

var blockHeader = regexp.MustCompile(`(?m)(^|\s)\|[-+]?\d?$`)
