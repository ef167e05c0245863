package charts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/ignore"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// entry is a file of a chart's folder, described well enough to notice a change without reading it.
type entry struct {
	name     string // slash-separated, from the chart's folder
	size     int64
	modified int64
}

// listing is a folder or archive as it was when a chart was read from it.
type listing struct {
	path    string
	entries []entry
	// everything reports that the templates use .Files, so that any file may matter.
	everything bool
	buffers    map[string][]byte
	ignoreFile string
}

// structural reports whether Helm gives the file a meaning of its own. The top
// values.yaml is left out: it changes as the user types, and is read apart.
func structural(name string) bool {
	folder, _, nested := strings.Cut(name, "/")
	if nested {
		return folder == "templates" || folder == "charts" || folder == "crds"
	}
	return slices.Contains([]string{"Chart.yaml", "requirements.yaml", "values.schema.json", "values.schema.yaml", ignore.HelmIgnore}, name)
}

// list finds the files that Helm would load from a folder. An earlier listing of it, if there is one, saves work.
func list(files source.Files, dir string, boundary source.Boundary, everything bool, earlier *listing) (*listing, error) {
	l := &listing{path: dir, everything: everything, buffers: buffersIn(files, dir)}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, errors.New("it does not exist")
	}
	if !info.IsDir() {
		l.entries = []entry{{"", info.Size(), info.ModTime().UnixNano()}}
		return l, nil
	}
	w := walker{listing: l, boundary: boundary, rules: ignore.Empty()}
	if text, err := files.Read(filepath.Join(dir, ignore.HelmIgnore)); err == nil && boundary.Allows(files, filepath.Join(dir, ignore.HelmIgnore)) {
		l.ignoreFile = string(text)
		if w.rules, err = ignore.Parse(bytes.NewReader(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
		}
	}
	w.rules.AddDefaults()
	if earlier != nil && earlier.ignoreFile == l.ignoreFile {
		w.kept = make(map[string]bool, len(earlier.entries))
		for _, e := range earlier.entries {
			w.kept[e.name] = true
		}
	}
	if err := w.walk("", []fs.FileInfo{info}); err != nil {
		return nil, err
	}
	return l, nil
}

func buffersIn(files source.Files, dir string) map[string][]byte {
	buffers := map[string][]byte{}
	for _, file := range files.Buffers() {
		if name, err := filepath.Rel(dir, file); err == nil && source.Under(dir, file) && structural(filepath.ToSlash(name)) {
			buffers[filepath.ToSlash(name)], _ = files.Buffer(file)
		}
	}
	return buffers
}

type walker struct {
	*listing
	boundary source.Boundary
	rules    *ignore.Rules
	kept     map[string]bool // known not to be ignored; matching the rules costs as much as the rest
}

func (w *walker) walk(folder string, ancestors []fs.FileInfo) error {
	found, err := os.ReadDir(filepath.Join(w.path, folder))
	if err != nil {
		return err
	}
	for _, item := range found {
		name := path.Join(folder, item.Name())
		needed := structural(name) || structural(name+"/")
		if !needed && (!w.everything || name == "values.yaml" || name == ".git" || name == ".terraform") {
			continue
		}
		full := filepath.Join(w.path, name)
		info, err := os.Stat(full)
		if err != nil || !w.kept[name] && w.rules.Ignore(name, info) {
			continue
		}
		if item.Type()&fs.ModeSymlink != 0 && !w.boundary.Allows(source.Files{}, full) {
			if needed {
				return fmt.Errorf("%s links to a place outside the workspace", name)
			}
			continue
		}
		switch {
		case len(w.entries) > maxFiles:
			return fmt.Errorf("it has more than the limit of %d files", maxFiles)
		case info.Mode().IsRegular() && (needed || info.Size() <= source.MaxFileSize):
			w.entries = append(w.entries, entry{name, info.Size(), info.ModTime().UnixNano()})
		case !info.IsDir():
		case slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			return fmt.Errorf("%s links back to a folder that holds it", name)
		default:
			if err := w.walk(name, append(ancestors, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

// same reports whether two listings agree on the files for which matters is true.
func (l *listing) same(other *listing, matters func(name string) bool) bool {
	relevant := func(entries []entry) []entry {
		return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !matters(e.name) })
	}
	return slices.Equal(relevant(l.entries), relevant(other.entries))
}

// read loads the listed files.
func (l *listing) read(b *budget, depth int) (*Bundle, error) {
	if len(l.entries) == 1 && l.entries[0].name == "" {
		if l.entries[0].size > maxSize {
			return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxSize>>20)
		}
		archive, err := os.ReadFile(l.path)
		if err != nil {
			return nil, err
		}
		return b.unpack(l.path, archive, depth)
	}
	files := make(map[string][]byte, len(l.entries))
	for _, e := range l.entries {
		data, err := source.Files{}.ReadBytes(filepath.Join(l.path, e.name), source.MaxFileSize)
		if err == nil {
			err = b.spend(len(data))
		}
		if err != nil {
			return nil, err
		}
		files[e.name] = withoutBOM(data)
	}
	for name, text := range l.buffers {
		files[name] = withoutBOM(text)
	}
	return b.assemble(l.path, files, depth)
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }
