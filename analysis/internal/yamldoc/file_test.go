package yamldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func parse(t *testing.T, text string) *values.Node {
	t.Helper()
	f := Parse([]byte(text))
	if f.Err != nil {
		t.Fatalf("%q: %s", text, f.Err.Message)
	}
	checkFile(t, f)
	checkAgainstHelm(t, f)
	return f.Documents[0].Root
}

func TestRangesAndValues(t *testing.T) {
	for _, c := range []struct {
		text, path string
		value      any
		style      values.Style
	}{
		{"# é😀\né: 1\nb: «1.10»   # c\n", "b", 1.1, values.Plain},
		{"a: «4821e07»", "a", 4821e07, values.Plain},
		{"a: «0755»", "a", 493.0, values.Plain},
		{"a: «Off»", "a", false, values.Plain},
		{"a: «yEs»", "a", "yEs", values.Plain},
		{"a: «9007199254740993»", "a", 9007199254740992.0, values.Plain},
		{"a: &x !!str «0755»\n", "a", "0755", values.Typed},
		{"a: !!binary «aGk=»\n", "a", "hi", values.Typed},
		{"a: !foo\nb: «1»\n", "b", 1.0, values.Plain},
		{"a:«»\nb: 1\n", "a", nil, values.Plain},
		{"a:\n-\nb: «1»\n", "b", 1.0, values.Plain},
		{"a: «'it''s'»\n", "a", "it's", values.SingleQuoted},
		{"a: \"\\u00e9\\'\"\nb: «\"x\n  y\"»\n", "b", "x y", values.DoubleQuoted},
		{"a: \"x\n  k: |\n  y\"\nb: «1»\n", "b", 1.0, values.Plain},
		{"a:\t«x\ty»\t# c\n", "a", "x\ty", values.Plain},
		{"a: «one\n  two»\nb: 1\n", "a", "one two", values.Plain},
		{"a: «|- # c\n  x  »\n\nb: 1\n", "a", "x  ", values.Block},
		{"a: «|2\n   x\n  # y»\n# c\n", "a", " x\n# y\n", values.Block},
		{"a: |\n\n# c\nb: «1»\n", "b", 1.0, values.Plain},
		{"l:\n- a: >\n    x\n  b: «1»\n", "l[0].b", 1.0, values.Plain},
		{"a:\n  «b: 1\n  c: [2]» # c\nd: 1\n", "a", table{"b": 1.0, "c": list{2.0}}, values.Plain},
		{"a: «[\n  1,\n  # c\n]»\n", "a", list{1.0}, values.Flow},
		{"a: «{b:1}»\n", "a", table{"b:1": nil}, values.Flow},
		{"a: [k: «1»]\n", "a[0].k", 1.0, values.Plain},
		{"a: [«x\nz»]\n", "a[0]", "x z", values.Plain},
		{`{"a":{"b":«"c"»}}`, "a.b", "c", values.DoubleQuoted},
		{"? a\n: «1»\n", "a", 1.0, values.Plain},
		{"%YAML 1.1\n--- # c\na: «1»\n...\n", "a", 1.0, values.Plain},
		{"on: «1»\n", "true", 1.0, values.Plain},
		{"010: «1»\n", "8", 1.0, values.Plain},
		{"1.10: «1»\n", `1\.1`, 1.0, values.Plain},
		{"a: &k b\n*k : «1»\n", "b", 1.0, values.Plain},
	} {
		for _, form := range [][2]string{{"", "\n"}, {bom, "\r\n"}, {"", "\r"}} {
			text, want := marked(form[0] + strings.ReplaceAll(c.text, "\n", form[1]))
			n := parse(t, text).Find(values.ParsePath(c.path))
			if n == nil || n.Range != want || n.Style != c.style || !cmp.Equal(n.Value, c.value) {
				t.Errorf("%q: got %+v, want %v at %v", text, n, c.value, want)
			}
		}
	}
}

func TestKeysAndComments(t *testing.T) {
	text, key := marked("# far\n\n## one\n# two\n«'y'»: \"v\" # beside\nm: # opens\n  # inner\n  - 1 # item\n")
	root := parse(t, text)
	n, item := root.Child("y"), root.Child("m").Child(0)
	got := list{n.KeyRange, n.KeyText, n.KeyStyle, n.Text, n.Comment, n.LineComment, item.Parent.LineComment, item.Comment, item.LineComment}
	if diff := cmp.Diff(list{key, "y", values.SingleQuoted, "v", "one\ntwo", "beside", "opens", "inner", "item"}, got); diff != "" {
		t.Error(diff)
	}
	want := []Comment{{span(0, 3), " a", true}, {span(10, 12), "b", false}}
	if diff := cmp.Diff(want, Parse([]byte("# a\r\nk: | #b\r\n  # c\r\n")).Comments); diff != "" {
		t.Error(diff)
	}
}

