package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/report"
)

type releasesFlags struct {
	workspace  workspaceFlags
	format     choice
	showValues bool
}

func releasesCommand() *cobra.Command {
	var r releasesFlags
	cmd := &cobra.Command{
		Use:   "releases [PATH...]",
		Short: "List the releases that the files deploy",
		Long: `List every release that the files deploy, with its chart and the Helm and
Kubernetes that it is judged by, and say whether it can be checked in full.
Use check to see what is wrong with them.

Exit status: 0, or 2 if a file cannot be read.`,
		Example: `  valuesls releases
  valuesls releases --format json --show-values clusters/prod`,
		RunE: action(r.run),
	}
	r.format.register(cmd, "format", "text", "print in this `format`: text or json", "text", "json")
	cmd.Flags().BoolVar(&r.showValues, "show-values", false, "also print the merged values, without secrets")
	r.workspace.register(cmd)
	return cmd
}

func (r *releasesFlags) run(ctx context.Context, args []string) error {
	r.workspace.isReadOnly = true
	inv, err := r.workspace.start(ctx, args, nil)
	if err != nil {
		return err
	}
	defer inv.workspace.Close()
	found, errs := make([][]analysis.Deployed, len(inv.targets)), make([]error, len(inv.targets))
	notFollowed := make([][]analysis.Unchecked, len(inv.targets))
	err = inv.forEach(ctx, "Reading", inv.targets, func(i int, path string) {
		found[i], errs[i] = inv.snapshot.Deployed(ctx, path)
		notFollowed[i] = inv.snapshot.NotFollowed(path)
	})
	if err != nil {
		return err
	}
	for i, err := range errs {
		if err != nil {
			inv.fail("cannot read %s: %v", inv.displayPath(inv.targets[i]), withoutPath(err))
		}
	}
	list := report.NewReleases(askedFor(found, inv.targets, args), slices.Concat(notFollowed...), inv.locator(), r.showValues)
	text := list.Text
	if r.format.value == "json" {
		text = list.JSON
	}
	if err := output(text()); err != nil {
		return err
	}
	return inv.finish(false)
}

// askedFor joins the releases of the targets. A base that a named cluster has brought along is not listed with its other clusters.
func askedFor(found [][]analysis.Deployed, targets, args []string) (all []analysis.Deployed) {
	isNamed := func(path string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			named, _ := filepath.Abs(arg) // Finding the targets has reported a failure.
			return path == named || strings.HasPrefix(path, named+string(filepath.Separator))
		})
	}
	isOfNamedRoot := func(d analysis.Deployed) bool { return isNamed(d.Root) }
	namesRoot := slices.ContainsFunc(slices.Concat(found...), isOfNamedRoot)
	for i, releases := range found {
		for _, d := range releases {
			isOfOtherRoot := namesRoot && d.Root != "" && !isOfNamedRoot(d)
			if !isOfOtherRoot || isNamed(targets[i]) {
				all = append(all, d)
			}
		}
	}
	return all
}
