package check

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// An error's text is the one place where a value cannot be masked by its field.

// minSecret is the length below which a text is too common to give anything away.
const minSecret = 4

var (
	quotedText = lazyregexp.New(`\s*("(?:[^"\\]|\\.)*"|'[^']*')`)
	wordOfText = lazyregexp.New(`[\pL\pN]+`)
)

// errorText words an error of Go's or Helm's. These quote the pieces of text that they stumble on, and print whole values as they are.
func (w wording) errorText(text string) string {
	text = quotedText.ReplaceAllStringFunc(w.hideValues(text), func(quoted string) string {
		if slices.ContainsFunc(wordOfText.FindAllString(quoted, -1), func(word string) bool { return !w.isPublic(word) }) {
			return ""
		}
		return quoted
	})
	return phrase.OneLine(text, phrase.MaxError)
}

// refusalText words a chart's own message, into which a template may have put any value in any form.
// So only the words stay that its author wrote, or that are harmless.
func (w wording) refusalText(text string) string {
	words := strings.Fields(w.hideValues(text))
	for i, word := range words {
		parts := wordOfText.FindAllString(strings.ReplaceAll(word, instance.Hidden, ""), -1)
		if slices.ContainsFunc(parts, func(part string) bool { return !w.isPublic(part) }) {
			words[i] = instance.Hidden
		}
	}
	return phrase.Quote(phrase.OneLine(strings.Join(slices.Compact(words), " "), phrase.MaxError))
}

// isPublic reports whether a word is a number, the chart's own, part of a key, or part of the harmless value.
func (w wording) isPublic(word string) bool {
	in := w.in
	switch {
	case len(word) < minSecret, isHarmlessWord(word), in.Chart == nil:
		return in.Chart != nil
	case w.harmless && strings.Contains(w.value.AsTyped(), word):
		return true
	case in.Index().Spells(word), bytes.Contains(in.Defaults.Text, []byte(word)):
		return true
	case strings.Contains(in.Target.Name+" "+in.Target.Namespace+" "+in.Chart.Title(), word):
		return true
	}
	for v := range in.Written() {
		if strings.Contains(v.KeyText, word) {
			return true
		}
	}
	return false
}

// hideValues hides each of the user's values that stands whole in text, unless it is harmless.
func (w wording) hideValues(text string) string {
	var found []string
	for v := range w.in.Written() {
		if w.mustHide(v) {
			found = append(found, formsIn(text, v)...)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, form := range slices.Compact(found) {
		text = w.hide(text, form)
	}
	return render.RevealUnknown(text, phrase.NotKnown)
}

func (w wording) mustHide(v Value) bool {
	switch t := v.Type(); {
	case w.harmless && v.Node == w.value.Node:
		return false
	case t == values.String && !isHarmlessWord(v.AsString()):
		return true
	case t == values.String, t.Numeric():
		return w.in.IsSecret(v.Path)
	}
	return false
}

// formsIn returns the forms of a value that occur in text: its lines, its spelling and its base64.
func formsIn(text string, v Value) []string {
	plain := fmt.Sprint(v.Value)
	forms := append(strings.Split(plain, "\n"), v.Text, base64.StdEncoding.EncodeToString([]byte(plain)))
	return slices.DeleteFunc(forms, func(form string) bool { return len(form) < minSecret || !strings.Contains(text, form) })
}

// hide replaces a value in text. It leaves what is part of a longer word, or of a sentence that the
// chart's author wrote: a password "postgres" says nothing about "the postgres host is required".
func (w wording) hide(text, value string) string {
	const context = 4
	var out strings.Builder
	for start := 0; ; {
		i := strings.Index(text[start:], value)
		if i < 0 {
			return out.String() + text[start:]
		}
		from, to := start+i, start+i+len(value)
		around := text[max(from-context, 0):min(to+context, len(text))]
		isAuthors := len(around) > len(value) && w.in.Chart != nil && w.in.Index().Spells(around)
		out.WriteString(text[start:from])
		if isAuthors || isWithinWord(text, from, to) {
			out.WriteString(value)
		} else {
			out.WriteString(instance.Hidden)
		}
		start = to
	}
}

// isWithinWord reports a short value that letters surround, as "port" in "unsupported". A long one is not there by chance.
func isWithinWord(text string, from, to int) bool {
	const mostByChance = 6
	before, _ := utf8.DecodeLastRuneInString(text[:from])
	after, _ := utf8.DecodeRuneInString(text[to:])
	return to-from <= mostByChance && (unicode.IsLetter(before) || unicode.IsLetter(after))
}
