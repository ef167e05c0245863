package analysis

import (
	"context"
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/schemagen"
)

// Schema returns a values.schema.json for the chart of a values file. The file's own values play no part.
func (s *Snapshot) Schema(ctx context.Context, path string) ([]byte, error) {
	links := s.links(path)
	if len(links.Releases) == 0 {
		return nil, fmt.Errorf("%s has no chart", path)
	}
	bare := *links.Releases[0]
	bare.Layers, bare.ID.Instance = nil, "(schema)"
	in := s.checked.Load(links, &bare, instance.Fresh)
	if ref, ok := in.NotDownloaded(); ok {
		return nil, fmt.Errorf("the chart %s is not downloaded; get it with valuesls fetch --chart", ref)
	}
	switch {
	case in.LoadErr != nil:
		return nil, fmt.Errorf("the chart cannot be loaded: %w", in.LoadErr)
	case in.Chart == nil:
		return nil, fmt.Errorf("%s has no chart", path)
	case len(in.Chart.Missing) > 0:
		return nil, fmt.Errorf("the dependency %s is missing; get it with valuesls fetch or helm dependency build", in.Chart.Missing[0].Name)
	}
	return schemagen.Generate(ctx, s.checked.Tracer(), in)
}
