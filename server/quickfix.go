package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// mostFixed bounds the diagnostics that one request gets fixes for, as each fix costs a render.
const mostFixed = 20

func (s *session) quickFixes(ctx context.Context, t target, p *protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	// Editors ask after every move of the cursor, to light a bulb.
	if p.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic && len(p.Context.Diagnostics) == 0 {
		return nil, nil
	}
	report, err := s.check(ctx, t)
	if err != nil {
		return nil, err
	}
	c := s.converter(t)
	var actions, ignores []protocol.CodeAction
	for _, i := range askedAbout(t, report.Diagnostics, p) {
		d := report.Diagnostics[i]
		fixes, err := render(s, t, "fixes", i, func(ctx context.Context) ([]analysis.Fix, error) { return t.snapshot.Fixes(ctx, d) }).wait(ctx)
		if interrupted(err) {
			return nil, err
		} else if err != nil {
			s.conn.Log(err)
		}
		action := protocol.CodeAction{Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{c.diagnostic(d)}}
		if title := downloadTitles[d.Rule]; title != "" && report.Fetchable {
			download := action
			download.Title, download.Command = title, command(title, commandDownload, argument{URI: t.uri})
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

// askedAbout returns the indexes of the diagnostics that a request wants fixes for:
// those that it names, or else those in its range, or else those on its lines.
func askedAbout(t target, found []analysis.Diagnostic, p *protocol.CodeActionParams) []int {
	named := func(d analysis.Diagnostic) bool {
		return slices.ContainsFunc(p.Context.Diagnostics, func(shown protocol.Diagnostic) bool {
			return shown.Code == protocol.String(d.Rule) && t.text.Offset(shown.Range.Start) == d.Start
		})
	}
	within := func(start, end int) func(analysis.Diagnostic) bool {
		return func(d analysis.Diagnostic) bool { return d.Start <= end && start <= d.End }
	}
	start, end := t.text.Span(p.Range)
	firstLine, _ := t.text.Line(start)
	_, lastLine := t.text.Line(end)

	var indexes []int
	for _, wanted := range []func(analysis.Diagnostic) bool{named, within(start, end), within(firstLine, lastLine)} {
		for i, d := range found {
			if len(indexes) < mostFixed && d.Rule != "" && wanted(d) {
				indexes = append(indexes, i)
			}
		}
		if len(indexes) > 0 {
			break
		}
	}
	return indexes
}
