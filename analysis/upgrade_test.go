package analysis_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/testtools"
)

// A helmUpgrade installs a template with one value for x, and upgrades it to another.
type helmUpgrade struct {
	name, template, was, now string
	force                    bool
	// fails and losesClaim say what happens, so that a case cannot pass for the wrong reason.
	fails, failsServerSide, losesClaim bool
}

func helmUpgrades() []helmUpgrade {
	const x = "{{ .Values.x }}"
	object := func(apiVersion, kind, metadata, rest string) string {
		return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: { %s }\n%s\n", apiVersion, kind, metadata, rest)
	}
	pods := func(label, image, more string) string {
		return fmt.Sprintf("template: {metadata: {labels: {app: %s }}, spec: {containers: [{name: a, image: %s }], %s}}", label, image, more)
	}
	workload := func(kind, label, more string) string {
		return object("apps/v1", kind, "name: a", fmt.Sprintf("spec: {selector: {matchLabels: {app: %s }}, %s, %s }", label, pods(label, "a", ""), more))
	}
	claimSpec := func(size string) string {
		return "spec: {storageClassName: growing, accessModes: [ReadWriteOnce], resources: {requests: {storage: " + size + " }}}"
	}
	claim := func(metadata, size string) string {
		return object("v1", "PersistentVolumeClaim", metadata, claimSpec(size))
	}
	job := func(name string) string {
		return object("batch/v1", "Job", "name: "+name, "spec: {"+pods("a", x, "restartPolicy: Never")+"}")
	}
	hook := func(annotations string) string {
		return object("v1", "Secret", "name: a, annotations: {"+annotations+"}", "type: "+x)
	}
	ifSet := func(template string) string { return "{{ if .Values.x }}\n" + template + "{{ end }}\n" }
	const (
		always = "helm.sh/hook: 'pre-install,pre-upgrade'"
		keep   = "annotations: {helm.sh/resource-policy: keep}"
	)
	set := workload("StatefulSet", "a", "serviceName: a, volumeClaimTemplates: [{metadata: {name: data}, "+claimSpec(x)+"}]")
	service := object("v1", "Service", "name: a", "spec: {ports: [{port: 80}], "+x+" }")
	disk := object("example.com/v1", "Disk", "name: a", "spec: {size: "+x+" }")
	return []helmUpgrade{
		{name: "replicas", template: workload("Deployment", "a", "replicas: "+x), was: "1", now: "2"},
		{name: "selector", template: workload("Deployment", x, ""), was: "a", now: "b", fails: true},
		{name: "selector by force", template: workload("Deployment", x, ""), was: "a", now: "b", force: true, fails: true},
		{name: "strategy", template: workload("Deployment", "a", "strategy: {type: "+x+" }"), was: "RollingUpdate", now: "Recreate", failsServerSide: true},
		{name: "claim template grows", template: set, was: "8Gi", now: "9Gi", fails: true},
		{name: "claim template in another unit", template: set, was: "8Gi", now: "8192Mi"},
		{name: "headless", template: service, was: "'type: ClusterIP'", now: "'clusterIP: None'", fails: true},
		{name: "node ports go", template: service, was: "'type: NodePort'", now: "'type: ClusterIP'"},
		{name: "job", template: job("a"), was: "a", now: "b", fails: true},
		{name: "job for each revision", template: job("a-{{ .Release.Revision }}"), was: "a", now: "b"},
		{name: "job with a random name", template: job("a-{{ randAlpha 6 | lower }}"), was: "a", now: "b"},
		{name: "job on install", template: "{{ if .Release.IsInstall }}\n" + job("a") + "{{ end }}", was: "a", now: "b"},
		{name: "looked up", was: "a", now: "b", template: `{{ $old := lookup "v1" "Secret" .Release.Namespace "a" }}` + "\n" +
			object("v1", "Secret", "name: a", "type: {{ $old.type | default .Values.x }}")},
		{name: "hook", template: hook(always), was: "a", now: "b"},
		{name: "hook on install", template: hook("helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-failed"), was: "a", now: "b"},
		{name: "hook that is cleaned up", template: hook(always + ", helm.sh/hook-delete-policy: hook-succeeded"), was: "a", now: "b"},
		{name: "hook that stays", template: hook(always + ", helm.sh/hook-delete-policy: hook-failed"), was: "a", now: "b", fails: true},
		{name: "transition", template: disk, was: "2", now: "3"},
		{name: "refused transition", template: disk, was: "2", now: "1", fails: true},
		{name: "namespace is printed", template: claim("name: a, {{ if .Values.x }}namespace: {{ .Release.Namespace }}{{ end }}", "1Gi"), was: "false", now: "true"},
		{name: "claim grows", template: claim("name: a", x), was: "2Gi", now: "3Gi"},
		{name: "claim shrinks", template: claim("name: a", x), was: "2Gi", now: "1Gi", fails: true},
		{name: "claim is renamed", template: claim("name: "+x, "1Gi"), was: "a", now: "b", losesClaim: true},
		{name: "claim is removed", template: ifSet(claim("name: a", "1Gi")), was: "true", now: "false", losesClaim: true},
		{name: "claim is kept", template: ifSet(claim("name: a, "+keep, "1Gi")), was: "true", now: "false"},
		{name: "claim is kept too late", template: claim("name: "+x+`, {{ if eq .Values.x "b" }}`+keep+"{{ end }}", "1Gi"), was: "a", now: "b", losesClaim: true},
		{name: "claim is a hook", template: claim("name: a, annotations: {"+always+"}", x), was: "2Gi", now: "1Gi", losesClaim: true},
		{name: "hook claim is removed", template: ifSet(claim("name: a, annotations: {"+always+"}", "1Gi")), was: "true", now: "false"},
	}
}

