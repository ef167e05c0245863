package child

import (
	"os"
	"testing"
)

func TestPrestartedProcessIsTakenOnceAndOnlyForItsCommand(t *testing.T) {
	command := []string{os.Args[0], "-test.run=^$"}
	Prestart(command)
	early, err := ahead.Load().process()
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range []struct {
		command   []string
		wantEarly bool
	}{{[]string{os.Args[0], "-test.list=^$"}, false}, {command, true}, {command, false}} {
		p, err := Start(c.command)
		if err != nil {
			t.Fatal(err)
		}
		if (p == early) != c.wantEarly {
			t.Errorf("start %d took the prestarted process: %t", i, p == early)
		}
		p.Stop()
	}
}
