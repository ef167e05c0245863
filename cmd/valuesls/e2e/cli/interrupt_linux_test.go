package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
)

// workerOf waits for the child of a process, and returns its id.
func workerOf(pid int) string {
	for ; !hasEnded(fmt.Sprint(pid)); time.Sleep(10 * time.Millisecond) {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				if isRendering(child) {
					return child
				}
			}
		}
	}
	return ""
}

// isRendering reports whether a worker has used more time than its start takes. It is started before its parent handles signals.
func isRendering(pid string) bool {
	const userTime, startTicks = 11, 30
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	_, rest, _ := strings.Cut(string(stat), ") ")
	fields := strings.Fields(rest)
	if len(fields) <= userTime {
		return false
	}
	ticks, _ := strconv.Atoi(fields[userTime])
	return ticks > startTicks
}

func hasEnded(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err != nil || strings.Contains(string(stat), ") Z ")
}

func TestSignalsEndARender(t *testing.T) {
	endless := files{prod: bareNumber, "web/templates/spin.yaml": "{{ range 100000000000 }}{{ end }}"}
	for _, c := range []struct {
		signal       syscall.Signal
		args, stdout string
	}{
		{syscall.SIGTERM, "check", ""},
		{syscall.SIGINT, "fix", ""},
		{syscall.SIGTERM, "explain env.PORT " + prod, ""},
		{syscall.SIGINT, "fix - --stdin-filename " + prod, bareNumber},
	} {
		p := newProject(t, web, endless)
		var stdout, stderr strings.Builder
		cmd := p.command(harness.Binary, strings.Fields(c.args)...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(bareNumber), &stdout, &stderr
		p.must(cmd.Start())
		worker := workerOf(cmd.Process.Pid)
		p.must(cmd.Process.Signal(c.signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 {
			t.Errorf("%s: got %v, want exit status 2", c.args, err)
		}
		result{t, stdout.String(), stderr.String()}.says("interrupted").prints(c.stdout)
		p.wantFile(prod, bareNumber)
		for worker != "" && !hasEnded(worker) {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// No context can cancel a write to a pipe that nothing reads.
func TestSignalEndsWorkThatCannotBeCancelled(t *testing.T) {
	p := newProject(t, web)
	unread, output, err := os.Pipe()
	p.must(err)
	defer unread.Close()
	cmd := p.command(harness.Binary, "fix", "-", "--stdin-filename", prod)
	cmd.Stdin, cmd.Stdout = strings.NewReader("# "+strings.Repeat("x", 2<<20)+"\n"), output
	p.must(cmd.Start())
	p.must(output.Close())
	_, err = unread.Read(make([]byte, 1))
	p.must(err)
	p.must(cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 {
		t.Errorf("got %v, want exit status 2", err)
	}
}
