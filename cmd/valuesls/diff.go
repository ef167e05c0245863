package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/report"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

type diffFlags struct {
	workspace workspaceFlags
	format    choice
	color     colorFlag
	download  bool
}

func diffCommand() *cobra.Command {
	var d diffFlags
	cmd := &cobra.Command{
		Use:   "diff [PATH...]",
		Short: "Show what a change does to each release",
		Long: `Compare the work tree with a Git revision, and show the objects that each release
gains, loses and changes, with the cause of each change. Secrets are hidden.
Use check --since to see whether the upgrade will succeed.

Exit status: 0 whether or not anything changes, 2 if the revision or a file
cannot be read or a download fails.`,
		Example: `  valuesls diff
  valuesls diff --since origin/main --download clusters/prod
  valuesls diff --since origin/main --format markdown > comment.md`,
		PreRunE: refuseEmptySince,
		RunE:    action(d.run),
	}
	cmd.Flags().StringVar(&d.workspace.since, "since", "HEAD", "compare with this Git `revision`")
	d.format.register(cmd, "format", "text", "print in this `format`: text, markdown or json", "text", "markdown", "json")
	cmd.Flags().BoolVar(&d.download, "download", false, "first download the missing charts of both sides")
	d.color.register(cmd)
	d.workspace.register(cmd)
	return cmd
}

func (d *diffFlags) run(ctx context.Context, args []string) error {
	d.workspace.isReadOnly = !d.download
	inv, err := d.workspace.start(ctx, args, nil)
	if err != nil {
		return err
	}
	defer inv.workspace.Close()
	if d.download {
		if _, err := inv.fetch(ctx); err != nil {
			return err
		}
	}
	stop := terminal.Waiting(os.Stderr, "Rendering")
	diffs, err := inv.comparison.Diff(ctx, inv.paths, inv.targets)
	stop()
	if err != nil {
		return err
	}
	if err := output(d.render(report.NewChanges(diffs, inv.revision, inv.locator()))); err != nil {
		return err
	}
	return inv.finish(false)
}

func (d *diffFlags) render(c *report.Changes) string {
	switch d.format.value {
	case "json":
		return c.JSON()
	case "markdown":
		return c.Markdown()
	}
	return c.Text(d.color.enabledFor(os.Stdout))
}
