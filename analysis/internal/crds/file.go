package crds

import (
	"bytes"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A file is what is remembered of a manifest, a template or an archive: the names of its CRDs, without their megabytes.
type file struct {
	path    string
	version uint64
	chart   string // the name of an archive's chart
	entries []entry
}

type entry struct {
	kube.Names
	// switches are the values that a template prints the CRD under.
	switches []values.Path
	// leftOut reports that the chart in an archive does not install the CRD by default.
	leftOut bool
}

// found is an entry with its CRD.
type found struct {
	entry
	crd *kube.CRD
}

func (f *file) defines(kind kube.Kind) bool {
	return slices.ContainsFunc(f.entries, func(e entry) bool { return e.Defines(kind) })
}

func (f *file) hasGroup(group string) bool {
	return slices.ContainsFunc(f.entries, func(e entry) bool { return e.Group == group })
}

// index returns those of the files that hold CRDs, in order. It reads only the ones that have changed.
func (f *Finder) index(files source.Files, paths []string) []*file {
	indexed := make([]*file, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		info, _ := files.Stat(path) // a file that is gone has no CRDs
		if known, ok := f.files.Load(path); ok && known.(*file).version == info.Version {
			indexed[i] = known.(*file)
			continue
		}
		group.Go(func() error {
			chart, all := read(files, path)
			indexed[i] = &file{path: path, version: info.Version, chart: chart}
			for _, one := range all {
				indexed[i].entries = append(indexed[i].entries, one.entry)
			}
			f.files.Store(path, indexed[i])
			return nil
		})
	}
	_ = group.Wait() // no read fails
	return slices.DeleteFunc(indexed, func(f *file) bool { return len(f.entries) == 0 })
}

type loadKey struct {
	path    string
	version uint64
	origin  kube.Origin
}

// load returns the CRDs of a file as it is now, unsaved edits included.
func (f *Finder) load(files source.Files, path string, origin kube.Origin) []*kube.CRD {
	info, err := files.Stat(path)
	if err != nil {
		return nil
	}
	return f.loaded.GetOrCompute(loadKey{path, info.Version, origin}, func() (crds []*kube.CRD, size int) {
		_, all := read(files, path)
		for _, one := range all {
			one.crd.Origin = origin
			crds, size = append(crds, one.crd), size+one.crd.Size()
		}
		if _, unsaved := files.Buffer(path); unsaved {
			return crds, size
		}
		return keptIn(f.disk, crds), size
	})
}

// read finds the CRDs in a file. Of an archive, it also returns the chart's name.
func read(files source.Files, path string) (chart string, all []found) {
	if !isArchive(path) {
		text, _ := files.Read(path) // what cannot be read has none
		return "", inText(text, path, strings.Contains(filepath.ToSlash(path), "/templates/"))
	}
	bundle, err := charts.Unpack(files, path)
	if err != nil {
		return "", nil
	}
	return nameOf(bundle), inBundle(bundle)
}

// isArchive is also true of a chart in Helm 4's cache.
func isArchive(path string) bool {
	return filepath.Ext(path) == ".tgz" || filepath.Ext(path) == ".chart"
}

func isManifest(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path))
}

func nameOf(b *charts.Bundle) string { return charts.Peek(b.Files["Chart.yaml"]).Name }

// inBundle finds the CRDs in any file of a chart and its subcharts, since a template may print any through .Files.
func inBundle(b *charts.Bundle) (all []found) {
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		isTemplate := strings.HasPrefix(name, "templates/")
		if !isTemplate && !isManifest(name) {
			continue
		}
		inFile := inText(b.Files[name], b.PathOf(name), isTemplate)
		leftOut := len(inFile) > 0 && (isSample(name) || b.SwitchesOff(inFile[0].switches...))
		all = appendFound(all, inFile, leftOut)
	}
	for _, sub := range b.Subcharts {
		inSubchart := inBundle(sub)
		all = appendFound(all, inSubchart, len(inSubchart) > 0 && b.LeavesOut(nameOf(sub)))
	}
	return all
}

func appendFound(all, more []found, leftOut bool) []found {
	for _, one := range more {
		one.leftOut, one.switches = one.leftOut || leftOut, nil
		all = append(all, one)
	}
	return all
}

// inText reads a file that is not known to be a template both ways, as it may reach tpl, or just describe braces.
func inText(text []byte, path string, isTemplate bool) (all []found) {
	if !bytes.Contains(text, []byte("CustomResourceDefinition")) {
		return nil
	}
	var (
		crds     []*kube.CRD
		switches []values.Path
	)
	hasActions := bytes.Contains(text, []byte("{{"))
	if !isTemplate || !hasActions {
		crds = kube.ScanCRDs(text, path)
	}
	if hasActions {
		static := tmplindex.ReadCRDs(text, kube.Varies)
		if stripped := kube.ScanTemplatedCRDs(static.Text, path); len(stripped) > len(crds) {
			crds, switches = stripped, static.Switches
		}
	}
	for _, crd := range crds {
		all = append(all, found{entry{Names: crd.Names, switches: switches}, crd})
	}
	return all
}

// isSample reports whether a slash-separated path lies in a folder whose manifests no cluster gets.
func isSample(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(folder string) bool {
		return slices.Contains([]string{"ci", "docs", "example", "examples", "fixtures", "test", "testdata", "tests"}, folder)
	})
}
