package kube

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// judgeUpdate returns what the transition rules refuse in every copy of the CRD.
func (r *customRules) judgeUpdate(ctx context.Context, installed, obj values.Map, server Server) []values.Violation {
	violations := r.transitionViolations(ctx, installed, obj, server)
	for _, rival := range r.crd.rivals {
		if rules, _ := rival.rules(kindOf(obj).Version); rules != nil && len(violations) > 0 {
			violations = alsoIn(violations, rules.transitionViolations(ctx, installed, obj, server))
		}
	}
	for i := range violations {
		violations[i].Unsure = r.crd.Origin != Installed
	}
	return violations
}

// transitionViolations returns what only the rules with oldSelf refuse. Ratcheting never excuses those,
// and whatever it does excuse is refused in a new object too, so it has no part here.
func (r *customRules) transitionViolations(ctx context.Context, installed, obj values.Map, server Server) []values.Violation {
	if hasRules := reachesCEL(obj, r.structural); !hasRules {
		return nil
	}
	if holdsHugeQuantity(installed) || holdsHugeQuantity(obj) || rejects(check(obj, r.shape)) {
		return nil
	}
	if violations, _ := r.violationsIn(ctx, installed, server); rejects(violations) {
		return nil
	}
	// A patch of a custom resource gives what a replacement does, as the same defaults fill what it removes.
	stored, updated := values.Clone(withoutStatus(installed)), values.Clone(withoutStatus(obj))
	refusals, _ := timelimit.Run(ctx, &r.guard, maxTime, func(ctx context.Context) []refusal {
		r.pruneAndDefault(stored, server)
		r.pruneAndDefault(updated, server)
		validate := func(obj values.Map) field.ErrorList {
			return slices.DeleteFunc(r.validateCEL(ctx, obj, stored), isUndecided)
		}
		return update{stored, updated, validate}.refusals(append(r.validateCEL(ctx, updated, nil), validate(stored)...))
	})
	return violationsOf(refusals, installed, obj)
}

// isUndecided reports whether a rule gave no answer, as when it reads a field that a controller sets.
func isUndecided(err *field.Error) bool {
	return isSchemaError(err) || err.Type == field.ErrorTypeInternal || strings.Contains(err.Detail, "evaluating rule:")
}
