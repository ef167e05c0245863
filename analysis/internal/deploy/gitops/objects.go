// Package gitops reads the hosts that are Kubernetes manifests, and that refer
// to each other: Argo CD, Flux and Kustomize.
package gitops

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// groups maps the kinds that matter to their API groups.
var groups = map[string]string{
	"Application":    "argoproj.io/",
	"ApplicationSet": "argoproj.io/",
	"HelmRelease":    "helm.toolkit.fluxcd.io/",
	"HelmRepository": "source.toolkit.fluxcd.io/",
	"OCIRepository":  "source.toolkit.fluxcd.io/",
	"HelmChart":      "source.toolkit.fluxcd.io/",
	"Kustomization":  "kustomize.toolkit.fluxcd.io/",
	"ConfigMap":      "v1",
	"Secret":         "v1",
}

var (
	// placeholder matches what Flux, envsubst and the Argo CD Vault plugin replace.
	placeholder = regexp.MustCompile(host.Variable.String() + `|<path:[^>\n]*>`)
	substituted = host.Dialect{Placeholder: placeholder}
	templated   = host.Dialect{Placeholder: placeholder, Templated: true}
)

// Claims reports whether a file may declare releases, or hold or change parts of them.
func Claims(path string, text []byte) bool {
	if isKustomization(path) {
		return true
	}
	if ext := filepath.Ext(path); ext != ".yaml" && ext != ".yml" {
		return false
	}
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		if rest, ok := bytes.CutPrefix(line, []byte("kind:")); ok {
			rest, _, _ = bytes.Cut(rest, []byte("#"))
			group := groups[string(bytes.Trim(rest, " \t\r\n\"'"))]
			if group != "" && bytes.Contains(text, []byte(group)) && bytes.Contains(text, []byte("apiVersion:")) && bytes.Contains(text, []byte("metadata:")) {
				return true
			}
		}
	}
	return false
}

// object is a Kubernetes object, or a generator that makes one.
type object struct {
	*host.Doc
	node                  *values.Node
	kind, name, namespace string
	generated             bool
}

func (o object) key() host.Key { return host.Key{Kind: o.kind, Name: o.name} }

func (o object) at(keys ...string) *values.Node { return host.At(o.node, keys...) }

func (o object) text(keys ...string) string { return o.String(o.node, keys...) }

func (o object) label(part string) string { return part + " in " + filepath.Base(o.Text.File) }

// reader reads one file, and looks up the objects that it refers to.
type reader struct {
	*host.Reader
	// files holds the objects of each file that has been looked at.
	files map[string]map[host.Key][]object
}

// Read reads the releases of one file.
func Read(base *host.Reader, text []byte) {
	r := reader{base, map[string]map[host.Key][]object{}}
	if filepath.Base(r.Path) == fluxComponents {
		r.offerFluxVersion(text)
		return
	}
	doc := r.parse(r.Path, text)
	declares := bytes.Contains(text, []byte("helmCharts:"))
	if isKustomization(r.Path) {
		r.readKustomization(doc)
	}
	for _, o := range objectsIn(doc) {
		switch o.kind {
		case "Application", "ApplicationSet":
			r.offerRelease(o, o.isPartialApplication())
			r.readApplication(o)
			declares = declares || bytes.Contains(text, []byte("helm:"))
		case "HelmRelease":
			r.offerRelease(o, o.isPartialHelmRelease())
			r.Declare(func() { r.readHelmRelease(o) })
			declares = true
		case "Kustomization":
			r.offerPatches(doc, o.at("spec"))
		default:
			r.Offer(o.key(), o.namespace)
		}
	}
	if declares {
		r.NoteSyntax(doc)
	}
}

// parse allows for a file that is a template of some other tool, if it is no YAML as it stands.
func (r reader) parse(path string, text []byte) *host.Doc {
	return r.Parse(path, text, templated).With(substituted)
}

func objectsIn(doc *host.Doc) []object {
	if isKustomization(doc.Text.File) && doc.Text.IsWhole() {
		return generators(doc)
	}
	var objects []object
	for _, d := range doc.YAML.Documents {
		for _, n := range append([]*values.Node{d.Root}, host.Items(d.Root, "items")...) {
			o := object{Doc: doc, node: n}
			o.kind, o.name, o.namespace = o.text("kind"), o.identity("name"), o.text("metadata", "namespace")
			if group := groups[o.kind]; group != "" && strings.HasPrefix(o.text("apiVersion"), group) {
				objects = append(objects, o)
			}
		}
	}
	return objects
}

// identity returns a field of the metadata with its placeholders, which references to the object repeat.
func (o object) identity(field string) string { return written(o.at("metadata", field)) }

func written(n *values.Node) string {
	if n == nil {
		return ""
	}
	return n.Text
}

// maxCandidates is how many files may offer an object before none is taken to be the one.
const maxCandidates = 16

// find returns the nearest objects that may be the one that is named.
func (r reader) find(kind, name, namespace string) []object {
	key := host.Key{Kind: kind, Name: name}
	paths := r.Offering(host.Ref{Key: key, Namespace: namespace})
	if name == "" || len(paths) > maxCandidates {
		return nil
	}
	var found []object
	for _, path := range paths {
		if r.files[path] == nil {
			r.files[path] = map[host.Key][]object{}
			text, _ := r.Read(path) // An unreadable file holds no objects.
			for _, o := range objectsIn(r.parse(path, text)) {
				r.files[path][o.key()] = append(r.files[path][o.key()], o)
			}
		}
		found = append(found, r.files[path][key]...)
	}
	return slices.DeleteFunc(found, func(o object) bool { return o.namespace != "" && namespace != "" && o.namespace != namespace })
}

// gitChart returns the chart at a path of a git repository, taking that to be the host's own if it has such a chart.
func (r reader) gitChart(path string, at source.Span) release.ChartRef {
	if dir := filepath.Join(r.Root, path); path != "" && release.IsChart(r.Files, dir) {
		return r.Chart(release.ChartRef{Path: dir}, at)
	}
	return release.ChartRef{}
}

// isIncomplete reports whether parts of the object may be hidden by a template or a syntax error.
func (o object) isIncomplete() bool { return o.HasGap(o.node) || o.YAML.Err != nil }
