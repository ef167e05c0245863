package kube

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// customRules judge the objects of one version of a CRD.
type customRules struct {
	crd        *CRD
	fields     int // how many the shape has, on all levels
	shape      *shape
	documented func() *shape
	openAPI    validation.SchemaValidator
	structural *structural.Structural // nil for the loose schemas that v1beta1 allowed

	namespaced  bool
	prunes      bool // the server drops unknown fields
	dropsStatus bool // status is a subresource, which the server ignores on create

	guard      timelimit.Guard
	compileCEL sync.Once
	cel        *cel.Validator
}

// celOrigin marks the errors of a CRD's own rules.
const celOrigin = "cel"

// outcome holds the errors of Kubernetes' code, and the cause if a part of it was not run.
type outcome struct {
	errs  field.ErrorList
	cause Cause
}

// violationsIn returns what this schema objects to in obj, and the cause if there may be more.
func (r *customRules) violationsIn(ctx context.Context, obj values.Map, server Server) ([]values.Violation, Cause) {
	if r.dropsStatus {
		obj = withoutStatus(obj)
	}
	violations := check(obj, r.shape)
	undecodable, created := rejects(violations), values.Clone(obj)
	o, err := timelimit.Run(ctx, &r.guard, maxTime, func(ctx context.Context) outcome { return r.create(ctx, created, server, undecodable) })
	if slices.ContainsFunc(o.errs, isSchemaError) {
		o.errs, o.cause = slices.DeleteFunc(o.errs, isSchemaError), UnusableCRD
	}
	return withValidationErrors(violations, obj, r.shape, o.errs), cmp.Or(causeOf(err), o.cause)
}

// create takes obj, which it changes, through the steps that the API server takes before it stores a new object.
func (r *customRules) create(ctx context.Context, obj values.Map, server Server, undecodable bool) outcome {
	errs := validateMetadata(obj, r.namespaced, apivalidation.NameIsDNSSubdomain)
	if meta, ok := obj["metadata"].(values.Map); ok {
		if base, ok := meta["generateName"].(string); ok && meta["name"] == nil {
			meta["name"] = generateName(base)
		}
	}
	r.pruneAndDefault(obj, server)
	errs = append(errs, validation.ValidateCustomResource(nil, obj, r.openAPI)...)
	if r.structural == nil {
		return outcome{errs: errs}
	}
	errs = append(errs, objectmeta.Validate(ctx, nil, obj, r.structural, false)...)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, r.structural, obj)...)
	serverSkipsCEL := undecodable || slices.ContainsFunc(errs, stopsCEL)
	switch {
	case serverSkipsCEL || !reachesCEL(obj, r.structural):
		return outcome{errs: errs}
	case holdsHugeQuantity(obj):
		return outcome{errs, LimitPassed}
	}
	return outcome{errs: append(errs, r.validateCEL(ctx, obj, nil)...)}
}

// pruneAndDefault changes obj as the server does when it decodes a request.
func (r *customRules) pruneAndDefault(obj values.Map, server Server) {
	if !r.prunes {
		dropNulls(obj)
		return
	}
	pruning.Prune(obj, r.structural, true)
	// Server-side apply keeps a null, which is then refused unless it gets a default. Go types do not tell those.
	if keepsNulls := server.ServerSideApply && r.crd.Origin != Linked; !keepsNulls {
		defaulting.PruneNonNullableNullsWithoutDefaults(obj, r.structural)
	}
	defaulting.Default(obj, r.structural)
}

// validateCEL runs the rules within the API server's own cost limits. The stored object is nil for a new one.
func (r *customRules) validateCEL(ctx context.Context, obj values.Map, stored any) field.ErrorList {
	r.compileCEL.Do(func() { r.cel = cel.NewValidator(r.structural, true, celconfig.PerCallLimit) })
	errs, _ := r.cel.Validate(ctx, nil, r.structural, obj, stored, celconfig.RuntimeCELCostBudget)
	return errs.WithOrigin(celOrigin)
}

// stopsCEL reports whether err breaks an assumption on which rules are evaluated.
func stopsCEL(err *field.Error) bool {
	switch err.Type {
	case field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid:
		return true
	}
	return false
}

// reachesCEL reports whether any rule applies to v. Most objects reach none, and compiling is slow.
func reachesCEL(v any, s *structural.Structural) bool {
	if s == nil || v == nil {
		return false
	}
	if len(s.XValidations) > 0 {
		return true
	}
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return reachesCEL(item, s.Items) })
	case values.Map:
		for key, item := range v {
			if property, ok := s.Properties[key]; ok && reachesCEL(item, &property) {
				return true
			}
			if s.AdditionalProperties != nil && reachesCEL(item, s.AdditionalProperties.Structural) {
				return true
			}
		}
	}
	return false
}

// holdsHugeQuantity finds a string on which a rule's quantity() would run for minutes, whatever its cost limit.
func holdsHugeQuantity(obj values.Map) bool {
	for _, v := range values.All(obj) {
		if text, ok := v.(string); ok && outOfRange(text) {
			return true
		}
	}
	return false
}

// isSchemaError reports whether err is about the schema, which a server would not have accepted.
func isSchemaError(err *field.Error) bool {
	return strings.Contains(err.Detail, "but pattern is invalid") ||
		strings.HasPrefix(err.Detail, "rule compile error") || strings.HasPrefix(err.Detail, "rule compiler initialization error")
}

// dropNulls removes the null entries of maps. Servers differed on whether a schema
// that does not prune accepts them, so they are not reported.
func dropNulls(v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			dropNulls(item)
		}
	case values.Map:
		for key, item := range v {
			if item == nil {
				delete(v, key)
			}
			dropNulls(item)
		}
	}
}
