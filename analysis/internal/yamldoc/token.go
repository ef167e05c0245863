package yamldoc

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	goccy "github.com/goccy/go-yaml/token"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	plainToken
	quotedToken
	blockToken // a | or > scalar, header and content
	aliasToken
	anchorToken
	tagToken
	dashToken
	questionToken
	colonToken
	commaToken
	openToken
	closeToken
)

// isPunctuation reports whether k is a dash or one of the kinds listed after it.
func (k tokenKind) isPunctuation() bool { return k >= dashToken }

var tokenKinds = map[goccy.Type]tokenKind{
	goccy.SingleQuoteType: quotedToken, goccy.DoubleQuoteType: quotedToken,
	goccy.LiteralType: blockToken, goccy.FoldedType: blockToken,
	goccy.AliasType: aliasToken, goccy.AnchorType: anchorToken, goccy.TagType: tagToken,
	goccy.SequenceEntryType: dashToken, goccy.MappingKeyType: questionToken,
	goccy.MappingValueType: colonToken, goccy.CollectEntryType: commaToken,
	goccy.SequenceStartType: openToken, goccy.MappingStartType: openToken,
	goccy.SequenceEndType: closeToken, goccy.MappingEndType: closeToken,
}

type token struct {
	source.Range
	column int
	kind   tokenKind
	first  bool // it is the first token on its line
}

// tokens is a text cut into tokens and comments.
type tokens struct {
	text      string
	list      []token
	comments  []Comment
	at        int  // how far the text is accounted for
	outOfSync bool // the lexer's tokens stopped matching the text
}

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// lexable leaves only the whitespace that goccy handles well, and hides the one escape that it does not know.
	forLexer = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ", `\\`, `\\`, `\'`, `/'`)
)

// tokenize cuts text[from:] into tokens. goccy's positions are unreliable, so
// each token is found by matching its characters against the text. It also
// misjudges where block scalars end, so it only sees the stretches between them.
func tokenize(text string, from int) *tokens {
	ts := &tokens{text: text, at: from}
	for ts.at < len(text) && !ts.outOfSync {
		lexed, end := ts.lex()
		ts.list = slices.Grow(ts.list, len(lexed))
		for i := 0; i < len(lexed) && ts.at < end && !ts.outOfSync; i++ {
			if lexed[i].Type != goccy.CommentType && strings.Trim(lexed[i].Origin, whitespace) != "" {
				i += ts.add(lexed[i], lexed[i+1:])
			}
		}
		if ts.at < end && !ts.outOfSync {
			ts.skipGap()
			ts.outOfSync = ts.at < end
		}
	}
	return ts
}

// lex runs the lexer up to the next block scalar, and returns where that is.
func (ts *tokens) lex() (lexed goccy.Tokens, end int) {
	// What looks like a header may be a line of a quoted scalar, which the lexer then finds open.
	const maxFalseHeaders = 8
	end = ts.at
	for range maxFalseHeaders {
		end = nextBlockHeader(ts.text, end)
		lexed = lexer.Tokenize(spaces(column(ts.text, ts.at)) + forLexer.Replace(withoutCommentLines(ts.text[ts.at:end])) + "\n")
		if last := len(lexed) - 1; end == len(ts.text) || last < 0 || lexed[last].Type != goccy.InvalidType {
			break
		}
	}
	return lexed, end
}

