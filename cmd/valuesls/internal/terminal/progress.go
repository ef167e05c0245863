package terminal

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// redrawEvery is also the wait for the first drawing, so that quick work shows no bar.
const redrawEvery = 200 * time.Millisecond

// Progress draws a bar on f, if that is a terminal. Any goroutine may call step
// when one of the total is done. stop removes the bar.
func Progress(f *os.File, label string, total int) (step, stop func()) {
	var done atomic.Int64
	return func() { done.Add(1) }, draw(f, func(columns int) string { return bar(label, int(done.Load()), max(total, 1), columns) })
}

// Waiting is like [Progress] for work whose steps cannot be counted. It shows the time that has passed.
func Waiting(f *os.File, label string) (stop func()) {
	start := time.Now()
	return draw(f, func(columns int) string {
		line := fmt.Sprintf("%s (%s)", label, time.Since(start).Truncate(time.Second))
		if len(line) >= columns {
			return ""
		}
		return line
	})
}

// draw keeps a line on f up to date until stop is called. A line that wrapped could not be erased.
func draw(f *os.File, line func(columns int) string) (stop func()) {
	if !supportsANSI(f) {
		return func() {}
	}
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		defer fmt.Fprint(f, "\r\x1b[K")
		for {
			select {
			case <-stopped:
				return
			case <-time.After(redrawEvery):
				columns, _, _ := term.GetSize(int(f.Fd()))
				fmt.Fprint(f, "\r"+line(columns)+"\x1b[K")
			}
		}
	})
	return func() { close(stopped); drawing.Wait() }
}

func bar(label string, done, total, columns int) string {
	count := fmt.Sprintf("%*d/%d", len(fmt.Sprint(total)), done, total)
	cells := min(30, columns-len(label)-len(count)-5)
	if cells < 5 {
		return count
	}
	full := cells * done / total
	return fmt.Sprintf("%s [%s%s] %s", label, strings.Repeat("=", full), strings.Repeat(" ", cells-full), count)
}
