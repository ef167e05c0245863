package yamldoc

import (
	"errors"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

type (
	table = values.Map
	list  = []any
)

func set(path string, v any) values.Change { return values.SetTo(values.ParsePath(path), v) }
func remove(path string) values.Change     { return values.Removal(values.ParsePath(path)) }

func move(from, to string) values.Change {
	return values.MoveTo(values.ParsePath(from), values.ParsePath(to))
}

func mergeKey(path string) values.Change {
	return values.Change{Op: values.MergeDuplicates, Path: values.ParsePath(path)}
}

func edited(text, base string, changes ...values.Change) (string, error) {
	f := Parse([]byte(text))
	edits, err := f.Edits(f.Documents[0].Root.Find(values.ParsePath(base)), changes...)
	if err != nil {
		return "", err
	}
	out, err := source.Apply(f.Text, edits)
	return string(out), err
}

type editCase struct {
	name, text, want string
	changes          []values.Change
}

func edit(name, text, want string, changes ...values.Change) editCase {
	return editCase{name, text, want, changes}
}

// runEdits tries each case with every kind of line end, and with a byte order mark.
func runEdits(t *testing.T, cases ...editCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, form := range [][2]string{{"", "\n"}, {"", "\r\n"}, {"", "\r"}, {bom, "\n"}} {
				if form[1] != "\n" && !strings.Contains(c.text, "\n") {
					continue
				}
				convert := func(s string) string { return form[0] + strings.ReplaceAll(s, "\n", form[1]) }
				if got, err := edited(convert(c.text), "", c.changes...); err != nil || got != convert(c.want) {
					t.Fatalf("from %q\n got %q, %v\nwant %q", convert(c.text), got, err, convert(c.want))
				}
			}
		})
	}
}

func TestSetScalar(t *testing.T) {
	runEdits(t,
		edit("quote", "é: 1.10  # why\n", "é: \"1.10\"  # why\n", set("é", "1.10")),
		edit("prevailing quote", "a: 'x'\nb: 4", "a: 'x'\nb: '4'", set("b", "4")),
		edit("own quote", "a: 'x'\nb: \"y\"\nc: \"z\"\n", "a: 'w'\nb: \"y\"\nc: \"z\"\n", set("a", "w")),
		edit("plain stays plain", "a: 512MB\n", "a: 512M\n", set("a", "512M")),
		edit("unquote", "a:   \"0.5\"\n", "a:   0.5\n", set("a", 0.5)),
		edit("whole number", "a: 3.0\n", "a: 3\n", set("a", 3.0)),
		edit("large number", "a: 1\n", "a: 10000000\n", set("a", 1e7)),
		edit("spelling", "a: 755\n", "a: 0755\n", values.Change{Path: values.Keys("a"), Value: 493.0, Spelling: "0755"}),
		edit("empty", "a: # why\nb:\n", "a: 1 # why\nb: 2\n", set("a", 1.0), set("b", int64(2))),
		edit("anchor", "a: &x 4\nb: *x\n", "a: &x \"4\"\nb: *x\n", set("a", "4")),
		edit("through an alias", "a: &x 4\nb: *x\n", "a: &x 4\nb: \"4\"\n", set("b", "4")),
		edit("anchor and alias", "a: &x 4\nb: *x\n", "a: &x \"4\"\nb: *x\n", set("a", "4"), set("b", "4")),
		edit("into an aliased map", "a: &x {k: 1, j: 2}\nb: *x # why\n", "a: &x {k: 1, j: 2}\nb: # why\n  <<: *x\n  k: 3\n", set("b.k", 3.0)),
		edit("into an aliased item", "a: &x {k: 1}\nb:\n- *x\n", "a: &x {k: 1}\nb:\n- <<: *x\n  j: 3\n", set("b[0].j", 3.0)),
		edit("into an aliased list", "a: &x [0755, 1]\nb: *x\n", "a: &x [0755, 1]\nb:\n  - 0755\n  - 3\n", set("b[1]", 3.0)),
		edit("through a merge key", "a: &x\n  k: 1\nb:\n  <<: *x\n", "a: &x\n  k: 1\nb:\n  <<: *x\n  k: 2\n", set("b.k", 2.0)),
		edit("tag", "a: !!str 4\n", "a: 4\n", set("a", 4.0)),
		edit("tag and anchor", "a: !!str &x 4\n", "a: &x 4\n", set("a", 4.0)),
		edit("item", "a:\n- 1\n- 2\n", "a:\n- 1\n- \"2\"\n", set("a[1]", "2")),
		edit("flow", "a: {b: 1, c: [x]}\n", "a: {b: \"1,2\", c: [z]}\n", set("a.b", "1,2"), set("a.c[0]", "z")),
		edit("last duplicate", "a: 1\na: 2\n", "a: 1\na: 3\n", set("a", 3.0)),
		edit("on the next line", "a:\n  4\nb: 1\n", "a:\n  \"4\"\nb: 1\n", set("a", "4")),
		edit("same value", "a: \"x\"\n", "a: \"x\"\n", set("a", "x")),
	)
}

