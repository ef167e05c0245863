package values

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type list = []any

func TestPathNotation(t *testing.T) {
	for text, want := range map[string]Path{
		"":          nil,
		"a.b[0].c":  {"a", "b", 0, "c"},
		`a\.b.c`:    {"a.b", "c"},
		`a\[0]`:     {"a[0]"},
		`a\\.b`:     {`a\`, "b"},
		"[1][2].é0": {1, 2, "é0"},
	} {
		if got := ParsePath(text); !got.Equal(want) || want.String() != text {
			t.Errorf("%q reads as %#v, and %#v is written %q", text, got, want, want)
		}
	}
	for _, key := range []string{"a[x]", "a[-1]", "a[0", `a\`} {
		if got := ParsePath(key); !got.Equal(Keys(key)) {
			t.Errorf("%q reads as %#v", key, got)
		}
	}
}

func FuzzPath(f *testing.F) {
	f.Add(`a\.b[0].c[x]\`)
	f.Fuzz(func(t *testing.T, text string) {
		if p := ParsePath(text); !ParsePath(p.String()).Equal(p) {
			t.Errorf("%#v is written %q", p, p)
		}
	})
}

func TestPathRelations(t *testing.T) {
	p := ParsePath("a.l[1].k")
	parent := p.Parent()
	_, _ = append(parent, "x"), parent.Child("y") // neither may write into p
	got := list{
		p.Key(), parent.Key(), Path{}.Parent().String(), p.InList(), Keys("a").InList(),
		p.HasPrefix(parent), parent.HasPrefix(p), parent.Overlaps(p), p.Overlaps(Keys("b")),
		SharedPrefix(p, ParsePath("a.l[2]")), SharedSuffix(p, ParsePath("b.l[2].k")),
	}
	if diff := cmp.Diff(list{"k", "", "", true, false, true, false, true, false, 2, 3}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTypes(t *testing.T) {
	for _, c := range []struct {
		value  any
		want   Type
		truthy bool
	}{
		{nil, Null, false}, {false, Boolean, false}, {2.0, Integer, true}, {int64(0), Integer, false}, {0.5, Number, true},
		{"false", String, true}, {"", String, false}, {list{}, Array, false}, {list{nil}, Array, true}, {Map{}, Object, false},
	} {
		if TypeOf(c.value) != c.want || Truthy(c.value) != c.truthy {
			t.Errorf("%#v: got %s, %t", c.value, TypeOf(c.value), Truthy(c.value))
		}
	}
}

func TestEqual(t *testing.T) {
	distinct := list{nil, false, 0.0, "0", Map{}, list{}, Map{"a": nil}, Map{"b": nil}, list{nil}}
	for i, a := range distinct {
		for k, b := range distinct {
			if Equal(a, b) != (i == k) {
				t.Errorf("Equal(%#v, %#v) = %t", a, b, i != k)
			}
		}
	}
	if !Equal(Map{"a": list{2.0}}, Map{"a": list{int64(2)}}) {
		t.Error("the type of a number counts")
	}
}

func sample() Map {
	return Map{"m": Map{"k": 1.0, "in": Map{"x": "y"}}, "l": list{"a", Map{"k": 2.0}}, "null": nil}
}

func TestGetAndAll(t *testing.T) {
	var paths []string
	for p, want := range All(sample()) {
		paths = append(paths, p.String())
		if got, ok := Get(sample(), p); !ok || !Equal(got, want) {
			t.Errorf("%s: got %v, %t", p, got, ok)
		}
	}
	if want := "[l l[0] l[1] l[1].k m m.in m.in.x m.k null]"; fmt.Sprint(paths) != want {
		t.Errorf("got %s, want %s", paths, want)
	}
	for _, p := range []Path{{"x"}, {"l", 2}, {"l", -1}, {"l", "k"}, {"m", 0}, {"null", "k"}} {
		if got, ok := Get(sample(), p); ok {
			t.Errorf("%s: got %v", p, got)
		}
	}
}

func TestCloneAndMerge(t *testing.T) {
	original := sample()
	Clone(original)["l"].(list)[1].(Map)["k"] = "changed"
	merged := Merge(original, Map{"m": Map{"k": nil}, "l": list{"z"}})
	if diff := cmp.Diff(Map{"m": Map{"k": nil, "in": Map{"x": "y"}}, "l": list{"z"}, "null": nil}, merged); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(sample(), original); diff != "" {
		t.Error(diff)
	}
}

func TestApply(t *testing.T) {
	p := ParsePath
	for name, c := range map[string]struct {
		changes []Change
		key     string
		want    any // nil if the key is gone
	}{
		"new parents":       {[]Change{SetTo(p("a.b[1]"), "v")}, "a", Map{"b": list{nil, "v"}}},
		"over a scalar":     {[]Change{SetTo(p("m.k.j"), "v"), Removal(p("m.in"))}, "m", Map{"k": Map{"j": "v"}}},
		"emptied parents":   {[]Change{Removal(p("m.in.x")), Removal(p("m.k"))}, "m", nil},
		"missing":           {[]Change{Removal(p("l[5]")), MoveTo(p("x"), p("l"))}, "l", sample()["l"]},
		"indexes stay":      {[]Change{Removal(p("l[0]")), SetTo(p("l[1].k"), "v")}, "l", list{Map{"k": "v"}}},
		"emptied list":      {[]Change{Removal(p("l[0]")), Removal(p("l[1].k"))}, "l", nil},
		"move what is gone": {[]Change{Removal(p("l[0]")), MoveTo(p("l[0]"), p("m"))}, "m", sample()["m"]},
		"merge":             {[]Change{MoveTo(p("l[1]"), p("m.in"))}, "m", Map{"k": 1.0, "in": Map{"x": "y", "k": 2.0}}},
		"move up":           {[]Change{MoveTo(p("m.in"), p("m"))}, "m", Map{"k": 1.0, "x": "y"}},
		"move down":         {[]Change{MoveTo(p("m"), p("m.in"))}, "m", Map{"in": sample()["m"]}},
		"text alone":        {[]Change{{Op: MergeDuplicates, Path: p("m")}, {Op: MergeDocuments}}, "m", sample()["m"]},
	} {
		root := sample()
		got, ok := Apply(root, c.changes...)[c.key]
		if ok != (c.want != nil) || !cmp.Equal(got, c.want) || !cmp.Equal(root, sample()) {
			t.Errorf("%s: got %v, want %v, from %v", name, got, c.want, root)
		}
	}
}

// FuzzApply reads each change from three bytes.
func FuzzApply(f *testing.F) {
	paths := []Path{nil, {"new", 1}, {"l", 3, "k"}}
	for p := range All(sample()) {
		paths = append(paths, p)
	}
	f.Add([]byte{1, 4, 0, 2, 3, 7, 0, 2, 0})
	f.Add([]byte{1, 4, 0, 2, 3, 0})
	f.Fuzz(func(t *testing.T, script []byte) {
		var changes []Change
		for c := range slices.Chunk(script[:len(script)/3*3], 3) {
			changes = append(changes, Change{Op: Op(c[0] % 3), Path: paths[int(c[1])%len(paths)], To: paths[int(c[2])%len(paths)], Value: "v"})
		}
		root := sample()
		got := Apply(root, changes...)
		for p, v := range All(got) {
			if isHole(v) {
				t.Errorf("a hole is left at %s", p)
			}
		}
		if got == nil || !cmp.Equal(root, sample()) {
			t.Errorf("got %v, and the original is now %v", got, root)
		}
	})
}

func TestNode(t *testing.T) {
	root := &Node{}
	items := &Node{Parent: root, Step: "l"}
	item := &Node{Parent: items, Step: 0}
	root.Children, items.Children = []*Node{items}, []*Node{item}
	if p := item.Path(); p.String() != "l[0]" || root.Find(p) != item || root.Find(p.Child("x", 1)) != nil || items.Child(1) != nil {
		t.Errorf("%s does not lead to the item alone", p)
	}
	if got := slices.Collect(root.All()); !slices.Equal(got, []*Node{items, item}) || slices.Collect(root.Child("x").All()) != nil {
		t.Errorf("All yields %v", got)
	}
}
