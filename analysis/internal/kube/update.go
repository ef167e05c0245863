package kube

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// ValidateUpdate returns, sorted by path, why the server would refuse obj in the place of the installed manifest.
// Each violation lies at a field in which the two differ. It leaves out what [Validator.Validate] says of obj, and what would
// be refused without any change. If the installed manifest is refused itself, nothing is known of what the cluster holds.
func (v *Validator) ValidateUpdate(ctx context.Context, installed, obj values.Map) []values.Violation {
	installed, obj = withoutIdentity(installed), withoutIdentity(obj)
	if kindOf(installed) != kindOf(obj) || values.Equal(installed, obj) {
		return nil
	}
	server := v.Server
	server.ServerSideApply = server.ServerSideApply && !server.Replace && !optsOutOfServerSideApply(obj)
	var violations []values.Violation
	if IsCustom(obj) {
		if _, rules, _ := v.custom(kindOf(obj)); rules != nil {
			violations = rules.judgeUpdate(ctx, installed, obj, server)
		}
	} else if s := builtinShape(kindOf(obj)); s != nil {
		violations = server.judgeBuiltinUpdate(installed, obj, s)
	}
	slices.SortStableFunc(violations, func(a, b values.Violation) int { return a.Path.Compare(b.Path) })
	return violations
}

// identityFields are filled in by the client or the server, whatever a manifest says. A chart may well start to print its namespace.
var identityFields = []string{"namespace", "uid", "resourceVersion", "generation", "creationTimestamp"}

func withoutIdentity(obj values.Map) values.Map {
	for _, name := range identityFields {
		obj = values.Apply(obj, values.Removal(values.Keys("metadata", name)))
	}
	return obj
}

// judgeBuiltinUpdate takes an unknown version for both the newest and the oldest, as no rule has come and gone between them.
func (s Server) judgeBuiltinUpdate(installed, obj values.Map, shape *shape) []values.Violation {
	if s.Version != 0 {
		return s.judgeUpdateAs(s.Version.NearestSupported(), installed, obj, shape)
	}
	violations := s.judgeUpdateAs(kubeversion.Newest, installed, obj, shape)
	if len(violations) == 0 {
		return nil
	}
	return alsoIn(violations, s.judgeUpdateAs(kubeversion.Oldest, installed, obj, shape))
}

// alsoIn keeps the violations that another judge finds at the same field.
func alsoIn(violations, others []values.Violation) []values.Violation {
	return slices.DeleteFunc(violations, func(v values.Violation) bool {
		return !slices.ContainsFunc(others, func(other values.Violation) bool { return other.Path.Overlaps(v.Path) })
	})
}