func TestAliasesAndMergeKeys(t *testing.T) {
	text, mergeKey := marked("a: &a {k: 1, j: 1, i: 1}\nb: &b {k: 2}\nc: *a\nd:\n  j: 3\n  «<<»: [*a, *b]\n  i: 3\n")
	root := parse(t, text)
	a, c, d := root.Child("a"), root.Child("c"), root.Child("d")
	for name, ok := range map[string]bool{
		"anchor":           a.Anchor == "a" && a.Aliased && c.Anchor == "" && !c.Aliased,
		"alias":            c.Origin == a && c.Range == a.Range && slice(text, c.KeyRange) == "c",
		"below an alias":   c.Child("k").Origin == a.Child("k") && c.Child("k").Parent == c && c.Child("k").KeyRange == a.Child("k").KeyRange,
		"merge key":        d.MergeKey == mergeKey && len(d.Children) == 3,
		"first offer wins": d.Child("k").Merged && d.Child("k").Origin == a.Child("k") && d.Child("k").Replaced[0].Value == 2.0,
		"later merge wins": d.Child("j").Merged && !d.Child("j").Replaced[0].Merged,
		"later key wins":   !d.Child("i").Merged && d.Child("i").Replaced[0].Merged,
	} {
		if !ok {
			t.Error(name)
		}
	}
}

func TestDuplicateKeys(t *testing.T) {
	root := parse(t, "y: {a: 1}\nb: 0\ntrue: 2\non: 3\n")
	n := root.Children[1]
	if len(root.Children) != 2 || n.KeyText != "on" || len(n.Replaced) != 2 || n.Replaced[0].Child("a") == nil || n.Replaced[1].Value != 2.0 {
		t.Errorf("got %+v", n)
	}
}

func TestKeysOfTwoTypesAlwaysReadTheSame(t *testing.T) {
	for range 50 {
		if n := parse(t, "m:\n  80: a\n  \"80\": b\n").Find(values.Keys("m", "80")); n.Value != "b" || n.Range.Empty() {
			t.Fatalf("got %+v", n)
		}
	}
}

func TestDocuments(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "null{0 0}",
		"# c\n---\na: 1\n":               "{a: 1}{4 7}",
		"---\n---\na: 1\n":               "null{0 3} {a: 1}{4 7}",
		"a: 1\n---\n# c\n---\n- b\n":     "{a: 1}{0 0} null{5 8} [b]{13 16}",
		"a: |\n  ---\n...\n--- x\n":      `{a: "---\n"}{0 0} x{15 18}`,
		"a: 1\n...\n%YAML 1.1\n---\nb\n": "{a: 1}{0 0} b{19 22}",
	} {
		var got []string
		for _, doc := range Parse([]byte(text)).Documents {
			got = append(got, Scalar(doc.Root.Value)+fmt.Sprint(doc.Marker))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

// The lexer takes the quote for the start of a string.
func TestHelmWinsOverTheLexer(t *testing.T) {
	root := parse(t, "a: 1\nb: {k:\"}\n")
	if n := root.Child("b").Child(`k:"`); n == nil || !n.KeyRange.Empty() || root.Child("a").Range != (source.Range{Start: 3, End: 4}) {
		t.Errorf("got %+v", n)
	}
}

func TestReparseReadsOnlyTheChangedEntry(t *testing.T) {
	text := bigFile(600)
	old := Parse([]byte(text))
	next := strings.Replace(text, "replicas: 50", "replicas: 500", 1)
	if p, _ := old.parsed[0].patch(next, splitDocuments(next)[0]); p == nil {
		t.Error("a changed value needs the whole file")
	}
	next = strings.Replace(text, "replicas: 50", "replicas", 1)
	if _, failure := old.parsed[0].patch(next, splitDocuments(next)[0]); failure == nil {
		t.Error("half a key needs the whole file")
	}
}

func TestSpelling(t *testing.T) {
	for want, v := range map[string]any{
		"web": "web", "a b": "a b", "512Mi": "512Mi", "http://x/#y": "http://x/#y", `"1e3"`: "1e3", `"089"`: "089", `"0X1F"`: "0X1F",
		`"no"`: "no", `""`: "", `" x"`: " x", `"a: b"`: "a: b", `"a #b"`: "a #b", `"*"`: "*", `"-"`: "-", `".inf"`: ".inf", `"~"`: "~",
		`'"it''s"'`: `"it's"`, `"a\n\u001b\u2028"`: "a\n\x1b\u2028", "null": nil, "true": true, "1000000": 1e6, "0.25": 0.25, "-3": int64(-3),
	} {
		if got := Scalar(v); got != want {
			t.Errorf("Scalar(%#v) = %s, want %s", v, got, want)
		}
	}
	for key, want := range map[string]string{"a.b/c": "a.b/c", "y": `"y"`, "80": `"80"`, "<<": `"<<"`, "null": `"null"`} {
		if got := Key(key); got != want {
			t.Errorf("Key(%q) = %s, want %s", key, got, want)
		}
	}
	got := Marshal(table{"b": list{table{"k": "v", "l": list{}}}, "a": "x\n\ny\n"})
	if want := "a: |\n  x\n\n  y\nb:\n  - k: v\n    l: []\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReadPlain(t *testing.T) {
	for text, want := range map[string]any{"2": 2.0, "0022": 18.0, "no": false, "": nil, "x # c": "x", "[a]": list{"a"}, "250m": "250m"} {
		if got, err := ReadPlain(text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: got %#v, %v, want %#v", text, got, err, want)
		}
	}
	for _, text := range []string{"a: b", ".inf", "*x", "1\nb: 2", "1\nk: 2"} {
		if got, err := ReadPlain(text); err == nil {
			t.Errorf("%q: got %#v, want an error", text, got)
		}
	}
}
