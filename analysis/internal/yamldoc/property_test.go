package yamldoc

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// author writes random YAML in the many ways that people do.
type author struct {
	*rand.Rand
	aliases bool
	anchors []string
	maps    []string // the anchors that a merge key can use
}

func newAuthor(seed uint64, aliases bool) *author {
	return &author{Rand: rand.New(rand.NewPCG(seed, 1)), aliases: aliases}
}

func pick[T any](a *author, choices ...T) T { return choices[a.IntN(len(choices))] }

var (
	sampleKeys    = []string{"a", "b", "c", "name", "a.b", "é", `"q r"`, "'s'", "on", "010", "k/x-y"}
	sampleScalars = []string{
		"1", "1.10", "0755", "1e3", "yes", "~", "null", "x", "two words", "é😀", `"q # r"`, "'it''s'", `"\t\u00e9"`, `""`,
		"http://h:80/p", "-1", "512Mi", "2024-01-02", "!!str 010", "a#b", "-x", "1:30",
	}
	sampleValues = []any{
		nil, true, 2.0, 0.5, "x", "1.10", "no", "a: b", "a,b", "", "two\nlines\n", "two\nlines", " x\n\n", `"`,
		table{}, list{}, table{"k": "v", "y": table{"z": 1.0}}, list{"a", table{"k": 1.0, "l": list{1.0}}, list{"b"}},
	}
)

func (a *author) document() string {
	if a.IntN(8) == 0 {
		value, _ := helmRead(a.block(0, 0, false))
		text, _ := json.MarshalIndent(value, "", pick(a, "  ", "\t"))
		return string(text)
	}
	text := pick(a, "", "", "---\n", "# top\n\n", bom) + a.block(0, 0, false)
	if a.IntN(4) == 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	return strings.ReplaceAll(text, "\n", pick(a, "\n", "\n", "\r\n", "\r"))
}

func (a *author) block(indent, depth int, isList bool) string {
	var b strings.Builder
	for _, k := range a.Perm(len(sampleKeys))[:1+a.IntN(4)] {
		b.WriteString(pick(a, "", "", "", "", "\n", spaces(indent)+"# above\n"))
		switch {
		case !isList:
			b.WriteString(spaces(indent) + sampleKeys[k] + ":" + a.value(indent, depth, true))
		case depth < 3 && a.IntN(3) == 0:
			b.WriteString(spaces(indent) + "- " + strings.TrimLeft(a.block(indent+2, depth+1, a.IntN(4) == 0), " "))
		default:
			b.WriteString(spaces(indent) + "-" + a.value(indent, depth, false))
		}
	}
	return b.String()
}

func (a *author) value(indent, depth int, afterKey bool) string {
	end, anchor := pick(a, "\n", "\n", "\n", " # beside\n", "  \n"), ""
	if a.aliases && a.IntN(3) == 0 {
		if len(a.anchors) > 0 && a.IntN(2) == 0 {
			if len(a.maps) > 0 && a.IntN(2) == 0 {
				return end + spaces(indent+2) + "<<: *" + pick(a, a.maps...) + "\n" + pick(a, "", spaces(indent+2)+"own: 1\n")
			}
			return " *" + pick(a, a.anchors...) + end
		}
		name := fmt.Sprint("n", a.Uint32())
		anchor = " &" + name
		defer func() { a.anchors = append(a.anchors, name) }()
	}
	inner := indent + pick(a, 2, 2, 4)
	switch n := a.IntN(14); {
	case n < 4 && depth < 3:
		text := anchor + end + a.block(inner, depth+1, false)
		if anchor != "" {
			a.maps = append(a.maps, anchor[len(" &"):])
		}
		return text
	case n < 6 && depth < 3:
		if afterKey && a.IntN(2) == 0 {
			inner = indent
		}
		return anchor + end + a.block(inner, depth+1, true)
	case n == 6:
		return anchor + " " + a.flow(pick(a, " ", " ", "\n"+spaces(inner), " # inside\n"+spaces(inner)), 0) + end
	case n == 7:
		return anchor + " " + pick(a, "|", "|-", ">", ">-", "|+") + end + pick(a, "", spaces(inner)+"k: v\n\n"+spaces(inner)+" # text\n")
	case n == 8:
		return anchor + pick(a, "", " one\n"+spaces(inner)+"two", " \"one\n"+spaces(inner)+"two\"") + end
	}
	return anchor + " " + pick(a, sampleScalars...) + end
}

func (a *author) flow(gap string, depth int) string {
	var items []string
	isList := a.IntN(2) == 0
	for _, k := range a.Perm(len(sampleKeys))[:a.IntN(4)] {
		item := pick(a, sampleScalars...)
		if depth < 2 && a.IntN(4) == 0 {
			item = a.flow(gap, depth+1)
		}
		if !isList {
			item = sampleKeys[k] + ": " + item
		}
		items = append(items, item)
	}
	inside := pick(a, "", gap) + strings.Join(items, ","+gap) + pick(a, "", gap)
	if isList {
		return "[" + inside + "]"
	}
	return "{" + inside + "}"
}

