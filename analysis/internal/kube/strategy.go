package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	jobutil "k8s.io/kubernetes/pkg/api/job"
	pvutil "k8s.io/kubernetes/pkg/api/persistentvolume"
	pvcutil "k8s.io/kubernetes/pkg/api/persistentvolumeclaim"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	serviceutil "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsvalidation "k8s.io/kubernetes/pkg/apis/apps/validation"
	"k8s.io/kubernetes/pkg/apis/autoscaling"
	autoscalingvalidation "k8s.io/kubernetes/pkg/apis/autoscaling/validation"
	"k8s.io/kubernetes/pkg/apis/batch"
	batchvalidation "k8s.io/kubernetes/pkg/apis/batch/validation"
	"k8s.io/kubernetes/pkg/apis/coordination"
	coordinationvalidation "k8s.io/kubernetes/pkg/apis/coordination/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/apis/discovery"
	discoveryvalidation "k8s.io/kubernetes/pkg/apis/discovery/validation"
	"k8s.io/kubernetes/pkg/apis/networking"
	networkingvalidation "k8s.io/kubernetes/pkg/apis/networking/validation"
	"k8s.io/kubernetes/pkg/apis/node"
	nodevalidation "k8s.io/kubernetes/pkg/apis/node/validation"
	"k8s.io/kubernetes/pkg/apis/policy"
	policyvalidation "k8s.io/kubernetes/pkg/apis/policy/validation"
	"k8s.io/kubernetes/pkg/apis/rbac"
	rbacvalidation "k8s.io/kubernetes/pkg/apis/rbac/validation"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	schedulingvalidation "k8s.io/kubernetes/pkg/apis/scheduling/validation"
	"k8s.io/kubernetes/pkg/apis/storage"
	storagevalidation "k8s.io/kubernetes/pkg/apis/storage/validation"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
)

// A strategy does for a new object what the registry strategies of a version do.
// Those themselves would link in most of an API server.
type strategy struct{ version kubeversion.Minor }

// predates reports whether the version lacks the rule from which an option of validation excuses older objects.
func (s strategy) predates(option string) bool { return !s.version.HasOption(option) }

func (s strategy) validate(internal runtime.Object) field.ErrorList {
	switch o := internal.(type) {
	case *core.ConfigMap:
		return corevalidation.ValidateConfigMap(o)
	case *core.Endpoints:
		return corevalidation.ValidateEndpointsCreate(o)
	case *core.LimitRange:
		o.Name = cmp.Or(o.Name, string(o.UID))
		return corevalidation.ValidateLimitRange(o)
	case *core.Namespace:
		return corevalidation.ValidateNamespace(o)
	case *core.PersistentVolume:
		pvutil.DropDisabledSpecFields(&o.Spec, nil)
		return corevalidation.ValidatePersistentVolume(o, corevalidation.ValidationOptionsForPersistentVolume(o, nil))
	case *core.PersistentVolumeClaim:
		return validateClaim(o)
	case *core.Pod:
		return s.validatePod(o)
	case *core.PodTemplate:
		return corevalidation.ValidatePodTemplate(o, s.preparePods(&o.Template))
	case *core.ReplicationController:
		return corevalidation.ValidateReplicationController(o, s.preparePods(o.Spec.Template))
	case *core.ResourceQuota:
		return corevalidation.ValidateResourceQuota(o)
	case *core.Secret:
		return corevalidation.ValidateSecret(o)
	case *core.Service:
		return validateService(o)
	case *core.ServiceAccount:
		return corevalidation.ValidateServiceAccount(o)
	case *apps.DaemonSet:
		return appsvalidation.ValidateDaemonSet(o, s.preparePods(&o.Spec.Template))
	case *apps.Deployment:
		return appsvalidation.ValidateDeployment(o, s.preparePods(&o.Spec.Template))
	case *apps.ReplicaSet:
		return appsvalidation.ValidateReplicaSet(o, s.preparePods(&o.Spec.Template))
	case *apps.StatefulSet:
		return s.validateStatefulSet(o)
	case *autoscaling.HorizontalPodAutoscaler:
		return s.validateAutoscaler(o)
	case *batch.CronJob:
		jobutil.DropDisabledFields(&o.Spec.JobTemplate.Spec, nil)
		return batchvalidation.ValidateCronJobCreate(o, s.preparePods(&o.Spec.JobTemplate.Spec.Template))
	case *batch.Job:
		return s.validateJob(o)
	case *coordination.Lease:
		o.Spec.Strategy, o.Spec.PreferredHolder = nil, nil // behind a feature gate
		return coordinationvalidation.ValidateLease(o)
	case *discovery.EndpointSlice:
		return discoveryvalidation.ValidateEndpointSliceCreate(o)
	case *networking.Ingress:
		return networkingvalidation.ValidateIngressCreate(o)
	case *networking.IngressClass:
		return networkingvalidation.ValidateIngressClass(o)
	case *networking.NetworkPolicy:
		return networkingvalidation.ValidateNetworkPolicy(o, networkingvalidation.ValidationOptionsForNetworking(o, nil))
	case *node.RuntimeClass:
		return nodevalidation.ValidateRuntimeClass(o)
	case *policy.PodDisruptionBudget:
		return policyvalidation.ValidatePodDisruptionBudget(o, policyvalidation.PodDisruptionBudgetValidationOptions{})
	case *rbac.ClusterRole:
		return rbacvalidation.ValidateClusterRole(o, rbacvalidation.ClusterRoleValidationOptions{})
	case *rbac.ClusterRoleBinding:
		return rbacvalidation.ValidateClusterRoleBinding(o)
	case *rbac.Role:
		return rbacvalidation.ValidateRole(o)
	case *rbac.RoleBinding:
		return rbacvalidation.ValidateRoleBinding(o)
	case *scheduling.PriorityClass:
		return schedulingvalidation.ValidatePriorityClass(o)
	case *storage.CSIDriver:
		return storagevalidation.ValidateCSIDriver(o)
	case *storage.StorageClass:
		return storagevalidation.ValidateStorageClass(o)
	}
	return nil
}

