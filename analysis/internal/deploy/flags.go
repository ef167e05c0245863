package deploy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// flags is the release that the command line describes.
type flags struct {
	chart release.ChartRef
	files []string
	sets  []flagUses // in the order that Helm applies them
}

// flagUses holds all uses of --set or of --set-string. It is shown as a file with one use on each line.
type flagUses struct {
	name  string
	route release.Route
	uses  []string
}

func newFlags(files source.Files, dir string, o Options) (flags, error) {
	var f flags
	if o.Chart != "" {
		f.chart = release.ParseVersionedChart(files, dir, o.Chart)
		if f.chart.Path != "" && !files.Exists(f.chart.Path) {
			return f, fmt.Errorf("the chart %s was not found: name a folder, a .tgz, repo/name, a URL or oci://", o.Chart)
		}
	}
	for _, file := range o.Files {
		f.files = append(f.files, release.Resolve(dir, file))
	}
	f.sets = slices.DeleteFunc([]flagUses{{"--set", release.Set, o.Set}, {"--set-string", release.SetString, o.SetString}},
		func(s flagUses) bool { return len(s.uses) == 0 })
	return f, nil
}

// Virtual returns the text of a pseudo file such as "--set", which has one flag value on each line.
func (f *Finder) Virtual(name string) ([]byte, bool) {
	for _, s := range f.flags.sets {
		if s.name == name {
			return s.text(), true
		}
	}
	return nil, false
}

func (s flagUses) text() []byte { return []byte(strings.Join(s.uses, "\n") + "\n") }

func (f flags) hasChart() bool { return !f.chart.IsZero() }

// paths lists the files and pseudo files that the flags make layers of.
func (f flags) paths() []string {
	paths := slices.Clone(f.files)
	for _, s := range f.sets {
		paths = append(paths, s.name)
	}
	return paths
}

// load returns the layers of the -f files.
func (f flags) load(r *tool.Reader) []*release.Layer {
	var layers []*release.Layer
	for _, file := range f.files {
		layers = append(layers, r.Load(flagFile(file)))
	}
	return layers
}

// flagFile returns a values file of the command line, which reports a missing one itself.
func flagFile(path string) tool.ValuesFile {
	file := namedFile(path, source.Span{File: path})
	file.Absence = tool.MayBeElsewhere
	return file
}

// appendSets lays --set and --set-string over a release.
func (f flags) appendSets(r *tool.Reader, rel *release.Release) {
	var entries []setflag.Entry
	for _, s := range f.sets {
		text, uses := s.text(), s.uses
		// A buffer stands for the flags as a fix would leave them.
		if buffer, ok := r.Files.Buffer(s.name); ok && !bytes.Equal(buffer, text) {
			text, uses = buffer, strings.Split(string(buffer), "\n")
		}
		whole, at := embedded.Whole(s.name, text), 0
		for _, use := range uses {
			line := whole.Slice(source.Range{Start: at, End: at + len(use)})
			entries = append(entries, setflag.Flag(s.name, line, s.route)...)
			at += len(use) + 1
		}
	}
	setflag.Append(r, rel, entries, nil)
}