func (a *author) changes(root any) []values.Change {
	paths := []values.Path{{"new"}}
	for path := range values.All(root) {
		paths = append(paths, path)
	}
	target := func() values.Path {
		return pick(a, paths...).Child(pick(a, nil, nil, list{"new"}, list{"new", "y"})...)
	}
	changes := make([]values.Change, pick(a, 1, 1, 2, 3))
	onlyRemove := a.IntN(5) == 0
	for i := range changes {
		if changes[i] = values.Removal(pick(a, paths...)); onlyRemove {
			continue
		}
		changes[i] = pick(a,
			values.SetTo(target(), pick(a, sampleValues...)),
			values.Removal(pick(a, paths...)),
			values.MoveTo(pick(a, paths...), target()))
	}
	return changes
}

// typo returns text as it might be a keystroke later.
func (a *author) typo(text string) string {
	at := a.IntN(len(text) + 1)
	end := min(len(text), at+pick(a, 0, 0, 1, 1, 7))
	return text[:at] + pick(a, "", "", "x", " ", "\n", ":", ": ", "#", "- ", `"`, "[", "\t", "|", "*n", "&n ", "\n---\n", "k: 1\n") + text[end:]
}

// dump lists all that a file tells its users.
func dump(f *File) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%+v\n%+v\n", f.Err, f.Comments)
	for _, doc := range f.Documents {
		fmt.Fprintln(&b, doc.Marker)
		for _, n := range slices.AppendSeq([]*values.Node{doc.Root}, doc.Root.All()) {
			flat := *n
			flat.Parent, flat.Children, flat.Origin, flat.Replaced = nil, nil, nil, nil
			fmt.Fprintln(&b, n.Path(), flat, n.Origin != nil, len(n.Replaced))
		}
	}
	return b.String()
}

// checkFile checks what must hold of any text.
func checkFile(t *testing.T, f *File) {
	t.Helper()
	text := string(f.Text)
	inside := func(r source.Range) bool { return 0 <= r.Start && r.Start <= r.End && r.End <= len(text) }
	if f.Err != nil {
		if _, err := source.Apply(f.Text, f.Err.Repair); err != nil || !inside(f.Err.Range) || f.Err.Message == "" {
			t.Fatalf("%q: bad error %+v", text, f.Err)
		}
	}
	for _, doc := range f.Documents {
		for n := range doc.Root.All() {
			value, _ := values.Get(n.Parent.Value, values.Path{n.Step})
			if !inside(n.Range) || !inside(n.KeyRange) || !values.Equal(value, n.Value) ||
				f.Err == nil && (!strings.Contains(slice(text, n.Range), n.Text) || !n.KeyRange.Empty() && !strings.Contains(slice(text, n.KeyRange), n.KeyText)) {
				t.Fatalf("%q: bad node %+v", text, n)
			}
		}
	}
}

// checkAgainstHelm compares the first document with the call that chartutil.ReadValues makes.
func checkAgainstHelm(t *testing.T, f *File) {
	t.Helper()
	var want any
	err := yaml.Unmarshal(f.Text, &want)
	switch failure := f.Err != nil && f.Err.Document == 0; {
	case f.Err != nil && (f.Err.Limit || !failure):
	case failure != (err != nil) && (len(f.Documents) == 1 || failure):
		t.Fatalf("%q: got error %+v, Helm has %v", f.Text, f.Err, err)
	case err == nil && !values.Equal(f.Documents[0].Root.Value, want) && !leftToChance(f):
		t.Fatalf("%q: got %v, Helm has %v", f.Text, f.Documents[0].Root.Value, want)
	}
}

// leftToChance reports whether a map has keys such as 1 and "1", of which Helm keeps either.
func leftToChance(f *File) bool {
	for n := range f.Documents[0].Root.All() {
		if slices.ContainsFunc(n.Replaced, func(loser *values.Node) bool { return loser.KeyStyle != n.KeyStyle }) {
			return true
		}
	}
	return false
}

const rounds uint64 = 1000

func TestParseAgreesWithHelm(t *testing.T) {
	for seed := range rounds {
		f := Parse([]byte(newAuthor(seed, true).document()))
		checkFile(t, f)
		checkAgainstHelm(t, f)
		if f.Err == nil && !f.parsed[0].exact {
			t.Errorf("seed %d: not all of %q was located", seed, f.Text)
		}
	}
}

func TestSkimEqualsParseForPrintedYAML(t *testing.T) {
	for seed := range uint64(300) {
		value, err := helmRead(newAuthor(seed, true).document())
		if err != nil {
			continue
		}
		printed, err := yaml.Marshal(value) // as toYaml does
		if err != nil {
			t.Fatal(err)
		}
		if got, want := dump(Skim(printed)), dump(Parse(printed)); got != want {
			t.Fatalf("seed %d: skimming\n%s\ngives\n%s\nwant\n%s", seed, printed, got, want)
		}
	}
}

