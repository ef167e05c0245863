// Package startup paces the garbage collector, from before the rest of the program starts.
//
// Go initialises packages in the order of their paths once their imports are ready. This one
// imports next to nothing, so it runs before Kubernetes' packages build their tables.
package startup

import (
	"os"
	"runtime/debug"
)

// A command that ends soon trades memory for time, and a server the reverse.
const (
	shortLivedGCPercent = 300
	longLivedGCPercent  = 80
)

func init() { pace(shortLivedGCPercent) }

// Settle sets the pace for a command that runs for long.
func Settle() { pace(longLivedGCPercent) }

func pace(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
