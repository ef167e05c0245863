package lsp

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

func TestServerEndsWithTheEditorsProcess(t *testing.T) {
	e := launch(t)
	parent := exec.CommandContext(t.Context(), "sleep", "600")
	e.must(parent.Start())
	e.call("initialize", object{"processId": parent.Process.Pid, "capabilities": object{}}, nil)
	e.must(parent.Process.Kill())
	_ = parent.Wait() // it reports the signal
	e.must(e.Wait(e.ctx))
}

// In a container, the editor's process cannot be seen.
func TestUnseenEditorProcessIsIgnored(t *testing.T) {
	e := launch(t)
	gone := exec.CommandContext(t.Context(), "true")
	e.must(gone.Run())
	e.call("initialize", object{"processId": gone.Process.Pid, "rootUri": lspclient.URI(e.root), "capabilities": object{}}, nil)
	e.wantErrors(e.open(prod, badMemory), "512MB")
}

// startUnprivileged starts a server that permissions hold for, as they do not for root. Its chart has a packed subchart.
func startUnprivileged(t *testing.T, cacheMode os.FileMode) *editor {
	t.Parallel()
	home, err := os.MkdirTemp("", "valuesls-user") // t.TempDir lies in a folder that only its owner can enter
	e := &editor{t: t, root: filepath.Join(home, "work"), cache: filepath.Join(home, "cache")}
	e.must(err)
	t.Cleanup(func() { e.must(os.RemoveAll(home)) })
	e.must(os.Chmod(home, 0o755))
	e.must(os.Rename(harness.Copy(t, "lsp"), e.root))
	e.write("charts/web/charts/cache-2.0.0.tgz", e.pack("charts/web/charts/cache"))
	e.must(os.Mkdir(e.cache, 0o700))
	e.must(os.Chmod(e.cache, cacheMode))

	server := exec.Command(harness.Binary, "serve")
	if os.Getuid() == 0 {
		const nobody = 65534
		server.Path = filepath.Join(home, "valuesls")
		e.must(os.WriteFile(server.Path, []byte(e.read(harness.Binary)), 0o755))
		server.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	server.Dir, server.Env = home, []string{"HOME=" + home, "VALUESLS_CACHE=" + e.cache}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	e.Client, err = lspclient.Start(server)
	e.must(err)
	e.ctx = ctx
	t.Cleanup(func() { e.must(e.Shutdown(ctx)) })
	e.initialize(pulling, nil, e.root)
	return e
}

func TestUnprivilegedUserOpensPackedFiles(t *testing.T) {
	e := startUnprivileged(t, 0o777)
	d := e.open(prod, badMemory+"cache:\n  lifetime: 1h\n")
	e.wantErrors(d, "512MB")
	for range 2 { // The second time, the read-only copy is there already.
		var found []lspclient.Location
		if e.call("textDocument/definition", on(d, "lifetime"), &found); len(found) != 1 || e.textAt(found[0]) != "lifetime" {
			t.Fatalf("got %+v", found)
		}
		wantAll(t, found[0].URI, e.offered["experimental"].(object)["readOnlyFolder"].(string)+"/")
	}
}

func TestReadOnlyCacheCostsOnlyThePackedFiles(t *testing.T) {
	e := startUnprivileged(t, 0o555)
	d := e.open(prod, badMemory+"cache:\n  lifetime: 1h\n")
	e.wantErrors(d, "512MB")
	wantAll(t, e.previewOf(d, "manifests"), `lifetime: "1h"`)
	wantAll(t, e.hover(d, "lifetime"), "How long an entry is kept.")
	e.call("textDocument/definition", on(d, "lifetime"), nil)
	wantAll(t, e.await("window/showMessage", "packed chart"), e.cache, "permission denied")
}
