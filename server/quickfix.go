package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// maxQuickFixDiagnostics bounds the diagnostics that one request gets fixes for, as each fix costs a render.
const maxQuickFixDiagnostics = 20

func (s *session) quickFixes(ctx context.Context, t target, p *protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	// Editors ask after every move of the cursor, only to decide whether to show the quick fix icon.
	if p.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic && len(p.Context.Diagnostics) == 0 {
		return nil, nil
	}
	report, err := s.check(ctx, t)
	if err != nil {
		return nil, err
	}
	c := s.converter(t)
	var actions, ignores []protocol.CodeAction
	for _, i := range requestedDiagnostics(t, report.Diagnostics, p) {
		d := report.Diagnostics[i]
		fixes, err := startRender(s, t, "fixes", i, func(ctx context.Context) ([]analysis.Fix, error) { return t.snapshot.Fixes(ctx, d) }).wait(ctx)
		if interrupted(err) {
			return nil, err
		}
		if err != nil {
			s.conn.Log(err)
		}
		action := protocol.CodeAction{Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{c.diagnostic(d)}}
		if title := downloadTitles[d.Rule]; title != "" && report.Fetchable {
			download := action
			download.Title, download.Command = title, command(title, commandDownload, commandArgument{URI: t.uri})
			actions = append(actions, download)
		}
		for _, fix := range fixes {
			action.Title, action.IsPreferred, action.Edit = fix.Title, new(fix.Preferred), c.workspaceEdit(fix.Edits)
			switch {
			case action.Edit == nil:
			case fix.Ignore:
				ignores = append(ignores, action)
			default:
				actions = append(actions, action)
			}
		}
	}
	return append(actions, ignores...), nil
}

// requestedDiagnostics returns the indexes of the diagnostics that a request wants fixes for:
// those that it names, or else those in its range, or else those on its lines.
func requestedDiagnostics(t target, found []analysis.Diagnostic, p *protocol.CodeActionParams) []int {
	named := func(d analysis.Diagnostic) bool {
		return slices.ContainsFunc(p.Context.Diagnostics, func(shown protocol.Diagnostic) bool {
			return shown.Code == protocol.String(d.Rule) && t.text.Offset(shown.Range.Start) == d.Start
		})
	}
	within := func(start, end int) func(analysis.Diagnostic) bool {
		return func(d analysis.Diagnostic) bool { return d.Start <= end && start <= d.End }
	}
	start, end := t.text.Span(p.Range)
	lineStart, _ := t.text.Line(start)
	_, lineEnd := t.text.Line(end)

	var indexes []int
	for _, wanted := range []func(analysis.Diagnostic) bool{named, within(start, end), within(lineStart, lineEnd)} {
		for i, d := range found {
			if len(indexes) < maxQuickFixDiagnostics && d.Rule != "" && wanted(d) {
				indexes = append(indexes, i)
			}
		}
		if len(indexes) > 0 {
			break
		}
	}
	return indexes
}
