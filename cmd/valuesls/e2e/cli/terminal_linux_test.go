package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
)

// onTerminal runs valuesls on a pseudo-terminal and returns what it wrote.
func (p *project) onTerminal(args ...string) result {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	p.must(err)
	defer screen.Close()
	p.must(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	p.must(err)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	p.must(err)
	p.must(unix.IoctlSetWinsize(int(tty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
	cmd := p.command(harness.Binary, args...)
	cmd.Stdout, cmd.Stderr = tty, tty
	p.must(cmd.Start())
	p.must(tty.Close())
	shown, _ := io.ReadAll(screen) // ends with an error once the program has gone
	_ = cmd.Wait()
	return result{T: p.T, stdout: string(shown)}
}

func TestColourOnATerminal(t *testing.T) {
	const red = "\x1b[31m"
	p := newProject(t, web, files{prod: badUnit})
	p.env = append(p.env, "TERM=xterm", "NO_COLOR=")
	p.onTerminal("check").says(red + "error")
	p.onTerminal("check", "--color=never").says("error").omits(red)
	p.env = append(p.env, "NO_COLOR=1")
	p.onTerminal("check").says("error").omits(red)
	p.env = append(p.env, "TERM=dumb", "NO_COLOR=")
	p.onTerminal("check").says("error").omits("\x1b")
}

func TestProgressOnlyOnATerminal(t *testing.T) {
	slowServer := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) }))
	defer slowServer.Close()
	p := newProject(t, web, files{
		"web/templates/slow.yaml": "{{ range until 2000 }}{{ range until 2000 }}{{ end }}{{ end }}",
		"remote/values.yaml":      "# valuesls: chart=" + slowServer.URL + "/web@1.0.0\n",
	})
	p.env = append(p.env, "TERM=xterm")
	for command, shown := range map[string]string{"check": "Checking [", "fix": "Fixing [", "releases": "Reading ["} {
		p.onTerminal(command).says(shown)
		p.run(0, command).omits(shown, "\r")
	}
	p.onTerminal("fetch").says("Downloading (0s)")
	p.run(2, "fetch").omits("(0s)", "\r")
}
