package schemagen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A key is a place outside lists that the defaults have or a template names.
type key struct {
	id       int
	path     values.Path
	def      any
	children []string
	// reads has its own, and those of the blocks around it that are taken whole.
	reads []tmplindex.Read
	use   tmplindex.Use // by its own reads
	words []string      // that templates compare it with
	// itemKeys are the keys that templates name in its items, and entryKeys those in entries of any name.
	itemKeys, entryKeys []string
}

// maxDepth ends the keys of a helper that calls itself.
const maxDepth = 12

// anyKey is a key that no chart has.
const anyKey = "vlsanykey"

// listKeys returns the keys of a chart and its subcharts, sorted by path.
func listKeys(in *instance.Instance) (keys []*key) {
	index := in.Index()
	childrenOf := func(path values.Path) []string {
		def, _ := in.Default(path)
		table, isMap := def.(values.Map)
		if len(path) > maxDepth || (!isMap && values.Truthy(def)) {
			return nil
		}
		names := slices.AppendSeq(slices.Clone(index.Keys(path)), maps.Keys(table))
		slices.Sort(names)
		return slices.Compact(names)
	}
	var add func(path values.Path, children []string)
	add = func(parent values.Path, children []string) {
		for _, name := range children {
			path := parent.Child(name)
			if name == "global" && len(parent) > 0 && isChartRoot(in, parent) {
				continue // Helm fills it in from the top one
			}
			k := &key{
				id: len(keys), path: path, children: childrenOf(path), words: index.Choices(path),
				itemKeys: index.Keys(path.Child(0)), entryKeys: index.Keys(path.Child(anyKey)),
			}
			k.def, _ = in.Default(path)
			// A dump of all values, as for a checksum, says nothing about one of them.
			k.reads = slices.DeleteFunc(slices.Clone(index.Reads(path)), func(r tmplindex.Read) bool { return isChartRoot(in, r.Path) })
			for _, r := range k.reads {
				if k.owns(r) {
					k.use |= r.Use
				}
			}
			keys = append(keys, k)
			add(path, k.children)
		}
	}
	add(nil, childrenOf(nil))
	return keys
}

func isChartRoot(in *instance.Instance, path values.Path) bool {
	return slices.ContainsFunc(in.Chart.Parts, func(p *charts.Part) bool { return p.Prefix.Equal(path) })
}

func (k *key) owns(r tmplindex.Read) bool { return len(r.Path) == len(k.path) }

// liesInWholeBlock reports whether some template writes out a block around the key.
func (k *key) liesInWholeBlock() bool {
	return slices.ContainsFunc(k.reads, func(r tmplindex.Read) bool { return !k.owns(r) && r.Use&tmplindex.Encoded != 0 })
}

// goesThrough reports whether some template gives the value to a function whose name has one of the parts.
func (k *key) goesThrough(parts ...string) bool {
	return slices.ContainsFunc(k.reads, func(r tmplindex.Read) bool {
		return slices.ContainsFunc(r.Pipeline, func(function string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(function), part) })
		})
	})
}

// hasTypeTest reports whether a template may treat each type of the value in its own way.
func (k *key) hasTypeTest() bool { return k.goesThrough("kindis", "kindof", "typeis", "typeof") }

// isRewritten reports whether a template may turn a string that is not valid into one that is.
func (k *key) isRewritten() bool {
	return k.goesThrough("replace", "regex", "trim", "trunc", "substr", "split", "nospace", "lower", "upper", "title", "case")
}

// A template is a rendered file with what it reads.
type template struct {
	name string
	part *charts.Part
	// shown are the keys that are looked for in its output, and steering those that may decide what it prints.
	shown    []shownKey
	steering []*key
}

// A shownKey is a key with the reads by which one template may print it.
type shownKey struct {
	*key
	shows []tmplindex.Read
}

const (
	shownUses    = tmplindex.Printed | tmplindex.Encoded | tmplindex.Templated | tmplindex.Ranged
	steeringUses = tmplindex.Tested | tmplindex.Compared | tmplindex.Defaulted
)

// A key that more than manyTemplates print, such as the common labels, is looked for in only a few.
const manyTemplates, fewTemplates = 8, 3

// listTemplates returns the templates that may print some key, sorted by name.
func listTemplates(in *instance.Instance, keys []*key) []*template {
	byName := map[string]*template{}
	named := func(name string) *template {
		if byName[name] == nil {
			byName[name] = &template{name: name, part: partOf(in, name)}
		}
		return byName[name]
	}
	for _, k := range keys {
		shows, steers := map[string][]tmplindex.Read{}, map[string]bool{}
		for _, r := range k.reads {
			for _, name := range r.Roots {
				if r.Use&shownUses != 0 && strings.Contains(name, "/templates/") && !strings.HasSuffix(name, "NOTES.txt") {
					shows[name] = append(shows[name], r)
				}
				// What a helper does with a block that it gets as text is not known, so its switches may steer.
				isSteeringRead := k.owns(r) && (r.Use&steeringUses != 0 || r.Merged)
				steers[name] = steers[name] || isSteeringRead || k.path.Key() == switchKey
			}
		}
		for name, doesSteer := range steers {
			if doesSteer {
				named(name).steering = append(named(name).steering, k)
			}
		}
		for _, name := range likeliest(in, shows) {
			named(name).shown = append(named(name).shown, shownKey{k, shows[name]})
		}
	}
	templates := slices.SortedFunc(maps.Values(byName), func(a, b *template) int { return cmp.Compare(a.name, b.name) })
	return slices.DeleteFunc(templates, func(t *template) bool { return len(t.shown) == 0 })
}

// likeliest returns the templates that need the fewest switches changed to print a key.
func likeliest(in *instance.Instance, shows map[string][]tmplindex.Read) []string {
	unmet := map[string]int{}
	for name, reads := range shows {
		for _, guard := range reads[0].Guards {
			if def, _ := in.Default(guard.Path); !conditionOf(guard).holds(def) {
				unmet[name]++
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(shows), func(a, b string) int { return cmp.Or(unmet[a]-unmet[b], len(a)-len(b), cmp.Compare(a, b)) })
	if len(names) > manyTemplates {
		return names[:fewTemplates]
	}
	return names
}

func partOf(in *instance.Instance, file string) *charts.Part {
	for _, part := range slices.Backward(in.Chart.Parts) {
		if strings.HasPrefix(file, part.Name+"/") {
			return part
		}
	}
	return in.Chart.Parts[0]
}
