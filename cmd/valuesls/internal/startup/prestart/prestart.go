// Package prestart starts the first worker, so that it initialises its packages while this process does.
// That is most of a small check. It imports even less than its parent, and so runs some milliseconds sooner.
package prestart

import (
	"os"
	"slices"

	"github.com/valuesls/valuesls/internal/child"
)

// Renders reports whether the program's command is one that renders charts and then ends.
func Renders() bool {
	return len(os.Args) > 1 && slices.Contains([]string{"check", "diff", "explain", "fix", "schema"}, os.Args[1])
}

func init() {
	if self, err := os.Executable(); err == nil && Renders() {
		child.Prestart([]string{self, "worker"})
	}
}
