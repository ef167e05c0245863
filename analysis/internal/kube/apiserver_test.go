package kube

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// apiServer is a real kube-apiserver with its etcd, both on loopback.
type apiServer struct {
	url, token string
	client     *http.Client
	version    kubeversion.Minor
}

func startAPIServer(t *testing.T, program string) *apiServer {
	etcd, apiserver := testenv.Program(t, "etcd"), testenv.Program(t, program)
	addresses := freeAddresses(t, 3)
	etcdURL, peerURL := "http://"+addresses[0], "http://"+addresses[1]
	_, port, _ := net.SplitHostPort(addresses[2])
	s := &apiServer{
		url: "https://" + addresses[2], token: rand.Text(),
		// The server makes up its own certificate.
		client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}},
	}
	dir := testenv.Tree(t, map[string]string{"tokens.csv": s.token + ",test,test,system:masters\n", "key.pem": signingKey(t)})
	start(t, dir, etcd, "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	start(t, dir, apiserver, "--etcd-servers="+etcdURL, "--cert-dir=certs", "--token-auth-file=tokens.csv",
		"--bind-address=127.0.0.1", "--secure-port="+port, "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem", "--service-account-issuer=test",
		"--service-cluster-ip-range=10.0.0.0/24,fd00::/112", "--allow-privileged",
		"--disable-admission-plugins=ServiceAccount,NamespaceLifecycle,Priority,RuntimeClass", "--enable-priority-and-fairness=false")
	eventually(t, "the API server is ready", func() bool {
		answer, err := s.send(http.MethodGet, "/readyz", nil)
		return err == nil && answer.accepted
	})
	var reported struct{ GitVersion string }
	s.get(t, "/version", &reported)
	s.version, _ = kubeversion.Parse(reported.GitVersion)
	return s
}

func (s *apiServer) get(t *testing.T, path string, into any) {
	t.Helper()
	answer, err := s.send(http.MethodGet, path, nil)
	if err := cmp.Or(err, json.Unmarshal(answer.body, into)); err != nil {
		t.Fatal(err)
	}
}

func freeAddresses(t *testing.T, n int) []string {
	var addresses []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

func signingKey(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}

// start runs a program in dir until the test ends.
func start(t *testing.T, dir, program string, args ...string) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(program)+".log"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait()
		log.Close()
		if text, _ := os.ReadFile(log.Name()); cmd.ProcessState.Exited() {
			t.Logf("%s ended with:\n%s", program, text[max(0, len(text)-2000):])
		}
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

type answer struct {
	accepted bool
	message  string
	dropped  bool // an unknown field
	body     []byte
}

func (s *apiServer) send(method, path string, obj values.Map) (answer, error) {
	body, err := json.Marshal(obj)
	if err != nil {
		return answer{}, err
	}
	request, err := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/apply-patch+yaml")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	var status struct{ Message string }
	_ = json.Unmarshal(body, &status) // only a refusal has this form
	return answer{
		body:     body,
		accepted: response.StatusCode < 300,
		message:  status.Message,
		dropped:  slices.ContainsFunc(response.Header.Values("Warning"), func(w string) bool { return strings.Contains(w, "unknown field") }),
	}, err
}

// dryRun asks whether the server would create obj.
func (s *apiServer) dryRun(t *testing.T, obj values.Map, serverSide bool) answer {
	t.Helper()
	gvk := kindOf(obj)
	path := "/apis/" + gvk.GroupVersion().String()
	if gvk.Group == "" {
		path = "/api/v1"
	}
	if !slices.Contains(clusterScoped, gvk.Kind) {
		path += "/namespaces/default"
	}
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	method, path := http.MethodPost, path+"/"+resource.Resource+"?dryRun=All&fieldValidation=Warn"
	if serverSide {
		method, path = http.MethodPatch, strings.Replace(path, "?", "/"+url.PathEscape(textAt(obj, "metadata", "name"))+"?fieldManager=helm&", 1)
	}
	answer, err := s.send(method, path, obj)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}
