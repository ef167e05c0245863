package terraform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// reportSetSyntax reports set blocks under provider 3, and set lists under provider 2:
//
//	set { name = "a" ... }         # version 2
//	set = [{ name = "a" ... }]     # version 3
func (r resource) reportSetSyntax(kind string) {
	if isJSON(r.block.Range().Filename) || r.scope.overridden[r.block] {
		return
	}
	blocks, list := nestedBlocks(r.block.Body, kind), r.block.Body.Attributes[kind]
	found := finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Sensitive: isSensitive(kind)}
	switch {
	case len(blocks) > 0 && r.provider().needsLists():
		found.Span = spanOf(blocks[0].TypeRange)
		found.Message = fmt.Sprintf("version 3 of the Helm provider takes %s as a list, and refuses blocks: write %[1]s = [{ ... }]", kind)
		if list == nil {
			tool.Suggest(&found, finding.Suggestion{Title: "Turn the " + kind + " blocks into a list", SameValue: true}, func() (source.Edits, error) { return r.toList(kind, blocks) })
		}
	case list != nil && r.provider().needsBlocks() && kind == writeOnlySet:
		found.Span, found.Message = spanOf(list.NameRange), "set_wo needs version 3 of the Helm provider"
	case list != nil && r.provider().needsBlocks():
		found.Span = spanOf(list.NameRange)
		found.Message = fmt.Sprintf("version 2 of the Helm provider takes %s as blocks, and refuses a list: write %[1]s { ... } for each entry", kind)
		tool.Suggest(&found, finding.Suggestion{Title: "Turn the " + kind + " list into blocks", SameValue: true}, func() (source.Edits, error) { return r.toBlocks(list) })
	default:
		return
	}
	r.Report(found)
}

func (r resource) toList(kind string, blocks []*hclsyntax.Block) (source.Edits, error) {
	f := r.fileOf(r.block)
	var (
		lists []string
		edits []source.Edit
	)
	for i, b := range blocks {
		own, above := rangeOf(b.Range()), ""
		if i > 0 {
			own.Start = commentsAbove(f.Bytes, own.Start)
			above = string(f.Bytes[own.Start:b.Range().Start.Byte])
			edits = append(edits, paragraphRemoval(f.Bytes, own))
		}
		if b.Type != kind {
			loop, ok := r.toLoop(b)
			if !ok {
				return nil, release.ErrNotEditable
			}
			lists = append(lists, above+loop)
			continue
		}
		item := above + string(hcl.RangeBetween(b.OpenBraceRange, b.CloseBraceRange).SliceBytes(f.Bytes)) + ",\n]"
		if i > 0 && blocks[i-1].Type == kind {
			lists[len(lists)-1] = strings.TrimSuffix(lists[len(lists)-1], "]") + item
		} else {
			lists = append(lists, "[\n"+item)
		}
	}
	list := lists[0]
	if len(lists) > 1 {
		list = "concat(\n" + strings.Join(lists, ",\n") + ",\n)"
	}
	return f.editBlocks(append(joinedRemovals(edits), replace(blocks[0].Range(), strings.TrimSpace(formatted(kind+" = "+list+"\n"))))...)
}

// commentsAbove returns the start of the comment lines right above offset, or offset.
func commentsAbove(text []byte, offset int) int {
	for {
		above := source.LineAt(text, source.LineAt(text, offset).Start-1)
		start := above.Start + len(indentAt(text, above.Start))
		line := string(text[start:above.End])
		isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
		if !isComment || start == offset {
			return offset
		}
		offset = start
	}
}

// toLoop writes a dynamic block as a for expression.
func (r resource) toLoop(b *hclsyntax.Block) (string, bool) {
	content, iterator := contentOf(b)
	if content == nil || len(r.comments(b)) != len(r.comments(content)) {
		return "", false
	}
	var edits []source.Edit
	names := iterator + "_value"
	for _, a := range content.Body.Attributes {
		for _, reference := range a.Expr.Variables() {
			if reference.RootName() != iterator {
				continue
			}
			part, _ := stepName(reference, 1)
			if part != "key" && part != "value" {
				return "", false
			}
			if part == "key" {
				names = iterator + "_key, " + iterator + "_value"
			}
			edits = append(edits, replace(reference[:2].SourceRange(), iterator+"_"+part))
		}
	}
	braces := hcl.RangeBetween(content.OpenBraceRange, content.CloseBraceRange)
	object, err := source.Apply(braces.SliceBytes(r.fileOf(b).Bytes), shifted(edits, -braces.Start.Byte))
	collection := r.source(attribute(b.Body, "for_each"))
	if _, isCondition := attribute(b.Body, "for_each").(*hclsyntax.ConditionalExpr); isCondition {
		collection = "(" + collection + ")"
	}
	return fmt.Sprintf("[\nfor %s in %s : %s\n]", names, collection, object), err == nil
}

func (r resource) toBlocks(list *hclsyntax.Attribute) (source.Edits, error) {
	items := entriesOf(list.Expr)
	_, isTuple := list.Expr.(*hclsyntax.TupleConsExpr)
	if !isTuple || slices.ContainsFunc(items, func(e entry) bool { return field(e.value, "name") == nil }) {
		return r.toDynamic(list)
	}
	comments := r.comments(list)
	var b strings.Builder
	for i, item := range items {
		for len(comments) > 0 && (i == len(items)-1 || comments[0].Range.Start.Line <= item.value.Range().End.Line) {
			b.WriteString(strings.TrimSpace(string(comments[0].Bytes)) + "\n")
			comments = comments[1:]
		}
		b.WriteString(list.Name + " {\n")
		for _, member := range entriesOf(item.value) {
			key, _ := constant(member.key)
			b.WriteString(key + " = " + r.source(member.value) + "\n")
		}
		b.WriteString("}\n\n")
	}
	return r.fileOf(list).editBlocks(replace(list.Range(), strings.TrimSpace(formatted(b.String()))))
}

func (r resource) toDynamic(list *hclsyntax.Attribute) (source.Edits, error) {
	content := "name = %[1]s.value.name\nvalue = %[1]s.value.value\n"
	if list.Name != listSet {
		content += "type = try(%[1]s.value.type, null)\n"
	}
	block := fmt.Sprintf("dynamic %[1]q {\nfor_each = %[2]s\ncontent {\n"+content+"}\n}\n", list.Name, r.source(list.Expr))
	return r.fileOf(list).editBlocks(replace(list.Range(), strings.TrimSpace(formatted(block))))
}

func (c *configuration) comments(n hclsyntax.Node) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexConfig([]byte(c.source(n)), "", n.Range().Start) // It has been parsed before.
	return slices.DeleteFunc(tokens, func(t hclsyntax.Token) bool { return t.Type != hclsyntax.TokenComment })
}
