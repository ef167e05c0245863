package setflag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	looksLikeJSON = lazyregexp.New(`^\{\s*"[^"]*"\s*:`)
	escapePair    = lazyregexp.New(`(?s)\\.`)
)

// mistake finds what makes Helm refuse the entry, or read another value than was written.
func (e Entry) mistake() (finding.Finding, bool) {
	switch {
	case e.bare:
		return finding.Finding{Span: e.At, Message: "an entry must have the form name=value", Severity: severity(refuses(e.Name.String()))}, true
	case e.Name == nil || e.Route == release.File:
		return finding.Finding{}, false
	case !e.Name.HasHole() && refuses(e.Name.String()+"=x"):
		return finding.Finding{
			Span:     source.Span{File: e.Name.File, Range: e.Name.Extent()},
			Severity: finding.Error,
			Message:  "Helm refuses this name: write keys with dots between them and list indexes as [0], and put a backslash before any other [ or comma",
		}, true
	case e.syntax == jsonSyntax && parseJSON(e.Value) == nil:
		return e.invalidJSON(), true
	case e.Value == nil, e.syntax == jsonSyntax, e.syntax == literalSyntax:
		return finding.Finding{}, false
	}
	received := e.escaped(e.Value.String())
	_, whole := parseValue(received, e.Route)
	braced := strings.HasPrefix(received, "{")
	isBrokenList := !whole && !e.Value.HasHole()
	switch {
	case braced && (isBrokenList || looksLikeJSON.MatchString(received)):
		return e.braces(received), true
	case !braced && !whole && valueEnd(received) < len(received):
		return e.commas(received), true
	}
	return e.backslashes()
}

// valueName names the value by its key, as its text may be a secret.
func (e Entry) valueName() string {
	if path, _, ok := e.path(); ok {
		return "the value of " + path.String()
	}
	return "the value"
}

// braces reports a value such as {"a":1} or {{ .Release.Name }}.
func (e Entry) braces(received string) finding.Finding {
	found := e.misread(refuses("key="+received), e.valueName()+" starts with { and is read as a list",
		"so Helm refuses it", "so the chart gets a list of strings instead of this text")
	found.Message += ": escape the brace and the commas with backslashes"
	tool.Suggest(&found, finding.Suggestion{Title: "Escape the brace and the commas", SameValue: found.Severity == finding.Error}, func() (source.Edits, error) {
		return e.backslashBefore(append([]int{0}, allUnescaped(e.Value.String(), ",")...))
	})
	return found
}

// commas reports a value such as a.example,b.example.
func (e Entry) commas(received string) finding.Finding {
	found := e.misread(refuses("key="+received), "a comma ends "+e.valueName(),
		"so Helm refuses the text after it", "so the value is cut short and the text after it sets another key")
	text := e.Value.String()
	if e.Escape != nil {
		found.Message += ": remove the backslash, since commas are escaped for you here"
		tool.Suggest(&found, finding.Suggestion{Title: "Remove the backslashes", SameValue: found.Severity == finding.Error}, func() (source.Edits, error) {
			var edits []source.Edit
			for _, m := range escapePair.FindAllStringIndex(text, -1) {
				if text[m[0]+1] == ',' {
					edits = append(edits, source.Edit{Range: source.Range{Start: m[0], End: m[0] + 1}})
				}
			}
			return e.Value.Edits(edits...)
		})
		return found
	}
	found.Message += ": escape each comma with a backslash"
	tool.Suggest(&found, finding.Suggestion{Title: "Escape the commas", SameValue: found.Severity == finding.Error}, func() (source.Edits, error) {
		edits, err := e.backslashBefore(allUnescaped(text, ","))
		if err != nil && e.EscapeCommas != nil && !strings.Contains(text, `\,`) {
			return e.EscapeCommas()
		}
		return edits, err
	})
	if !strings.ContainsAny(text, "{}[]=\n") {
		tool.Suggest(&found, finding.Suggestion{Title: "Make it a list"}, func() (source.Edits, error) {
			return e.Value.Edits(embedded.Insert(0, "{"), embedded.Insert(len(text), "}"))
		})
	}
	return found
}

// backslashes finds a backslash that vanishes, as in \d or C:\Users. One before punctuation may be a needless escape.
func (e Entry) backslashes() (finding.Finding, bool) {
	var lost []int
	text, certain := e.Value.String(), false
	for _, m := range escapePair.FindAllStringIndex(text, -1) {
		c := text[m[0]+1]
		if !strings.ContainsRune(`,\{}`, rune(c)) && !embedded.HasHoleAt(text, m[0]+1) {
			lost = append(lost, m[0])
			certain = certain || isLetter(c)
		}
	}
	if !certain {
		return finding.Finding{}, false
	}
	found := finding.Finding{Span: e.At, Severity: finding.Warning, Message: "Helm takes a backslash in " + e.valueName() + " as an escape and drops it: double each one that the value needs"}
	tool.Suggest(&found, finding.Suggestion{Title: "Double the backslashes"}, func() (source.Edits, error) { return e.backslashBefore(lost) })
	return found, true
}

func isLetter(c byte) bool { return 'a' <= c|' ' && c|' ' <= 'z' }

// misread returns the finding of a value that Helm refuses, or else reads in another way than was meant.
func (e Entry) misread(refused bool, cause, ifRefused, otherwise string) finding.Finding {
	if refused {
		return finding.Finding{Span: e.At, Message: cause + ", " + ifRefused, Severity: finding.Error}
	}
	return finding.Finding{Span: e.At, Message: cause + ", " + otherwise, Severity: finding.Warning}
}

// severity is that of an entry which Helm refuses, or else reads in another way than was meant.
func severity(refused bool) finding.Severity {
	if refused {
		return finding.Error
	}
	return finding.Warning
}

func (e Entry) backslashBefore(offsets []int) (source.Edits, error) {
	edits := make([]source.Edit, len(offsets))
	for i, offset := range offsets {
		edits[i] = embedded.Insert(offset, `\`)
	}
	return e.Value.Edits(edits...)
}

// shapeConflict finds an entry that goes below a value of the wrong shape in the YAML layers, which Helm refuses:
//
//	image: nginx        # values.yaml
//	--set image.tag=1
func (l *list) shapeConflict(i int, below values.Map) (finding.Finding, bool) {
	path := l.layers[i].Assigns
	if slices.ContainsFunc(slices.Concat(l.below, l.layers), func(layer *release.Layer) bool { return layer.Opaque }) {
		return finding.Finding{}, false
	}
	for depth := 1; depth < len(path) && !values.IsIndex(path[depth-1]); depth++ {
		if slices.ContainsFunc(l.layers, func(other *release.Layer) bool { return other.Assigns.Equal(path[:depth]) }) {
			break
		}
		want, shape := values.Object, "a map"
		if values.IsIndex(path[depth]) {
			want, shape = values.Array, "a list"
		}
		if value, ok := values.Get(below, path[:depth]); ok && values.TypeOf(value) != want {
			origin, _ := (&release.Release{Layers: l.below}).Origin(path[:depth], 0)
			if origin == nil {
				break
			}
			name := l.entries[i].Name
			return finding.Finding{
				Span:     source.Span{File: name.File, Range: name.Extent()},
				Severity: finding.Error,
				Message:  fmt.Sprintf("Helm refuses this entry: it needs %s to be %s, but %s sets it to something else", path[:depth], shape, origin.Name),
			}, true
		}
	}
	return finding.Finding{}, false
}
