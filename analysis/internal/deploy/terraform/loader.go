package terraform

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// configuration is the files and modules that a plan was made from. It is immutable once the plan is made.
type configuration struct {
	rootDir string
	files   map[string]*file
	modules map[string]*module           // by folder
	callees map[*hclsyntax.Block]*module // of the calls that were followed
}

func (c *configuration) fileOf(n hclsyntax.Node) *file { return c.files[n.Range().Filename] }

func (c *configuration) source(n hclsyntax.Node) string {
	return string(n.Range().SliceBytes(c.fileOf(n).Bytes))
}

// dependencies is all that was looked at while a plan was made.
type dependencies struct {
	boundary source.Boundary
	versions map[string]uint64 // of files and folders, and zero for those that are missing
	// ownVersions has the files that only the values of releases are read from. Each matters only to the releases
	// that have it as an input, so that checking one release takes no longer for all the files of the others.
	ownVersions map[string]uint64
	sources     map[string]string // the folder of each remote module, or ""
}

// holdFor reports whether the inputs of a release are unchanged, given that [dependencies.stillHold].
func (d dependencies) holdFor(r *tool.Reader, inputs []string) bool {
	return !slices.ContainsFunc(inputs, func(path string) bool {
		version, isOwn := d.ownVersions[path]
		return isOwn && versionOf(r.Files, path) != version
	})
}

// stillHold reports whether the reader would find the same releases.
func (d dependencies) stillHold(r *tool.Reader) bool {
	for path, version := range d.versions {
		if versionOf(r.Files, path) != version {
			return false
		}
	}
	for remote, was := range d.sources {
		if dir, _ := r.LocalSource(remote); dir != was {
			return false
		}
	}
	// A new file that was never saved leaves the version of its folder as it is.
	isNew := func(path string) bool {
		if _, isKnown := d.versions[path]; isKnown || d.versions[filepath.Dir(path)] == 0 {
			return false
		}
		return (isConfiguration(path) || isVarFile(path)) && !r.Files.Saved().Exists(path)
	}
	return slices.Equal(d.boundary, r.Boundary) && !slices.ContainsFunc(r.Files.Buffers(), isNew)
}

func versionOf(files source.Files, path string) uint64 {
	info, _ := files.Stat(path) // What is missing has no version.
	return info.Version
}

// loader reads the files of a configuration, each once.
type loader struct {
	*configuration
	dependencies
	reader *tool.Reader

	listings  map[string][]source.Entry
	outlines  map[string]*outline // by folder
	realDirs  map[string]string
	installed func() map[string]string
}

func newLoader(r *tool.Reader) *loader {
	l := &loader{
		configuration: &configuration{rootDir: r.Dir(), files: map[string]*file{}, modules: map[string]*module{}, callees: map[*hclsyntax.Block]*module{}},
		dependencies:  dependencies{boundary: r.Boundary, versions: map[string]uint64{}, ownVersions: map[string]uint64{}, sources: map[string]string{}},
		reader:        r, listings: map[string][]source.Entry{}, outlines: map[string]*outline{}, realDirs: map[string]string{},
	}
	l.installed = sync.OnceValue(l.readInstalled)
	return l
}

func (l *loader) dependOn(path string) {
	if _, known := l.versions[path]; !known {
		l.versions[path] = versionOf(l.reader.Files, path)
	}
}

func (l *loader) allows(path string) bool { return l.reader.Boundary.Allows(l.reader.Files, path) }

// list returns what a folder holds. One that cannot be listed, or lies outside the workspace, counts as empty.
func (l *loader) list(dir string) []source.Entry {
	entries, listed := l.listings[dir]
	if !listed && l.allows(dir) {
		l.dependOn(dir)
		entries, _ = l.reader.Files.ReadDir(dir)
	}
	l.listings[dir] = entries
	return entries
}

// read returns a file as text.
func (l *loader) read(path string) (*file, error) {
	if f := l.files[path]; f != nil {
		return f, nil
	}
	l.dependOn(path)
	text, err := l.reader.Read(path)
	if same := l.reader.SameFile; err == nil && same != nil && slices.Contains(same.Names, path) {
		text, err = l.reader.Files.Read(same.Path) // This name may have unsaved text.
	}
	if err != nil {
		return nil, err
	}
	l.files[path] = &file{Text: embedded.Whole(path, text)}
	return l.files[path], nil
}

// parse returns a file of configuration or variables. It is empty if it cannot be read.
func (l *loader) parse(path string) *file {
	f, err := l.read(path)
	if err != nil {
		return &file{Text: embedded.Whole(path, nil), body: &hclsyntax.Body{}, whyUnread: unreadFile}
	}
	if f.body == nil {
		l.files[path] = parseFile(l.reader.Parses, path, f.Bytes)
	}
	return l.files[path]
}
