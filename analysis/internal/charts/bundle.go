package charts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
)

// Limits on a chart with all its subcharts, after unpacking. The size is Helm's own limit for one archive.
const (
	maxSize  = 100 << 20
	maxFiles = 20_000
	maxDepth = 12
)

// archiveMark separates an archive's path from the name of a member.
const archiveMark = "!/"

// Bundle is a chart's files with its subcharts unpacked: plain data that can be sent to a worker.
type Bundle struct {
	Origin    string // the folder, or "x.tgz!/name"
	Files     map[string][]byte
	Subcharts []*Bundle
}

// PathOf returns where the named file is: on disk, or as a member of an archive.
func (b *Bundle) PathOf(name string) string {
	if strings.Contains(b.Origin, archiveMark) {
		return b.Origin + "/" + name
	}
	return filepath.Join(b.Origin, filepath.FromSlash(name))
}

// Load gives the bundle to Helm's loader. Subcharts keep their order.
func (b *Bundle) Load() (*chart.Chart, error) {
	c, err := b.loadOwn(slices.Sorted(maps.Keys(b.Files)))
	if err != nil {
		return nil, err
	}
	for _, sub := range b.Subcharts {
		loaded, err := sub.Load()
		if err != nil {
			return nil, fmt.Errorf("subchart %s: %w", path.Base(filepath.ToSlash(sub.Origin)), err)
		}
		c.AddDependency(loaded)
	}
	return c, nil
}

func (b *Bundle) loadOwn(names []string) (*chart.Chart, error) {
	var files []*loader.BufferedFile
	for _, name := range names {
		if data, ok := b.Files[name]; ok {
			files = append(files, &loader.BufferedFile{Name: name, Data: data})
		}
	}
	return loader.LoadFiles(files)
}

func (b *Bundle) metadata() (*chart.Metadata, error) {
	c, err := b.loadOwn([]string{"Chart.yaml", "requirements.yaml"})
	return c.Metadata, err
}

// Size returns the bytes of all files.
func (b *Bundle) Size() (size int) {
	b.Walk(func(b *Bundle) {
		for _, data := range b.Files {
			size += len(data)
		}
	})
	return size
}

// ForRendering returns the bundle without the files that no render can see, which may be megabytes of CRDs.
func (b *Bundle) ForRendering() *Bundle {
	readsFiles := mentions(b, ".Files")
	return b.filtered(func(owner *Bundle, name string) bool {
		if strings.HasPrefix(name, "crds/") {
			return readsFiles && (mentions(owner, "crds/") || mentions(owner, `Glob "*`))
		}
		return !strings.HasPrefix(name, "values.schema.") && (readsFiles || structural(name) || name == "values.yaml") || readsFiles && mentions(owner, name)
	})
}

func (b *Bundle) filtered(keep func(owner *Bundle, name string) bool) *Bundle {
	kept := &Bundle{Origin: b.Origin, Files: maps.Clone(b.Files)}
	maps.DeleteFunc(kept.Files, func(name string, _ []byte) bool { return !keep(b, name) })
	for _, sub := range b.Subcharts {
		kept.Subcharts = append(kept.Subcharts, sub.filtered(keep))
	}
	return kept
}

// Walk calls visit for b and every subchart below it.
func (b *Bundle) Walk(visit func(*Bundle)) {
	visit(b)
	for _, sub := range b.Subcharts {
		sub.Walk(visit)
	}
}

// budget counts what one chart has used of the limits.
type budget struct{ size, files int }

func (b *budget) spend(size int) error {
	b.size += size
	b.files++
	switch {
	case b.size > maxSize:
		return fmt.Errorf("it unpacks to more than the limit of %d MiB", maxSize>>20)
	case b.files > maxFiles:
		return fmt.Errorf("it has more than the limit of %d files", maxFiles)
	}
	return nil
}

var errTooDeep = errors.New("its subcharts nest too deeply")

// assemble sorts a flat list of files into a chart and its subcharts.
func (b *budget) assemble(origin string, files map[string][]byte, depth int) (*Bundle, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	bundle := &Bundle{Origin: origin, Files: map[string][]byte{}}
	below := map[string]map[string][]byte{}
	for name, data := range files {
		rest, inCharts := strings.CutPrefix(name, "charts/")
		if !inCharts {
			bundle.Files[name] = data
			continue
		}
		sub, member, inFolder := strings.Cut(rest, "/")
		if strings.IndexAny(sub, "_.") == 0 || !inFolder && path.Ext(sub) != ".tgz" {
			continue
		}
		if below[sub] == nil {
			below[sub] = map[string][]byte{}
		}
		below[sub][member] = data
	}
	for _, name := range slices.Sorted(maps.Keys(below)) {
		var (
			sub *Bundle
			err error
		)
		if archive, packed := below[name][""]; packed {
			sub, err = b.unpack(bundle.PathOf("charts/"+name), archive, depth+1)
		} else {
			sub, err = b.assemble(bundle.PathOf("charts/"+name), below[name], depth+1)
		}
		if err != nil {
			return nil, fmt.Errorf("charts/%s: %w", name, err)
		}
		bundle.Subcharts = append(bundle.Subcharts, sub)
	}
	return bundle, nil
}

func (b *budget) unpack(archivePath string, archive []byte, depth int) (*Bundle, error) {
	members, err := loader.LoadArchiveFiles(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := make(map[string][]byte, len(members))
	for _, member := range members {
		if err := b.spend(len(member.Data)); err != nil {
			return nil, err
		}
		// The loader's buffers are up to twice as large as their content.
		files[member.Name] = bytes.Clone(member.Data)
	}
	return b.assemble(archivePath+archiveMark+cmp.Or(Peek(files["Chart.yaml"]).Name, "chart"), files, depth)
}
