package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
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
	// errorText comes from a chart or a validator, which may have put values into it.
	errorText string
)

// wording words the message of one finding.
type wording struct {
	in *instance.Instance // nil for a finding about a file
	// harmless reports that the finding's value may be shown.
	harmless bool
}

// word completes a draft.
func (p *Pass) word(d *Draft) finding.Finding {
	f, w := d.finding, wording{p.Instance, d.isHarmless()}
	f.Message = w.message(d.message)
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
	f.Sensitive = f.Sensitive || p.mayShowSecret(d)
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
		return w.in.Scrub(string(arg))
	case deployed:
		return w.deployed(manifest.FieldDiff(arg))
	case Value:
		return cmp.Or(w.value(arg), string(arg.Name()))
	case withKey:
		if shown := w.value(Value(arg)); shown != "" {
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

// value returns a value as it is written, or "" if it cannot be shown.
func (w wording) value(v Value) string {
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
	if !w.harmless || diff.IsSecret() || values.TypeOf(diff.Was).Collection() {
		return fmt.Sprintf("that is what reaches %s", diff.Field)
	}
	shown := yamldoc.Scalar(diff.Was)
	if text, isText := diff.Was.(string); isText {
		shown = phrase.Excerpt(w.in.Scrub(text), w.in.Scrub(fmt.Sprint(diff.Now)))
	}
	return fmt.Sprintf("it deploys %s in %s", shown, diff.Field)
}
