// Package terraform evaluates Terraform and OpenTofu as far as their helm_release
// resources and helm_template data sources need.
//
// Only the files of a root module are read for releases. A [plan] evaluates their blocks, through module calls
// and for each variable file, to a [declaration] for each release, and a [resource] makes the layers of one.
// Every other file, even that of a called module, finds its releases as one of their inputs.
package terraform

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Tool is Terraform, and OpenTofu.
var Tool = tool.Tool{
	Name: "Terraform", FileNames: []string{"*.tf", "*.tofu", "*.tf.json", "*.tofu.json"},
	Takes: takes, Read: read, DetectTemplate: detectTemplate,
}

var moduleBlock = lazyregexp.New(`module(\s+"?[\w-]+"?\s*\{|"\s*:)`)

func takes(_ string, text []byte) bool {
	return mentionsRelease(text) || moduleBlock.Match(text)
}

func mentionsRelease(text []byte) bool {
	return bytes.Contains(text, []byte("helm_release")) || bytes.Contains(text, []byte("helm_template"))
}

// moduleKey is offered by a file that calls the module in dir, which has no symbolic links.
func moduleKey(dir string) tool.Key { return tool.Key{Kind: "Terraform module", Name: dir} }

func read(r *tool.Reader, text []byte) {
	p := planOf(r, text)
	if r.LinksOnly() {
		p.recordLinks(r)
	}
	for _, f := range p.findings {
		r.Report(f)
	}
	for _, call := range p.missing {
		r.RequirePath(spanOf(call.DefRange()), "the folder of this module", release.Resolve(r.Dir(), sourceOf(call)))
	}
	if r.IsOffered(moduleKey(r.Files.Resolve(r.Dir()))) {
		return
	}
	r.Gaps = append(r.Gaps, p.gaps...)
	for _, i := range p.wanted(r) {
		r.Expand(strconv.Itoa(i), "", func() {
			r.Declare(func() {
				for branch, d := range p.releases[i] {
					resource{r, p, d}.read(branch)
				}
			})
		})
	}
}

// recordLinks records the links of the file, apart from those of its releases.
func (p *plan) recordLinks(r *tool.Reader) {
	for _, versions := range []map[string]uint64{p.versions, p.ownVersions} {
		for path := range versions {
			if path != r.Path {
				r.DependOn(path)
			}
		}
	}
	for _, dir := range p.called {
		r.Offer(moduleKey(dir), "")
	}
}

// checkFile finds the modules that a file calls, and the mistakes that need no evaluation.
func (p *planner) checkFile(f *file) {
	if f.syntaxError != nil {
		dirs := p.sourcesIn(f)
		for _, dir := range dirs {
			p.result.called = append(p.result.called, p.realDir(dir))
		}
		if mentionsRelease(f.Bytes) || slices.ContainsFunc(dirs, p.mentionsHelm) {
			// The details of HCL's message may quote the text.
			p.report(source.Span{File: f.File, Range: rangeOf(*f.syntaxError.Subject)}, "the releases in this file are not checked, as it cannot be read: "+f.syntaxError.Summary)
		}
	}
	for _, call := range f.body.Blocks {
		if !isModuleCall(call) {
			continue
		}
		switch dir := p.locate(p.rootDir, sourceOf(call)); {
		case dir == "":
		case isLocalSource(sourceOf(call)) && len(p.filesOf(dir)) == 0 && looksLikeHelm(call):
			p.result.missing = append(p.result.missing, call)
		case p.closesCycle(p.rootDir, dir):
			p.report(spanOf(attribute(call.Body, "source").Range()), "this call leads back to its own module, and Terraform refuses such a cycle")
		default:
			p.result.called = append(p.result.called, p.realDir(dir))
		}
	}
	slices.Sort(p.result.called)
	p.result.called = slices.Compact(p.result.called)
}

func (p *planner) report(at source.Span, message string) {
	p.result.findings = append(p.result.findings, finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: at, Message: message})
}
