// Package startup starts a worker and tunes the garbage collector before the rest of the program starts.
//
// Go initialises packages in the order of their paths once their imports are ready. This one
// imports next to nothing, so it runs before Kubernetes' packages build their tables.
package startup

import (
	"os"
	"slices"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/startup/prestart"
)

func init() {
	switch {
	case slices.Equal(os.Args[1:], []string{"worker"}):
		delayFirstCollection(tuneForWorker)
	case prestart.Renders():
		delayFirstCollection(tuneForCommand)
	default:
		setGCPercent(shortLivedGCPercent)
	}
}
