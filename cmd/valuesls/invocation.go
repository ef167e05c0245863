package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/report"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/textfile"
	"github.com/valuesls/valuesls/internal/panics"
)

// An invocation is one command's work on a workspace.
type invocation struct {
	workspace *analysis.Workspace
	snapshot  *analysis.Snapshot
	options   analysis.Options
	cwd       string
	arguments string            // for advice to run another command on the same files
	paths     []string          // that the arguments name
	targets   []string          // the files to work on, in order
	scope     *analysis.Scope   // of the paths; nil with --since, and if no path is a file on disk
	piped     map[string][]byte // the text of each -f file that is a pipe
	fetched   bool
	failures  []string // why parts of the command could not be done

	// These are set by --since.
	revision   string
	comparison *analysis.Comparison
}

// start opens the workspace and finds the files that args name. stdin is the text of the path "-".
// The caller closes the workspace.
func (w *workspaceFlags) start(ctx context.Context, args []string, stdin []byte) (*invocation, error) {
	args = w.inferChartFlag(args)
	inv := &invocation{arguments: w.arguments(args)}
	var err error
	if inv.options, err = w.options(); err != nil {
		return nil, err
	}
	if inv.options.Values, inv.piped, err = w.valuesFiles(ctx); err != nil {
		return nil, err
	}
	if inv.cwd, err = os.Getwd(); err != nil {
		return nil, err
	}
	paths, err := w.paths(inv, args)
	if err != nil {
		return nil, err
	}
	roots, err := w.roots(inv, paths)
	if err != nil {
		return nil, err
	}
	inv.paths, inv.revision = paths, w.since
	inv.options.Warn, inv.options.Frozen = warnOfDownload, w.isReadOnly
	if inv.workspace, err = analysis.Open(roots, inv.options); err != nil {
		return nil, err
	}
	if err := inv.findTargets(ctx, stdin); err != nil {
		inv.workspace.Close()
		return nil, err
	}
	return inv, nil
}

func (inv *invocation) findTargets(ctx context.Context, stdin []byte) (err error) {
	defer terminal.Waiting(os.Stderr, "Finding releases")()
	inv.snapshot = inv.workspace.Snapshot()
	for path, data := range inv.piped {
		inv.setText(path, textfile.Decode(data))
	}
	switch {
	case stdin != nil:
		inv.setText(inv.paths[0], textfile.Decode(stdin))
		inv.targets = inv.paths
	case len(inv.paths) == 0:
		err = inv.findTargetsOfChart()
	case inv.revision == "":
		if inv.scope, err = inv.snapshot.Scope(inv.paths); err == nil {
			inv.targets = inv.scope.Targets
		}
	}
	if err != nil || inv.revision == "" {
		return err
	}
	return inv.findReachedTargets(ctx)
}

// findTargetsOfChart is for a --chart without paths.
func (inv *invocation) findTargetsOfChart() (err error) {
	if inv.targets, err = inv.snapshot.Targets(nil); len(inv.targets) == 0 {
		// A packed or remote chart has no values file on disk; an empty override gets it loaded and checked.
		inv.targets = []string{filepath.Join(inv.cwd, "(defaults).yaml")}
		inv.setText(inv.targets[0], nil)
	}
	return err
}

// paths resolves the arguments. One that is missing is recorded as a failure, and the others are still returned.
func (w *workspaceFlags) paths(inv *invocation, args []string) ([]string, error) {
	switch {
	case w.stdinName != "":
		path, err := filepath.Abs(w.stdinName)
		return []string{path}, err
	case len(args) > 0:
		paths, err := resolvePaths(args)
		if len(paths) == 0 {
			return nil, err
		}
		inv.failEach(err)
		return paths, nil
	case w.chart != "":
		return nil, nil
	case len(w.values) > 0:
		return inv.options.Values, nil
	}
	return []string{inv.cwd}, nil
}

func (w *workspaceFlags) roots(inv *invocation, paths []string) ([]string, error) {
	if w.root != "" {
		return resolvePaths([]string{w.root})
	}
	named := slices.Concat(paths, inv.options.Values)
	if filepath.IsAbs(inv.options.Chart) {
		named = append(named, inv.options.Chart)
	}
	return workspaceRoots(inv.cwd, named), nil
}

// setText makes the analysis see text in place of the file.
func (inv *invocation) setText(path string, text []byte) {
	inv.workspace.Set(path, append([]byte{}, text...)) // never nil, which would mean the disk
	inv.snapshot = inv.workspace.Snapshot()
}

// forEach calls do for every path, as many at once as there are workers, and shows a progress bar.
func (inv *invocation) forEach(ctx context.Context, label string, paths []string, do func(i int, path string)) error {
	step, stop := terminal.Progress(os.Stderr, label, len(paths))
	defer stop()
	var group errgroup.Group
	group.SetLimit(inv.options.Workers)
	for i, path := range paths {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			defer step()
			return panics.Catch(func() error {
				do(i, path)
				return ctx.Err()
			})
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (inv *invocation) displayPath(path string) string { return report.Relative(inv.cwd, path) }

func (inv *invocation) locator() *report.Locator {
	return report.NewLocator(inv.cwd, inv.snapshot.Text)
}

// fail records why a part of the command could not be done.
func (inv *invocation) fail(format string, args ...any) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(inv.failures, reason) {
		inv.failures = append(inv.failures, reason)
	}
}

// failEach records each of the errors that are joined in err.
func (inv *invocation) failEach(err error) {
	if err != nil {
		for reason := range strings.SplitSeq(err.Error(), "\n") {
			inv.fail("%s", reason)
		}
	}
}

// finish prints the failures and chooses the exit status.
func (inv *invocation) finish(findings bool) error {
	printErrors(inv.failures...)
	switch {
	case len(inv.failures) > 0:
		return exitFailure
	case findings:
		return exitFindings
	}
	return nil
}
