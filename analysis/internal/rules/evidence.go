package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// This file holds the searches that several rules share.

// rejectType words a value of the wrong type.
func rejectType(p *check.Pass, r check.Rejection) *check.Draft {
	if r.Value.Type() == values.Number && r.FixedBy(finding.ToInteger) {
		return p.Reject(r, "%s has a fraction, but %s", r.Value, r.Reason()).Advise()
	}
	return p.Reject(r, "%s is %s, but %s", r.Value, phrase.TypeOf(r.Value.Value), r.Reason()).Advise()
}

// templateFixes suggests changing the templates that fail on a number.
func templateFixes(r check.Rejection) []finding.Suggestion {
	if r.IsViolation() {
		return nil
	}
	return fix.InTemplates(r.Value)
}

// misformatted finds the field in which printf has met the value with the wrong verb, as in %!d(float64=80).
// It also returns that verb.
func misformatted(p *check.Pass, v check.Value) (diff manifest.FieldDiff, verb byte) {
	if v.Value == nil || v.Type().Collection() || !p.Manifests().HasFormatError() {
		return diff, 0
	}
	complaint := fmt.Sprintf("(%T=%[1]v)", v.Value)
	if !p.Manifests().Prints(complaint) {
		return diff, 0
	}
	diff, found := p.Find(values.SetTo(v.Path, trace.Variation(v.Value)), func(d manifest.FieldDiff) bool {
		return d.WasText(complaint) && d.WasText("%!")
	})
	if !found {
		return diff, 0
	}
	before, _, _ := strings.Cut(diff.Was.(string), complaint)
	if before == "" {
		return diff, 0
	}
	return diff, before[len(before)-1]
}

func isStringVerb(verb byte) bool { return verb == 's' || verb == 'q' }

// numberField describes the fields that a rule looks for.
type numberField struct {
	// plausibleKey rules a field out by its key, which is cheaper than describing it. It may be nil.
	plausibleKey func(string) bool
	matches      func(kube.Field) bool
}

// reachedBy returns such a field that the value reaches as the number n.
func (wanted numberField) reachedBy(p *check.Pass, v check.Value, n float64) (manifest.Field, bool) {
	readers := sync.OnceValue(func() []string { return p.Index().Files(v.Path) })
	var candidates []manifest.Field
	for _, f := range p.Manifests().FieldsWith(n) {
		if wanted.plausibleKey != nil && !wanted.plausibleKey(f.Path.Key()) {
			continue
		}
		if !slices.Contains(readers(), f.Object.File) {
			continue
		}
		if about, known := f.Describe(); !known || !wanted.matches(about) {
			continue
		}
		// The same number below the same keys, from a template that reads it, needs no further proof.
		if values.SharedSuffix(f.Path, v.Path) >= 2 {
			return f, true
		}
		candidates = append(candidates, f)
	}
	if len(candidates) == 0 {
		return manifest.Field{}, false
	}
	diff, found := p.Find(values.SetTo(v.Path, n+1), func(d manifest.FieldDiff) bool { return slices.ContainsFunc(candidates, d.SameAs) })
	return diff.Field, found
}

// lostKeys lists the outermost paths that one map has and the map that replaces it lacks.
func lostKeys(replaced, by any) (lost []values.Path) {
	for path := range values.All(replaced) {
		parent, _ := values.Get(by, path.Parent())
		if _, kept := values.Get(by, path); !kept && !path.InList() && values.TypeOf(parent) == values.Object {
			lost = append(lost, path)
		}
	}
	return lost
}

// servesAnchors reports whether an entry defines an anchor, or lies in a block that exists only for that:
//
//	templates:
//	  small: &small {cpu: 100m}
//	  large: {cpu: 2}
func servesAnchors(v check.Value) bool {
	if holdsAnchor(v.Node) {
		return true
	}
	for block := v.Enclosing(); len(block.Path) > 0 && !v.Instance.Index().IsRead(block.Path); block = block.Enclosing() {
		if holdsAnchor(block.Node) {
			return true
		}
	}
	return false
}

func holdsAnchor(n *values.Node) bool {
	if n.Anchor != "" {
		return true
	}
	for below := range n.All() {
		if below.Anchor != "" && below.Origin == nil {
			return true
		}
	}
	return false
}

// saysFalseEitherWay reports whether a field differs only in how it spells false.
func saysFalseEitherWay(diff manifest.FieldDiff, spelling string) bool {
	plain := strings.NewReplacer(`"`, "", `'`, "", spelling, "false")
	return plain.Replace(fmt.Sprint(diff.Was)) == plain.Replace(fmt.Sprint(diff.Now))
}

// addsQuotes reports whether a string brings its quotes into the field, which then holds embedded YAML or JSON.
func addsQuotes(diff manifest.FieldDiff) bool {
	return strings.Count(fmt.Sprint(diff.Now), `"`) != strings.Count(fmt.Sprint(diff.Was), `"`)
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

var (
	wholeNumber = lazyregexp.New(`^-?[1-9]\d*$`)
	// smallWhole matches 3 and 3.0, as far as Helm prints them without an exponent.
	smallWhole = lazyregexp.New(`^(0|[1-9]\d{0,5})(\.0+)?$`)
	// paddedNumber matches 0.50, 2.0, .5 and +1, which say the same as their shorter form unless they are a version.
	paddedNumber = lazyregexp.New(`^(0\.\d*0|\d+\.0+|\d*\.|\.\d+|\+[\d.]+)$`)
)
