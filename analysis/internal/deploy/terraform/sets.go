package terraform

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// The kinds of entry, in the order that the provider applies them.
const (
	plainSet     = "set"
	listSet      = "set_list"
	sensitiveSet = "set_sensitive"
	writeOnlySet = "set_wo"
)

func isSensitive(kind string) bool { return kind == sensitiveSet || kind == writeOnlySet }

// assignment is an entry as it is written: a block, an object in a list, or one iteration of a loop.
type assignment struct {
	kind              string
	name, value, mode expression // mode is its "type"; each may be nil
	// node is the block or object. It is nil in a loop, whose iterations share theirs.
	node hclsyntax.Node
}

func (r resource) readSets(rel *release.Release) {
	var all []assignment
	for _, kind := range []string{plainSet, listSet, sensitiveSet, writeOnlySet} {
		r.reportSetSyntax(kind)
		if found := r.assignments(kind); kind != writeOnlySet || len(found) == 0 || r.sendsWriteOnly() {
			all = append(all, found...)
		} else {
			all = append(all, assignment{kind: kind}) // The missing revision is reported once, and the entries count as unknown.
		}
	}
	entries := make([]setflag.Entry, len(all))
	for i, a := range all {
		entries[i] = r.entry(a)
	}
	setflag.Append(r.Reader, rel, entries, func(remove []int, changes []values.Change) (source.Edits, error) {
		removed := make([]assignment, len(remove))
		for i, index := range remove {
			removed[i] = all[index]
		}
		return r.moveToValues(removed, changes)
	})
}

func (r resource) assignments(kind string) []assignment {
	var found, looped []assignment
	for _, b := range r.blocks(kind) {
		if b.Type == kind {
			found = append(found, fromBody(kind, b.Body, b))
		} else {
			looped = append(looped, r.dynamic(kind, b)...)
		}
	}
	list := r.attribute(kind)
	if loop, ok := r.follow(list).(*hclsyntax.ForExpr); ok && loop.CondExpr == nil && loop.KeyExpr == nil {
		return r.unroll(fromObject(kind, loop.ValExpr), loop.CollExpr, func(reference expression, key, value expression) expression {
			return bound(reference, map[string]expression{loop.KeyVar: key, loop.ValVar: value}, 0)
		})
	}
	if list != nil {
		for _, e := range r.elements(list) {
			found = append(found, fromObject(kind, r.follow(e)))
		}
	}
	return append(found, looped...)
}

func fromBody(kind string, body *hclsyntax.Body, node hclsyntax.Node) assignment {
	return assignment{kind, attribute(body, "name"), attribute(body, "value"), attribute(body, "type"), node}
}

func fromObject(kind string, e expression) assignment {
	return assignment{kind, field(e, "name"), field(e, "value"), field(e, "type"), e}
}

func (r resource) dynamic(kind string, b *hclsyntax.Block) []assignment {
	content, iterator := contentOf(b)
	if content == nil {
		return []assignment{{kind: kind}}
	}
	return r.unroll(fromBody(kind, content.Body, nil), attribute(b.Body, "for_each"), func(reference expression, key, value expression) expression {
		if e, ok := reference.(*hclsyntax.ScopeTraversalExpr); !ok || e.Traversal.RootName() != iterator {
			return reference
		}
		return bound(reference, map[string]expression{"key": key, "value": value}, 1)
	})
}

// contentOf returns the content of a dynamic block, or nil, and the name of its iterator.
func contentOf(b *hclsyntax.Block) (*hclsyntax.Block, string) {
	iterator := b.Labels[0]
	if e, ok := attribute(b.Body, "iterator").(*hclsyntax.ScopeTraversalExpr); ok {
		iterator = e.Traversal.RootName()
	}
	if len(b.Body.Blocks) != 1 || attribute(b.Body, "for_each") == nil {
		return nil, iterator
	}
	return b.Body.Blocks[0], iterator
}

// unroll returns an assignment for each item of a collection that is written out.
// bind replaces a reference to the loop's key or value.
func (r resource) unroll(body assignment, collection expression, bind func(reference, key, value expression) expression) []assignment {
	var items []entry
	if object, ok := r.follow(collection).(*hclsyntax.ObjectConsExpr); ok {
		items = entriesOf(object)
	} else {
		for _, e := range r.elements(collection) {
			items = append(items, entry{value: r.follow(e)})
		}
	}
	iterations := make([]assignment, len(items))
	for i, item := range items {
		iterations[i].kind = body.kind
		if item.value != nil {
			iterations[i].name = bind(body.name, item.key, item.value)
			iterations[i].value = bind(body.value, item.key, item.value)
			iterations[i].mode = bind(body.mode, item.key, item.value)
		}
	}
	return iterations
}

