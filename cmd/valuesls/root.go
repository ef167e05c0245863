package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/internal/panics"
)

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "valuesls",
		Short: "Check and fix Helm values",
		Long: `valuesls finds the Helm values that a chart or Kubernetes will refuse or misread,
shows them on your own line, and fixes them. It needs no cluster, and downloads
nothing unless you ask.

Exit status: 0 if nothing fails, 1 for findings, 2 if something could not be
read, downloaded or written, or a flag is wrong.`,
		Example: `  valuesls check                 check every release and chart below this folder
  valuesls fix --diff            see what the safe fixes would change
  valuesls explain replicaCount values-prod.yaml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v as well
	root.SetVersionTemplate(versionText())
	root.AddCommand(checkCommand(), fixCommand(), diffCommand(), releasesCommand(), explainCommand(), schemaCommand(), fetchCommand(), serveCommand(), versionCommand())
	return root
}

// action adapts a command's function to cobra.
func action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := panics.Catch(func() error { return run(cmd.Context(), args) }); err != nil {
			return runError{err}
		}
		return nil
	}
}

// A runError comes from a command's work; any other error is a mistake in its usage.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

func isUsageError(err error) bool {
	_, fromRun := errors.AsType[runError](err)
	return err != nil && !fromRun
}
