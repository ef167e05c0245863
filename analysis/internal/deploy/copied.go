package deploy

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/internal/lazyregexp"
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
	return slices.ContainsFunc(f.filesReadIn(files, filepath.Join(chart, "templates")), func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// filesReadIn returns the patterns of the files that the templates in a folder read.
// Every keystroke asks, so the saved templates are looked at only once after each scan.
func (f *Finder) filesReadIn(files source.Files, dir string) (globs []string) {
	isSaved := !slices.ContainsFunc(files.Buffers(), func(path string) bool { return source.Under(dir, path) })
	if known, ok := f.copiedByFolder.Load(dir); ok && isSaved {
		return known.([]string)
	}
	for template := range files.Walk(dir) {
		globs = append(globs, f.filesReadBy(files, template)...)
	}
	if isSaved {
		f.copiedByFolder.Store(dir, globs)
	}
	return globs
}

var (
	formatVerb = lazyregexp.New(`%[svd]`)
	// anyFile matches a pattern such as *.yaml or %s/%s, which tells nothing about one file.
	anyFile = lazyregexp.New(`^[*/._-]*(ya?ml|json)?$`)
)

// filePatterns match the files that a template reads through .Files.
type filePatterns []string

func (f *Finder) filesReadBy(files source.Files, template string) filePatterns {
	text, _ := files.Read(template) // Loading the chart reports any failure.
	if !bytes.Contains(text, []byte("Files")) {
		return nil
	}
	return *tool.Parsed(f.parses, template, text, func(*filePatterns) *filePatterns {
		var globs filePatterns
		for _, argument := range tmplindex.Parse(text).Outline.FileArguments {
			if glob := formatVerb.ReplaceAllString(argument, "*"); !anyFile.MatchString(glob) && doublestar.ValidatePattern(glob) {
				globs = append(globs, glob)
			}
		}
		return &globs
	})
}
