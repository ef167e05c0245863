package kube

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// judgeBuiltin returns the violations in an object of a built-in kind, and the cause if there may be more.
// If the server's version is unknown, what the oldest supported version takes does not count as refused.
func (s Server) judgeBuiltin(obj values.Map, shape *shape) ([]values.Violation, Cause) {
	if s.Version != 0 {
		return s.judgeAs(s.Version.NearestSupported(), obj, shape)
	}
	violations, cause := s.judgeAs(kubeversion.Newest, obj, shape)
	if !rejects(violations) {
		return violations, cause
	}
	older := map[kubeversion.Minor][]values.Violation{}
	violationsAt := func(path values.Path, version kubeversion.Minor) []values.Violation {
		if _, done := older[version]; !done {
			older[version], _ = s.judgeAs(version, obj, shape)
		}
		return slices.DeleteFunc(slices.Clone(older[version]), func(v values.Violation) bool { return !v.Path.Overlaps(path) })
	}
	for i, v := range violations {
		if v.Harmless {
			continue
		}
		since, dropsIt := kubeversion.Oldest, true
		for ; since < kubeversion.Newest && !rejects(violationsAt(v.Path, since)); since++ {
			dropsIt = dropsIt && len(violationsAt(v.Path, since)) > 0
		}
		if since > kubeversion.Oldest {
			violations[i].Harmless, violations[i].RefusedSince, violations[i].WorksBefore = true, since.String(), !dropsIt
		}
	}
	return violations, cause
}

// judgeAs judges an object of a built-in kind as one supported version does.
func (s Server) judgeAs(version kubeversion.Minor, obj values.Map, shape *shape) ([]values.Violation, Cause) {
	decoded, lacking := withoutLacking(version, obj, shape)
	violations, cause := append(check(decoded, shape), lacking...), judged
	if !rejects(violations) { // the server validates only what it could decode
		kept, gated := withoutGated(version, decoded, shape)
		violations, cause = validateBuiltin(version, kept, shape, append(violations, gated...))
	}
	if s.ServerSideApply {
		refuseUnknownFields(violations)
		violations = withOthers(violations, listViolationsIn(decoded, shape))
	}
	return violations, cause
}

// withOthers adds the violations that concern no value which is refused already.
func withOthers(violations, others []values.Violation) []values.Violation {
	refused := slices.DeleteFunc(slices.Clone(violations), func(v values.Violation) bool { return v.Harmless })
	for _, v := range others {
		if !slices.ContainsFunc(refused, func(r values.Violation) bool { return r.Path.HasPrefix(v.Path) }) {
			violations = append(violations, v)
		}
	}
	return violations
}
