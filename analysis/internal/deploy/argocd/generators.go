package argocd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxDepth is how deep Argo CD lets matrix and merge generators nest.
const maxDepth = 2

var (
	unknownGenerator = &values.Cause{Name: "ApplicationSet generator that is not followed", Cure: "check the output of argocd appset generate -o yaml"}
	onlineGenerator  = &values.Cause{Name: "ApplicationSet generator that asks a server", Cure: unknownGenerator.Cure}
)

// row is the parameters of one Application.
type row struct {
	// params is flat for the older syntax, with keys such as "path.basename".
	params *rendered.Data
	label  string
	inputs []string
	// gap has a cause if the row stands for any number of rows that cannot be worked out.
	gap release.Gap
	// mayNotExist reports that a selector or a merge key that decides on the row is unknown.
	mayNotExist bool
	isCluster   bool
}

func unknownRow(at source.Span, cause *values.Cause) row {
	return row{params: rendered.Unknown(cause), gap: release.Gap{Span: at, Cause: cause}}
}

// with returns the row that has the parameters of both. Those of upper win.
func (r row) with(upper row) row {
	if r.gap.Cause == nil {
		r.gap = upper.gap
	}
	return row{
		params: rendered.Join(r.params, upper.params), label: joinLabels(r.label, upper.label), inputs: slices.Concat(r.inputs, upper.inputs),
		gap: r.gap, mayNotExist: r.mayNotExist || upper.mayNotExist, isCluster: r.isCluster || upper.isCluster,
	}
}

func joinLabels(labels ...string) string {
	return strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), ", ")
}

// generator is an item of generators.
type generator struct {
	set
	doc  *rendered.Doc
	node *values.Node
	// outer holds the parameters of the first generator of a matrix, for the second.
	outer *rendered.Data
	depth int
}

// settings returns the entry that says which kind of generator it is, or nil.
func (g generator) settings() *values.Node {
	for _, n := range g.node.Children {
		if n.Step != "selector" {
			return n
		}
	}
	return nil
}

func (g generator) unknown(cause *values.Cause) []row {
	if n := g.settings(); n != nil {
		return []row{unknownRow(g.doc.KeySpan(n), cause)}
	}
	return []row{unknownRow(g.doc.Span(g.node), cause)}
}

// rows returns at most one more than maxRows.
func (g generator) rows() (rows []row) {
	n := g.settings()
	if n == nil || g.depth > maxDepth {
		return g.unknown(cmp.Or(g.doc.WhyUnknown(g.node.Text), tool.WrongShape))
	}
	switch n.Step {
	case "list":
		rows = g.list(n)
	case "git":
		rows = g.withValues(n, g.git(n))
	case "clusters":
		rows = g.clusters(n)
	case "matrix":
		rows = g.matrix(tool.Items(n, "generators"))
	case "merge":
		rows = g.merge(n)
	case "scmProvider", "pullRequest", "clusterDecisionResource", "plugin":
		rows = g.withValues(n, g.unknown(onlineGenerator))
	default:
		rows = g.unknown(unknownGenerator)
	}
	return g.selected(rows, g.node.Child("selector"), func(r row) *rendered.Data { return flatten(r.params) })
}

// inner returns a generator within a matrix or a merge.
func (g generator) inner(n *values.Node) generator {
	g.node = n
	g.depth++
	return g
}

// forSyntax returns parameters as the set's templates read them.
func (s set) forSyntax(params *rendered.Data) *rendered.Data {
	if s.usesGoTemplates() {
		return params
	}
	return flatten(params)
}

// flatten turns {a: {b: [x]}} into {a.b.0: x}.
func flatten(d *rendered.Data) *rendered.Data {
	flat := map[string]*rendered.Data{}
	var (
		add  func(prefix string, d *rendered.Data)
		open *values.Cause
	)
	add = func(prefix string, d *rendered.Data) {
		open = cmp.Or(open, d.WhyOpen())
		for key, entry := range d.All() {
			add(prefix+key+".", entry)
		}
		for i, item := range d.Items() {
			add(prefix+strconv.Itoa(i)+".", item)
		}
		if !d.IsMap() && !values.TypeOf(d.Node.Value).Collection() && prefix != "" {
			flat[strings.TrimSuffix(prefix, ".")] = d
		}
	}
	if add("", d); open != nil {
		return rendered.Join(rendered.Unknown(open), rendered.Map(flat))
	}
	return rendered.Map(flat)
}

// withValues adds the values of a generator to each row. They are templates, which read the row's other parameters.
func (g generator) withValues(settings *values.Node, rows []row) []row {
	n := settings.Child("values")
	if !tool.Is(n, values.Object) {
		return rows
	}
	for i, r := range rows {
		own := rendered.FromLayer(g.scope(rendered.Join(g.outer, r.params)).Strings(g.doc).Map(n, "values"))
		rows[i].params = rendered.Join(r.params, g.forSyntax(rendered.Map(map[string]*rendered.Data{"values": own})))
	}
	return rows
}

