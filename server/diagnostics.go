package server

import (
	"context"
	"path/filepath"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/rpc"
)

const checkTask = "check"

// errPullSuperseded is the protocol's ServerCancelled, for a pull that a newer one has replaced.
var errPullSuperseded = &jsonrpc2.Error{
	Code:    -32802,
	Message: "a newer request asks for the same diagnostics",
	Data:    []byte(`{"retriggerRequest":false}`),
}

// check returns the complete report on a target. It fails only when it is interrupted.
func (s *session) check(ctx context.Context, t target) (*analysis.Report, error) {
	return startRender(s, t, checkTask, 0, func(ctx context.Context) (*analysis.Report, error) {
		defer s.showProgressIfSlow("Checking " + filepath.Base(t.path)).end()
		report, err := rpc.Recover(func() (*analysis.Report, error) { return t.snapshot.Check(ctx, t.path) })
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			s.conn.Log(err)
			return uncheckedReport(t, err), nil
		case report.Fetchable:
			s.downloadIfAllowed(t, report)
		}
		return report, nil
	}).wait(ctx)
}

func (t target) checkStarted() bool {
	_, started := t.tasks.Load(taskKey{name: checkTask, path: t.path})
	return started
}

// uncheckedReport is the report on a file that could not be checked. It has a diagnostic, so that the file does not look clean.
func uncheckedReport(t target, cause error) *analysis.Report {
	start, end := t.text.Line(0)
	return &analysis.Report{Partial: true, Diagnostics: []analysis.Diagnostic{{
		Location: analysis.Location{Path: t.path, Start: start, End: end},
		Severity: analysis.Information,
		Message:  "this file could not be checked: " + firstLine(cause.Error()),
	}}}
}

func (s *session) pullDiagnostics(params []byte) (rpc.Work, error) {
	t, ok, err := s.targetIn(params)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	pull := s.sequence.Add(1)
	if ok && s.files[t.path] != nil {
		s.files[t.path].lastPull = pull
	}
	s.rendering.Add(1) // before the work starts, so that the next lookup gets the short timeout
	return func(ctx context.Context) (any, error) {
		defer s.rendering.Add(-1)
		report := protocol.FullDocumentDiagnosticReport{Kind: "full", Items: []protocol.Diagnostic{}}
		if !ok {
			return report, nil
		}
		items, err := s.latestDiagnostics(ctx, t, pull)
		report.Items = append(report.Items, items...)
		return report, err
	}, nil
}

// latestDiagnostics checks the document again after each edit that interrupts it, because a client
// applies the response to the text that it has when the response arrives.
func (s *session) latestDiagnostics(ctx context.Context, t target, pull int64) ([]protocol.Diagnostic, error) {
	if t.checkStarted() {
		s.refreshFromDisk() // a repeated pull may mean that the client has seen a change on disk
	}
	for {
		report, err := s.check(ctx, t)
		switch {
		case err == nil:
			return s.converter(t).diagnostics(report.Diagnostics), nil
		case ctx.Err() != nil || s.ctx.Err() != nil || !interrupted(err):
			return nil, err
		}
		next, ok := s.target(t.uri)
		switch {
		case !ok:
			return nil, nil // it can no longer be read
		case t.isOpen() && !next.isOpen():
			return nil, nil // it was closed
		case !next.sameVersion(t.document) && s.pulledSince(t.path, pull):
			return nil, errPullSuperseded
		}
		t = next
	}
}

func (s *session) pulledSince(path string, pull int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.files[path]
	return f != nil && f.lastPull > pull
}
