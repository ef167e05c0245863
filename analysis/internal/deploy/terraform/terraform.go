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
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Tool is Terraform, and OpenTofu.
var Tool = tool.Tool{Name: "Terraform", FileNames: []string{"*.tf", "*.tofu", "*.tf.json"}, Takes: takes, Read: read, DetectTemplate: detectTemplate}

func takes(_ string, text []byte) bool { return mentionsRelease(text) || moduleBlock.Match(text) }

func mentionsRelease(text []byte) bool {
	return bytes.Contains(text, []byte("helm_release")) || bytes.Contains(text, []byte("helm_template"))
}

func read(r *tool.Reader, text []byte) {
	if !isConfiguration(r.Path) {
		r.NotFollowed(source.Span{File: r.Path}, jsonSyntax)
		return
	}
	f := parseFile(r.Parses, r.Path, text)
	for _, block := range f.body.Blocks {
		if block.Type == "module" {
			readCall(r, block)
		}
	}
	if f.syntaxError != nil && mentionsRelease(text) {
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
		r.SetChart(rel, r.chart(), r.absence(chart))
	} else {
		tool.NotFollowed(rel, rel.ID.Declared, tool.UnknownChart)
	}
	if cause := r.whyIncomplete(); cause != nil {
		rel.Layers = append(rel.Layers, release.UnreadLayer(rel.ID.Declared, r.Label("other values"), cause))
	}
	if list := r.attribute("values"); list != nil {
		for _, e := range r.elements(list) {
			rel.Layers = append(rel.Layers, r.layers(e, list)...)
		}
	}
	reported := len(r.Findings)
	r.readSets(rel)
	r.protectLocals(rel, r.Findings[reported:])
	r.Add(rel)
}

// whyIncomplete returns the cause if something outside the block adds values or changes the manifests, and otherwise nil.
func (r resource) whyIncomplete() *values.Cause {
	switch reuse, known := r.setting(r.attribute("reuse_values")); {
	case r.overridden:
		return overrideFile
	case reuse == "true" || !known:
		return reusedValues
	case r.attribute("postrender") != nil || len(r.blocks("postrender")) > 0:
		return tool.PostRenderer
	}
	return nil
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
