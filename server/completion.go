package server

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// Hover and completion can say more after a render of their own. They wait for it
// only briefly, and hardly at all when it would queue behind another.
const (
	patienceWhenIdle = 300 * time.Millisecond
	patienceWhenBusy = 4 * time.Millisecond
	// patienceForAny applies when there is nothing else to show, so the user loses nothing by the wait.
	patienceForAny = 2 * time.Second
)

func (s *session) patience(ctx context.Context, t target) (context.Context, context.CancelFunc) {
	_, checked := t.jobs.Load(jobKey{name: checkJob, path: t.path})
	aboutToRender := !checked && !s.client.pulls
	if aboutToRender || s.rendering.Load() > 0 {
		return context.WithTimeout(ctx, patienceWhenBusy)
	}
	return context.WithTimeout(ctx, patienceWhenIdle)
}

func (s *session) completion(ctx context.Context, t target, p *protocol.CompletionParams) (any, error) {
	at := t.at(p.Position)
	// A space asks for the values of a key. Anywhere else, a list would get in the way of typing.
	if p.Context.TriggerKind == protocol.CompletionTriggerKindTriggerCharacter && !bytes.HasSuffix(t.text.Bytes()[:at.Start], []byte(": ")) {
		return nil, nil
	}
	complete := func(ctx context.Context, cancel context.CancelFunc) ([]analysis.Completion, bool) {
		defer cancel()
		return t.snapshot.Complete(ctx, at), ctx.Err() != nil
	}
	found, incomplete := complete(s.patience(ctx, t))
	if incomplete {
		s.warm(t, at)
		if len(found) == 0 {
			found, incomplete = complete(context.WithTimeout(ctx, patienceForAny))
		}
	}
	list := protocol.CompletionList{IsIncomplete: incomplete, Items: make([]protocol.CompletionItem, len(found))}
	for i, c := range found {
		list.Items[i] = s.completionItem(t, c, i)
	}
	return list, ctx.Err()
}

// warm lets a completion that ran out of time finish, so that the next keystroke finds its render cached.
// It outlives the view, which that keystroke replaces.
func (s *session) warm(t target, at analysis.Location) {
	if s.warming.CompareAndSwap(false, true) {
		go s.attempt(func() error {
			defer s.warming.Store(false)
			t.snapshot.Complete(s.ctx, at)
			return nil
		})
	}
}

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
