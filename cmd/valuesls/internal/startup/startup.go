// Package startup keeps the garbage collector out of the way while the program starts.
//
// Go initialises packages in the order of their paths once their imports are ready. This one
// imports next to nothing, so it runs before Kubernetes' packages build their tables.
package startup

import "runtime/debug"

// A command that ends soon trades memory for time.
const shortLivedGCPercent = 400

var usualGCPercent = debug.SetGCPercent(shortLivedGCPercent)

// Settle puts the collector back to its usual pace, for a command that runs for long.
func Settle() { debug.SetGCPercent(usualGCPercent) }
