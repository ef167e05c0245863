package server

import (
	"context"
	"fmt"
	"time"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// emptyCompletionTimeout is how long a completion waits for a render when it has no other items to show.
const emptyCompletionTimeout = 2 * time.Second

func (s *session) completion(ctx context.Context, t target, p *protocol.CompletionParams) (any, error) {
	at := t.at(p.Position)
	if p.Context.TriggerKind == protocol.CompletionTriggerKindTriggerCharacter && !triggersCompletion(t, at) {
		return nil, nil
	}
	if nearby, isScanning := t.nearby(ctx); isScanning {
		return s.completionList(t, nearby.Complete(at.Start), true), ctx.Err()
	}
	t = s.followingAt(ctx, t, p.Position)
	complete := func(ctx context.Context, cancel context.CancelFunc) ([]analysis.Completion, bool) {
		defer cancel()
		return t.snapshot.Complete(ctx, at), ctx.Err() != nil
	}
	found, incomplete := complete(s.withLookupTimeout(ctx, t))
	if incomplete {
		s.finishCompletion(t, at)
		if len(found) == 0 {
			found, incomplete = complete(context.WithTimeout(ctx, emptyCompletionTimeout))
		}
	}
	provisional := len(found) > 0 && found[0].Provisional
	return s.completionList(t, found, incomplete || provisional), ctx.Err()
}

func (s *session) completionList(t target, found []analysis.Completion, incomplete bool) protocol.CompletionList {
	list := protocol.CompletionList{IsIncomplete: incomplete, Items: make([]protocol.CompletionItem, len(found))}
	for i, c := range found {
		list.Items[i] = s.completionItem(t, c, i)
	}
	return list
}

// finishCompletion reruns a timed-out completion in the background, so that the next keystroke finds its
// render cached. It uses the session's context, because that keystroke replaces the view.
func (s *session) finishCompletion(t target, at analysis.Location) {
	if s.completing.CompareAndSwap(false, true) {
		go s.runLogged(func() error {
			defer s.completing.Store(false)
			// With a deadline it ends after the render, and does not wait for the workspace to be read.
			ctx, cancel := context.WithTimeout(s.ctx, time.Minute)
			defer cancel()
			t.snapshot.Complete(ctx, at)
			return nil
		})
	}
}

// completionItem passes the rank on as sortText. Neovim sorts by that alone. VS Code sorts first by how well a label
// matches the typed letters, which is alike for all labels that start with them, and then by sortText.
func (s *session) completionItem(t target, c analysis.Completion, rank int) protocol.CompletionItem {
	item := protocol.CompletionItem{
		Label:    c.Label,
		Kind:     protocol.CompletionItemKindProperty,
		SortText: protocol.NewOptional(fmt.Sprintf("%05d", rank)),
		TextEdit: new(t.text.Edit(c.Edit.Start, c.Edit.End, c.Edit.Text)),
	}
	if c.IsValue {
		item.Kind = protocol.CompletionItemKindEnumMember
	}
	if c.Deprecated && s.client.tagsCompletions {
		item.Tags = []protocol.CompletionItemTag{protocol.CompletionItemTagDeprecated}
	} else if c.Deprecated {
		item.Deprecated = protocol.NewOptional(true) //nolint:staticcheck // for clients that know no tags
	}
	if c.Detail != "" {
		item.Detail.Set(c.Detail)
	}
	if f := s.client.documentation; c.Doc != "" {
		item.Documentation = markup(f, f.Prose(c.Doc))
	}
	if s.client.keepsIndentation {
		item.InsertTextMode = protocol.InsertTextModeAsIs
	}
	return item
}
