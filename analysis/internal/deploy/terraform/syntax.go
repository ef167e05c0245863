package terraform

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// editBlocks makes edits, and formats each top-level block with an edit if it was formatted before. Every comment stays.
func (f *file) editBlocks(edits ...source.Edit) (source.Edits, error) {
	if f.body == nil || isJSON(f.File) {
		return f.editVerbatim(edits)
	}
	byBlock := map[source.Range][]source.Edit{}
	for _, e := range edits {
		block := source.Range{End: len(f.Bytes)} // A variable file has no blocks.
		if i := slices.IndexFunc(f.body.Blocks, func(b *hclsyntax.Block) bool { return rangeOf(b.Range()).Contains(e.Start) }); i >= 0 {
			block = rangeOf(f.body.Blocks[i].Range())
		}
		byBlock[block] = append(byBlock[block], e)
	}
	var all []source.Edit
	for block, inBlock := range byBlock {
		made, ok := editBlock(f.Bytes[block.Start:block.End], shifted(inBlock, -block.Start))
		if !ok {
			return nil, release.ErrNotEditable
		}
		all = append(all, shifted(made, block.Start)...)
	}
	return f.Edits(source.Sorted(all)...)
}

func editBlock(before []byte, edits []source.Edit) ([]source.Edit, bool) {
	for i, e := range edits {
		edits[i].Text = embedded.WithLineEndsOf(before, e.Text)
	}
	after, ok := applyKeepingComments(before, edits)
	if _, diagnostics := hclsyntax.ParseConfig(after, "", hcl.InitialPos); !ok || diagnostics.HasErrors() {
		return nil, false
	}
	if bytes.Equal(hclwrite.Format(before), before) {
		after = hclwrite.Format(after)
	}
	return embedded.Diff(before, after), true
}

var escapedInterpolation = lazyregexp.New(`\\.*[$%]\{|[$%]\{.*\\`)

// editVerbatim makes edits in a template file, or in JSON if that stays JSON.
func (f *file) editVerbatim(edits []source.Edit) (source.Edits, error) {
	// The ranges in a JSON string with both escape sequences and interpolations are not exact.
	isInexact := func(e source.Edit) bool {
		line := source.LineAt(f.Bytes, e.Start)
		return escapedInterpolation.Match(f.Bytes[line.Start:line.End])
	}
	if isJSON(f.File) && slices.ContainsFunc(edits, isInexact) {
		return nil, release.ErrNotEditable
	}
	after, err := source.Apply(f.Bytes, edits)
	if err != nil || (f.body != nil && !json.Valid(after)) {
		return nil, release.ErrNotEditable
	}
	return f.Edits(embedded.Diff(f.Bytes, after)...)
}

func shifted(edits []source.Edit, by int) []source.Edit {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Start += by
		edits[i].End += by
	}
	return edits
}

// formatted returns lines as they should stand within a top-level block.
func formatted(lines string) string {
	const opening, closing = "block {\n", "}\n"
	text := hclwrite.Format([]byte(opening + lines + closing))
	return string(text[len(opening) : len(text)-len(closing)])
}

// code is an expression in the place of a value.
type code string

// converted returns an expression that gives to, made from one that gives was.
func converted(e string, was *value, to any) (code, bool) {
	own, known := text(was.Value)
	isString := was.Type() == cty.String
	switch want := values.TypeOf(to); {
	case !known:
	case want == values.String && own == to && isString:
		return code(e), true
	case want == values.String && own == to:
		return code("tostring(" + e + ")"), true
	case want == values.String || own != format(to):
	case !isString:
		return code(e), true
	case want == values.Boolean:
		return code("tobool(" + e + ")"), true
	case want.Numeric():
		return code("tonumber(" + e + ")"), true
	}
	return "", false
}

