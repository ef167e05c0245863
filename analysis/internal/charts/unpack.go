package charts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
)

// Limits on a chart with all its subcharts, after unpacking. The size is Helm's own limit for one archive.
const (
	maxSize  = 100 << 20
	maxFiles = 20_000
	maxDepth = 12
)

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
		isHidden := strings.IndexAny(sub, "_.") == 0
		isChart := inFolder || path.Ext(sub) == ".tgz"
		if isHidden || !isChart {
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
		return nil, &FileError{Path: archivePath, Reason: err.Error()}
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
