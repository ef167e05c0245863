package yamldoc

import (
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
	first  bool // on its line
}

// tokens is a text cut into tokens and comments.
type tokens struct {
	text     string
	list     []token
	comments []Comment
	at       int  // how far the text is accounted for
	lost     bool // the lexer's tokens stopped matching the text
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// tokenize cuts text[from:] into tokens. goccy's positions are unreliable, so
// each token is found by matching its characters against the text.
func tokenize(text string, from int) *tokens {
	ts := &tokens{text: text, at: from}
	lexed := lexer.Tokenize(spaces(column(text, from)) + lineBreaks.Replace(text[from:]) + "\n")
	ts.list = make([]token, 0, len(lexed))
	for i := 0; i < len(lexed) && !ts.lost; i++ {
		if lexed[i].Type != goccy.CommentType && strings.Trim(lexed[i].Origin, whitespace) != "" {
			i += ts.add(lexed[i], lexed[i+1:])
		}
	}
	if !ts.lost {
		ts.skipGap()
		ts.lost = ts.at < len(text)
	}
	return ts
}

// add finds a token in the text, and returns how many of the following ones belong to it.
func (ts *tokens) add(lexed *goccy.Token, rest goccy.Tokens) (used int) {
	gap := ts.at
	ts.skipGap()
	t := token{Range: span(ts.at, ts.at), kind: max(tokenKinds[lexed.Type], plainToken)}
	if t.first = len(ts.list) == 0 || multiline(ts.text[gap:ts.at]); t.first {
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
		if used = min(1, len(rest)); used > 0 {
			ts.match(rest[0].Origin)
		}
	case blockToken:
		used = ts.matchBlock(rest)
	default:
		ts.match(lexed.Origin)
	}
	if t.End = ts.at; !ts.lost {
		ts.push(t)
	}
	return used
}

// push appends t, and joins what goccy splits but Helm reads as one scalar, such as the b:1 of {b:1}.
func (ts *tokens) push(t token) {
	if n := len(ts.list); n > 0 && ts.list[n-1].kind == plainToken && ts.list[n-1].End == t.Start {
		if t.kind == plainToken || t.kind == colonToken && !spaceAt(ts.text, t.End) {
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
		if ts.at == len(ts.text) || ts.text[ts.at] != origin[i] {
			ts.lost = true
			return
		}
		ts.at++
	}
}

func (ts *tokens) matchQuoted() {
	if ts.lost = ts.at == len(ts.text) || !isQuote(ts.text[ts.at]); ts.lost {
		return
	}
	end := closingQuote(ts.text, ts.at)
	ts.at, ts.lost = max(ts.at, end), end < 0
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// matchBlock passes the header and the content of a block scalar.
func (ts *tokens) matchBlock(rest goccy.Tokens) (used int) {
	for !spaceAt(ts.text, ts.at) && ts.text[ts.at] != '#' {
		ts.at++
	}
	if len(rest) > 0 && rest[0].Type == goccy.CommentType {
		used++
	}
	if used == len(rest) || rest[used].Type != goccy.StringType {
		return used
	}
	if content := rest[used].Origin; strings.Trim(content, whitespace) != "" {
		if ts.at = skipBlanks(ts.text, ts.at); strings.HasPrefix(ts.text[ts.at:], "#") {
			ts.takeComment()
		}
		ts.match(content)
		ts.at = skipBlanks(ts.text, ts.at)
	}
	return used + 1
}
