package server

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
)

func (s *session) codeLenses(ctx context.Context, t target, _ *protocol.CodeLensParams) (any, error) {
	offered, err := s.choiceCommands(ctx, t)
	lenses := make([]protocol.CodeLens, len(offered))
	for i, c := range offered {
		lenses[i] = protocol.CodeLens{Command: c}
	}
	return lenses, err
}

// choiceCommands returns the command that chooses a file's release, or else its chart, if there is a choice to make.
func (s *session) choiceCommands(ctx context.Context, t target) ([]protocol.Command, error) {
	readers, err := s.readers(ctx, t)
	if err != nil {
		return nil, err
	}
	about := commandArgument{URI: t.uri}
	switch chosen := s.chosenAmong(readers, t.path); {
	case len(readers) > 1 && chosen.ID != "":
		return []protocol.Command{command(fmt.Sprintf("Following %s, one of %d releases", chosen.Name, len(readers)), commandFollow, about)}, nil
	case len(readers) > 1:
		return []protocol.Command{command(fmt.Sprintf("%d releases: choose one to follow", len(readers)), commandFollow, about)}, nil
	case len(t.snapshot.Charts()) > 0 && t.snapshot.MayHoldValues(ctx, t.path):
		return []protocol.Command{command("Choose a Helm chart for this file", commandLink, about)}, nil
	}
	return nil, nil
}
