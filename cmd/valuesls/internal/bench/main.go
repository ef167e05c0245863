// Bench times a built valuesls on a folder of charts, beside the real helm template.
// docs/performance.md describes each measurement. Memory is read from /proc, so on Linux only.
//
// charts.go prepares the charts, and removals.go draws the keys to complete. completion.go, edits.go, keystrokes.go, memory.go,
// repository.go ("fleet" for -only) and scaling.go each take one measurement.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	binary = flag.String("binary", "valuesls", "the valuesls to measure")
	only   = flag.String("only", "completion,edits,keystrokes,memory,fleet,scaling", "the measurements to take")
	edits  = flag.Int("edits", 10_000, "the number of edits over which memory is watched")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if flag.NArg() != 1 {
		return errors.New("name one folder of charts")
	}
	if slices.Contains(strings.Split(*only, ","), "completion") {
		fmt.Print("\n## completion\n\n")
		if err := measureCompletion(ctx, flag.Arg(0)); err != nil {
			return fmt.Errorf("completion: %w", err)
		}
	}
	if *only == "completion" {
		return nil // it alone needs no Helm
	}
	scratch, err := os.MkdirTemp("", "valuesls-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.Setenv("VALUESLS_CACHE", filepath.Join(scratch, "cache")); err != nil {
		return err
	}
	charts, err := prepareCharts(flag.Arg(0), filepath.Join(scratch, "charts"))
	if err != nil {
		return err
	}
	largest := slices.MaxFunc(charts, func(a, b *chart) int { return len(a.defaults) - len(b.defaults) })
	for _, m := range []struct {
		name string
		take func() error
	}{
		{"edits", func() error { return measureEdits(ctx, charts) }},
		{"keystrokes", func() error { return measureKeystrokes(ctx, largest) }},
		{"memory", func() error { return measureMemory(ctx, largest, charts, filepath.Join(scratch, "memory")) }},
		{"fleet", func() error { return measureRepository(charts, filepath.Join(scratch, "fleet")) }},
		{"scaling", func() error { return measureScaling(filepath.Join(scratch, "scaling")) }},
	} {
		if slices.Contains(strings.Split(*only, ","), m.name) {
			fmt.Printf("\n## %s\n\n", m.name)
			if err := m.take(); err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
		}
	}
	return nil
}

// samples are times in milliseconds, or ratios.
type samples []float64

func (s *samples) time(work func() error) error {
	start := time.Now()
	err := work()
	*s = append(*s, time.Since(start).Seconds()*1000)
	return err
}

func (s samples) quantile(q float64) float64 {
	if len(s) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(s))[min(int(q*float64(len(s))), len(s)-1)]
}

func (s samples) median() float64 { return s.quantile(0.5) }
