package server

import (
	"testing"
	"time"

	"github.com/valuesls/valuesls/analysis"
)

func TestDiagnosticsMoveWithAnEdit(t *testing.T) {
	const before = "a: 1\nb: bad\n"
	for after, want := range map[string]string{
		"# é\na: 1\nb: bad\n": "bad",
		"b: bad\n":            "bad",
		"a: 1\nb: bad\nc: 1":  "bad",
		before:                "bad",
		"a: 1\nb: bead\n":     "",
		"":                    "",
	} {
		start, end, with := trimUnchanged([]byte(before), 0, len(before), after)
		got := ""
		for _, d := range shiftDiagnostics([]analysis.Diagnostic{{Location: analysis.Location{Start: 8, End: 11}}}, start, end, len(with)) {
			got = after[d.Start:d.End]
		}
		if got != want {
			t.Errorf("in %q the diagnostic is on %q, want %q", after, got, want)
		}
	}
}

func FuzzTrimUnchanged(f *testing.F) {
	f.Add("a: é\n", "a: è\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		start, end, with := trimUnchanged([]byte(before), 0, len(before), after)
		if got := before[:start] + with + before[end:]; got != after {
			t.Fatalf("got %q", got)
		}
	})
}

func TestPollingBacksOff(t *testing.T) {
	for _, c := range []struct{ idle, cost, want time.Duration }{
		{0, time.Millisecond, time.Second},
		{time.Minute, time.Millisecond, 30 * time.Second},
		{time.Hour, time.Millisecond, time.Minute},
		{0, 200 * time.Millisecond, 10 * time.Second},
	} {
		if got := pollInterval(c.idle, c.cost); got != c.want {
			t.Errorf("idle for %v at a cost of %v: %v, want %v", c.idle, c.cost, got, c.want)
		}
	}
}
