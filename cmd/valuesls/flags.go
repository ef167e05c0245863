package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/analysis"
)

// workspaceFlags say what is analysed. Every command that analyses shares them.
type workspaceFlags struct {
	chart, kubeVersion, root     string
	values, set, setString, crds []string
	helmVersion                  choice
	jobs                         int
	stdinName                    string
}

func (w *workspaceFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&w.chart, "chart", "", "use this `chart`: a folder, .tgz, repo/name, URL or oci://\nreference; add @VERSION to a remote one")
	f.StringSliceVarP(&w.values, "values", "f", nil, "add a values `file`, as in Helm (repeatable)")
	f.StringArrayVar(&w.set, "set", nil, "set `key=value`, as in Helm (repeatable)")
	f.StringArrayVar(&w.setString, "set-string", nil, "set `key=value` as a string, as in Helm (repeatable)")
	f.StringVar(&w.kubeVersion, "kube-version", "", "the Kubernetes `version` that templates see, such as 1.34")
	w.helmVersion.register(cmd, "helm-version", "", "the Helm that installs the release (default 3, or what\nArgo CD, Flux or Terraform is known to embed)", "3", "4")
	f.StringArrayVar(&w.crds, "crds", nil, "also read CRDs from this `path` (repeatable)")
	f.StringVar(&w.root, "root", "", "look for charts and releases in this `folder` (default: the\nGit repository, or else the current folder)")
	f.IntVarP(&w.jobs, "jobs", "j", 0, "run at most `n` renders at once (default: all cores)")
	_ = cmd.MarkFlagFilename("values", "yaml", "yml", "json")
	_ = cmd.MarkFlagDirname("root")
}

func (w *workspaceFlags) registerStdin(cmd *cobra.Command) {
	cmd.Flags().StringVar(&w.stdinName, "stdin-filename", "", "with the path -, the `file` that standard input stands for")
}

// options validates the flags, all but -f, and makes their paths absolute.
func (w *workspaceFlags) options() (analysis.Options, error) {
	o := analysis.Options{Workers: w.jobs, KubeVersion: w.kubeVersion, Chart: w.chart, Set: w.set, SetString: w.setString}
	o.HelmVersion, _ = strconv.Atoi(w.helmVersion.value)
	if w.jobs < 0 {
		return o, errors.New("--jobs cannot be negative")
	} else if w.jobs == 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if w.chart == "" && len(w.set)+len(w.setString) > 0 {
		return o, errors.New("--set and --set-string need a chart: name it with --chart")
	}
	var chartErr, crdsErr error
	if exists(w.chart) || filepath.IsAbs(w.chart) || strings.HasPrefix(w.chart, ".") {
		o.Chart, chartErr = existing(w.chart)
	}
	o.CRDs, crdsErr = allExisting(w.crds)
	return o, errors.Join(chartErr, crdsErr)
}

// takeChart reads "check CHART -f FILE" as helm lint would, and returns the remaining paths.
func (w *workspaceFlags) takeChart(paths []string) []string {
	if w.chart != "" || len(paths) > 1 {
		return paths
	}
	path := "."
	if len(paths) == 1 {
		path = paths[0]
	}
	layered := len(w.values)+len(w.set)+len(w.setString) > 0
	if layered && exists(filepath.Join(path, "Chart.yaml")) || strings.HasSuffix(path, ".tgz") && exists(path) {
		w.chart = path
		return nil
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// existing returns the absolute form of a path that the user named.
func existing(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	return filepath.Abs(path)
}

func allExisting(paths []string) ([]string, error) {
	var found []string
	var errs []error
	for _, path := range paths {
		if abs, err := existing(path); err != nil {
			errs = append(errs, err)
		} else {
			found = append(found, abs)
		}
	}
	return found, errors.Join(errs...)
}
