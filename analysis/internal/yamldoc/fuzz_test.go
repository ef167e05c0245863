package yamldoc

import (
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func seedTexts() []string {
	texts := []string{"", "a: &x {k: 1}\nb:\n  <<: *x\n", "? a\n: [b: 1]\n---\n- |+\n\n", "a: 1\nb\n\tc: {{ d }}"}
	// The lexer misreads these.
	texts = append(texts, "a: |+ # c\n\nb: 1", "- |\n\n- >\n", "|#:", "b: [l\n*]", `{e:"}`, "{.\t:}", "[-]", "&n:'", "{a:: }", "[k: 1\nt]", "  a: 1\nb: 2")
	texts = append(texts, "\u0085- ", "a:\n  k: \u2028\n", "k: # c\u0085: ")
	for seed := range uint64(12) {
		texts = append(texts, newAuthor(seed, true).block(0, 2, false))
	}
	return texts
}

func FuzzParse(f *testing.F) {
	for _, text := range seedTexts() {
		f.Add(text, uint64(0))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		file := Parse([]byte(text))
		checkFile(t, file)
		checkAgainstHelm(t, file)
		file.Docs()
		next := Reparse(file, []byte(newAuthor(seed, false).typo(text)))
		checkFile(t, next)
		checkAgainstHelm(t, next)
	})
}

func FuzzCursor(f *testing.F) {
	for _, text := range seedTexts() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for offset := -1; offset <= min(len(text)+1, 200); offset++ {
			c, ok := CursorAt([]byte(text), offset)
			if ok && (!c.Word.Contains(offset) || c.Word.Start < 0 || c.Word.End > len(text) || multiline(slice(text, c.Word))) {
				t.Fatalf("%q at %d: the word is %v", text, offset, c.Word)
			}
		}
	})
}

func FuzzEdits(f *testing.F) {
	for i, text := range seedTexts() {
		f.Add(text, uint64(i))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		file := Parse([]byte(text))
		root := file.Documents[0].Root
		if root.Value != nil && !isMap(root) {
			return
		}
		if file.Err != nil {
			// Helm's reader cannot judge the result, but the edits must still fit the text.
			edits, _ := file.Edits(nil, newAuthor(seed, false).changes(root.Value)...)
			if _, err := source.Apply(file.Text, edits); err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			return
		}
		_ = checkEdits(t, text, newAuthor(seed, false).changes(root.Value))
		for n := range root.All() {
			if len(n.Replaced) > 0 {
				_, _ = edited(text, "", values.Change{Op: values.MergeDuplicates, Path: n.Path()})
			}
		}
		if got, err := edited(text, "", values.Change{Op: values.MergeDocuments}); err == nil && len(Parse([]byte(got)).Documents) != 1 {
			t.Fatalf("%q merges to %q", text, got)
		}
	})
}
