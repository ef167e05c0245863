package yamldoc

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// example is a commented-out entry.
type example struct {
	first, next int // its comments are comments[first:next]
	value       any
	// The columns of its "#", and of its key as it stands.
	hash, column int
}

var (
	// A key in prose starts with a capital, as in "Note:".
	exampleKey   = regexp.MustCompile(`^(?:- +)?(?:[a-z_][\w./-]*|[A-Z][A-Z\d]*_[A-Z\d_]+|"[^"]+"):(?: +(.*))?$`)
	exampleItem  = regexp.MustCompile(`^- +(?:\S+|["'{].*)$`)
	proseKey     = regexp.MustCompile(`^(refs?|see|note|e\.?g\.?|i\.?e\.?|examples?|default|defaults|docs?|todo|usage|options|values|source|valuesls|yaml-language-server|renovate):`)
	exampleValue = regexp.MustCompile(`^(\S*|["'\[{].*|\S+ +#.*|#.*)$`)
)

// uncomment returns the text of a comment line without its "#", and how far that is indented.
func uncomment(c Comment) (text string, indent int) {
	line := strings.TrimRight(strings.TrimLeft(c.Text, "#"), blanks)
	text = strings.TrimLeft(line, " ")
	return text, len(line) - len(text)
}

func startsExample(text string) bool {
	match := exampleKey.FindStringSubmatch(text)
	if match == nil {
		return exampleItem.MatchString(text)
	}
	return exampleValue.MatchString(match[1]) && !proseKey.MatchString(text)
}

// exampleAt reads the commented-out entry that starts at comments[first].
func (d *docReader) exampleAt(first int) (example, bool) {
	head := d.comments[first]
	text, indent := uncomment(head)
	if !head.OwnLine || !startsExample(text) {
		return example{}, false
	}
	hash := column(d.text, head.Range.Start)
	ex := example{first: first, next: first + 1, hash: hash, column: hash + indent}
	body, opensList := []string{text}, strings.HasSuffix(text, ":") && text[0] != '-'
	for i := first + 1; i < len(d.comments) && d.adjacent(i); i++ {
		line, inner := uncomment(d.comments[i])
		inner += column(d.text, d.comments[i].Range.Start) - ex.column
		if line == "" || strings.HasPrefix(d.comments[i].Text, "#") && !strings.HasPrefix(head.Text, "#") {
			continue // a comment within the example
		}
		if inner < 0 || inner == 0 && (!opensList || !strings.HasPrefix(line, "- ")) && strings.Trim(line, "]}") != "" {
			break
		}
		body, ex.next = append(body, spaces(inner)+line), i+1
	}
	if yaml := strings.Join(body, "\n") + "\n"; findIndicator(yaml, '&', 0) < 0 {
		ex.value, _ = helmRead(yaml)
	}
	return ex, ex.value != nil || len(body) > 1
}

// readExamples finds the commented-out YAML, and the keys that only it has.
func (d *docReader) readExamples() {
	d.code, d.runs = map[int]bool{}, d.commentRuns()
	var keys []*values.Node
	for n := range d.root.All() {
		if n.Origin == nil && !n.Merged {
			keys = append(keys, n)
		}
	}
	var (
		above    []string // the prose since the last example
		inSchema bool
	)
	for i := 0; i < len(d.comments); i++ {
		words := commentWords(d.comments[i].Text)
		if i > 0 && !d.adjacent(i) {
			above, inSchema, d.proseSeen = nil, false, false
		}
		inSchema = inSchema != (words == "@schema")
		ex, ok := example{}, false
		if !inSchema {
			ex, ok = d.exampleAt(i)
		}
		// A list of words is prose, unless it fills in a key.
		start := d.comments[i].Range.Start
		before := sort.Search(len(keys), func(k int) bool { return keys[k].KeyRange.Start > start })
		if _, isList := ex.value.([]any); !ok || isList && !strings.Contains(words, ": ") && len(above) > 0 {
			above, d.proseSeen = append(above, words), true
			continue
		}
		for _, comment := range d.comments[ex.first:ex.next] {
			d.code[comment.Range.Start] = true
		}
		d.record(ex, neighbourhood(keys, before), above)
		above, i = nil, ex.next-1
	}
}

// surroundings are the entries written before and after a comment. Either may be nil.
type surroundings struct{ previous, next *values.Node }

