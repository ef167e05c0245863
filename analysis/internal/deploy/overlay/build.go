// Package overlay builds kustomizations with Kustomize's own library, and traces what comes out to where it was written.
//
// The library has no switch that keeps it from cloning a repository or fetching a URL, so it never sees a user's
// kustomization. It gets a copy in memory, which has only the fields that we know and paths that we made up.
// In that copy, each resource, patch and generator leaves a numbered mark on the objects that it reaches.
package overlay

import (
	"errors"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Request says what to build.
type Request struct {
	// Dir is the folder of a kustomization. One without is taken to list all the manifests below it, as Flux does.
	Dir string
	// Files, if there are any, are built in the place of the folder.
	Files []string
	// At is where a failure is reported. It may be zero if the folder has a kustomization.
	At source.Span
	// MayLackFiles reports that other repositories are laid over this one, so that a missing path is no error.
	MayLackFiles bool

	// The rest is added to the kustomization, as a Flux Kustomization does.
	Namespace, NamePrefix, NameSuffix string
	Images                            any
	Patches                           []Patch
	Components                        []Listed
	SkipsMissingComponents            bool
}

// Listed is a path as a kustomization lists it.
type Listed struct {
	Path string // "" if it is unknown
	At   source.Span
}

// HelmChart is the kind of an object that stands for an item of helmCharts. It has nothing but metadata.namespace.
const HelmChart = "helmCharts"

// Build is what a request gives. It is immutable.
type Build struct {
	// Objects are those of the builder's kinds. If Kustomize fails, they are the resources as written, with a hidden step.
	Objects []*Object
	// Used lists where the resources and the applied patches are written.
	Used []source.Span
	// Kustomizations lists the files of those that were read.
	Kustomizations []string
	// Inputs holds the version of each file and folder that was looked at.
	Inputs   map[string]uint64
	Findings []finding.Finding
	Gaps     []release.Gap
	Failed   bool
}

// Builder builds kustomizations within one state of the files. It is safe for concurrent use.
type Builder struct {
	kinds   resource.Kinds
	results *Results
	files   sync.Map // of *file, by path
}

// NewBuilder returns a builder that leaves out the objects of other kinds.
func NewBuilder(kinds resource.Kinds, results *Results) *Builder {
	return &Builder{kinds: kinds, results: results}
}

// file is what a builder keeps of a file, which many builds may list.
type file struct {
	stat  func() (source.Info, error)
	read  func() ([]byte, error)
	parse func() *tool.Doc
}

func (b *Builder) file(r resource.Reader, path string) *file {
	if f, known := b.files.Load(path); known {
		return f.(*file)
	}
	f := &file{
		stat: sync.OnceValues(func() (source.Info, error) { return r.Files.Stat(path) }),
		read: sync.OnceValues(func() ([]byte, error) { return r.Read(path) }),
	}
	f.parse = sync.OnceValue(func() *tool.Doc {
		text, _ := f.read() // It is parsed only if it can be read.
		return r.ParseManifest(path, text).With(dialect)
	})
	kept, _ := b.files.LoadOrStore(path, f)
	return kept.(*file)
}

// maxRefusals is how many steps that Kustomize refuses are looked for and left out, before the whole build counts as failed.
const maxRefusals = 5

var failedBuild = &values.Cause{Name: "kustomization that cannot be built", Cure: "run kustomize build on it to see why"}

// Build builds a request. A step that Kustomize refuses is reported and left out, so that the rest is still checked.
func (b *Builder) Build(r resource.Reader, request Request) *Build {
	p := plan{sourceKinds: map[string]bool{}, refused: map[int]error{}, lastStep: math.MaxInt}
	for {
		t := b.copy(r, request, p)
		if t.Failed {
			return t.failure()
		}
		whole := t.run()
		if whole.err == nil {
			return t.success(whole.outputs)
		}
		if errors.Is(whole.err, timelimit.ErrPassed) {
			t.fail(t.at, tooSlow)
			return t.failure()
		}
		first := sort.Search(t.steps+1, func(last int) bool {
			shorter := p
			shorter.lastStep = last
			return b.copy(r, request, shorter).run().err != nil
		})
		blamesNoNewStep := first == 0 || p.refused[first] != nil
		// Files that merely lie in one folder may not be meant to be applied together.
		if blamesNoNewStep || len(p.refused) == maxRefusals || len(request.Files) > 0 {
			t.fail(t.at, failedBuild)
			return t.failure()
		}
		p.refused[first] = whole.err
	}
}

func (b *Builder) copy(r resource.Reader, request Request, p plan) *tree {
	for {
		known := len(p.sourceKinds)
		t := newTree(b, r, p)
		t.addRoot(request)
		// A replacement may read an object of a kind that was left out before the replacement was met.
		if len(p.sourceKinds) == known {
			return t
		}
	}
}

func (t *tree) success(outputs []values.Map) *Build {
	for _, output := range outputs {
		if parts := t.partsOf(output); len(parts) > 0 && t.builder.kinds.Has(parts[0].Object) {
			t.Objects = append(t.Objects, &Object{Value: output, Parts: parts, IsBuilt: true})
			for _, p := range parts {
				if p.IsWhole() {
					t.Used = append(t.Used, p.Span(p.Node))
				}
			}
		}
	}
	t.Objects = append(t.Objects, t.charts...)
	return t.Build
}

func (t *tree) failure() *Build {
	t.Used = nil
	for _, p := range t.resources {
		if at := p.Span(p.Node); !p.Generated && t.builder.kinds.Has(p.Object) && !slices.Contains(t.Used, at) {
			t.Objects, t.Used = append(t.Objects, Unbuilt(p.Object).HiddenBy(t.whyFailed)), append(t.Used, at)
		}
	}
	return t.Build
}
