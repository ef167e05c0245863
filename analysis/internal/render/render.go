// Package render runs Helm's own engine on a chart: repeatably, on a chosen
// subset of its files, and with its errors parsed.
//
// Templates are programs that may never end, so a [Renderer] belongs in a worker process.
package render

import (
	"bytes"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Target is the release and cluster that a chart is rendered for.
type Target struct {
	Name, Namespace string
	KubeVersion     string
	Helm            release.Helm
	// APIVersions are served beside those of Kubernetes itself.
	APIVersions []string
	// AssumeAPIs makes the cluster serve every extension that the templates ask about.
	AssumeAPIs bool
}

// Job is one render.
type Job struct {
	Target
	Defaults []byte // the text of the top values.yaml
	// Only lists the files to run, by Helm's names, if Subset is set. Files that they include run too.
	Only   []string
	Subset bool
	// Skip lists files that are known to fail. They count as empty.
	Skip []string
}

// Result is what a job gave: the output of each file that had any, or the first failure.
type Result struct {
	Files   map[string]string
	Failure *Failure
}

// Renderer renders one chart many times. It is not safe for concurrent use.
type Renderer struct {
	chart      *chart.Chart
	outlines   map[*chart.File]*tmplindex.Outline
	apis       []string // that the templates ask about
	references references
	// unprunable says that a definition calls a function that does not exist, which Helm must get to see.
	unprunable bool
	missed     []string // the templates that were left out of a render that needed them

	// The merger is for these defaults and this version of Helm.
	merger   *Merger
	defaults []byte
	helm     release.Helm
}

// New loads a prepared chart. It replaces sprig's slow and random functions in the whole process.
func New(p *Prepared) (*Renderer, error) {
	installStandIns()
	loaded, err := p.Bundle.Load()
	if err != nil {
		return nil, err
	}
	r := &Renderer{chart: loaded, outlines: map[*chart.File]*tmplindex.Outline{}, references: references{}}
	remaining := p.Outlines
	var functions []string
	eachChart(loaded, func(c *chart.Chart) {
		for _, file := range c.Templates {
			outline := remaining[0][file.Name]
			r.outlines[file] = outline
			r.apis = append(r.apis, outline.APIs...)
			functions = append(functions, outline.Functions...)
			for _, d := range outline.Definitions {
				r.references[d.Name] = append(r.references[d.Name], d.References...)
			}
		}
		remaining = remaining[1:]
	})
	r.unprunable = !helmHas(functions)
	return r, nil
}

// Render runs a job with the user's values. includedByValues names the definitions that templates
// within those values or the defaults include. One that it lacks costs a second render.
func (r *Renderer) Render(job Job, user values.Map, includedByValues []string) Result {
	if r.merger == nil || r.helm != job.Helm || !bytes.Equal(r.defaults, job.Defaults) {
		defaults, err := chartutil.ReadValues(job.Defaults)
		if err != nil {
			return Result{Failure: &Failure{Kind: Broken, Message: err.Error()}}
		}
		r.defaults, r.helm, r.merger = job.Defaults, job.Helm, NewMerger(r.chart, defaults, job.Helm)
	}
	resolved, merged, err := r.merger.Merge(user)
	if err != nil {
		return Result{Failure: mergeFailure(err)}
	}
	output, err := engine.Render(r.selectTemplates(resolved, job, includedByValues), chartutil.Values{
		"Values":       chartutil.Values(merged),
		"Capabilities": capabilities(job.Target, r.apis),
		"Release": map[string]any{
			"Name": job.Name, "Namespace": job.Namespace, "Service": "Helm",
			"IsInstall": true, "IsUpgrade": false, "Revision": 1,
		},
	})
	if err != nil {
		failure := parseFailure(err.Error())
		if r.addMissed(failure.Undefined()) {
			return r.Render(job, user, includedByValues)
		}
		return Result{Failure: failure}
	}
	for name, text := range output {
		if strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(text) == "" {
			delete(output, name)
		}
	}
	return Result{Files: output}
}

func eachChart(c *chart.Chart, visit func(*chart.Chart)) {
	visit(c)
	for _, sub := range c.Dependencies() {
		eachChart(sub, visit)
	}
}

func eachTemplate(c *chart.Chart, visit func(*chart.Chart, *chart.File)) {
	eachChart(c, func(c *chart.Chart) {
		for _, file := range c.Templates {
			visit(c, file)
		}
	})
}
