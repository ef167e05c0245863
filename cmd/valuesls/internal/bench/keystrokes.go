package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

const keystrokes = 100

var numberLine = regexp.MustCompile(`(?m)^ +(\w+): (\d)$`)

// renderUnderWay is how long after an edit its render has surely begun, though the server waits for a gap in the typing.
const renderUnderWay = 130 * time.Millisecond

// measureKeystrokes types into a chart's own values.yaml, each time while an earlier edit is rendering every template.
func measureKeystrokes(ctx context.Context, c *chart) (err error) {
	s, err := startSession(ctx, c.folder, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Shutdown(ctx)) }()
	// The duplicate key gives each keystroke a quick diagnostic to publish.
	d := s.Open(lspclient.URI(filepath.Join(c.folder, "values.yaml")), string(c.defaults)+"\ntwice: 1\ntwice: 2\nnameOverride: ")
	name := len(d.Text)
	places := numberLine.FindAllStringSubmatchIndex(d.Text, -1)
	if len(places) == 0 {
		return fmt.Errorf("%s has no nested number to edit", c.name)
	}
	var quick, hover, completion, newKey samples
	for i := range keystrokes + 1 {
		place := places[i*7%len(places)]
		key, digit := place[2], place[4]
		changeDigit := func() { d.Replace(digit, digit+1, string('1'+(d.Text[digit]-'0')%9)) }
		// A key without its colon is a syntax error, and moves all that follows it.
		line := strings.LastIndex(d.Text[:key], "\n") + 1
		halfKey := d.Text[line:key+1] + "\n"
		busy := func(times *samples, keystroke func(), answer func() error) error {
			d.Replace(name, len(d.Text), fmt.Sprint("name", d.Version))
			time.Sleep(renderUnderWay)
			return times.time(func() error { keystroke(); return answer() })
		}
		complete := func() error { return s.Call(ctx, "textDocument/completion", d.At(key+1), nil) }
		err = errors.Join(
			busy(&quick, changeDigit, func() error { return awaitVersion(ctx, d) }),
			busy(&hover, changeDigit, func() error { return s.Call(ctx, "textDocument/hover", d.At(key), nil) }),
			busy(&completion, changeDigit, complete),
			busy(&newKey, func() { d.Replace(line, line, halfKey) }, complete))
		d.Replace(line, line+len(halfKey), "")
		err = errors.Join(err, awaitVersion(ctx, d))
		if err != nil {
			return err
		}
		if i == 0 {
			quick, hover, completion, newKey = nil, nil, nil, nil // they loaded the chart
		}
	}
	fmt.Printf("| %s, %d lines | Median | p95 | p95 as a multiple of helm template |\n|---|---|---|---|\n", c.name, strings.Count(d.Text, "\n"))
	names := []string{"Quick diagnostics", "Hover", "Completion", "Completion of a half-typed key"}
	for i, times := range []samples{quick, hover, completion, newKey} {
		fmt.Printf("| %s | %.1f ms | %.1f ms | %.3fx |\n", names[i], times.median(), times.quantile(0.95), times.quantile(0.95)/c.helm)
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
