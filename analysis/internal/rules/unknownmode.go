package rules

import (
	"slices"
	"strings"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var unknownMode = &check.Rule{
	Code:     "unknown-mode",
	Severity: finding.Warning,
	Summary:  "The templates compare a value with certain words, and it is none of them.",
	Doc: "A word may be meant for a template's `else`. So it is reported only if it is a slip for one of those words, or if each " +
		"of them deploys an object and it deploys none. A word that the key's documentation or schema has is never reported.",
	Needs:    check.Manifests,
	Applies:  check.Overrides,
	YieldsTo: []*check.Rule{unreadKey, truthyString, notNull},
	Value: func(p *check.Pass, v check.Value) {
		word := v.AsString()
		if word == "" || v.Default() == word || !v.IsUsed(tmplindex.Compared) {
			return
		}
		modes := p.Index().Choices(v.Path)
		if len(modes) == 0 || slices.Contains(modes, word) || isDocumentedChoice(p, v) {
			return
		}
		if meant, found := modeMeant(p, v, modes); found {
			correction := fix.Set(v, meant)
			correction.Title = "Write " + meant // the word is the chart's, and so no secret
			p.Report(v, "%s is none of the words that the templates compare it with; did you mean %s?", check.WithKey(v), phrase.Choices([]any{meant})).
				SeeRead("").Unanimous().Suggest(correction)
		} else if deploysNothing(p, v, modes) {
			p.Report(v, "%s is not %s, so the templates that ask for those deploy nothing", check.WithKey(v), phrase.Text(phrase.List(modes, "or"))).
				SeeRead("").Unanimous()
		}
	},
}

func isDocumentedChoice(p *check.Pass, v check.Value) bool {
	about := p.About(v.Path)
	words := strings.FieldsFunc(about.Doc, func(r rune) bool {
		joinsWords := r == '-' || r == '_'
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !joinsWords
	})
	return slices.Contains(about.Choices, v.Value) || slices.Contains(words, v.AsString())
}

// isPrinted reports whether the word itself may reach a manifest, where it may mean something without being compared.
func isPrinted(v check.Value) bool {
	return v.IsUsed(tmplindex.Printed|tmplindex.Encoded|tmplindex.Templated) || v.Instance.PassesThrough(v.Path)
}

// modeMeant returns the mode that the value is a slip for, if that takes the templates another way.
func modeMeant(p *check.Pass, v check.Value, modes []string) (string, bool) {
	for _, mode := range fix.Resembling(v.AsString(), modes, fix.Mistyped) {
		if areDistinctWords(v.AsString(), mode) {
			continue
		}
		effect := p.Try(values.SetTo(v.Path, mode))
		_, changesStructure := effect.Find(func(d manifest.FieldDiff) bool { return d.Was == nil || d.Now == nil })
		if changesStructure || (effect.Changed() && !isPrinted(v)) {
			return mode, true
		}
	}
	return "", false
}

// areDistinctWords reports a likeness that is no slip, as of http and https, or prod1 and prod2.
func areDistinctWords(a, b string) bool {
	const shortWord = 6
	if strings.EqualFold(a, b) {
		return false
	}
	areShortAndUneven := max(len(a), len(b)) <= shortWord && len(a) != len(b)
	areNumbered := strings.ContainsAny(a+b, "0123456789")
	return areShortAndUneven || areNumbered
}

// offWords are what people write to get none of the modes.
var offWords = []string{"none", "off", "no", "false", "disable", "disabled", "external", "custom", "manual"}

// deploysNothing reports whether every mode, of which the default is one, only adds to what the value deploys.
func deploysNothing(p *check.Pass, v check.Value, modes []string) bool {
	def, _ := v.Default().(string)
	isDefaultOneOfSeveral := len(modes) >= 2 && slices.Contains(modes, def)
	asksForNone := slices.Contains(offWords, strings.ToLower(v.AsString()))
	if !isDefaultOneOfSeveral || isPrinted(v) || asksForNone {
		return false
	}
	for _, mode := range modes {
		effect := p.Try(values.SetTo(v.Path, mode))
		_, gainsObject := effect.Find(func(d manifest.FieldDiff) bool { return len(d.Path) == 0 && d.Was == nil })
		_, losesObject := effect.Find(func(d manifest.FieldDiff) bool { return len(d.Path) == 0 && d.Now == nil })
		if !gainsObject || losesObject {
			return false
		}
	}
	return true
}
