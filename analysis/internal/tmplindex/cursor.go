package tmplindex

import (
	"bytes"
	"slices"
	"strings"
	"text/template/parse"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// cursorKey stands for the key that is being typed.
const cursorKey = "valueslsCursor"

// IsCursor reports whether a key is the stand-in of [Cursor.Marked].
func IsCursor(key string) bool { return key == cursorKey }

// WordKind says what a word in an action is.
type WordKind uint8

// The kinds.
const (
	FunctionWord WordKind = iota
	FieldWord             // after a dot
	StringWord
	HelperWord // the name after include, template, block or define
)

// Cursor is a word in an action, which may be half typed.
type Cursor struct {
	Kind WordKind
	Word source.Range
	// Receiver is the field before a FieldWord, such as "Release", or "".
	Receiver string

	text   []byte
	quote  string // that the word lies within
	parens int    // that are open at the word
}

var (
	commentStart = lazyregexp.New(`^\{\{-?\s*/\*`)
	beforeHelper = lazyregexp.New(`\b(include|template|block|define)\s+.$`)
)

// CursorAt returns the word at an offset, if that lies in an action. The text need not parse.
func CursorAt(text []byte, offset int) (Cursor, bool) {
	offset = min(max(offset, 0), len(text))
	start := bytes.LastIndex(text[:offset], []byte(leftDelim))
	if start < 0 || commentStart.Match(text[start:]) {
		return Cursor{}, false
	}
	c := Cursor{text: text}
	for i := start; i < offset; i++ {
		switch char := string(text[i]); {
		case c.quote == `"` && char == `\`:
			i++
		case char == c.quote:
			c.quote = ""
		case c.quote != "":
		case char == `"`, char == "`":
			c.quote, c.Word.Start = char, i+1
		case char == "(":
			c.parens++
		case char == ")":
			c.parens--
		case bytes.HasPrefix(text[i:], []byte(rightDelim)):
			return Cursor{}, false
		}
	}
	if c.quote != "" {
		c.Kind, c.Word.End = StringWord, len(text)-len(bytes.TrimLeftFunc(text[offset:], isStringPart))
		if beforeHelper.Match(text[start:c.Word.Start]) {
			c.Kind = HelperWord
		}
		return c, true
	}
	before := bytes.TrimRightFunc(text[:offset], isNamePart)
	c.Word = source.Range{Start: len(before), End: len(text) - len(bytes.TrimLeftFunc(text[offset:], isNamePart))}
	if chain, isField := bytes.CutSuffix(before, []byte(".")); isField {
		c.Kind, c.Receiver = FieldWord, string(chain[len(bytes.TrimRightFunc(chain, isNamePart)):])
	}
	isVariable := bytes.HasSuffix(before, []byte("$"))
	return c, !isVariable
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isStringPart(r rune) bool { return isNamePart(r) || strings.ContainsRune("-./", r) }

// CanBeField reports whether a template can write a key after a dot.
func CanBeField(key string) bool {
	isMethodOfValues := isValuesMethod(key) || slices.Contains([]string{"Table", "Encode", "PathValue"}, key)
	isIdentifier := key != "" && strings.TrimFunc(key, isNamePart) == "" && !unicode.IsDigit(rune(key[0]))
	return isIdentifier && !isMethodOfValues
}

// Text returns the word.
func (c Cursor) Text() string { return string(c.text[c.Word.Start:c.Word.End]) }

// Repaired returns a text that parses, and has the word in its place. It returns nil if it finds none.
func (c Cursor) Repaired() []byte { return c.repairedWith(c.Text()) }

// Marked is like [Cursor.Repaired], with a stand-in for the word that [Index.KeysAtCursor] finds.
func (c Cursor) Marked() []byte { return c.repairedWith(cursorKey) }

// maxOpenBlocks is how many blocks a repair closes.
const maxOpenBlocks = 24

// repairedWith keeps as much of the text as it can, since the callers of a helper may come after it.
func (c Cursor) repairedWith(word string) []byte {
	const end = "{{end}}"
	head, rest := string(c.text[:c.Word.Start])+word, string(c.text[c.Word.End:])
	closing := c.quote + strings.Repeat(")", max(c.parens, 0)) + rightDelim
	later := afterAction(rest)
	for _, text := range []string{head + rest, head + closing + later, head + closing + end + later} {
		if parses(text) {
			return []byte(text)
		}
	}
	// Any other action before the cursor may be at fault too. The last resort keeps only the cursor's own.
	action := strings.LastIndex(head, leftDelim)
	for _, head := range []string{head, strings.Repeat(" ", max(action, 0)) + head[max(action, 0):]} {
		for blocks := range maxOpenBlocks {
			if text := head + closing + strings.Repeat(end, blocks); parses(text) {
				return []byte(text)
			}
		}
	}
	return nil
}

// afterAction returns the text from the next action on, given the rest of one that may not be closed.
func afterAction(rest string) string {
	if next := strings.Index(rest, leftDelim); next >= 0 {
		return rest[next:]
	}
	return ""
}

func parses(text string) bool {
	parser := parse.New(mainTree)
	parser.Mode = parse.SkipFuncCheck
	_, err := parser.Parse(text, "", "", map[string]*parse.Tree{})
	return err == nil
}
