package kube

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	_ "time/tzdata" // a CronJob's time zone must not depend on this machine's database

	certificatesv1 "k8s.io/api/certificates/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/validate"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	admissionv1 "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsv1 "k8s.io/kubernetes/pkg/apis/apps/v1"
	"k8s.io/kubernetes/pkg/apis/autoscaling"
	autoscalingv1 "k8s.io/kubernetes/pkg/apis/autoscaling/v1"
	autoscalingv2 "k8s.io/kubernetes/pkg/apis/autoscaling/v2"
	"k8s.io/kubernetes/pkg/apis/batch"
	batchv1 "k8s.io/kubernetes/pkg/apis/batch/v1"
	"k8s.io/kubernetes/pkg/apis/coordination"
	coordinationv1 "k8s.io/kubernetes/pkg/apis/coordination/v1"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1 "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/discovery"
	discoveryv1 "k8s.io/kubernetes/pkg/apis/discovery/v1"
	"k8s.io/kubernetes/pkg/apis/networking"
	networkingv1 "k8s.io/kubernetes/pkg/apis/networking/v1"
	"k8s.io/kubernetes/pkg/apis/node"
	nodev1 "k8s.io/kubernetes/pkg/apis/node/v1"
	"k8s.io/kubernetes/pkg/apis/policy"
	policyv1 "k8s.io/kubernetes/pkg/apis/policy/v1"
	"k8s.io/kubernetes/pkg/apis/rbac"
	rbacv1 "k8s.io/kubernetes/pkg/apis/rbac/v1"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	schedulingv1 "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/pkg/apis/storage"
	storagev1 "k8s.io/kubernetes/pkg/apis/storage/v1"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/panics"
)

// scheme knows the types, defaults, conversions and generated validation of the stable API versions.
var scheme = sync.OnceValue(func() *runtime.Scheme {
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	groups := runtime.NewSchemeBuilder(
		core.AddToScheme, corev1.AddToScheme,
		apps.AddToScheme, appsv1.AddToScheme,
		autoscaling.AddToScheme, autoscalingv1.AddToScheme, autoscalingv2.AddToScheme,
		batch.AddToScheme, batchv1.AddToScheme,
		coordination.AddToScheme, coordinationv1.AddToScheme,
		discovery.AddToScheme, discoveryv1.AddToScheme,
		networking.AddToScheme, networkingv1.AddToScheme,
		node.AddToScheme, nodev1.AddToScheme,
		policy.AddToScheme, policyv1.AddToScheme,
		rbac.AddToScheme, rbacv1.AddToScheme,
		scheduling.AddToScheme, schedulingv1.AddToScheme,
		storage.AddToScheme, storagev1.AddToScheme,
		admissionv1.AddToScheme, certificatesv1.AddToScheme, flowcontrolv1.AddToScheme, resourcev1.AddToScheme,
	)
	s := runtime.NewScheme()
	utilruntime.Must(groups.AddToScheme(s))
	return s
})

var clusterScoped = []string{
	"CSIDriver", "ClusterRole", "ClusterRoleBinding", "IngressClass", "MutatingWebhookConfiguration", "Namespace",
	"PersistentVolume", "PriorityClass", "RuntimeClass", "StorageClass", "ValidatingWebhookConfiguration",
}

// builtinGroup reports whether no CRD can define a kind in the group. That of a CRD always has a dot.
func builtinGroup(group string) bool {
	return !strings.Contains(group, ".") || kubeversion.HasGroup(group)
}

// builtinShape returns the shape of a built-in kind, or nil.
func builtinShape(gvk schema.GroupVersionKind) *shape {
	t := scheme().AllKnownTypes()[gvk]
	if t == nil || gvk.Version == runtime.APIVersionInternal {
		return nil
	}
	if !reflect.PointerTo(t).Implements(reflect.TypeFor[metav1.Object]()) { // such as Status or ListOptions
		return nil
	}
	return shapeOf(t)
}

// validateBuiltin adds the errors of Kubernetes' own code to the violations of decoding. It also returns the cause if there may be more.
func validateBuiltin(version kubeversion.Minor, obj values.Map, s *shape, decoding []values.Violation) ([]values.Violation, Cause) {
	var errs field.ErrorList
	err := panics.Catch(func() error {
		gates.as(version, func() { errs = create(version, obj) })
		return nil
	})
	return withValidationErrors(decoding, obj, s, errs), causeOf(err)
}

// create takes obj through the steps that the API server takes before it stores a new object.
func create(version kubeversion.Minor, obj values.Map) field.ErrorList {
	gvk := kindOf(obj)
	versioned, err := withServerDefaults(obj)
	if err != nil {
		return nil
	}
	meta := versioned.(metav1.Object)

	var errs field.ErrorList
	if internal, err := scheme().ConvertToVersion(versioned, runtime.InternalGroupVersioner); err == nil {
		errs = append(strategy{version}.validate(internal), validateDeclaratively(version, internal, gvk)...)
		meta = internal.(metav1.Object)
	} else { // a group of which only the public types are linked in
		errs = validateWebhooks(versioned)
	}
	if len(errs) > 0 {
		return errs
	}
	return validation.ValidateObjectMetaAccessor(meta, isNamespaced(gvk), anyName, field.NewPath("metadata"))
}

func isNamespaced(gvk schema.GroupVersionKind) bool { return !slices.Contains(clusterScoped, gvk.Kind) }

// withServerDefaults decodes obj into its Go type, and fills in what the server does before it validates.
func withServerDefaults(obj values.Map) (runtime.Object, error) {
	versioned, err := scheme().New(kindOf(obj))
	if err != nil {
		return nil, err
	}
	if err := decodeInto(withoutStatus(obj), versioned); err != nil {
		return nil, err
	}
	meta := versioned.(metav1.Object)
	fillMetadata(meta, isNamespaced(kindOf(obj)))
	// Conversion would parse quantities out of these, unbounded.
	maps.DeleteFunc(meta.GetAnnotations(), func(key, _ string) bool { return strings.HasPrefix(key, "autoscaling.alpha.kubernetes.io/") })
	scheme().Default(versioned)
	return versioned, nil
}

// validateDeclaratively returns the errors of generated validation, to which Kubernetes is moving its handwritten rules.
func validateDeclaratively(version kubeversion.Minor, internal runtime.Object, gvk schema.GroupVersionKind) field.ErrorList {
	versioned, err := scheme().ConvertToVersion(internal, gvk.GroupVersion())
	if err != nil {
		return nil
	}
	const betaEnabled = true
	ctx := context.Background()
	return validate.FilterEnforcedDeclarativeErrors(ctx, scheme().Validate(ctx, gatesOf(version), versioned), betaEnabled)
}

// withoutStatus leaves out the part of an object that the server discards on create.
func withoutStatus(obj values.Map) values.Map {
	obj = maps.Clone(obj)
	delete(obj, "status")
	return obj
}
