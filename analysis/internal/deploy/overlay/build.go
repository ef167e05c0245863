// Package overlay builds kustomizations with Kustomize's own library, and traces what comes out to where it was written.
//
// The library has no switch that keeps it from cloning a repository or fetching a URL, so it never sees a user's
// kustomization. It gets a copy in memory, which has only the fields that we know and paths that we made up.
// In that copy, each resource, patch and generator leaves a numbered mark on the objects that it reaches.
package overlay

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/panics"
)

// Request says what to build.
type Request struct {
	// Dir is the folder of a kustomization. One without is taken to list all the manifests below it, as Flux does.
	Dir string
	// Files, if there are any, are built in the place of the folder.
	Files []string
	// At is where a failure is reported. It may be zero if the folder has a kustomization.
	At source.Span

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

// Build is what a request gives. It is immutable.
type Build struct {
	// Objects are those of the builder's kinds. There are none if Kustomize fails.
	Objects []*Object
	// Used lists where the resources and patches of a successful build are written.
	Used []source.Span
	// Inputs holds the version of each file and folder that was looked at.
	Inputs   map[string]uint64
	Findings []finding.Finding
	Gaps     []release.Gap
	// Kinds holds those of the resources, also if the build fails.
	Kinds  map[string]bool
	Failed bool
}

// Builder builds kustomizations within one state of the files. It is not safe for concurrent use.
type Builder struct {
	kinds   resource.Kinds
	results *Results
	docs    map[string]*tool.Doc
}

// Results keeps what Kustomize made of its inputs. It is safe for concurrent use.
type Results = cache.Table[[sha256.Size]byte, []values.Map]

// NewResults returns an empty set of results.
func NewResults() *Results { return cache.NewTable[[sha256.Size]byte, []values.Map]() }

// NewBuilder returns a builder that leaves out the objects of other kinds.
func NewBuilder(kinds resource.Kinds, results *Results) *Builder {
	return &Builder{kinds: kinds, results: results, docs: map[string]*tool.Doc{}}
}

// Build builds a request.
func (b *Builder) Build(r resource.Reader, request Request) *Build {
	sourceKinds := map[string]bool{}
	for {
		known := len(sourceKinds)
		t := newTree(b, r, sourceKinds)
		t.addRoot(request)
		// A replacement may read an object of a kind that was left out before the replacement was met.
		if len(sourceKinds) == known {
			return t.run()
		}
	}
}

var failedBuild = &values.Cause{Name: "kustomization that cannot be built", Cure: "run kustomize build on it to see why"}

func (t *tree) run() *Build {
	var outputs []values.Map
	for kind := range t.names {
		t.Kinds[kind] = true
	}
	if !t.Failed && len(t.names) > 0 {
		if outputs = t.builder.results.GetOrCompute(t.digest(), t.kustomize); outputs == nil {
			t.fail(t.at, failedBuild)
		}
	}
	if t.Failed {
		t.Used = nil
	}
	for _, output := range outputs {
		if parts := t.partsOf(output); len(parts) > 0 && parts[0].hidden == nil {
			t.Objects = append(t.Objects, &Object{Value: output, Parts: parts, IsBuilt: true})
		}
	}
	return t.Build
}

func (t *tree) digest() [sha256.Size]byte {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t.copies)) {
		_, _ = fmt.Fprintf(sum, "%s %d %s", name, len(t.copies[name]), t.copies[name])
	}
	return [sha256.Size]byte(sum.Sum(nil))
}

// kustomize returns the objects and their size in memory, or nil if Kustomize fails. Its errors quote the user's text, and are dropped.
func (t *tree) kustomize() (outputs []values.Map, size int) {
	const bytesPerByte = 8
	outputs = []values.Map{}
	err := panics.Catch(func() error {
		files := filesys.MakeFsInMemory()
		for name, text := range t.copies {
			if err := files.WriteFile(name, text); err != nil {
				return err
			}
		}
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/"+rootName)
		if err != nil {
			return err
		}
		for _, o := range built.Resources() {
			var output values.Map
			text, err := o.MarshalJSON()
			if err != nil {
				return err
			}
			if err := json.Unmarshal(text, &output); err != nil {
				return err
			}
			outputs, size = append(outputs, output), size+bytesPerByte*len(text)
		}
		return nil
	})
	if err != nil {
		return nil, 0
	}
	return outputs, size
}

const markPrefix = "valuesls-part-"

// mark returns a key that stands for the parts. They must be marked in the order in which Kustomize applies them.
func (t *tree) mark(parts ...Part) string {
	t.marked = append(t.marked, parts)
	return markPrefix + strconv.Itoa(len(t.marked)-1)
}

// partsOf returns the parts whose marks an object has, as a key of its own or as an annotation.
func (t *tree) partsOf(output values.Map) (parts []Part) {
	found, _ := values.Get(output, values.Keys("metadata", "annotations"))
	annotations, _ := found.(values.Map)
	var marks []int
	for _, table := range []values.Map{output, annotations} {
		for key := range table {
			number, isMark := strings.CutPrefix(key, markPrefix)
			if i, err := strconv.ParseUint(number, 10, 31); isMark && err == nil && int(i) < len(t.marked) {
				marks = append(marks, int(i))
			}
		}
	}
	slices.Sort(marks)
	for _, i := range slices.Compact(marks) {
		parts = append(parts, t.marked[i]...)
	}
	return parts
}
