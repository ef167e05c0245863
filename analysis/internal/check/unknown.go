package check

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// mayBeAverted reports whether a value that cannot be seen here might make the rejection go away.
// No rule gets such a rejection.
func (r Rejection) mayBeAverted() bool {
	switch {
	case !r.in.HasUnseenValues():
		return false
	case r.File != "" && !r.in.UnseenValuesReach(r.File):
		return false
	case !r.isBlamed():
		return !r.isIndependentOfValues()
	case r.Value.IsUnknown():
		return !r.isAboutKey()
	case r.Failure != nil:
		return len(r.Suggestions) == 0 && r.mayLackAValue()
	case r.Schema != nil:
		return r.mayPassSchema()
	case !r.Direct, r.Violation.Kind == values.Missing:
		return true
	case r.Violation.Kind == values.Conflict:
		return r.in.Release.HasOpaqueLayer() || r.hasUnknownNear() || r.isIncomplete()
	}
	return r.isIncomplete()
}

func (r Rejection) isIndependentOfValues() bool {
	return r.NeedsCluster || r.PassedLimit() || r.FailsWith(render.Broken)
}

func (r Rejection) isAboutKey() bool {
	return r.Violation.Kind == values.UnknownField && r.Violation.Path.Key() == r.Value.Path.Key()
}

func (r Rejection) mayLackAValue() bool {
	return !r.Direct || r.FailsWith(render.Refused) || r.Failure.OnNothing()
}

func (r Rejection) mayPassSchema() bool {
	if deletedByNull := r.Violation.Kind == values.Missing; deletedByNull {
		return false
	}
	return r.Violation.Kind == values.Conflict || r.isIncomplete()
}

// isIncomplete reports whether a map is rejected for its content while a part of that is unknown:
//
//	ports:
//	  - name: http
//	    port: ${port}
func (r Rejection) isIncomplete() bool {
	if kind := r.Violation.Kind; kind == values.WrongType || kind == values.UnknownField {
		return false
	}
	block := r.Path
	if r.Violation.Got == nil {
		block = block.Parent()
	}
	return slices.ContainsFunc(r.in.Unknown, func(p values.Path) bool { return p.HasPrefix(block) })
}

// hasUnknownNear reports whether an unknown value stands within two levels of the rejected one.
func (r Rejection) hasUnknownNear() bool {
	block := r.Path[:max(len(r.Path)-2, 1)]
	return slices.ContainsFunc(r.in.Unknown, block.Overlaps)
}
