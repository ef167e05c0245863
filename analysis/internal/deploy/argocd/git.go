package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// git returns a row for each folder, or for each map in the files, that the generator matches in the work tree.
func (g generator) git(settings *values.Node) (rows []row) {
	url := g.doc.String(settings, "repoURL")
	repository := g.GitSource(url, g.doc.String(settings, "revision"))
	switch {
	case url == "":
		return g.unknown(cmp.Or(g.doc.WhyUnknown(tool.RawText(settings.Child("repoURL"))), tool.WrongShape))
	case !isAtHand(g.Reader, repository):
		return g.unknown(resource.OtherRepository)
	}
	root, items, find := g.RootOf(repository), tool.Items(settings, "directories"), g.folders
	isFolders := len(items) > 0
	if !isFolders {
		items, find = tool.Items(settings, "files"), g.files
	}
	matched := map[string]bool{} // false for what is excluded
	for _, item := range items {
		pattern, known := g.doc.Lookup(item, "path")
		if !known {
			return g.unknown(cmp.Or(g.doc.WhyUnknown(item.Child("path").Text), tool.WrongShape))
		}
		for _, name := range find(root, pattern) {
			isIncluded, seen := matched[name]
			matched[name] = (isIncluded || !seen) && !tool.IsTrue(item, "exclude")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(matched)) {
		switch file := filepath.Join(root, name); {
		case !matched[name] || len(rows) > maxRows:
		case scan.IsIgnored(g.Files, root, file):
		case isFolders:
			rows = append(rows, row{params: g.pathParams(settings, name, ""), label: name})
		default:
			rows = append(rows, g.fileRows(settings, file, name)...)
		}
	}
	if len(matched) == 0 && repository.Absence != tool.Fails {
		return g.unknown(resource.OtherRepository) // It may be another repository or revision after all.
	}
	return rows
}

// folders returns the paths from root that match a pattern. Argo CD passes over hidden folders.
func (g generator) folders(root, pattern string) (names []string) {
	for _, dir := range g.Glob(root, pattern) {
		name := relative(root, dir)
		if matches, _ := path.Match(pattern, name); matches && g.Files.IsDir(dir) && !strings.Contains("/"+name, "/.") {
			names = append(names, name)
		}
	}
	return names
}

func relative(root, file string) string {
	name, _ := filepath.Rel(root, file) // Both are absolute.
	return filepath.ToSlash(name)
}

// files returns the paths from root that match a pattern. As in "git ls-files", a star also matches slashes.
func (g generator) files(root, pattern string) (names []string) {
	pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	// With another character in the place of each slash, a star of path.Match crosses folders.
	flat := func(name string) string { return strings.ReplaceAll(name, "/", "\x00") }
	flatPattern := flat(pattern)
	var walk func(dir string)
	walk = func(dir string) {
		for _, e := range g.List(filepath.Join(root, dir)) {
			name := path.Join(dir, e.Name)
			if e.Type.IsDir() && e.Name != ".git" {
				walk(name)
			} else if matches, _ := path.Match(flatPattern, flat(name)); matches {
				names = append(names, name)
			}
		}
	}
	if wanted, isNarrowed := g.wantedFiles(); isNarrowed {
		for _, file := range wanted {
			if matches, _ := path.Match(flatPattern, flat(relative(root, file))); matches && g.Files.Exists(file) {
				names = append(names, relative(root, file))
			}
		}
		return names
	}
	if !tool.IsPattern(pattern) {
		for _, file := range g.Glob(root, pattern) {
			names = append(names, relative(root, file))
		}
		return names
	}
	walk(path.Dir(pattern[:strings.IndexAny(pattern, "*?[")] + "_"))
	return names
}

// fileRows returns the row of a file that is a map, or those of one that is a list of maps.
func (g generator) fileRows(settings *values.Node, file, name string) (rows []row) {
	layer := g.LoadInput(tool.ValuesFile{Path: file, At: g.doc.KeySpan(settings), Absence: tool.MayBeElsewhere, Layer: func(file string, text []byte) *release.Layer {
		doc := g.Parse(file, text, resource.Dialect)
		g.ReportSyntax(doc)
		if tool.Is(doc.Root(), values.Array) {
			return doc.Inline(doc.Root(), filepath.Base(file))
		}
		return doc.Layer(filepath.Base(file))
	}})
	data := rendered.FromLayer(layer)
	objects, isList := []*rendered.Data{data}, tool.Is(layer.Root, values.Array) && len(layer.Gaps) == 0
	if isList {
		objects = data.Items()
	}
	for i, object := range objects {
		r := row{params: rendered.Join(g.forSyntax(object), g.pathParams(settings, path.Dir(name), path.Base(name))), label: name, inputs: []string{file}}
		if isList {
			r.label = fmt.Sprintf("%s, element %d", name, i+1)
		}
		rows = append(rows, r)
	}
	return rows
}

// pathParams returns the parameters that describe a folder, and a file in it unless that is "".
func (g generator) pathParams(settings *values.Node, dir, file string) *rendered.Data {
	params := map[string]*rendered.Data{"basename": rendered.String(path.Base(dir)), "basenameNormalized": rendered.String(gotemplate.Normalize(path.Base(dir)))}
	if file != "" {
		params["filename"], params["filenameNormalized"] = rendered.String(file), rendered.String(gotemplate.Normalize(file))
	}
	var segments []*rendered.Data
	for segment := range strings.SplitSeq(dir, "/") {
		segments = append(segments, rendered.String(segment))
	}
	all := map[string]*rendered.Data{}
	if g.usesGoTemplates() {
		params["path"], params["segments"] = rendered.String(dir), rendered.List(segments)
		all["path"] = rendered.Map(params)
	} else {
		all["path"] = rendered.String(dir)
		for key, param := range params {
			all["path."+key] = param
		}
		for i, segment := range segments {
			all[fmt.Sprintf("path[%d]", i)] = segment
		}
	}
	if prefix := g.doc.String(settings, "pathParamPrefix"); prefix != "" {
		all = map[string]*rendered.Data{prefix: rendered.Map(all)}
	}
	return g.forSyntax(rendered.Map(all))
}
