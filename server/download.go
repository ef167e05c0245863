package server

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// downloadTitles names, for each rule that a download can satisfy, the action that starts one.
var downloadTitles = map[string]string{
	"missing-chart":      "Download chart",
	"missing-dependency": "Download the chart's dependencies",
	"unchecked-schema":   "Download the schemas that the chart refers to",
}

// download fetches what a file's releases lack, and returns how many things landed.
func (s *session) download(ctx context.Context, path string) (int, error) {
	s.downloading.Lock()
	defer s.downloading.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := s.report("Downloading", 0, cancel)
	defer p.end()

	landed, err := s.currentWorkspace().Fetch(ctx, []string{path}, p.step)
	if landed > 0 {
		s.refresh()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.invalidate()
	}
	switch {
	case ctx.Err() != nil:
		return landed, protocol.ErrRequestCancelled
	case err != nil:
		return landed, errors.New("the download failed: " + inert(err.Error()))
	}
	return landed, nil
}

// downloadIfAllowed starts a download if the user's setting allows it. It tries once for the same
// lack, and only for a saved file: a half-typed address names someone else's host.
func (s *session) downloadIfAllowed(t target, report *analysis.Report) {
	s.ifCurrent(t, func(f *file) {
		if wanted := lacking(report); s.settings.download && f.wanted != wanted && !s.anyUnsaved() {
			f.wanted = wanted
			go s.attempt(func() error { return s.downloadUnasked(t.path) })
		}
	})
}

func (s *session) downloadUnasked(path string) error {
	_, err := s.download(s.ctx, path)
	if errors.Is(err, protocol.ErrRequestCancelled) {
		return nil
	}
	s.warn(err)
	return err
}

// anyUnsaved looks at every file, because the address of a chart can come from any of them.
func (s *session) anyUnsaved() bool {
	for _, f := range s.files {
		if f.unsaved {
			return true
		}
	}
	return false
}

// lacking describes what a download would bring.
func lacking(report *analysis.Report) string {
	lines := []string{"download"}
	for _, d := range report.Diagnostics {
		if downloadTitles[d.Rule] != "" {
			lines = append(lines, d.Message)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
