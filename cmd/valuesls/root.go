package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "valuesls",
		Short: "Check and fix Helm values",
		Long: `valuesls finds the Helm values that a chart or Kubernetes will refuse or misread,
shows them on your own line, and fixes them. It needs no cluster, and downloads
nothing unless you ask.

Exit status: 0 if nothing fails, 1 for findings, 2 if it could not do the job.`,
		Example: `  valuesls check                 check every release and chart below this folder
  valuesls fix --diff            see what the safe fixes would change
  valuesls explain replicaCount values-prod.yaml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v as well
	root.SetVersionTemplate(versionText())
	root.AddCommand(checkCommand(), fixCommand(), explainCommand(), fetchCommand(), serveCommand(), versionCommand())
	return root
}

// action adapts a command's function to cobra.
func action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := run(cmd.Context(), args); err != nil {
			return runError{err}
		}
		return nil
	}
}

// A runError comes from a command's work; any other error is a mistake in its usage.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

func (c *choice) register(cmd *cobra.Command, name, initial, usage string, allowed ...string) {
	c.value, c.allowed = initial, allowed
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

// colorFlag is --color.
type colorFlag struct{ choice }

func (c *colorFlag) register(cmd *cobra.Command) {
	c.choice.register(cmd, "color", "auto", "auto colours a terminal, unless NO_COLOR is set", "auto", "always", "never")
}

func (c *colorFlag) on(f *os.File) terminal.Color {
	return terminal.ColorFor(f) && c.value == "auto" || c.value == "always"
}
