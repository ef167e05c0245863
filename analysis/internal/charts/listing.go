package charts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/ignore"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

const valuesFile = "values.yaml"

// entry is a file of a chart's folder, described well enough to notice a change without reading it.
type entry struct {
	name    string // slash-separated, from the chart's folder
	version uint64
	// savedVersion differs from version where there is a buffer. It is zero if the file was never saved.
	savedVersion uint64
}

func newEntry(files source.Files, name, path string, info source.Info) entry {
	e := entry{name, info.Version, info.Version}
	if _, unsaved := files.Buffer(path); unsaved {
		saved, _ := files.Saved().Stat(path)
		e.savedVersion = saved.Version
	}
	return e
}

// listing is a folder or archive as it was at one time.
type listing struct {
	path string
	// allFiles says that the templates use .Files, so that more than the standard files are listed.
	allFiles bool

	isArchive  bool
	entries    []entry // without values.yaml; for an archive, one without a name
	defaults   entry   // values.yaml
	ignoreFile string
	err        error // why the listing is incomplete
}

// isStandard reports whether Helm gives the file a meaning of its own. The top
// values.yaml is left out: it changes as the user types, and is read separately.
func isStandard(name string) bool {
	folder, _, nested := strings.Cut(name, "/")
	if nested {
		return folder == "templates" || folder == "charts" || folder == "crds"
	}
	return slices.Contains(standardFiles, name)
}

var standardFiles = []string{
	"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", "values.schema.json", "values.schema.yaml", ignore.HelmIgnore,
}

// list finds the files that Helm would load from l.path now. What l itself has listed saves work.
func (l *listing) list(files source.Files, boundary source.Boundary) *listing {
	w := walker{listing: &listing{path: l.path, allFiles: l.allFiles}, files: files, boundary: boundary}
	w.err = w.start(l)
	return w.listing
}

type walker struct {
	*listing
	files    source.Files
	boundary source.Boundary
	rules    *ignore.Rules
	kept     map[string]bool // known not to be ignored; matching the rules costs as much as the rest
}

func (w *walker) start(earlier *listing) error {
	info, err := w.files.Stat(w.path)
	if err != nil {
		return errors.New("it does not exist")
	}
	if !info.Type.IsDir() {
		w.isArchive, w.entries = true, []entry{newEntry(w.files, "", w.path, info)}
		return nil
	}
	defaults := filepath.Join(w.path, valuesFile)
	if info, err := w.files.Stat(defaults); err == nil {
		w.defaults = newEntry(w.files, valuesFile, defaults, info)
	}
	if err := w.readIgnoreFile(); err != nil {
		return fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	if earlier.ignoreFile == w.ignoreFile {
		w.kept = make(map[string]bool, len(earlier.entries))
		for _, e := range earlier.entries {
			w.kept[e.name] = true
		}
	}
	return w.walk("", []string{w.files.Resolve(w.path)})
}

func (w *walker) readIgnoreFile() (err error) {
	file := filepath.Join(w.path, ignore.HelmIgnore)
	if text, err := w.files.Read(file); err == nil && w.boundary.Allows(w.files, file) {
		w.ignoreFile = string(text)
	}
	if w.rules, err = ignore.Parse(strings.NewReader(w.ignoreFile)); err == nil {
		w.rules.AddDefaults()
	}
	return err
}

// walk lists a folder. realPaths holds the paths without links of the folders around it, and last its own.
func (w *walker) walk(folder string, realPaths []string) error {
	found, err := w.files.ReadDir(filepath.Join(w.path, folder))
	if err != nil {
		return err
	}
	for _, item := range found {
		if err := w.visit(path.Join(folder, item.Name), item.Type&fs.ModeSymlink != 0, realPaths); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visit(name string, isLink bool, realPaths []string) error {
	required := isStandard(name) || isStandard(name+"/")
	if !required && !w.wantsOtherFile(name) {
		return nil
	}
	full := filepath.Join(w.path, name)
	info, err := w.files.Stat(full)
	if err != nil || w.ignores(name, info) {
		return nil //nolint:nilerr // a link to nothing is no file of the chart
	}
	switch {
	case isLink && !w.boundary.Allows(w.files, full):
		if required {
			return fmt.Errorf("%s links to a place outside the workspace", name)
		}
	case len(w.entries) > maxFiles:
		return fmt.Errorf("it has more than the limit of %d files", maxFiles)
	case info.Type.IsDir():
		realPath := filepath.Join(realPaths[len(realPaths)-1], path.Base(name))
		if isLink {
			realPath = w.files.Resolve(full)
		}
		if slices.Contains(realPaths, realPath) {
			return fmt.Errorf("%s links back to a folder that holds it", name)
		}
		return w.walk(name, append(realPaths, realPath))
	case info.Type.IsRegular() && (required || info.Size <= source.MaxFileSize):
		w.entries = append(w.entries, newEntry(w.files, name, full, info))
	}
	return nil
}

func (l *listing) wantsOtherFile(name string) bool {
	return l.allFiles && !slices.Contains([]string{valuesFile, ".git", ".terraform"}, name)
}

func (w *walker) ignores(name string, info source.Info) bool {
	return !w.kept[name] && w.rules.Ignore(name, fileKind{isDir: info.Type.IsDir()})
}

// fileKind is as much of a file's description as the rules of .helmignore ask for.
type fileKind struct {
	fs.FileInfo
	isDir bool
}

func (k fileKind) IsDir() bool { return k.isDir }

// read loads the listed archive or folder.
func (l *listing) read(files source.Files, b *budget, depth int) (*Bundle, error) {
	if l.err != nil {
		return nil, l.err
	}
	if l.isArchive {
		archive, err := files.ReadBytes(l.path, maxSize)
		if err != nil {
			return nil, err
		}
		return b.unpack(l.path, archive, depth)
	}
	contents := make(map[string][]byte, len(l.entries))
	if err := l.readInto(contents, files, b, isStandard); err != nil {
		return nil, err
	}
	return b.assemble(l.path, contents, depth)
}

// readInto reads the listed files that are wanted.
func (l *listing) readInto(contents map[string][]byte, files source.Files, b *budget, wanted func(name string) bool) error {
	for _, e := range l.entries {
		if !wanted(e.name) {
			continue
		}
		data, err := files.ReadBytes(filepath.Join(l.path, e.name), source.MaxFileSize)
		if err != nil {
			return err
		}
		if err := b.spend(len(data)); err != nil {
			return err
		}
		contents[e.name] = bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	return nil
}