func TestSetShape(t *testing.T) {
	env := list{table{"name": "A", "value": "1"}}
	runEdits(t,
		edit("string to map", "a: | # why\n  k: 1\nb: 2\n", "a: # why\n  k: 1\nb: 2\n", set("a", table{"k": 1.0})),
		edit("map to string", "a: # why\n    k: 1\nb: 2\n", "a: | # why\n    k: 1\nb: 2\n", set("a", "k: 1\n")),
		edit("string at the very end", "a: 1", `a: "k: 1\n"`, set("a", "k: 1\n")),
		edit("map to list", "env:\n  A: 1\n", "env:\n  - name: A\n    value: \"1\"\n", set("env", env)),
		edit("list style", "l:\n- x\nenv: {}\n", "l:\n- x\nenv:\n- name: A\n  value: \"1\"\n", set("env", env)),
		edit("list to map", "env:\n- name: A\n  value: b\nz: 1", "env:\n  A: b\nz: 1", set("env", table{"A": "b"})),
		edit("map to null", "a: &x\n  b: 1\n", "a: &x null\n", set("a", nil)),
		edit("item to map", "- x\n- z\n", "- a: 1\n  b: 2\n- z\n", set("[0]", table{"a": 1.0, "b": 2.0})),
		edit("item to scalar", "l:\n- a: 1\n  b: 2\n", "l:\n- x\n", set("l[0]", "x")),
		edit("flow stays flow", "a: {b: 1}\n", "a: [1, x]\n", set("a", list{1.0, "x"})),
		edit("map keeps comments", "a:\n  # one\n  b: 1\n  c: 2\n", "a:\n  # one\n  b: 1\n  d: 3\n", set("a", table{"b": 1.0, "d": 3.0})),
	)
}

func TestSetNewKey(t *testing.T) {
	runEdits(t,
		edit("empty file", "", "a:\n  b: 1\n", set("a.b", 1.0)),
		edit("only comments", "---\n# hello\n", "---\n# hello\na: 1\n", set("a", 1.0)),
		edit("empty JSON", "{}\n", "{\"a\": {\"b\": \"x\"}}\n", set("a.b", "x")),
		edit("empty map", "a: {} # why\n", "a: # why\n  b: 1\n", set("a.b", 1.0)),
		edit("null parent", "a: ~\nz: 1\n", "a:\n  b: 1\nz: 1\n", set("a.b", 1.0)),
		edit("four spaces", "a:\n    b: 1\nz: 1", "a:\n    b: 1\n    c:\n        d: 2\nz: 1", set("a.c.d", 2.0)),
		edit("no final newline", "a: 1 # why", "a: 1 # why\n\"on\": x", set("on", "x")),
		edit("after nested comments", "a: {}\n  # b: 1\n\n# end\n", "a: {}\n  # b: 1\nc: 1\n\n# end\n", set("c", 1.0)),
		edit("before kept lines", "a: |+\n  x\n\n", "b: 1\na: |+\n  x\n\n", set("b", 1.0)),
		edit("in an item", "l:\n  - a: 1\n", "l:\n  - a: 1\n    b: 2\n", set("l[0].b", 2.0)),
		edit("new item", "l:\n  - a\n", "l:\n  - a\n  - null\n  - b\n", set("l[2]", "b")),
		edit("flow", "a: { b: 1 }\n", "a: { b: 1, c: 2 }\n", set("a.c", 2.0)),
		edit("flow lines", "a: [\n  x, # one\n]\n", "a: [\n  x, # one\n  z,\n]\n", set("a[1]", "z")),
		edit("JSON", "{\n\t\"a\": 1\n}\n", "{\n\t\"a\": \"x\",\n\t\"b\": null\n}\n", set("a", "x"), set("b", nil)),
		edit("beside a merge key", "a: &x {k: 1}\nb:\n  <<: *x\n", "a: &x {k: 1}\nb:\n  <<: *x\n  c: 2\n", set("b.c", 2.0)),
	)
}

func TestRemove(t *testing.T) {
	runEdits(t,
		edit("line", "a: 1\n# why\nb: 2 # two\nc: 3\n", "a: 1\n# why\n# two\nc: 3\n", remove("b")),
		edit("emptied parents", "a:\n  b:\n    c: 1\nd: 2\n", "d: 2\n", remove("a.b.c")),
		edit("comments of parents", "z: 1\na:\n  # b: 2\n  c: 1\n", "z: 1\n  # b: 2\n", remove("a.c")),
		edit("everything", "# top\na: 1\n", "# top\n", remove("a")),
		edit("no final newline", "a: 1\nb: 2", "a: 1", remove("b")),
		edit("many", "a:\n  # why\n  b: 1\n  c: 2\nd: 3\ne: 4\nf: 5", "  # why\ne: 4", remove("a.b"), remove("a.c"), remove("d"), remove("f")),
		edit("missing", "a: 1\n", "a: 1\n", remove("b.c")),
		edit("after a dash", "l:\n- a: 1\n  b: 2\n", "l:\n- b: 2\n", remove("l[0].a")),
		edit("indexes stay", "l:\n- a\n- b\n- c\n", "l:\n- z\n", remove("l[0]"), set("l[1]", "z"), remove("l[2]")),
		edit("whole list", "l: [a, b]\nz: 1\n", "z: 1\n", remove("l[0]"), remove("l[1]")),
		edit("duplicates", "a: 1\nb: 2\na: 3\n", "b: 2\n", remove("a")),
		edit("alias", "a: &x 1\nb: *x\n", "a: &x 1\n", remove("b")),
		edit("all that an alias holds", "a: &x\n- 1\nz: 1\nb: *x\n", "a: &x\n- 1\nz: 1\n", remove("b[0]")),
		edit("through an alias", "a: &x\n  j: 1\n  k: 2\nb: *x\n", "a: &x\n  j: 1\n  k: 2\nb:\n  j: 1\n", remove("b.k")),
		edit("flow", "a: {b: 1, c: 2, d: 3}\n", "a: {c: 2}\n", remove("a.b"), remove("a.d")),
		edit("JSON", "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"a\": 1\n}\n", remove("b")),
		edit("all of JSON", "{\"a\": 1}", "{}", remove("a")),
		edit("and set", "a: # why\n  b: 1\nz: 1\n", "a: # why\n  c: 2\nz: 1\n", remove("a.b"), set("a.c", 2.0)),
	)
}