// bound returns what a reference means if its step i is one of names, and otherwise the reference.
func bound(reference expression, names map[string]expression, i int) expression {
	e, ok := reference.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return reference
	}
	name := e.Traversal.RootName()
	if i > 0 {
		name, _ = stepName(e.Traversal, i)
	}
	if meaning := within(names[name], e.Traversal, i+1); meaning != nil {
		return meaning
	}
	return reference
}

var routes = map[string]release.Route{"": release.Set, "auto": release.Set, "string": release.SetString, "literal": release.File}

func (r resource) entry(a assignment) setflag.Entry {
	e := setflag.Entry{
		Label: r.Label(a.kind), At: spanOf(r.block.DefRange()), Route: release.Set,
		Sensitive: isSensitive(a.kind),
	}
	if a.name == nil {
		e.Cause = r.causeOf(r.attribute(a.kind))
		return e
	}
	f := r.fileOf(a.name)
	e.Label, e.At, e.Name = a.kind+" in "+filepath.Base(f.File), spanOf(a.name.Range()), r.textOf(a.name)
	if e.Cause = r.causeOf(a.value); e.Name == nil {
		e.Cause = r.causeOf(a.name)
	}
	e.Rewrite = func(to setflag.Rewrite) (source.Edits, error) { return f.rewrite(a, e.Route, to) }
	mode, known := r.setting(a.mode)
	route, valid := routes[mode]
	if known && !valid {
		r.reportMode(a, mode)
	}
	if a.value == nil || r.fileOf(a.value) != f {
		return e
	}
	e.At = spanOf(a.value.Range())
	switch {
	case !known || !valid:
	case a.kind == listSet:
		e.Value, e.Items = r.joined(a.value)
	default:
		e.Route, e.Value = route, r.textOf(a.value)
		e.EscapeCommas = func() (source.Edits, error) {
			return f.editBlock(replace(a.value.Range(), `replace(`+r.source(a.value)+`, ",", "\\,")`))
		}
	}
	return e
}

// joined returns the value of a set_list as the provider hands it to Helm, and the places of its items.
func (r resource) joined(list expression) (*embedded.Text, []source.Range) {
	value := r.eval(list)
	isList := value.Type().IsTupleType() || value.Type().IsListType()
	if !value.IsWhollyKnown() || value.IsNull() || !isList {
		return nil, nil
	}
	var items []string
	for _, v := range value.AsValueSlice() {
		item, ok := text(v)
		if !ok && !v.IsNull() {
			return nil, nil
		}
		// Braces would end the list early, which the checks of a single value cannot explain.
		if strings.ContainsAny(item, "{}") {
			return nil, nil
		}
		if ok {
			items = append(items, item)
		}
	}
	var places []source.Range
	for _, item := range entriesOf(list) {
		places = append(places, item.Range)
	}
	return r.fileOf(list).Value("{"+strings.Join(items, ",")+"}", rangeOf(list.Range())), places
}

// sendsWriteOnly reports whether the provider passes set_wo on, and reports it if not.
func (r resource) sendsWriteOnly() bool {
	const name = "set_wo_revision"
	list, revision := r.block.Body.Attributes[writeOnlySet], r.attribute(name)
	number, _ := constant(revision)
	hasRevision := revision != nil && number != "0"
	if list == nil || r.block.Type == "data" || hasRevision {
		return true
	}
	found := finding.Finding{
		Code: finding.IgnoredValues, Span: spanOf(list.NameRange), Severity: finding.Warning, Sensitive: true,
		Message: "set_wo is ignored unless set_wo_revision is above 0",
	}
	tool.Suggest(&found, finding.Suggestion{Title: "Set " + name + " to 1"}, func() (source.Edits, error) {
		f := r.fileOf(list)
		if revision != nil {
			return f.editBlock(replace(revision.Range(), "1"))
		}
		return f.editBlock(addition(f.Bytes, rangeOf(list.Range()), name+" = 1", false)...)
	})
	r.Report(found)
	return false
}

func (r resource) reportMode(a assignment, mode string) {
	found := finding.Finding{
		Code: finding.HostSyntax, Severity: finding.Error, Span: spanOf(a.mode.Range()), Sensitive: isSensitive(a.kind),
		Message: `the provider refuses this type: it takes "auto", "string" and, from version 3, "literal"`,
	}
	meant := "auto"
	if _, ok := routes[strings.ToLower(mode)]; ok {
		meant = strings.ToLower(mode)
	}
	if isLiteral(a.mode) {
		tool.Suggest(&found, finding.Suggestion{Title: "Write " + quote(meant)}, func() (source.Edits, error) {
			return r.fileOf(a.mode).editBlock(replace(a.mode.Range(), quote(meant)))
		})
	}
	r.Report(found)
}
