// Package helmfile reads the releases of helmfile's state files.
package helmfile

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

const templateExtension = ".gotmpl"

var (
	// secretReference matches what helmfile looks up in a secret store.
	secretReference = regexp.MustCompile(`(secret)?ref\+\w+://[^\s"']*`)
	dialect         = tool.Dialect{Placeholder: secretReference, Templated: true, YAML12: true}
	chartLine       = regexp.MustCompile(`(?m)^[ -]+chart: *[^\s#]`)
)

// Tool is helmfile. A chart may have a value named "releases", so its files resemble values.
var Tool = tool.Tool{
	Name: "helmfile", FileNames: []string{"*.yaml", "*.yml", "*" + templateExtension},
	Takes: mayBeState, Read: read, ResemblesValues: true,
}

// mayBeState reports whether a file may be a state file. One that another includes can have any name.
func mayBeState(path string, text []byte) bool {
	name := strings.TrimSuffix(filepath.Base(path), templateExtension)
	isYAML := filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml"
	if !isYAML || strings.HasPrefix(name, "helmwave") { // helmwave's files look alike, and mean something else.
		return false
	}
	hasReleases := bytes.HasPrefix(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("releases:")) || bytes.Contains(text, []byte("\nreleases:"))
	return hasReleases && (strings.Contains(path, "helmfile") || chartLine.Match(text))
}

// state is a state file.
type state struct {
	*tool.Reader
	doc   *tool.Doc
	bases []*tool.Doc
}

func read(r *tool.Reader, text []byte) {
	s := state{Reader: r, doc: parse(r, r.Path, text)}
	r.ReportSyntax(s.doc)
	for _, base := range s.all("bases") {
		path := release.Resolve(r.Dir(), s.doc.String(base))
		if text, err := r.Read(path); err == nil && !r.LinksOnly() {
			s.bases = append(s.bases, parse(r, path, text))
		}
	}
	for _, n := range s.all("releases") {
		if n.Child("chart") != nil || n.Child("inherit") != nil {
			r.Declare(entry{s, n}.read)
		}
	}
}

func parse(r *tool.Reader, path string, text []byte) *tool.Doc {
	if filepath.Ext(path) != templateExtension {
		return r.Parse(path, text, dialect)
	}
	return tool.Parsed(r.Parses, path, text, func(*tool.Doc) *tool.Doc {
		return tool.ParseDoc(embedded.Whole(path, text).GoTemplate(), dialect)
	})
}

// all returns the children of a top-level key, from every document of the given bases and then of the file.
func (s state) all(key string, bases ...*tool.Doc) []*values.Node {
	var children []*values.Node
	for _, doc := range append(slices.Clip(bases), s.doc) {
		for _, d := range doc.YAML.Documents {
			if n := d.Root.Child(key); n != nil {
				children = append(children, n.Children...)
			}
		}
	}
	return children
}

// entry is an item of releases.
type entry struct {
	state
	node *values.Node
}

// unfollowedKeys may set values, or change the manifests, in ways that are not followed.
var unfollowedKeys = []string{"inherit", "valuesTemplate", "setTemplate", "env", "reuseValues", "jsonPatches", "strategicMergePatches", "transformers", "postRenderer"}

func (e entry) read() {
	rel := &release.Release{
		Name: e.doc.String(e.node, "name"), Namespace: e.doc.String(e.setting("namespace")),
		KubeVersion: cmp.Or(e.doc.String(e.setting("kubeVersion")), e.doc.String(e.doc.Root(), "kubeVersion")),
		SkipSchema:  tool.IsTrue(e.setting("skipSchemaValidation")) || slices.ContainsFunc(e.all("helmDefaults", e.bases...), skipsSchema),
		UnseenPeers: e.doc.Text.Branches,
		ID:          release.ID{Declared: e.doc.Span(cmp.Or(e.node.Child("chart"), e.node.Child("name"), e.node))},
	}
	if !e.LinksOnly() { // The links do not depend on the chart, and finding it takes a look at the files.
		rel.Chart = e.Chart(e.chart(), rel.ID.Declared)
	}
	if e.doc.HasTemplatedLines(e.node) || e.doc.YAML.Err != nil || slices.ContainsFunc(unfollowedKeys, func(key string) bool { return e.node.Child(key) != nil }) {
		rel.Layers = append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, e.Label("other values")))
	}
	rel.Layers = append(rel.Layers, e.layers("values")...)
	secrets := e.layers("secrets")
	for _, l := range secrets {
		l.Sensitive = true
	}
	rel.Layers = append(rel.Layers, secrets...)
	e.readSets(rel, secrets)
	e.Add(rel)
}

