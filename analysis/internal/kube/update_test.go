package kube

import (
	"fmt"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// An updateCase changes one object. [TestAgreesWithAPIServer] sends each to real servers, in every way.
type updateCase struct {
	name           string
	installed, obj values.Map
	want           string
	wantServerSide string // if that differs
	// onlyClusterKnows reports that the verdict depends on what a cluster has allocated.
	onlyClusterKnows bool
}

const pods = "template: {metadata: {labels: {a: a, b: b}}, spec: {restartPolicy: %s, containers: [{name: a, image: a}]}}"

// samples holds the part of a manifest after its name. The text of a case takes the place of the "$".
var samples = map[string]string{
	"apps/v1 Deployment":  "spec: {" + fmt.Sprintf(pods, "Always") + ", $}",
	"apps/v1 DaemonSet":   "spec: {" + fmt.Sprintf(pods, "Always") + ", $}",
	"apps/v1 StatefulSet": "spec: {" + fmt.Sprintf(pods, "Always") + ", selector: {matchLabels: {a: a}}, $}",
	"batch/v1 Job":        "spec: {$}",
	"v1 Service":          "spec: {ports: [{port: 80}], selector: {a: a}, $}",
	"v1 Pod":              "spec: {containers: [{name: a, $}]}",

	"v1 PersistentVolumeClaim": "spec: {$}",
	"example.com/v1 Disk":      "spec: {$}",
}

func updateCases(t *testing.T) (cases []updateCase) {
	var kind string
	manifest := func(text string) values.Map {
		apiVersion, name, _ := strings.Cut(kind, " ")
		if sample, ok := samples[kind]; ok {
			text = strings.Replace(sample, "$", text, 1)
		}
		return mustDecode(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, %s}", apiVersion, name, text))
	}
	add := func(was, now, want string) *updateCase {
		cases = append(cases, updateCase{name: kind + ": " + was + " to " + now, installed: manifest(was), obj: manifest(now), want: want, wantServerSide: want})
		return &cases[len(cases)-1]
	}
	immutable := func(paths ...string) string {
		return strings.Join(paths, ": immutable: cannot change | ") + ": immutable: cannot change"
	}

	const selectsA = "selector: {matchLabels: {a: a}}"
	kind = "apps/v1 Deployment"
	add(selectsA, "replicas: 2, selector: {matchLabels: {a: a, b: b}}", immutable("spec.selector.matchLabels.b"))
	add(selectsA, "selector: {matchLabels: {a: a}, matchExpressions: []}", "")
	add(selectsA, "selector: {matchLabels: {a: other}}", immutable("spec.selector.matchLabels.a"))
	add(selectsA, selectsA+", strategy: {type: Recreate}", "").wantServerSide = "spec.strategy.type: conflict: " +
		"conflicts with the installed object, whose rollingUpdate may not be specified when strategy type is 'Recreate'"
	add("selector: {matchLabels: {c: c}}", selectsA, "") // which was never installed
	kind = "apps/v1 DaemonSet"
	add(selectsA, "selector: {matchLabels: {b: b}}", immutable("spec.selector.matchLabels.a", "spec.selector.matchLabels.b"))

	claim := func(size, more string) string {
		return "accessModes: [ReadWriteOnce], resources: {requests: {storage: " + size + "}}, " + more
	}
	template := func(size, more string) string {
		return "volumeClaimTemplates: [{metadata: {name: data}, spec: {" + claim(size, more) + "}}]"
	}
	kind = "apps/v1 StatefulSet"
	add(template("8Gi", ""), template("8589934592", "volumeMode: Filesystem")+", podManagementPolicy: OrderedReady", "")
	add(template("8Gi", ""), template("9Gi", "")+", replicas: 3", immutable("spec.volumeClaimTemplates[0].spec.resources.requests.storage"))
	add("", template("8Gi", ""), immutable("spec.volumeClaimTemplates"))
	add("serviceName: a", "serviceName: b, podManagementPolicy: Parallel", immutable("spec.podManagementPolicy", "spec.serviceName"))

	kind = "v1 PersistentVolumeClaim"
	add(claim("2Gi", "storageClassName: growing"), claim("3Gi", "storageClassName: growing"), "")
	add(claim("2Gi", ""), claim("1Gi", ""), "spec.resources.requests.storage: shrunk: cannot shrink")
	add(claim("2Gi", ""), claim("2Gi", "storageClassName: fast"), "")
	add(claim("2Gi", "storageClassName: fast"), claim("2Gi", ""), immutable("spec.storageClassName"))
	add(claim("2Gi", ""), claim("2Gi", "volumeName: mine"), "").onlyClusterKnows = true
	add(claim("2Gi", "volumeName: mine"), claim("2Gi", "volumeName: yours"), immutable("spec.volumeName"))
	add(claim("2Gi", ""), strings.Replace(claim("2Gi", ""), "Once", "Many", 1), immutable("spec.accessModes[0]"))
	add(claim("2Gi", ""), strings.Replace(claim("2Gi", ""), "Once", "", 1), "") // which is refused anyway

	kind = "v1 Service"
	add("", "clusterIP: None", immutable("spec.clusterIP"))
	add("clusterIP: ''", "clusterIP: 10.0.0.200", "").onlyClusterKnows = true
	add("clusterIP: 10.0.0.2", "clusterIP: 10.0.0.3", immutable("spec.clusterIP"))
	add("clusterIP: 10.0.0.2", "clusterIP: ''", "")
	add("clusterIP: None", "", "")
	add("clusterIP: None", "type: LoadBalancer", "spec.type: conflict: conflicts with the installed object, whose clusterIPs may not be set to 'None' for LoadBalancer services")
	add("type: LoadBalancer, externalTrafficPolicy: Local", "type: ClusterIP", "")
	add("type: NodePort", "type: ExternalName, externalName: example.com", "")
	add("type: ExternalName, externalName: example.com", "clusterIP: None", "")
	add("type: LoadBalancer", "type: LoadBalancer, loadBalancerClass: example.com/a", immutable("spec.loadBalancerClass"))
	add("", "type: LoadBalancer, externalTrafficPolicy: Local, loadBalancerClass: example.com/a", "")
	add("", "ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4, IPv6]", "")
	add("ipFamilies: [IPv4]", "ipFamilies: [IPv6]", immutable("spec.ipFamilies[0]"))

	job := fmt.Sprintf(pods, "Never")
	kind = "batch/v1 Job"
	add(job, job+", backoffLimit: 1", "")
	add(job, strings.Replace(job, "image: a", "image: b", 1), immutable("spec.template.spec.containers[0].image"))
	add(job+", suspend: true", strings.Replace(job, "spec: {", "spec: {nodeSelector: {a: a}, ", 1), "")
	kind = "v1 Pod"
	add("image: a", "image: b", "")
	add("image: a, args: [a]", "image: b, args: [b]", immutable("spec.containers[0].args[0]"))

	kind = "v1 Secret"
	add("stringData: {a: a}", "type: Opaque, immutable: true, stringData: {a: b}", "")
	add("stringData: {a: a}", "type: example.com/token, stringData: {a: a}", immutable("type"))
	add("immutable: true, stringData: {a: a}", "immutable: true, data: {a: YQ==}", "")
	add("immutable: true, stringData: {a: a}", "immutable: true, stringData: {a: b}", "stringData.a: immutable: cannot change, as the installed object is immutable")
	kind = "rbac.authorization.k8s.io/v1 ClusterRoleBinding"
	add("roleRef: {kind: ClusterRole, name: view}", "roleRef: {kind: ClusterRole, name: edit}", immutable("roleRef.name"))
	kind = "storage.k8s.io/v1 CSIDriver"
	add("spec: {}", "spec: {attachRequired: false}", immutable("spec.attachRequired"))

	kind = "example.com/v1 Disk"
	add("size: 2", "size: 3, zone: north, note: new", "")
	add("size: 2", "size: 200", "") // which is refused anyway
	add("size: 2", "size: 1", "spec.size: immutable: cannot change in this way, by a rule of its CRD")
	add("note: a", "zone: south", "spec.zone: immutable: cannot change in this way (zone is immutable)")
	add("key: a, note: a", "note: b", "spec.key: immutable: cannot change in this way (key is required once set)")
	add("source: {image: a}", "source: {image: b, format: raw}", "spec.source.image: immutable: cannot change in this way, by a rule of its CRD")
	return cases
}

func transitionValidator(t *testing.T) *Validator {
	return NewValidator(ScanCRDs(readTestdata(t, "transitions.yaml"), "transitions.yaml")...)
}

func TestValidateUpdate(t *testing.T) {
	validator := transitionValidator(t)
	for _, c := range updateCases(t) {
		for serverSide, want := range map[bool]string{false: c.want, true: c.wantServerSide} {
			installed, obj := values.Clone(c.installed), values.Clone(c.obj)
			if got := summarize(validator.For(Server{ServerSideApply: serverSide}).ValidateUpdate(t.Context(), installed, obj)...); got != want {
				t.Errorf("%s (server-side: %t):\n got %s\nwant %s", c.name, serverSide, got, want)
			}
			if !values.Equal(installed, c.installed) || !values.Equal(obj, c.obj) {
				t.Errorf("%s: an object was changed", c.name)
			}
		}
	}
}

func TestUpdateThatSpellsOutItsIdentity(t *testing.T) {
	objects, validator := fixtures(t)
	for _, installed := range objects {
		obj := with(installed, values.Keys("metadata", "namespace"), "shop")
		obj = with(obj, values.Keys("metadata", "creationTimestamp"), "2020-01-01T00:00:00Z")
		if got := validator.ValidateUpdate(t.Context(), installed, obj); len(got) > 0 {
			t.Errorf("%s: %s", label(obj), summarize(got...))
		}
	}
}

func TestUpdateThatOnlySomeVersionsRefuse(t *testing.T) {
	objects, validator := fixtures(t)
	installed := named(t, objects, "StatefulSet")
	obj := with(installed, values.Keys("spec", "revisionHistoryLimit"), int64(3))
	for version, want := range map[kubeversion.Minor]int{0: 0, 32: 1, 33: 0} {
		if got := validator.For(Server{Version: version}).ValidateUpdate(t.Context(), installed, obj); len(got) != want {
			t.Errorf("Kubernetes %s: got %q, want %d violations", version, summarize(got...), want)
		}
	}
}

// A rule with optionalOldSelf also runs where the installed object lacks the field.
func TestOptionalOldSelf(t *testing.T) {
	crd := strings.Replace(string(readTestdata(t, "transitions.yaml")), "{rule: self >= oldSelf}", "{rule: 'self >= oldSelf.orValue(0)', optionalOldSelf: true}", 1)
	validator := NewValidator(ScanCRDs([]byte(crd), "crd.yaml")...)
	disk := func(spec string) values.Map {
		return mustDecode(t, "{apiVersion: example.com/v1, kind: Disk, metadata: {name: a}, spec: {"+spec+"}}")
	}
	for change, want := range map[[2]string]int{{"size: 2", "size: 1"}: 1, {"", "size: 1"}: 0, {"", "size: -1"}: 0} {
		if got := validator.ValidateUpdate(t.Context(), disk(change[0]), disk(change[1])); len(got) != want {
			t.Errorf("%q: got %q, want %d violations", change, summarize(got...), want)
		}
	}
}
