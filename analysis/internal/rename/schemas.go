package rename

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A schemaWalk finds the subschemas that apply to the map that holds the key, and those that apply elsewhere.
type schemaWalk struct {
	schemaText
	seen           map[schemaVisit]bool
	holders        []*values.Node
	elsewhere      map[*values.Node]bool
	unfollowedNear *values.Node // a reference to another file that may name the key
}

type schemaVisit struct {
	node  *values.Node
	paths string
}

// visit walks a subschema, below which the key lies at the given paths.
func (w *schemaWalk) visit(n *values.Node, paths patterns) {
	visit := schemaVisit{n, fmt.Sprint(paths)}
	if w.seen[visit] {
		return
	}
	w.seen[visit] = true
	if slices.ContainsFunc(paths, func(path values.Path) bool { return len(path) == 1 }) {
		w.holders = append(w.holders, n)
	} else {
		w.elsewhere[n] = true
	}
	if reference := n.Child("$ref"); reference != nil && len(paths) > 0 && w.follow(reference.Text) == nil {
		w.unfollowedNear = reference
	}
	for _, sub := range w.subschemas(n) {
		if !sub.open {
			w.visit(sub.node, paths.below(sub.step))
			continue
		}
		var forEvery, forSome patterns
		for _, path := range paths {
			isListed := sub.node.Step == "additionalProperties" && n.Child("properties").Child(path[0]) != nil
			switch {
			case len(path) == 1, isListed:
			case path[0] == tmplindex.Any:
				forEvery = append(forEvery, path[1:])
			default:
				forSome = append(forSome, path[1:])
			}
		}
		w.visit(sub.node, forEvery)
		w.visit(sub.node, slices.Concat(forEvery, forSome))
	}
}

func (p *plan) addSchemas(u use) error {
	for _, s := range u.Schemas() {
		paths := u.paths.below(s.Part.Prefix)
		switch {
		case len(paths) == 0:
		case s.Err != nil:
			return s.Err
		case s.Path == "":
			if slices.ContainsFunc(paths, func(path values.Path) bool { return s.Describe(path).Named }) {
				return fmt.Errorf("the key is a setting of the application in %s", s.Part.Helm.Name())
			}
		default:
			if err := p.addSchema(s.Path, paths); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *plan) addSchema(file string, paths patterns) error {
	text, err := p.Text(file)
	if err != nil {
		return err
	}
	parsed := p.parse(file, text)
	if parsed.Err != nil {
		return fmt.Errorf("%s cannot be edited: %s", filepath.Base(file), parsed.Err.Message)
	}
	where := func(at source.Range) string { return p.where(source.Span{File: file, Range: at}) }
	w := schemaWalk{schemaText: schemaText{parsed.Documents[0].Root}, seen: map[schemaVisit]bool{}, elsewhere: map[*values.Node]bool{}}
	if w.visit(w.root, paths); w.unfollowedNear != nil {
		return fmt.Errorf("%s refers to another schema, which may name the key", where(w.unfollowedNear.Range))
	}
	var renamed []schemaName
	for _, holder := range w.holders {
		if rule := p.ruleOnNames(holder); rule != nil {
			return fmt.Errorf("%s has a rule on the names of keys, which may treat the new one differently", where(rule.KeyRange))
		}
		for _, name := range namesIn(holder) {
			switch {
			case name.key == p.name:
				return p.taken(paths[0].Parent().Child(p.name), where(name.at))
			case name.key != p.old:
			case w.elsewhere[holder]:
				return fmt.Errorf("%s also describes other keys, which would keep their name", where(name.at))
			default:
				renamed = append(renamed, name)
			}
		}
	}
	for _, at := range w.rangesOf(renamed, text) {
		p.chartFiles[p.resolve(file)] = true
		if err := p.respell(source.Span{File: file, Range: at}); err != nil {
			return err
		}
	}
	return nil
}

// ruleOnNames returns the keyword of a schema that may tell the old name from the new one, or nil.
func (p *plan) ruleOnNames(n *values.Node) *values.Node {
	for _, entry := range itemsOf(n.Child("patternProperties")) {
		if pattern, err := regexp.Compile(entry.KeyText); err != nil || pattern.MatchString(p.old) != pattern.MatchString(p.name) {
			return entry
		}
	}
	return n.Child("propertyNames")
}

// rangesOf returns where the names are written, and where a reference leads through one of them.
func (s schemaText) rangesOf(names []schemaName, text []byte) (ranges []source.Range) {
	for _, name := range names {
		ranges = append(ranges, name.at)
	}
	for n := range s.root.All() {
		if n.Step != "$ref" || len(names) == 0 {
			continue
		}
		steps, start := strings.Split(string(text[n.Range.Start:n.Range.End]), "/"), n.Range.Start
		for i, through := range s.follow(n.Text) {
			if i >= len(steps) {
				break
			}
			if slices.ContainsFunc(names, func(name schemaName) bool { return name.node == through }) {
				ranges = append(ranges, source.Range{Start: start, End: start + len(steps[i])})
			}
			start += len(steps[i]) + len("/")
		}
	}
	return ranges
}
