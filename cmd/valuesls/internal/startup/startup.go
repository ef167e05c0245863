// Package startup does what should come before the rest of the program starts.
//
// Go initialises packages in the order of their paths once their imports are ready. This one
// imports next to nothing, so it runs before Kubernetes' packages build their tables.
package startup

import (
	"os"
	"slices"

	"github.com/valuesls/valuesls/internal/child"
)

func init() {
	if len(os.Args) < 2 {
		return
	}
	switch command := os.Args[1]; {
	case slices.Contains([]string{"check", "diff", "explain", "fix", "schema"}, command):
		prestartWorker()
		delayFirstCollection()
	case command == "worker":
		delayFirstCollection()
	default:
		setGCPercent(shortLivedGCPercent)
	}
}

// prestartWorker lets the first worker initialise its packages while this process does, which is most of a small check.
func prestartWorker() {
	if self, err := os.Executable(); err == nil {
		child.Prestart([]string{self, "worker"})
	}
}
