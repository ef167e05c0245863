package server

import (
	"context"
	"time"

	"github.com/valuesls/valuesls/analysis"
)

// How long after a scan begins answers wait for it. Most scans end sooner, and then no answer needs correcting.
const (
	scanTimeout = 300 * time.Millisecond
	// unlinkedScanTimeout is for a file of which nothing is known without the scan.
	unlinkedScanTimeout = 2 * time.Second
)

// A scan is the first reading of a workspace's files.
type scan struct {
	done  <-chan struct{}
	began time.Time
}

// wait fails if ctx ends before the scan does.
func (sc scan) wait(ctx context.Context) error {
	select {
	case <-sc.done:
		return nil // whether or not ctx has ended
	default:
	}
	select {
	case <-sc.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// hasEnded waits until the scan has run for timeout, and reports whether it has ended.
func (sc scan) hasEnded(ctx context.Context, timeout time.Duration) bool {
	ctx, cancel := context.WithDeadline(ctx, sc.began.Add(timeout))
	defer cancel()
	return sc.wait(ctx) == nil
}

// nearby returns what answers come from while the scan of a large workspace is under way.
func (t target) nearby(ctx context.Context) (nearby analysis.Nearby, isScanning bool) {
	if t.scan.hasEnded(ctx, scanTimeout) {
		return nearby, false
	}
	nearby = t.snapshot.Nearby(t.path)
	if nearby.HasRelease() {
		return nearby, true
	}
	return nearby, !t.scan.hasEnded(ctx, unlinkedScanTimeout)
}
