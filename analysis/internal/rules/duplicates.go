package rules

import (
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func (e *exam) duplicateKeys() {
	for s := range e.written() {
		for _, earlier := range s.Replaced {
			if s.Merged || earlier.Merged || s.Origin != nil && s.Parent.Origin != nil {
				continue
			}
			f := Finding{
				Rule: duplicateKey, Severity: Warning,
				Related:   []Related{{source.Span{File: s.layer.Span().File, Range: earlier.KeyRange}, "the earlier one"}},
				Proposals: []Proposal{{Title: "Keep only the later one", Changes: []values.Change{{Op: values.MergeDuplicates, Path: s.path}}}},
			}
			lost := dropped(earlier.Value, s.Value)
			switch {
			case len(earlier.Children) > 0 && values.TypeOf(s.Value) == values.Object && len(lost) > 0:
				f.Message = fmt.Sprintf("%s appears twice, and Helm keeps only this block: it drops the earlier %s", s.KeyText, keyList(lost))
				f.Proposals[0].Title = "Merge the two blocks"
			case values.Equal(earlier.Value, s.Value) && !values.HoldsUnknown(s.Value) || !values.Truthy(earlier.Value) && values.TypeOf(s.Value).Collection():
				f.Severity, f.Message = Hint, s.KeyText+" appears twice; the earlier one adds nothing"
			default:
				f.Message = s.KeyText + " appears twice, and Helm keeps only this value"
			}
			if e.Index != nil && !e.Index.IsRead(s.path) {
				f.Severity = Hint
			}
			e.reportKey(s, f)
		}
	}
}

// reportKey records a finding on a key, which leaves its value open to others.
func (e *exam) reportKey(s site, f Finding) {
	was := e.reported[s.Node]
	e.report(s, s.keyRange(), f)
	e.reported[s.Node] = was
}

// dropped lists the outermost paths that lower has and upper lacks.
func dropped(lower, upper any) (lost []values.Path) {
	for path := range values.All(lower) {
		parent, _ := values.Get(upper, path.Parent())
		if _, kept := values.Get(upper, path); !kept && !path.InList() && values.TypeOf(parent) == values.Object {
			lost = append(lost, path)
		}
	}
	return lost
}

func keyList(paths []values.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = dotted(path)
	}
	return list(names, "and")
}
