package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/report"
)

type explainFlags struct {
	workspace workspaceFlags
	color     colorFlag
}

func explainCommand() *cobra.Command {
	var e explainFlags
	cmd := &cobra.Command{
		Use:   "explain [KEY [FILE] | RULE]",
		Short: "Describe a value or a rule",
		Long: `For a key, print its documentation, the places that set it, the templates that
read it, the Kubernetes fields where it ends up, and the Helm and Kubernetes that
it is judged by. FILE chooses the release; it can be left out with --chart, or in
a folder with one values file or a chart.

For a rule, print its page. With no argument, list the rules.`,
		Example: `  valuesls explain resources.limits.memory values-prod.yaml
  valuesls explain image.tag --chart charts/web -f prod.yaml
  valuesls explain needs-string`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: completeRules,
		RunE:              action(e.run),
	}
	e.color.register(cmd)
	e.workspace.register(cmd)
	return cmd
}

func completeRules(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var codes []cobra.Completion
	for _, r := range analysis.Rules() {
		codes = append(codes, cobra.CompletionWithDesc(r.Code, r.Summary))
	}
	return codes, cobra.ShellCompDirectiveNoFileComp
}

func (e *explainFlags) run(ctx context.Context, args []string) error {
	rules := analysis.Rules()
	if len(args) == 0 {
		return output(report.Rules(rules, e.color.enabledFor(os.Stdout)))
	}
	if len(args) > 1 || e.workspace.chart != "" {
		return e.explainKey(ctx, args[0], args[1:])
	}
	if i := slices.IndexFunc(rules, func(r analysis.Rule) bool { return r.Code == args[0] }); i >= 0 {
		return output(strings.TrimSpace(rules[i].Doc) + "\n")
	}
	// The argument is a key or, failing that, perhaps a misspelt rule such as "need-string".
	err := e.explainKey(ctx, args[0], nil)
	near := slices.IndexFunc(rules, func(r analysis.Rule) bool { return levenshtein.ComputeDistance(r.Code, args[0]) <= 2 })
	if err != nil && near >= 0 && ctx.Err() == nil {
		return fmt.Errorf("there is no rule %s; did you mean %s?", args[0], rules[near].Code)
	}
	return err
}

func (e *explainFlags) explainKey(ctx context.Context, key string, paths []string) error {
	inv, err := e.workspace.start(ctx, paths, nil)
	if err != nil {
		return err
	}
	defer inv.workspace.Close()
	path, err := inv.fileToExplain(key, paths)
	if err != nil {
		return err
	}
	value, err := inv.snapshot.Explain(ctx, analysis.Location{Path: path}, key, true)
	if err != nil {
		return fmt.Errorf("cannot explain %s: %w", key, err)
	}
	if err := inv.requireChart(ctx, path); err != nil {
		return fmt.Errorf("cannot explain %s: %w", key, err)
	}
	if value == nil {
		return fmt.Errorf("%s is known neither to %s nor to its chart", key, inv.displayPath(path))
	}
	return output(report.Value(value, inv.locator(), e.color.enabledFor(os.Stdout)))
}

// requireChart returns an error that says why a file has no usable chart, or nil if it has one.
func (inv *invocation) requireChart(ctx context.Context, path string) error {
	found, err := inv.snapshot.Check(ctx, path)
	switch {
	case err != nil:
		return err
	case len(found.Releases) == 0:
		return fmt.Errorf("%s holds no Helm values", inv.displayPath(path))
	case found.Releases[0].Checked:
		return nil
	case found.Fetchable:
		return fmt.Errorf("the chart %s is not downloaded; get it with valuesls fetch", found.Releases[0].Chart)
	}
	return fmt.Errorf("%s has no chart that can be loaded; valuesls check says why", inv.displayPath(path))
}

// fileToExplain chooses the file in whose release a key is looked up.
func (inv *invocation) fileToExplain(key string, paths []string) (string, error) {
	dir := inv.cwd
	if len(paths) > 0 {
		dir, _ = filepath.Abs(paths[0])
	}
	defaults := filepath.Join(dir, "values.yaml")
	// With "--chart web -f base.yaml -f prod.yaml", the last file has the highest precedence.
	releaseFromFlags := len(paths) == 0 && (inv.options.Chart != "" || len(inv.options.Values) > 0)
	switch {
	case len(inv.targets) == 0:
		return "", fmt.Errorf("%s is not a rule, and there is no values file here to look it up in: name one, or use --chart", key)
	case len(inv.targets) == 1, releaseFromFlags:
		return inv.targets[len(inv.targets)-1], nil
	case len(paths) == 1 && slices.Contains(inv.targets, dir): // The others only depend on the named file.
		return dir, nil
	case slices.Contains(inv.targets, defaults):
		return defaults, nil
	}
	return "", fmt.Errorf("there are %d files to look in; name one, as in: valuesls explain %s %s", len(inv.targets), key, inv.displayPath(inv.targets[len(inv.targets)-1]))
}
