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
)

// A job is one command's work on a workspace.
type job struct {
	workspace *analysis.Workspace
	snapshot  *analysis.Snapshot
	options   analysis.Options
	cwd       string
	targets   []string          // in the order to work in
	piped     map[string][]byte // layers that are not on disk
	fetched   bool
	failures  []string // why parts of the job could not be done
}

// start opens the workspace and finds the files that args name. stdin is the text of the path "-".
// The caller closes the workspace.
func (w *workspaceFlags) start(ctx context.Context, args []string, stdin []byte) (*job, error) {
	args = w.takeChart(args)
	j := &job{}
	var err error
	if j.options, err = w.options(); err != nil {
		return nil, err
	}
	if j.options.Values, j.piped, err = w.layers(ctx); err != nil {
		return nil, err
	}
	if j.cwd, err = os.Getwd(); err != nil {
		return nil, err
	}
	paths, err := w.paths(j, args)
	if err != nil {
		return nil, err
	}
	roots, err := w.roots(j, paths)
	if err != nil {
		return nil, err
	}
	if j.workspace, err = analysis.Open(roots, j.options); err != nil {
		return nil, err
	}
	if err := j.findTargets(paths, stdin); err != nil {
		j.workspace.Close()
		return nil, err
	}
	return j, nil
}

func (j *job) findTargets(paths []string, stdin []byte) (err error) {
	j.snapshot = j.workspace.Snapshot()
	for path, data := range j.piped {
		j.set(path, textfile.Decode(data))
	}
	if stdin != nil {
		j.set(paths[0], textfile.Decode(stdin))
		j.targets = paths
		return nil
	}
	j.targets, err = j.snapshot.Targets(paths)
	if len(paths) == 0 && len(j.targets) == 0 {
		// A packed or remote --chart has no values file on disk; an empty override gets it loaded and checked.
		j.targets = []string{filepath.Join(j.cwd, "(defaults).yaml")}
		j.set(j.targets[0], nil)
	}
	return err
}

// paths resolves the arguments. One that is missing fails the job, but the others are still done.
func (w *workspaceFlags) paths(j *job, args []string) ([]string, error) {
	switch {
	case w.stdinName != "":
		path, err := filepath.Abs(w.stdinName)
		return []string{path}, err
	case len(args) > 0:
		paths, err := allExisting(args)
		if len(paths) == 0 {
			return nil, err
		}
		j.failAll(err)
		return paths, nil
	case w.chart != "":
		return nil, nil
	case len(w.values) > 0:
		return j.options.Values, nil
	}
	return []string{j.cwd}, nil
}

func (w *workspaceFlags) roots(j *job, paths []string) ([]string, error) {
	if w.root != "" {
		return allExisting([]string{w.root})
	}
	named := slices.Concat(paths, j.options.Values)
	if filepath.IsAbs(j.options.Chart) {
		named = append(named, j.options.Chart)
	}
	return rootsOf(j.cwd, named), nil
}

// set makes the analysis see text in place of the file.
func (j *job) set(path string, text []byte) {
	j.workspace.Set(path, append([]byte{}, text...)) // never nil, which would mean the disk
	j.snapshot = j.workspace.Snapshot()
}

// each calls do for every target, on all workers, behind a progress bar.
func (j *job) each(ctx context.Context, label string, do func(i int, path string)) error {
	step, stop := terminal.Progress(os.Stderr, label, len(j.targets))
	defer stop()
	var group errgroup.Group
	group.SetLimit(j.options.Workers)
	for i, path := range j.targets {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			do(i, path)
			step()
			return ctx.Err()
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (j *job) name(path string) string { return report.Relative(j.cwd, path) }

func (j *job) locator() *report.Locator { return report.NewLocator(j.cwd, j.snapshot.Text) }

// fail records why a part of the job could not be done.
func (j *job) fail(format string, args ...any) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(j.failures, reason) {
		j.failures = append(j.failures, reason)
	}
}

// failAll records each of the errors that are joined in err.
func (j *job) failAll(err error) {
	if err != nil {
		for reason := range strings.SplitSeq(err.Error(), "\n") {
			j.fail("%s", reason)
		}
	}
}

// finish prints the failures and chooses the exit status.
func (j *job) finish(findings bool) error {
	complain(j.failures...)
	switch {
	case len(j.failures) > 0:
		return exitFailure
	case findings:
		return exitFindings
	}
	return nil
}