// preparePods drops the fields of disabled features, and returns the options that validate the rest.
func (s strategy) preparePods(template *core.PodTemplateSpec) corevalidation.PodValidationOptions {
	podutil.DropDisabledTemplateFields(template, nil)
	return s.withoutLaterRules(podutil.GetValidationOptionsFromPodTemplate(template, nil))
}

func (s strategy) withoutLaterRules(opts corevalidation.PodValidationOptions) corevalidation.PodValidationOptions {
	opts.AllowInvalidLabelValueInRequiredNodeAffinity = s.predates("AllowInvalidLabelValueInRequiredNodeAffinity")
	opts.AllowNonLocalProjectedTokenPath = s.predates("AllowNonLocalProjectedTokenPath")
	opts.AllowUserNamespacesWithVolumeDevices = s.predates("AllowUserNamespacesWithVolumeDevices")
	opts.AllowEmptyImageVolumeReference = s.predates("AllowEmptyImageVolumeReference")
	return opts
}

func (s strategy) validatePod(pod *core.Pod) field.ErrorList {
	podutil.DropDisabledPodFields(pod, nil)
	podutil.DefaultPodLevelResources(pod)
	opts := podutil.GetValidationOptionsFromPodSpecAndMeta(&pod.Spec, nil, &pod.ObjectMeta, nil)
	opts.ResourceIsPod = true
	return corevalidation.ValidatePodCreate(pod, s.withoutLaterRules(opts))
}

func validateClaim(claim *core.PersistentVolumeClaim) field.ErrorList {
	pvcutil.DropDisabledFields(&claim.Spec, nil)
	pvcutil.EnforceDataSourceBackwardsCompatibility(&claim.Spec, nil)
	pvcutil.NormalizeDataSources(&claim.Spec)
	return corevalidation.ValidatePersistentVolumeClaim(claim, corevalidation.ValidationOptionsForPersistentVolumeClaim(claim, nil))
}

