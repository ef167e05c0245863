package timelimit

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/valuesls/valuesls/internal/panics"
)

func one(context.Context) int { return 1 }

func TestStuckWorkIsGivenUpAndDoesNotPileUp(t *testing.T) {
	var g Guard
	release := make(chan int)
	if _, err := Run(t.Context(), &g, time.Millisecond, func(context.Context) int { return <-release }); !errors.Is(err, ErrPassed) {
		t.Fatalf("stuck work gives %v", err)
	}
	if _, err := Run(t.Context(), &g, time.Hour, one); !errors.Is(err, ErrPassed) {
		t.Errorf("work beside it gives %v", err)
	}
	close(release)
	for g.overdue.Load() > 0 {
		time.Sleep(time.Millisecond)
	}
	if got, err := Run(t.Context(), &g, time.Hour, one); got != 1 || err != nil {
		t.Errorf("work after it gives %v, %v", got, err)
	}
}

func TestCancelledWorkGivesNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	got, err := Run(ctx, new(Guard), time.Hour, func(context.Context) int { cancel(); return 1 })
	if got != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPanicIsAnError(t *testing.T) {
	_, err := Run(t.Context(), new(Guard), time.Hour, func(context.Context) int { panic("bug") })
	if _, ok := errors.AsType[*panics.Error](err); !ok {
		t.Errorf("got %v", err)
	}
}
