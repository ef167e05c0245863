package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

func (s *session) definition(ctx context.Context, t target, p *protocol.DefinitionParams) (any, error) {
	t = s.followingAt(ctx, t, p.Position)
	value, err := t.snapshot.Explain(ctx, t.at(p.Position), "", false)
	if value == nil || err != nil {
		return nil, err
	}
	return s.locations(t, value.Definitions), nil
}

// references returns the templates that read a key, and the layers that set it.
func (s *session) references(ctx context.Context, t target, p *protocol.ReferenceParams) (any, error) {
	value, err := t.snapshot.Explain(ctx, t.at(p.Position), "", false)
	if value == nil || err != nil {
		return nil, err
	}
	found := slices.Clone(value.Reads)
	for _, layer := range value.Layers {
		underCursor := layer.Path == value.Path && layer.Start <= value.End && value.Start <= layer.End
		if !underCursor || p.Context.IncludeDeclaration {
			found = append(found, layer.Location)
		}
	}
	overrides, err := t.snapshot.Overrides(ctx, t.at(p.Position))
	return s.locations(t, append(found, overrides...)), err
}

func (s *session) locations(t target, found []analysis.Location) []protocol.Location {
	c, seen := s.converter(t), map[analysis.Location]bool{}
	locations := []protocol.Location{}
	for _, l := range found {
		if location, ok := c.location(l); ok && !seen[l] {
			seen[l] = true
			locations = append(locations, location)
		}
	}
	return locations
}
