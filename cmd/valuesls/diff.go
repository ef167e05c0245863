package main

import (
	"context"

	"github.com/spf13/cobra"
)

type diffFlags struct {
	workspace workspaceFlags
	since     string
}

func diffCommand() *cobra.Command {
	var d diffFlags
	cmd := &cobra.Command{
		Use:    "diff [PATH...]",
		Short:  "List the files of the releases that a change reaches",
		Hidden: true,
		RunE:   action(d.run),
	}
	cmd.Flags().StringVar(&d.since, "since", "HEAD", "compare with this Git `revision`")
	d.workspace.register(cmd)
	return cmd
}

func (d *diffFlags) run(ctx context.Context, args []string) error {
	inv, err := d.workspace.start(ctx, args, nil)
	if err != nil {
		return err
	}
	defer inv.workspace.Close()
	if err := inv.compareWith(ctx, d.since); err != nil {
		return err
	}
	for _, path := range inv.targets {
		if err := output(inv.displayPath(path) + "\n"); err != nil {
			return err
		}
	}
	return inv.finish(false)
}
