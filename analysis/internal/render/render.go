// Package render runs the engine of Helm 3 or Helm 4 on a chart: repeatably, on a chosen
// subset of its files, and with its errors parsed.
//
// Templates are programs that may never end, so a [Renderer] belongs in a worker process.
package render

import (
	"bytes"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/charts"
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
	// Earlier counts the release's earlier revisions. IsUpgrade can be set apart from it, as some charts fail on it without a cluster.
	Earlier   int
	IsUpgrade bool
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
	// OtherChance makes the stand-ins for random functions return other constants.
	OtherChance bool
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
	functions  []string // that the definitions call
	missed     []string // the templates that were left out of a render that needed them

	// The rest is for these defaults and this version of Helm.
	defaults []byte
	version  release.Helm
	merger   *Merger
	// unprunable says that a definition calls a function that does not exist, which Helm must get to see.
	unprunable bool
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
	eachChart(loaded, func(c *chart.Chart) {
		for _, file := range c.Templates {
			outline := remaining[0][file.Name]
			r.outlines[file] = outline
			file.Data = withToYAMLStandIn(file.Data, outline.ToYAMLCalls)
			r.apis = append(r.apis, outline.APIs...)
			r.functions = append(r.functions, outline.Functions...)
			for _, d := range outline.Definitions {
				r.references[d.Name] = append(r.references[d.Name], d.References...)
			}
		}
		remaining = remaining[1:]
	})
	return r, nil
}

// Render runs a job with the user's values. includedByValues names the definitions that templates
// within those values or the defaults include. One that it lacks costs a second render.
func (r *Renderer) Render(job Job, user values.Map, includedByValues []string) Result {
	if err := r.prepareFor(job); err != nil {
		return Result{Failure: &Failure{Kind: Broken, Message: err.Error()}}
	}
	resolved, merged, err := r.merger.Merge(user)
	if err != nil {
		return Result{Failure: mergeFailure(err)}
	}
	drawFor(job)
	defer drawFor(Job{}) // a deploy tool's templates share the functions
	selected := r.selectTemplates(resolved, job, includedByValues)
	output, err := helmOf(job.Helm).render(selected, merged, job.Target, servedAPIs(job.Target, r.apis))
	if err != nil {
		failure := parseFailure(withToYAMLName(err.Error()))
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

// prepareFor takes on a job's defaults and version of Helm, which seldom change.
func (r *Renderer) prepareFor(job Job) error {
	if r.merger != nil && r.version == job.Helm && bytes.Equal(r.defaults, job.Defaults) {
		return nil
	}
	defaults, err := charts.ReadDefaults(job.Defaults, job.Helm)
	if err != nil {
		return err
	}
	if r.merger == nil || r.version != job.Helm {
		r.unprunable = !helmHas(helmOf(job.Helm), r.functions)
	}
	r.defaults, r.version, r.merger = job.Defaults, job.Helm, NewMerger(r.chart, defaults, job.Helm)
	return nil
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
