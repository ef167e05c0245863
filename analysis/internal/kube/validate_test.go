package kube

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apiserver/pkg/util/feature"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// expand spells out the abbreviations that keep the tests short.
var expand = strings.NewReplacer("POD", "spec.template.spec", "CTR", "spec.template.spec.containers[0]", "LONG", strings.Repeat("x", 64)).Replace

func TestVersionIsTheLinkedOne(t *testing.T) {
	if linked := feature.DefaultMutableFeatureGate.EmulationVersion().String(); linked != kubeversion.Newest.String() {
		t.Errorf("the tables end at %s, but the rules are those of %s: generate them anew, and compare strategy.go and fields.go with that release", kubeversion.Newest, linked)
	}
}

func TestFixturesAreClean(t *testing.T) {
	objects, validator := fixtures(t)
	var wg sync.WaitGroup
	for _, obj := range append(objects, objects...) {
		wg.Go(func() {
			if violations := verdictOf(t, validator, obj).Violations; len(violations) > 0 {
				t.Errorf("%s: %s", label(obj), summarize(violations...))
			}
		})
	}
	wg.Wait()
}

func TestOneMistake(t *testing.T) {
	objects, validator := fixtures(t)
	// In want, @ stands for the path that was set.
	tests := []struct{ object, path, yaml, want string }{
		// Decoding.
		{"Deployment", "spec.replicas", `"2"`, "@: type: must be a whole number"},
		{"Deployment", "spec.replicas", `2.5`, "@: type: must be a whole number"},
		{"Deployment", "spec.replicas", `2.0`, ""},
		{"Deployment", "spec.replicas", `null`, ""},
		{"Deployment", "spec.replicas", `3000000000`, "@: invalid: must be at most 2147483647"},
		{"Deployment", "spec.Replicas", `2`, "@: unknown-field: is not a known field"},
		{"Deployment", `metadata.annotations.example\.com/on`, `yes`, "@: type: must be a string"},
		{"Deployment", "spec.strategy.rollingUpdate.maxSurge", `0.5`, "@: type: must be a whole number or a string"},
		{"Secret", "data.extra", `hunter2`, "@: invalid: must be encoded in base64"},
		{"Secret", "data.extra", `[104, 105]`, ""},
		{"Lease", "spec.renewTime", `today`, "@: invalid: must be a time such as 2006-01-02T15:04:05.000000Z"},

		// Quantities.
		{"Deployment", "CTR.resources.limits.memory", `512MB`, "@: quantity: must be a quantity such as 256Mi, 4Gi or 100M"},
		{"Deployment", "CTR.resources.limits.cpu", `"1e-999999999"`, "@: quantity: is far out of range for a quantity"},
		{"Deployment", "CTR.resources.requests.cpu", `0.5`, ""},
		{"Deployment", "CTR.resources.requests.cpu", `m`, "@: odd-quantity: has no number, so it counts as zero"},
		{"Deployment", "CTR.resources.requests.memory", `512m`, "@: odd-quantity: counts thousandths of a byte, as m means milli"},
		{"Deployment", "CTR.resources.requests.memory", `0m`, ""},
		{"Deployment", "CTR.resources.requests.memory", `0.5Gi`, ""},
		{"Deployment", "POD.volumes[0].emptyDir.sizeLimit", `0.1Gi`, "@: odd-quantity: is not a whole number of bytes"},
		{"ResourceQuota", `spec.hard.limits\.memory`, `4000m`, "@: odd-quantity: counts thousandths of a byte, as m means milli"},
		{"HorizontalPodAutoscaler/web", "spec.metrics[1].resource.target.averageValue", `500m`, "@: odd-quantity: counts thousandths of a byte, as m means milli"},

		// Choices.
		{"Deployment", "CTR.imagePullPolicy", `always`, "@: choice: must be Always, IfNotPresent or Never"},
		{"Deployment", "spec.strategy.type", `recreate`, "@: choice: must be Recreate or RollingUpdate"},
		{"Deployment", "POD.restartPolicy", `Never`, "@: choice: must be Always"},
		{"StatefulSet", "spec.updateStrategy.type", `Rolling`, "@: choice: must be RollingUpdate or OnDelete"},
		{"StatefulSet", "spec.podManagementPolicy", `parallel`, "@: choice: must be OrderedReady or Parallel"},
		{"Job", "POD.restartPolicy", `Always`, "@: choice: must be OnFailure or Never"},
		{"Service", "spec.type", `Loadbalancer`, "@: choice: must be ClusterIP, ExternalName, LoadBalancer or NodePort"},
		{"ValidatingWebhookConfiguration", "webhooks[0].failurePolicy", `fail`, "@: choice: must be Ignore or Fail"},

		// Conflicts.
		{"Deployment", "CTR.resources.limits.cpu", `50m`, "CTR.resources.requests.cpu: conflict: must not be above the cpu limit of 50m"},
		{"Deployment", "CTR.readinessProbe.exec", `{command: [ok]}`, "CTR.readinessProbe.tcpSocket: conflict: may not specify more than 1 handler type"},
		{"Deployment", "spec.strategy.type", `Recreate`, "spec.strategy.rollingUpdate: conflict: may not be specified when strategy type is 'Recreate'"},
		{"Deployment", "spec.selector.matchLabels.app", `other`, "spec.template.metadata.labels: conflict: must match the selector"},
		{"Deployment", "CTR.volumeMounts[0].name", `other`, "@: conflict: names no volume of the pod"},
		{"Service", "spec.ports[1].name", `http`, "@: conflict: repeats an earlier entry"},
		{"Service", "spec.ipFamilies", `[IPv4, IPv6]`, "spec.ipFamilyPolicy: conflict: must be PreferDualStack or RequireDualStack when there are two IP families"},
		{"PodDisruptionBudget", "spec.maxUnavailable", `1`, "spec: conflict: may have only one of minAvailable and maxUnavailable"},

		// Paths that the server names otherwise, and errors that only repeat another.
		{"Deployment", `spec.template.metadata.labels.example\.com/tier`, `a b`, "@: invalid: must hold only letters, digits, '-', '_' and '.'" + alphanumericEnds},
		{"Deployment", "POD.tolerations[0].value", `a b`, "@: invalid: must hold only letters, digits, '-', '_' and '.'" + alphanumericEnds},
		{"Deployment", "CTR.volumeMounts[1].subPath", `/abs`, "@: invalid: must be a relative path"},
		{"Deployment", "POD.volumes[1].configMap.defaultMode", `755`, "@: invalid: must be a file mode between 0 and 0777 in octal, which is 511 in decimal"},
		{"StatefulSet", "POD.volumes[0].secret.secretName", `""`, "@: missing: is required"},
		{"StatefulSet", "spec.volumeClaimTemplates[0].spec.resources.requests.storage", `0`, "@: invalid: must be greater than zero"},
		{"Deployment", "CTR.volumeMounts[1].subPath", `/etc/web.ini`, "@: invalid: must be a relative path"},
		{"Deployment", "CTR.readinessProbe.tcpSocket.port", `"8080"`, "@: type: must be a number without quotes"},
		{"PodDisruptionBudget", "spec.minAvailable", `"1"`, "@: type: must be a number without quotes"},
		{"Job", "metadata.name", `LONG`, "@: invalid: must be at most 63 characters long; it must be short and plain enough to begin the host names of its pods"},
		{"Deployment", "POD.nodeSelector", `{a: LONG, b: LONG}`, "@.a: invalid: must be at most 63 characters long | @.b: invalid: must be at most 63 characters long"},
		{"HorizontalPodAutoscaler/simple", "metadata.annotations", `{autoscaling.alpha.kubernetes.io/metrics: '[{"pods": {"targetAverageValue": "1e-999999999"}}]'}`, ""},
		{"ValidatingWebhookConfiguration", "webhooks[0].clientConfig.service.path", `guard`, "@: invalid: must start with '/'"},
		{"Service", "spec.ports[1].port", `80800`, "@: invalid: must be between 1 and 65535"},
		{"Service", "spec.clusterIP", `none`, "@: invalid: must be a valid IP address"},
		{"Secret", `stringData.\.dockerconfigjson`, `hunter2`, "@: invalid: must be a JSON object"},
		{"HorizontalPodAutoscaler/simple", "spec.targetCPUUtilizationPercentage", `0`, "@: invalid: must be greater than 0"},
		{"CronJob", "spec.schedule", `hourly`, "@: invalid: must be a cron schedule of five fields, such as 0 3 * * *"},
		{"Ingress", "spec.rules[0].http.paths[0].pathType", `null`, "@: missing: is required"},

		// What differs between clusters passes.
		{"Service", "spec.ports[0].nodePort", `443`, ""},
		{"Service/headless", "spec.ipFamilies", `[IPv6]`, ""},

		// Custom resources.
		{"Cache", "spec.engine", `Redis`, "@: choice: must be redis or memcached"},
		{"Cache", "spec.tier", `Hot`, "@: choice: must be hot or cold"},
		{"Cache", "spec.engine", `null`, "@: missing: is required"},
		{"Cache", "spec.minReplicas", `null`, ""},
		{"Cache", "spec.minReplicas", `0`, "@: invalid: must be at least 1"},
		{"Cache", "spec.minReplicas", `3000000000`, "@: invalid: is out of range"},
		{"Cache", "spec.minReplicas", `4`, "spec: conflict: is refused: minReplicas must not exceed maxReplicas"},
		{"Cache", "spec.owner", `root`, "@: invalid: must be an ordinary user"},
		{"Cache", "spec.owner", `"1e999999999"`, ""},
		{"Cache", "spec.ttl", `"30"`, "@: invalid: must be a duration such as 30s, 5m or 1h30m"},
		{"Cache", "spec.zones", `[a, a]`, "spec.zones[1]: conflict: repeats an earlier entry"},
		{"Cache", "spec.zones", `[null]`, "spec.zones[0]: type: must be a string"},
		{"Cache", "spec.users[1].name", `web`, "spec.users[1]: conflict: repeats an earlier entry"},
		{"Cache", "spec.store.bucket", `b`, "spec.store: conflict: must have exactly one of the forms that its CRD allows"},
		{"Cache", `spec.labels.example\.com/tier`, `""`, "@: invalid: must not be empty"},
		{"Cache", "spec.resources.limits.cpu", `0.5`, "@: type: must be a whole number or a string"},
		{"Cache", "spec.resources.limits.memory", `1GB`, "@: quantity: must be a quantity such as 256Mi, 4Gi or 100M"},
		{"Cache", "spec.resources.limits.memory", `512m`, "@: odd-quantity: counts thousandths of a byte, as m means milli"},
		{"Cache", "spec.config.other", `1`, ""},
		{"Cache", "spec.config.known.other", `1`, "@: unknown-field: is not a known field"},
		{"Cache", "spec.template.metadata.labels.app", `1`, "@: type: must be a string"},
		{"Cache", "status.ready", `1`, ""},
	}
	for _, test := range tests {
		path := expand(test.path)
		obj := with(named(t, objects, test.object), values.ParsePath(path), mustDecode(t, "v: "+expand(test.yaml))["v"])
		want := strings.ReplaceAll(expand(test.want), "@", path)
		if got := summarize(verdictOf(t, validator, obj).Violations...); got != want {
			t.Errorf("%s with %s: %s\n got %s\nwant %s", test.object, path, test.yaml, got, want)
		}
	}
}

