package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/report"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// workspaceFlags say what is analysed. Every command that analyses shares them.
type workspaceFlags struct {
	chart, kubeVersion, root  string
	releaseName, namespace    string
	values, crds, apiVersions []string
	set, setString, setJSON   []string
	setFile, setLiteral       []string
	sources, varFiles         []string
	environment               string
	helmVersion               choice
	jobs                      int
	stdinName                 string
	// since is the Git revision to compare with, or "".
	since string
	// isReadOnly is set by a command that neither writes nor downloads a file.
	isReadOnly bool
}

func (w *workspaceFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&w.chart, "chart", "", "use this `chart`: a folder, .tgz, repo/name, URL or oci://\nreference; add @VERSION to a remote one")
	f.StringSliceVarP(&w.values, "values", "f", nil, "add a values `file`, as in Helm (repeatable)")
	f.StringArrayVar(&w.set, "set", nil, "set `key=value`, as in Helm (repeatable)")
	f.StringArrayVar(&w.setString, "set-string", nil, "set `key=value` as a string, as in Helm (repeatable)")
	f.StringArrayVar(&w.setJSON, "set-json", nil, "set `key=json`, or merge an object, as in Helm (repeatable)")
	f.StringArrayVar(&w.setFile, "set-file", nil, "set `key=path` to a file's text, as in Helm (repeatable)")
	f.StringArrayVar(&w.setLiteral, "set-literal", nil, "set `key=value` as it is written, as in Helm (repeatable)")
	f.StringVar(&w.releaseName, "release-name", "", "the release's `name`")
	f.StringVarP(&w.namespace, "namespace", "n", "", "the release's `namespace`")
	f.StringSliceVarP(&w.apiVersions, "api-versions", "a", nil, "more `APIs` that the cluster serves, as in Helm (repeatable)")
	f.StringVar(&w.kubeVersion, "kube-version", "", "the Kubernetes `version`, such as 1.34; it decides both\nwhat templates see and what is refused")
	w.helmVersion.register(cmd, "helm-version", "", "the Helm that installs the release (default: the one in\nthe settings, or that its deploy tool embeds, or else 3)", "3", "4")
	f.StringArrayVar(&w.crds, "crds", nil, "also read CRDs from this `path` (repeatable)")
	f.StringArrayVar(&w.sources, "source", nil, "take a Git URL, Helm repository, OCI prefix or Terraform\nmodule from a folder: `remote=path` (repeatable)")
	f.StringArrayVar(&w.varFiles, "var-file", nil, "read Terraform variables from this `file` (repeatable)")
	f.StringVar(&w.environment, "environment", "", "check only this helmfile `environment` (default: each)")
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
	o := analysis.Options{
		Workers: w.jobs, Chart: w.chart, Environment: w.environment,
		KubeVersion: w.kubeVersion, APIVersions: w.apiVersions, ReleaseName: w.releaseName, Namespace: w.namespace,
		Set: w.set, SetString: w.setString, SetJSON: w.setJSON, SetFile: w.setFile, SetLiteral: w.setLiteral,
	}
	o.HelmVersion, _ = strconv.Atoi(w.helmVersion.value)
	if w.jobs < 0 {
		return o, errors.New("--jobs cannot be negative")
	}
	if w.jobs == 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if w.chart == "" && w.setsValues() {
		return o, errors.New("--set and the other --set-* flags need a chart: name it with --chart")
	}
	var chartErr, crdsErr, varFilesErr, sourcesErr error
	// "charts/web" is a folder if it exists, and otherwise the chart web in the repository charts.
	isLocal := exists(w.chart) || filepath.IsAbs(w.chart) || strings.HasPrefix(w.chart, ".")
	if isLocal {
		o.Chart, chartErr = resolvePath(w.chart)
	}
	o.CRDs, crdsErr = resolvePaths(w.crds)
	o.VarFiles, varFilesErr = resolvePaths(w.varFiles)
	o.Sources, sourcesErr = resolveSources(w.sources)
	return o, errors.Join(chartErr, crdsErr, varFilesErr, sourcesErr)
}

func (w *workspaceFlags) setsValues() bool {
	return len(slices.Concat(w.set, w.setString, w.setJSON, w.setFile, w.setLiteral)) > 0
}

func resolveSources(flags []string) (map[string]string, error) {
	sources := map[string]string{}
	for _, flag := range flags {
		remote, path, _ := strings.Cut(flag, "=")
		if remote == "" || path == "" {
			return nil, errors.New("--source takes REMOTE=PATH, such as https://charts.example.com=../charts")
		}
		folder, err := resolvePath(path)
		if err != nil {
			return nil, err
		}
		sources[remote] = folder
	}
	return sources, nil
}

// inferChartFlag sets --chart from the only path, as helm lint would read it, and returns the remaining paths.
// Both of these name a chart:
//
//	valuesls check charts/web -f prod.yaml
//	valuesls check web-1.0.0.tgz
func (w *workspaceFlags) inferChartFlag(paths []string) []string {
	if w.chart != "" || len(paths) > 1 {
		return paths
	}
	path := "."
	if len(paths) == 1 {
		path = paths[0]
	}
	hasValues := len(w.values) > 0 || w.setsValues()
	isChartWithValues := hasValues && exists(filepath.Join(path, "Chart.yaml"))
	isArchive := strings.HasSuffix(path, ".tgz") && exists(path)
	isPackedChart := isArchive && (hasValues || !isPartOrUnrelated(path))
	if isChartWithValues || isPackedChart {
		w.chart = path
		return nil
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// resolvePath returns the absolute form of a path that the user named, or an error if it does not exist.
func resolvePath(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, withoutPath(err))
	}
	return filepath.Abs(path)
}

func resolvePaths(paths []string) ([]string, error) {
	var found []string
	var errs []error
	for _, path := range paths {
		if abs, err := resolvePath(path); err != nil {
			errs = append(errs, err)
		} else {
			found = append(found, abs)
		}
	}
	return found, errors.Join(errs...)
}

// reportFlags say what is shown and what fails.
type reportFlags struct {
	strict, hints bool
	color         colorFlag
}

func (r *reportFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.strict, "strict", false, "exit with 1 for warnings too")
	cmd.Flags().BoolVar(&r.hints, "hints", false, "show hints, which are otherwise only counted")
	r.color.register(cmd)
}

// fails reports whether the findings call for exit status 1.
func (r *reportFlags) fails(s report.Summary) bool {
	return s.Errors > 0 || (r.strict && s.Warnings > 0)
}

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

func (c *colorFlag) enabledFor(f *os.File) terminal.Color {
	// ColorFor also switches a Windows console to ANSI sequences, which "always" needs too.
	detected := terminal.ColorFor(f)
	if c.value == "auto" {
		return detected
	}
	return c.value == "always"
}
