package helmfile

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// layers returns the layers of a list of files and inline maps.
func (e *entry) layers(key string) (layers []*release.Layer) {
	label := e.label(key)
	for _, list := range e.all(key) {
		if !tool.Is(list.Node, values.Array) {
			layers = append(layers, release.UnreadLayer(list.span(), label, cmp.Or(list.doc.WhyUnknown(list.Text), tool.WrongShape)))
		}
		for _, item := range list.items() {
			switch name := e.fileName(item); {
			case name != "":
				layers = append(layers, e.listedFile(name, item.span(), label))
			case key == "valuesTemplate":
				layers = append(layers, item.renderedIn(e.own).doc.Map(item.Node, label))
			default:
				layers = append(layers, item.doc.Map(item.Node, label))
			}
		}
	}
	return layers
}

// fileName returns the path in an item of values, with a hole for each unknown part. It is "" for an inline map.
func (e *entry) fileName(item node) string {
	name := item.renderedIn(e.own).path()
	if name == "" || isRemote(name) {
		return name
	}
	return e.setting("valuesPathPrefix").path() + name
}

func (e *entry) listedFile(name string, at source.Span, label string) *release.Layer {
	if isRemote(name) {
		return release.UnreadLayer(at, label, tool.RemoteFile)
	}
	file := tool.ValuesFile{Path: release.Resolve(e.dir, name), At: at, Absence: e.absence()}
	if tool.IsPattern(name) && !embedded.HasHole(name) {
		// helmfile takes a pattern only if it matches one file.
		if matches := e.Glob(e.dir, name); len(matches) > 1 {
			return release.UnreadLayer(at, label, tool.FilePattern)
		} else if len(matches) == 1 {
			file.Path = matches[0]
		}
	}
	if skipsMissingFiles(e.setting("missingFileHandler").or(e.field("missingFileHandler"))) {
		file.Absence = tool.Skipped
	}
	file.Layer = func(path string, text []byte) *release.Layer {
		return valuesFile(e.Reader, at, path, text, helmDialect, func() rendered.Scope {
			scope := e.scope(filepath.Dir(path), e.templateData(e.finalFields()))
			scope.Branch = e.valuesBranch
			return scope
		})
	}
	if e.LinksOnly() && e.readsFiles(file.Path) {
		return e.LoadInput(file)
	}
	return e.Load(file)
}

// readsFiles reports whether a values file is a template that reads other files, so that it takes a render to tell the links.
func (e *entry) readsFiles(path string) bool {
	if filepath.Ext(path) != templateExtension {
		return false
	}
	text, _ := e.Read(path) // Loading the file reports any failure.
	callsReadFile := func(template string) bool { return strings.Contains(template, "readFile") }
	return slices.ContainsFunc(e.helpersIn(filepath.Dir(path)), callsReadFile) || callsReadFile(string(text))
}

// valuesFile returns the layer of a file that is listed at a place. scope is called if it is a template.
func valuesFile(r *tool.Reader, at source.Span, path string, text []byte, dialect tool.Dialect, scope func() rendered.Scope) *release.Layer {
	name := filepath.Base(path)
	if filepath.Ext(path) != templateExtension {
		reportUnrendered(r, at, path, text)
		return r.Parse(path, text, dialect.NarrowedTo(text)).Layer(name)
	}
	doc := scope().Part(path, text, source.Range{End: len(text)}, dialect)
	doc.ReportBroken(r)
	return doc.Layer(name)
}

// helmfileAction matches an action outside a comment that only helmfile could work out. A chart's tpl has none of these names.
var helmfileAction = lazyregexp.New(`(?m)^[^#\n]*?(\{\{[^}\n]*(?:[ ({$]\.(?:Environment\.(?:Name|Values)|StateValues)|\b(?:requiredEnv|fetchSecretValue))\b[^}\n]*\}\})`)

func reportUnrendered(r *tool.Reader, listed source.Span, path string, text []byte) {
	if r.LinksOnly() || !bytes.Contains(text, []byte("{{")) {
		return
	}
	m := helmfileAction.FindSubmatchIndex(text)
	if m == nil {
		return
	}
	found := finding.Finding{
		Code: finding.UnrenderedTemplate, Severity: finding.Warning, Span: listed,
		Message: fmt.Sprintf("helmfile does not render %s, so its {{ }} stay as they are: its name must end in %s", filepath.Base(path), templateExtension),
		Related: []finding.Related{{Span: source.Span{File: path, Range: source.Range{Start: m[2], End: m[3]}}, Message: "this action is meant for helmfile"}},
	}
	// No fix renames a file, but one of the right name may be there.
	state, _ := r.Read(listed.File) // Without the text there is no fix.
	if listed.End <= len(state) && r.Files.Exists(path+templateExtension) {
		if name := bytes.TrimRight(state[:listed.End], `"'`); bytes.HasSuffix(name, []byte(filepath.Ext(path))) {
			edits := source.Edits{listed.File: {embedded.Insert(len(name), templateExtension)}}
			found.Suggestions = []finding.Suggestion{{Title: "List the " + templateExtension + " file", Edits: edits}}
		}
	}
	r.Report(found)
}
