package overlay

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// The limits of one build. A base counts each time that it is listed.
const (
	maxDepth          = 50
	maxKustomizations = 1000
	maxObjects        = 2000
)

var (
	tooLarge = &values.Cause{
		Name: fmt.Sprintf("kustomization with more than %d levels, %d bases or %d objects", maxDepth, maxKustomizations, maxObjects),
		Cure: "split it",
	}
	cycle = &values.Cause{Name: "kustomization that includes itself", Cure: "remove the entry"}
)

// addListed adds a file or a folder to a field. If it reports false, the last gap says why.
func (l level) addListed(field string, listed Listed) bool {
	path, ok := l.locate(listed)
	if !ok {
		return false
	}
	if !l.isFolder(path) {
		return l.addFile(path, listed.At)
	}
	path = l.reader.RealFolder(path)
	file := l.kustomizationIn(path)
	switch {
	case l.Failed:
	case file == "":
		l.requirePath(listed.At, "the folder's kustomization.yaml", filepath.Join(path, resource.KustomizationNames[0]))
		l.notFollowed(listed.At, unreadPath)
	case slices.Contains(l.stack, path):
		l.reportError(listed.At, "this folder includes the kustomization that lists it, and Kustomize refuses a cycle")
		l.notFollowed(listed.At, cycle)
	case len(l.stack) >= maxDepth || l.kustomizations >= maxKustomizations:
		l.fail(listed.At, tooLarge)
	default:
		inner := l.newLevel(path, l.namespace)
		inner.addKustomization(file, Request{})
		l.list(field, "../"+inner.name)
		return true
	}
	return false
}

// addFolder adds the manifests below a folder. One with a kustomization is added as a base.
func (l level) addFolder(dir string, at source.Span) {
	if !l.isFolder(dir) || !l.reader.Boundary.Allows(l.reader.Files, dir) {
		l.notFollowed(at, unreadPath)
		return
	}
	entries, _ := l.reader.Files.ReadDir(dir)                      // What cannot be listed holds nothing to check.
	_, _ = l.stat(filepath.Join(l.reader.Root, scan.SourceIgnore)) // It is an input, too.
	for _, e := range slices.DeleteFunc(entries, scan.IgnoredByFlux(l.reader.Files, l.reader.Root, dir)) {
		path := filepath.Join(dir, e.Name)
		switch extension := filepath.Ext(e.Name); {
		case strings.HasPrefix(e.Name, "."):
		case !e.Type.IsDir():
			if extension == ".yaml" || extension == ".yml" {
				l.addFile(path, at)
			}
		case l.kustomizationIn(path) != "":
			l.addListed("resources", Listed{path, at})
		case !release.IsChart(l.reader.Files, path):
			l.addFolder(path, at)
		}
	}
}

// addFile adds the objects of a file that have one of the kinds.
func (l level) addFile(path string, at source.Span) bool {
	text, ok := l.text(path, at)
	if !ok || !l.mayHoldKinds(path, text) {
		return ok
	}
	for _, o := range resource.Objects(l.parse(path)) {
		if !l.isWanted(o) {
			continue
		}
		if len(l.resources) >= maxObjects {
			l.fail(at, tooLarge)
			break
		}
		if part := (Part{Object: o}); l.admits(l.resourceStep(o, at)) {
			l.record(part)
			l.list("resources", l.write(l.encode(o, l.mark(part))))
		}
	}
	return true
}

func (l level) resourceStep(o resource.Object, listed source.Span) step {
	// In a folder without a kustomization, the source may be told to ignore one of two files.
	if len(l.stack) == 0 || !slices.Contains(l.names[o.Kind], o.Name) {
		return step{at: listed}
	}
	return step{at: listed, message: "this adds a second " + o.Kind + " of the same name and namespace, which Kustomize refuses: list it under patches to change the first"}
}

// record notes a resource or generator of the copy.
func (t *tree) record(p Part) {
	t.resources, t.Used = append(t.resources, p), append(t.Used, p.Span(p.Node))
	t.names[p.Kind] = append(t.names[p.Kind], p.Name)
}

// mayHoldKinds spares the parse of most files, such as those with CRDs.
func (t *tree) mayHoldKinds(path string, text []byte) bool {
	isJSON := bytes.Contains(text, []byte(`"kind"`)) && bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
	return isJSON || len(t.sourceKinds) > 0 || t.builder.kinds.AppearIn(path, text)
}

func (t *tree) isWanted(o resource.Object) bool {
	isSource := t.sourceKinds[o.Kind] || (t.sourceKinds[""] && o.Kind != "List")
	return isSource || t.builder.kinds.Has(o)
}

// mayHave reports whether an object so far may have a name, which prefixes and suffixes may have made longer.
func (t *tree) mayHave(kind, name string) bool {
	return slices.ContainsFunc(t.names[kind], func(own string) bool { return strings.Contains(name, own) })
}