func neighbourhood(keys []*values.Node, i int) (s surroundings) {
	if i > 0 {
		s.previous = keys[i-1]
	}
	if i < len(keys) {
		s.next = keys[i]
	}
	return s
}

// record adds the keys of an example to Commented, if it is clear which map they belong to.
func (d *docReader) record(ex example, around surroundings, above []string) {
	table, _ := ex.value.(values.Map)
	for key, value := range table {
		owner := d.ownerOf(ex, key, around, above)
		if owner == nil || owner.Path().InList() {
			continue
		}
		path := owner.Path().Child(key)
		if missing, ok := without(value, owner.Child(key)); ok {
			if _, known := values.Get(d.Commented, path); !known || needsLines(missing) {
				store(d.Commented, path, missing)
			}
		}
		if doc := prose(key, above); doc != "" && owner.Child(key) == nil && d.ByPath[path.String()] == "" {
			d.ByPath[path.String()] = doc
		}
	}
}

// ownerOf returns the map that a commented-out key would join, or nil.
func (d *docReader) ownerOf(ex example, key string, around surroundings, above []string) *values.Node {
	previous, next := around.previous, around.next
	keyColumn := func(n *values.Node) int { return column(d.text, n.KeyRange.Start) }
	at := ex.hash + max(ex.column-ex.hash-1, 0) // where the key would be, without "# "
	attached := next != nil && d.runs[ex.first].next == lineStart(d.text, next.KeyRange.Start)
	switch {
	case attached && next.Step == key:
		return next.Parent
	case previous != nil && previous.Step == key:
		return previous.Parent
	case attached && illustrates(above, key, next):
		return nil
	case previous == nil:
		return d.root
	case previous.Value == nil || isMap(previous) && len(previous.Children) == 0:
		// "{}" is often followed by its content in the column of the key.
		follows := isMap(previous) && d.followsKey(ex, previous)
		if at > keyColumn(previous) || follows && at == keyColumn(previous) {
			return previous
		}
	}
	for n := previous; n.Parent != nil; n = n.Parent {
		if isMap(n.Parent) && (keyColumn(n) == at || keyColumn(n) == ex.hash && at == ex.hash+1) {
			return n.Parent
		}
	}
	if next != nil && next.Parent == previous && isMap(previous) && at == keyColumn(next) {
		return previous
	}
	return nil
}

// illustrates reports whether a commented-out key, under the given prose, is an example of what n may hold.
func illustrates(above []string, key string, n *values.Node) bool {
	if slices.ContainsFunc(above, func(line string) bool { return leadIn.MatchString(line) || strings.HasSuffix(line, ":") }) {
		return true
	}
	return mentions(above, n.KeyText) && !mentions(above, key)
}

func mentions(lines []string, key string) bool {
	return strings.Contains(strings.ToLower(strings.Join(lines, "")), strings.ToLower(key))
}

// followsKey reports whether an example lies right below n, or below other examples that do.
func (d *docReader) followsKey(ex example, n *values.Node) bool {
	return nextLine(d.text, n.Range.End) == d.runs[ex.first].first && !d.proseSeen
}

// run is a stretch of comment lines: the start of its first line, and of the line after it.
type run struct{ first, next int }

// commentRuns returns the run of each comment.
func (p *part) commentRuns() []*run {
	runs := make([]*run, len(p.comments))
	for i, comment := range p.comments {
		if i > 0 && p.adjacent(i) {
			runs[i] = runs[i-1]
		} else {
			runs[i] = &run{first: lineStart(p.text, comment.Range.Start)}
		}
		runs[i].next = nextLine(p.text, comment.Range.End)
	}
	return runs
}

// without returns the part of v that n, which may be nil, has no keys for.
func without(v any, n *values.Node) (any, bool) {
	if n == nil {
		return v, true
	}
	table, _ := v.(values.Map)
	rest := values.Map{}
	for key, item := range table {
		if missing, ok := without(item, n.Child(key)); ok && (n.Value == nil || isMap(n)) {
			rest[key] = missing
		}
	}
	return rest, len(rest) > 0
}

// store merges v into table at a path of keys, in place.
func store(table values.Map, path values.Path, v any) {
	for _, step := range path.Parent() {
		inner, ok := table[step.(string)].(values.Map)
		if !ok {
			inner = values.Map{}
			table[step.(string)] = inner
		}
		table = inner
	}
	table[path.Key()] = overlay(table[path.Key()], v)
}
