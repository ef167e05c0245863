package kube

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	jobutil "k8s.io/kubernetes/pkg/api/job"
	pvutil "k8s.io/kubernetes/pkg/api/persistentvolume"
	pvcutil "k8s.io/kubernetes/pkg/api/persistentvolumeclaim"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsvalidation "k8s.io/kubernetes/pkg/apis/apps/validation"
	"k8s.io/kubernetes/pkg/apis/batch"
	batchvalidation "k8s.io/kubernetes/pkg/apis/batch/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/apis/discovery"
	discoveryvalidation "k8s.io/kubernetes/pkg/apis/discovery/validation"
	"k8s.io/kubernetes/pkg/apis/networking"
	networkingvalidation "k8s.io/kubernetes/pkg/apis/networking/validation"
	"k8s.io/kubernetes/pkg/apis/node"
	nodevalidation "k8s.io/kubernetes/pkg/apis/node/validation"
	"k8s.io/kubernetes/pkg/apis/rbac"
	rbacvalidation "k8s.io/kubernetes/pkg/apis/rbac/validation"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	schedulingvalidation "k8s.io/kubernetes/pkg/apis/scheduling/validation"
	"k8s.io/kubernetes/pkg/apis/storage"
	storagevalidation "k8s.io/kubernetes/pkg/apis/storage/validation"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
)

// The versions from which fields may change. No feature gate tells them.
const (
	mutableCSIDriverSince       kubeversion.Minor = 30
	mutableRevisionHistorySince kubeversion.Minor = 33
)

var specPath = field.NewPath("spec")

// validateUpdate may change both objects. A kind without rules for updates is still
// validated, since a patch may leave a stored default that no longer fits.
func (s strategy) validateUpdate(internal, old runtime.Object) field.ErrorList {
	switch o := internal.(type) {
	case *core.ConfigMap:
		return corevalidation.ValidateConfigMapUpdate(o, old.(*core.ConfigMap))
	case *core.PersistentVolume:
		old := old.(*core.PersistentVolume)
		pvutil.DropDisabledSpecFields(&o.Spec, &old.Spec)
		return corevalidation.ValidatePersistentVolumeUpdate(o, old, corevalidation.ValidationOptionsForPersistentVolume(o, old))
	case *core.PersistentVolumeClaim:
		return validateClaimUpdate(o, old.(*core.PersistentVolumeClaim))
	case *core.Pod:
		return s.validatePodUpdate(o, old.(*core.Pod))
	case *core.ResourceQuota:
		return corevalidation.ValidateResourceQuotaUpdate(o, old.(*core.ResourceQuota))
	case *core.Secret:
		return corevalidation.ValidateSecretUpdate(o, old.(*core.Secret))
	case *core.Service:
		return validateServiceUpdate(o, old.(*core.Service))
	case *apps.DaemonSet:
		return s.validateDaemonSetUpdate(o, old.(*apps.DaemonSet))
	case *apps.Deployment:
		return appsvalidation.ValidateDeploymentUpdate(o, old.(*apps.Deployment), s.preparePods(&o.Spec.Template))
	case *apps.ReplicaSet:
		return appsvalidation.ValidateReplicaSetUpdate(o, old.(*apps.ReplicaSet), s.preparePods(&o.Spec.Template))
	case *apps.StatefulSet:
		return s.validateStatefulSetUpdate(o, old.(*apps.StatefulSet))
	case *batch.Job:
		return s.validateJobUpdate(o, old.(*batch.Job))
	case *discovery.EndpointSlice:
		return discoveryvalidation.ValidateEndpointSliceUpdate(o, old.(*discovery.EndpointSlice))
	case *networking.IngressClass:
		return networkingvalidation.ValidateIngressClassUpdate(o, old.(*networking.IngressClass))
	case *networking.IPAddress:
		return networkingvalidation.ValidateIPAddressUpdate(o, old.(*networking.IPAddress))
	case *networking.ServiceCIDR:
		return networkingvalidation.ValidateServiceCIDRUpdate(o, old.(*networking.ServiceCIDR))
	case *node.RuntimeClass:
		return nodevalidation.ValidateRuntimeClassUpdate(o, old.(*node.RuntimeClass))
	case *rbac.ClusterRoleBinding:
		return rbacvalidation.ValidateClusterRoleBindingUpdate(o, old.(*rbac.ClusterRoleBinding))
	case *rbac.RoleBinding:
		return rbacvalidation.ValidateRoleBindingUpdate(o, old.(*rbac.RoleBinding))
	case *scheduling.PriorityClass:
		return schedulingvalidation.ValidatePriorityClassUpdate(o, old.(*scheduling.PriorityClass))
	case *storage.CSIDriver:
		return s.validateDriverUpdate(o, old.(*storage.CSIDriver))
	case *storage.CSIStorageCapacity:
		return storagevalidation.ValidateCSIStorageCapacityUpdate(o, old.(*storage.CSIStorageCapacity))
	case *storage.StorageClass:
		return storagevalidation.ValidateStorageClassUpdate(o, old.(*storage.StorageClass))
	case *storage.VolumeAttributesClass:
		return storagevalidation.ValidateVolumeAttributesClassUpdate(o, old.(*storage.VolumeAttributesClass))
	}
	return s.validate(internal)
}

