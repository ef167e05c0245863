package deploy

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// isCopied reports whether a template of the enclosing chart reads the file itself, so that it is no layer:
//
//	{{ .Files.Get "agent-values.yaml" }}
//	{{ .Files.Get (printf "agent-values-%s.yaml" .Values.env) }}
func (f *Finder) isCopied(files source.Files, path string) bool {
	chart := enclosingChart(files, path)
	if chart == "" || path == ownValues(chart) {
		return false
	}
	name := filepath.ToSlash(strings.TrimPrefix(path, chart+string(filepath.Separator)))
	for template := range files.Walk(filepath.Join(chart, "templates")) {
		if slices.ContainsFunc(f.filesReadBy(files, template), func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			return true
		}
	}
	return false
}

// fileVersion identifies the content of a file.
type fileVersion struct {
	path    string
	version uint64
}

var (
	formatVerb = regexp.MustCompile(`%[svd]`)
	// anyFile matches a pattern such as *.yaml or %s/%s, which tells nothing about one file.
	anyFile = regexp.MustCompile(`^[*/._-]*(ya?ml|json)?$`)
)

// filesReadBy returns the patterns of the files that a template reads through .Files.
func (f *Finder) filesReadBy(files source.Files, template string) []string {
	return f.copiedFiles.GetOrCompute(fileVersion{template, version(files, template)}, func() (globs []string, size int) {
		text, _ := files.Read(template) // Loading the chart reports any failure.
		if !bytes.Contains(text, []byte("Files")) {
			return nil, 0
		}
		for _, argument := range tmplindex.Parse(text).Outline.FileArguments {
			if glob := formatVerb.ReplaceAllString(argument, "*"); !anyFile.MatchString(glob) && doublestar.ValidatePattern(glob) {
				globs, size = append(globs, glob), size+len(glob)
			}
		}
		return globs, size
	})
}