// withoutCommentLines spares the lexer more than half of a chart's values.yaml. What looks
// like a comment may be a line of a quoted scalar, so one with a quote stays.
func withoutCommentLines(text string) string {
	if !strings.Contains(text, "#") {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	for line := range strings.Lines(text) {
		// The first line may have begun before the text, and a carriage return may end a line too.
		rest := strings.TrimSuffix(line[skipBlanks(line, 0):], "\r\n")
		if b.Len() == 0 || !strings.HasPrefix(rest, "#") || strings.ContainsAny(rest, "\"'\r") {
			b.WriteString(line)
		}
	}
	return b.String()
}

// nextBlockHeader returns the end of the next | or > header after i, or of the text.
func nextBlockHeader(text string, i int) int {
	for n := strings.IndexAny(text[i:], "|>"); n >= 0; n = strings.IndexAny(text[i:], "|>") {
		r := scanRow(text[:lineEnd(text, i+n)], lineStart(text, i+n))
		if isMarker(slice(text, r.Range), "---") {
			r = scanRow(text[:r.End], r.Start+len("---"))
		}
		if r.value.End > i && isBlockHeader(slice(text, r.value)) {
			return r.value.End
		}
		i = r.End
	}
	return len(text)
}

// add finds a token in the text, and returns how many of the following ones belong to it.
func (ts *tokens) add(lexed *goccy.Token, rest goccy.Tokens) (used int) {
	ts.skipGap()
	t := token{Range: span(ts.at, ts.at), kind: max(tokenKinds[lexed.Type], plainToken)}
	t.first = len(ts.list) == 0 || multiline(ts.text[ts.list[len(ts.list)-1].End:ts.at])
	if t.first {
		t.column = column(ts.text, t.Start)
	} else {
		previous := ts.list[len(ts.list)-1]
		t.column = previous.column + t.Start - previous.Start
	}
	switch t.kind {
	case quotedToken:
		ts.matchQuoted()
	case anchorToken, aliasToken:
		ts.match(lexed.Origin)
		if len(rest) > 0 { // the name is a token of its own
			used = 1
			ts.match(rest[0].Origin)
		}
	case blockToken:
		ts.matchBlock()
	default:
		ts.match(lexed.Origin)
	}
	t.End = ts.at
	if !ts.outOfSync {
		ts.push(t)
	}
	return used
}

// push appends t, and joins what goccy splits but Helm reads as one scalar, such as the b:1 of {b:1}.
func (ts *tokens) push(t token) {
	if n := len(ts.list); n > 0 && ts.list[n-1].kind == plainToken && ts.list[n-1].End == t.Start {
		colonInWord := t.kind == colonToken && !spaceAt(ts.text, t.End)
		if t.kind == plainToken || colonInWord {
			ts.list[n-1].End = t.End
			return
		}
	}
	ts.list = append(ts.list, t)
}

// skipGap passes whitespace and comments.
func (ts *tokens) skipGap() {
	for ts.at < len(ts.text) {
		switch c := ts.text[ts.at]; {
		case isSpace(c):
			ts.at++
		case c == '#':
			ts.takeComment()
		default:
			return
		}
	}
}

func (ts *tokens) takeComment() {
	comment := commentAt(ts.text, ts.at)
	ts.comments, ts.at = append(ts.comments, comment), comment.Range.End
}

// match passes the characters of origin, whatever the whitespace between them.
func (ts *tokens) match(origin string) {
	for i := range len(origin) {
		if isSpace(origin[i]) {
			continue
		}
		for ts.at < len(ts.text) && isSpace(ts.text[ts.at]) {
			ts.at++
		}
		// A backslash matches anything, as the lexer may have been given "/" for it.
		matches := ts.at < len(ts.text) && (ts.text[ts.at] == origin[i] || ts.text[ts.at] == '\\')
		if !matches {
			ts.outOfSync = true
			return
		}
		ts.at++
	}
}

func (ts *tokens) matchQuoted() {
	if ts.at == len(ts.text) || !isQuote(ts.text[ts.at]) {
		ts.outOfSync = true
		return
	}
	end := closingQuote(ts.text, ts.at)
	ts.at, ts.outOfSync = max(ts.at, end), end < 0
}

// matchBlock passes the header and the content of a block scalar.
func (ts *tokens) matchBlock() {
	parent, indent := ts.ownerColumn(), 0
	for ; !spaceAt(ts.text, ts.at) && ts.text[ts.at] != '#'; ts.at++ {
		if c := ts.text[ts.at]; isDigit(c) { // the header states the indentation, as in |2
			indent = parent + int(c-'0')
		}
	}
	header, end := ts.at, ts.at
	for line := range lines(ts.text, nextLine(ts.text, header)) {
		content := strings.TrimLeft(slice(ts.text, line), " ")
		width := line.End - line.Start - len(content)
		if indent == 0 && content != "" {
			indent = max(width, parent+1)
		}
		if content != "" && width < indent {
			break
		}
		hasExtraSpaces := indent > 0 && width > indent // which are content, even on a blank line
		if content != "" || hasExtraSpaces {
			end = line.End
		}
	}
	if end > header {
		ts.at = skipBlanks(ts.text, header)
		if ts.text[ts.at] == '#' {
			ts.takeComment()
		}
	}
	ts.at = end
}

// ownerColumn returns the column of the key or dash that the next token is the value of.
func (ts *tokens) ownerColumn() int {
	i := len(ts.list) - 1
	for i >= 0 && (ts.list[i].kind == anchorToken || ts.list[i].kind == tagToken) {
		i--
	}
	if i < 0 {
		return 0
	}
	if ts.list[i].kind == colonToken {
		for !ts.list[i].first && !ts.list[i-1].kind.isPunctuation() {
			i--
		}
	}
	return ts.list[i].column
}