func validateClaimUpdate(claim, old *core.PersistentVolumeClaim) field.ErrorList {
	claim.Status = old.Status
	pvcutil.DropDisabledFields(&claim.Spec, &old.Spec)
	pvcutil.EnforceDataSourceBackwardsCompatibility(&claim.Spec, &old.Spec)
	pvcutil.NormalizeDataSources(&claim.Spec)
	return corevalidation.ValidatePersistentVolumeClaimUpdate(claim, old, corevalidation.ValidationOptionsForPersistentVolumeClaim(claim, old))
}

func (s strategy) validatePodUpdate(pod, old *core.Pod) field.ErrorList {
	podutil.DropDisabledPodFields(pod, old)
	podutil.DefaultPodLevelResources(pod)
	opts := podutil.GetValidationOptionsFromPodSpecAndMeta(&pod.Spec, &old.Spec, &pod.ObjectMeta, &old.ObjectMeta)
	opts.ResourceIsPod = true
	return corevalidation.ValidatePodUpdate(pod, old, s.withoutLaterRules(opts))
}

func (s strategy) validateDaemonSetUpdate(set, old *apps.DaemonSet) field.ErrorList {
	opts := s.preparePods(&set.Spec.Template)
	set.Spec.TemplateGeneration = old.Spec.TemplateGeneration
	if !equality.Semantic.DeepEqual(set.Spec.Template, old.Spec.Template) {
		set.Spec.TemplateGeneration++
	}
	return appsvalidation.ValidateDaemonSetUpdate(set, old, opts)
}

func (s strategy) validateStatefulSetUpdate(set, old *apps.StatefulSet) field.ErrorList {
	errs := appsvalidation.ValidateStatefulSetUpdate(set, old, appsvalidation.StatefulSetValidationOptions{}, s.preparePods(&set.Spec.Template))
	if s.version < mutableRevisionHistorySince {
		errs = append(errs, validation.ValidateImmutableField(set.Spec.RevisionHistoryLimit, old.Spec.RevisionHistoryLimit, specPath.Child("revisionHistoryLimit"))...)
	}
	return errs
}

// validateJobUpdate takes a Job that was installed as suspended for one that has never started.
func (s strategy) validateJobUpdate(job, old *batch.Job) field.ErrorList {
	jobutil.DropDisabledFields(&job.Spec, &old.Spec)
	suspended := *old.Spec.Suspend
	return batchvalidation.ValidateJobUpdate(job, old, batchvalidation.JobValidationOptions{
		PodValidationOptions:             s.preparePods(&job.Spec.Template),
		AllowMutableSchedulingDirectives: suspended,
		AllowMutablePodResources:         suspended && isOpen("MutablePodResourcesForSuspendedJobs", s.version),
	})
}

func (s strategy) validateDriverUpdate(driver, old *storage.CSIDriver) field.ErrorList {
	errs := storagevalidation.ValidateCSIDriverUpdate(driver, old)
	if s.version < mutableCSIDriverSince {
		errs = append(errs, validation.ValidateImmutableField(driver.Spec.FSGroupPolicy, old.Spec.FSGroupPolicy, specPath.Child("fsGroupPolicy"))...)
		errs = append(errs, validation.ValidateImmutableField(driver.Spec.PodInfoOnMount, old.Spec.PodInfoOnMount, specPath.Child("podInfoOnMount"))...)
	}
	return errs
}
