package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/report"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

func fetchCommand() *cobra.Command {
	var w workspaceFlags
	cmd := &cobra.Command{
		Use:   "fetch [PATH...]",
		Short: "Download the charts and schemas that releases name",
		Long: `Download what the releases in these files or folders lack: remote charts, missing
dependencies and the schemas that a $ref names. It uses your Helm repositories
and logins, and writes only to its cache: $VALUESLS_CACHE, or else valuesls in
your user cache folder.`,
		Example: `  valuesls fetch
  valuesls fetch --chart oci://registry.example.com/charts/web@1.4.0`,
		RunE: action(func(ctx context.Context, args []string) error { return runFetch(ctx, &w, args) }),
	}
	w.register(cmd)
	return cmd
}

func runFetch(ctx context.Context, w *workspaceFlags, args []string) error {
	j, err := w.start(ctx, args, nil)
	if err != nil {
		return err
	}
	defer j.workspace.Close()
	landed, err := j.fetch(ctx)
	switch {
	case err != nil:
	case landed > 0:
		err = output("Downloaded " + report.Count(landed, "file") + ".\n")
	case len(j.failures) == 0:
		err = output("Nothing to download.\n")
	}
	if err != nil {
		return err
	}
	return j.finish(false)
}

// fetch downloads what the targets lack, and returns the number of downloads that landed.
func (j *job) fetch(ctx context.Context) (int, error) {
	if len(j.targets) == 0 {
		return 0, nil
	}
	landed, err := j.workspace.Fetch(ctx, j.targets, func(what string) {
		fmt.Fprintln(os.Stderr, "Downloading", terminal.Inert(what))
	})
	j.failAll(err)
	j.fetched = true
	j.workspace.Refresh()
	j.snapshot = j.workspace.Snapshot()
	return landed, ctx.Err()
}
