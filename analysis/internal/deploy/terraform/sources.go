package terraform

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

func sourceOf(call *hclsyntax.Block) string {
	address, _ := constant(attribute(call.Body, "source"))
	return address
}

func isLocalSource(address string) bool {
	return strings.HasPrefix(address, ".") || filepath.IsAbs(address)
}

// locate returns the folder of a module's source that is local or that the user has mapped to one, or "".
func (l *loader) locate(from, address string) string {
	if isLocalSource(address) {
		return release.Resolve(from, address)
	}
	unpinned, _, _ := strings.Cut(address, "?")
	whole, subfolder := unpinned, ""
	if i := strings.LastIndex(unpinned, "//"); i > 0 && unpinned[i-1] != ':' {
		whole, subfolder = unpinned[:i], unpinned[i+len("//"):]
	}
	for _, exact := range []string{address, unpinned} {
		if dir := l.mapped(exact); dir != "" && (subfolder == "" || l.mapped(whole) == "") {
			return dir
		}
	}
	if dir := l.mapped(whole); dir != "" {
		return filepath.Join(dir, subfolder)
	}
	return ""
}

func (l *loader) mapped(remote string) string {
	if _, known := l.sources[remote]; !known && remote != "" {
		l.sources[remote], _ = l.reader.LocalSource(remote)
	}
	return l.sources[remote]
}

// readInstalled returns the folders of the remote modules that terraform init has fetched, by the key and source of their call.
func (l *loader) readInstalled() map[string]string {
	var manifest struct {
		Modules []struct{ Key, Source, Dir string }
	}
	if f, err := l.read(filepath.Join(l.rootDir, ".terraform", "modules", "modules.json")); err == nil {
		_ = json.Unmarshal(f.Bytes, &manifest) // A broken list has no modules.
	}
	dirs := map[string]string{}
	for _, m := range manifest.Modules {
		if m.Key != "" && !isLocalSource(m.Source) {
			dirs[m.Key] = release.Resolve(l.rootDir, m.Dir)
		}
	}
	return dirs
}

// folderOf returns the folder of the module that a call in s names, or "" if it is not at hand.
func (l *loader) folderOf(s *scope, call *hclsyntax.Block) string {
	if dir := l.locate(s.dir, sourceOf(call)); dir != "" {
		return dir
	}
	return l.installed()[joinNames(s.key, call.Labels[0])]
}

// calledModule returns the module that a call in s names, or nil if it is not at hand.
func (l *loader) calledModule(s *scope, call *hclsyntax.Block) *module {
	dir := l.folderOf(s, call)
	if dir == "" {
		return nil
	}
	l.callees[call] = l.module(dir)
	return l.callees[call]
}

// outline is what the text of a module says without being parsed. Most modules have nothing to do with Helm, and need no more.
type outline struct {
	// mentionsHelm reports a release, or a call of a module that may be remote and install a chart.
	mentionsHelm bool
	sources      []string // the folders that it may call
}

var sourceAttribute = lazyregexp.New(`source"?\s*[=:]\s*"([^"]*)"`)

// isAboutHelm reports whether text has a word that the source or an argument has if a module installs a chart.
func isAboutHelm(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "helm") || strings.Contains(text, "chart") || strings.Contains(text, "blueprints-addon")
}

func (l *loader) outline(dir string) *outline {
	if l.outlines[dir] == nil {
		l.outlines[dir] = &outline{}
		for _, path := range l.filesOf(dir) {
			if f, err := l.read(path); err == nil && takes(path, f.Bytes) {
				l.outlines[dir].mentionsHelm = l.outlines[dir].mentionsHelm || isAboutHelm(f.String())
				l.outlines[dir].sources = append(l.outlines[dir].sources, l.sourcesIn(f)...)
			}
		}
	}
	return l.outlines[dir]
}

// sourcesIn lists the folders that the text of a file names as a source, if only in a comment.
func (l *loader) sourcesIn(f *file) []string {
	var dirs []string
	for _, m := range sourceAttribute.FindAllSubmatch(f.Bytes, -1) {
		if dir := l.locate(filepath.Dir(f.File), string(m[1])); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (l *loader) outlinedSources(dir string) []string { return l.outline(dir).sources }

func (l *loader) parsedSources(dir string) []string {
	var dirs []string
	if m := l.module(dir); m != nil {
		for _, call := range m.calls {
			dirs = append(dirs, l.locate(dir, sourceOf(call)))
		}
	}
	return dirs
}

// reaches reports whether dir, or a folder that it leads to through sources, is a wanted one.
func (l *loader) reaches(dir string, sources func(dir string) []string, isWanted func(dir string) bool) bool {
	seen := map[string]bool{}
	var visit func(dir string) bool
	visit = func(dir string) bool {
		if dir == "" || seen[l.realDir(dir)] {
			return false
		}
		seen[l.realDir(dir)] = true
		return isWanted(dir) || slices.ContainsFunc(sources(dir), visit)
	}
	return visit(dir)
}

func (l *loader) realDir(dir string) string {
	if l.realDirs[dir] == "" {
		l.realDirs[dir] = l.reader.Files.Resolve(dir)
	}
	return l.realDirs[dir]
}

// closesCycle reports whether the module in dir calls, in any number of steps, the one in from.
func (l *loader) closesCycle(from, dir string) bool {
	isCaller := func(dir string) bool { return l.realDir(dir) == l.realDir(from) }
	return l.reaches(dir, l.outlinedSources, isCaller) && l.reaches(dir, l.parsedSources, isCaller)
}

func (l *loader) mentionsHelm(dir string) bool {
	return l.reaches(dir, l.outlinedSources, func(dir string) bool { return l.outline(dir).mentionsHelm })
}

// mayInstall reports whether a call in s may lead to a release.
func (l *loader) mayInstall(s *scope, call *hclsyntax.Block) bool {
	dir := l.folderOf(s, call)
	if dir == "" || len(l.filesOf(dir)) == 0 {
		return looksLikeHelm(call)
	}
	key := joinNames(s.key, call.Labels[0])
	for inner, installed := range l.installed() {
		if strings.HasPrefix(inner, key+".") && l.mentionsHelm(installed) {
			return true
		}
	}
	return l.mentionsHelm(dir)
}

// looksLikeHelm guesses whether a module that is not at hand installs a chart.
func looksLikeHelm(call *hclsyntax.Block) bool {
	for name := range call.Body.Attributes {
		if isAboutHelm(name) {
			return true
		}
	}
	return isAboutHelm(sourceOf(call))
}
