package fix

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Quote suggests a number or boolean as the string that the user typed.
func Quote(v instance.Value) []finding.Suggestion {
	if t := v.Type(); t != values.Boolean && !t.Numeric() {
		return nil
	}
	s := set(v, v.AsTyped(), finding.Quote, true)
	if v.Layer.Route != release.File {
		s.Title, s.TitleWithValue = "Set it as a string", ""
	}
	return []finding.Suggestion{withCaution(v, s)}
}

// withCaution demotes a suggestion that turns false or 0 into text, if a template tests the value:
//
//	{{ if .Values.debug }}   # "false" passes
func withCaution(v instance.Value, s finding.Suggestion) finding.Suggestion {
	if values.Truthy(v.Value) || !v.IsUsed(tmplindex.Tested|tmplindex.Condition) {
		return s
	}
	return LastResort(Change("Make it a string, although the template then takes it for true", s.Changes...))
}

// QuoteInside suggests quotes within the value, for a template that prints it bare.
func QuoteInside(v instance.Value) []finding.Suggestion {
	if v.Type().Collection() || v.Value == nil || !v.IsPrintedBare() {
		return nil
	}
	s := set(v, strconv.Quote(v.AsTyped()), finding.QuoteInside, true)
	s.Title = "Put quotes inside it"
	return []finding.Suggestion{withCaution(v, s)}
}

func toBoolean(v instance.Value) []finding.Suggestion {
	meant, ok := values.MeansBoolean(v.AsTyped())
	if !ok || v.Value == meant {
		return nil
	}
	isWord := len(v.AsTyped()) > 1 // 0 and 1 may be counts
	return []finding.Suggestion{set(v, meant, finding.ToBoolean, isWord)}
}

// switchOff suggests a boolean for a "false" that turns on the very feature that is then rejected.
func switchOff(v instance.Value) []finding.Suggestion {
	if !strings.EqualFold(v.AsString(), "false") || !v.IsUsed(tmplindex.Tested|tmplindex.Condition) {
		return nil
	}
	return []finding.Suggestion{set(v, false, finding.SwitchOff, true)}
}

// ToNull suggests null for another language's word for it.
func ToNull(v instance.Value) []finding.Suggestion {
	if v.Style != values.Plain && v.Style != values.Typed {
		return nil
	}
	switch v.AsString() {
	case "nil", "Nil", "NIL", "<nil>":
	case "None", "none", "undefined":
		if values.TypeOf(v.Default()) == values.String {
			return nil // as in clusterIP: None
		}
	default:
		return nil
	}
	return []finding.Suggestion{set(v, nil, finding.ToNull, false)}
}

// toChoice suggests the allowed value that the user's resembles.
func toChoice(v instance.Value, allowed []any) (suggestions []finding.Suggestion) {
	var names []string
	for _, choice := range allowed {
		if isRecased(v, choice) {
			suggestions = append(suggestions, Respell(v, choice))
		} else if name, ok := choice.(string); ok {
			names = append(names, name)
		}
	}
	if len(suggestions) > 0 || v.Type() != values.String {
		return suggestions
	}
	for _, near := range Resembling(v.AsString(), names, Misspelt) {
		suggestions = append(suggestions, Set(v, near))
	}
	return suggestions
}

// isRecased reports whether the user typed a choice but for its case or type, as with off for "Off".
func isRecased(v instance.Value, choice any) bool {
	if values.TypeOf(choice).Collection() || choice == v.Value {
		return false
	}
	typed := fmt.Sprint(v.Value)
	if v.Style == values.Plain && v.Text != "" {
		typed = v.Text
	}
	return strings.EqualFold(fmt.Sprint(choice), typed)
}

// toName suggests text in the lower case and hyphens that Kubernetes' names take.
func toName(v instance.Value) []finding.Suggestion {
	name := strings.ReplaceAll(strings.ToLower(v.AsString()), "_", "-")
	if name == v.AsString() {
		return nil
	}
	s := Set(v, name)
	s.Title = "Write it in lower case, with hyphens"
	return []finding.Suggestion{s}
}

// Escape suggests hiding from tpl the actions that are meant for another program.
func Escape(v instance.Value) []finding.Suggestion {
	text := v.AsString()
	// With {{ if .Values.x }} in the text, its {{ else }} and {{ end }} are Helm's too.
	sharedControl := slices.ContainsFunc(tmplindex.Actions(text), tmplindex.Action.ControlsForHelm)
	escaped := tmplindex.ReplaceActions(text, func(a tmplindex.Action) string {
		isHelms := a.IsForHelm() || (sharedControl && a.IsControl())
		fitsRawString := !strings.Contains(string(a), "`")
		if isHelms || !fitsRawString {
			return string(a)
		}
		return "{{`" + string(a) + "`}}"
	})
	if escaped == text {
		return nil
	}
	s := Change("Escape the braces, so that tpl passes them on", values.SetTo(v.Path, escaped))
	s.Kind = finding.Escape
	return []finding.Suggestion{s}
}
