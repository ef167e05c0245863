package analysis

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/internal/panics"
)

// firstScan is the reading of a workspace's files that every complete answer waits for.
type firstScan struct {
	run        func() // scans once, and waits for that
	background sync.Once
	done       chan struct{}
	// nearby holds, until the scan ends, the *instance.Loader for each folder that [Snapshot.Nearby] was asked about.
	nearby sync.Map
}

func newFirstScan(w *Workspace) *firstScan {
	scan := &firstScan{done: make(chan struct{})}
	scan.run = sync.OnceFunc(func() {
		defer scan.nearby.Clear()
		defer close(scan.done)
		w.seen = w.fingerprint()
	})
	return scan
}

func (w *Workspace) scan() {
	if w.scanned != nil {
		w.scanned.run()
	}
}

// Scanned starts reading the workspace's files, and returns a channel that is closed when that has
// ended. Most methods of a snapshot wait until then, which takes seconds in a large workspace.
func (w *Workspace) Scanned() <-chan struct{} {
	w.scanned.background.Do(func() {
		// A panic comes again in each method that waits for the scan.
		go func() { _ = panics.Catch(func() error { w.scan(); return nil }) }()
	})
	return w.scanned.done
}

// Nearby is what can be known of a file before its workspace is scanned: from the charts, and from the files
// in its folder and the folders above. A file elsewhere may yet give it another chart, or more layers.
type Nearby struct {
	snapshot *Snapshot
	path     string
}

// Nearby does not wait for [Workspace.Scanned].
func (s *Snapshot) Nearby(path string) Nearby {
	w, dir := s.workspace, filepath.Dir(path)
	if w.scanned == nil {
		return Nearby{s, path}
	}
	loader, _ := w.scanned.nearby.LoadOrStore(dir, w.loader.Nearby(dir))
	select {
	case <-w.scanned.done:
		w.scanned.nearby.Clear()
		return Nearby{s, path}
	default:
		nearby := &Workspace{loader: loader.(*instance.Loader), driver: w.driver, pool: w.pool, saved: w.saved}
		return Nearby{nearby.snapshotOf(s.checked.Files), path}
	}
}

// HasRelease reports whether the file is known to declare or feed a release with a chart.
func (n Nearby) HasRelease() bool {
	return slices.ContainsFunc(n.snapshot.links(n.path).Releases, func(r *release.Release) bool { return !r.Chart.IsZero() })
}

// Diagnostics returns the mistakes that hold whichever releases read the file: its syntax errors and duplicate keys.
func (n Nearby) Diagnostics() []Diagnostic {
	if !n.HasRelease() || n.mayBeTemplate() {
		return nil
	}
	return slices.DeleteFunc(n.snapshot.Quick(n.path), func(d Diagnostic) bool {
		// Whether Helm reads a later document depends on its version, which a file elsewhere may show.
		return (d.Rule != finding.YAMLSyntax && d.Rule != finding.DuplicateKey) || n.isPastFirstDocument(d)
	})
}

// mayBeTemplate reports whether a deploy tool elsewhere may turn out to fill the file in, which could make it valid.
func (n Nearby) mayBeTemplate() bool {
	if slices.ContainsFunc(n.snapshot.links(n.path).Releases, (*release.Release).IsBareChart) {
		return false
	}
	text, _ := n.snapshot.Text(n.path) // what cannot be read has no diagnostics
	return slices.ContainsFunc([]string{"{{", "{%", "${", "%{"}, func(opener string) bool { return bytes.Contains(text, []byte(opener)) })
}

func (n Nearby) isPastFirstDocument(d Diagnostic) bool {
	layer := d.found.Layer
	isSyntaxErrorOfLayer := d.Rule == finding.YAMLSyntax && layer != nil && layer.Syntax != nil
	return isSyntaxErrorOfLayer && layer.Syntax.Document > 0
}

// Explain is [Snapshot.Explain] for an offset in the file, without the landings.
func (n Nearby) Explain(offset int) *Value {
	value, _ := n.snapshot.Explain(withoutRenders(), Location{n.path, offset, offset}, "", false) // only landings can fail
	return value
}

// Complete is [Snapshot.Complete] for an offset in the file, without the fields that take a render.
func (n Nearby) Complete(offset int) []Completion {
	return n.snapshot.Complete(withoutRenders(), Location{n.path, offset, offset})
}

// withoutRenders returns a context that has ended. A render needs the CRDs of the whole workspace.
func withoutRenders() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
