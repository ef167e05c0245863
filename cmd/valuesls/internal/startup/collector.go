package startup

import (
	"os"
	"runtime"
	"runtime/debug"
)

// A command that ends soon trades memory for time, and a server the reverse.
const (
	shortLivedGCPercent = 300
	longLivedGCPercent  = 80
	// firstGCPercent lets the heap grow to 48 MiB, as the runtime counts 4 MiB for 100. Most checks of one file end sooner.
	firstGCPercent = 1200
)

// delayFirstCollection must not be followed by [TuneForServer], which the first collection would undo.
func delayFirstCollection() {
	setGCPercent(firstGCPercent)
	runtime.AddCleanup(new(*byte), setGCPercent, shortLivedGCPercent)
}

// TuneForServer makes the collector run more often, to keep a long-running process small.
func TuneForServer() { setGCPercent(longLivedGCPercent) }

func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
