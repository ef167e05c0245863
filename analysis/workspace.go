// Package analysis finds and fixes mistakes in Helm values. It follows each
// value through the chart's schemas and templates to the Kubernetes field where
// it lands, without a cluster, a network or the helm program.
//
// Open a [Workspace], take a [Snapshot], and ask it about files. Paths are
// absolute, and offsets count bytes of the UTF-8 text that [Snapshot.Text] returns.
//
// Charts are rendered in child processes, so the program must be able to start
// one that calls [RunWorker]: see [Options.Worker]. Helm writes warnings, which
// may hold values, to the standard logger; most programs will want to discard them.
package analysis

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/worker"
)

// Options are the user's choices. They outrank .valuesls.yaml. The zero value is fine.
type Options struct {
	// Worker is a command that calls [RunWorker]. The default is this executable with the argument "worker".
	Worker []string
	// Workers is the most renders that run at once. The default is 1.
	Workers int

	KubeVersion string // such as "1.34"
	HelmVersion int    // 3 or 4
	// APIVersions are served beside those of Kubernetes itself, as with Helm's --api-versions.
	APIVersions []string
	// ReleaseName and Namespace replace those of every release, apart from the children of an app of apps.
	ReleaseName, Namespace string

	// Chart is the chart of every values file: a folder, an archive, repo/name,
	// a URL or oci://, the remote forms optionally followed by @version.
	Chart string
	// Values, Set and SetString are Helm's -f, --set and --set-string.
	Values, Set, SetString []string
	// SetJSON, SetFile and SetLiteral are Helm's --set-json, --set-file and --set-literal. [Open] reads the files.
	SetJSON, SetFile, SetLiteral []string
	// Links gives single values files a chart, in the forms that Chart takes.
	Links map[string]string
	// CRDs lists more files or folders that hold CustomResourceDefinitions.
	CRDs []string

	// Sources gives the local folder for each remote place: a Git URL, the URL or name
	// of a Helm repository, an OCI prefix, or the source of a Terraform module.
	Sources map[string]string
	// VarFiles are Terraform's -var-file, in order.
	VarFiles []string
	// Environment is the only helmfile environment to check. The default is each.
	Environment string

	// MarkUpgrades makes [Snapshot.Check] also report what a file's uncommitted edits would break in the upgrade from Git's HEAD.
	MarkUpgrades bool

	// Frozen promises that no saved file changes while the workspace is open, so that each is looked at
	// only once. [Workspace.Refresh] then notices nothing, and no result has what [Workspace.Fetch] downloads.
	Frozen bool

	// Warn, if not nil, is told of what goes wrong in [Workspace.Fetch] without making it fail.
	Warn func(message string)
}

func (o Options) validate() error {
	if o.HelmVersion != 0 && o.HelmVersion != 3 && o.HelmVersion != 4 {
		return errors.New("the Helm version must be 3 or 4")
	}
	if _, err := kubeversion.Parse(o.KubeVersion); o.KubeVersion != "" && err != nil {
		return err
	}
	if o.ReleaseName != "" && chartutil.ValidateReleaseName(o.ReleaseName) != nil {
		return fmt.Errorf("%q is not a release name: Helm takes up to 53 lower-case letters, digits, dots and hyphens", o.ReleaseName)
	}
	if o.Namespace != "" && len(validation.IsDNS1123Label(o.Namespace)) > 0 {
		return fmt.Errorf("%q is not a namespace: Kubernetes takes up to 63 lower-case letters, digits and hyphens", o.Namespace)
	}
	for _, api := range o.APIVersions {
		if !config.IsAPIVersion(api) {
			return fmt.Errorf("%q is not an API version such as example.com/v1 or example.com/v1/Widget", api)
		}
	}
	return nil
}

// Workspace is a set of folders with their unsaved buffers. It is safe for concurrent use.
type Workspace struct {
	loader *instance.Loader
	driver *check.Driver
	pool   *worker.Pool
	disk   *diskcache.Cache
	saved  source.Files
	warn   func(string)
	heads  *heads // nil unless upgrades are marked
	// scanned is nil in a copy whose loader needs no scan.
	scanned *firstScan
	// isFrozen is [Options.Frozen].
	isFrozen bool
	// followed is set in the copy that [Snapshot.Follow] makes.
	followed followedReader

	mu     sync.Mutex
	files  source.Files
	latest *instance.Snapshot // of those files, if one was taken

	watching sync.Mutex
	seen     fingerprint
}

