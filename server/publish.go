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
	// keyGap is how long a full check waits when the last one was interrupted, as
	// the user is then typing faster than the chart renders. Otherwise it starts at once.
	keyGap = 100 * time.Millisecond
	// pause is how long the user must stop typing before the other open files are checked again.
	pause = 200 * time.Millisecond
)

// publishQuick sends, for each edited file, what can be found without a render. The findings of the
// last full check stay until the next one ends, so nothing flickers.
func (s *session) publishQuick() error {
	for _, path := range s.pathsByRecency(func(f *file) bool { return f.published != f.document }) {
		v := s.currentView()
		t := target{v, v.open[path]}
		if t.document == nil {
			continue
		}
		quick := v.snapshot.Quick(path)
		s.publish(t, func(f *file) ([]analysis.Diagnostic, bool) {
			if f.published == t.document {
				return nil, false // the full check was faster
			}
			f.published = t.document
			merged := withQuick(f.complete, quick)
			return merged, len(merged) > 0 || f.marked
		})
	}
	return nil
}

// updater returns the work that brings what the client shows up to date with the view. A newer view interrupts it.
func (s *session) updater() func() error {
	typing := false
	return func() error {
		paths := s.pathsByRecency(func(*file) bool { return true })
		if len(paths) == 0 {
			return nil
		}
		v, began := s.currentView(), time.Now()
		if typing && !v.lasts(keyGap) {
			return nil
		}
		if typing = !s.publishComplete(v, paths[:1]); v.lasts(pause - time.Since(began)) {
			go s.attempt(s.askToRefresh)
			s.prepareSave(target{v, v.open[paths[0]]})
			s.publishComplete(v, paths[1:])
		}
		return nil
	}
}

// publishComplete reports whether it got to the end.
func (s *session) publishComplete(v *view, paths []string) bool {
	for _, path := range paths {
		t := target{v, v.open[path]}
		if s.client.pulls || t.document == nil {
			continue
		}
		report, err := s.check(v.ctx, t)
		if err != nil {
			return false
		}
		s.publish(t, func(f *file) ([]analysis.Diagnostic, bool) {
			f.complete, f.published = report.Diagnostics, t.document
			return report.Diagnostics, true
		})
	}
	return true
}

// publish sends what choose returns, unless the file has moved on. No older result can follow a newer one.
func (s *session) publish(t target, choose func(*file) (found []analysis.Diagnostic, send bool)) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	var found []analysis.Diagnostic
	send := false
	if s.ifCurrent(t, func(f *file) { found, send = choose(f) }); !send {
		return
	}
	converted := s.converter(t).diagnostics(found) // reads files, which edits must not wait for
	s.ifCurrent(t, func(f *file) {
		f.marked = len(found) > 0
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

// askToRefresh has the client ask again for what it pulls.
func (s *session) askToRefresh() error {
	ctx, cancel := context.WithTimeout(s.ctx, answerTime)
	defer cancel()
	var diagnostics, hints error
	if s.client.refreshesDiagnostics {
		diagnostics = s.conn.Call(ctx, "workspace/diagnostic/refresh", nil, nil)
	}
	if s.client.refreshesHints {
		hints = s.conn.Call(ctx, "workspace/inlayHint/refresh", nil, nil)
	}
	return errors.Join(diagnostics, hints)
}

// pathsByRecency returns the paths of the wanted open files, the last edited first.
func (s *session) pathsByRecency(wanted func(*file) bool) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := slices.DeleteFunc(slices.Collect(maps.Keys(s.files)), func(path string) bool { return !wanted(s.files[path]) })
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(s.files[b].changed, s.files[a].changed) })
	return paths
}

// carry moves diagnostics along with an edit that puts size bytes between two offsets, and drops those that it touches.
func carry(found []analysis.Diagnostic, start, end, size int) []analysis.Diagnostic {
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

// withQuick adds to carried diagnostics the quick ones that start elsewhere. In the same place, the full check's wording stays.
func withQuick(carried, quick []analysis.Diagnostic) []analysis.Diagnostic {
	taken := make(map[int]bool, len(carried))
	for _, d := range carried {
		taken[d.Start] = true
	}
	merged := slices.Clone(carried)
	for _, d := range quick {
		if !taken[d.Start] {
			merged = append(merged, d)
		}
	}
	slices.SortStableFunc(merged, func(a, b analysis.Diagnostic) int { return cmp.Compare(a.Start, b.Start) })
	return merged
}
