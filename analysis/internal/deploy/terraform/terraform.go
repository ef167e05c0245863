// Package terraform reads the helm_release resources and helm_template data
// sources of Terraform and OpenTofu.
package terraform

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Claims reports whether a file may declare releases.
func Claims(path string, text []byte) bool {
	return isConfiguration(path) && (bytes.Contains(text, []byte("helm_release")) || bytes.Contains(text, []byte("helm_template")))
}

// HasLocals reports whether a file may define locals, which the releases of its whole folder can use.
func HasLocals(path string, text []byte) bool {
	return isConfiguration(path) && bytes.Contains(text, []byte("locals"))
}

// Read reads the releases of one file.
func Read(r *host.Reader, text []byte) {
	f := parseFile(r.Cache, r.Path, text)
	if f.fault != nil {
		// The details of HCL's message may quote the text.
		r.Report(finding.Finding{
			Code: finding.HostSyntax, Severity: finding.Error, Span: source.Span{File: r.Path, Range: span(*f.fault.Subject)},
			Message: "the releases in this file are not checked, as it cannot be read: " + f.fault.Summary,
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
	return len(b.Labels) == 2 && (b.Type == "resource" && b.Labels[0] == "helm_release" || b.Type == "data" && b.Labels[0] == "helm_template")
}

// resource is the block of one release.
type resource struct {
	*module
	block *hclsyntax.Block
}

func (r resource) attribute(name string) expression { return attribute(r.block.Body, name) }

func (r resource) read() {
	rel := &release.Release{HelmVersion: 3, ID: release.ID{Declared: place(r.block.DefRange())}}
	rel.Name, _ = r.setting(r.attribute("name"))
	rel.Namespace, _ = r.setting(r.attribute("namespace"))
	rel.KubeVersion, _ = r.setting(r.attribute("kube_version"))
	if chart := r.attribute("chart"); chart != nil {
		rel.ID.Declared = place(chart.Range())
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

// isCompletedElsewhere reports whether earlier values or a post-renderer have a say.
func (r resource) isCompletedElsewhere() bool {
	reuse, known := r.setting(r.attribute("reuse_values"))
	return reuse == "true" || !known || r.attribute("postrender") != nil || len(r.blocks("postrender")) > 0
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
