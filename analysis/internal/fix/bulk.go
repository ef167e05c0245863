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

// bulk holds the verified first fix of each diagnostic of one class in a file.
type bulk struct {
	sync.Mutex
	fixes map[bulkKey][]Fix
}

type bulkKey struct {
	start int
	code  string
}

// fixClass is the same for the first fixes that earn the same verdict if they work. Those of hints are
// a class of their own, as they are many and seldom asked for.
type fixClass struct {
	path                           string
	sameValue, clearsError, isHint bool
}

func classOf(d check.Diagnostic) fixClass {
	return fixClass{d.File, d.Suggestions[0].SameValue, d.Severity == finding.Error, d.Configured == finding.Hint}
}

func (x *Fixer) fixesInBulk(ctx context.Context, d check.Diagnostic) (_ []Fix, err error) {
	shared, _ := x.bulks.LoadOrStore(classOf(d), &bulk{})
	b := shared.(*bulk)
	b.Lock()
	defer b.Unlock()
	if b.fixes == nil {
		b.fixes, err = x.verifyClass(ctx, classOf(d))
	}
	return b.fixes[bulkKey{d.Start, d.Code}], err
}

func (x *Fixer) verifyClass(ctx context.Context, class fixClass) (map[bulkKey][]Fix, error) {
	result, err := x.snapshot.Check(ctx, class.path)
	if err != nil {
		return nil, err
	}
	verified, groups := map[bulkKey][]Fix{}, [][]Fix{}
	if all := firstFixes(result.Diagnostics(), class); len(all) > 0 {
		groups = append(groups, all)
	}
	for trials := 0; len(groups) > 0 && trials < maxBulkTrials; trials++ {
		group := groups[0]
		groups = groups[1:]
		verdict, err := verify(ctx, x.snapshot, class.path, group...)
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

// firstFixes returns the likeliest fix of each diagnostic of a class.
func firstFixes(diagnostics []check.Diagnostic, class fixClass) (fixes []Fix) {
	for _, d := range diagnostics {
		if len(d.Suggestions) == 0 || d.Suggestions[0].LastResort || classOf(d) != class {
			continue
		}
		if f, ok := newFix(d, d.Suggestions[0]); ok {
			fixes = append(fixes, f)
		}
	}
	return fixes
}
