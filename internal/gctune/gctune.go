// Package gctune sets the pace of the garbage collector by an amount of garbage, where Go takes a share of the live heap.
package gctune

import "runtime/metrics"

// leastPercent keeps a process with a large heap from collecting all the time.
const leastPercent = 50

// PercentFor returns the GOGC, up to most, at which so many bytes of garbage gather between two collections.
func PercentFor(garbage uint64, most int) int {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return min(max(int(100*garbage/(live[0].Value.Uint64()+1)), leastPercent), most)
}
