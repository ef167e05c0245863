// Package lsp tests the built binary as a language server, over stdio.
package lsp

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

func TestMain(m *testing.M) { harness.Main(m) }

type (
	object   = lspclient.Object
	document = lspclient.Document
)

const (
	prod     = "deploy/prod.yaml"
	common   = "deploy/common.yaml"
	template = "charts/web/templates/deployment.yaml"

	quotedWorkers = "workers: \"4\"\n"                           // refused by the schema; its fix is safe
	badMemory     = "resources:\n  limits:\n    memory: 512MB\n" // only a render finds it; its fix is a guess
)

// Clients, by their capabilities.
const (
	pushing = `{}`
	pulling = `{"textDocument": {"diagnostic": {}}}`
	modern  = `{
		"general": {"markdown": {"parser": "marked"}},
		"window": {"workDoneProgress": true, "showDocument": {"support": true}},
		"workspace": {"configuration": true, "workspaceEdit": {"documentChanges": true},
			"diagnostics": {"refreshSupport": true}, "inlayHint": {"refreshSupport": true},
			"didChangeWatchedFiles": {"dynamicRegistration": true}},
		"textDocument": {"diagnostic": {}, "hover": {"contentFormat": ["markdown"]},
			"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
			"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}`
)

// An editor is a client with a copy of testdata/lsp. Its methods fail the test.
type editor struct {
	*lspclient.Client
	t           *testing.T
	ctx         context.Context
	root, cache string
	offered     object // the server's capabilities
	process     *os.Process
}

// launch starts a server, and does not initialize it.
func launch(t *testing.T) *editor {
	t.Parallel()
	e := &editor{t: t, root: filepath.Join(t.TempDir(), "my café"), cache: t.TempDir()}
	e.must(os.Rename(harness.Copy(t, "lsp"), e.root))
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	server := exec.Command(harness.Binary, "serve")
	server.Env = append(os.Environ(), "VALUESLS_CACHE="+e.cache, "HELM_CONFIG_HOME="+e.cache, "HELM_CACHE_HOME="+e.cache)
	client, err := lspclient.Start(server)
	e.must(err)
	e.Client, e.ctx, e.process = client, ctx, server.Process
	t.Cleanup(func() {
		if server.ProcessState == nil {
			e.must(client.Shutdown(ctx))
		}
	})
	return e
}

func start(t *testing.T, capabilities string) *editor {
	e := launch(t)
	e.initialize(capabilities, nil, e.root)
	return e
}

func (e *editor) initialize(capabilities string, options object, roots ...string) {
	var parsed object
	err := json.Unmarshal([]byte(capabilities), &parsed)
	e.must(err)
	e.offered, err = e.Initialize(e.ctx, parsed, options, roots...)
	e.must(err)
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) path(name string) string { return filepath.Join(e.root, filepath.FromSlash(name)) }

func (e *editor) read(path string) string {
	e.t.Helper()
	text, err := os.ReadFile(path)
	e.must(err)
	return string(text)
}

func (e *editor) write(name, text string) {
	e.t.Helper()
	e.must(os.MkdirAll(filepath.Dir(e.path(name)), 0o755))
	e.must(os.WriteFile(e.path(name), []byte(text), 0o644))
}

// open opens a buffer that holds text, whatever is on the disk.
func (e *editor) open(name, text string) *document { return e.Open(lspclient.URI(e.path(name)), text) }

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	e.must(e.Call(e.ctx, method, params, result))
}

func (e *editor) command(name string, argument object, result any) {
	e.t.Helper()
	e.call("workspace/executeCommand", object{"command": name, "arguments": []object{argument}}, result)
}

// await returns the parameters of the server's next message of a method that holds text.
func (e *editor) await(method, text string) string {
	e.t.Helper()
	m, err := e.Await(e.ctx, func(m lspclient.Message) bool { return m.Method == method && strings.Contains(string(m.Params), text) })
	if err != nil {
		e.t.Fatalf("waiting for %s with %q: %v", method, text, err)
	}
	return string(m.Params)
}

func (e *editor) pull(d *document) []lspclient.Diagnostic {
	e.t.Helper()
	found, err := d.Pull(e.ctx)
	e.must(err)
	return found
}

// errorsIn returns the text under each error.
func errorsIn(d *document, found []lspclient.Diagnostic) (marked []string) {
	for _, f := range found {
		if f.Severity == 1 {
			marked = append(marked, d.Text[d.Offset(f.Range.Start):d.Offset(f.Range.End)])
		}
	}
	return marked
}

func (e *editor) wantErrors(d *document, want ...string) []lspclient.Diagnostic {
	e.t.Helper()
	found := e.pull(d)
	if got := errorsIn(d, found); !slices.Equal(got, want) {
		e.t.Fatalf("errors on %q, want %q: %+v", got, want, found)
	}
	return found
}

// awaitPushed waits until the server publishes, for the current version, diagnostics that are wanted.
func (e *editor) awaitPushed(d *document, wanted func([]lspclient.Diagnostic) bool) {
	e.t.Helper()
	for last := (lspclient.Published{}); last.Version != d.Version || !wanted(last.Diagnostics); {
		next, err := d.Pushed(e.ctx)
		if err != nil {
			e.t.Fatalf("%v; the last diagnostics were %+v", err, last)
		}
		last = next
	}
}

func (e *editor) awaitErrors(d *document, want ...string) {
	e.t.Helper()
	e.awaitPushed(d, func(found []lspclient.Diagnostic) bool { return slices.Equal(errorsIn(d, found), want) })
}

func (e *editor) actions(d *document, context object) (actions []lspclient.Action) {
	e.t.Helper()
	context["diagnostics"] = []object{}
	e.call("textDocument/codeAction", d.Params(object{"range": lspclient.Range{}, "context": context}), &actions)
	return actions
}

// textAt returns what a location covers in the file on disk.
func (e *editor) textAt(l lspclient.Location) string {
	d := document{Text: e.read(e.pathOf(l.URI))}
	return d.Text[d.Offset(l.Range.Start):d.Offset(l.Range.End)]
}

func (e *editor) pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	e.must(err)
	return parsed.Path
}

// pack returns a chart's folder as an archive, and removes the folder.
func (e *editor) pack(name string) string {
	holder := e.t.TempDir()
	e.must(os.Rename(e.path(name), filepath.Join(holder, filepath.Base(name))))
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	e.must(errors.Join(files.AddFS(os.DirFS(holder)), files.Close(), zipped.Close()))
	return archive.String()
}

// spin makes the chart render until it is stopped, when the value spin is true.
func (e *editor) spin() {
	e.write("charts/web/templates/spin.yaml", "{{ if .Values.spin }}{{ range 100000000000 }}{{ end }}{{ end }}")
}

func replace(d *document, old, with string) {
	start := strings.Index(d.Text, old)
	d.Replace(start, start+len(old), with)
}

func on(d *document, text string) object { return d.At(strings.Index(d.Text, text)) }

func wantCode(t *testing.T, err error, code int) {
	t.Helper()
	if refusal, ok := errors.AsType[*lspclient.Error](err); !ok || refusal.Code != code {
		t.Errorf("got %v, want error %d", err, code)
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
