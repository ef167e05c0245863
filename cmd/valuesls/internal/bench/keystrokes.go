package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

const keystrokes = 200

var numberLine = regexp.MustCompile(`(?m)^ +(\w+): (\d)$`)

// measureKeystrokes types into a chart's own values.yaml. Each keystroke starts a render that the next one overtakes.
func measureKeystrokes(ctx context.Context, c *chart) (err error) {
	s, err := startSession(ctx, c.folder, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Shutdown(ctx)) }()
	// The duplicate key gives each keystroke a quick diagnostic to publish.
	d := s.Open(lspclient.URI(filepath.Join(c.folder, "values.yaml")), string(c.defaults)+"\ntwice: 1\ntwice: 2\n")
	places := numberLine.FindAllStringSubmatchIndex(d.Text, -1)
	if len(places) == 0 {
		return fmt.Errorf("%s has no nested number to edit", c.name)
	}
	var quick, hover, completion samples
	for i := range keystrokes + 1 {
		place := places[i*7%len(places)]
		key, digit := place[2], place[4]
		keystroke := func() { d.Replace(digit, digit+1, string('1'+(d.Text[digit]-'0')%9)) }
		err = errors.Join(
			quick.time(func() error { keystroke(); return awaitVersion(ctx, d) }),
			hover.time(func() error { keystroke(); return s.Call(ctx, "textDocument/hover", d.At(key), nil) }),
			completion.time(func() error { keystroke(); return s.Call(ctx, "textDocument/completion", d.At(key+1), nil) }))
		if err != nil {
			return err
		}
		if i == 0 {
			quick, hover, completion = nil, nil, nil // they loaded the chart
		}
	}
	fmt.Printf("| %s, %d lines | Median | p95 | p95 to helm template |\n|---|---|---|---|\n", c.name, strings.Count(d.Text, "\n"))
	for i, times := range []samples{quick, hover, completion} {
		fmt.Printf("| %s | %.1f ms | %.1f ms | %.3fx |\n", []string{"Quick diagnostics", "Hover", "Completion"}[i], times.median(), times.quantile(0.95), times.quantile(0.95)/c.helm)
	}
	return nil
}

func awaitVersion(ctx context.Context, d *lspclient.Document) error {
	for {
		if published, err := d.Pushed(ctx); err != nil || published.Version == d.Version {
			return err
		}
	}
}
