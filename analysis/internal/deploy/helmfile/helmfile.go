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
	secretReference = []tool.Placeholder{{
		Sign: "ref+", Pattern: regexp.MustCompile(`(?:secret)?ref\+\w+://[^\s"']*`),
		Cause: &values.Cause{Name: "secret in a vault", Encrypted: true},
	}}
	dialect   = tool.Dialect{Placeholders: secretReference, Templated: true, YAML12: true}
	chartLine = regexp.MustCompile(`(?m)^[ -]+chart: *[^\s#]`)
)

var (
	nestedState = &values.Cause{Name: "nested helmfile", Cure: "check the nested file itself"}
	unreadBase  = &values.Cause{Name: "helmfile base that cannot be read", Cure: "name a file of the repository"}
	unreadKey   = &values.Cause{Name: "helmfile setting that is not followed", Cure: "check the output of helmfile write-values"}
	ownDownload = &values.Cause{Name: "chart that helmfile builds or downloads"}
	plainFolder = &values.Cause{Name: "folder of manifests in the place of a chart"}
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
	hasKey := func(key string) bool {
		return bytes.HasPrefix(bytes.TrimPrefix(text, []byte("\ufeff")), []byte(key+":")) || bytes.Contains(text, []byte("\n"+key+":"))
	}
	if strings.Contains(path, "helmfile") {
		return hasKey("releases") || hasKey("helmfiles")
	}
	return hasKey("releases") && chartLine.Match(text)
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
	r.ReportTemplate(s.doc)
	for _, nested := range s.all("helmfiles") {
		r.NotFollowed(s.doc.Span(cmp.Or(nested.Child("path"), nested)), nestedState)
	}
	for _, base := range s.all("bases") {
		path := release.Resolve(r.Dir(), s.doc.String(base))
		r.DependOn(path)
		if text, err := r.Read(path); err != nil {
			r.NotFollowed(s.doc.Span(base), unreadBase)
		} else if !r.LinksOnly() {
			s.bases = append(s.bases, parse(r, path, text))
		}
	}
	for _, n := range s.all("releases") {
		if n.Child("chart") != nil || n.Child("inherit") != nil {
			r.Declare(entry{s, n}.read)
		} else {
			r.NotFollowed(s.doc.Span(cmp.Or(n.Child("name"), n)), tool.UnknownChart)
		}
	}
}

func parse(r *tool.Reader, path string, text []byte) *tool.Doc {
	if filepath.Ext(path) != templateExtension {
		return r.Parse(path, text, dialect)
	}
	return tool.Parsed(r.Parses, path, text, func(*tool.Doc) *tool.Doc {
		return tool.ParseDoc(embedded.GoTemplate.Mask(embedded.Whole(path, text)), dialect)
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
		e.readChart(rel)
	}
	if cause := e.doc.WhyIncomplete(e.node); cause != nil {
		rel.Layers = append(rel.Layers, release.UnreadLayer(rel.ID.Declared, e.Label("other values"), cause))
	} else if i := slices.IndexFunc(e.node.Children, func(n *values.Node) bool { return slices.Contains(unfollowedKeys, n.KeyText) }); i >= 0 {
		rel.Layers = append(rel.Layers, release.UnreadLayer(e.doc.KeySpan(e.node.Children[i]), e.Label("other values"), unreadKey))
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

func (e entry) readChart(rel *release.Release) {
	switch chart := e.chart(); {
	// With dependencies, helmfile builds another chart. "git::" and the like are downloads of its own.
	case e.setting("dependencies") != nil || strings.Contains(e.expand(e.setting("chart")), "::"):
		tool.NotFollowed(rel, rel.ID.Declared, ownDownload)
	case chart.Path != "" && e.isFolderOfManifests(chart.Path):
		tool.NotFollowed(rel, rel.ID.Declared, plainFolder)
	default:
		e.SetChart(rel, chart, e.absence())
	}
}

// absence says what it means if a path of the release is missing.
func (e entry) absence() tool.Absence {
	// A prepare hook often makes the chart or a values file.
	hasHooks := e.setting("hooks") != nil || len(e.all("hooks", e.bases...)) > 0
	installed, known := e.doc.Lookup(e.setting("installed"))
	mayBeOff := !known || installed == "false" || e.setting("condition") != nil
	// The paths in a base start at the file that includes it, which is not known here.
	mayBeBase := !strings.HasPrefix(filepath.Base(e.Path), "helmfile") && filepath.Base(e.Dir()) != "helmfile.d"
	switch {
	case mayBeOff:
		return tool.MayBeElsewhere
	case hasHooks || mayBeBase || e.doc.WhyIncomplete(e.node) != nil:
		return tool.FailsIfMisspelt
	}
	return tool.Fails
}

func (e entry) chart() release.ChartRef {
	name := e.expand(e.setting("chart"))
	version, versionKnown := e.doc.Lookup(e.setting("version"))
	if name == "" || embedded.HasHole(name) {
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
		return []*release.Layer{release.UnreadLayer(e.doc.Span(list), e.Label(key), cmp.Or(e.doc.WhyUnknown(list.Text), tool.WrongShape))}
	}
	for _, item := range tool.Items(list) {
		layers = append(layers, e.layer(item, e.Label(key)))
	}
	return layers
}

func (e entry) layer(item *values.Node, label string) *release.Layer {
	switch name := e.expand(item); {
	case name == "":
		return e.doc.Map(item, label)
	case strings.Contains(name, "://"):
		return release.UnreadLayer(e.doc.Span(item), label, tool.RemoteFile)
	case strings.Contains(name, "*"):
		return release.UnreadLayer(e.doc.Span(item), label, tool.FilePattern)
	case e.setting("valuesPathPrefix") != nil:
		return release.UnreadLayer(e.doc.Span(item), label, unreadKey)
	default:
		return e.file(release.Resolve(e.Dir(), name), item)
	}
}

// skipsMissingFiles reports whether the release, or else a state file, has a missingFileHandler other than Error.
func (e entry) skipsMissingFiles() bool {
	handler := e.setting("missingFileHandler")
	for _, doc := range append([]*tool.Doc{e.doc}, e.bases...) {
		for _, d := range doc.YAML.Documents {
			handler = cmp.Or(handler, d.Root.Child("missingFileHandler"))
		}
	}
	return handler != nil && handler.Text != "Error"
}

func (e entry) file(path string, at *values.Node) *release.Layer {
	file := tool.ValuesFile{
		Path: path, At: e.doc.Span(at), Dialect: tool.Dialect{Placeholders: secretReference},
	}
	switch {
	case e.LinksOnly(): // No file is read.
	case e.skipsMissingFiles():
		file.Absence = tool.Skipped
	default:
		file.Absence = e.absence()
	}
	if filepath.Ext(path) == templateExtension {
		file.Template = embedded.GoTemplate.Mask
	}
	return e.Load(file)
}
