package server

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/rpc"
)

const (
	kindFixAll          protocol.CodeActionKind = "source.fixAll.valuesls"
	kindRemoveRedundant protocol.CodeActionKind = "source.removeRedundant.valuesls"
	kindChoose          protocol.CodeActionKind = "source.choose.valuesls"
	kindPreview         protocol.CodeActionKind = "source.preview.valuesls"
)

// A rewrite is an action on a whole file.
type rewrite struct {
	kind  protocol.CodeActionKind
	title string
	// mayApply reports, without rendering again, whether there may be something to change.
	mayApply func(target, *analysis.Report) bool
	edits    func(context.Context, target) ([]analysis.Edit, error)
}

var (
	fixAll = rewrite{
		kind:  kindFixAll,
		title: "Apply all safe fixes",
		mayApply: func(_ target, r *analysis.Report) bool {
			return slices.ContainsFunc(r.Diagnostics, func(d analysis.Diagnostic) bool { return d.Severity != analysis.Hint })
		},
		edits: func(ctx context.Context, t target) ([]analysis.Edit, error) {
			edits, _, err := t.snapshot.FixAll(ctx, t.path, false)
			return edits, err
		},
	}
	removeRedundant = rewrite{
		kind:     kindRemoveRedundant,
		title:    "Remove the keys that change nothing",
		mayApply: func(t target, _ *analysis.Report) bool { return hasRedundantKey(t.snapshot.Outline(t.path)) },
		edits:    func(ctx context.Context, t target) ([]analysis.Edit, error) { return t.snapshot.Tidy(ctx, t.path) },
	}
	rewrites = []rewrite{fixAll, removeRedundant}
)

// hasRedundantKey reports whether the outline has a key that changes nothing. Only such keys have a note.
func hasRedundantKey(symbols []analysis.Symbol) bool {
	return slices.ContainsFunc(symbols, func(s analysis.Symbol) bool { return s.Note != "" || hasRedundantKey(s.Children) })
}

// rewriteEdits computes the edits of a rewrite, or waits for the task that is computing them.
func (s *session) rewriteEdits(ctx context.Context, t target, r rewrite) ([]analysis.Edit, error) {
	defer s.showProgressIfSlow(r.title).end()
	return retryOnEdit(ctx, s, t, func(t target) ([]analysis.Edit, error) { return s.startRewrite(t, r).wait(ctx) })
}

func (s *session) startRewrite(t target, r rewrite) *task[[]analysis.Edit] {
	return startRender(s, t, string(r.kind), 0, func(ctx context.Context) ([]analysis.Edit, error) { return r.edits(ctx, t) })
}

func (s *session) codeActions(ctx context.Context, t target, p *protocol.CodeActionParams) (any, error) {
	automatic := p.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic
	// Kinds are hierarchical: a request for "source" includes "source.fixAll.valuesls".
	wanted := func(kind protocol.CodeActionKind) bool {
		if len(p.Context.Only) == 0 {
			return kind == protocol.CodeActionKindQuickFix || !automatic
		}
		return slices.ContainsFunc(p.Context.Only, func(only protocol.CodeActionKind) bool {
			return only == "" || strings.HasPrefix(string(kind)+".", string(only)+".")
		})
	}
	// A menu asks for every source action, whereas a save asks for source.fixAll alone.
	if wanted(kindFixAll) && !wanted(kindRemoveRedundant) {
		return s.fixAllAction(ctx, t, p, wanted(protocol.CodeActionKindQuickFix))
	}
	return retryOnEdit(ctx, s, t, func(t target) (actions []protocol.CodeAction, err error) {
		if wanted(protocol.CodeActionKindQuickFix) {
			if actions, err = s.quickFixes(ctx, t, p); err != nil {
				return nil, err
			}
		}
		more, err := s.sourceActions(ctx, t, wanted)
		if actions = append(actions, more...); err != nil || !wanted(kindChoose) {
			return actions, err
		}
		choices, err := s.choiceCommands(ctx, t) // for editors that show no code lenses
		for _, c := range choices {
			actions = append(actions, protocol.CodeAction{Title: c.Title, Kind: new(kindChoose), Command: c})
		}
		return actions, err
	})
}