func skipsSchema(n *values.Node) bool { return n.Step == "skipSchemaValidation" && tool.IsTrue(n) }

// setting returns a key of the release, or else of a template that it inherits, or nil:
//
//	inherit:
//	  - {template: default, except: [secrets]}
func (e entry) setting(key string) *values.Node {
	n := e.node.Child(key)
	for _, inherit := range tool.Items(e.node, "inherit") {
		excepted := slices.ContainsFunc(tool.Items(inherit, "except"), func(item *values.Node) bool { return item.Text == key })
		for _, template := range e.all("templates") {
			if n == nil && !excepted && template.Step == e.doc.String(inherit, "template") {
				n = template.Child(key)
			}
		}
	}
	return n
}

var releaseField = regexp.MustCompile(`\{\{-?\s*\.Release\.(Name|Namespace)\s*-?\}\}`)

// expand returns the text of n with the release's name and namespace filled in, and holes for the rest. n may be nil.
func (e entry) expand(n *values.Node) string {
	if !tool.Is(n, values.String) {
		return ""
	}
	text := releaseField.ReplaceAllStringFunc(n.Value.(string), func(action string) string {
		return cmp.Or(e.doc.String(e.setting(strings.ToLower(releaseField.FindStringSubmatch(action)[1]))), action)
	})
	return e.doc.Path(text)
}

func (e entry) chart() release.ChartRef {
	name := e.expand(e.setting("chart"))
	version, versionKnown := e.doc.Lookup(e.setting("version"))
	if name == "" || embedded.HasHole(name) {
		return release.ChartRef{}
	}
	// With dependencies, helmfile builds another chart. "git::" and the like are downloads of its own.
	if e.setting("dependencies") != nil || strings.Contains(name, "::") {
		return release.ChartRef{}
	}
	ref := release.ParseChart(e.Files, e.Dir(), name, version)
	alias, rest, _ := strings.Cut(name, "/")
	for _, repository := range e.all("repositories", e.bases...) {
		if e.doc.String(repository, "name") != alias || rest == "" {
			continue
		}
		url := e.doc.String(repository, "url")
		if url == "" || strings.HasPrefix(url, "git+") {
			return release.ChartRef{}
		}
		if tool.IsTrue(repository, "oci") && !strings.HasPrefix(url, "oci://") {
			url = "oci://" + url
		}
		ref = release.InRepository(url, rest, version)
	}
	if ref.Path == "" && !versionKnown {
		return release.ChartRef{}
	}
	if ref.Path != "" && e.isFolderOfManifests(ref.Path) {
		return release.ChartRef{}
	}
	return ref
}

// isFolderOfManifests reports whether a "chart" is a kustomization or plain manifests, which helmfile also takes.
func (e entry) isFolderOfManifests(path string) bool {
	info, err := e.Files.Stat(path)
	return err == nil && info.Type.IsDir() && !release.IsChart(e.Files, path)
}

// layers returns the layers of a list of files and inline maps.
func (e entry) layers(key string) []*release.Layer {
	var layers []*release.Layer
	list := e.setting(key)
	if list != nil && list.Value != nil && !tool.Is(list, values.Array) {
		return []*release.Layer{release.OpaqueLayer(e.doc.Span(list), e.Label(key))}
	}
	for _, item := range tool.Items(list) {
		name := e.expand(item)
		isOneLocalFile := name != "" && !strings.Contains(name, "://") && !strings.Contains(name, "*")
		if isOneLocalFile && e.setting("valuesPathPrefix") == nil {
			layers = append(layers, e.file(release.Resolve(e.Dir(), name), item))
		} else {
			layers = append(layers, e.doc.Map(item, e.Label(key)))
		}
	}
	return layers
}

func (e entry) file(path string, at *values.Node) *release.Layer {
	handler := e.doc.String(e.setting("missingFileHandler"))
	file := tool.ValuesFile{
		Path: path, At: e.doc.Span(at), Dialect: tool.Dialect{Placeholder: secretReference},
		Optional: handler != "" && handler != "Error",
	}
	if filepath.Ext(path) == templateExtension {
		file.Template = (*embedded.Text).GoTemplate
	}
	return e.Load(file)
}
