package server

import (
	"context"
	"errors"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
)

const allReleases = "All releases"

// readers returns the releases that the user can choose from.
func (s *session) readers(ctx context.Context, t target) ([]analysis.Reader, error) {
	return retryOnEdit(ctx, s, t, func(t target) ([]analysis.Reader, error) {
		return startTask(t, "readers", 0, func(ctx context.Context) ([]analysis.Reader, error) {
			return t.snapshot.Readers(ctx, t.path), nil
		}).wait(ctx)
	})
}

// chosenRelease returns the ID of the release that the user has chosen for a file, or "". The choice
// outlasts the release, which vanishes whenever its declaration is half typed.
func (s *session) chosenRelease(path string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chosen[path]
}

// chosenAmong returns the chosen release, or the zero value if the file follows all of these.
func (s *session) chosenAmong(readers []analysis.Reader, path string) analysis.Reader {
	id := s.chosenRelease(path)
	if i := slices.IndexFunc(readers, func(r analysis.Reader) bool { return r.ID == id }); i >= 0 {
		return readers[i]
	}
	return analysis.Reader{}
}

// following narrows a target to the chosen release, if its file has one.
func (s *session) following(ctx context.Context, t target) target {
	id := s.chosenRelease(t.path)
	if id == "" {
		return t
	}
	if snapshot := t.snapshot.Follow(ctx, t.path, id); snapshot != nil {
		narrowed := *t.view
		narrowed.snapshot, narrowed.release = snapshot, id
		t.view = &narrowed
	}
	return t
}

// followingAt is like following, except among the values of another release that the same file declares.
func (s *session) followingAt(ctx context.Context, t target, p protocol.Position) target {
	if narrowed := s.following(ctx, t); narrowed.release != "" && narrowed.snapshot.HasValuesAt(ctx, t.at(p)) {
		return narrowed
	}
	return t
}

type reader struct {
	ID       string  `json:"id"`
	Name     string  `json:"name"`
	Chart    string  `json:"chart"`
	Declared uri.URI `json:"declared,omitzero"`
	Chosen   bool    `json:"chosen"`
}

func (s *session) readersCommand(ctx context.Context, t target, _ *commandArgument) (any, error) {
	readers, err := s.readers(ctx, t)
	chosen, converted := s.chosenAmong(readers, t.path), make([]reader, len(readers))
	for i, r := range readers {
		converted[i] = reader{ID: r.ID, Name: r.Name, Chart: r.Chart, Chosen: r == chosen}
		if r.Declared != "" {
			converted[i].Declared = uri.File(r.Declared)
		}
	}
	return converted, err
}

// followCommand chooses the release that its argument names, or else asks the user for one.
func (s *session) followCommand(ctx context.Context, t target, a *commandArgument) (any, error) {
	readers, err := s.readers(ctx, t)
	if err != nil {
		return nil, err
	}
	id := a.Release
	if id == nil {
		if id, err = s.askForRelease(ctx, readers); id == nil {
			return nil, err
		}
	}
	if *id != "" && !slices.ContainsFunc(readers, func(r analysis.Reader) bool { return r.ID == *id }) {
		return nil, errors.New("that release does not read this file")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chosen[t.path] = *id
	go s.runLogged(s.requestRefresh)
	return nil, nil
}

// askForRelease returns an ID, "" for all releases, or nil if the user cancels.
func (s *session) askForRelease(ctx context.Context, readers []analysis.Reader) (*string, error) {
	names, ids := []string{allReleases}, []string{""}
	for _, r := range readers {
		names, ids = append(names, r.Name), append(ids, r.ID)
	}
	i, err := s.ask(ctx, "which release should hover, completion, hints and previews follow?", names, 1)
	if i < 0 {
		return nil, err
	}
	return &ids[i], nil
}