// format writes a value on one line.
func format(value any) string {
	var items []string
	switch value := value.(type) {
	case code:
		return string(value)
	case string:
		return quote(value)
	case bool:
		return strconv.FormatBool(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		for _, item := range value {
			items = append(items, format(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case values.Map:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, formatKey(key)+" = "+format(value[key]))
		}
		if len(items) == 0 {
			return "{}"
		}
		return "{ " + strings.Join(items, ", ") + " }"
	}
	return "null"
}

func formatKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && !slices.Contains([]string{"for", "null", "true", "false"}, key) {
		return key
	}
	return quote(key)
}

// isLiteral reports whether e refers to nothing, so that replacing it loses nothing.
func isLiteral(e expression) bool {
	literal := len(e.Variables()) == 0
	_ = hclsyntax.VisitAll(e, func(n hclsyntax.Node) hcl.Diagnostics {
		_, isCall := n.(*hclsyntax.FunctionCallExpr)
		literal = literal && !isCall
		return nil
	})
	return literal
}

func replace(r hcl.Range, text string) source.Edit { return source.Edit{Range: rangeOf(r), Text: text} }

func indentAt(text []byte, offset int) string {
	line := source.LineAt(text, offset)
	content := text[line.Start:line.End]
	return string(content[:len(content)-len(bytes.TrimLeft(content, " \t"))])
}

func beginsLine(text []byte, offset int) bool {
	return source.LineAt(text, offset).Start+len(indentAt(text, offset)) == offset
}

// nextLine returns the start of the line after the one that holds offset.
func nextLine(text []byte, offset int) int {
	if i := bytes.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

var (
	commaAfter  = lazyregexp.New(`^(\r?\n)?[ \t]*,`)
	restOfLine  = lazyregexp.New(`^[ \t]*(#.*|//.*)?\r?\n`)
	commaBefore = lazyregexp.New(`,[ \t]*$`)
)

// withComma returns where an item ends, with the comma after it.
func withComma(text []byte, end int) int { return end + len(commaAfter.Find(text[end:])) }

// removal takes out an attribute, a block or an item, with its comma and the lines that it has to itself. Comments stay.
func removal(text []byte, item source.Range) source.Edit {
	end := withComma(text, item.End)
	line := source.LineAt(text, item.Start)
	rest := restOfLine.Find(text[end:])
	switch {
	case beginsLine(text, item.Start) && rest != nil && len(bytes.TrimSpace(rest)) == 0:
		item = source.Range{Start: line.Start, End: end + len(rest)}
	case beginsLine(text, item.Start) || end > item.End:
		item.End = len(text) - len(bytes.TrimLeft(text[end:], " \t"))
	default:
		item.Start -= len(commaBefore.Find(text[line.Start:item.Start]))
	}
	return source.Edit{Range: item}
}

// paragraphRemoval is like removal, and takes the blank line above too if that would leave two, or one before a brace.
func paragraphRemoval(text []byte, item source.Range) source.Edit {
	e := removal(text, item)
	if e.Start == 0 || text[e.Start-1] != '\n' || text[e.End-1] != '\n' {
		return e
	}
	above, below := source.LineAt(text, e.Start-1), source.LineAt(text, e.End)
	if next := string(bytes.TrimSpace(text[below.Start:below.End])); above.Empty() && (next == "" || next == "}") {
		e.Start = above.Start
	}
	return e
}

// joinedRemovals merges removals that overlap, as those of neighbours on one line do.
func joinedRemovals(edits []source.Edit) []source.Edit {
	var joined []source.Edit
	for _, e := range source.Sorted(edits) {
		if n := len(joined); n > 0 && e.Start < joined[n-1].End {
			joined[n-1].End = max(joined[n-1].End, e.End)
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// addition puts an item after the last one of a list, an object or a block, laid out like that one.
func addition(text []byte, last source.Range, item string, needsComma bool) []source.Edit {
	end := withComma(text, last.End)
	if !beginsLine(text, last.Start) || !restOfLine.Match(text[end:]) {
		if endsInHeredoc(text, last) {
			return []source.Edit{embedded.Insert(nextLine(text, last.End), ", "+item)}
		}
		return []source.Edit{embedded.Insert(last.End, ", "+item)}
	}
	indent, next := indentAt(text, last.Start), nextLine(text, end)
	switch {
	case end > last.End:
		return []source.Edit{embedded.Insert(next, indent+item+",\n")}
	case !needsComma:
		return []source.Edit{embedded.Insert(next, indent+item+"\n")}
	case endsInHeredoc(text, last):
		return []source.Edit{embedded.Insert(next, indent+",\n"+indent+item+"\n")}
	}
	return []source.Edit{embedded.Insert(end, ","), embedded.Insert(next, indent+item+"\n")}
}

// endsInHeredoc reports whether the item's last line is a heredoc's closing word, which nothing may follow.
func endsInHeredoc(text []byte, item source.Range) bool {
	line := source.LineAt(text, item.End)
	return line.Start > item.Start && hclsyntax.ValidIdentifier(string(bytes.TrimSpace(text[line.Start:item.End])))
}

func itemRange(item hclsyntax.ObjectConsItem) source.Range {
	return rangeOf(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
}
