package kube

import (
	"fmt"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// versionCase is an object on which the supported versions disagree. [TestAgreesWithAPIServer] sends each to real servers.
type versionCase struct {
	name string
	obj  values.Map
	// want has a letter for each supported version: r if it refuses the object, u if it drops an
	// unknown field, g if it drops one for its feature gate, and a dot if it takes the object as it is.
	want string
}

func versionCases(t *testing.T) (cases []versionCase) {
	pod := func(spec, container string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, %s}], %s}}", container, spec)
	}
	service := func(name, spec string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {ports: [{port: 80}], %s}}", name, spec)
	}
	statefulSet := func(spec string) string {
		return "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {selector: {matchLabels: {a: a}}, " +
			"template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: a}]}}, " + spec + "}}"
	}
	autoscaler := func(apiVersion, spec string) string {
		return "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {maxReplicas: 2, " +
			"scaleTargetRef: {kind: Deployment, name: a, apiVersion: " + apiVersion + "}, " +
			"metrics: [{type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}], " + spec + "}}"
	}
	for _, c := range [][3]string{
		{"a colon in a variable", pod("", "env: [{name: 'A:b'}]"), "rrr......"},
		{"sleep", pod("", "lifecycle: {preStop: {sleep: {seconds: 1}}}"), "r........"},
		{"no time to sleep", pod("", "lifecycle: {preStop: {sleep: {seconds: 0}}}"), "rrrr....."},
		{"an underscore in a search", pod("dnsConfig: {searches: [_a.example]}", ""), "rrrr....."},
		{"AppArmor", pod("", "securityContext: {appArmorProfile: {type: RuntimeDefault}}"), "u........"},
		{"a wrong AppArmor type", pod("", "securityContext: {appArmorProfile: {type: other}}"), "urrrrrrrr"},
		{"resources of the pod", pod("resources: {limits: {cpu: 1}}", ""), "uuugg...."},
		{"a wrong type behind a gate", pod("resources: {limits: {cpu: many}}", ""), "uuurrrrrr"},
		{"a resize policy", pod("", "resizePolicy: [{resourceName: disk, restartPolicy: NotRequired}]"), "ggggrrrrr"},
		{"a removed field", pod("resourceClaims: [{name: a, source: {resourceClaimName: a}}]", ""), "gggggrrrr"},
		{"an unmasked proc", pod("", "securityContext: {procMount: Unmasked}"), "....rrrrr"},
		{"an invalid node label", pod("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
			"{nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: ['a b']}]}]}}}", ""), "....rrrrr"},
		{"SYS_ADMIN without escalation", pod("", "securityContext: {allowPrivilegeEscalation: false, capabilities: {add: [CAP_SYS_ADMIN]}}"), "rrrrrrrrr"},
		{"a name that starts with a digit", service("3d", ""), "rrrrrrr.."},
		{"PreferClose", service("a", "trafficDistribution: PreferClose"), "ug......."},
		{"PreferSameZone", service("a", "trafficDistribution: PreferSameZone"), "ugrrr...."},
		{"host bits", service("a", "type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.1/8]"), ".......rr"},
		{"maxUnavailable", statefulSet("updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}"), "ggggggggr"},
		{"no replicas", autoscaler("apps/v1", "minReplicas: 0"), "rrrrrrrr."},
		{"a target without a group", autoscaler("v1", ""), ".....rrrr"},
		{"a tolerance", autoscaler("apps/v1", "behavior: {scaleUp: {tolerance: '0.1'}}"), "uuuugg..."},
		{"a removed API", "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}", "rrrrrrrrr"},
	} {
		cases = append(cases, versionCase{c[0], mustDecode(t, c[1]), c[2]})
	}
	return cases
}

func TestVersionsDiffer(t *testing.T) {
	for _, c := range versionCases(t) {
		var got strings.Builder
		for version := kubeversion.Oldest; version <= kubeversion.Newest; version++ {
			switch violations := verdictOf(t, NewValidator().For(Server{Version: version}), c.obj).Violations; {
			case rejects(violations):
				got.WriteByte('r')
			case violations == nil:
				got.WriteByte('.')
			default:
				got.WriteByte(violations[0].Kind[0])
			}
		}
		if got.String() != c.want {
			t.Errorf("%s: got %s, want %s", c.name, &got, c.want)
		}
		violations := verdictOf(t, NewValidator(), c.obj).Violations
		if allRefuse := strings.Trim(c.want, "r") == ""; rejects(violations) != allRefuse {
			t.Errorf("%s, with no version given: refused: %t, want %t: %s", c.name, !allRefuse, allRefuse, summarize(violations...))
		}
	}
}

func TestUnserved(t *testing.T) {
	for _, test := range []struct {
		version                kubeversion.Minor
		apiVersion, kind, want string
	}{
		{0, "extensions/v1beta1", "Ingress", "was removed from extensions/v1beta1 in Kubernetes 1.22; it is served in networking.k8s.io/v1"},
		{21, "extensions/v1beta1", "Ingress", ""},
		{12, "extensions/v1beta1", "Ingress", ""},
		{22, "autoscaling/v2", "HorizontalPodAutoscaler", "is in autoscaling/v2 only from Kubernetes 1.23 on; it is served in autoscaling/v2beta2"},
		{34, "apps/v2", "Deployment", "is not a kind of that API version; it is served in apps/v1"},
		{34, "policy/v1", "PodDisruptionbudget", "must be PodDisruptionBudget"},
		{0, "resource.k8s.io/v1alpha3", "DeviceClass", ""},
		{kubeversion.Newest + 1, "apps/v2", "Deployment", ""},
		{kubeversion.Newest + 1, "batch/v1beta1", "CronJob", "was removed from batch/v1beta1 in Kubernetes 1.25; it is served in batch/v1"},
	} {
		got := ""
		for _, v := range (Server{Version: test.version}).unserved(values.Map{"apiVersion": test.apiVersion, "kind": test.kind}) {
			got = v.Detail
		}
		if got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestAnObjectOptsOutOfServerSideApply(t *testing.T) {
	for options, refused := range map[string]bool{"Prune=false": true, "Prune=false,Replace=true": false, "ServerSideApply=false": false} {
		obj := mustDecode(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {argocd.argoproj.io/sync-options: '"+options+"'}}, extra: 1}")
		if got := rejects(verdictOf(t, NewValidator().For(Server{ServerSideApply: true}), obj).Violations); got != refused {
			t.Errorf("%s: refused: %t, want %t", options, got, refused)
		}
	}
}
