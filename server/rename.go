package server

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// renameProvider gives options only to a client that knows them, as the protocol asks.
func (s *session) renameProvider() protocol.RenameProvider {
	if s.client.preparesRenames {
		return &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	return protocol.Boolean(true)
}

func (s *session) prepareRename(ctx context.Context, t target, p *protocol.PrepareRenameParams) (any, error) {
	at, name, err := t.snapshot.PrepareRename(ctx, t.at(p.Position))
	if name == "" || err != nil {
		return nil, refusal(err)
	}
	return protocol.PrepareRenamePlaceholder{Range: t.text.Range(at.Start, at.End), Placeholder: name}, nil
}

func (s *session) rename(ctx context.Context, t target, p *protocol.RenameParams) (any, error) {
	s.refreshFromDisk() // a file that was saved a moment ago may hold the key
	next, ok := s.target(t.uri)
	if !ok || !next.sameVersion(t.document) {
		return nil, protocol.ErrContentModified
	}
	return retryOnEdit(ctx, s, next, func(t target) (any, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(t.ctx, cancel)()
		edits, err := t.snapshot.Rename(ctx, t.at(p.Position), p.NewName)
		if len(edits) == 0 || err != nil {
			return nil, refusal(err)
		}
		return s.renameEdit(t, edits)
	})
}

func (s *session) renameEdit(t target, edits []analysis.Edit) (any, error) {
	edit := s.converter(t).workspaceEdit(edits)
	if edit == nil {
		return nil, errors.New("one of the files that hold the key can no longer be read")
	}
	return edit, t.ctx.Err() // the edits are for the text of this view
}

// refusal makes an error fit for a message in the editor.
func refusal(err error) error {
	if err == nil || interrupted(err) {
		return err
	}
	return errors.New(escapeLinks(err.Error()))
}
