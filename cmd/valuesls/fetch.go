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
dependencies, the Git repositories that hold charts or values, and the schemas
that a $ref names. For a custom resource without a CRD, it asks a catalogue of
schemas: datreeio/CRDs-catalog, or the one that crdCatalog names in .valuesls.yaml.
It uses your Helm repositories and logins, and writes only to its cache:
$VALUESLS_CACHE, or else valuesls in your user cache folder.`,
		Example: `  valuesls fetch
  valuesls fetch --chart oci://registry.example.com/charts/web@1.4.0`,
		RunE: action(func(ctx context.Context, args []string) error { return runFetch(ctx, &w, args) }),
	}
	w.register(cmd)
	return cmd
}

func runFetch(ctx context.Context, w *workspaceFlags, args []string) error {
	inv, err := w.start(ctx, args, nil)
	if err != nil {
		return err
	}
	defer inv.workspace.Close()
	downloaded, err := inv.fetch(ctx)
	switch {
	case err != nil:
	case downloaded > 0:
		err = output("Downloaded " + report.Count(downloaded, "file") + ".\n")
	case len(inv.failures) == 0:
		err = output("Nothing to download.\n")
	}
	if err != nil {
		return err
	}
	return inv.finish(false)
}

func warnOfDownload(message string) {
	fmt.Fprintln(os.Stderr, "valuesls: warning:", terminal.Escape(message))
}

// fetch downloads what the targets lack, and returns how many files it downloaded.
func (inv *invocation) fetch(ctx context.Context) (int, error) {
	if len(inv.targets) == 0 {
		return 0, nil
	}
	stop := terminal.Waiting(os.Stderr, "Finding what is missing")
	downloaded, err := inv.fetchAndReload(ctx, func(what string) {
		stop()
		fmt.Fprintln(os.Stderr, "Downloading", terminal.Escape(what))
		stop = terminal.Waiting(os.Stderr, "Downloading")
	})
	stop()
	inv.failEach(err)
	inv.fetched = true
	return downloaded, ctx.Err()
}

func (inv *invocation) fetchAndReload(ctx context.Context, progress func(what string)) (downloaded int, err error) {
	if inv.comparison != nil {
		inv.comparison, downloaded, err = inv.comparison.Fetch(ctx, inv.targets, progress)
		inv.snapshot = inv.comparison.Snapshot()
		return downloaded, err
	}
	downloaded, err = inv.workspace.Fetch(ctx, inv.targets, progress)
	inv.workspace.Refresh()
	inv.snapshot = inv.workspace.Snapshot()
	return downloaded, err
}
