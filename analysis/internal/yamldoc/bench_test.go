package yamldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// bigFile returns a values file of three top-level blocks, half of it comments, as in a large chart.
func bigFile(lines int) string {
	var b strings.Builder
	for i := range lines / 10 {
		if i%(lines/30) == 0 {
			fmt.Fprintf(&b, "block%d:\n", i)
		}
		fmt.Fprintf(&b, `  ## What this part does, in a sentence of the usual length.
  ## ref: https://example.com/docs
  part%d:
    # -- How many of them run.
    replicas: %[1]d
    image: "example.com/web:1.2"

    labels: {}
    # team: web
    args: [--port, "80"]
`, i)
	}
	return b.String()
}

func repeated(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func BenchmarkParse(b *testing.B) {
	for _, lines := range []int{5_000, 50_000} {
		for _, shape := range [][2]string{
			{"chart", bigFile(lines)},
			{"flat", repeated("key%d: value\n", lines)},
			{"empty", repeated("key%d:\n", lines)},
			{"list", repeated("- %d.5\n", lines)},
			{"scripts", repeated("key%d: |\n  text\n", lines/2)},
			{"one-line", "{" + repeated(`"key%d":"a>b",`, lines) + "}"},
			{"templates", repeated("key%d: {{ .X }}\n", lines)},
			{"broken", repeated("key%d: 1\nhalf\n", lines/2)},
		} {
			b.Run(fmt.Sprint(shape[0], "/", lines), func(b *testing.B) {
				for text := []byte(shape[1]); b.Loop(); {
					Parse(text)
				}
			})
		}
	}
}

func BenchmarkLimits(b *testing.B) {
	for name, text := range pastLimits {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Parse([]byte(text))
			}
		})
	}
}

func BenchmarkKeystroke(b *testing.B) {
	text := bigFile(6000)
	old := Parse([]byte(text))
	for _, typed := range [][2]string{{"value", "replicas: 3000\n"}, {"half-key", "replicas: 300\n    res\n"}} {
		next := []byte(strings.Replace(text, "replicas: 300\n", typed[1], 1))
		b.Run(typed[0], func(b *testing.B) {
			for b.Loop() {
				Reparse(old, next)
			}
		})
	}
	b.Run("cursor", func(b *testing.B) {
		for b.Loop() {
			CursorAt(old.Text, len(text))
		}
	})
}

func BenchmarkRemoveMany(b *testing.B) {
	f := Parse([]byte(bigFile(6000)))
	var changes []values.Change
	for n := range f.Documents[0].Root.All() {
		if n.Step == "replicas" || n.Step == "image" {
			changes = append(changes, values.Removal(n.Path()))
		}
	}
	for b.Loop() {
		if _, err := f.Edits(nil, changes...); err != nil {
			b.Fatal(err)
		}
	}
}
