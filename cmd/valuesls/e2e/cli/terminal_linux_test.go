package cli_test

import (
	"fmt"
	"io"
	"os"
	"testing"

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
