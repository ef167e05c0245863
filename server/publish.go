package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

const (
	// typingDelay is how long a full check waits when the last one was interrupted, as
	// the user is then typing faster than the chart renders. Otherwise it starts at once.
	typingDelay = 100 * time.Millisecond
	// otherFilesDelay is how long the user must stop typing before the other open files are checked again.
	otherFilesDelay = 200 * time.Millisecond
	// interimDelay is how long a full check runs before the part of it that needs no app of apps is sent ahead.
	interimDelay = 300 * time.Millisecond
)

// publishQuick sends, for each edited file, the diagnostics that need no render. Those of the
// last full check stay until the next one ends, so nothing flickers.
func (s *session) publishQuick() error {
	for _, path := range s.pathsByRecency(func(f *file) bool { return f.published != f.document }) {
		v := s.currentView()
		t := target{v, v.open[path]}
		if t.document == nil {
			continue
		}
		quick, isScanning := t.quickDiagnostics(s.ctx)
		s.publish(t, func(f *file) ([]analysis.Diagnostic, bool) {
			if f.published == t.document {
				return nil, false // the full check was faster
			}
			if !isScanning { // Otherwise they are due again once the scan has ended.
				f.published = t.document
			}
			merged := mergeQuick(f.lastFull, quick)
			return merged, len(merged) > 0 || f.showsDiagnostics
		})
	}
	return nil
}

// quickDiagnostics returns fewer of them while the workspace is being scanned.
func (t target) quickDiagnostics(ctx context.Context) (found []analysis.Diagnostic, isScanning bool) {
	if nearby, isScanning := t.nearby(ctx); isScanning {
		return nearby.Diagnostics(), true
	}
	return t.snapshot.Quick(t.path), false
}

// publishInterim sends what becomes known of a file while its full check still waits for the rest of the workspace.
// It sends no empty list, which would say that the file is clean. ctx ends with the full check.
func (s *session) publishInterim(ctx context.Context, t target) {
	if t.scan.wait(ctx) != nil {
		return
	}
	s.quickIsDue.notify()
	select {
	case <-ctx.Done():
		return
	case <-time.After(interimDelay):
	}
	found := t.snapshot.Interim(ctx, t.path)
	s.publish(t, func(f *file) ([]analysis.Diagnostic, bool) {
		if len(found) == 0 || ctx.Err() != nil {
			return nil, false
		}
		f.published = t.document
		return mergeQuick(f.lastFull, found), true
	})
}

// newUpdater returns the function that runs after each change of view. It checks the last edited
// file first, and the other open files once the user pauses. A newer view interrupts it.
func (s *session) newUpdater() func() error {
	typing := false
	return func() error {
		paths := s.pathsByRecency(func(*file) bool { return true })
		if len(paths) == 0 {
			return nil
		}
		v, began := s.currentView(), time.Now()
		if typing && !v.staysCurrentFor(typingDelay) {
			return nil
		}
		typing = !s.publishFull(v, paths[:1])
		if v.staysCurrentFor(otherFilesDelay - time.Since(began)) {
			go s.runLogged(s.requestRefresh)
			s.prepareSave(target{v, v.open[paths[0]]})
			s.publishFull(v, paths[1:])
		}
		return nil
	}
}

// publishFull checks each file and pushes its diagnostics. It returns false if it was interrupted.
func (s *session) publishFull(v *view, paths []string) bool {
	for _, path := range paths {
		t := target{v, v.open[path]}
		if s.client.pullsDiagnostics || t.document == nil {
			continue
		}
		interim, endInterim := context.WithCancel(v.ctx)
		go s.runLogged(func() error { s.publishInterim(interim, t); return nil })
		report, err := s.check(v.ctx, t)
		endInterim()
		if err != nil {
			return false
		}
		s.publish(t, func(f *file) ([]analysis.Diagnostic, bool) {
			f.lastFull, f.published = report.Diagnostics, t.document
			return report.Diagnostics, true
		})
	}
	return true
}

// publish sends the diagnostics that choose returns, unless the file has been edited or closed
// since the target was taken. So an older result never follows a newer one.
func (s *session) publish(t target, choose func(*file) (found []analysis.Diagnostic, send bool)) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	var found []analysis.Diagnostic
	send := false
	s.ifCurrent(t, func(f *file) { found, send = choose(f) })
	if !send {
		return
	}
	converted := s.converter(t).diagnostics(found) // reads files, so it runs without the session's lock
	s.ifCurrent(t, func(f *file) {
		f.showsDiagnostics = len(found) > 0
		s.conn.Notify("textDocument/publishDiagnostics", protocol.PublishDiagnosticsParams{
			URI: t.uri, Version: protocol.NewOptional(t.version), Diagnostics: converted,
		})
	})
}

// ifCurrent calls do, with the session locked, if the target is still the open version of its file.
func (s *session) ifCurrent(t target, do func(*file)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f := s.files[t.path]; f != nil && f.document == t.document && s.ctx.Err() == nil {
		do(f)
	}
}

// requestRefresh asks the client to pull its diagnostics, inlay hints and code lenses again.
func (s *session) requestRefresh() error {
	ctx, cancel := context.WithTimeout(s.ctx, clientTimeout)
	defer cancel()
	var diagnostics, hints, lenses error
	if s.client.refreshesDiagnostics {
		diagnostics = s.conn.Call(ctx, "workspace/diagnostic/refresh", nil, nil)
	}
	if s.client.refreshesHints {
		hints = s.conn.Call(ctx, "workspace/inlayHint/refresh", nil, nil)
	}
	if s.client.refreshesLenses {
		lenses = s.conn.Call(ctx, "workspace/codeLens/refresh", nil, nil)
	}
	return errors.Join(diagnostics, hints, lenses)
}

// pathsByRecency returns the paths of the wanted open files, the last edited first.
func (s *session) pathsByRecency(wanted func(*file) bool) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := slices.DeleteFunc(slices.Collect(maps.Keys(s.files)), func(path string) bool { return !wanted(s.files[path]) })
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(s.files[b].lastEdit, s.files[a].lastEdit) })
	return paths
}

// shiftDiagnostics adjusts diagnostics for an edit that replaces the bytes from start to end
// with size bytes. It drops those that overlap the edit.
func shiftDiagnostics(found []analysis.Diagnostic, start, end, size int) []analysis.Diagnostic {
	if start == end && size == 0 {
		return found
	}
	var kept []analysis.Diagnostic
	for _, d := range found {
		switch {
		case d.End <= start:
			kept = append(kept, d)
		case d.Start >= end:
			shift := size - (end - start)
			d.Start, d.End = d.Start+shift, d.End+shift
			kept = append(kept, d)
		}
	}
	return kept
}

// mergeQuick adds quick diagnostics to those of the last full check. Where two start at the same offset, the full check's stays.
func mergeQuick(full, quick []analysis.Diagnostic) []analysis.Diagnostic {
	taken := make(map[int]bool, len(full))
	for _, d := range full {
		taken[d.Start] = true
	}
	merged := slices.Clone(full)
	for _, d := range quick {
		if !taken[d.Start] {
			merged = append(merged, d)
		}
	}
	slices.SortStableFunc(merged, func(a, b analysis.Diagnostic) int { return cmp.Compare(a.Start, b.Start) })
	return merged
}
