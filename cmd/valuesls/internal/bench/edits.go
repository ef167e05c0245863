package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

type object = lspclient.Object

// session is a running server.
type session struct {
	*lspclient.Client
	pid int
}

func startSession(ctx context.Context, root string, pull bool) (session, error) {
	cmd := exec.Command(*binary, "serve")
	client, err := lspclient.Start(cmd)
	if err != nil {
		return session{}, err
	}
	document := object{"codeAction": object{"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{"quickfix"}}}}}
	if pull {
		document["diagnostic"] = object{}
	}
	_, err = client.Initialize(ctx, object{"textDocument": document}, nil, root)
	return session{client, cmd.Process.Pid}, err
}

// edit replaces a document's text and waits for its complete diagnostics.
func edit(ctx context.Context, d *lspclient.Document, text string) ([]lspclient.Diagnostic, error) {
	d.Replace(0, len(d.Text), text)
	return d.Pull(ctx)
}

type editTimes struct{ clean, fullRender, mistake, fix, cold, cached samples }

func measureEdits(ctx context.Context, charts []*chart) error {
	fmt.Println("| Chart | helm template | Clean edit | Edit that renders all | Mistake | Its fix | Cold check | Cold check, filled cache |\n|---|---|---|---|---|---|---|---|")
	ratios := make([]samples, 6)
	for _, c := range charts {
		t, err := timeEdits(ctx, c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Printf("| %s | %.0f ms |", c.name, c.helm)
		for i, times := range []samples{t.clean, t.fullRender, t.mistake, t.fix, t.cold, t.cached} {
			if len(times) == 0 {
				fmt.Print(" |")
				continue
			}
			ratios[i] = append(ratios[i], times.median()/c.helm)
			fmt.Printf(" %.2fx |", times.median()/c.helm)
		}
		fmt.Println()
	}
	fmt.Print("| **median** (worst) | |")
	for _, r := range ratios {
		fmt.Printf(" **%.2fx** (%.2fx) |", r.median(), r.quantile(1))
	}
	fmt.Println()
	return nil
}

// timeColdChecks checks the override from a new process: with an empty cache, and then with that cache and a changed value.
func (t *editTimes) timeColdChecks(c *chart) error {
	var helm samples
	for i := range helmRuns {
		cache := fmt.Sprintf("%s.cache%d", c.folder, i)
		check := func(into *samples) {
			cmd := exec.Command(*binary, "check", c.file())
			cmd.Env = append(cmd.Environ(), "VALUESLS_CACHE="+cache)
			_ = into.time(cmd.Run) // findings make it exit with 1
		}
		check(&t.cold)
		_ = helm.time(c.helmTemplate)
		changed := c.textWith(c.numbers[i%len(c.numbers)], func(n float64) any { return n + 1 })
		if err := os.WriteFile(c.file(), []byte(changed), 0o644); err != nil {
			return err
		}
		check(&t.cached)
		if err := errors.Join(os.WriteFile(c.file(), []byte(c.text()), 0o644), os.RemoveAll(cache)); err != nil {
			return err
		}
	}
	c.helm = helm.median() // taken under the same load as the edits
	return nil
}

func timeEdits(ctx context.Context, c *chart) (t editTimes, err error) {
	if err := t.timeColdChecks(c); err != nil {
		return t, err
	}
	s, err := startSession(ctx, c.folder, true)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, s.Shutdown(ctx)) }()
	d := s.Open(lspclient.URI(c.file()), c.text())
	baseline, err := d.Pull(ctx)
	// timed makes an edit that no cache has seen, and then undoes it.
	timed := func(text string, into func(found []lspclient.Diagnostic) *samples) {
		var (
			took  samples
			found []lspclient.Diagnostic
		)
		err = errors.Join(err, took.time(func() (err error) { found, err = edit(ctx, d, text); return err }))
		if times := into(found); times != nil {
			*times = append(*times, took...)
		}
		_, failure := edit(ctx, d, c.text())
		err = errors.Join(err, failure)
	}
	whenClean := func(times *samples) func([]lspclient.Diagnostic) *samples {
		return func(found []lspclient.Diagnostic) *samples {
			if len(found) > len(baseline) {
				return nil
			}
			return times
		}
	}
	for i, path := range c.numbers {
		timed(c.textWith(path, func(n float64) any { return n + 1 }), whenClean(&t.clean))
		timed(c.textWith(path, func(n float64) any { return fmt.Sprintf("%.0fs", n+2) }), func(found []lspclient.Diagnostic) *samples {
			first := slices.IndexFunc(found, func(d lspclient.Diagnostic) bool { return d.Severity == 1 })
			if first < 0 {
				return nil // the value is not in use
			}
			err = errors.Join(err, t.fix.time(func() error { _, err := d.QuickFixes(ctx, found[first]); return err }))
			return &t.mistake
		})
		if i < helmRuns && c.has("nameOverride") {
			timed(c.text()+fmt.Sprintf("nameOverride: name%d\n", i), whenClean(&t.fullRender))
		}
	}
	return t, err
}

// has reports whether the chart's defaults have a key at the top that the override leaves alone.
func (c *chart) has(key string) bool {
	return c.override[key] == nil && bytes.Contains(c.defaults, []byte("\n"+key+":"))
}