type fingerprint struct {
	files     uint64
	downloads int64
}

// Open returns a workspace of the given folders, of which there may be none. Close it when done.
func Open(roots []string, o Options) (*Workspace, error) { return open(source.Files{}, roots, o) }

func open(files source.Files, roots []string, o Options) (*Workspace, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	if len(o.Worker) == 0 {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		o.Worker = []string{self, "worker"}
	}
	if o.Frozen {
		files, _ = files.Memoized()
	}
	pool := worker.NewPool(o.Worker, o.Workers)
	choices := tool.Choices{VarFiles: o.VarFiles, Environment: o.Environment, RunTemplate: pool.RunTemplate}
	for _, place := range slices.Sorted(maps.Keys(o.Sources)) {
		choices.Sources = append(choices.Sources, config.Source{Remote: place, Path: o.Sources[place]})
	}
	choices.Checkouts = remote.Open("")
	finder, err := deploy.NewFinder(files, deploy.Options{
		Roots: roots, Chart: o.Chart, Files: o.Values, Set: o.Set, SetString: o.SetString, SetJSON: o.SetJSON, SetFile: o.SetFile, SetLiteral: o.SetLiteral,
		ReleaseName: o.ReleaseName, Namespace: o.Namespace, Links: o.Links, Choices: choices,
	})
	if err != nil {
		return nil, err
	}
	disk := diskcache.Open()
	w := &Workspace{
		loader: instance.NewLoader(finder, instance.Settings{
			Roots: roots, KubeVersion: o.KubeVersion, HelmVersion: o.HelmVersion, APIVersions: o.APIVersions, CRDs: o.CRDs, Sources: choices.Sources,
			Disk: disk,
		}),
		driver: check.NewDriver(rules.All(), fix.ForProblem, trace.New(pool), o.Workers),
		pool:   pool,
		disk:   disk,
		saved:  files,
		warn:   o.Warn,
		files:  files,

		isFrozen: o.Frozen,
	}
	w.scanned = newFirstScan(w)
	if o.MarkUpgrades {
		w.heads = &heads{byRepository: map[string]*head{}}
	}
	return w, nil
}

// at returns the workspace over the files of a revision. The two share their workers and renders.
func (w *Workspace) at(files source.Files) *Workspace {
	w.scan()
	earlier := &Workspace{loader: w.loader.Fork(), driver: w.driver, pool: w.pool, saved: files, warn: w.warn, files: files}
	earlier.scanned = newFirstScan(earlier)
	return earlier
}

// Close stops the workers, and finishes writing to the cache on disk.
func (w *Workspace) Close() {
	w.pool.Close()
	w.disk.Close()
}

// Set records the unsaved text of a file, which the caller must not change afterwards. A nil text goes back to the disk.
func (w *Workspace) Set(path string, text []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = w.files.With(path, text)
	if w.latest != nil {
		w.latest.Forget()
		w.latest = nil
	}
}

// Snapshot freezes the buffers as they are. It is cheap. A snapshot remembers
// its results, so take a new one after [Workspace.Set] or a change on disk.
func (w *Workspace) Snapshot() *Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.snapshotOf(w.files)
	w.latest = s.checked.Snapshot
	return s
}

// Refresh reports whether a chart, a values file, a release, a setting, a download or
// a commit that matters has changed on disk since the last call. New releases are found only through it.
func (w *Workspace) Refresh() bool {
	w.scan()
	w.watching.Lock()
	defer w.watching.Unlock()
	before := w.seen
	w.seen = w.fingerprint()
	changed := w.loader.Charts.Changed(w.saved) || w.seen != before
	return (w.heads != nil && w.heads.refresh(changed)) || changed
}

func (w *Workspace) fingerprint() fingerprint {
	return fingerprint{w.loader.Rescan(w.saved), w.loader.Downloads.Stamp()}
}

// RunWorker renders charts for the workspace that started this process, until in
// ends. The process must do nothing else: it is limited, and ended if a template runs away.
func RunWorker(in io.Reader, out io.Writer) error { return worker.Serve(in, out) }