func TestReparseEqualsParse(t *testing.T) {
	for seed := range rounds {
		a := newAuthor(seed, seed%4 == 0)
		text := a.document()
		if seed%3 == 0 { // An edit moves the later documents.
			text += "\n---\n" + strings.TrimPrefix(a.document(), bom)
		}
		f := Parse([]byte(text))
		for range 3 {
			next := []byte(a.typo(text))
			old, want := f, Parse(next)
			f = Reparse(old, next)
			checkFile(t, f)
			checkAgainstHelm(t, f)
			if dump(f) != dump(want) {
				t.Fatalf("seed %d: from %q to %q\n%s", seed, old.Text, next, cmp.Diff(dump(want), dump(f)))
			}
		}
	}
}

// checkEdits compares the edited text with values.Apply, or returns why there is none.
func checkEdits(t *testing.T, text string, changes []values.Change) error {
	t.Helper()
	got, err := edited(text, "", changes...)
	if err != nil {
		return err
	}
	f := Parse([]byte(text))
	var before, after values.Map
	_ = yaml.Unmarshal([]byte(text), &before)
	if err := yaml.Unmarshal([]byte(got), &after); err != nil {
		t.Fatalf("%q with %v gives %q: %v", text, changes, got, err)
	}
	if want := values.Apply(before, changes...); !touchesAnchor(f.Documents[0].Root, changes) && !values.Equal(after, want) && !leftToChance(f) {
		t.Fatalf("%q with %v gives %q, want %v", text, changes, got, want)
	}
	kept := map[string]int{}
	for _, comment := range Parse([]byte(got)).Comments {
		kept[strings.TrimSpace(comment.Text)]++
	}
	for _, comment := range f.Comments {
		words := strings.TrimSpace(comment.Text)
		if kept[words]--; kept[words] < 0 {
			t.Fatalf("%q with %v gives %q, which lacks #%s", text, changes, got, comment.Text)
		}
	}
	if json.Valid([]byte(text)) && before != nil && !json.Valid([]byte(got)) {
		t.Fatalf("%q with %v gives %q, which is not JSON", text, changes, got)
	}
	return nil
}

func TestEditsEqualApply(t *testing.T) {
	var failure uint64
	for seed := range rounds {
		a := newAuthor(seed, false)
		text := a.document()
		changes := a.changes(Parse([]byte(text)).Documents[0].Root.Value)
		if err := checkEdits(t, text, changes); err != nil {
			failure++
			t.Logf("seed %d: %q with %v: %v", seed, text, changes, err)
		}
		// With aliases many edits are rightly refused, but the others must hold as well.
		a = newAuthor(seed, true)
		text = a.document()
		_ = checkEdits(t, text, a.changes(Parse([]byte(text)).Documents[0].Root.Value))
	}
	if failure > rounds/100 {
		t.Errorf("%d of %d edits were refused", failure, rounds)
	}
}

func TestEditsOfALaterDocumentEqualThoseOfTheWholeFile(t *testing.T) {
	for seed := range rounds / 4 {
		a := newAuthor(seed, false)
		f := Parse([]byte("first: 1\n---\n" + a.block(0, 0, false) + "--- # last\nlast: 1\n"))
		root := f.Documents[1].Root
		changes := a.changes(root.Value)
		got, err := f.Edits(root, changes...)
		want, wantErr := f.edit("\n", 1, nil, changes)
		if !slices.Equal(got, want) || (err == nil) != (wantErr == nil) {
			t.Fatalf("seed %d: %v in %q gives %v, %v; want %v, %v", seed, changes, f.Text, got, err, want, wantErr)
		}
	}
}

func TestEditsThroughAliasesLeaveTheAnchor(t *testing.T) {
	tried, refused := 0, 0
	for seed := range rounds / 2 {
		a := newAuthor(seed, true)
		text := a.document()
		f := Parse([]byte(text))
		for n := range f.Documents[0].Root.All() {
			if n.Origin == nil || a.IntN(2) == 0 {
				continue
			}
			path := n.Path()
			changes := []values.Change{pick(a,
				values.SetTo(path.Child(pick(a, nil, list{"new"})...), pick(a, sampleValues...)),
				values.Removal(path),
				values.MoveTo(path, pick(a, path.Parent(), nil).Child("new")))}
			tried++
			if err := checkEdits(t, text, changes); err != nil {
				refused++
				t.Logf("seed %d: %q with %v: %v", seed, text, changes, err)
			}
		}
	}
	if tried < 100 || refused > tried/20 {
		t.Errorf("%d of %d edits were refused", refused, tried)
	}
}

func TestMarshalReadsBack(t *testing.T) {
	for seed := range rounds {
		a := newAuthor(seed, false)
		text := a.typo(pick(a, sampleScalars...))
		want := table{strings.ToValidUTF8(text, ""): list{strings.ToValidUTF8(a.typo(text), ""), pick(a, sampleValues...)}}
		for _, spelt := range []string{Marshal(want), Scalar(want)} {
			if got, err := helmRead(spelt); err != nil || !values.Equal(got, want) {
				t.Fatalf("%q reads as %v, %v, want %v", spelt, got, err, want)
			}
		}
	}
}
