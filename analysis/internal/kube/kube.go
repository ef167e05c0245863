package kube

import (
	"cmp"
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Server is the API server that objects are judged for, and the way in which they reach it.
type Server struct {
	// Version is zero if it is unknown. Only what every supported version refuses then counts as refused.
	Version         kubeversion.Minor
	ServerSideApply bool
	// Replace reports that an update sends the whole object instead of a patch, as Helm's --force does.
	Replace bool
}

// Validator judges objects of built-in kinds and of the CRDs it was given. It is safe for concurrent use.
type Validator struct {
	definitions
	Server
}

// NewValidator returns a validator in which the first CRD for each group and kind is in force.
func NewValidator(crds ...*CRD) *Validator { return &Validator{definitions: newDefinitions(crds)} }

// For returns a validator with the same CRDs that judges for a server.
func (v *Validator) For(server Server) *Validator { return &Validator{v.definitions, server} }

// Validate judges obj, which it does not change. Of an unknown kind, it judges only the metadata.
// The only error is that of ctx.
func (v *Validator) Validate(ctx context.Context, obj values.Map) (Verdict, error) {
	if len(obj) == 0 {
		return Verdict{}, nil
	}
	verdict := v.judge(ctx, obj)
	if err := ctx.Err(); err != nil {
		return Verdict{}, err
	}
	slices.SortStableFunc(verdict.Violations, func(a, b values.Violation) int { return a.Path.Compare(b.Path) })
	slices.SortFunc(verdict.NotJudged, func(a, b NotJudged) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Cause, b.Cause)) })
	verdict.NotJudged = slices.Compact(verdict.NotJudged)
	return verdict, nil
}

func (v *Validator) judge(ctx context.Context, obj values.Map) Verdict {
	if violations := identityViolations(obj); len(violations) > 0 || ctx.Err() != nil {
		return Verdict{Violations: violations}
	}
	if items, ok := listItems(obj); ok {
		return v.judgeList(ctx, obj, items)
	}
	if v.ServerSideApply && optsOutOfServerSideApply(obj) {
		v = v.For(Server{Version: v.Version})
	}
	violations, cause := v.judgeObject(ctx, obj)
	if v.ServerSideApply && IsCustom(obj) {
		refuseUnknownFields(violations)
	}
	if cause != judged {
		return Verdict{Violations: violations, NotJudged: []NotJudged{{kindName(obj), cause}}}
	}
	return Verdict{Violations: violations}
}

// judgeObject picks the rules for an object that is not a List.
func (v *Validator) judgeObject(ctx context.Context, obj values.Map) ([]values.Violation, Cause) {
	gvk := kindOf(obj)
	if IsCustom(obj) {
		_, rules, cause := v.custom(gvk)
		if rules == nil {
			return metadataViolations(obj), cause
		}
		return rules.judge(ctx, obj, v.Server)
	}
	if violations := v.unserved(obj); violations != nil {
		return violations, judged
	}
	if s := builtinShape(gvk); s != nil {
		return v.judgeBuiltin(obj, s)
	}
	if isCRD(gvk) { // a chart's values reach only the metadata of a CRD, so nothing is missed there
		return metadataViolations(obj), judged
	}
	return metadataViolations(obj), UnknownKind
}

// judgeList judges the items of a List, which Helm creates one by one.
func (v *Validator) judgeList(ctx context.Context, list values.Map, items []any) Verdict {
	var all Verdict
	for i, item := range items {
		obj, _ := item.(values.Map)
		if len(obj) == 0 {
			continue
		}
		if obj["kind"] == nil { // the item inherits its kind from a list such as ConfigMapList
			all.NotJudged = append(all.NotJudged, NotJudged{kindName(list), UnknownKind})
			continue
		}
		verdict := v.judge(ctx, obj)
		for _, violation := range verdict.Violations {
			violation.Path = values.Path{"items", i}.Child(violation.Path...)
			all.Violations = append(all.Violations, violation)
		}
		all.NotJudged = append(all.NotJudged, verdict.NotJudged...)
	}
	return all
}

// identityViolations checks apiVersion and kind, without which a client cannot send obj.
func identityViolations(obj values.Map) []values.Violation {
	var violations []values.Violation
	for _, key := range []string{"apiVersion", "kind"} {
		if got := obj[key]; got == nil || got == "" {
			violations = append(violations, values.Violation{Kind: values.Missing, Path: values.Path{key}, Got: got, Detail: required})
		} else {
			violations = append(violations, check(got, stringShape, key)...)
		}
	}
	return violations
}

// rejects reports whether any of the violations keeps the server from accepting the object.
func rejects(violations []values.Violation) bool {
	return slices.ContainsFunc(violations, func(f values.Violation) bool { return !f.Harmless })
}
