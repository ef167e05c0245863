package yamldoc

import (
	"slices"
	"sort"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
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
	exampleKey   = lazyregexp.New(`^(?:- +)?(?:[a-z_][\w./-]*|[A-Z][A-Z\d]*_[A-Z\d_]+|"[^"]+"):(?: +(.*))?$`)
	exampleItem  = lazyregexp.New(`^- +(?:\S+|["'{].*)$`)
	proseKey     = lazyregexp.New(`^(refs?|see|note|e\.?g\.?|i\.?e\.?|examples?|default|defaults|docs?|todo|usage|options|values|source|valuesls|yaml-language-server|renovate):`)
	exampleValue = lazyregexp.New(`^(\S*|["'\[{].*|\S+ +#.*|#.*)$`)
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
		// "##" below "#" is a comment within the example.
		isInnerComment := strings.HasPrefix(d.comments[i].Text, "#") && !strings.HasPrefix(head.Text, "#")
		if line == "" || isInnerComment {
			continue
		}
		if !continuesExample(line, inner, opensList) {
			break
		}
		body, ex.next = append(body, spaces(inner)+line), i+1
	}
	if yaml := strings.Join(body, "\n") + "\n"; findIndicator(yaml, '&', 0) < 0 {
		ex.value, _ = helmRead(yaml)
	}
	return ex, ex.value != nil || len(body) > 1
}

// continuesExample reports whether a line, indented so far from an example's key, is part of
// the example. In the key's own column that holds for its list, and for a closing bracket:
//
//	# hosts:
//	# - a.example.com
func continuesExample(line string, indent int, opensList bool) bool {
	if indent != 0 {
		return indent > 0
	}
	isItem := opensList && strings.HasPrefix(line, "- ")
	return isItem || strings.Trim(line, "]}") == ""
}

// readExamples finds the commented-out YAML, and the keys that only it has.
func (d *docReader) readExamples() {
	d.code, d.blocks = map[int]bool{}, d.commentBlocks()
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
		if words == "@schema" { // opens and closes a block
			inSchema = !inSchema
		}
		ex, ok := example{}, false
		if !inSchema {
			ex, ok = d.exampleAt(i)
		}
		// Below prose, a list of words is more prose:
		//
		//	# Choose one of:
		//	# - fast
		_, isList := ex.value.([]any)
		isProseList := isList && !strings.Contains(words, ": ") && len(above) > 0
		if !ok || isProseList {
			above, d.proseSeen = append(above, words), true
			continue
		}
		for _, comment := range d.comments[ex.first:ex.next] {
			d.code[comment.Range.Start] = true
		}
		d.record(ex, entriesAround(keys, d.comments[i].Range.Start), above)
		above, i = nil, ex.next-1
	}
}

// adjacentEntries are the entries written before and after a comment. Either may be nil.
type adjacentEntries struct{ previous, next *values.Node }

func entriesAround(keys []*values.Node, offset int) (s adjacentEntries) {
	i := sort.Search(len(keys), func(k int) bool { return keys[k].KeyRange.Start > offset })
	if i > 0 {
		s.previous = keys[i-1]
	}
	if i < len(keys) {
		s.next = keys[i]
	}
	return s
}

// record adds the keys of an example to Commented, if it is clear which map they belong to.
func (d *docReader) record(ex example, around adjacentEntries, above []string) {
	table, _ := ex.value.(values.Map)
	for key, value := range table {
		owner := d.ownerOf(ex, key, around, above)
		if owner == nil || owner.Path().InList() {
			continue
		}
		path := owner.Path().Child(key)
		if missing, ok := keysMissingFrom(value, owner.Child(key)); ok {
			if _, known := values.Get(d.Commented, path); !known || hasMembers(missing) {
				mergeAt(d.Commented, path, missing)
			}
		}
		if doc := prose(key, above); doc != "" && owner.Child(key) == nil && d.ByPath[path.String()] == "" {
			d.ByPath[path.String()] = doc
		}
	}
}

// ownerOf returns the map that a commented-out key would join, or nil.
func (d *docReader) ownerOf(ex example, key string, around adjacentEntries, above []string) *values.Node {
	previous, next := around.previous, around.next
	keyColumn := func(n *values.Node) int { return column(d.text, n.KeyRange.Start) }
	at := ex.hash + max(ex.column-ex.hash-1, 0) // where the key would be, without "# "
	attached := next != nil && d.blocks[ex.first].next == lineStart(d.text, next.KeyRange.Start)
	switch {
	case attached && next.Step == key:
		return next.Parent
	case previous != nil && previous.Step == key:
		return previous.Parent
	case attached && illustrates(above, key, next):
		return nil
	case previous == nil:
		return d.root
	case previous.Value == nil && at > keyColumn(previous):
		return previous
	case isMap(previous) && len(previous.Children) == 0:
		// "{}" is often followed by its content in the column of the key:
		//
		//	labels: {}
		//	# team: web
		followsInColumn := at == keyColumn(previous) && d.followsKey(ex, previous)
		if at > keyColumn(previous) || followsInColumn {
			return previous
		}
	}
	for n := previous; n.Parent != nil; n = n.Parent {
		oneSpaceOff := keyColumn(n) == ex.hash && at == ex.hash+1 // as in "#  key: 1"
		if isMap(n.Parent) && (keyColumn(n) == at || oneSpaceOff) {
			return n.Parent
		}
	}
	// The example stands between a key and its first entry.
	beforeFirstEntry := next != nil && next.Parent == previous && isMap(previous)
	if beforeFirstEntry && at == keyColumn(next) {
		return previous
	}
	return nil
}

// illustrates reports whether a commented-out key, under the given prose, is an example of what n may hold:
//
//	# Example:
//	# disk: ssd
//	nodeSelector: {}
func illustrates(above []string, key string, n *values.Node) bool {
	if slices.ContainsFunc(above, func(line string) bool { return exampleIntro.MatchString(line) || strings.HasSuffix(line, ":") }) {
		return true
	}
	return mentions(above, n.KeyText) && !mentions(above, key)
}

func mentions(lines []string, key string) bool {
	return strings.Contains(strings.ToLower(strings.Join(lines, "")), strings.ToLower(key))
}

// followsKey reports whether an example lies right below n, or below other examples that do.
func (d *docReader) followsKey(ex example, n *values.Node) bool {
	return nextLine(d.text, n.Range.End) == d.blocks[ex.first].first && !d.proseSeen
}

// commentBlock is a stretch of comment lines: the start of its first line, and of the line after it.
type commentBlock struct{ first, next int }

// commentBlocks returns the block of each comment.
func (p *parsedDoc) commentBlocks() []*commentBlock {
	blocks := make([]*commentBlock, len(p.comments))
	for i, comment := range p.comments {
		if i > 0 && p.adjacent(i) {
			blocks[i] = blocks[i-1]
		} else {
			blocks[i] = &commentBlock{first: lineStart(p.text, comment.Range.Start)}
		}
		blocks[i].next = nextLine(p.text, comment.Range.End)
	}
	return blocks
}

// keysMissingFrom returns the part of v that n, which may be nil, has no keys for.
func keysMissingFrom(v any, n *values.Node) (any, bool) {
	if n == nil {
		return v, true
	}
	table, _ := v.(values.Map)
	rest := values.Map{}
	for key, item := range table {
		if missing, ok := keysMissingFrom(item, n.Child(key)); ok && (n.Value == nil || isMap(n)) {
			rest[key] = missing
		}
	}
	return rest, len(rest) > 0
}

// mergeAt merges v into table at a path of keys, in place.
func mergeAt(table values.Map, path values.Path, v any) {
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