// fixAllAction answers a request that names source.fixAll. The protocol does not mark the
// requests of a save, so every request that the user did not invoke counts as one.
func (s *session) fixAllAction(ctx context.Context, t target, p *protocol.CodeActionParams, withQuickFixes bool) (actions []protocol.CodeAction, err error) {
	var edits []analysis.Edit
	if p.Context.TriggerKind != protocol.CodeActionTriggerKindInvoked {
		edits = s.editsOnSave(ctx, t)
	} else if edits, err = s.rewriteEdits(ctx, t, fixAll); err != nil {
		return nil, err
	}
	if withQuickFixes {
		actions, err = retryOnEdit(ctx, s, t, func(t target) ([]protocol.CodeAction, error) { return s.quickFixes(ctx, t, p) })
	}
	if edit := s.converter(t).workspaceEdit(edits); edit != nil {
		actions = append(actions, protocol.CodeAction{Title: fixAll.title, Kind: new(kindFixAll), Edit: edit})
	}
	return actions, err
}

// deferredEdit is the data of an action whose edit the client will request with codeAction/resolve.
type deferredEdit struct {
	URI     uri.URI `json:"uri"`
	Version int32   `json:"version"`
}

// sourceActions returns the actions on the whole file, for a menu.
func (s *session) sourceActions(ctx context.Context, t target, wanted func(protocol.CodeActionKind) bool) ([]protocol.CodeAction, error) {
	if !wanted(kindRemoveRedundant) && !wanted(kindPreview) {
		return nil, nil
	}
	report, err := s.check(ctx, t)
	if err != nil || len(report.Releases) == 0 {
		return nil, err
	}
	var actions []protocol.CodeAction
	for _, r := range rewrites {
		if !wanted(r.kind) || !r.mayApply(t, report) {
			continue
		}
		action := protocol.CodeAction{Title: r.title, Kind: &r.kind}
		if s.client.resolvesEdits {
			action.Data, err = protocol.Marshal(deferredEdit{t.uri, t.version})
		} else {
			action.Edit, err = s.rewriteWorkspaceEdit(ctx, t, r)
		}
		if err != nil {
			return nil, err
		}
		if action.Data != nil || action.Edit != nil {
			actions = append(actions, action)
		}
	}
	if wanted(kindPreview) && slices.ContainsFunc(report.Releases, func(r analysis.Release) bool { return r.Checked }) {
		actions = append(actions, s.previewActions(t)...)
	}
	return actions, nil
}

func (s *session) previewActions(t target) []protocol.CodeAction {
	s.mu.Lock()
	defer s.mu.Unlock()
	var actions []protocol.CodeAction
	for _, p := range previews {
		if p.view != analysis.UnsavedDiff || s.anyUnsaved() {
			show := command(p.title, commandPreview, commandArgument{URI: t.uri, View: p.view, Show: true})
			actions = append(actions, protocol.CodeAction{Title: p.title, Kind: new(kindPreview), Command: show})
		}
	}
	return actions
}

func (s *session) rewriteWorkspaceEdit(ctx context.Context, t target, r rewrite) (*protocol.WorkspaceEdit, error) {
	edits, err := s.rewriteEdits(ctx, t, r)
	return s.converter(t).workspaceEdit(edits), err
}

func (s *session) resolveCodeAction(params []byte) (rpc.Work, error) {
	action, err := decode[protocol.CodeAction](params)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(rewrites, func(r rewrite) bool { return action.Kind != nil && r.kind == *action.Kind })
	if i < 0 || action.Edit != nil {
		return func(context.Context) (any, error) { return action, nil }, nil // there is nothing to resolve
	}
	deferred, err := decode[deferredEdit](action.Data)
	if err != nil {
		return nil, err
	}
	t, ok := s.target(deferred.URI)
	if !ok || t.version != deferred.Version {
		return nil, protocol.ErrContentModified
	}
	return func(ctx context.Context) (any, error) {
		if action.Edit, err = s.rewriteWorkspaceEdit(ctx, t, rewrites[i]); err == nil && action.Edit == nil {
			s.showMessage(protocol.MessageTypeInfo, "there is nothing that can be changed safely")
		}
		return action, err
	}, nil
}
