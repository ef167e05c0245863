package nested

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// origins says which of the parent's values the nodes of its output are. Nodes are told by their range in the output.
type origins struct {
	// values holds the nodes that are a value of the parent. A map may be merged from several, of which this is the deepest.
	values map[source.Range]values.Path
	// keys holds the keys that are those of their value in the parent too.
	keys map[source.Range]values.Path
	// scalars holds those that are made from one value, as charts/{{ .name }} is, in the order of the output.
	scalars []scalar
	// elsewhere holds the paths that also reach an object which declares no release, or that a child has its own value for.
	elsewhere map[string]bool
}

type scalar struct {
	source.Range
	from values.Path
}

// comparer walks the output beside the one with markers.
type comparer struct {
	*origins
	parent values.Map
	paths  []values.Path // by the number of their marker
}

func compare(out *output, actual, marked *yamldoc.File, paths []values.Path) *origins {
	c := comparer{
		origins: &origins{values: map[source.Range]values.Path{}, keys: map[source.Range]values.Path{}, elsewhere: map[string]bool{}},
		parent:  out.values, paths: paths,
	}
	text := embedded.Whole("", out.text)
	for i, d := range actual.Documents {
		twin := marked.Documents[i].Root
		c.walk(text, d.Root, twin)
		if !deploy.DeclaresReleases(out.text[d.Root.Range.Start:d.Root.Range.End]) {
			c.addElsewhere(twin)
		}
	}
	slices.SortFunc(c.scalars, func(a, b scalar) int { return a.Start - b.Start })
	return c.origins
}

func (c comparer) addElsewhere(marked *values.Node) {
	for _, path := range markedPaths(fmt.Sprint(marked.Value), c.paths) {
		for ; len(path) > 0; path = path.Parent() {
			c.elsewhere[path.String()] = true
		}
	}
}

// walk records the origins at and below n, and returns that of n, or nil. twin is the node in its place among the markers.
func (c comparer) walk(text *embedded.Text, n, twin *values.Node) (origin values.Path) {
	if twin == nil {
		return nil
	}
	for _, replaced := range twin.Replaced {
		c.addElsewhere(replaced)
	}
	if len(n.Children) > 0 {
		origin = c.collection(text, n, twin)
	} else {
		origin = c.scalar(text, n, twin)
	}
	if origin != nil {
		c.values[text.Range(n.Range)] = origin
	}
	return origin
}

func (c comparer) scalar(text *embedded.Text, n, twin *values.Node) values.Path {
	marked, _ := twin.Value.(string)
	from := markedPaths(marked, c.paths)
	if len(from) == 0 {
		return nil
	}
	isMarker := strings.TrimSpace(marked) == trace.NumberedMarker(trace.MarkerNumbers(marked)[0])
	if !isMarker && c.walksInto(text, n, marked) {
		return nil
	}
	if len(from) == 1 {
		c.scalars = append(c.scalars, scalar{text.Range(n.Range), from[0]})
	}
	// A value that comes out as another, as "1.10" does without quotes, is the template's doing.
	if value, _ := values.Get(c.parent, from[0]); isMarker && (values.IsUnknown(value) || values.Equal(value, n.Value)) {
		return from[0]
	}
	return nil
}

// walksInto walks a string that holds a map in YAML, as Argo CD's helm.values does, and reports whether it is one.
func (c comparer) walksInto(text *embedded.Text, n *values.Node, marked string) bool {
	if !strings.Contains(marked, ":") {
		return false
	}
	inner := text.Scalar(n)
	root := yamldoc.Skim(inner.Bytes).Documents[0].Root
	if len(root.Children) == 0 {
		return false
	}
	c.walk(inner, root, yamldoc.Skim([]byte(marked)).Documents[0].Root)
	return true
}

// collection takes a map or list for the one that its entries come from.
func (c comparer) collection(text *embedded.Text, n, twin *values.Node) values.Path {
	var (
		sources  []values.Path
		untraced []*values.Node
	)
	for _, entry := range n.Children {
		from := c.walk(text, entry, twin.Child(entry.Step))
		switch {
		case from == nil:
			untraced = append(untraced, entry)
		case len(from) > 0 && from[len(from)-1] == entry.Step:
			c.addKey(text, entry, from)
			if !slices.ContainsFunc(sources, from.Parent().Equal) {
				sources = append(sources, from.Parent())
			}
		}
	}
	if len(sources) == 0 {
		return nil
	}
	// What is set for one app is laid over what is set for all, and lies deeper.
	slices.SortStableFunc(sources, func(a, b values.Path) int { return len(b) - len(a) })
	for _, entry := range untraced {
		c.findAmong(text, entry, sources)
	}
	if list, _ := values.Get(c.parent, sources[0]); values.TypeOf(n.Value) == values.Array && !sameLength(list, n) {
		return nil
	}
	return sources[0]
}

func sameLength(list any, n *values.Node) bool {
	items, _ := list.([]any)
	return len(items) == len(n.Children)
}

// findAmong looks for an entry that had no marker, such as null or false, in the maps that its neighbours come from.
func (c comparer) findAmong(text *embedded.Text, entry *values.Node, sources []values.Path) {
	for _, from := range sources {
		from = from.Child(entry.Step)
		if value, ok := values.Get(c.parent, from); !ok || !values.Equal(value, entry.Value) {
			continue
		}
		c.values[text.Range(entry.Range)] = from
		c.addKey(text, entry, from)
		for _, inner := range entry.Children {
			c.findAmong(text, inner, []values.Path{from})
		}
		return
	}
}

func (c comparer) addKey(text *embedded.Text, entry *values.Node, from values.Path) {
	if !entry.KeyRange.Empty() {
		c.keys[text.Range(entry.KeyRange)] = from
	}
}

// scalarAround returns the scalar that holds a range, if it is made from one value.
func (o *origins) scalarAround(r source.Range) (scalar, bool) {
	after, _ := slices.BinarySearchFunc(o.scalars, r.Start+1, func(s scalar, offset int) int { return s.Start - offset })
	if after == 0 || o.scalars[after-1].End < r.End {
		return scalar{}, false
	}
	return o.scalars[after-1], true
}
