package terraform

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// blockLabels has the number of labels of each kind of block that is read from JSON, by the kind around it.
var blockLabels = map[string]map[string]int{
	"":          {"resource": 2, "data": 2, "module": 1, "variable": 1, "output": 1, "provider": 1, "locals": 0, "terraform": 0},
	"terraform": {"required_providers": 0},
	"resource":  {"dynamic": 1},
	"data":      {"dynamic": 1},
	"dynamic":   {"content": 0},
}

// parseJSON gives a JSON file the tree that HCL's own syntax would have, so that one evaluator serves both.
func parseJSON(path string, text []byte) (*hclsyntax.Body, hcl.Diagnostics) {
	root, diagnostics := json.ParseExpression(text, path)
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	kind := ""
	if !isConfiguration(path) {
		kind = "tfvars"
	}
	return jsonText(text).body(kind, root), nil
}

type jsonText []byte

func jsonString(e hcl.Expression) (string, bool) {
	v, _ := e.Value(nil) // Without a context, a string is no template and cannot fail.
	if v.Type() != cty.String {
		return "", false
	}
	return v.AsString(), true
}

func (j jsonText) body(kind string, object hcl.Expression) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	members, _ := hcl.ExprMap(object) // What is no object has none.
	for _, member := range members {
		name, _ := jsonString(member.Key)
		if labels, isBlock := blockLabels[kind][name]; isBlock {
			body.Blocks = append(body.Blocks, j.blocks(name, nil, labels, member)...)
		} else if name != "//" {
			body.Attributes[name] = &hclsyntax.Attribute{
				Name: name, Expr: j.attribute(kind, name, member.Value),
				NameRange: member.Key.Range(), SrcRange: hcl.RangeBetween(member.Key.Range(), member.Value.Range()),
			}
		}
	}
	return body
}

// blocks returns those below a member, which has an object for each label that is still missing. A list repeats a level.
func (j jsonText) blocks(kind string, labels []string, missing int, member hcl.KeyValuePair) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	if repeated, diagnostics := hcl.ExprList(member.Value); !diagnostics.HasErrors() {
		for _, e := range repeated {
			blocks = append(blocks, j.blocks(kind, labels, missing, hcl.KeyValuePair{Key: member.Key, Value: e})...)
		}
		return blocks
	}
	if missing == 0 {
		whole := member.Value.Range()
		return []*hclsyntax.Block{{
			Type: kind, Labels: labels, Body: j.body(kind, member.Value),
			TypeRange: member.Key.Range(), OpenBraceRange: whole, CloseBraceRange: whole,
		}}
	}
	members, _ := hcl.ExprMap(member.Value) // What is no object has none.
	for _, inner := range members {
		label, _ := jsonString(inner.Key)
		blocks = append(blocks, j.blocks(kind, append(labels[:len(labels):len(labels)], label), missing-1, inner)...)
	}
	return blocks
}

func (j jsonText) attribute(kind, name string, e hcl.Expression) expression {
	isTypeConstraint := kind == "variable" && name == "type"
	isIterator := kind == "dynamic" && name == "iterator"
	holdsCode := isTypeConstraint || isIterator
	if code, ok := jsonString(e); ok && holdsCode && !tooDeep([]byte(code), hclsyntax.LexExpression) {
		if parsed, diagnostics := hclsyntax.ParseExpression([]byte(code), e.Range().Filename, afterQuote(e.Range())); !diagnostics.HasErrors() {
			return parsed
		}
	}
	return j.expression(e, kind != "variable" && kind != "tfvars")
}

func afterQuote(r hcl.Range) hcl.Pos {
	return hcl.Pos{Line: r.Start.Line, Column: r.Start.Column + 1, Byte: r.Start.Byte + 1}
}

// expression converts a JSON value. Its strings are templates, except in the values of variables.
func (j jsonText) expression(e hcl.Expression, hasTemplates bool) expression {
	at := e.Range()
	switch j[at.Start.Byte] {
	case '{':
		object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: e.StartRange()}
		members, _ := hcl.ExprMap(e) // It is an object.
		for _, member := range members {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: j.expression(member.Key, hasTemplates), ValueExpr: j.expression(member.Value, hasTemplates)})
		}
		return object
	case '[':
		list := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: e.StartRange()}
		elements, _ := hcl.ExprList(e) // It is a list.
		for _, element := range elements {
			list.Exprs = append(list.Exprs, j.expression(element, hasTemplates))
		}
		return list
	case '"':
		content, _ := jsonString(e)
		return j.template([]byte(content), at, hasTemplates)
	}
	v, _ := e.Value(nil) // A scalar cannot fail.
	return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
}

// template returns the expression of a string. After an escape sequence, the ranges within it are a little early.
func (j jsonText) template(content []byte, at hcl.Range, isTemplate bool) expression {
	if hasSequence := bytes.Contains(content, []byte("${")) || bytes.Contains(content, []byte("%{")); !isTemplate || !hasSequence {
		inner := hcl.Range{Filename: at.Filename, Start: afterQuote(at), End: at.End}
		inner.End.Byte--
		return &hclsyntax.TemplateExpr{Parts: []expression{&hclsyntax.LiteralValueExpr{Val: cty.StringVal(string(content)), SrcRange: inner}}, SrcRange: at}
	}
	unreadable := &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	if len(content) > at.End.Byte-at.Start.Byte || tooDeep(content, hclsyntax.LexTemplate) {
		return unreadable
	}
	e, diagnostics := hclsyntax.ParseTemplate(content, at.Filename, afterQuote(at))
	if diagnostics.HasErrors() {
		return unreadable
	}
	switch e := e.(type) {
	case *hclsyntax.TemplateExpr:
		e.SrcRange = at
	case *hclsyntax.TemplateWrapExpr:
		e.SrcRange = at
	}
	return e
}
