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
		Long: `For a key, print its documentation, the layers that set it, the templates that
read it and the Kubernetes fields that it lands in. FILE chooses the release; it
can be left out with --chart, or in a folder with one values file or a chart.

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
		return output(report.Rules(rules, e.color.on(os.Stdout)))
	}
	if len(args) > 1 || e.workspace.chart != "" {
		return e.explainKey(ctx, args[0], args[1:])
	}
	if i := slices.IndexFunc(rules, func(r analysis.Rule) bool { return r.Code == args[0] }); i >= 0 {
		return output(strings.TrimSpace(rules[i].Doc) + "\n")
	}
	err := e.explainKey(ctx, args[0], nil)
	near := slices.IndexFunc(rules, func(r analysis.Rule) bool { return levenshtein.ComputeDistance(r.Code, args[0]) <= 2 })
	if err != nil && near >= 0 && ctx.Err() == nil {
		return fmt.Errorf("there is no rule %s; did you mean %s?", args[0], rules[near].Code)
	}
	return err
}

func (e *explainFlags) explainKey(ctx context.Context, key string, paths []string) error {
	j, err := e.workspace.start(ctx, paths, nil)
	if err != nil {
		return err
	}
	defer j.workspace.Close()
	path, err := j.subject(key, paths)
	if err != nil {
		return err
	}
	value, err := j.snapshot.Explain(ctx, analysis.Location{Path: path}, key, true)
	if err != nil {
		return fmt.Errorf("cannot explain %s: %w", key, err)
	}
	if err := j.needChart(ctx, path); err != nil {
		return fmt.Errorf("cannot explain %s: %w", key, err)
	}
	if value == nil {
		return fmt.Errorf("%s is known neither to %s nor to its chart", key, j.name(path))
	}
	return output(report.Value(value, j.locator(), e.color.on(os.Stdout)))
}

// needChart says why a file has no chart to explain its keys by, if so.
func (j *job) needChart(ctx context.Context, path string) error {
	found, err := j.snapshot.Check(ctx, path)
	switch {
	case err != nil:
		return err
	case len(found.Releases) == 0:
		return fmt.Errorf("%s holds no Helm values", j.name(path))
	case found.Releases[0].Checked:
		return nil
	case found.Fetchable:
		return fmt.Errorf("the chart %s is not downloaded; get it with valuesls fetch", found.Releases[0].Chart)
	}
	return fmt.Errorf("%s has no chart that can be loaded; valuesls check says why", j.name(path))
}

// subject chooses the file in whose release a key is explained.
func (j *job) subject(key string, paths []string) (string, error) {
	dir := j.cwd
	if len(paths) > 0 {
		dir, _ = filepath.Abs(paths[0])
	}
	defaults := filepath.Join(dir, "values.yaml")
	switch {
	case len(j.targets) == 0:
		return "", fmt.Errorf("%s is not a rule, and there is no values file here to look it up in: name one, or use --chart", key)
	case len(j.targets) == 1, len(paths) == 0 && (j.options.Chart != "" || len(j.options.Values) > 0):
		return j.targets[len(j.targets)-1], nil
	case slices.Contains(j.targets, defaults):
		return defaults, nil
	}
	return "", fmt.Errorf("there are %d files to look in; name one, as in: valuesls explain %s %s", len(j.targets), key, j.name(j.targets[len(j.targets)-1]))
}
