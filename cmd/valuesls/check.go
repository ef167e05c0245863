package main

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/report"
)

type checkFlags struct {
	workspace     workspaceFlags
	report        reportFlags
	format        choice
	download      bool
	failUnchecked bool
}

func checkCommand() *cobra.Command {
	var c checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report the values that Helm or Kubernetes will refuse or misread",
		Long: `Check values files, and the releases of deploy tools (Terraform, Argo CD, Flux,
helmfile and Kustomize), against their charts. A folder is searched, honouring
.gitignore; the default is the current one.

Exit status: 0 without errors, 1 with errors (or warnings with --strict, or
anything unchecked with --fail-unchecked), 2 if a file, the --chart or the
revision cannot be read, or a download fails.`,
		Example: `  valuesls check
  valuesls check deploy/values-prod.yaml
  valuesls check --since origin/main
  valuesls check --chart charts/web -f base.yaml -f prod.yaml --set replicas=2
  valuesls check --download --format sarif > valuesls.sarif`,
		PreRunE: refuseEmptySince,
		RunE:    action(c.run),
	}
	c.format.register(cmd, "format", "text", "print in this `format`: text, json, sarif or github", "text", "json", "sarif", "github")
	cmd.Flags().StringVar(&c.workspace.since, "since", "", "report only what is new since this Git `revision`, and what the upgrade from it would break")
	cmd.Flags().BoolVar(&c.download, "download", false, "first download missing charts and schemas, as fetch does")
	cmd.Flags().BoolVar(&c.failUnchecked, "fail-unchecked", false, "exit with 1 unless everything was checked")
	c.report.register(cmd)
	c.workspace.register(cmd)
	c.workspace.registerStdin(cmd)
	return cmd
}

func (c *checkFlags) run(ctx context.Context, args []string) error {
	stdin, err := c.workspace.readStdin(ctx, args)
	if err != nil {
		return err
	}
	c.workspace.isReadOnly = !c.download
	inv, err := c.workspace.start(ctx, args, stdin)
	if err != nil {
		return err
	}
	defer inv.workspace.Close()
	if c.download {
		if _, err := inv.fetch(ctx); err != nil {
			return err
		}
	}
	withFixes := c.format.value != "github" // annotations cannot show fixes
	r, err := inv.check(ctx, c.report.hints, withFixes)
	if err != nil {
		return err
	}
	if err := output(c.render(r)); err != nil {
		return err
	}
	return inv.finish(c.report.fails(r.Summary) || (c.failUnchecked && !r.CheckedEverything()))
}

func (c *checkFlags) render(r *report.Report) string {
	switch c.format.value {
	case "json":
		return r.JSON()
	case "sarif":
		return r.SARIF(analysis.Rules())
	case "github":
		return r.GitHub()
	}
	return r.Text(c.report.color.enabledFor(os.Stdout))
}

// check checks every target. Each fix costs a render, so only those that will be shown are computed.
func (inv *invocation) check(ctx context.Context, hints, fixes bool) (*report.Report, error) {
	options := report.Options{Hints: hints, Version: version(), Top: inv.cwd, Arguments: inv.arguments, Since: inv.revision}
	if top, ok := findUpwards(inv.cwd, ".git"); ok {
		options.Top = top
	}
	wantFixes := func(d analysis.Diagnostic) bool { return fixes && options.Shows(d) && !d.Sensitive }
	files, err := inv.checkFiles(ctx, inv.targets, wantFixes)
	if err != nil {
		return nil, err
	}
	// A value that was deleted from a named file is missed where its release is declared.
	declaring, err := inv.checkFiles(ctx, uncheckedRefusals(files), wantFixes)
	if err != nil {
		return nil, err
	}
	files = append(files, declaring...)
	for _, f := range files {
		// The children of an app of apps have charts of their own.
		lacksChart := slices.ContainsFunc(f.Releases, func(r analysis.Release) bool { return !r.Checked && !r.IsChild })
		if inv.options.Chart != "" && lacksChart {
			inv.fail("the chart given by --chart could not be loaded")
			if f.Fetchable && !inv.fetched {
				inv.fail("to download it, run valuesls fetch with the same --chart")
			}
		}
	}
	slices.SortFunc(files, func(a, b report.File) int { return strings.Compare(a.Path, b.Path) })
	return report.New(files, inv.failures, inv.locator(), options), nil
}

// uncheckedRefusals lists the files, apart from the given ones, that hold an error about one of their releases.
func uncheckedRefusals(files []report.File) []string {
	paths := map[string]bool{}
	for _, f := range files {
		for _, path := range f.RefusedAt {
			paths[path] = true
		}
	}
	for _, f := range files {
		delete(paths, f.Path)
	}
	return slices.Sorted(maps.Keys(paths))
}

func (inv *invocation) checkFiles(ctx context.Context, paths []string, wantFixes func(analysis.Diagnostic) bool) ([]report.File, error) {
	files, errs := make([]report.File, len(paths)), make([]error, len(paths))
	err := inv.forEach(ctx, "Checking", paths, func(i int, path string) { files[i], errs[i] = inv.checkFile(ctx, path, wantFixes) })
	for i, path := range paths {
		if errs[i] != nil {
			inv.fail("cannot check %s: %v", inv.displayPath(path), withoutPath(errs[i]))
		}
	}
	return files, err
}

func (inv *invocation) checkFile(ctx context.Context, path string, wantFixes func(analysis.Diagnostic) bool) (report.File, error) {
	if inv.snapshot.IsUnrelated(path) {
		return report.File{Path: path}, nil // pre-commit names every file, however large.
	}
	if _, err := inv.snapshot.Text(path); err != nil {
		return report.File{Path: path, Failed: true}, err
	}
	found, err := inv.reportOn(ctx, path)
	if err != nil {
		return report.File{Path: path, Failed: true}, err
	}
	f := report.File{Path: path, Report: *found, Fixes: map[int][]analysis.Fix{}, Excerpts: map[int]report.Excerpt{}}
	for i, d := range f.Diagnostics {
		line, start, end := inv.snapshot.Excerpt(d)
		f.Excerpts[i] = report.Excerpt{Line: line, Start: start, End: end}
		if wantFixes(d) {
			// A fix that cannot be verified is not offered; the diagnostic is still reported.
			f.Fixes[i], _ = inv.snapshot.Fixes(ctx, d)
		}
	}
	return f, nil
}

// reportOn checks those of a file's releases that the command is about.
func (inv *invocation) reportOn(ctx context.Context, path string) (*analysis.Report, error) {
	switch {
	case inv.comparison != nil:
		return inv.comparison.Check(ctx, path)
	case inv.scope != nil:
		return inv.snapshot.CheckWithin(ctx, inv.scope, path)
	}
	return inv.snapshot.Check(ctx, path)
}
