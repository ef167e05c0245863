package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/language"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var embeddedSyntax = &check.Rule{
	Code:     "embedded-syntax",
	Severity: finding.Warning,
	Summary:  "A string lands in JSON, YAML, TOML or PromQL that then does not parse.",
	Doc: "The place shows the language:\n\n" +
		"- A key of a ConfigMap or Secret that ends in `.json`, `.yaml`, `.yml` or `.toml`. " +
		"One that ends in `.conf` is TOML if it has a header such as `[[inputs.cpu]]`.\n" +
		"- The `expr` of a PrometheusRule, or of a rule in such a YAML file.\n" +
		"- An annotation that is JSON to the [AWS Load Balancer Controller]" +
		"(https://github.com/kubernetes-sigs/aws-load-balancer-controller/blob/main/docs/guide/ingress/annotations.md) " +
		"(`listen-ports`, `actions.*`, `conditions.*`, `auth-idp-*` and `mutual-authentication`) " +
		"or to [GKE's ingress controller](https://github.com/kubernetes/ingress-gce/tree/master/pkg/annotations) " +
		"(`neg`, `backend-config` and `app-protocols`).\n\n" +
		"A string is reported only if the fault goes when a render puts something else in its place. " +
		"The rule leaves alone other programs' placeholders and templates, JSON files with comments, LogQL, " +
		"and the names of PromQL's functions.",
	Needs:    check.Manifests,
	YieldsTo: []*check.Rule{lostQuotes, foreignTemplate, literalTemplate, wrongShape},
	Release: func(p *check.Pass) {
		for _, text := range language.Texts(p.Manifests().Objects) {
			if fault := text.Fault(); fault != nil {
				blameFault(p, text, fault)
			}
		}
	},
}

func blameFault(p *check.Pass, text language.Text, fault *language.Fault) {
	for _, v := range stringsNear(p, text, fault.Line) {
		start, isCause := causesFault(p, v, text, fault)
		if !isCause {
			continue
		}
		d := p.Report(v, "%s is not valid %s where it lands, in %s: %s", v.Name(), fault.Language, text.Field, fault.Reason).LandsIn(text.Field)
		if at, ok := p.LineIn(v, lineOfValue(v, text.Line(fault.Line), fault.Line-start)); ok {
			d.At(at)
		}
		if repaired, title := language.RepairJSON(v.AsString()); title != "" && fault.Language == language.JSON {
			d.Suggest(fix.Change(title, values.SetTo(v.Path, repaired)))
		}
		return
	}
}

// neutralText is a whole text in most of the languages, and also fits where a value or a part of a string does.
const neutralText = "73910"

// causesFault reports whether the fault goes with the string, and on which line of the text that starts.
func causesFault(p *check.Pass, v check.Value, text language.Text, fault *language.Fault) (start int, isCause bool) {
	neutral, _ := textWith(p, text, values.SetTo(v.Path, neutralText))
	before, _, isPrinted := strings.Cut(neutral.Content, neutralText)
	if !isPrinted {
		return 0, false
	}
	start = strings.Count(before, "\n")
	next := neutral.Fault()
	if next == nil {
		return start, true
	}
	// The text may have a second fault further down.
	length := strings.Count(strings.TrimRight(v.AsString(), "\n"), "\n")
	if isWithin := start <= fault.Line && fault.Line <= start+length; isWithin && next.Line > start && next.Language == fault.Language {
		return start, true
	}
	// The string may stand for several entries, or for none.
	empty, changed := textWith(p, text, values.SetTo(v.Path, " "))
	return start, changed && empty.Fault() == nil
}

// textWith returns what a change makes of a text, and whether that is known to differ.
func textWith(p *check.Pass, text language.Text, change values.Change) (language.Text, bool) {
	diff, found := p.Find(change, func(d manifest.FieldDiff) bool {
		return d.SameAs(text.Field) && d.Was == text.Content && d.Now != nil
	})
	if !found {
		return text, false
	}
	return text.With(fmt.Sprint(diff.Now)), true
}

// lineOfValue returns the line of a string that gave a line of the text, or -1. tpl may have moved it from where it is expected.
func lineOfValue(v check.Value, line string, expected int) int {
	lines := strings.Split(v.AsString(), "\n")
	if 0 <= expected && expected < len(lines) && strings.Contains(letters(line), longestLiteral(lines[expected])) {
		return expected
	}
	return slices.IndexFunc(lines, func(own string) bool { return strings.TrimSpace(own) == strings.TrimSpace(line) })
}

// maxSuspects bounds the renders that one fault takes.
const maxSuspects = 4

// stringsNear returns the user's strings that a text seems to hold, those nearest to a line first.
func stringsNear(p *check.Pass, text language.Text, line int) (near []check.Value) {
	lines := strings.SplitAfter(text.Content, "\n")
	line = min(line, len(lines)-1)
	above, own, below := letters(strings.Join(lines[:line], "")), letters(lines[line]), letters(strings.Join(lines[line+1:], ""))
	whole, from, to := above+own+below, len(above), len(above)+len(own)

	distances := map[*values.Node]int{}
	for v := range p.Entries() {
		literal := longestLiteral(v.AsString())
		isInText := literal != "" && strings.Contains(whole, literal)
		if !isInText || !v.IsEffective() || !slices.Contains(p.Index().Files(v.Path), text.Object.File) {
			continue
		}
		distance := len(whole)
		if i := strings.LastIndex(whole[:min(to+len(literal), len(whole))], literal); i >= 0 {
			distance = from - i
		}
		if i := strings.Index(whole[from:], literal); i >= 0 {
			distance = min(distance, from+i-to)
		}
		// The rest of the string lies around its literal, and may reach the line.
		distances[v.Node] = max(distance-len(v.AsString()), 0)
		near = append(near, v)
	}
	slices.SortStableFunc(near, func(a, b check.Value) int {
		return cmp.Or(cmp.Compare(distances[a.Node], distances[b.Node]), cmp.Compare(len(b.AsString()), len(a.AsString())))
	})
	return near[:min(len(near), maxSuspects)]
}

// longestLiteral returns the letters of the longest part of a line that tpl leaves as it is.
func longestLiteral(text string) (longest string) {
	for line := range strings.Lines(tmplindex.ReplaceActions(text, func(tmplindex.Action) string { return "\n" })) {
		if literal := letters(line); len(literal) > len(longest) {
			longest = literal
		}
	}
	return longest
}

// letters keeps the letters and digits, which outlast quoting, indenting and folding.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