func (g generator) list(settings *values.Node) (rows []row) {
	add := func(doc *rendered.Doc, list *values.Node) {
		if !tool.Is(list, values.Array) {
			if cause := cmp.Or(doc.WhyUnknown(list.Text), doc.WhyIncomplete(list)); cause != nil {
				rows = append(rows, g.unknown(cause)...)
			}
			return
		}
		layer := doc.Trace(doc.Inline(list, "elements"), list)
		for _, element := range rendered.FromNode(layer, layer.Root).Items() {
			if cause := element.Cause(); cause != nil {
				rows = append(rows, g.unknown(cause)...)
			} else if element.IsMap() {
				rows = append(rows, row{params: g.forSyntax(element), label: fmt.Sprint("element ", len(rows)+1)})
			}
		}
		if len(layer.Gaps) > 0 {
			for i := range rows {
				rows[i].params = rendered.Join(rendered.Unknown(layer.Gaps[0].Cause), rows[i].params)
			}
			rows = append(rows, g.unknown(layer.Gaps[0].Cause)...)
		}
	}
	if list := settings.Child("elements"); list != nil {
		g.reportNonStrings(list)
		add(g.doc, list)
	}
	if text := settings.Child("elementsYaml"); tool.Is(text, values.String) {
		doc := g.doc.Embedded(text)
		add(doc, doc.Root())
	}
	return rows
}

// reportNonStrings reports the numbers and booleans of list elements, on which the older syntax fails.
func (g generator) reportNonStrings(list *values.Node) {
	if _, known := g.spec.Lookup("goTemplate"); g.usesGoTemplates() || g.hidden != nil || !known {
		return
	}
	for n := range list.All() {
		isParameter := n.Parent.Parent == list || (n.Parent.Step == "values" && n.Parent.Parent.Parent == list)
		if !isParameter || !isBooleanOrNumber(n) {
			continue
		}
		found := finding.Finding{
			Code: finding.HostSyntax, Severity: finding.Error, Span: g.doc.Span(n),
			Message: "without goTemplate, Argo CD takes only strings in a list element, and refuses this: put it in quotes",
		}
		tool.Suggest(&found, finding.Suggestion{Title: "Quote the value", SameValue: true}, func() (source.Edits, error) {
			return g.doc.Edits(n.Parent, values.SetTo(values.Path{n.Step}, n.Text))
		})
		g.Report(found)
	}
}

// matrix returns each row of the first generator with each of the second, which may read the first's parameters.
func (g generator) matrix(generators []*values.Node) (rows []row) {
	if len(generators) != 2 {
		return g.unknown(tool.WrongShape)
	}
	for _, first := range g.inner(generators[0]).rows() {
		second := g.inner(generators[1])
		second.outer = rendered.Join(g.outer, first.params)
		second.doc = g.scope(second.outer).Strings(g.doc)
		for _, other := range second.rows() {
			both := other.with(first)
			both.label = joinLabels(first.label, other.label)
			if rows = append(rows, both); len(rows) > maxRows {
				return rows
			}
		}
	}
	return rows
}

// merge returns the rows of the first generator, each with those of the others that have the same merge keys.
// Where that cannot be told, it returns both the row as it is and the merged one.
func (g generator) merge(settings *values.Node) []row {
	generators, keys := tool.Items(settings, "generators"), tool.Items(settings, "mergeKeys")
	if len(generators) < 2 || len(keys) == 0 {
		return g.unknown(tool.WrongShape)
	}
	keyOf := func(r row) (key string, known bool) {
		for _, name := range keys {
			value := r.params.At(name.Text)
			if value.Cause() != nil {
				return "", false
			}
			key += fmt.Sprintf("%#v ", value.Value())
		}
		return key, true
	}
	rows := g.inner(generators[0]).rows()
	for _, n := range generators[1:] {
		var unknown, merged []row
		all, byKey := g.inner(n).rows(), map[string]row{}
		for _, r := range all {
			if key, known := keyOf(r); known {
				byKey[key] = r
			} else {
				unknown = append(unknown, r)
			}
		}
		for _, r := range rows {
			key, known := keyOf(r)
			possible := unknown
			if match, found := byKey[key]; found {
				label := r.label
				r = r.with(match)
				r.label, possible = label, nil
			} else if !known {
				possible = all
			}
			r.mayNotExist = r.mayNotExist || len(possible) > 0
			merged = append(merged, r)
			for _, other := range possible[:min(len(possible), max(maxRows-len(merged)+1, 0))] {
				merged = append(merged, r.with(other))
			}
		}
		rows = merged[:min(len(merged), maxRows+1)]
	}
	return rows
}
