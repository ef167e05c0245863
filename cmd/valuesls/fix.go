package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/report"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/textfile"
	"github.com/valuesls/valuesls/internal/panics"
)

type fixFlags struct {
	workspace    workspaceFlags
	report       reportFlags
	diff, unsafe bool
}

func fixCommand() *cobra.Command {
	var f fixFlags
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Apply the safe fixes, and report what is left",
		Long: `Fix the files that check would check. A safe fix spells the same value in a way
that is accepted, or leaves the manifests as they are. Guesses, renames and
changes to a release that installs today need --unsafe. Every fix is verified
by rendering the chart, and changes only the bytes that it must.

Exit status: 0 if no error is left, 1 if one is (or if --diff has changes to
show), 2 if a file cannot be read or written.`,
		Example: `  valuesls fix
  valuesls fix --unsafe --diff values-prod.yaml
  valuesls fix - --stdin-filename values-prod.yaml < draft.yaml`,
		RunE: action(f.run),
	}
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print the changes and write nothing")
	cmd.Flags().BoolVar(&f.unsafe, "unsafe", false, "also apply the likeliest fix where none is safe")
	f.report.register(cmd)
	f.workspace.register(cmd)
	f.workspace.registerStdin(cmd)
	return cmd
}

func (f *fixFlags) run(ctx context.Context, args []string) error {
	stdin, err := f.workspace.readStdin(ctx, args)
	if err != nil {
		return err
	}
	if stdin != nil && !f.diff {
		return f.filter(ctx, args, stdin)
	}
	return f.fix(ctx, args, stdin, func(path string, before, after []byte) error {
		if f.diff {
			return nil
		}
		replacingFile.Lock()
		defer replacingFile.Unlock()
		return textfile.Replace(path, before, after)
	})
}

// filter prints standard input with its fixes. An editor replaces its buffer with
// a filter's output, so the text is printed even after an error or an interrupt.
func (f *fixFlags) filter(ctx context.Context, args []string, stdin []byte) error {
	var result atomic.Pointer[[]byte]
	result.Store(&stdin)
	save := func(_ string, _, after []byte) error {
		data, err := textfile.Encode(after, stdin)
		if err == nil {
			result.Store(&data)
		}
		return err
	}
	done := make(chan error, 1)
	go func() { done <- panics.Catch(func() error { return f.fix(ctx, args, stdin, save) }) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	return cmp.Or(output(string(*result.Load())), err)
}

func (f *fixFlags) fix(ctx context.Context, args []string, stdin []byte, save saveFunc) error {
	inv, err := f.workspace.start(ctx, args, stdin)
	if err != nil {
		return err
	}
	defer inv.workspace.Close()
	// Standard output belongs to the diff or the fixed text, if there is one.
	messages := os.Stdout
	if f.diff || stdin != nil {
		messages = os.Stderr
	}
	changes, err := inv.fixAll(ctx, f.unsafe, save)
	var diffErr error
	if f.diff {
		diffErr = f.printDiffs(inv, changes)
	}
	fmt.Fprint(messages, f.describe(inv, changes))
	if err := errors.Join(err, diffErr); err != nil {
		return err
	}
	remaining, err := inv.check(ctx, f.report.hints, true)
	if err != nil {
		return err
	}
	if len(changes) > 0 && (f.diff || len(remaining.Diagnostics) > 0) {
		fmt.Fprint(messages, "\nAfter these fixes:\n")
	}
	fmt.Fprint(messages, remaining.Text(f.report.color.enabledFor(messages)))
	hasUnappliedChanges := f.diff && len(changes) > 0
	return inv.finish(f.report.fails(remaining.Summary) || hasUnappliedChanges)
}

func (f *fixFlags) printDiffs(inv *invocation, changes []*change) error {
	for _, c := range changes {
		if c.sensitive {
			continue
		}
		diff, err := report.Diff(filepath.ToSlash(inv.displayPath(c.path)), c.before, c.after, f.report.color.enabledFor(os.Stdout))
		if err == nil {
			err = output(diff)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fixFlags) describe(inv *invocation, changes []*change) string {
	verb := "Fixed"
	if f.diff {
		verb = "Would fix"
	}
	var b strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&b, "%s %s in %s", verb, report.Count(c.cleared, "problem"), terminal.Escape(inv.displayPath(c.path)))
		if f.diff && c.sensitive {
			b.WriteString(" (no diff: it would show a secret)")
		}
		b.WriteString(".\n")
	}
	return b.String()
}
