package fix

import (
	"context"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
)

// Each verification checks the whole file, so one for every fix would take time with the square of
// the mistakes. In a file with more than maxSingly diagnostics, like fixes are verified together.
const (
	maxSingly = 50
	// maxBulkTrials bounds the search for the bad fixes among them. Fixes that it leaves open are not offered.
	maxBulkTrials = 64
)

// bulk holds the verified first fix of each diagnostic of a file.
type bulk struct {
	sync.Mutex
	fixes map[bulkKey][]Fix
}

type bulkKey struct {
	start int
	code  string
}

func (x *Fixer) fixesInBulk(ctx context.Context, d check.Diagnostic) (_ []Fix, err error) {
	shared, _ := x.bulks.LoadOrStore(d.File, &bulk{})
	b := shared.(*bulk)
	b.Lock()
	defer b.Unlock()
	if b.fixes == nil {
		b.fixes, err = x.verifyAll(ctx, d.File)
	}
	return b.fixes[bulkKey{d.Start, d.Code}], err
}

func (x *Fixer) verifyAll(ctx context.Context, path string) (map[bulkKey][]Fix, error) {
	result, err := x.snapshot.Check(ctx, path)
	if err != nil {
		return nil, err
	}
	verified, groups := map[bulkKey][]Fix{}, groupAlike(result.Diagnostics())
	for trials := 0; len(groups) > 0 && trials < maxBulkTrials; trials++ {
		group := groups[0]
		groups = groups[1:]
		verdict, err := verify(ctx, x.snapshot, path, group...)
		switch {
		case err != nil:
			return nil, err
		case verdict != Harmful:
			for _, f := range group {
				f.Verdict = verdict
				verified[bulkKey{f.Diagnostic.Start, f.Diagnostic.Code}] = []Fix{f}
			}
		case len(group) > 1:
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		}
	}
	return verified, nil
}

// groupAlike groups the first fix of each diagnostic with those that earn the same verdict if they work.
func groupAlike(diagnostics []check.Diagnostic) (groups [][]Fix) {
	type class struct{ sameValue, clearsError bool }
	groupOf := map[class]int{}
	for _, d := range diagnostics {
		if len(d.Suggestions) == 0 || d.Suggestions[0].LastResort {
			continue
		}
		f, ok := newFix(d, d.Suggestions[0])
		if !ok {
			continue
		}
		c := class{f.Suggestion.SameValue, d.Severity == finding.Error}
		if _, known := groupOf[c]; !known {
			groupOf[c], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[c]] = append(groups[groupOf[c]], f)
	}
	return groups
}
