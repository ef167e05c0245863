package check

import (
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Excerpt returns the line on which a diagnostic starts, with every value masked that is not
// known to be harmless, and where the diagnostic lies in it. text is that of its file.
func (d Diagnostic) Excerpt(text []byte) (line string, within source.Range) {
	if d.Start > len(text) {
		return "", within
	}
	whole := source.LineAt(text, d.Start)
	if d.Harmless.File == d.File && d.Harmless.Start <= whole.Start && whole.End <= d.Harmless.End {
		return string(text[whole.Start:whole.End]), source.Range{Start: d.Start - whole.Start, End: min(d.End, whole.End) - whole.Start}
	}
	syntax := syntaxAt(d.File, text, d.Start)
	maskAt := func(at source.Range) (string, source.Range) {
		if d.Path == nil {
			return maskLine(syntax, text, at) // a syntax error may lie within a scalar that starts further up
		}
		return maskLine(syntax, text[whole.Start:whole.End], source.Range{Start: at.Start - whole.Start, End: at.End - whole.Start})
	}
	line, within = maskAt(d.Range)
	harmless := source.Range{Start: d.Harmless.Start, End: min(d.Harmless.End, whole.End)}
	if d.Harmless.File != d.File || harmless.Empty() || !whole.Contains(harmless.Start) {
		return line, within
	}
	_, masked := maskAt(harmless)
	shown := string(text[harmless.Start:harmless.End])
	if d.Start >= harmless.Start {
		within = source.Range{Start: masked.Start + d.Start - harmless.Start, End: masked.Start + min(d.End, harmless.End) - harmless.Start}
	}
	return line[:masked.Start] + shown + line[masked.End:], within
}

// Reveals reports whether a suggestion's edits of a file repeat text that an excerpt would mask.
func (d Diagnostic) Reveals(s finding.Suggestion, file string, text []byte, edits []source.Edit) bool {
	hidden := map[string]bool{}
	for _, edit := range edits {
		for at := edit.Start; at < edit.End; {
			line := source.LineAt(text, at)
			maps.Copy(hidden, maskedWords(syntaxAt(file, text, at), text[line.Start:line.End]))
			at = max(line.End, at) + 1
		}
	}
	// The new value may come from elsewhere, as from an anchor.
	for _, change := range s.Changes {
		for _, value := range values.All([]any{change.Value}) {
			if text, isText := value.(string); isText && d.Harmless.Empty() {
				maps.Copy(hidden, wordsOf(text))
			}
		}
	}
	if d.Harmless.File == file {
		for word := range wordsOf(string(text[d.Harmless.Start:d.Harmless.End])) {
			delete(hidden, word)
		}
	}
	return slices.ContainsFunc(edits, func(edit source.Edit) bool {
		return slices.ContainsFunc(wordOfText.FindAllString(edit.Text, -1), func(word string) bool { return hidden[word] && !isHarmlessWord(word) })
	})
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for _, word := range wordOfText.FindAllString(text, -1) {
		words[word] = true
	}
	return words
}

func maskedWords(syntax lineSyntax, line []byte) map[string]bool {
	masked, _ := maskLine(syntax, line, source.Range{})
	words, shown := wordsOf(string(line)), wordsOf(masked)
	maps.DeleteFunc(words, func(word string, _ bool) bool { return shown[word] })
	return words
}
