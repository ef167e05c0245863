package startup

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/valuesls/valuesls/internal/gctune"
)

// A command that ends soon trades memory for time, and a server the reverse.
const (
	shortLivedGCPercent = 300
	longLivedGCPercent  = 80
	// firstGCPercent lets the heap grow to 48 MiB, as the runtime counts 4 MiB for 100. Most checks of one file end sooner.
	firstGCPercent = 1200
)

// maxGarbage bounds what gathers between two collections in a command, whose live heap grows with the repository.
const maxGarbage = 112 << 20

// delayFirstCollection calls tune after that collection, so it must not be followed by [TuneForServer].
func delayFirstCollection(tune func()) {
	setGCPercent(firstGCPercent)
	afterCollection(tune)
}

func afterCollection(do func()) { runtime.AddCleanup(new(*byte), func(do func()) { do() }, do) }

// tuneForWorker holds until the worker tunes the collector itself, after its first render.
func tuneForWorker() { setGCPercent(shortLivedGCPercent) }

func tuneForCommand() {
	setGCPercent(gctune.PercentFor(maxGarbage, shortLivedGCPercent))
	afterCollection(tuneForCommand)
}

// TuneForServer makes the collector run more often, to keep a long-running process small.
func TuneForServer() { setGCPercent(longLivedGCPercent) }

func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