// validateStatefulSet is the same for all versions. Older ones store templates unchecked, and then refuse each pod or claim.
func (s strategy) validateStatefulSet(set *apps.StatefulSet) field.ErrorList {
	errs := appsvalidation.ValidateStatefulSet(set, appsvalidation.StatefulSetValidationOptions{}, s.preparePods(&set.Spec.Template))

	// Validation numbers the volumes differently from the manifest: first one
	// for each claim template, then those that no claim of the same name replaces.
	claimed := map[string]bool{}
	for _, claim := range set.Spec.VolumeClaimTemplates {
		claimed[claim.Name] = true
	}
	const volumeAt = "spec.template.spec.volumes[%d]"
	inManifest := slices.Repeat([]string{"spec.volumeClaimTemplates"}, len(claimed))
	for i, volume := range set.Spec.Template.Spec.Volumes {
		if !claimed[volume.Name] {
			inManifest = append(inManifest, fmt.Sprintf(volumeAt, i))
		}
	}
	for _, err := range errs {
		var i int
		if _, scanErr := fmt.Sscanf(err.Field, volumeAt, &i); scanErr == nil && i < len(inManifest) {
			err.Field = strings.Replace(err.Field, fmt.Sprintf(volumeAt, i), inManifest[i], 1)
		}
	}
	return errs
}

func (s strategy) validateJob(job *batch.Job) field.ErrorList {
	if manual := job.Spec.ManualSelector; manual == nil || !*manual {
		uid := string(job.UID)
		job.Spec.Template.Labels = withDefaults(job.Spec.Template.Labels, map[string]string{
			batch.JobNameLabel: job.Name, batch.LegacyJobNameLabel: job.Name,
			batch.ControllerUidLabel: uid, batch.LegacyControllerUidLabel: uid,
		})
		if job.Spec.Selector == nil {
			job.Spec.Selector = &metav1.LabelSelector{}
		}
		job.Spec.Selector.MatchLabels = withDefaults(job.Spec.Selector.MatchLabels, map[string]string{batch.ControllerUidLabel: uid})
	}
	jobutil.DropDisabledFields(&job.Spec, nil)
	errs := batchvalidation.ValidateJobCreate(job, batchvalidation.JobValidationOptions{
		PodValidationOptions:  s.preparePods(&job.Spec.Template),
		RequirePrefixedLabels: true,
	})
	for _, err := range errs {
		if err.Field == "spec.template.labels" && scalar(err.BadValue) == job.Name {
			err.Field = "metadata.name" // from which the label was copied
		}
	}
	return errs
}

func withDefaults(labels, defaults map[string]string) map[string]string {
	maps.Copy(defaults, labels)
	return defaults
}

func (s strategy) validateAutoscaler(hpa *autoscaling.HorizontalPodAutoscaler) field.ErrorList {
	var opts autoscalingvalidation.HorizontalPodAutoscalerSpecValidationOptions
	opts.ScaleTargetRefValidationOptions.AllowEmptyAPIGroup = hpa.Spec.ScaleTargetRef.Kind == "ReplicationController"
	opts.ObjectMetricsValidationOptions.AllowEmptyAPIGroup = true
	opts.ScaleTargetRefValidationOptions.AllowInvalidAPIVersion = s.predates("AllowInvalidAPIVersion")
	opts.ObjectMetricsValidationOptions.AllowInvalidAPIVersion = s.predates("AllowInvalidAPIVersion")
	if !isOpen("HPAScaleToZero", s.version) {
		opts.MinReplicasLowerBound = 1
	}
	return autoscalingvalidation.ValidateHorizontalPodAutoscaler(hpa, opts)
}

// validateService stands in for the allocators of a cluster that has both IP
// families and any range of node ports, since those differ between clusters.
func validateService(service *core.Service) field.ErrorList {
	spec := &service.Spec
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if serviceutil.NeedsHealthCheck(service) && spec.HealthCheckNodePort == 0 {
		spec.HealthCheckNodePort = allocatedNodePort
	}
	errs := corevalidation.ValidateServiceCreate(service)
	for i, port := range spec.Ports {
		if port.NodePort != 0 {
			errs = append(errs, validateRange(&port.NodePort, 1, 65535, field.NewPath("spec", "ports").Index(i).Child("nodePort"))...)
		}
	}

	singleStack := spec.ClusterIP != core.ClusterIPNone || len(spec.Selector) > 0
	if spec.IPFamilyPolicy != nil {
		singleStack = *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack
	}
	if len(errs) == 0 && singleStack && max(len(spec.IPFamilies), len(spec.ClusterIPs)) == 2 {
		errs = append(errs, field.Forbidden(field.NewPath("spec", "ipFamilyPolicy"),
			"must be PreferDualStack or RequireDualStack when there are two IP families"))
	}
	return errs
}
