package kube

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	serviceutil "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
)

// allocatedNodePort stands for the port that a cluster picks.
const allocatedNodePort = 32767

// allocatedIPs stand for the address that a cluster picks. They lie in ranges that are kept for documentation.
var allocatedIPs = map[core.IPFamily]string{"": "203.0.113.255", core.IPv4Protocol: "203.0.113.255", core.IPv6Protocol: "2001:db8::ffff"}

// allocateService gives a Service its primary address. Its node ports may change, and whether it has a second address only the cluster knows.
func allocateService(created, wanted *core.Service) {
	spec := &created.Spec
	if spec.Type == core.ServiceTypeExternalName {
		return
	}
	if len(spec.IPFamilies) == 0 && spec.ClusterIP == "" {
		spec.IPFamilies = wanted.Spec.IPFamilies
	}
	if wanted.Spec.ClusterIP != core.ClusterIPNone {
		fill(&spec.ClusterIP, wanted.Spec.ClusterIP)
	}
	var family core.IPFamily
	if len(spec.IPFamilies) > 0 {
		family = spec.IPFamilies[0]
	}
	fill(&spec.ClusterIP, allocatedIPs[family])
	spec.ClusterIPs = []string{spec.ClusterIP}
	if spec.HealthCheckNodePort == allocatedNodePort && wanted.Spec.HealthCheckNodePort != 0 {
		spec.HealthCheckNodePort = wanted.Spec.HealthCheckNodePort
	}
}

func validateServiceUpdate(service, old *core.Service) field.ErrorList {
	keepAllocated(service, old)
	dropFieldsOfOtherTypes(service)
	for _, spec := range []*core.ServiceSpec{&service.Spec, &old.Spec} {
		spec.IPFamilies, spec.ClusterIPs = spec.IPFamilies[:min(len(spec.IPFamilies), 1)], nil
		if spec.ClusterIP != "" {
			spec.ClusterIPs = []string{spec.ClusterIP}
		}
	}
	return corevalidation.ValidateServiceUpdate(service, old)
}

// keepAllocated follows the server, which does not let a request unset what it has allocated.
func keepAllocated(service, old *core.Service) {
	spec := &service.Spec
	fill(&spec.ClusterIP, old.Spec.ClusterIP)
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = old.Spec.IPFamilies
	}
	if len(old.Spec.IPFamilies) == 0 {
		old.Spec.IPFamilies = spec.IPFamilies
	}
	if serviceutil.NeedsHealthCheck(service) {
		fill(&spec.HealthCheckNodePort, old.Spec.HealthCheckNodePort, allocatedNodePort)
	}
}

// dropFieldsOfOtherTypes clears what a patch leaves behind when the type changes. Validate reports such a field if the manifest sets it.
func dropFieldsOfOtherTypes(service *core.Service) {
	spec := &service.Spec
	if !serviceutil.NeedsHealthCheck(service) {
		spec.HealthCheckNodePort = 0
	}
	if spec.Type == core.ServiceTypeExternalName {
		spec.ClusterIP, spec.IPFamilies, spec.IPFamilyPolicy = "", nil, nil
	}
	if spec.Type != core.ServiceTypeLoadBalancer {
		spec.AllocateLoadBalancerNodePorts, spec.LoadBalancerClass = nil, nil
	}
	if !serviceutil.ExternallyAccessible(service) {
		spec.ExternalTrafficPolicy = ""
	}
}