func TestMove(t *testing.T) {
	runEdits(t,
		edit("rename", "a:\n  tga: 1.10 # why\n", "a:\n  tag: 1.10 # why\n", move("a.tga", "a.tag")),
		edit("typed key", "y: 1\n", "\"y\": 1\n", move("true", "y")),
		edit("quoted key", "'a': 1\n", "'b': 1\n", move("a", "b")),
		edit("JSON", `{"a": 1.10, "c": {"d": 1}}`, `{"c": {"d": 1, "b": 1.10}}`, move("a", "c.b")),
		edit("deeper", "a:\n  k: 1\n# why\nb: # beside\n  c: 010\n  d: |\n    x\n",
			"a:\n  k: 1\n  # why\n  b: # beside\n    c: 010\n    d: |\n      x\n", move("b", "a.b")),
		edit("shallower", "a:\n  k: 1\n  b: 'x'\nz: 1\n", "a:\n  k: 1\nb: 'x'\nz: 1\n", move("a.b", "b")),
		edit("dotted key", "a.b: 1 # why\nz: 1\n", "a:\n  b: 1 # why\nz: 1\n", move(`a\.b`, "a.b")),
		edit("into a map", "a:\n  x: 1\n  k: 1\nb:\n  # why\n  k: 2\n  z: 3\n", "a:\n  x: 1\n  # why\n  k: 2\n  z: 3\n", move("b", "a")),
		edit("below itself", "a: # why\n  k: 1\n", "a: # why\n  b:\n    k: 1\n", move("a", "a.b")),
		edit("above itself", "a:\n  a:\n    k: 1 # why\n", "a:\n  k: 1 # why\n", move("a.a", "a")),
		edit("above, with siblings", "a:\n  j: 1\n  b:\n    k: 1\n", "a:\n  j: 1\n  k: 1\n", move("a.b", "a")),
		edit("to the root", "app:\n  a: 1\n  b: 2\n", "a: 1\nb: 2\n", move("app", "")),
		edit("the file's heading stays", "# top\na: 1\nb:\n  c: 1\n", "# top\nb:\n  c: 1\n  a: 1\n", move("a", "b.a")),
		edit("anchor", "a: &x 1\nb:\n  c: 1\nd: *x\n", "b:\n  c: 1\n  a: &x 1\nd: *x\n", move("a", "b.a")),
		edit("alias", "a: &x 1\nb: *x\n", "a: &x 1\nc:\n  b: *x\n", move("b", "c.b")),
		edit("through a merge key", "a: &x {k: 1, j: 2}\nb:\n  <<: *x\n", "a: &x {k: 1, j: 2}\nb:\n  m: 1\n  j: 2\n", move("b.k", "b.m")),
		edit("item to another list", "a:\n  # one\n  - k: 1 # two\n    # three\n    j: 1.10\n  - z\n",
			"a:\n  - z\nb:\n  # one\n  - k: 1 # two\n    # three\n    j: 1.10\n", move("a[0]", "b[0]")),
		edit("block to flow", "a: {k: 1}\nb:\n  - x\n", "a: {k: 1, b: [x]}\n", move("b", "a.b")),
		edit("over a scalar", "a: 1\nb: 2\n", "a: 2\n", move("b", "a")),
	)
}

func TestMerge(t *testing.T) {
	documents := values.Change{Op: values.MergeDocuments}
	runEdits(t,
		edit("duplicates", "a:\n  x: 1\n  k: 1\nz: 1\na:\n  k: 2\na:\n  # why\n  m: 3\n", "a:\n  x: 1\n  k: 2\n  # why\n  m: 3\nz: 1\n", mergeKey("a")),
		edit("scalars", "m:\n  a: 1\n  a: 2\n", "m:\n  a: 2\n", mergeKey("m.a")),
		edit("flow", "{a: {x: 1}, a: {z: 2}}", "{a: {x: 1, z: 2}}", mergeKey("a")),
		edit("documents", "---\na:\n  x: 1\n---\n# why\nb: 2\na:\n  z: 2\n...\n---\nc: 3\n", "---\na:\n  x: 1\n  z: 2\n# why\nb: 2\nc: 3\n", documents),
		edit("empty first document", "---\n---\na: 1\n", "---\na: 1\n", documents),
		edit("flow document", "a: 1\n--- {b: 2}\n", "a: 1\nb: 2\n", documents),
	)
}

