package kube

import (
	"reflect"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// enums holds the values of the closed enumerations, which reflection cannot
// list. They describe fields; only Kubernetes' own validation refuses a value.
var enums = sync.OnceValue(func() enumTable {
	t := enumTable{}
	enum[metav1.LabelSelectorOperator](t, "In NotIn Exists DoesNotExist")

	enum[corev1.AppArmorProfileType](t, "RuntimeDefault Localhost Unconfined")
	enum[corev1.ContainerRestartPolicy](t, "Always OnFailure Never")
	enum[corev1.DNSPolicy](t, "ClusterFirst ClusterFirstWithHostNet Default None")
	enum[corev1.HostPathType](t, "Directory DirectoryOrCreate File FileOrCreate Socket CharDevice BlockDevice")
	enum[corev1.IPFamily](t, "IPv4 IPv6")
	enum[corev1.IPFamilyPolicy](t, "SingleStack PreferDualStack RequireDualStack")
	enum[corev1.MountPropagationMode](t, "None HostToContainer Bidirectional")
	enum[corev1.NodeInclusionPolicy](t, "Honor Ignore")
	enum[corev1.NodeSelectorOperator](t, "In NotIn Exists DoesNotExist Gt Lt")
	enum[corev1.OSName](t, "linux windows")
	enum[corev1.PersistentVolumeAccessMode](t, "ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod")
	enum[corev1.PersistentVolumeMode](t, "Filesystem Block")
	enum[corev1.PersistentVolumeReclaimPolicy](t, "Delete Retain Recycle")
	enum[corev1.PodFSGroupChangePolicy](t, "Always OnRootMismatch")
	enum[corev1.PodSELinuxChangePolicy](t, "MountOption Recursive")
	enum[corev1.PreemptionPolicy](t, "PreemptLowerPriority Never")
	enum[corev1.ProcMountType](t, "Default Unmasked")
	enum[corev1.Protocol](t, "TCP UDP SCTP")
	enum[corev1.PullPolicy](t, "Always IfNotPresent Never")
	enum[corev1.RecursiveReadOnlyMode](t, "Disabled IfPossible Enabled")
	enum[corev1.ResourceResizeRestartPolicy](t, "NotRequired RestartContainer")
	enum[corev1.RestartPolicy](t, "Always OnFailure Never")
	enum[corev1.ScopeSelectorOperator](t, "In NotIn Exists DoesNotExist")
	enum[corev1.SeccompProfileType](t, "RuntimeDefault Localhost Unconfined")
	enum[corev1.ServiceAffinity](t, "None ClientIP")
	enum[corev1.ServiceExternalTrafficPolicy](t, "Cluster Local")
	enum[corev1.ServiceInternalTrafficPolicy](t, "Cluster Local")
	enum[corev1.ServiceType](t, "ClusterIP NodePort LoadBalancer ExternalName")
	enum[corev1.SupplementalGroupsPolicy](t, "Merge Strict")
	enum[corev1.TaintEffect](t, "NoSchedule PreferNoSchedule NoExecute")
	enum[corev1.TerminationMessagePolicy](t, "File FallbackToLogsOnError")
	enum[corev1.TolerationOperator](t, "Equal Exists")
	enum[corev1.UnsatisfiableConstraintAction](t, "DoNotSchedule ScheduleAnyway")
	enum[corev1.URIScheme](t, "HTTP HTTPS")

	enum[appsv1.DaemonSetUpdateStrategyType](t, "RollingUpdate OnDelete")
	enum[appsv1.DeploymentStrategyType](t, "RollingUpdate Recreate")
	enum[appsv1.PersistentVolumeClaimRetentionPolicyType](t, "Retain Delete")
	enum[appsv1.PodManagementPolicyType](t, "OrderedReady Parallel")
	enum[appsv1.StatefulSetUpdateStrategyType](t, "RollingUpdate OnDelete")

	enum[autoscalingv2.HPAScalingPolicyType](t, "Pods Percent")
	enum[autoscalingv2.MetricSourceType](t, "Resource ContainerResource Pods Object External")
	enum[autoscalingv2.MetricTargetType](t, "Utilization Value AverageValue")
	enum[autoscalingv2.ScalingPolicySelect](t, "Max Min Disabled")

	enum[batchv1.CompletionMode](t, "NonIndexed Indexed")
	enum[batchv1.ConcurrencyPolicy](t, "Allow Forbid Replace")
	enum[batchv1.PodFailurePolicyAction](t, "FailJob FailIndex Ignore Count")
	enum[batchv1.PodFailurePolicyOnExitCodesOperator](t, "In NotIn")
	enum[batchv1.PodReplacementPolicy](t, "TerminatingOrFailed Failed")

	enum[discoveryv1.AddressType](t, "IPv4 IPv6 FQDN")
	enum[networkingv1.PathType](t, "Exact Prefix ImplementationSpecific")
	enum[networkingv1.PolicyType](t, "Ingress Egress")
	enum[policyv1.UnhealthyPodEvictionPolicyType](t, "IfHealthyBudget AlwaysAllow")
	enum[storagev1.FSGroupPolicy](t, "ReadWriteOnceWithFSType File None")
	enum[storagev1.VolumeBindingMode](t, "Immediate WaitForFirstConsumer")
	enum[storagev1.VolumeLifecycleMode](t, "Persistent Ephemeral")

	enum[admissionv1.FailurePolicyType](t, "Fail Ignore")
	enum[admissionv1.MatchPolicyType](t, "Equivalent Exact")
	enum[admissionv1.OperationType](t, "CREATE UPDATE DELETE CONNECT *")
	enum[admissionv1.ReinvocationPolicyType](t, "Never IfNeeded")
	enum[admissionv1.ScopeType](t, "Cluster Namespaced *")
	enum[admissionv1.SideEffectClass](t, "None NoneOnDryRun")
	enum[admissionv1.ValidationAction](t, "Deny Warn Audit")
	return t
})

type enumTable map[reflect.Type][]any

func enum[T ~string](table enumTable, words string) {
	table[reflect.TypeFor[T]()] = anys(strings.Fields(words))
}

func anys(words []string) []any {
	list := make([]any, len(words))
	for i, word := range words {
		list[i] = word
	}
	return list
}
