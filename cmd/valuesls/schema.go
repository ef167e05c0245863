package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

func schemaCommand() *cobra.Command {
	var w workspaceFlags
	cmd := &cobra.Command{
		Use:   "schema CHART",
		Short: "Print a values.schema.json for a chart",
		Long: `Print a JSON Schema with which Helm itself refuses values that Kubernetes would
refuse, and with which editors show each key's documentation and default.

CHART is a folder, a .tgz, or a remote chart that valuesls fetch has downloaded.
A schema that the chart already has is neither read nor merged.`,
		Example: `  valuesls schema charts/web > charts/web/values.schema.json`,
		Args:    cobra.ExactArgs(1),
		RunE:    action(func(ctx context.Context, args []string) error { return runSchema(ctx, &w, args[0]) }),
	}
	// The schema is for all values, so of the shared flags it takes only those about the cluster and the workspace.
	var shared cobra.Command
	w.register(&shared)
	cmd.Flags().SortFlags = false
	for _, name := range []string{"api-versions", "kube-version", "crds", "source", "root", "jobs"} {
		cmd.Flags().AddFlag(shared.Flags().Lookup(name))
	}
	return cmd
}

func runSchema(ctx context.Context, w *workspaceFlags, chart string) error {
	if w.chart = chart; chart == "" {
		return errors.New("the name of the chart is empty")
	}
	inv, err := w.start(ctx, nil, nil)
	if err != nil {
		return err
	}
	defer inv.workspace.Close()
	noValues := filepath.Join(inv.cwd, "(defaults).yaml")
	inv.setText(noValues, nil)
	stop := terminal.Waiting(os.Stderr, "Finding where the values land")
	schema, err := inv.snapshot.Schema(ctx, noValues)
	stop()
	if err != nil {
		return err
	}
	return output(string(schema))
}