func TestCommentsStay(t *testing.T) {
	runEdits(t,
		edit("in a replaced map", "env:\n  # one\n  A: b # two\nz: 1\n", "env:\n  # one\n  # two\n  - x\nz: 1\n", set("env", list{"x"})),
		edit("in a replaced list", "z: 1\na:\n- x # one\n", "z: 1\n# one\na: 1\n", set("a", 1.0)),
		edit("in brackets", "a: [\n  x, # one\n  y # two\n]\n", "# one\n# two\na: 1\n", set("a", 1.0)),
		edit("of a flow item", "a: [\n  x, # one\n  z\n]\n", "a: [\n  # one\n  z\n]\n", remove("a[0]")),
		edit("at the very end", "a: 1\nb: 2 # two", "a: 1\n# two", remove("b")),
		edit("below a block scalar", "a:\n  s: |\n    x\nb:\n    k: 1 # one\nc: 1\n", "a:\n  s: |\n    x\n# one\nc: 1\n", remove("b")),
	)
}

func TestAnchorsOutsideBase(t *testing.T) {
	if got, err := edited("max: &x 3\nv:\n  a: *x\n", "v", set("a", "3")); err != nil || got != "max: &x 3\nv:\n  a: \"3\"\n" {
		t.Errorf("an alias: got %q, %v", got, err)
	}
	if got, err := edited("all: &x {a: 3}\nv: *x\n", "v", remove("a")); err != nil || got != "all: &x {a: 3}\nv: {}\n" {
		t.Errorf("base as an alias: got %q, %v", got, err)
	}
	for _, text := range []string{"v:\n  a: &x 3\nmax: *x\n", "v: &x\n  a: 3\nother:\n  <<: *x\n"} {
		if got, err := edited(text, "v", set("a", "3")); !errors.Is(err, ErrSharedAnchor) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestEditsBelowBase(t *testing.T) {
	for _, c := range []editCase{
		edit("null", "spec:\n  values:\n  z: 1\n", "spec:\n  values:\n    a: 1\n  z: 1\n", set("a", 1.0)),
		edit("stays", "spec:\n  values:\n    a:\n      b: 1\n", "spec:\n  values: {}\n", remove("a.b")),
	} {
		if got, err := edited(c.text, "spec.values", c.changes...); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v, want %q", c.name, got, err, c.want)
		}
	}
}

func TestEditsInLaterDocument(t *testing.T) {
	f := Parse([]byte("a: 1\n---\na: 1\n"))
	edits, err := f.Edits(f.Documents[1].Root, set("a", 2.0))
	if err != nil || len(edits) != 1 || edits[0] != replace(12, 13, "2") {
		t.Errorf("got %v, %v", edits, err)
	}
}

func TestEditsRefused(t *testing.T) {
	for _, c := range []editCase{
		edit("orphan", "a: &x 1\nb: *x\n", "anchor", remove("a")),
		edit("orphan falls to an older anchor", "o: &x 0\na: &x 1\nb: *x\n", "anchor", remove("a")),
		edit("orphan inside", "a:\n  k: &x 1\nb: *x\n", "anchor", set("a", 1.0)),
		edit("merge key", "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n  j: 1\n", "come back", remove("b.k")),
		edit("duplicate", "y: 1\non: 2\n", "more than once", move("true", "on")),
		edit("many documents", strings.Repeat("---\na: 1\n", maxMerges+1), "no more than", values.Change{Op: values.MergeDocuments}),
		edit("many duplicates", strings.Repeat("a: 1\n", maxMerges+1), "no more than", mergeKey("a")),
		edit("broken", "a: [\n", "valid", set("b", 1.0)),
		edit("wrong spelling", "a: 1\n", "other values", values.Change{Path: values.Keys("a"), Value: 755.0, Spelling: "0755"}),
	} {
		if got, err := edited(c.text, "", c.changes...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q, %v, want an error about %q", c.name, got, err, c.want)
		}
	}
}
