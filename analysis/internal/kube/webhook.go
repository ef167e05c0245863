package kube

import (
	"reflect"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// validateWebhooks checks the fields of webhook configurations that charts let
// users set. Kubernetes' validation of this group would link in 500 more packages.
func validateWebhooks(versioned runtime.Object) field.ErrorList {
	var hooks []admissionv1.MutatingWebhook // which has every field of the other kind
	switch config := versioned.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		hooks = config.Webhooks
	case *admissionv1.ValidatingWebhookConfiguration:
		if decodeInto(config.Webhooks, &hooks) != nil {
			return nil
		}
	default:
		return nil
	}
	errs := apivalidation.ValidateObjectMetaAccessor(versioned.(metav1.Object), false, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	for i, hook := range hooks {
		at := field.NewPath("webhooks").Index(i)
		errs = append(errs, validateWebhook(hook, at)...)
		if slices.ContainsFunc(hooks[:i], func(earlier admissionv1.MutatingWebhook) bool { return earlier.Name == hook.Name }) {
			errs = append(errs, field.Duplicate(at.Child("name"), hook.Name))
		}
	}
	return errs
}

func validateWebhook(hook admissionv1.MutatingWebhook, at *field.Path) field.ErrorList {
	errs := slices.Concat(
		validation.IsFullyQualifiedName(at.Child("name"), hook.Name),
		validateChoice(hook.FailurePolicy, at.Child("failurePolicy")),
		validateChoice(hook.MatchPolicy, at.Child("matchPolicy")),
		validateChoice(hook.ReinvocationPolicy, at.Child("reinvocationPolicy")),
		validateChoice(hook.SideEffects, at.Child("sideEffects")),
		validateRange(hook.TimeoutSeconds, 1, 30, at.Child("timeoutSeconds")),
		validateSelector(hook.NamespaceSelector, at.Child("namespaceSelector")),
		validateSelector(hook.ObjectSelector, at.Child("objectSelector")),
		validateClient(hook.ClientConfig, at.Child("clientConfig")),
		require(hook.SideEffects != nil, at.Child("sideEffects")),
		require(len(hook.AdmissionReviewVersions) > 0, at.Child("admissionReviewVersions")),
	)
	for i, rule := range hook.Rules {
		errs = append(errs, validateRule(rule, at.Child("rules").Index(i))...)
	}
	return errs
}

func validateRule(rule admissionv1.RuleWithOperations, at *field.Path) field.ErrorList {
	errs := slices.Concat(
		require(len(rule.Operations) > 0, at.Child("operations")),
		require(len(rule.APIGroups) > 0, at.Child("apiGroups")),
		require(len(rule.APIVersions) > 0, at.Child("apiVersions")),
		require(len(rule.Resources) > 0, at.Child("resources")),
		validateChoice(rule.Scope, at.Child("scope")),
	)
	for i, operation := range rule.Operations {
		errs = append(errs, validateChoice(&operation, at.Child("operations").Index(i))...)
	}
	return errs
}

func validateClient(client admissionv1.WebhookClientConfig, at *field.Path) field.ErrorList {
	switch service := client.Service; {
	case (client.URL == nil) == (service == nil):
		return field.ErrorList{field.Forbidden(at, "must have exactly one of url and service")}
	case service != nil:
		at = at.Child("service")
		errs := slices.Concat(
			require(service.Name != "", at.Child("name")),
			require(service.Namespace != "", at.Child("namespace")),
			validateRange(service.Port, 1, 65535, at.Child("port")),
		)
		if path := service.Path; path != nil && *path != "" && !strings.HasPrefix(*path, "/") {
			errs = append(errs, field.Invalid(at.Child("path"), *path, "must start with '/'"))
		}
		return errs
	case !strings.HasPrefix(strings.ToLower(*client.URL), "https://"):
		return field.ErrorList{field.Invalid(at.Child("url"), *client.URL, "must start with https://")}
	}
	return nil
}

func require(present bool, at *field.Path) field.ErrorList {
	if present {
		return nil
	}
	return field.ErrorList{field.Required(at, "")}
}

func validateChoice[T ~string](v *T, at *field.Path) field.ErrorList {
	if v == nil || slices.Contains(shapeOf(reflect.TypeFor[T]()).choices, any(string(*v))) {
		return nil
	}
	return field.ErrorList{field.NotSupported[string](at, *v, nil)} // the field's shape supplies the choices
}

// isRetiredChoice reports the constants that only a webhook made through v1beta1 may still have.
func isRetiredChoice(t reflect.Type, word string) bool {
	class := admissionv1.SideEffectClass(word)
	return t == reflect.TypeOf(class) && (class == admissionv1.SideEffectClassUnknown || class == admissionv1.SideEffectClassSome)
}

func validateRange(n *int32, low, high int, at *field.Path) field.ErrorList {
	if n == nil || (low <= int(*n) && int(*n) <= high) {
		return nil
	}
	return field.ErrorList{field.Invalid(at, *n, validation.InclusiveRangeError(low, high))}
}

func validateSelector(selector *metav1.LabelSelector, at *field.Path) field.ErrorList {
	return metav1validation.ValidateLabelSelector(selector, metav1validation.LabelSelectorValidationOptions{}, at)
}