// Helm 3 patches, and Helm 4 applies on the server.
func TestUpgradesAgreeWithHelm(t *testing.T) {
	if testing.Short() {
		t.Skip("starts API servers")
	}
	for _, setup := range []struct {
		helm, server string
		major        int
	}{{"helm", "kube-apiserver-old", 3}, {"helm4", "kube-apiserver", 4}} {
		t.Run(setup.helm, func(t *testing.T) {
			t.Parallel()
			c := newHelmCluster(t, setup.helm, setup.server, setup.major)
			for i, upgrade := range helmUpgrades() {
				t.Run(upgrade.name, func(t *testing.T) { c.compare(t, upgrade, fmt.Sprint("case-", i)) })
			}
		})
	}
}

type helmCluster struct {
	*testenv.APIServer
	helm, crd string
	major     int
	env       []string
}

func newHelmCluster(t *testing.T, helm, server string, major int) *helmCluster {
	crd, err := os.ReadFile("internal/kube/testdata/transitions.yaml")
	if err != nil {
		t.Fatal(err)
	}
	c := &helmCluster{helm: testtools.Program(t, helm), APIServer: testenv.StartAPIServer(t, server), crd: string(crd), major: major}
	c.env = []string{"KUBECONFIG=" + c.Kubeconfig(t), "HOME=" + t.TempDir()}
	class := values.Map{"metadata": values.Map{"name": "growing"}, "provisioner": "example.com/disk", "allowVolumeExpansion": true}
	c.mustSend(t, http.MethodPost, "/apis/storage.k8s.io/v1/storageclasses", testenv.JSON, class)
	return c
}

func (c *helmCluster) mustSend(t *testing.T, method, path, contentType string, obj values.Map) {
	t.Helper()
	if answer := c.Send(t, method, path, contentType, obj); !answer.Accepted {
		t.Fatalf("%s %s: %s", method, path, answer.Message)
	}
}

func (c *helmCluster) compare(t *testing.T, u helmUpgrade, namespace string) {
	files := map[string]string{
		"app/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "app/templates/all.yaml": u.template, "prod.yaml": "x: " + u.was,
		"helmfile.yaml": fmt.Sprintf("releases: [{name: a, namespace: %s, chart: ./app, values: [prod.yaml], force: %t}]", namespace, u.force),
	}
	if strings.Contains(u.template, "kind: Disk") {
		files["app/crds/disk.yaml"] = c.crd
	}
	p := newProject(t, files, analysis.Options{HelmVersion: c.major, KubeVersion: c.Version})
	helm := func(args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), c.helm, append(args, "a", "./app", "--values=prod.yaml", "--namespace="+namespace, "--timeout=1m")...)
		cmd.Dir, cmd.Env = p.root, c.env
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := helm("install", "--create-namespace"); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	installed := c.bindClaims(t, namespace)

	p.write("prod.yaml", "x: "+u.now)
	p.commitWith(map[string]string{"prod.yaml": "x: " + u.was})
	report, err := p.comparison().Check(t.Context(), p.path("prod.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"upgrade"}
	if u.force {
		args = append(args, map[int][]string{3: {"--force"}, 4: {"--force-replace", "--server-side=false"}}[c.major]...)
	}
	out, err := helm(args...)

	remaining := c.claims(t, namespace)
	losesClaim := slices.ContainsFunc(installed, func(was storedClaim) bool {
		return !slices.ContainsFunc(remaining, func(now storedClaim) bool { return now.Metadata.UID == was.Metadata.UID })
	})
	says := func(rule string) bool {
		return slices.ContainsFunc(report.Diagnostics, func(d analysis.Diagnostic) bool { return d.Rule == rule })
	}
	if want := u.fails || (u.failsServerSide && c.major == 4); (err != nil) != want || says("refused-update") != want {
		t.Errorf("the upgrade should fail: %t\nHelm: %s\nvaluesls: %s", want, out, messages(report))
	}
	if losesClaim != u.losesClaim || says("lost-claim") != u.losesClaim {
		t.Errorf("the claim should be lost: %t\nHelm loses it: %t\nvaluesls: %s", u.losesClaim, losesClaim, messages(report))
	}
}

type storedClaim struct {
	Metadata struct{ Name, UID string }
	Spec     struct{ Resources struct{ Requests values.Map } }
}

func claimsPath(namespace string) string {
	return "/api/v1/namespaces/" + namespace + "/persistentvolumeclaims"
}

func (c *helmCluster) claims(t *testing.T, namespace string) []storedClaim {
	var list struct{ Items []storedClaim }
	c.Get(t, claimsPath(namespace), &list)
	return list.Items
}

// bindClaims does what the controllers would, of which one also lets an unused claim be deleted.
func (c *helmCluster) bindClaims(t *testing.T, namespace string) []storedClaim {
	claims := c.claims(t, namespace)
	for _, claim := range claims {
		path := claimsPath(namespace) + "/" + claim.Metadata.Name
		c.mustSend(t, http.MethodPatch, path, testenv.MergePatch, values.Map{"metadata": values.Map{"finalizers": nil}, "spec": values.Map{"volumeName": "bound"}})
		c.mustSend(t, http.MethodPatch, path+"/status", testenv.MergePatch, values.Map{"status": values.Map{"phase": "Bound", "capacity": claim.Spec.Resources.Requests}})
	}
	return claims
}
