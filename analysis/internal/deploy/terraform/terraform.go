// Package terraform reads the helm_release resources and helm_template data
// sources of Terraform and OpenTofu.
package terraform

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Tool is Terraform, and OpenTofu.
var Tool = tool.Tool{Name: "Terraform", FileNames: []string{"*.tf", "*.tofu"}, Takes: mentionsRelease, Read: read, DetectTemplate: detectTemplate}

func mentionsRelease(_ string, text []byte) bool {
	return bytes.Contains(text, []byte("helm_release")) || bytes.Contains(text, []byte("helm_template"))
}

func read(r *tool.Reader, text []byte) {
	f := parseFile(r.Parses, r.Path, text)
	if f.syntaxError != nil {
		// The details of HCL's message may quote the text.
		r.Report(finding.Finding{
			Code: finding.HostSyntax, Severity: finding.Error, Span: source.Span{File: r.Path, Range: rangeOf(*f.syntaxError.Subject)},
			Message: "the releases in this file are not checked, as it cannot be read: " + f.syntaxError.Summary,
		})
		return
	}
	if !slices.ContainsFunc(f.body.Blocks, isRelease) {
		return
	}
	m := loadModule(r, f)
	for _, block := range f.body.Blocks {
		if isRelease(block) {
			r.Declare(resource{m, block}.read)
		}
	}
}

func isRelease(b *hclsyntax.Block) bool {
	if len(b.Labels) != 2 {
		return false
	}
	kind := b.Type + "." + b.Labels[0]
	return kind == "resource.helm_release" || kind == "data.helm_template"
}

// resource is the block of one release.
type resource struct {
	*module
	block *hclsyntax.Block
}

func (r resource) attribute(name string) expression { return attribute(r.block.Body, name) }

func (r resource) read() {
	rel := &release.Release{HelmVersion: 3, ID: release.ID{Declared: spanOf(r.block.DefRange())}}
	rel.Name, _ = r.setting(r.attribute("name"))
	rel.Namespace, _ = r.setting(r.attribute("namespace"))
	rel.KubeVersion, _ = r.setting(r.attribute("kube_version"))
	if chart := r.attribute("chart"); chart != nil {
		rel.ID.Declared = spanOf(chart.Range())
		rel.Chart = r.Chart(r.chart(), rel.ID.Declared)
	}
	if r.overridden || r.isCompletedElsewhere() {
		rel.Layers = append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, r.Label("other values")))
	}
	if list := r.attribute("values"); list != nil {
		for _, e := range r.elements(list) {
			rel.Layers = append(rel.Layers, r.layers(e, list)...)
		}
	}
	r.readSets(rel)
	r.Add(rel)
}

// isCompletedElsewhere reports whether the values of an earlier revision count, or a post-renderer changes the manifests.
func (r resource) isCompletedElsewhere() bool {
	reuse, known := r.setting(r.attribute("reuse_values"))
	mayReuseValues := reuse == "true" || !known
	hasPostRenderer := r.attribute("postrender") != nil || len(r.blocks("postrender")) > 0
	return mayReuseValues || hasPostRenderer
}

// blocks returns the nested blocks of a type, dynamic ones included.
func (r resource) blocks(kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(r.block.Body.Blocks), func(b *hclsyntax.Block) bool {
		return b.Type != kind && (b.Type != "dynamic" || !slices.Equal(b.Labels, []string{kind}))
	})
}

// holds reports whether n is written within the resource.
func (r resource) holds(n hclsyntax.Node) bool { return r.block.Range().Overlaps(n.Range()) }

func (r resource) chart() release.ChartRef {
	name, nameKnown := r.setting(r.attribute("chart"))
	repository, repositoryKnown := r.setting(r.attribute("repository"))
	version, versionKnown := r.setting(r.attribute("version"))
	var ref release.ChartRef
	switch name = strings.TrimSpace(name); {
	case !nameKnown || !repositoryKnown || name == "":
	case repository == "" || strings.Contains(name, "://"):
		ref = release.ParseChart(r.Files, r.Dir(), name, version)
	case strings.Contains(repository, "://"):
		ref = release.InRepository(repository, name, version)
	case strings.Contains(name, "/"):
		ref = release.ParseChart(r.Files, r.Dir(), name, version)
	default:
		ref = release.ParseChart(r.Files, r.Dir(), repository+"/"+name, version)
	}
	// Another version may have other keys.
	if ref.Name != "" && !versionKnown {
		return release.ChartRef{}
	}
	return ref
}

func isCall(e *hclsyntax.FunctionCallExpr, names ...string) bool {
	return slices.Contains(names, e.Name) && len(e.Args) > 0 && !e.ExpandFinal
}
