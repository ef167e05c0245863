package server

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// patienceForAny is how long a completion waits for a render when it has nothing else to show, so that the user loses nothing.
const patienceForAny = 2 * time.Second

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
