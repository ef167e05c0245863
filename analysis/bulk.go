package analysis

import (
	"context"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/rules"
)

// Each verification checks the whole file, so one for every fix would take time with the square of
// the mistakes. In a file with more than maxSingly diagnostics, like fixes are verified together.
const (
	maxSingly = 50
	// maxBulkTrials bounds the search for the bad fixes among them. Fixes that it leaves open are not offered.
	maxBulkTrials = 64
)

type bulk struct {
	sync.Mutex
	judged map[bulkKey][]candidate
}

type bulkKey struct {
	start int
	rule  string
}

func (s *Snapshot) judgedInBulk(ctx context.Context, d Diagnostic) (_ []candidate, err error) {
	shared, _ := s.bulks.LoadOrStore(d.Path, &bulk{})
	b := shared.(*bulk)
	b.Lock()
	defer b.Unlock()
	if b.judged == nil {
		b.judged, err = s.judgeAll(ctx, d.Path)
	}
	return b.judged[bulkKey{d.Start, d.Rule}], err
}

// judgeAll verifies the first proposal of every diagnostic in a file.
func (s *Snapshot) judgeAll(ctx context.Context, path string) (map[bulkKey][]candidate, error) {
	report, err := s.Check(ctx, path)
	if err != nil {
		return nil, err
	}
	var groups [][]candidate
	groupOf := map[[2]bool]int{} // those in a group earn the same verdict if they work
	for _, d := range report.Diagnostics {
		if len(d.finding.Proposals) == 0 || d.finding.Proposals[0].LastResort {
			continue
		}
		if c, ok := candidateFor(d, d.finding.Proposals[0]); ok {
			sort := [2]bool{c.proposal.Respelling, d.finding.Severity == rules.Error}
			if _, known := groupOf[sort]; !known {
				groupOf[sort], groups = len(groups), append(groups, nil)
			}
			groups[groupOf[sort]] = append(groups[groupOf[sort]], c)
		}
	}
	judged := map[bulkKey][]candidate{}
	for trials := 0; len(groups) > 0 && trials < maxBulkTrials; trials++ {
		group := groups[0]
		groups = groups[1:]
		verdict, err := s.verify(ctx, path, group...)
		if err != nil {
			return nil, err
		}
		if verdict == harmful && len(group) > 1 {
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
			continue
		}
		for _, c := range group {
			c.verdict = verdict
			judged[bulkKey{c.diagnostic.Start, c.diagnostic.Rule}] = []candidate{c}
		}
	}
	return judged, nil
}
