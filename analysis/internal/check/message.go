package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// constant is a string that other packages can only give as a constant, so that no value gets into a format.
type constant string

// Message is a part of a message that is not worded yet.
type Message struct {
	format constant
	args   []any
}

// Msg is like [fmt.Sprintf], but keeps secrets out. An argument is worded by its type:
//
//   - A [Value] is shown as it is written if that is short and harmless, and otherwise by its key.
//   - A [values.Path], a [manifest.Field], a [phrase.Text], an int and a Message are shown as they are.
//   - Anything else counts as part of the reported value, and is hidden unless that is harmless.
func Msg(format constant, args ...any) Message { return Message{format, args} }

// WithKey shows a value that says little by itself together with its key: "enabled: true".
func WithKey(v Value) Message { return Msg("%s", withKey(v)) }

// Deploys says what a field holds now, given how it differs from a render with another value.
func Deploys(diff manifest.FieldDiff) Message { return Msg("%s", deployed(diff)) }

// Either is text that is a part of the reported value, with what to say instead if that may not be shown.
func Either(text string, instead phrase.Text) Message { return Msg("%s", either{text, instead}) }

type (
	withKey  Value
	deployed manifest.FieldDiff
	either   struct {
		text    string
		instead phrase.Text
	}
	// errorText comes from Go, Helm or a template's function, which may have put values into it.
	errorText string
	// refusalText is the message of a chart's own "fail" or "required".
	refusalText string
)

// wording words the message of one finding.
type wording struct {
	in *instance.Instance // nil for a finding about a file
	// harmless reports that the finding's value may be shown.
	harmless bool
	value    Value
}

// word completes a draft.
func (p *Pass) word(d *Draft) finding.Finding {
	f, w := d.finding, wording{p.Instance, d.isHarmless(), d.value}
	f.Message = w.message(d.message)
	if key, masked := maskedKey(d.value); key != "" {
		f.Message, f.MaskedPath = strings.ReplaceAll(f.Message, key, masked), f.Path.Parent().Child(masked)
		f.Suggestions = nil // to rename or remove the key would lose the value in it
	}
	f.Suggestions = slices.Clone(f.Suggestions)
	for i, s := range f.Suggestions {
		if w.harmless {
			f.Suggestions[i].Title = cmp.Or(s.TitleWithValue, s.Title)
		}
	}
	if d.advise && len(f.Suggestions) > 0 && !f.Suggestions[0].LastResort {
		title := f.Suggestions[0].Title
		f.Message += "; " + strings.ToLower(title[:1]) + title[1:]
	}
	f.Sensitive = f.Sensitive || p.isNearSecret(d)
	if w.harmless {
		f.Harmless = d.value.Span()
	}
	return f
}

func (w wording) message(m Message) string {
	args := make([]any, len(m.args))
	for i, arg := range m.args {
		args[i] = w.arg(arg)
	}
	return fmt.Sprintf(string(m.format), args...)
}

func (w wording) arg(arg any) any {
	switch arg := arg.(type) {
	case phrase.Text, manifest.Field, int:
		return arg
	case Message:
		return w.message(arg)
	case values.Path:
		return phrase.Path(arg)
	case errorText:
		return w.errorText(string(arg))
	case refusalText:
		return w.refusalText(string(arg))
	case deployed:
		return w.deployed(manifest.FieldDiff(arg))
	case Value:
		return cmp.Or(w.asWritten(arg), string(arg.Name()))
	case withKey:
		if shown := w.asWritten(Value(arg)); shown != "" {
			return fmt.Sprintf("%s: %s", Value(arg).Name(), shown)
		}
		return Value(arg).Name()
	case either:
		if w.harmless {
			return arg.text
		}
		return arg.instead
	}
	if w.harmless {
		return arg
	}
	return instance.Hidden
}

// asWritten returns a value as it is written, or "" if it cannot be shown.
func (w wording) asWritten(v Value) string {
	isShortScalar := !v.Type().Collection() && len(v.Text) <= phrase.MaxValue && v.Style != values.Block
	switch {
	case !w.harmless, !isShortScalar, v.Range.Empty():
		return ""
	case v.Type() == values.String && v.Style != values.Plain:
		return phrase.Quote(v.AsString())
	case v.Text == "", v.Style == values.Typed:
		return yamldoc.Scalar(v.Value)
	}
	return v.Text
}

func (w wording) deployed(diff manifest.FieldDiff) string {
	if shown := w.deployedText(diff); shown != "" {
		return fmt.Sprintf("it deploys %s in %s", shown, diff.Field)
	}
	return fmt.Sprintf("%s does not get it as written", diff.Field)
}

// deployedText returns as much of a field as may be shown. The field may hold other values too, as an embedded file does.
func (w wording) deployedText(diff manifest.FieldDiff) string {
	if !w.harmless || diff.IsSecret() || values.TypeOf(diff.Was).Collection() {
		return ""
	}
	text, isText := diff.Was.(string)
	switch {
	case !isText:
		return yamldoc.Scalar(diff.Was)
	case isHarmlessField(diff.Field) && !render.HoldsStandIn(text):
		return phrase.Quote(phrase.OneLine(text, phrase.MaxError))
	}
	if complaint := formatError.FindString(text); strings.HasSuffix(complaint, fmt.Sprintf("=%v)", w.value.Value)) {
		return phrase.Quote(complaint)
	}
	if word := differingWord(text, fmt.Sprint(diff.Now)); word != "" && isHarmlessWord(word) {
		return phrase.Quote(word)
	}
	return ""
}

// differingWord returns the word of text in which it first differs from other.
func differingWord(text, other string) string {
	at := 0
	for at < min(len(text), len(other)) && text[at] == other[at] {
		at++
	}
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'=:,;/[]{}`, r) }
	word := strings.TrimLeft(text[strings.LastIndexFunc(text[:at], isSeparator)+1:], `"`)
	if end := strings.IndexFunc(word, isSeparator); end >= 0 {
		return word[:end]
	}
	return word
}

// formatError matches what printf writes for a wrong verb: %!d(float64=80).
var formatError = lazyregexp.New(`%!\w\(\w+=[^()]*\)`)
