package deploy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// setFlags are --set and its kin, in the order that Helm applies them.
type setFlags []flagUses

// flagUses holds all uses of one flag. It is shown as a file with one use on each line.
type flagUses struct {
	name string
	uses []string
	// entries splits one use. It is nil for --set-json, of which a use may be no entry at all.
	entries func(label string, use *embedded.Text) []setflag.Entry
}

func newSetFlags(files source.Files, dir string, o Options) (setFlags, error) {
	contents, err := readSetFiles(files, dir, o.SetFile)
	if err != nil {
		return nil, err
	}
	read := func(path string) (string, bool) {
		text, ok := contents[path]
		return text, ok
	}
	var jsonUses []string
	for _, use := range o.SetJSON {
		jsonUses = append(jsonUses, setflag.JSONOnOneLine(use))
	}
	by := func(route release.Route) func(string, *embedded.Text) []setflag.Entry {
		return func(label string, use *embedded.Text) []setflag.Entry { return setflag.Flag(label, use, route) }
	}
	return slices.DeleteFunc(setFlags{
		{"--set-json", jsonUses, nil},
		{"--set", o.Set, by(release.Set)},
		{"--set-string", o.SetString, by(release.SetString)},
		{"--set-file", o.SetFile, func(label string, use *embedded.Text) []setflag.Entry { return setflag.FileFlag(label, use, read) }},
		{"--set-literal", o.SetLiteral, setflag.LiteralFlag},
	}, func(s flagUses) bool { return len(s.uses) == 0 }), nil
}

// readSetFiles returns the bytes of each file that --set-file names, by the path as it is written.
// It leaves out a URL, standard input and a pipe, whose values are then unknown.
func readSetFiles(files source.Files, dir string, uses []string) (map[string]string, error) {
	contents := map[string]string{}
	for _, use := range uses {
		for _, name := range setflag.FilesOf(use) {
			path := release.Resolve(dir, name)
			info, err := files.Stat(path)
			isStream := name == "-" || (err == nil && !info.Type.IsRegular() && !info.Type.IsDir())
			if isStream || strings.Contains(name, "://") {
				continue
			}
			data, err := files.ReadBytes(path, source.MaxFileSize)
			key, _, _ := strings.Cut(use, "=")
			if errors.Is(err, fs.ErrNotExist) {
				// The path is not shown, as it may be a secret that was meant for another flag.
				return nil, fmt.Errorf("--set-file %s=... names a file that does not exist", key)
			} else if err != nil {
				return nil, fmt.Errorf("cannot read the file of --set-file %s=...: %w", key, err)
			}
			contents[name] = string(data)
		}
	}
	return contents, nil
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

// texts returns each use as a part of the pseudo file. A buffer stands for the flags as a fix would leave them.
func (s flagUses) texts(files source.Files) (texts []*embedded.Text) {
	text, isFixed := files.Buffer(s.name)
	if !isFixed {
		text = s.text()
	}
	whole, lines, at := embedded.Whole(s.name, text), bytes.SplitAfter(text, []byte("\n")), 0
	for _, use := range s.uses {
		count := min(1+strings.Count(use, "\n"), len(lines))
		own := bytes.Join(lines[:count], nil)
		texts = append(texts, whole.Slice(source.Range{Start: at, End: at + len(bytes.TrimSuffix(own, []byte("\n")))}))
		lines, at = lines[count:], at+len(own)
	}
	return texts
}

// appendTo adds the layers of the flags to a release.
func (flags setFlags) appendTo(r *tool.Reader, rel *release.Release) {
	var entries []setflag.Entry
	for _, s := range flags {
		for _, use := range s.texts(r.Files) {
			if s.entries == nil {
				setflag.AppendJSON(r, rel, s.name, use)
			} else {
				entries = append(entries, s.entries(s.name, use)...)
			}
		}
	}
	setflag.Append(r, rel, entries, nil)
}