func TestAllDecodingViolationsComeAtOnce(t *testing.T) {
	obj := mustDecode(t, `
apiVersion: v1
kind: Pod
metadata: {name: Not Valid}
spec:
  imagePullSecrets: registry
  os: {nam: linux}
  overhead: {memory: true, cpu: 1 core}
`)
	want := []values.Violation{
		{Kind: values.WrongType, Path: values.ParsePath("spec.imagePullSecrets"), Got: "registry", Want: []values.Type{values.Array}, Item: values.Object, ItemFields: []string{"name"}},
		{Kind: values.UnknownField, Path: values.ParsePath("spec.os.nam"), Got: "linux", Fields: []string{"name"}, Harmless: true},
		{Kind: values.BadQuantity, Path: values.ParsePath("spec.overhead.cpu"), Got: "1 core", Quantity: true},
		{Kind: values.WrongType, Path: values.ParsePath("spec.overhead.memory"), Got: true, Want: []values.Type{values.String, values.Number}, Quantity: true, Bytes: true},
	}
	if diff := cmp.Diff(want, verdictOf(t, NewValidator(), obj).Violations, cmpopts.IgnoreFields(values.Violation{}, "Detail")); diff != "" {
		t.Error(diff)
	}
}

func TestKinds(t *testing.T) {
	for manifest, want := range map[string]string{
		`{metadata: {name: a}, kind: 1}`:                                                               "apiVersion: missing: is required | kind: type: must be a string",
		`{apiVersion: example.org/v1, kind: Other, metadata: {name: "A:b"}, spec: 1}`:                  "",
		`{apiVersion: example.org/v1, kind: Other, metadata: {name: a, labels: {a: 1}}}`:               "metadata.labels.a: type: must be a string",
		`{apiVersion: example.org/v1, kind: Other}`:                                                    "metadata.name: missing: is required",
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.b}}`: "",
		`{apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: a}, data: {any: [thing]}}`:   "",
		`{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, spec: 1}`:                     "spec: type: must be a map",
		`{apiVersion: v1, kind: List, items: null}`:                                                    "",
		`{apiVersion: v1, kind: ConfigMapList, items: []}`:                                             "",
		`{apiVersion: v1, kind: List, items: [null, {apiVersion: v1, kind: Secret, data: 1}]}`:         "items[1].data: type: must be a map",
	} {
		if got := summarize(verdictOf(t, NewValidator(), mustDecode(t, manifest)).Violations...); got != want {
			t.Errorf("%s\n got %s\nwant %s", manifest, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	want := values.Map{"true": false, "mode": int64(420), "big": int64(1e6), "half": 0.5, "huge": 1e30}
	if diff := cmp.Diff(want, mustDecode(t, "on: no\nmode: 0644\nbig: 1e+06\nhalf: .5\nhuge: 1e30")); diff != "" {
		t.Error(diff)
	}
	if obj := mustDecode(t, "# nothing\n"); obj != nil {
		t.Errorf("an empty document gave %v", obj)
	}
	for _, broken := range []string{"[a]", "text", "a: [", "a: .inf"} {
		if _, err := Decode([]byte(broken)); err == nil {
			t.Errorf("%q was accepted", broken)
		}
	}
}

func TestDecodeAgreesWithTheWayThroughJSON(t *testing.T) {
	for _, text := range strings.Split(`1|1.0|-0.0|1e-7|0x1F|1_000|9007199254740991|9007199254740993|-9007199254740993|18446744073709551615|1e19|.nan|`+
		`2001-01-01|!!timestamp 2001-01-01|!!binary /w==|!!binary aGk=|"<\u2028>"|[]|{}|~|{1: a}|{~: a}|{<<: {b: 1}, c: [&x {d: 2}, *x]}|{b: 1, b: 2}`, "|") {
		manifest := []byte("a: " + text)
		got, err := Decode(manifest)
		want, wantErr := decodeThroughJSON(manifest)
		if (err != nil) != (wantErr != nil) || (err == nil && !cmp.Equal(any(got), want)) {
			t.Errorf("%s: got %#v, %v; want %#v, %v", text, got, err, want, wantErr)
		}
	}
}

func TestParseQuantity(t *testing.T) {
	for text, want := range map[string]string{
		"250m": "1/4", "1.5Ki": "1536", "1e3": "1000", "100E": "100000000000000000000", "-.5": "-1/2", "Gi": "0",
		"": "", "1GB": "", "1 Gi": "", "1e-999999999": "", "1E999999999999999999999": "", strings.Repeat("9", 2000): "",
	} {
		got := ""
		if n, err := ParseQuantity(text); err == nil {
			got = n.RatString()
		}
		if got != want {
			t.Errorf("ParseQuantity(%.30q) = %q, want %q", text, got, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	objects, validator := fixtures(t)
	text, whole, table := []values.Type{values.String}, []values.Type{values.Integer}, []values.Type{values.Object}
	tests := []struct {
		object, path string
		doc          string // its start
		want         Field
	}{
		{"Deployment", "POD.containers[9].imagePullPolicy", "Image pull policy.", Field{Types: text, Choices: []any{"Always", "Never", "IfNotPresent"}}},
		{"Deployment", "POD.os.name", "Name is", Field{Types: text, WellKnown: []any{"linux", "windows"}}},
		{"Deployment", "CTR.env[0]", "List of", Field{Types: table, Fields: []string{"name", "value", "valueFrom"}, Required: []string{"name"}}},
		{"Deployment", "CTR.resources", "Compute Resources", Field{Types: table, Fields: []string{"claims", "limits", "requests"}}},
		{"Deployment", "CTR.resources.limits.memory", "Limits describes", Field{Types: []values.Type{values.String, values.Number}, Quantity: true, Bytes: true}},
		{"Deployment", "POD.volumes[0].secret.defaultMode", "defaultMode is", Field{Types: whole, FileMode: true}},
		{"Deployment", "POD.volumes[0].secret.items[0].mode", "mode is", Field{Types: whole, FileMode: true}},
		{"Cache", "spec.engine", "The program that holds the data.\n\ntype: not", Field{Types: text, Choices: []any{"redis", "memcached"}}},
		{"Cache", "spec.description", "Free text, on two lines.", Field{Types: text}},
		{"Cache", "spec.resources.limits.cpu", "The most", Field{Types: []values.Type{values.Integer, values.String}, Quantity: true}},
		{"Cache", "metadata.name", "Name must be unique", Field{Types: text}},
	}
	for _, test := range tests {
		got, _ := validator.Describe(named(t, objects, test.object), values.ParsePath(expand(test.path)))
		if !strings.HasPrefix(got.Doc(), test.doc) {
			t.Errorf("%s has the documentation %q", test.path, got.Doc())
		}
		if diff := cmp.Diff(test.want, got, cmpopts.IgnoreUnexported(Field{})); diff != "" {
			t.Errorf("%s: %s", test.path, diff)
		}
	}
	for _, path := range []string{"spec.nothing", "spec[0]", "spec.engine.below", "spec.config.anything"} {
		if got, ok := validator.Describe(named(t, objects, "Cache"), values.ParsePath(path)); ok {
			t.Errorf("%s is described as %v", path, got)
		}
	}
}

// The planted text takes the place of every string in turn, in forms that make Kubernetes' parsers fail in different ways.
func TestDetailsHoldNoValue(t *testing.T) {
	objects, validator := fixtures(t)
	for _, obj := range objects {
		for path, old := range values.All(obj) {
			if _, ok := old.(string); !ok {
				continue
			}
			for _, planted := range []string{"qzx", "qzx.A b/qzx", "/qzx/../:", "qzx['qzx']", "0 0 * qzx *", old.(string) + "qzx"} {
				for _, v := range verdictOf(t, validator, with(obj, path, planted)).Violations {
					if strings.Contains(fmt.Sprint(v.Detail, v.Choices, v.Fields), "qzx") {
						t.Errorf("%s with %s: %s gives %q", label(obj), path, planted, summarize(v))
					}
				}
			}
		}
	}
}

func TestDetailsHoldNoOtherValue(t *testing.T) {
	const pod = "restartPolicy: Never, containers: [{name: a, image: a}]"
	for _, manifest := range []string{
		`{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {container.apparmor.security.beta.kubernetes.io/a: qzx}}, spec: {POD}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {POD, topologySpreadConstraints: [{minDomains: 1, whenUnsatisfiable: qzx}]}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {POD, volumes: [{name: qzx_, ephemeral: {volumeClaimTemplate: {}}}]}}`,
		`{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: "TZ=qzx 0 0 * * *", jobTemplate: {spec: {template: {spec: {POD}}}}}}`,
		`{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {completionMode: Indexed, completions: 2,
			successPolicy: {rules: [{succeededIndexes: "0,qzx"}]}, template: {spec: {POD}}}}`,
	} {
		got := summarize(verdictOf(t, NewValidator(), mustDecode(t, strings.ReplaceAll(manifest, "POD", pod))).Violations...)
		if got == "" || strings.Contains(got, "qzx") {
			t.Errorf("%s gives %q", manifest, got)
		}
	}
}
