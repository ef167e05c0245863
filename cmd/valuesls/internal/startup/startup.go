// Package startup tunes the garbage collector before the rest of the program starts.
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

func init() { setGCPercent(shortLivedGCPercent) }

// TuneForServer makes the collector run more often, to keep a long-running process small.
func TuneForServer() { setGCPercent(longLivedGCPercent) }

func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
