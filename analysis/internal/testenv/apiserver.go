package testenv

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/valuesls/valuesls/internal/testtools"
)

// APIServer is a real kube-apiserver with its etcd, both on loopback. No controllers run.
type APIServer struct {
	Version string

	url, token string
	client     *http.Client
}

// StartAPIServer runs a program of that name until the test ends.
func StartAPIServer(t *testing.T, program string) *APIServer {
	etcd, apiserver := testtools.Program(t, "etcd"), testtools.Program(t, program)
	addresses := freeAddresses(t, 3)
	etcdURL, peerURL := "http://"+addresses[0], "http://"+addresses[1]
	_, port, _ := net.SplitHostPort(addresses[2])
	s := &APIServer{
		url: "https://" + addresses[2], token: rand.Text(),
		// The server makes up its own certificate.
		client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}},
	}
	dir := Tree(t, map[string]string{"tokens.csv": s.token + ",test,test,system:masters\n", "key.pem": signingKey(t)})
	start(t, dir, etcd, "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	start(t, dir, apiserver, "--etcd-servers="+etcdURL, "--cert-dir=certs", "--token-auth-file=tokens.csv",
		"--bind-address=127.0.0.1", "--secure-port="+port, "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem", "--service-account-issuer=test",
		"--service-cluster-ip-range=10.0.0.0/24,fd00::/112", "--allow-privileged",
		"--disable-admission-plugins=ServiceAccount,NamespaceLifecycle,Priority,RuntimeClass", "--enable-priority-and-fairness=false")
	Eventually(t, "the API server is ready", func() bool {
		answer, err := s.send(http.MethodGet, "/readyz", "", nil)
		return err == nil && answer.Accepted
	})
	var reported struct{ GitVersion string }
	s.Get(t, "/version", &reported)
	s.Version = reported.GitVersion
	return s
}

// Kubeconfig writes a file that leads a client to the server, and returns its path.
func (s *APIServer) Kubeconfig(t *testing.T) string {
	const config = `{apiVersion: v1, kind: Config, current-context: test, contexts: [{name: test, context: {cluster: test, user: test}}],
clusters: [{name: test, cluster: {server: %q, insecure-skip-tls-verify: true}}], users: [{name: test, user: {token: %q}}]}`
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(path, fmt.Appendf([]byte("---\n"), config, s.url, s.token), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// The content types of a request.
const (
	JSON           = "application/json"
	MergePatch     = "application/merge-patch+json"
	StrategicPatch = "application/strategic-merge-patch+json"
	ApplyPatch     = "application/apply-patch+yaml"
)

// Answer is what the server says to a request.
type Answer struct {
	Accepted bool
	Message  string
	Dropped  bool // an unknown field
	Body     []byte
}

// Send makes a request with the JSON of obj.
func (s *APIServer) Send(t *testing.T, method, path, contentType string, obj any) Answer {
	t.Helper()
	answer, err := s.send(method, path, contentType, obj)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

// Get decodes what lies at a path.
func (s *APIServer) Get(t *testing.T, path string, into any) {
	t.Helper()
	if err := json.Unmarshal(s.Send(t, http.MethodGet, path, JSON, nil).Body, into); err != nil {
		t.Fatal(err)
	}
}

func (s *APIServer) send(method, path, contentType string, obj any) (Answer, error) {
	body, err := json.Marshal(obj)
	if err != nil {
		return Answer{}, err
	}
	request, err := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", contentType)
	response, err := s.client.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(response.Body)
	var status struct{ Message string }
	_ = json.Unmarshal(body, &status) // only a refusal has this form
	return Answer{
		Body:     body,
		Accepted: response.StatusCode < 300,
		Message:  status.Message,
		Dropped:  slices.ContainsFunc(response.Header.Values("Warning"), func(w string) bool { return strings.Contains(w, "unknown field") }),
	}, err
}

func freeAddresses(t *testing.T, n int) []string {
	var addresses []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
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
		_ = log.Close()
		if text, _ := os.ReadFile(log.Name()); cmd.ProcessState.Exited() {
			t.Logf("%s ended with:\n%s", program, text[max(0, len(text)-2000):])
		}
	})
}

// Eventually waits until a condition holds.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
