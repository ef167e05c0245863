package analysis

import (
	"bytes"
	"context"
	"path/filepath"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/review"
	"github.com/valuesls/valuesls/analysis/internal/revision"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// heads holds what is committed in each Git repository that a checked file lies in. It is safe for concurrent use.
type heads struct {
	mu           sync.Mutex
	byRepository map[string]*head
}

// head is the commit that HEAD names.
type head struct {
	commit    string
	workspace *Workspace // nil if the commit cannot be read
	side      func() *review.Side
}

// markUpgrades adds to a result what the uncommitted edits of its file would break in an upgrade.
func (s *Snapshot) markUpgrades(ctx context.Context, result *check.FileResult) error {
	w, path := s.workspace, result.Links.Path
	committed, ok := w.heads.of(w, path)
	if !ok {
		return nil
	}
	// Most files that are opened are as committed, and the commit is not even scanned for them.
	if text, err := committed.workspace.saved.Read(path); err == nil && bytes.Equal(text, result.Text) {
		return nil
	}
	return review.MarkUpgrades(ctx, committed.side(), review.NewSide(s.checked), result)
}

func (h *heads) of(w *Workspace, path string) (head, bool) {
	repository := scan.Repository(w.saved, filepath.Dir(path))
	if repository == "" || !filepath.IsAbs(path) {
		return head{}, false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.byRepository[repository]
	if known == nil {
		known = &head{commit: revision.Head(repository)}
		if rev, err := revision.Open(repository, "HEAD"); err == nil {
			known.workspace = w.at(source.Over(rev.FS()))
			known.reset()
		}
		h.byRepository[repository] = known
	}
	return *known, known.workspace != nil
}

// reset forgets the results of the commit. They depend on the downloads, and on the files that Git ignores.
func (h *head) reset() {
	w := h.workspace
	h.side = sync.OnceValue(func() *review.Side {
		w.Refresh()
		return review.NewSide(w.Snapshot().checked)
	})
}

// refresh reports whether some HEAD names another commit than before.
func (h *heads) refresh(filesChanged bool) (moved bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for repository, known := range h.byRepository {
		if revision.Head(repository) != known.commit {
			delete(h.byRepository, repository)
			moved = true
		} else if filesChanged && known.workspace != nil {
			known.reset()
		}
	}
	return moved
}
