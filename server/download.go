package server

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

// downloadTitles maps each rule that a download can fix to the title of its code action.
var downloadTitles = map[string]string{
	"missing-chart":      "Download chart",
	"missing-dependency": "Download the chart's dependencies",
	"missing-crd":        "Download the schemas of the custom resources",
	"unchecked-schema":   "Download the schemas that the chart refers to",
}

// download fetches the charts and schemas that a file's releases lack, and returns how many it downloaded.
func (s *session) download(ctx context.Context, path string) (int, error) {
	s.downloading.Lock()
	defer s.downloading.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := s.showProgress("Downloading", 0, cancel)
	defer p.end()

	downloaded, err := s.currentWorkspace().Fetch(ctx, []string{path}, p.step)
	if downloaded > 0 {
		s.refreshFromDisk()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.invalidate()
	}
	switch {
	case ctx.Err() != nil:
		return downloaded, protocol.ErrRequestCancelled
	case err != nil:
		return downloaded, errors.New("the download failed: " + escapeLinks(editorAdvice(err.Error(), "")))
	}
	return downloaded, nil
}

// downloadIfAllowed starts a download if the user's setting allows it. It tries once for each set of missing
// items, and only when all files are saved, because a half-typed URL in any of them may name
// someone else's server.
func (s *session) downloadIfAllowed(t target, report *analysis.Report) {
	s.ifCurrent(t, func(f *file) {
		missing := missingDownloads(report)
		if s.settings.download && f.triedDownload != missing && !s.anyUnsaved() {
			f.triedDownload = missing
			go s.runLogged(func() error { return s.downloadInBackground(t.path) })
		}
	})
}

func (s *session) downloadInBackground(path string) error {
	_, err := s.download(s.ctx, path)
	if errors.Is(err, protocol.ErrRequestCancelled) {
		return nil
	}
	s.warn(err)
	return err
}

// anyUnsaved reports whether any open file has unsaved edits. The session must be locked.
func (s *session) anyUnsaved() bool {
	for _, f := range s.files {
		if f.unsaved {
			return true
		}
	}
	return false
}

// missingDownloads returns a string that identifies what a download would fetch. It is never empty.
func missingDownloads(report *analysis.Report) string {
	lines := []string{"download"}
	for _, d := range report.Diagnostics {
		if downloadTitles[d.Rule] != "" {
			lines = append(lines, d.Message)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
